"""What a release offered keeps working. The playbooks' own tests hold the reports' fields."""

from tests.support import released
from tests.support.paths import ROOT

THEN, NOW = released.load(), released.names(ROOT)


def test_no_released_name_is_gone():
    assert {"playbook cluster", "variable backup_keep", "modules rollout takes bin_dir"} < set(THEN["offered"])
    assert set(THEN["offered"]) - set(NOW["offered"]) == set()


def test_no_released_plugin_demands_more():
    demanded = set(NOW["required"]) - set(THEN["required"])
    assert {line for line in demanded if line.partition(" takes ")[0] in THEN["offered"]} == set()
