"""The API's side of a rotation, against a real API server."""

import base64
import json
import threading

import pytest
from ansible_collections.sprayguard.core.plugins.module_utils._host.errors import NodeError
from ansible_collections.sprayguard.core.plugins.module_utils._kube.kubectl import Kubectl
from ansible_collections.sprayguard.core.plugins.module_utils._layout import NodeLayout
from ansible_collections.sprayguard.core.plugins.module_utils._pki import pem
from ansible_collections.sprayguard.core.plugins.module_utils._trust import proof, workloads
from ansible_collections.sprayguard.core.plugins.module_utils._trust.kit import Kit
from ansible_collections.sprayguard.core.plugins.module_utils._trust.model import Authority, Pair, Record
from ansible_collections.sprayguard.core.plugins.module_utils._trust.objects import Objects
from ansible_collections.sprayguard.core.plugins.plugin_utils._keys import issuing
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa

from tests.support import pki
from tests.support.apiserver import ApiServer
from tests.support.paths import TOOLS

NEW = pki.issue("kubernetes-new")


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with ApiServer(tmp_path_factory.mktemp("api"), ["--disable-admission-plugins=ServiceAccount"]) as api:
        yield api


def objects(server, patience=3):
    return Objects(Kubectl(str(TOOLS / "kubectl"), str(server.admin_conf), timeout=60), patience)


def whole(identity):
    return (identity.cert_pem + identity.key_pem).decode()


def record_of(old, new, name="cluster"):
    return Record("id", {name: Authority(pem.blocks(old), pem.blocks(new)[0])})


def create(server, kind, name, namespace="default", version="v1", metadata=(), **rest):
    named = {"name": name, "namespace": namespace, **dict(metadata)}
    body = {"apiVersion": version, "kind": kind, "metadata": named, **rest}
    server.kubectl("create", "--validate=false", "-f-", stdin=json.dumps(body))


def tries(server, folder, authority, old, new):
    layout = NodeLayout(
        config_dir=str(folder), cert_dir=str(server.cert_dir), manifest_dir=str(folder), bin_dir=str(TOOLS)
    )
    (folder / "admin.conf").write_text(server.admin_conf.read_text())
    (folder / "kube-apiserver.yaml").write_text(f"  - --bind-address=127.0.0.1\n  - --secure-port={server.port}\n")
    kit = Kit(layout, "job")
    kit.remove()
    kit.fill(record_of(old, new, authority), [Pair(authority, 2, old, new)], {}, [])
    return list(proof.refused(kit, str(folder)))


def test_the_proof_needs_the_old_certificate_refused_and_the_new_accepted(server, tmp_path):
    good, bad = whole(server.admin), whole(pki.issue("kubernetes-admin", NEW))
    assert tries(server, tmp_path, "cluster", bad, good) == ["cluster"]
    with pytest.raises(NodeError, match="still accepts"):
        tries(server, tmp_path, "cluster", good, good)
    with pytest.raises(NodeError, match="nothing is proved"):
        tries(server, tmp_path, "cluster", bad, bad)


@pytest.mark.parametrize("is_rsa", [False, True])
def test_the_proof_signs_a_token_with_each_key(tmp_path, is_rsa):
    server, path = ApiServer(tmp_path / "api"), tmp_path / "api/ssl/sa.key"
    if is_rsa:
        form = serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
        path.write_bytes(rsa.generate_private_key(65537, 2048).private_bytes(*form))
    keys = path.read_text(), issuing.new_key(issuing.public_pem(path.read_text()))
    good, bad = (issuing.public_pem(key) + key for key in keys)
    with server:
        create(server, "ServiceAccount", "default", "kube-system")
        assert tries(server, tmp_path, "service_accounts", bad, good) == ["service_accounts"]
        with pytest.raises(NodeError, match="still accepts"):
            tries(server, tmp_path, "service_accounts", good, good)


def test_what_nothing_else_refreshes_is_published_and_the_rest_is_awaited_or_named(server):
    old, new, api = server.ca.cert_pem.decode(), NEW.cert_pem.decode(), objects(server)
    record, inline = record_of(old, new), base64.b64encode(server.ca.cert_pem).decode()
    create(
        server, "ConfigMap", "cluster-info", "kube-public", data={"kubeconfig": f"certificate-authority-data: {inline}"}
    )
    create(server, "ConfigMap", "kube-root-ca.crt", data={"ca.crt": old})
    create(server, "Secret", "client", stringData={"tls.crt": pki.issue("client", server.ca).cert_pem.decode()})
    create(server, "Secret", "other", stringData={"tls.crt": pki.issue("client", NEW).cert_pem.decode()})
    assert list(api.dependents(pem.blocks(old))) == ["the Secret default/client"]
    with pytest.raises(NodeError, match=r"has not updated default/kube-root-ca\.crt"):
        api.publish(record, 1)
    server.kubectl("patch", "configmap", "kube-root-ca.crt", "-p", json.dumps({"data": {"ca.crt": new + old}}))
    api.publish(record, 1)
    for place in ("kube-public/configmaps/cluster-info", "kube-system/configmaps/extension-apiserver-authentication"):
        assert pem.blocks("\n".join(api.find(f"/api/v1/namespaces/{place}")["data"].values())) == pem.blocks(old + new)


class Web:
    """Stands in for a ReplicaSet and its kubelet. The API server's own eviction and budget are the real ones."""

    def __init__(self, server, name, is_sound=True):
        self.server, self.name, self.is_sound, self.made, self.fewest = server, name, is_sound, 0, 3
        self.done, self.thread = threading.Event(), threading.Thread(target=self.replace)
        for _ in range(3):
            self.add(True)

    def add(self, is_ready):
        self.made += 1
        name, owner = f"{self.name}-{self.made}", {"apiVersion": "apps/v1", "kind": "ReplicaSet", "name": self.name}
        metadata = {"labels": {"app": self.name}, "ownerReferences": [owner | {"uid": "1", "controller": True}]}
        volume = {"name": "api", "projected": {"sources": [{"configMap": {"name": "kube-root-ca.crt"}}]}}
        spec = {"nodeName": self.name, "containers": [{"name": "c", "image": "none"}], "volumes": [volume]}
        create(self.server, "Pod", name, metadata=metadata, spec=spec | {"terminationGracePeriodSeconds": 0})
        status = {"phase": "Running", "conditions": [{"type": "Ready", "status": str(is_ready)}]}
        self.server.kubectl("patch", "pod", name, "--subresource=status", "-p", json.dumps({"status": status}))

    def replace(self):
        while not self.done.wait(1.5):
            count = len(self.server.kubectl("get", "pods", f"--selector=app={self.name}", "-oname").split())
            self.fewest = min(self.fewest, count)
            if count < 3:
                self.add(self.is_sound)

    def restart(self, patience):
        api = objects(self.server, patience)
        restart = workloads.Restart(api, workloads.Choice({self.name: ["ca"]}), workloads.mark(api, "trust", self.name))
        restart.run()
        return restart.done

    def __enter__(self):
        self.thread.start()
        return self

    def __exit__(self, *_):
        self.done.set()
        self.thread.join()


def test_pods_go_one_at_a_time_and_a_second_run_takes_none(server):
    with Web(server, "web") as web:
        assert sorted(web.restart(60)) == [f"default/web-{number}" for number in (1, 2, 3)]
        assert (web.restart(60), web.fewest) == ([], 2)


def test_a_workload_whose_new_pod_fails_loses_no_more_in_a_second_run(server):
    with Web(server, "sick", is_sound=False) as web:
        for patience in (10, 2):
            with pytest.raises(NodeError, match="default/sick-4 does not get ready"):
                web.restart(patience)
        assert web.made == 4


def test_a_disruption_budget_holds(server):
    create(
        server,
        "PodDisruptionBudget",
        "db",
        version="policy/v1",
        spec={"selector": {"matchLabels": {"app": "db"}}, "minAvailable": 3},
    )
    status = {
        "observedGeneration": 1,
        "disruptionsAllowed": 0,
        "currentHealthy": 3,
        "desiredHealthy": 3,
        "expectedPods": 3,
    }
    server.kubectl("patch", "pdb", "db", "--subresource=status", "-p", json.dumps({"status": status}))
    with Web(server, "db") as web, pytest.raises(NodeError, match="a disruption budget does not let default/db-1 go"):
        web.restart(2)
    assert web.fewest == 3
