"""How far a run goes, and what it refuses."""

import pytest
from ansible_collections.sprayguard.core.plugins.module_utils._trust.workloads import Pod
from ansible_collections.sprayguard.core.plugins.plugin_utils._trust.observed import View
from ansible_collections.sprayguard.core.plugins.plugin_utils._trust.wishes import Wishes
from ansible_collections.sprayguard.core.plugins.plugin_utils._verdict import RefusalError

from tests.support import pki
from tests.support.trust_nodes import TrustNodes, certificates

YEARS = 365 * 86400


@pytest.fixture
def nodes(tmp_path):
    return TrustNodes(tmp_path)


def levels(nodes, made):
    return sorted({level for _, step, level in nodes.steps(made) if step in ("move", "force")})


def read(**variables):
    return Wishes.read("rotate_ca", lambda name: variables.get(name.removeprefix("rotate_ca_")))


def test_wishes_are_read_as_people_type_them():
    wishes = read(only=" Etcd,front-proxy ", until="Move-Clients", rollback="no", give_up="w1, w2")
    assert wishes == Wishes("rotate_ca", ["front_proxy", "etcd"], 2, False, ["w1", "w2"], [], [])


@pytest.mark.parametrize(
    "given",
    [
        {"only": "all"},
        {"only": {"etcd": 1}},
        {"until": "2"},
        {"rollback": "maybe"},
        {"until": "trust_both", "rollback": True},
    ],
)
def test_an_unclear_wish_is_refused_by_its_name(given):
    with pytest.raises(RefusalError, match=f"rotate_ca_{next(iter(given))} .*Nothing was changed"):
        read(**given)


def test_a_pause_says_where_it_stands_and_the_next_run_does_only_the_rest(nodes):
    assert "Paused after move_clients" in nodes.run(until=2).details["ending"][0]
    made = nodes.plan()
    assert [line.rpartition(" ")[2] for line in made.summary if "Stage" in line] == ["done", "done", "do", "do"]
    assert (levels(nodes, made), made.needs_snapshot) == ([3, 4], False)
    with pytest.raises(RefusalError, match="Leave rotate_ca_only out"):
        nodes.plan(only=["etcd"])


def test_only_the_chosen_ca_is_touched(nodes):
    before = nodes.everything()
    nodes.run(only=["front_proxy"])
    changed = {path.stem for path, text in nodes.everything().items() if before[path] != text}
    assert changed == {"front-proxy-ca", "front-proxy-client"}


@pytest.mark.parametrize(("name", "case"), [("w1", {"silent": ["w1"]}), ("w9", {"api": View(nodes=["w1", "w9"])})])
def test_a_node_that_cannot_be_moved_blocks_the_last_stage_unless_it_is_given_up(nodes, name, case):
    made = nodes.run(**case)
    assert (levels(nodes, made), f"rotate_ca_give_up={name}" in made.details["obstacle"]) == ([1, 2, 3], True)
    assert levels(nodes, nodes.plan(rollback=True, **case)) == [1, 2]
    assert levels(nodes, nodes.plan(give_up=[name], **case)) == [4]
    with pytest.raises(RefusalError, match="names w7, which is no node"):
        nodes.plan(give_up=["w7"], **case)


def test_a_worker_that_comes_back_in_time_catches_up_before_its_pods_restart(nodes):
    nodes.run(silent=["w1"])
    steps = [(entry["argument"]["step"], entry["argument"]["level"]) for entry in nodes.plan().for_rollout()["rollout"]]
    assert [step for step in steps if step[0] in ("move", "pods")][:4] == [
        ("move", 3),
        ("pods", 1),
        ("pods", 2),
        ("move", 4),
    ]


def test_a_silent_control_plane_or_api_is_refused(nodes):
    with pytest.raises(RefusalError, match="cp2 did not answer"):
        nodes.plan(silent=["cp2"])
    with pytest.raises(RefusalError, match="No API server answers"):
        nodes.plan(api=View(fault="Refused."))


def test_there_is_no_way_back_once_the_last_stage_has_begun(nodes):
    assert nodes.plan(rollback=True).details == {"is_needed": False}
    nodes.run(until=3)
    nodes.do(None, "cp1", "move", 4)
    with pytest.raises(RefusalError, match="The last stage has begun"):
        nodes.plan(rollback=True)
    assert levels(nodes, nodes.plan(until=1)) == [4]


def test_an_external_ca_is_refused_with_the_reason(nodes):
    middle = pki.issue("front-proxy-ca", pki.issue("The company's root"))
    for name in ("cp1", "cp2"):
        nodes.path(name, "ssl/ca.key").unlink()
        middle.save(nodes.path(name, "ssl"), "front-proxy-ca")
    with pytest.raises(RefusalError, match="private key of the cluster CA, as with kube_external_ca_mode"):
        nodes.plan()
    with pytest.raises(RefusalError, match="issued by CN=The company's root, an external CA"):
        nodes.plan(only=["front_proxy"])
    assert levels(nodes, nodes.plan(only=["etcd"])) == [1, 2, 3, 4]


def test_a_host_of_another_cluster_is_refused(nodes):
    pki.issue("kubernetes").save(nodes.path("w1", "ssl"), "ca")
    with pytest.raises(RefusalError, match="w1 does not trust the cluster CA"):
        nodes.plan()
    pki.issue("kubernetes").save(nodes.path("cp2", "ssl"), "ca")
    with pytest.raises(RefusalError, match="cp1 and cp2 differ in the cluster CA"):
        nodes.plan()


@pytest.mark.parametrize(
    "content", ["", "[]", '{"version": 1, "id": "", "level": 9, "authorities": {}}', '{"version": 2}']
)
def test_a_damaged_or_later_record_is_named(nodes, content):
    path = nodes.write("cp2", "etc/kubernetes/sprayguard/rotate_ca.json", content)
    with pytest.raises(Exception, match=f"{path} is (damaged|from a later)"):
        nodes.plan()


def test_an_expired_ca_is_replaced_at_once_with_no_api(nodes):
    case = {"later": 11 * YEARS, "api": View(fault="Expired.")}
    made = nodes.run(until=1, **case)
    assert ({step for _, step, _ in nodes.steps(made)}, made.needs_snapshot) == ({"prepare", "force"}, False)
    with pytest.raises(RefusalError, match="no way back to the cluster CA and etcd's CA"):
        nodes.plan(rollback=True, **case)
    old = certificates(nodes.path("cp1", "ssl/ca.crt"))[1]
    nodes.run(**case)
    for file in ("ssl/ca.crt", "ssl/apiserver.crt", "ssl/etcd/peer.crt"):
        assert certificates(nodes.path("cp1", file))[0].not_valid_before_utc > old.not_valid_after_utc


def test_it_says_beforehand_which_pods_it_restarts_and_which_it_cannot(nodes):
    def pod(name, owner, *reads):
        return Pod(f"a/{name}", name, "w1", owner, "", True, False, reads)

    kubelets = str(nodes.folder / "w1/var/lib/kubelet/pki")
    pods = [
        *(pod(f"dns-{number}", "ReplicaSet a/dns", "ca") for number in (1, 2)),
        pod("plugin", "DaemonSet a/plugin", kubelets),
        pod("exporter", "DaemonSet a/exporter", "", str(nodes.folder)),
        pod("quiet", "ReplicaSet a/quiet"),
        *(pod(name, owner, "ca") for name, owner in [("bare", ""), ("job", "Job a/job"), ("db", "StatefulSet a/db")]),
    ]
    lines = [line.strip() for line in nodes.plan(api=View(pods=pods), keep_pods=["a/d?"]).summary if " a/" in line]
    left = [f"the pod a/{name}: restart it yourself after trust_both" for name in ("bare", "job", "db")]
    assert lines == ["DaemonSet a/plugin (1)", "ReplicaSet a/dns (2)", *left]
    assert " a/" not in str(nodes.plan(api=View(pods=pods), only=["front_proxy"]).summary)
