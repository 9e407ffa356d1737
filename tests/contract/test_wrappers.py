"""Each wrapper runs all of Kubespray's playbook, after the guards."""

import pytest
import yaml

from tests.support.keyed_nodes import Cluster
from tests.support.paths import ROOT

WRAPPERS = ("cluster", "scale", "upgrade_cluster", "remove_node", "reset", "recover_control_plane")


def imports(name):
    return [
        entry["ansible.builtin.import_playbook"]
        for entry in yaml.safe_load((ROOT / f"playbooks/{name}.yml").read_text())
    ]


@pytest.mark.parametrize("name", WRAPPERS)
def test_the_guards_come_first_and_the_proof_last(name):
    steps = imports(name)
    assert steps[0] == ("plays/inventory.yml" if name in ("reset", "remove_node") else "preflight.yml")
    assert f"{{{{ '{name}' | sprayguard.core.kubespray_playbook }}}}" in steps
    assert (
        steps[-1:] == ["plays/audit.yml"] if name == "reset" else steps[-2:] == ["plays/sweep.yml", "plays/verify.yml"]
    )


@pytest.mark.kubespray
def test_tags_select_the_same_tasks_as_in_kubespray(controller):
    def listed(playbook):
        run = controller.run(playbook, "-i", Cluster(controller).save(), "--list-tasks", "--tags", "etcd,network")
        assert run.code == 0, run.output
        return [line for line in run.output.splitlines() if line.startswith("      ") and "sprayguard" not in line]

    ours = iter(listed("playbooks/cluster.yml"))
    stock = listed("kubernetes_sigs.kubespray.cluster")
    assert len(stock) > 50
    assert all(line in ours for line in stock)
