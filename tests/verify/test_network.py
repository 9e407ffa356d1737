"""Where the pod network is tried, and what each outcome means. The lab plants the real faults."""

import dataclasses

import pytest
from ansible_collections.sprayguard.core.plugins.plugin_utils._verify import network
from ansible_collections.sprayguard.core.plugins.plugin_utils._verify.model import CLUSTER, Observed, ObservedHost

from tests.support.observations import READY, healthy

CLEAN = {"started": {}, "probed": {}, "reached": {}, "service": "", "dns": "", "blocked": {}, "reopened": {}}
ALL_OPEN = {**CLEAN, "blocked": dict.fromkeys("abcw", "open")}


def cluster(seen=CLEAN, hosts=None, check=False, **wanted):
    hosts = hosts or healthy()
    for host in hosts.values():
        host["wanted"] |= {"policies_off": False, **wanted}
    return Observed([ObservedHost(**host) for host in hosts.values()], 0, is_check_mode=check, network=seen)


def others(judged):
    return [(row.host, row.status) for row in network.network(judged) if row.status != "ok"]


@pytest.mark.parametrize(
    ("seen", "expected"),
    [
        (CLEAN, []),
        *(({**CLEAN, step: {"w": "x"}}, [("w", "failed")]) for step in CLEAN if step not in ("service", "dns")),
        *(({**CLEAN, step: "x"}, [(CLUSTER, "failed")]) for step in ("service", "dns")),
        ({"started": {"a": "x"}, "probed": {}}, [("a", "failed")]),
        ({"started": {}, "probed": {}, "reached": {}, "error": "x"}, [(CLUSTER, "unknown")]),
        ({**CLEAN, "left": "x"}, [(CLUSTER, "warning")]),
    ],
)
def test_each_outcome_has_its_row(seen, expected):
    assert others(cluster(seen)) == expected


def test_nothing_is_ok_that_was_not_tried_to_the_end():
    assert [row.status for row in network.network(cluster({"started": {}, "error": "x"}))] == ["unknown"]


@pytest.mark.parametrize("wanted", [{"network_plugin": "flannel"}, {"network_plugin": "cni"}, {"policies_off": True}])
def test_a_plugin_without_policies_is_reported_as_such(wanted):
    rows = list(network.network(cluster(ALL_OPEN, **wanted)))
    assert [(row.status, row.detail[-21:]) for row in rows if row.status != "ok"] == [
        ("warning", "enforce NetworkPolicy")
    ]
    assert not any("closed by a policy" in row.detail for row in rows)


def test_no_pod_is_started_under_check_or_on_a_sick_cluster():
    hosts = healthy()
    hosts["b"]["seen"]["api"]["readyz"] = {"error": "x"}
    assert [bool(network.obstacle(each)) for each in (cluster(), cluster(check=True), cluster(hosts=hosts))] == [
        0,
        1,
        1,
    ]


def test_a_check_that_is_skipped_does_not_keep_the_network_from_being_tried():
    hosts = healthy()
    hosts["b"]["seen"]["etcd"]["main"]["status"] = {"error": "x"}
    sick = cluster(hosts=hosts)
    assert (bool(network.obstacle(sick)), network.obstacle(dataclasses.replace(sick, skip=["etcd"]))) == (True, "")


def test_a_limit_and_a_large_cluster_choose_the_nodes():
    def chosen(limit, workers=()):
        hosts = healthy()
        for name in workers:
            hosts[name] = {**hosts["w"], "name": name, "node_name": name}
            hosts["a"]["seen"]["api"]["nodes"]["value"][name] = READY
        for name, host in hosts.items():
            host["outside"] = bool(limit) and name not in limit
        return [host.name for host in network.hosts(cluster(hosts=hosts))[1]]

    assert [chosen(limit) for limit in ("", "w", "a")] == [list("abcw"), ["a", "w"], ["a", "b"]]
    assert len(set(chosen("", [f"w{number}" for number in range(300)]))) == network.MOST_NODES
