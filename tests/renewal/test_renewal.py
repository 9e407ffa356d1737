import base64
import random
import time

import pytest
from ansible_collections.sprayguard.core.plugins.module_utils._pki.certificates import extensions
from ansible_collections.sprayguard.core.plugins.module_utils._pki.pem import swap
from ansible_collections.sprayguard.core.plugins.module_utils._pki.signing import sign_again
from ansible_collections.sprayguard.core.plugins.module_utils._renewal.etcd import renew_files
from ansible_collections.sprayguard.core.plugins.module_utils._rollout import journal
from ansible_collections.sprayguard.core.plugins.plugin_utils._cluster.cluster import Cluster
from ansible_collections.sprayguard.core.plugins.plugin_utils._keys.issuing import public_pem
from ansible_collections.sprayguard.core.plugins.plugin_utils._renewal import rules
from ansible_collections.sprayguard.core.plugins.plugin_utils._renewal.rules import Policy
from ansible_collections.sprayguard.core.plugins.plugin_utils._verdict import RefusalError
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization

from tests.support import pki

CA, ETCD_CA = pki.issue("kubernetes", days=3650), pki.issue("etcd-ca", days=3650)
POLICY = Policy(within_days=60, ca_warn_days=730)


def file(identity):
    return {"pem": [identity.cert_pem.decode()]}


def host(name, api=300, etcd=300, kubelet=None, ca=CA, signs=("kubernetes", "etcd")):
    kubelet = kubelet or pki.issue(f"system:node:{name}", CA, "system:nodes")
    files = {"ca": {"/ssl/ca.crt": file(ca)}, "kubelet": {"/kubelet.pem": file(kubelet)}}
    is_core = name.startswith("cp")
    if is_core:
        files["ca"]["/etcd/ca.crt"] = file(ETCD_CA)
        files["kubeadm"] = {"/ssl/apiserver.crt": file(pki.issue("api", CA, days=api))}
        files["etcd"] = {"/etcd/member.pem": file(pki.issue("member", ETCD_CA, days=etcd))}
    found = {"files": files, "signs": signs if is_core else (), "server": name if is_core else "", "is_core": is_core}
    found |= {"authorities": {"kubernetes": "/ssl/ca.crt", "etcd": "/etcd/ca.crt"}, "etcd_client": f"etcd-node-{name}"}
    return {**found, "node": name, "hostname": name, "is_unfinished": False, "now": time.time()}


def plan(policy=POLICY, kind="kubeadm", **changes):
    cluster = Cluster({"kube_control_plane": ["cp1", "cp2"], "etcd": ["cp1", "cp2"], "kube_node": ["w1"]}, kind)
    made = rules.plan(cluster, {name: host(name, **changes.get(name, {})) for name in ("w1", "cp1", "cp2")}, policy)
    return {**made.for_rollout(), "lines": made.summary, "warnings": made.warnings}


@pytest.mark.parametrize(("days", "order"), [(61, []), (59, ["cp2"])])
def test_only_what_is_due_is_renewed_and_the_others_must_be_up(days, order):
    found = plan(cp2={"api": days})
    assert (found["order"], found["is_needed"]) == (order, bool(order))
    assert [(step["kubeadm"], step["other_servers"]) for step in found["steps"].values()] == [
        (["apiserver"], ["cp1"])
    ] * len(order)
    assert sum(" renew " in line for line in found["lines"]) == len(order)


def test_force_renews_all_but_the_cas_and_what_the_kubelets_renew():
    found = plan(Policy(60, 730, force=True))
    assert found["order"] == ["cp1", "cp2"]
    steps = [(step["argument"], step["hosts"]) for step in found["rollout"]]
    assert steps == [("etcd", ["cp1", "cp2"]), ("node", ["cp1"]), ("node", ["cp2"])]
    assert {ca: len(pems) for ca, pems in found["sign"].items()} == {"kubernetes": 0, "etcd": 2}


def test_only_force_makes_new_keys_and_each_host_gets_only_its_own():
    assert plan(cp1={"etcd": 5})["new_keys"] == {}
    found = plan(Policy(60, 730, force=True))
    assert [len(found["held"][name]) for name in ("cp1", "cp2", "w1")] == [1, 1, 0]
    assert len({found["new_keys"][found["held"][name][0]] for name in ("cp1", "cp2")}) == 2
    assert "The old certificates stay valid" in found["lines"][-1]


def test_a_power_cut_between_a_new_key_and_its_certificate_is_mended(tmp_path, monkeypatch):
    old, key = pki.issue("member", ETCD_CA), pki.issue("any").key_pem.decode()
    paths, before = old.save(tmp_path, "member"), old.cert_pem.decode()
    after = sign_again(before, *map(str, ETCD_CA.save(tmp_path, "ca")), 9, public_pem(key))
    assert (
        x509.load_pem_x509_certificate(after.encode()).public_key()
        == serialization.load_pem_private_key(key.encode(), None).public_key()
    )
    put, record = journal.put, str(tmp_path / "journal")
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(journal, "put", lambda path, *rest: 1 / 0 if path.endswith(".crt") else put(path, *rest))
        renew_files(journal.Journal(record), [str(paths[0])], {before: after + key})
    assert [path.read_text() for path in paths] == [before, key]
    renew_files(journal.Journal(record), [], {})
    assert ([path.read_text() for path in paths], (tmp_path / "journal").exists()) == ([after, key], False)


def test_an_expired_control_plane_goes_first_and_waits_for_no_other():
    found = plan(cp1={"api": 10}, cp2={"api": -1})
    assert [(name, found["steps"][name]["other_servers"]) for name in found["order"]] == [("cp2", []), ("cp1", ["cp2"])]


@pytest.mark.parametrize(("kind", "first"), [("kubeadm", ("kubelet", ["cp2"])), ("host", ("etcd", ["cp1", "cp2"]))])
def test_an_expired_kubelet_is_renewed_before_the_etcd_that_it_starts_is_asked(kind, first):
    ended = {name: {"kubelet": pki.issue(f"system:node:{name}", CA, "system:nodes", days=-1)} for name in ("cp2", "w1")}
    steps = [(step["argument"], step["hosts"]) for step in plan(kind=kind, **ended)["rollout"]]
    assert (steps[0], steps[-2:]) == (first, [("node", ["cp2"]), ("node", ["w1"])])


@pytest.mark.parametrize(
    ("name", "group", "ca", "is_signed"),
    [
        ("system:node:w1", "system:nodes", CA, True),
        ("system:node:cp1", "system:nodes", CA, False),
        ("system:node:w1", "system:masters", CA, False),
        ("system:node:w1", "system:nodes", pki.issue("kubernetes"), False),
        ("system:node:w1", "system:nodes", ETCD_CA, False),
    ],
)
def test_a_worker_gets_only_its_own_certificate_signed_again(name, group, ca, is_signed):
    found = plan(w1={"kubelet": pki.issue(name, ca, group, days=-1), "ca": ca})
    assert (len(found["sign"]["kubernetes"]), len(found["warnings"])) == (is_signed, not is_signed)


def test_a_ca_gets_a_warning_two_years_ahead_and_a_refusal_when_it_is_over():
    assert plan()["warnings"] == []
    (warning,) = plan(cp2={"ca": pki.issue("kubernetes", days=700)})["warnings"]
    assert "expires in 699 days" in warning
    with pytest.raises(RefusalError, match="on cp2 expired"):
        plan(cp2={"ca": pki.issue("kubernetes", days=-1)})


def test_an_external_ca_is_refused():
    with pytest.raises(RefusalError, match=r"cp2: /ssl/apiserver\.crt is due, but its CA's key is not there"):
        plan(cp2={"api": 1, "signs": ()})


@pytest.mark.parametrize(("newline", "days"), [("\n", 365), ("\r\n", 36500)])
def test_openssl_gives_an_expired_certificate_a_new_period_and_nothing_else_changes(tmp_path, newline, days):
    old = pki.issue("system:node:w1", CA, "system:nodes", days=-5)
    pem = old.cert_pem.decode()
    renewed = {pem: sign_again(pem, *map(str, CA.save(tmp_path, "ca")), days)}
    others = (old.key_pem + CA.cert_pem).decode().replace("\n", newline)
    text = swap(pem.replace("\n", newline) + others, renewed)
    assert text.endswith(others)
    new = x509.load_pem_x509_certificate(text.encode())
    new.verify_directly_issued_by(CA.cert)
    assert (new.subject, new.public_key()) == (old.cert.subject, old.cert.public_key())
    kept = [item for item in new.extensions if "KeyIdentifier" not in type(item.value).__name__]  # openssl 3 adds those
    assert (kept, new.serial_number != old.cert.serial_number) == (list(old.cert.extensions), True)
    assert new.not_valid_after_utc.timestamp() == pytest.approx(time.time() + days * 86400, abs=60)
    kubeconfig = swap(f"client-certificate-data: {base64.b64encode(old.cert_pem).decode()}{newline}", renewed)
    assert x509.load_pem_x509_certificate(base64.b64decode(kubeconfig.split()[1])) == new


def test_any_extension_is_read_as_the_library_wrote_it():
    rng = random.Random(5)
    for _ in range(100):
        arcs = [rng.getrandbits(rng.randint(1, 31)) for _ in range(rng.randint(1, 6))]
        wanted = (
            ".".join(map(str, [rng.randint(0, 2), rng.randint(30, 39), *arcs])),
            rng.random() < 0.5,
            rng.randbytes(200),
        )
        extension = x509.UnrecognizedExtension(x509.ObjectIdentifier(wanted[0]), wanted[2])
        period = CA.cert.not_valid_before_utc, CA.cert.not_valid_after_utc
        builder = x509.CertificateBuilder(CA.cert.subject, CA.cert.subject, CA.key.public_key(), 1, *period)
        certificate = builder.add_extension(extension, wanted[1]).sign(CA.key, hashes.SHA256())
        assert extensions(certificate.public_bytes(serialization.Encoding.DER)) == [wanted]
