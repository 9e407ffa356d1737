"""What a rotation leaves in the nodes' files, as `cryptography` reads them."""

import itertools
import random
import shutil

import pytest
from ansible_collections.sprayguard.core.plugins.module_utils._host.errors import NodeError
from ansible_collections.sprayguard.core.plugins.module_utils._trust import files
from ansible_collections.sprayguard.core.plugins.module_utils._trust.places import Places
from ansible_collections.sprayguard.core.plugins.plugin_utils._keys.issuing import is_issued
from ansible_collections.sprayguard.core.plugins.plugin_utils._verdict import RefusalError

from tests.support import pki
from tests.support.trust_nodes import KUBELET_PEM, TrustNodes, certificates, name_of, private_keys

TRUSTED = ("ssl/ca.crt", "ssl/front-proxy-ca.crt", "ssl/etcd/ca.crt")


@pytest.fixture
def nodes(tmp_path):
    return TrustNodes(tmp_path)


def keys_in(paths):
    return {name_of(key.public_key()) for path in paths for key in private_keys(path)}


def leaves(nodes):
    found = ((path, one) for path in nodes.everything() for one in certificates(path))
    return [(path, one) for path, one in found if one.issuer != one.subject]


def assert_all_can_talk(nodes):
    """Every control plane trusts every certificate, every kubeconfig each API server, and each key fits."""
    for name in ("cp1", "cp2"):
        trusted = [ca for file in TRUSTED for ca in certificates(nodes.path(name, file))]
        assert [path for path, one in leaves(nodes) if not any(is_issued(one, ca) for ca in trusted)] == []
        (served,) = certificates(nodes.path(name, "ssl/apiserver.crt"))
        for path in (*nodes.folder.glob("cp*/etc/kubernetes/*.conf"), nodes.path("w1", "ssl/ca.crt")):
            assert any(is_issued(served, ca) for ca in certificates(path)), path
    for path in nodes.everything():
        if (key := path.with_suffix(".key")).exists() and path.suffix == ".crt":
            assert keys_in([key]) == {name_of(certificates(path)[0].public_key())}, path
        elif private_keys(path) and certificates(path):
            assert keys_in([path]) <= {name_of(one.public_key()) for one in certificates(path)}, path


def test_after_every_step_all_can_talk_and_in_the_end_no_old_key_is_left(nodes):
    before, made = dict(leaves(nodes)), nodes.plan()
    old = keys_in(nodes.everything()) - keys_in([nodes.path("cp1", "ssl/sa.key")])
    for step in nodes.steps(made):
        nodes.do(made, *step)
        assert_all_can_talk(nodes)
    assert old & keys_in(path for path in nodes.folder.rglob("*") if path.is_file()) == set()
    for path, one in leaves(nodes):
        uses = ([item for item in c.extensions if "KeyIdentifier" not in repr(item.oid)] for c in (one, before[path]))
        assert (one.subject, next(uses)) == (before[path].subject, next(uses))
    assert {len(certificates(nodes.path("cp2", file))) for file in TRUSTED} == {1}
    assert (nodes.folder / "cp1/root/.kube/config").read_text() == nodes.path("cp1", "admin.conf").read_text()
    assert nodes.warnings == []


@pytest.mark.parametrize("job", ["rotate_ca", "rotate_service_account_key"])
@pytest.mark.parametrize("until", [1, 2, 3])
def test_a_rollback_gives_back_every_byte(nodes, job, until):
    before, nodes.job = nodes.everything(), job
    nodes.run(until=until)
    assert nodes.everything() != before
    nodes.run(rollback=True)
    assert nodes.everything() == before
    assert [path.name for path in nodes.folder.glob("*/etc/kubernetes/sprayguard/*")] == ["known-keys.json"] * 3


@pytest.mark.parametrize("seed", range(4))
def test_power_cuts_and_changes_of_mind_end_in_a_whole_cluster(nodes, seed):
    rng, old = random.Random(seed), nodes.ca.cert
    for _ in range(6):
        made = nodes.plan(**rng.choice([{"until": 3}, {"until": 2}, {"rollback": True}]))
        steps = list(nodes.steps(made))
        for number, step in enumerate(steps[: (cut := rng.randint(0, len(steps)))], 1):
            nodes.do(made, *step, most=rng.randint(0, 9) if number == cut else None)
    nodes.run()
    assert_all_can_talk(nodes)
    assert [path for path, one in leaves(nodes) if is_issued(one, old)] == []


def test_the_controller_manager_signs_with_one_ca_which_is_new_once_the_clients_move(nodes):
    manifest, old = nodes.path("cp2", "manifests/kube-controller-manager.yaml"), nodes.ca.cert
    before = manifest.read_text()
    for until in (1, 2, 3):
        nodes.run(until=until)
        (path,) = {line.partition("=")[2] for line in manifest.read_text().splitlines()}
        (signer,) = certificates(path)
        assert (signer == old, keys_in([path])) == (until == 1, {name_of(signer.public_key())})
    nodes.run()
    assert manifest.read_text() == before


def test_only_what_reads_a_changed_file_is_restarted(nodes):
    nodes.run(until=1, only=["cluster"])
    places = Places(nodes.layout("cp1"))
    changes = files.wanted(nodes.kit("cp1"), places, 2)
    assert files.readers(places, changes) == {"kubelet", "kube-controller-manager", "kube-scheduler"}
    other = pki.issue("other").cert_pem.decode()
    assert files.readers(places, [files.File(nodes.path("cp1", "ssl/etcd/server.crt"), other)]) == set()
    assert files.readers(places, [files.File(nodes.path("cp1", "ssl/etcd/ca.crt"), other)]) == {"etcd"}


@pytest.mark.parametrize(("start", "level"), [(1, 0), (1, 2), (2, 3), (3, 2), (3, 4)])
def test_etcd_is_restarted_only_to_trust_other_cas(nodes, start, level):
    nodes.run(until=start, only=["etcd"])
    places = Places(nodes.layout("cp1"))
    assert ("etcd" in files.readers(places, files.wanted(nodes.kit("cp1"), places, level))) == (level in (0, 4))


def test_spare_copies_go_and_copies_in_use_follow_as_they_were_saved(nodes):
    ca, admin = (nodes.path("cp1", file).read_text() for file in ("ssl/ca.crt", "admin.conf"))
    for file in ("ssl/apiserver.key", "ssl/apiserver.crt", "admin.conf"):
        shutil.copy(nodes.path("cp1", file), nodes.path("cp1", f"{file}.old"))
    stranger = nodes.write("cp1", "etc/kubernetes/other.key.old", pki.issue("other").key_pem.decode())
    indented = "    " + ca.strip().replace("\n", "\r\n    ")
    config = nodes.write("cp1", "etc/kubernetes/authentication.yaml", f"ca: |\r\n{indented}\r\nnext: 1\r\n")
    carried = nodes.write("w1", "root/.kube/config", admin)
    nodes.give_kubelet("w1", day="2026-02-02")
    made = nodes.run()
    assert list(nodes.folder.rglob("*.old")) == [stranger]
    assert len(list((nodes.folder / "w1" / KUBELET_PEM).parent.iterdir())) == 2
    new = nodes.path("cp1", "ssl/ca.crt").read_text().strip().replace("\n", "\r\n    ")
    assert config.read_bytes().decode() == f"ca: |\r\n    {new}\r\nnext: 1\r\n"
    assert keys_in([carried]) & keys_in([nodes.path("cp1", "admin.conf")]) == set()
    assert f"  {carried} on w1" in made.summary
    assert [str(carried) in warning for warning in nodes.warnings] == [True]


@pytest.mark.parametrize(
    ("name", "group", "names"),
    [
        ("system:node:cp1", "system:nodes", ["w1"]),
        ("system:node:w1", "system:masters", ["w1"]),
        ("system:node:w1", "system:nodes", ["w1", "kubernetes.default"]),
        ("system:node:w1", "system:nodes", ["*.default.svc"]),
    ],
)
def test_a_worker_gets_no_successor_for_what_is_not_its_own(nodes, name, group, names):
    nodes.give_kubelet("w1", pki.issue(name, nodes.ca, group, names=names))
    with pytest.raises(RefusalError, match="is not a certificate for the node w1 alone"):
        nodes.plan()


def test_a_worker_gets_one_private_key_and_no_signing_key(nodes):
    nodes.run(until=3)
    held = keys_in(path for path in (nodes.folder / "w1").rglob("*") if path.is_file())
    assert len(held) == 2  # its old one, and the new
    assert held & keys_in(path for path in nodes.folder.glob("cp*/**/*") if path.is_file()) == set()


def test_a_certificate_that_a_kubelet_renewed_in_a_pause_is_moved_too(nodes):
    old = nodes.ca
    nodes.run(until=1)
    nodes.give_kubelet("w1", day="2026-02-02")
    nodes.run(until=3)
    nodes.give_kubelet("w1", day="2026-03-03")
    nodes.run(rollback=True)
    assert is_issued(certificates(nodes.folder / "w1" / KUBELET_PEM)[0], old.cert)
    assert_all_can_talk(nodes)

    made = nodes.plan()
    steps = nodes.steps(made)
    for step in itertools.takewhile(lambda step: step != ("w1", "move", 4), steps):
        nodes.do(made, *step)
    nodes.give_kubelet("w1", pki.issue("system:node:w1", old, "system:nodes", names=["w1"]), day="2026-04-04")
    with pytest.raises(NodeError, match="under the CA that is dropped"):
        nodes.do(made, "w1", "move", 4)
    nodes.run()
    assert_all_can_talk(nodes)


def test_a_worker_that_was_given_up_is_brought_back_and_no_ca_is_replaced(nodes):
    nodes.run(until=1)
    nodes.run(silent=["w1"], give_up=["w1"])
    current = nodes.ca.cert
    assert "w1 did not follow" in nodes.run().summary[0]
    assert certificates(nodes.path("w1", "ssl/ca.crt")) == [current] == [nodes.ca.cert]
    assert_all_can_talk(nodes)
    assert nodes.plan(strays_only=True).stages == []
