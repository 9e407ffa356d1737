"""restore_drill.yml, on backups that backup.yml took of a real API server. The hosts are out of reach by then."""

import base64
import hashlib
import io
import json
import os
import random
import re
import signal
import subprocess
import tarfile
import time
from pathlib import Path

import pyrage
import pytest
import yaml
from ansible_collections.sprayguard.core.plugins.module_utils._host.files import sha256
from ansible_collections.sprayguard.core.plugins.plugin_utils._backup import archive
from ansible_collections.sprayguard.core.plugins.plugin_utils._backup.drill import contents, programs, report, sandbox
from ansible_collections.sprayguard.core.plugins.plugin_utils._verdict import RefusalError

from tests.support import pki
from tests.support.apiserver import ApiServer
from tests.support.cluster import eventually
from tests.support.controller import LOCAL, Controller
from tests.support.paths import TOOLS

CAN_ISOLATE = subprocess.run([*sandbox.UNSHARE, "true"], capture_output=True).returncode == 0
pytestmark = [pytest.mark.kubespray, pytest.mark.skipif(not CAN_ISOLATE, reason="NO NAMESPACES for this user")]
KEY, VALUE, SECRETS = pyrage.x25519.Identity.generate(), os.urandom(12).hex(), 230
CONFIG, SNAPSHOT = "ssl/secrets_encryption.yaml", "etcd/snapshot.db"


def encryption():
    provider = {"secretbox": {"keys": [{"name": "key", "secret": base64.b64encode(os.urandom(32)).decode()}]}}
    resources = [{"resources": ["secrets"], "providers": [provider, {"identity": {}}]}]
    head = {"kind": "EncryptionConfiguration", "apiVersion": "apiserver.config.k8s.io/v1"}
    return yaml.safe_dump({**head, "resources": resources})


def fill(api):
    """Besides Secrets, what needs a pod of the live cluster: an aggregated API, and a webhook for every request."""
    service = {"namespace": "default", "name": "gone"}
    version = {"name": "v1", "served": True, "storage": True, "schema": {"openAPIV3Schema": {"type": "object"}}}
    names = {"kind": "Widget", "plural": "widgets"}
    rules = [{"apiGroups": ["*"], "apiVersions": ["*"], "resources": ["*"], "operations": ["*"]}]
    hook = {"name": "a.b.test", "sideEffects": "None", "admissionReviewVersions": ["v1"], "rules": rules}

    def create(api_version, kind, *names, **body):
        items = [{"apiVersion": api_version, "kind": kind, "metadata": {"name": name}, **body} for name in names]
        api.kubectl("create", "--validate=false", "-f-", stdin="\n".join(map(json.dumps, items)))

    create("v1", "Secret", *(f"s{number}" for number in range(SECRETS)), stringData={"a": VALUE})
    spec = {"group": "shop.test", "scope": "Cluster", "names": names, "versions": [version]}
    create("apiextensions.k8s.io/v1", "CustomResourceDefinition", "widgets.shop.test", spec=spec)
    api.kubectl("wait", "--for=condition=established", "crd/widgets.shop.test")
    create("shop.test/v1", "Widget", "a", "b")
    spec = {"group": "far.test", "version": "v1", "service": service, "groupPriorityMinimum": 9, "versionPriority": 9}
    create("apiregistration.k8s.io/v1", "APIService", "v1.far.test", spec=spec)
    hooks = [{**hook, "clientConfig": {"service": service}}]
    create("admissionregistration.k8s.io/v1", "ValidatingWebhookConfiguration", "all", webhooks=hooks)


class Site:
    def __init__(self, controller):
        self.controller, self.node = controller, controller.folder / "node"
        self.report = controller.folder / "inventory/artifacts/drill.json"
        config, ssl = controller.write(f"node/{CONFIG}", encryption()), self.node / "ssl"
        flags = {
            "encryption-provider-config": config,
            "service-account-signing-key-file": ssl / "sa.key",
            "tls-cert-file": self.node / "pki/apiserver.crt",
        }
        lines = [*(f"    - --{name}={value}" for name, value in flags.items()), "    image: kube-apiserver:v1.34.3"]
        controller.write("node/manifests/kube-apiserver.yaml", "\n".join(lines))
        controller.write("node/manifests/etcd.yaml", "    - --name=cp1\n")
        (self.node / "pki").symlink_to("ssl")
        etcd_ca = pki.issue("etcd-ca")
        etcd_ca.save(ssl / "etcd", "ca")
        pki.issue("cp1", etcd_ca).save(ssl / "etcd", "server")
        with ApiServer(controller.folder / "api", [f"--encryption-provider-config={config}"]) as api:
            fill(api)
            self.ca = api.ca
            for path in api.cert_dir.iterdir():
                (ssl / path.name).write_bytes(path.read_bytes())
            for name in ("admin", "controller-manager", "scheduler"):
                controller.write(f"node/{name}.conf", api.kubeconfig())
            self.variables = {
                "kube_config_dir": str(self.node),
                "kube_cert_dir": str(ssl),
                "bin_dir": str(TOOLS),
                "etcd_deployment_type": "kubeadm",
                "etcd_data_dir": str(api.config_dir / "etcd"),
                "backup_spool_dir": str(controller.tmp),
                "operator_lock_dir": str(controller.folder / "run"),
                "backup_recipients": [str(KEY.to_public())],
                "restore_identity": str(controller.write("key.txt", str(KEY))),
            }
            etcd = {"endpoint": api.etcd_url, "tls": {"cacert": str(ssl / "etcd/ca.crt")}}
            internals = {"_layout_root": str(self.node), "_layout_etcd": etcd}
            run = controller.run("playbooks/backup.yml", "-i", self.inventory(LOCAL), "-e", json.dumps(internals))
        assert run.code == 0, run.output
        self.backup = Path(re.search(r"Wrote and read back (\S+)", run.output)[1])

    def inventory(self, connection):
        groups = {name: {"hosts": {"cp1": connection}} for name in ("kube_control_plane", "etcd", "kube_node")}
        self.controller.write("inventory/group_vars/k8s_cluster.yml", self.variables)
        return self.controller.write("inventory/hosts.yml", groups)

    def start(self, path, *args, **variables):
        ssh = self.controller.write("ssh", f"#!/bin/sh\ntouch {self.controller.folder}/contacted\nexit 255\n")
        ssh.chmod(0o700)
        extra = json.dumps({"restore_from": str(path), "restore_drill_bin_dir": str(TOOLS), **variables})
        inventory = self.inventory({"ansible_ssh_executable": str(ssh)})
        return self.controller.start("playbooks/restore_drill.yml", "-i", inventory, "-e", extra, *args)

    def drill(self, path, *args, **variables):
        self.report.unlink(missing_ok=True)
        with self.start(path, *args, **variables) as process:
            output = process.communicate(timeout=400)[0]
        found = json.loads(self.report.read_text())
        assert (process.returncode, found["result"]) in [(0, "passed"), (2, "failed")], output
        return found, output

    def altered(self, changes):
        """A copy of the backup, with other content for the files whose names end so. None leaves one out."""
        plain, path = io.BytesIO(), self.controller.folder / "altered.tar.age"
        with tarfile.open(fileobj=plain, mode="w") as tar:
            for member, content in archive.entries(self.backup, [KEY]):
                data = content.read() if content else b""
                change = next((change for end, change in changes.items() if member.name.endswith(end)), bytes)
                if change:
                    data = change(data)
                    member.size = len(data)
                    tar.addfile(member, io.BytesIO(data))
        path.write_bytes(pyrage.encrypt(plain.getvalue(), [KEY.to_public()]))
        return path

    def hosts(self, changes):
        path = self.altered(changes)
        return contents.read(path, [KEY], archive.check(path, [KEY]))


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    return Site(Controller(tmp_path_factory.mktemp("drill")))


def drill_processes():
    return subprocess.run(["pgrep", "-f", "dir=/dev/shm/|drill[.]inside"], capture_output=True, text=True).stdout


def test_a_good_backup_passes_with_downloaded_programs_and_leaves_nothing(site, tmp_path):
    with tarfile.open(tmp_path / "etcd.tgz", "w:gz", compresslevel=1) as tar:
        for name in ("etcd", "etcdctl"):
            tar.add(TOOLS / name, f"etcd-v3/{name}")
    folder = tmp_path / "release/v1.34.3/bin/linux/amd64"
    folder.mkdir(parents=True)
    (folder / "kube-apiserver").symlink_to(TOOLS / "kube-apiserver")
    (folder / "kube-apiserver.sha256").write_text(sha256(TOOLS / "kube-apiserver"))
    sources = {"etcd_download_url": str(tmp_path / "etcd.tgz"), "etcd_binary_checksum": sha256(tmp_path / "etcd.tgz")}
    found, output = site.drill(site.backup, "-vvv", restore_drill_bin_dir="", dl_k8s_io_url=str(tmp_path), **sources)
    assert (found["failures"], found["warnings"], found["secrets"]) == ([], [], SECRETS), output
    assert found["objects"].items() >= {"Secret": SECRETS, "Widget.shop.test": 2, "Namespace": 4}.items()
    assert (found["certificates"]["checked"], found["programs"]["kube-apiserver"]) == (5, "1.34.3")
    assert 0 < found["backup"]["age_seconds"] < 3600
    assert f"{SECRETS} Secrets opened" in output
    key = re.search(r"secret: (\S+)", (site.node / CONFIG).read_text())[1]
    assert [secret in output for secret in (VALUE, key, str(KEY))] == [False] * 3
    assert ((site.controller.folder / "contacted").exists(), drill_processes()) == (False, "")
    left = [path for path in (*site.controller.home.rglob("*"), *site.controller.tmp.rglob("*")) if path.is_file()]
    assert [path for path in left if path.parent.name != "logs" or VALUE in path.read_text()] == []


def no_database(data):
    noise = random.Random(1).randbytes(len(data) - 32)
    return noise + hashlib.sha256(noise).digest()


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({CONFIG: None}, "The backup lacks the encryption key of cp1"),
        ({CONFIG: lambda _: encryption().encode()}, "With the encryption key of cp1, not every Secret opens"),
        ({CONFIG: lambda _: b"kind: Other"}, "The API server of cp1 does not start"),
        ({"kube-apiserver.yaml": lambda data: data.partition(b"\n")[2]}, "not every Secret opens"),
        ({"kube-apiserver.yaml": lambda data: data + b"\n    - --etcd-prefix=/other"}, "holds no Kubernetes cluster"),
        ({SNAPSHOT: no_database}, "The snapshot etcd/snapshot.db does not open"),
        ({"manifest.json": lambda data: data.replace(b'"id"', b'"di"')}, "The manifest in"),
    ],
)
def test_a_backup_that_would_not_restore_fails(site, changes, cause):
    found, output = site.drill(site.altered(changes))
    assert (found["result"], cause in " ".join(found["failures"])) == ("failed", True), output
    assert drill_processes() == ""


def test_a_cut_file_fails(site, tmp_path):
    (tmp_path / "cut").write_bytes(site.backup.read_bytes()[:-1])
    assert "truncated or damaged" in site.drill(tmp_path / "cut")[0]["failures"][0]


def test_a_killed_drill_leaves_no_process_and_was_cut_off(site):
    with site.start(site.backup) as process:
        find = ["pgrep", "-f", "cert-dir=/dev/shm/"]
        while not (found := subprocess.run(find, capture_output=True).stdout):
            assert process.poll() is None, process.stdout.read()
            time.sleep(0.1)
        server = int(found)
        os.kill(server, signal.SIGSTOP)  # so that the drill cannot end by itself
        links = [line.split(":")[0].strip() for line in Path(f"/proc/{server}/net/dev").read_text().splitlines()[2:]]
        assert os.readlink(f"/proc/{server}/ns/net") != os.readlink("/proc/self/ns/net")
        assert "eth0" not in links
        assert not Path("/dev/shm/main").exists()
        subprocess.run(["pkill", "-KILL", "--parent", str(process.pid)], check=True)
        process.kill()

    def gone():
        assert drill_processes() == ""

    eventually(gone, 30)


def test_certificates_need_their_key_and_their_ca(site):
    def judged(changes, days=0):
        found = contents.check_certificates(site.hosts(changes), site.backup.stat().st_mtime + days * 86400)
        return " ".join(found.failures), " ".join(found.warnings)

    stranger = pki.issue("kube-apiserver", pki.issue("kubernetes"))
    swapped = {"apiserver.crt": lambda _: stranger.cert_pem, "apiserver.key": lambda _: stranger.key_pem}
    assert judged({}) == ("", "")
    assert "apiserver.crt of cp1 was issued by no CA" in judged(swapped)[0]
    for changes in ({"apiserver.key": None}, {"apiserver.crt": lambda data: data[:300]}, {"scheduler.conf": None}):
        assert "of cp1 is missing or damaged, or has lost its private key" in judged(changes)[0]
    assert judged({"etcd/ca.key": None}) == ("", "The backup lacks the key of the CA CN=etcd-ca. Keep it elsewhere.")
    failures, warnings = judged({}, days=400)
    assert (failures, "5 of its certificates have expired" in warnings, "rotate_ca.yml" in warnings) == ("", True, True)


def test_each_set_of_keys_gets_an_api_server_and_no_flag_that_starts_a_program(site):
    risky = b"\n    - --audit-webhook-config-file=/x\n    - --feature-gates=A=true"
    (first,), (other,) = site.hosts({"kube-apiserver.yaml": lambda data: data + risky}), site.hosts({})
    assert [server["flags"] for server in contents.servers([first, first])] == [{"feature-gates": "A=true"}]
    assert len(contents.servers([other, *site.hosts({CONFIG: lambda _: b"other"})])) == 2


def test_only_a_kind_that_needs_a_webhook_may_stay_unread():
    found = report.Report("file")
    found.note_answer({"unread": {"A": "conversion webhook for a/v1 failed", "ConfigMap": "no matching key"}})
    assert (len(found.warnings), found.failures) == (1, ["Not every ConfigMap can be read: no matching key."])


def test_a_program_must_match_its_checksum_and_memory_must_suffice(tmp_path, monkeypatch):
    settings = {"restore_drill_apiserver_url": str(TOOLS / "etcd"), "restore_drill_apiserver_checksum": "0" * 64}
    monkeypatch.setenv("PATH", str(TOOLS))
    assert programs.obtain("kube-apiserver", "1.34.0", tmp_path, settings.get) == TOOLS.resolve() / "kube-apiserver"
    with pytest.raises(RefusalError, match=r"No kube-apiserver 1\.35\.4 is at hand.*so it was not run"):
        programs.obtain("kube-apiserver", "1.35.4", tmp_path, settings.get)
    with pytest.raises(RefusalError, match="It needs 2816 MB, and the controller has 1024 MB free"):
        sandbox.require_memory(1 << 30, "MemAvailable:  1048576 kB")
