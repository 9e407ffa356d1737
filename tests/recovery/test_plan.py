"""Who stays, leaves and joins."""

import random
from dataclasses import replace

import pytest
from ansible_collections.sprayguard.core.plugins.module_utils._recovery.pointers import repointed
from ansible_collections.sprayguard.core.plugins.plugin_utils._cluster.cluster import Cluster
from ansible_collections.sprayguard.core.plugins.plugin_utils._recovery.hosts import Seen
from ansible_collections.sprayguard.core.plugins.plugin_utils._recovery.plan import Loss, Situation, plan
from ansible_collections.sprayguard.core.plugins.plugin_utils._verdict import RefusalError

BOTH = ["control_plane", "main"]


def planned(states, named, *, were="abc", alive="", recover=False, kind="host"):
    """Each of the inventory's hosts is up, new, sick, noted (and sick), alone (with no quorum) or silent."""
    up = [name for name, state in states.items() if state == "up"] + list(alive)
    peers = [{"id": name, "url": f"https://{name}:2380", "answers": name in up} for name in were]
    hosts = []
    for at, (name, state) in enumerate(states.items()):
        host = Seen(name, name, BOTH, BOTH, members={"main": {}}, server=f"https://192.0.2.{at}:6443")
        changes = {
            "up": {"members": {"main": {"id": name, "peers": peers}}, "nodes": {node: node in up for node in were}},
            "alone": {"members": {"main": {"id": name, "revision": at}}},
            "new": {"held": [], "members": {}, "server": ""},
            "noted": {"noted": BOTH},
            "silent": {"held": [], "members": {}, "fault": "no route"},
        }
        hosts.append(replace(host, **changes.get(state, {})))
    cluster = Cluster({"kube_control_plane": list(states), "etcd": list(states), "kube_node": ["w"]}, kind)
    return plan(Situation(cluster, hosts, Loss(list(named), list(named), recover)), "T")


def steps(made):
    return {stage.argument: "".join(host for batch in stage.batches for host in batch) for stage in made.stages}


def test_the_first_goes_last_for_kubespray():
    made = planned({"a": "new", "b": "up", "c": "up"}, "a")
    assert made.details["order"] == {"kube_control_plane": list("bca"), "etcd": list("bca")}
    assert (made.details["leaving"], made.details["nodes"], made.needs_snapshot) == ({"main": ["a"]}, ["a"], True)
    assert steps(made) == {
        **dict.fromkeys(["note", None, "finish"], "a"),
        **dict.fromkeys(["evict", "forget", "upload"], "b"),
        "kubeconfigs": "bc",
        "flags": "abc",
    }


def test_a_new_name_that_has_half_joined_is_begun_again_by_the_same_command():
    made = planned({"d": "noted", "b": "up", "c": "up"}, "a", were="bcd", kind="kubeadm")
    assert (made.details["leaving"], steps(made)["retire"], "flags" in steps(made)) == ({"main": ["d"]}, "d", False)


def test_a_name_that_is_no_control_plane_in_kubernetes_is_not_deleted_there():
    assert planned({"d": "new", "b": "up", "c": "up"}, "ax").details["nodes"] == ["a", "d"]


def test_a_healthy_host_is_never_taken_out():
    made = planned(dict.fromkeys("abc", "up"), "a")
    assert (made.details["joining"], made.details["leaving"], made.details["nodes"]) == ({}, {"main": []}, [])


def test_with_no_quorum_the_member_that_knows_most_is_the_source_and_the_others_join_again():
    made = planned({"a": "alone", "b": "alone", "c": "new", "d": "sick", "e": "new"}, "cde", recover=True)
    assert (steps(made)["quorum"], steps(made)["retire"], made.needs_snapshot) == ("b", "ad", False)
    assert made.details["joining"] == {"a": ["main"], "c": BOTH, "d": BOTH, "e": BOTH}
    assert made.details["order"] == {"kube_control_plane": list("abcde"), "etcd": list("bacde")}


@pytest.mark.parametrize(
    ("states", "named", "options", "words"),
    [
        ("new up up", "w", {}, "w is no control plane or member of etcd"),
        ("silent up up", "a", {}, r"a could not be read \(no route\)"),
        ("new new new", "abc", {"recover": True}, "No member of etcd is left"),
        ("new new alone", "ab", {}, "no quorum.*recover_control_plane.yml"),
        ("alone alone sick", "", {"recover": True}, "every member has its data"),
        ("up up sick", "a", {}, "The etcd on c is not healthy. Mend it, or add it to node"),
        ("up up new", "d", {"were": "abd", "alive": "d"}, "at https://d:2380 is alive.*d is still Ready"),
        ("up up new", "x", {"were": "abd"}, "The control plane d is not in the inventory"),
    ],
)
def test_refusals(states, named, options, words):
    with pytest.raises(RefusalError, match=f"{words}.*Nothing was changed"):
        planned(dict(zip("abc", states.split(), strict=True)), named, **options)


def test_separate_etcd_cannot_stand_in_for_the_last_control_plane():
    member = Seen("e", "e", ["main"], ["main"], members={"main": {"id": "e", "peers": []}})
    cluster = Cluster({"kube_control_plane": ["a"], "etcd": ["e"]})
    with pytest.raises(RefusalError, match="No control plane is left"):
        plan(Situation(cluster, [Seen("a", "a", ["control_plane"]), member], Loss(["a"], ["a"])), "T")


def test_no_plan_loses_a_healthy_member_or_gives_kubespray_an_empty_first_host():
    generator, made_plans = random.Random(17), 0
    for _ in range(2000):
        names = "abcde"[: generator.choice((3, 5))]
        working = generator.choice(("up", "alone"))
        states = {name: generator.choice((working, working, "new", "sick", "noted")) for name in names}
        named = generator.sample(names, generator.randint(0, 3))
        options = {"recover": generator.random() < 0.7, "kind": generator.choice(("host", "kubeadm"))}
        try:
            made = planned(states, named, were=names, **options)
        except RefusalError:
            continue
        made_plans += 1
        healthy = {name for name, state in states.items() if state == "up"}
        assert not healthy & {*made.details["joining"], *made.details["leaving"]["main"], *made.details["nodes"]}
        for first, *_ in made.details["order"].values():
            assert states[first] in ("up", "alone", "sick")
            assert first in healthy or first not in named
        assert ("quorum" in steps(made)) == (not healthy)
    assert made_plans > 500


@pytest.mark.parametrize(
    ("line", "after"),
    [
        ("    server: https://192.0.2.1:6443", "    server: https://192.0.2.2:6443"),
        ('controlPlaneEndpoint: "[2001:db8::1]:6443"', 'controlPlaneEndpoint: "192.0.2.2:6443"'),
        ("    server: https://192.0.2.3:6443", None),
        ("    server: https://127.0.0.1:6443", None),
        ("    server: https://[::1]:6443", None),
        ("controlPlaneEndpoint: lb.example.org:8383", None),
    ],
)
def test_only_the_address_of_a_lost_control_plane_is_replaced(line, after):
    assert repointed(f"a: b\n{line}\n", ["192.0.2.3"], "https://192.0.2.2:6443") == f"a: b\n{after or line}\n"


def test_after_a_restore_the_old_control_planes_go_though_the_backup_has_them_ready():
    member = {"main": {"id": "x", "peers": []}}
    first = Seen("x", "x", BOTH, BOTH, members=member, nodes={"a": True, "y": True, "x": True})
    cluster = Cluster({"kube_control_plane": ["x", "y"]}, "kubeadm")
    now = Situation(cluster, [first, Seen("y", "y", BOTH)], Loss([], [], is_total=True))
    assert plan(now, "T").details["nodes"] == ["a", "y"]
    with pytest.raises(RefusalError, match="The API server on x is not ready"):
        plan(replace(now, hosts=[replace(first, nodes=None), now.hosts[1]]), "T")
