"""The two checks beyond the scanner, against a real API server and etcd."""

import base64
import json
import secrets

import pytest
import yaml
from ansible_collections.sprayguard.core.plugins.module_utils._bench import audit_log, ciphertext
from ansible_collections.sprayguard.core.plugins.module_utils._etcd import etcdctl
from ansible_collections.sprayguard.core.plugins.module_utils._kube import processes
from ansible_collections.sprayguard.core.plugins.module_utils._kube.kubectl import Kubectl
from ansible_collections.sprayguard.core.plugins.module_utils._kube.processes import Process

from tests.support.apiserver import ApiServer
from tests.support.paths import TOOLS


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("hardened")
    key = {"name": "key", "secret": base64.b64encode(secrets.token_bytes(32)).decode()}
    resources = [{"resources": ["secrets"], "providers": [{"secretbox": {"keys": [key]}}, {"identity": {}}]}]
    encryption = {"apiVersion": "apiserver.config.k8s.io/v1", "kind": "EncryptionConfiguration", "resources": resources}
    rules = [{"level": "Metadata", "resources": [{"group": "", "resources": ["secrets"]}]}]
    (folder / "encryption.yaml").write_text(yaml.safe_dump(encryption))
    (folder / "policy.yaml").write_text(
        yaml.safe_dump({"apiVersion": "audit.k8s.io/v1", "kind": "Policy", "rules": rules})
    )
    flags = [
        f"--encryption-provider-config={folder}/encryption.yaml",
        f"--audit-policy-file={folder}/policy.yaml",
        f"--audit-log-path={folder}/audit.log",
    ]
    with ApiServer(folder, flags) as running:
        yield running


def client(server):
    return Kubectl(str(TOOLS / "kubectl"), str(server.admin_conf), timeout=120)


def stored(server, revision=0, prefix="/registry"):
    return ciphertext.probe(etcdctl.Etcdctl(str(TOOLS), server.etcd_url, {}), prefix, revision)


def test_ciphertext_with_no_secret_and_with_pages_of_them(server, monkeypatch):
    assert stored(server)["status"] == "unknown"
    revision = ciphertext.make_sample(client(server))
    assert server.kubectl("get", "secrets", "--all-namespaces", "--output=name") == ""
    assert stored(server, revision)["evidence"][0] == "1 of 1 Secrets are encrypted with secretbox"

    monkeypatch.setattr(etcdctl, "PAGE", 2)
    for name in ("a", "a-1", "a.b", "aa", "b"):
        server.kubectl("create", "secret", "generic", name, "--from-literal=a=b")
    assert ciphertext.make_sample(client(server)) == 0
    assert stored(server)["evidence"][0] == "5 of 5 Secrets are encrypted with secretbox"
    assert stored(server, prefix="/elsewhere")["status"] == "unknown"


def test_a_plain_secret_fails_and_is_not_shown(api):
    value = secrets.token_hex(16)
    api.kubectl("create", "secret", "generic", "compliance-plain", f"--from-literal=a={value}")
    try:
        finding = stored(api)
    finally:
        api.kubectl("delete", "secret", "compliance-plain")
    assert finding["status"] == "fail"
    assert "are plain text" in finding["evidence"][0]
    assert value not in json.dumps(finding)


def test_an_etcd_that_cannot_be_asked_is_an_error(tmp_path):
    with pytest.raises(etcdctl.EtcdError, match="No such file"):
        ciphertext.probe(etcdctl.Etcdctl(str(tmp_path), "http://127.0.0.1:1", {}), "/registry", 0)


def test_the_audit_log_must_get_this_very_request(server, tmp_path, monkeypatch):
    def probe(**flags):
        process = Process("", {name.replace("_", "-"): [str(value)] for name, value in flags.items()})
        return audit_log.probe(process, client(server))

    log = server.config_dir / "audit.log"
    finding = probe(audit_log_path=log)
    assert finding["status"] == "pass"
    assert "verb: get" in finding["evidence"]

    monkeypatch.setattr(audit_log, "WAIT", 0.3)
    stale = tmp_path / "audit.log"
    stale.write_text(log.read_text())
    assert probe(audit_log_path=stale)["status"] == "fail"
    assert probe()["evidence"] == ["the API server runs without --audit-log-path"]


def test_the_running_programs_are_found(server):
    found = processes.running()
    assert found["kube-apiserver"].flag("etcd-servers").startswith("http://127.0.0.1:")
    assert "etcd" in found
