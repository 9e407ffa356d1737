"""compliance.yml on local workers, with a scanner that replays results or misbehaves."""

import json
import os
import stat
import zipfile
from xml.etree import ElementTree

import pytest

from tests.support import bench, released
from tests.support.controller import LOCAL
from tests.support.network import free_port

pytestmark = [pytest.mark.kubespray, pytest.mark.skipif(os.geteuid() != 0, reason="the scan insists on root")]
HOSTILE = "{{ 6 * 7 }} <script>alert(1)</script> \x1b[2J"
GOOD = [bench.RECORDED["4.1.1"], bench.RECORDED["4.1.9"]]
FAULTY = [GOOD[0], {**GOOD[1], "status": "FAIL", "actual_value": HOSTILE}]


def host(controller, name, script, **more):
    path = controller.folder / f"{name}.tar.gz"
    checksum = bench.archive(path, script)
    return {"compliance_kube_bench_url": str(path), "compliance_kube_bench_checksum": checksum, **more}


def scan(controller, hosts, *args):
    """The play itself, without the inventory guard, which wants control planes."""
    play = {
        "hosts": "all",
        "gather_facts": False,
        "roles": ["kubernetes_sigs.kubespray.kubespray_defaults", "sprayguard.core.compliance"],
    }
    variables = {**LOCAL, "kube_config_dir": str(controller.folder / "kubernetes")}
    inventory = controller.write("site/hosts.yml", {"all": {"vars": variables}, "kube_node": {"hosts": hosts}})
    return controller.run([play], "-i", inventory, *args), inventory.parent / "artifacts"


def test_every_way_of_not_being_scanned_is_told_and_host_text_stays_text(controller):
    hosts = {
        "dead": host(
            controller, "dead", "", ansible_connection="ssh", ansible_host="127.0.0.1", ansible_port=free_port()
        ),
        "good": host(controller, "good", bench.printing(*GOOD)),
        "faulty": host(controller, "faulty", bench.printing(*FAULTY)),
        "crash": host(controller, "crash", "echo broken >&2; exit 3"),
        "slow": host(controller, "slow", "sleep 600", compliance_timeout=1),
        "mute": host(controller, "mute", "true"),
        "forged": host(controller, "forged", f"touch {controller.folder}/ran", compliance_kube_bench_checksum=""),
        "left": host(controller, "left", ""),
    }
    run, artifacts = scan(controller, hosts, "--limit", "!left")

    assert run.code != 0
    report = json.loads((artifacts / "compliance.json").read_text())
    released.assert_has_fields("compliance", report)
    reasons = {node["name"]: node["reason"] for node in report["nodes"] if not node["scanned"]}
    causes = {"dead": "connect", "crash": "status 3: broken", "slow": "within 1 s", "mute": "JSON", "forged": "SHA-256"}
    assert set(reasons) == {*causes, "left"}, run.output
    assert all(cause in reasons[name] for name, cause in {**causes, "left": "--limit"}.items()), reasons
    assert {c["id"]: c["status"] for c in report["controls"][:2]} == {"4.1.1": "unscanned", "4.1.9": "fail"}
    page = (artifacts / "compliance.html").read_text()
    assert "{{ 6 * 7 }} &lt;script&gt;" in page
    assert "{{ 6 * 7 }} <script>alert(1)</script> \\x1b[2J" in run.output
    assert "\x1b" not in run.output + page
    assert ElementTree.parse(artifacts / "compliance.xml").getroot().get("failures") == "1"
    assert {stat.S_IMODE(path.stat().st_mode) for path in artifacts.rglob("*.*")} == {0o600}
    (packed,) = artifacts.glob("evidence/*.zip")
    assert f"The evidence pack is {packed}" in run.output
    with zipfile.ZipFile(packed) as archive:
        assert archive.read(f"{packed.stem}/compliance.html").decode() == page
    assert not (controller.folder / "ran").exists()
    assert [path for folder in (controller.tmp, controller.home) for path in folder.rglob("*kube-bench*")] == []


@pytest.mark.parametrize(
    ("variables", "words"),
    [
        ({"compliance_waivers": [{"id": "4.1.9"}]}, "give a `reason` for waiving 4.1.9"),
        ({"compliance_attestations": "/nonexistent"}, "compliance_attestations, /nonexistent: "),
        ({"compliance_fail_on": "some"}, "scored, all"),
    ],
)
def test_bad_input_stops_the_run_before_any_scan(controller, variables, words):
    hosts = {"w1": host(controller, "w1", f"touch {controller.folder}/ran", **variables)}
    run, artifacts = scan(controller, hosts)
    assert run.code != 0
    assert words in run.output
    assert not artifacts.exists()
    assert not (controller.folder / "ran").exists()
