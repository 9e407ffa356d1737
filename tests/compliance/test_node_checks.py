"""The checks that Sprayguard decides from a node's files and processes."""

import os

import pytest
import yaml
from ansible.parsing.dataloader import DataLoader
from ansible_collections.sprayguard.core.plugins.module_utils._bench import settings
from ansible_collections.sprayguard.core.plugins.module_utils._kube.processes import Process, parse_flags
from ansible_collections.sprayguard.core.plugins.plugin_utils._ansible.templates import Scope
from ansible_collections.sprayguard.core.plugins.plugin_utils._compliance import node_checks
from ansible_collections.sprayguard.core.plugins.plugin_utils._compliance.server import Admission, Server
from ansible_collections.sprayguard.core.plugins.plugin_utils._keys.issuing import key_name

from tests.support import pki
from tests.support.paths import ROOT

pytestmark = pytest.mark.kubespray
TEMPLATES = ROOT / "kubespray/roles/kubernetes/control-plane/templates"
CA, ETCD_CA = (pki.issue(name).cert_pem.decode() for name in ("kubernetes", "etcd"))
SERVER = "--authentication-config=/auth --audit-policy-file=/audit --admission-control-config-file=/k8s/admission"
SERVER += " --enable-admission-plugins=NodeRestriction,ImagePolicyWebhook --encryption-provider-config=/key"
POD_SECURITY = "kind: PodSecurityConfiguration\r\ndefaults: {enforce: baseline}\r\nexemptions: {namespaces: [a]}"
KUBELET = 'podPidsLimit: 4096\nseccompDefault: True\nserverTLSBootstrap: true\nstreamingConnectionIdleTimeout: "5m"\n'


def kubesprays(name, **variables):
    return Scope(DataLoader(), variables).file((TEMPLATES / f"{name}.yaml.j2").read_text())


def anonymous(*paths, enabled=True):
    return yaml.safe_dump({"anonymous": {"enabled": enabled, "conditions": [{"path": path} for path in paths]}})


def audit(*rules):
    return yaml.safe_dump({"rules": [*rules, {"level": "Metadata"}]})


@pytest.fixture
def look(tmp_path, monkeypatch):
    """What a node with good settings sees, but for the changes."""

    def seen(files=(), server=SERVER, kubelet="", mode=0o600):
        plugins = dict.fromkeys(
            ("kube_apiserver_enable_admission_plugins", "kube_apiserver_admission_plugins_needs_configuration"),
            ("PodSecurity", "Other"),
        )
        texts = {
            "root/auth": anonymous("/livez"),
            "root/audit": kubesprays("apiserver-audit-policy"),
            "root/k8s/admission": kubesprays("admission-controls", kube_config_dir="/k8s", **plugins),
            "root/k8s/podsecurity.yaml": POD_SECURITY,
            "root/k8s/other.yaml": "token: hidden",
            "root/etcd": ETCD_CA,
            "environ": "A=b\0ETCD_TRUSTED_CA_FILE=/etcd\0",
            "ca": CA,
            "kubelet": KUBELET,
            "cni/10.conflist": "{}",
        }
        for name, text in (texts | dict(files)).items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(text)
        (tmp_path / "cni/10.conflist").chmod(mode)
        monkeypatch.setattr(settings, "CNI_FOLDERS", [tmp_path / "cni"])
        commands = {"kube-apiserver": server, "kubelet": kubelet, "etcd": ""}
        running = {name: Process(f"{tmp_path}/root", parse_flags(flags.split())) for name, flags in commands.items()}
        paths = {"ca": tmp_path / "ca", "kubelet_config": tmp_path / "kubelet"}
        return settings.look(["control_plane", "etcd", "node"], paths, running)

    return seen


def not_passed(seen):
    files = [{**file, "owner": "0:0"} for file in seen.get("cni_files", ())]  # whoever runs the tests
    found = node_checks.findings(node_checks.Seen({**seen, "cni_files": files}, [key_name(CA)]))
    return {number: finding.verdict for number, finding in found if finding.verdict != "pass"}


@pytest.mark.parametrize(
    "changes",
    [
        {},
        {"files": {"root/auth": anonymous(enabled=False)}},
        {"files": {"root/auth": "jwt: []"}, "server": f"{SERVER} --anonymous-auth=False"},
        {"files": {"root/audit": audit({"level": "None", "users": ["a"]}, {"level": "None", "userGroups": ["g"]})}},
        {"kubelet": "--rotate-server-certificates=false --tls-cert-file=/a --tls-private-key-file=/b"},
    ],
)
def test_good_settings_pass(look, changes):
    assert not_passed(look(**changes)) == {}


@pytest.mark.parametrize(
    ("number", "changes"),
    [
        ("1.1.9", {"mode": 0o644}),
        ("1.2.1", {"files": {"root/auth": anonymous("/livez", "/api/v1/secrets")}}),
        ("1.2.1", {"files": {"root/auth": anonymous()}}),
        ("1.2.1", {"files": {"root/auth": "jwt: []"}}),
        ("1.2.28", {"server": SERVER.rpartition(" ")[0]}),
        ("2.7", {"files": {"root/etcd": ETCD_CA + CA}}),
        ("3.2.2", {"server": SERVER.replace("--audit-policy-file=/audit", "")}),
        ("3.2.2", {"files": {"root/audit": audit({"level": "Request", "resources": [{"group": ""}]})}}),
        ("3.2.2", {"files": {"root/audit": audit({"level": "None", "resources": [{"resources": ["*/exec"]}]})}}),
        ("4.2.5", {"files": {"kubelet": KUBELET.replace("5m", "0s")}}),
        ("4.2.9", {"kubelet": "--rotate-server-certificates=false --tls-cert-file=/a"}),
        ("4.2.13", {"files": {"kubelet": KUBELET.replace("4096", "-1")}}),
        ("4.2.14", {"kubelet": "--seccomp-default=false"}),
        ("5.5.1", {"server": SERVER.replace(",ImagePolicyWebhook", "")}),
    ],
)
def test_a_planted_violation_fails_its_check(look, number, changes):
    assert not_passed(look(**changes)) == {number: "fail"}


def test_a_file_of_another_owner_is_named(look):
    seen = look()
    assert seen["cni_files"][0]["owner"] == f"{os.getuid()}:{os.getgid()}"
    seen["cni_files"][0]["owner"] = "0:7"
    (named,) = dict(node_checks.findings(node_checks.Seen(seen, [])))["1.1.10"].objects
    assert named.endswith("/10.conflist has the owner 0:7")


def test_what_is_down_or_damaged_is_unknown(look):
    assert not_passed({}) == dict.fromkeys(node_checks.CHECKS, "unknown")
    damaged = {"root/auth": "anonymous: [1]", "root/audit": "{", "root/etcd": "no certificate"}
    assert not_passed(look(damaged)) == dict.fromkeys(("1.2.1", "3.2.2", "2.7"), "unknown")


def test_only_pod_securitys_file_leaves_the_node(look):
    seen = look()
    assert (Server(**seen["server"]).admission, "hidden" in str(seen)) == (Admission(True, "baseline", ["a"]), False)
    assert not Server(**look(server=f"{SERVER} --disable-admission-plugins=A,PodSecurity")["server"]).admission.is_on
    assert Server(**look(server="")["server"]).admission == Admission()
