"""Scratch nodes with the files that the real kubeadm makes. A rotation changes those, and restarts nothing."""

import base64
import json
import re
import shutil
import subprocess
from pathlib import Path

from ansible_collections.sprayguard.core.plugins.module_utils._host.files import put
from ansible_collections.sprayguard.core.plugins.module_utils._layout import NodeLayout
from ansible_collections.sprayguard.core.plugins.module_utils._rollout.step import Step
from ansible_collections.sprayguard.core.plugins.module_utils._trust import files
from ansible_collections.sprayguard.core.plugins.module_utils._trust.kit import Kit
from ansible_collections.sprayguard.core.plugins.module_utils._trust.model import Pair, Record
from ansible_collections.sprayguard.core.plugins.module_utils._trust.node import Node
from ansible_collections.sprayguard.core.plugins.module_utils._trust.places import Places
from ansible_collections.sprayguard.core.plugins.module_utils._trust.survey import survey
from ansible_collections.sprayguard.core.plugins.plugin_utils._cluster.cluster import Cluster
from ansible_collections.sprayguard.core.plugins.plugin_utils._trust import plan
from ansible_collections.sprayguard.core.plugins.plugin_utils._trust.observed import CONTROLLER, Observed, Seen, View
from ansible_collections.sprayguard.core.plugins.plugin_utils._trust.wishes import AUTHORITIES, Wishes
from cryptography import x509
from cryptography.hazmat.primitives import serialization

from tests.support import pki
from tests.support.paths import TOOLS

CLUSTER = Cluster({"kube_control_plane": ["cp1", "cp2"], "kube_node": ["w1"]}, "kubeadm", artifacts_dir="/artifacts")
KUBELET_PEM = "var/lib/kubelet/pki/kubelet-client-current.pem"


def pem_text(path):
    """With what a kubeconfig holds inline."""
    text = Path(path).read_text()
    return text + "".join(base64.b64decode(data).decode() for data in re.findall(r"-data: (\S+)", text))


def certificates(path):
    text = pem_text(path)
    return x509.load_pem_x509_certificates(text.encode()) if "BEGIN CERTIFICATE" in text else []


def private_keys(path):
    found = re.findall(r"-----BEGIN [A-Z ]*PRIVATE KEY-----[^-]+-----END [A-Z ]+-----", pem_text(path))
    load = serialization.load_pem_private_key
    return [load(key.encode(), None, unsafe_skip_rsa_key_validation=True) for key in found]


def name_of(key):
    return key.public_bytes(serialization.Encoding.DER, serialization.PublicFormat.SubjectPublicKeyInfo)


class TrustNodes:
    def __init__(self, folder, algorithm="ECDSA-P256"):
        self.folder, self.job, self.warnings = folder, "rotate_ca", []
        for name in CLUSTER.control_planes:
            self._kubeadm(name, algorithm)
        for name in CLUSTER.nodes:
            self.give_kubelet(name)
        shutil.copy(self.path("cp1", "ssl/ca.crt"), self.write("w1", "etc/kubernetes/ssl/ca.crt", ""))
        self.write("w1", "etc/kubernetes/kubelet.conf", "kind: Config\n")
        self.write("cp1", "root/.kube/config", self.path("cp1", "admin.conf").read_text())

    def _kubeadm(self, name, algorithm):
        layout = self.layout(name)
        for shared in ("ca", "front-proxy-ca", "etcd/ca", "sa") if name != "cp1" else ():
            for path in self.path("cp1", "ssl").glob(f"{shared}.*"):
                self.write(name, path.relative_to(self.folder / "cp1"), path.read_text())
        head = {"apiVersion": "kubeadm.k8s.io/v1beta4"}
        registration = {"name": name, "criSocket": "unix:///none.sock"}
        init = {"localAPIEndpoint": {"advertiseAddress": "192.0.2.1"}, "nodeRegistration": registration}
        cluster = {"certificatesDir": layout.cert_dir, "kubernetesVersion": "v1.34.3", "encryptionAlgorithm": algorithm}
        cluster["apiServer"] = {"certSANs": ["127.0.0.1"]}
        parts = head | {"kind": "InitConfiguration"} | init, head | {"kind": "ClusterConfiguration"} | cluster
        config = self.write(name, "kubeadm.json", "\n---\n".join(map(json.dumps, parts)))
        for phase in (["certs", "all"], ["kubeconfig", "all", f"--kubeconfig-dir={layout.config_dir}"]):
            subprocess.run(
                [TOOLS / "kubeadm", "init", "phase", *phase, f"--config={config}"], check=True, capture_output=True
            )
        flags = {
            "kube-apiserver": ["advertise-address=127.0.0.1", f"tls-cert-file={layout.cert_dir}/apiserver.crt"],
            "kube-controller-manager": [
                f"cluster-signing-cert-file={layout.ca}",
                f"cluster-signing-key-file={layout.ca_key}",
            ],
            "kube-scheduler": [f"kubeconfig={layout.kubeconfig('scheduler')}"],
        }
        for component, listed in flags.items():
            self.write(
                name, f"etc/kubernetes/manifests/{component}.yaml", "".join(f"    - --{flag}\n" for flag in listed)
            )

    @property
    def ca(self):
        return pki.Identity(
            private_keys(self.path("cp1", "ssl/ca.key"))[0], certificates(self.path("cp1", "ssl/ca.crt"))[0]
        )

    def give_kubelet(self, name, identity=None, day="2026-01-01"):
        identity = identity or pki.issue(f"system:node:{name}", self.ca, "system:nodes", names=[name])
        dated = KUBELET_PEM.replace("current", f"{day}-00-00-00")
        path, link = (
            self.write(name, dated, (identity.cert_pem + identity.key_pem).decode()),
            self.folder / name / KUBELET_PEM,
        )
        link.unlink(missing_ok=True)
        link.symlink_to(path)

    def path(self, name, relative):
        return self.folder / name / "etc/kubernetes" / relative

    def write(self, name, relative, text):
        path = self.folder / name / relative
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        return path

    def layout(self, name):
        root, is_core = f"{self.folder}/{name}", name in CLUSTER.core
        folders = {"config_dir": "", "cert_dir": "/ssl", "manifest_dir": "/manifests", "etcd_cert_dir": "/none"}
        paths = {key: f"{root}/etc/kubernetes{end}" for key, end in folders.items()}
        return NodeLayout(name, name, is_core, is_core, root=root, bin_dir=str(TOOLS), etcd_kind="kubeadm", **paths)

    def kit(self, name):
        return Kit(self.layout(name), self.job)

    def everything(self):
        """Each file's text, but for our own."""
        found = (path for path in self.folder.rglob("*") if path.is_file() and not path.is_symlink())
        return {path: path.read_text() for path in found if "sprayguard" not in path.relative_to(self.folder).parts}

    def plan(self, silent=(), api=None, later=0, **wishes):
        hosts = []
        for name in (name for name in CLUSTER.hosts if name not in silent):
            found = survey(self.kit(name), Places(self.layout(name)), AUTHORITIES[self.job])
            found |= {"is_core": name in CLUSTER.core, "node": name, "etcd_client": "", "now": found["now"] + later}
            hosts.append(Seen.of(name, json.loads(json.dumps(found))))
        seen = Observed(hosts, silent, api or View(), Seen(CONTROLLER, True, "", ""))
        return plan.plan(CLUSTER, Wishes(self.job, **wishes), seen)

    def steps(self, made):
        """Each one on a host. Before it is done, the caller may look, or stop."""
        for entry in made.for_rollout()["rollout"]:
            for name in entry["hosts"]:
                if entry["argument"]["step"] in ("prepare", "move", "force", "finish"):
                    yield name, entry["argument"]["step"], entry["argument"]["level"]

    def do(self, made, name, step, level, most=None):
        """With `most`, the power fails after so many files."""
        kit, places = self.kit(name), Places(self.layout(name))
        if step == "prepare":
            given = made.details["kits"][name]
            kit.fill(
                Record.of(given["record"]),
                [Pair(**pair) for pair in given["pairs"]],
                places.keys,
                made.details["known"],
            )
        elif step == "finish":
            node = Node(Step(self.layout(name)), kit, places)
            node.finish()
            self.warnings += node.warnings
        else:
            journal = self.layout(name).journal(self.job)
            wanted = files.wanted(kit, places, level)
            put(journal, "{}")
            for file in wanted[:most]:
                put(file.path, file.content)
            put(journal, None if most is None else "{}")

    def run(self, **wishes):
        made = self.plan(**wishes)
        for step in self.steps(made):
            self.do(made, *step)
        return made
