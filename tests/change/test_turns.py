"""Cordons and health, on a real API server."""

import json

import pytest
from ansible_collections.sprayguard.core.plugins.module_utils._host.errors import NodeError
from ansible_collections.sprayguard.core.plugins.module_utils._kube.kubectl import Kubectl
from ansible_collections.sprayguard.core.plugins.module_utils._rollout.turns import Turns

from tests.support.apiserver import ApiServer
from tests.support.paths import TOOLS


@pytest.fixture(scope="module")
def turns(tmp_path_factory):
    with ApiServer(tmp_path_factory.mktemp("api")) as api:
        yield Turns(Kubectl(str(TOOLS / "kubectl"), str(api.admin_conf), timeout=60), 1)


def node(turns, name, ready="True", **spec):
    status = {"conditions": [{"type": "Ready", "status": ready}], "nodeInfo": {"bootID": "first"}}
    body = {"apiVersion": "v1", "kind": "Node", "metadata": {"name": name}, "spec": spec, "status": status}
    turns.kubectl.afresh().run("delete", "node", name, "--ignore-not-found")
    turns.kubectl.afresh().run("create", "-f-", stdin=json.dumps(body))


@pytest.mark.parametrize("was_cordoned", [False, True])
def test_a_node_ends_as_it_was_also_after_a_killed_run(turns, was_cordoned):
    node(turns, "w1", unschedulable=was_cordoned)
    for _ in range(2):
        turns.drain("w1")
    with pytest.raises(NodeError, match="not ready since its reboot"):
        turns.release("w1", "second")
    assert turns.nodes()["w1"]["is_cordoned"]
    turns.release("w1", "first")
    assert (turns.nodes()["w1"]["is_cordoned"], turns.nodes()["w1"]["is_marked"]) == (was_cordoned, False)


def test_only_what_was_ready_before_must_be_ready_again(turns):
    node(turns, "sick", ready="False")
    node(turns, "w2")
    before = turns.health()
    turns.wait_as_healthy(before)
    node(turns, "w2", ready="Unknown")
    with pytest.raises(NodeError, match=r"before: Node w2 has 0 ready, and had 1\. No further"):
        turns.wait_as_healthy(before)
