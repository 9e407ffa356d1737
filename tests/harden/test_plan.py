import random

import pytest
from ansible.utils.helpers import pct_to_int
from ansible_collections.sprayguard.core.plugins.plugin_utils._cluster.cluster import Cluster
from ansible_collections.sprayguard.core.plugins.plugin_utils._harden.plan import plan
from ansible_collections.sprayguard.core.plugins.plugin_utils._jobs.plan import batches
from ansible_collections.sprayguard.core.plugins.plugin_utils._verdict import RefusalError


def test_batches_are_ansibles_and_hold_each_node_once():
    rng = random.Random(3)
    for _ in range(300):
        hosts, serial = [f"n{number}" for number in range(rng.randint(1, 40))], rng.choice([1, 3, "20%", "50%", "7"])
        found = list(batches(hosts, [2, serial]))
        assert [host for batch in found for host in batch] == hosts
        assert {len(batch) for batch in found[1:-1]} <= {pct_to_int(serial, len(hosts))}
    with pytest.raises(RefusalError, match="serial is few"):
        list(batches(["a"], ["few"]))


@pytest.mark.parametrize("restart", [[], ["kubelet"]])
def test_every_api_server_reads_with_the_key_before_any_writes_with_it(restart):
    made = plan(Cluster({"kube_control_plane": ["a", "b"]}), {"a": [], "b": [], "w": restart}, [0]).for_rollout()
    order = [" ".join([step["tasks"], *step["hosts"]]) for step in made["rollout"]]
    assert order == ["kubelet a b w", "read a", "read b", "upload a", "write a", "write b", "rewrite b"]
    assert made["needs_snapshot"] == bool(restart)
