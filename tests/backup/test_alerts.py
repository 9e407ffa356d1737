"""The alert rules, by promtool's own tests."""

import re
import subprocess

import pytest
import yaml
from ansible_collections.sprayguard.core.plugins.module_utils._backup.schedule.metrics import HELP

from tests.support.paths import ROOT, TOOLS

RULES = ROOT / "examples/prometheus/alerts.yml"
NOW, DAY = 3 * 3600, 86400
CA, LEAF, KUBELET = (
    f'certificate_expiry_timestamp_seconds,path="/k/{name}"'
    for name in ("ca.crt", "a.crt", "kubelet-client-current.pem")
)
HEALTHY = {
    "metrics_timestamp_seconds": [NOW, NOW],
    "backup_schedule_timestamp_seconds": [-99 * DAY, -99 * DAY],
    "backup_last_good_timestamp_seconds": [-2 * DAY, NOW],  # the first host made an old, incomplete one
    "backup_next_timestamp_seconds": [-DAY, NOW + DAY],
    "backup_problems": [1, 0],
    "backup_waiting": [0, 0],
    "drill_last_passed_timestamp_seconds": [-50 * DAY, -DAY],
    'job_unfinished,playbook="restore"': [0, 0],
    CA: [200 * DAY],
    LEAF: [40 * DAY],
    KUBELET: [DAY],
}
CASES = [
    ({}, []),
    ({"backup_next_timestamp_seconds": [-DAY, NOW - 3601]}, ["BackupLate"]),
    ({"backup_next_timestamp_seconds": []}, ["BackupLate"]),
    ({"backup_next_timestamp_seconds": [], "backup_schedule_timestamp_seconds": [NOW - 60]}, []),
    ({"backup_waiting": [2]}, ["BackupNotUploaded"]),
    ({"backup_problems": [0, 1]}, ["BackupIncomplete"]),
    ({"drill_last_passed_timestamp_seconds": [-36 * DAY]}, ["DrillLate"]),
    ({"drill_last_passed_timestamp_seconds": []}, ["DrillLate"]),
    ({LEAF: [29 * DAY]}, ["CertificateExpires"]),
    ({CA: [179 * DAY]}, ["CaExpires"]),
    ({'job_unfinished,playbook="restore"': [0, 1]}, ["JobUnfinished"]),
    ({"metrics_timestamp_seconds": [0, NOW]}, ["MetricsStale"]),
    ({name: [] for name in HEALTHY}, ["MetricsMissing"]),
]


@pytest.mark.skipif(not (TOOLS / "promtool").exists(), reason="NO PROMTOOL")
@pytest.mark.parametrize(("changes", "alerts"), CASES)
def test_each_fault_fires_its_alert_alone(tmp_path, changes, alerts):
    series = []
    for key, values in (HEALTHY | changes).items():
        name, _, labels = key.partition(",")
        for host, value in enumerate(values):
            selector = f'sprayguard_{name}{{cluster_name="c",instance="cp{host}",{labels}}}'
            series.append({"series": selector, "values": f"{value}+0x200"})
    firing = [{"labels": f'{{alertname="Sprayguard{name}"}}', "value": 1} for name in alerts]
    question = {
        "expr": 'max by (alertname) (ALERTS{alertstate="firing"})',
        "eval_time": f"{NOW}s",
        "exp_samples": firing,
    }
    test = {"interval": "1m", "input_series": series, "promql_expr_test": [question]}
    (tmp_path / "test.yml").write_text(yaml.safe_dump({"rule_files": [str(RULES)], "tests": [test]}))
    done = subprocess.run([TOOLS / "promtool", "test", "rules", tmp_path / "test.yml"], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def test_the_rules_use_the_metrics_that_the_nodes_write_and_each_has_a_case():
    text = RULES.read_text()
    assert set(re.findall(r"sprayguard_(\w+)", text)) == set(HELP)
    assert set(re.findall(r"alert: Sprayguard(\w+)", text)) == {name for _, alerts in CASES for name in alerts}
