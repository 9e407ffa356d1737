"""Each case changes one thing in a healthy cluster's observations, and names the rows that must change with it."""

import random

import pytest
from ansible_collections.sprayguard.core.plugins.plugin_utils._verify import report
from ansible_collections.sprayguard.core.plugins.plugin_utils._verify.certificates import DAY
from ansible_collections.sprayguard.core.plugins.plugin_utils._verify.flags import ANY_VALUE, differences
from ansible_collections.sprayguard.core.plugins.plugin_utils._verify.model import (
    CLUSTER,
    Observed,
    ObservedHost,
    Row,
    Status,
)
from ansible_collections.sprayguard.core.plugins.plugin_utils._verify.plan import make_plan

from tests.support.observations import PLANES, READY, healthy

NO_CNI = {"ready": "False", "message": "container runtime network not ready: NetworkReady=false"}
GONE = object()
APART = ["network", "backup"]  # these have tests of their own


def judge(changes, **options):
    """`changes` maps "hosts:path.below.each" to a new value."""
    hosts = healthy()
    for place, value in changes.items():
        names, _, path = place.partition(":")
        *steps, last = path.split(".")
        for name in names:
            part = hosts[name]
            for step in steps:
                part = part[step]
            if value is GONE:
                del part[last]
            else:
                part[last] = value
    return report.judge(Observed([ObservedHost(**host) for host in hosts.values()], now=0, skip=APART, **options))


def remarks(results):
    return {f"{name} {row.host} {row.status}" for name, row in results if row.status is not Status.OK} - {
        f"{name} (cluster) skipped" for name in APART
    }


def days(left, life=400):
    return {"from": (left - life) * DAY, "until": left * DAY}


NODES = "abc:seen.api.nodes.value"
ETCD = "seen.etcd.main"
NOT_JOINED = {"w:seen": {"joined": False, "etcd": {}, "flags": {}}, f"{NODES}.w": GONE}
WITHOUT_CNI = {NODES: dict.fromkeys((*PLANES, "w"), NO_CNI)}
CASES = [
    ({}, []),
    ({"b:seen.api.readyz": {"error": "failing: etcd"}}, ["readyz b failed"]),
    ({"b:seen.api.readyz": {"value": "<html>"}}, ["readyz b failed"]),
    ({"a:seen.api.readyz": {"error": "stale"}, "a:seen.api.nodes.value": {}}, ["readyz a failed"]),
    ({"abc:seen.api.nodes": {"error": "no"}}, [f"nodes {CLUSTER} unknown"]),
    ({f"{NODES}.w": GONE}, ["nodes w failed"]),
    ({f"{NODES}.w": GONE, "w:outside": True}, ["nodes w warning"]),
    ({f"{NODES}.b": NO_CNI, "b:outside": True}, ["nodes b failed"]),
    ({f"{NODES}.x": READY}, ["nodes x warning"]),
    ({"w:seen.flags.kubelet": GONE}, ["nodes w failed"]),
    ({"w:seen.flags.kubelet": {"hostname-override": ["b"]}}, ["nodes w failed"]),
    (NOT_JOINED, ["nodes w failed", "certificates w skipped"]),
    ({**NOT_JOINED, "w:outside": True}, ["nodes w skipped", "certificates w skipped"]),
    (WITHOUT_CNI, [f"nodes {name} failed" for name in "abcw"]),
    (
        {**WITHOUT_CNI, "abc:wanted.network_plugin": "cni"},
        [*(f"nodes {name} skipped" for name in "abcw"), f"dns {CLUSTER} skipped"],
    ),
    ({f"{NODES}.w": NO_CNI, "abc:wanted.network_plugin": "none"}, ["nodes w failed"]),
    ({f"b:{ETCD}.status": {"error": "refused"}}, ["etcd b failed"]),
    ({f"b:{ETCD}.status.value.leader": None}, ["etcd b failed"]),
    ({f"b:{ETCD}.status.value.learner": True}, ["etcd b failed"]),
    ({f"b:{ETCD}.status.value.leader": "b"}, [f"etcd {CLUSTER} failed"]),
    ({f"b:{ETCD}.status.value.cluster": "2"}, [f"etcd {CLUSTER} failed"]),
    ({f"abc:{ETCD}.members.value.d": "stale"}, [f"etcd {CLUSTER} failed"]),
    ({f"b:{ETCD}.alarms.value": ["CORRUPT"]}, ["etcd b failed"]),
    ({f"b:{ETCD}.alarms": {"error": "timeout"}}, ["etcd b failed"]),
    ({"abc:seen.api.pods.value.kube-scheduler-b": GONE}, ["pods b failed"]),
    ({"abc:seen.api.pods.value.kube-scheduler-b": NO_CNI}, ["pods b failed"]),
    ({"b:seen.flags.kube-scheduler": GONE}, ["pods b failed", "flags b unknown"]),
    ({"b:wanted.etcd_in_pods": True}, ["pods b failed"]),
    ({"abc:seen.api.workloads.value.coredns": [0, 0]}, [f"dns {CLUSTER} failed"]),
    ({"abc:seen.api.workloads.value.coredns": [1, 2]}, [f"dns {CLUSTER} warning"]),
    ({"abc:wanted.dns_mode": "coredns_dual"}, [f"dns {CLUSTER} failed"]),
    ({"abc:wanted.dns_mode": "manual"}, [f"dns {CLUSTER} skipped"]),
    ({"abc:wanted.deploy_coredns": False}, [f"dns {CLUSTER} skipped"]),
    ({"w:seen.dns": {"error": "NXDOMAIN"}}, ["dns w failed"]),
    ({"w:seen.dns.value": ["10.0.0.2"]}, ["dns w failed"]),
    ({"b:seen.encryption.meaning": "other"}, [f"encryption {CLUSTER} failed"]),
    ({"abc:seen.encryption.exact": "other"}, [f"encryption {name} failed" for name in PLANES]),
    ({"b:seen.encryption": {"path": "/e", "missing": True}}, ["encryption b failed"]),
    ({"b:seen.encryption": {"path": "/e", "error": "denied"}}, ["encryption b unknown"]),
    ({"abc:seen.api.loaded_encryption.value": None}, []),
    ({"b:seen.flags.kube-apiserver.encryption-provider-config": GONE}, ["encryption b failed", "flags b failed"]),
    (
        {
            "abc:seen.flags.kube-apiserver.encryption-provider-config": GONE,
            "abc:wanted.flags.args.kube-apiserver": {},
            "abc:wanted.encrypt": False,
        },
        [f"encryption {CLUSTER} skipped"],
    ),
    ({"b:seen.api.secrets": {"error": "500"}}, ["secrets b failed"]),
    ({"w:seen.certificates.ca": days(30)}, []),
    ({"w:seen.certificates.ca": days(7)}, ["certificates w warning"]),
    ({"w:seen.certificates.ca": days(6.9)}, ["certificates w failed"]),
    ({"w:seen.certificates.ca": days(-0.1)}, ["certificates w failed"]),
    ({"w:seen.certificates.ca": days(401)}, ["certificates w failed"]),
    ({"w:seen.certificates.ca": GONE}, ["certificates w failed"]),
    ({"w:seen.certificates.ca": {"error": "denied"}}, ["certificates w unknown"]),
    ({"w:seen.certificates": {"ca": days(99), "/kubelet-client-current.pem": days(0.5, life=1)}}, []),
    ({"w:seen.certificates": {"ca": days(99), "/kubelet-client-current.pem": days(2)}}, ["certificates w failed"]),
    ({"b:wanted.flags": {"error": "undefined"}}, ["flags b unknown"]),
]


@pytest.mark.parametrize(("changes", "expected"), CASES, ids=lambda value: "+".join(value)[:70])
def test_each_fault_changes_its_own_rows(changes, expected):
    results = judge(changes)
    assert remarks(results) == set(expected)
    bad = any(remark.endswith(("failed", "unknown")) for remark in expected)
    assert report.verdict(results) == ("failed" if bad else "passed")


def test_a_ca_gets_its_warning_early_and_with_the_command():
    held = {"ca": days(300), "/ssl/ca.crt": days(179), "/ssl/apiserver.crt": days(179)}
    results = judge({"w:seen.certificates": held}, ca_warn_days=180)
    warnings = [row.detail for _, row in results if row.status is Status.WARNING]
    assert warnings == ["/ssl/ca.crt has 179 days left; replace it with playbooks/rotate_ca.yml"]


def test_a_removed_node_must_not_be_registered():
    assert remarks(judge({f"{NODES}.x": READY}, removed=["x"])) == {"nodes x failed"}


def test_a_partial_run_excuses_what_is_absent_and_nothing_that_is_broken():
    absent = {**NOT_JOINED, "abc:seen.api.workloads.value": {}}
    assert report.verdict(judge(absent, partial=True)) == "passed"
    assert report.verdict(judge({"b:seen.api.readyz": {"error": "refused"}}, partial=True)) == "failed"


def test_a_silent_host_never_passes():
    generator = random.Random(4)
    for _ in range(200):
        silent = "".join(generator.sample("abcw", generator.randint(1, 4)))
        changes = {f"{silent}:seen": {}, f"{silent}:error": "no answer", f"{generator.choice('abcw')}:outside": True}
        results = judge(changes, partial=generator.random() < 0.5)
        assert report.verdict(results) == "failed"
        assert report.pause(results, elapsed=0, wait=100) is None
        assert not [name for name, row in results if row.host in silent and name != "nodes" and row.status == "ok"]


def test_only_a_fault_that_may_pass_is_waited_for_and_not_for_ever():
    passing, lasting = ([("pods", Row("a", Status.FAILED, "", lasting))] for lasting in (False, True))
    assert report.pause(judge({}), 0, 100) is None
    assert report.pause(lasting, 0, 100) is None
    elapsed = looks = 0
    while (pause := report.pause(passing + lasting, elapsed, 3600)) is not None:
        elapsed, looks = elapsed + pause, looks + 1
    assert elapsed == 3600
    assert looks < 50  # each look is one more level of include_tasks
    assert max(report.pause(passing, second, 3600) for second in range(60)) == 3  # a deploy ends soon after it settles


@pytest.mark.parametrize(
    ("running", "wanted", "patched", "differs"),
    [
        ({"profiling": ["false"]}, {"profiling": ["False"]}, {}, False),
        ({"profiling": ["true"]}, {"profiling": ["False"]}, {}, True),
        ({"v": ["1", "2"]}, {"v": ["2", "1"]}, {}, False),
        ({"v": ["1", "2"]}, {"v": ["1"]}, {}, True),
        ({}, {"v": ["1"]}, {}, True),
        ({"v": ["1"]}, {}, {}, True),
        ({"leader-elect": ["true"]}, {}, {}, False),
        ({"apiserver-count": ["3"]}, {"apiserver-count": ["4"]}, {}, False),
        ({"v": ["1", "2"]}, {"v": ["1"]}, {"v": ["2"]}, False),
        ({"v": ["1"]}, {"v": ["1"]}, {"v": ["2"]}, True),
        ({"v": ["1"]}, {"v": [ANY_VALUE]}, {}, False),
        ({}, {"v": [ANY_VALUE]}, {}, True),
    ],
)
def test_flag_differences(running, wanted, patched, differs):
    assert bool(differences("kube-scheduler", running, wanted, patched)) == differs


def test_admission_plugins_that_the_inventory_dropped_are_a_difference():
    assert differences("kube-apiserver", {"enable-admission-plugins": ["NodeRestriction,PodSecurity"]}, {}, {})


def test_every_control_plane_and_member_is_visited_once_and_no_removed_host():
    generator = random.Random(4)
    names = [f"h{number}" for number in range(12)]
    for _ in range(200):
        groups = {group: generator.sample(names, 4) for group in ("kube_control_plane", "kube-node", "etcd")}
        limit, removed = generator.sample(names, generator.randint(2, 12)), generator.sample(names, 2)
        plan = make_plan({**groups, "all": names}, limit, limit[1:], ",".join(removed))
        wanted = {*groups["kube_control_plane"], *groups["etcd"], *(set(groups["kube-node"]) & set(limit))}
        assert sorted(host for hosts in plan["visits"].values() for host in hosts) == sorted(wanted - set(removed))
        assert set(plan["visits"]) == set(limit[1:])
