"""A wrapper runs all of Kubespray's playbook."""

import pytest

from tests.support.keyed_nodes import Cluster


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
