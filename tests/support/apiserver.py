"""A real etcd and kube-apiserver on the loopback, with files where Kubespray puts them on a control plane."""

import base64
import subprocess
import time

import yaml

from tests.support import pki
from tests.support.network import free_port
from tests.support.paths import TOOLS


class ApiServer:
    def __init__(self, folder, flags=()):
        self.config_dir = folder
        self.cert_dir = folder / "ssl"
        self.admin_conf = folder / "admin.conf"
        self.port = free_port()
        self.url = f"https://127.0.0.1:{self.port}"
        self.etcd_url = f"http://127.0.0.1:{free_port()}"
        self.flags = list(flags)
        self.processes = []
        self.ca = pki.issue("kubernetes")
        self.admin = pki.issue("kubernetes-admin", self.ca, group="system:masters")
        self.ca.save(self.cert_dir, "ca")
        pki.issue("kube-apiserver", self.ca).save(self.cert_dir, "apiserver")
        pki.issue("service-accounts").save(self.cert_dir, "sa")
        self.admin_conf.touch(mode=0o600)
        self.admin_conf.write_text(yaml.safe_dump(self.kubeconfig()))

    @property
    def variables(self):
        """Kubespray's variables for a host that this server stands on."""
        return {
            "kube_config_dir": str(self.config_dir),
            "kube_cert_dir": str(self.cert_dir),
            "kube_apiserver_port": self.port,
            "bin_dir": str(TOOLS),
        }

    def kubeconfig(self, identity=None, server=None):
        """A kubeconfig with inline data, as kubeadm writes it."""

        def inline(data):
            return base64.b64encode(data).decode()

        identity = identity or self.admin
        cluster = {"server": server or self.url, "certificate-authority-data": inline(self.ca.cert_pem)}
        user = {"client-certificate-data": inline(identity.cert_pem), "client-key-data": inline(identity.key_pem)}
        return {
            "apiVersion": "v1",
            "kind": "Config",
            "clusters": [{"name": "test", "cluster": cluster}],
            "users": [{"name": "user", "user": user}],
            "contexts": [{"name": "test", "context": {"cluster": "test", "user": "user"}}],
            "current-context": "test",
        }

    def kubectl(self, *args, stdin=None):
        command = [TOOLS / "kubectl", "--kubeconfig", self.admin_conf, "--cache-dir", self.config_dir / "cache", *args]
        return subprocess.run(command, input=stdin, capture_output=True, text=True, check=True, timeout=60).stdout

    def _spawn(self, program, *args):
        with (self.config_dir / f"{program}.log").open("a") as log:
            self.processes.append(subprocess.Popen([TOOLS / program, *args], stdout=log, stderr=log))

    def start_signer(self):
        """The part of the controller manager that signs approved requests, and fills the roles view, edit and admin."""
        self._spawn(
            "kube-controller-manager",
            f"--kubeconfig={self.admin_conf}",
            "--controllers=csrsigning,clusterrole-aggregation",
            f"--cluster-signing-cert-file={self.cert_dir}/ca.crt",
            f"--cluster-signing-key-file={self.cert_dir}/ca.key",
            "--leader-elect=false",
            "--secure-port=0",
        )

    def stop_signer(self):
        with self.processes.pop() as process:
            process.kill()

    def __enter__(self):
        self._spawn(
            "etcd",
            f"--data-dir={self.config_dir}/etcd",
            f"--listen-client-urls={self.etcd_url}",
            f"--advertise-client-urls={self.etcd_url}",
            f"--listen-peer-urls=http://127.0.0.1:{free_port()}",
        )
        self._spawn(
            "kube-apiserver",
            f"--etcd-servers={self.etcd_url}",
            f"--secure-port={self.port}",
            "--bind-address=127.0.0.1",
            "--advertise-address=127.0.0.1",
            "--endpoint-reconciler-type=none",
            "--service-cluster-ip-range=10.233.0.0/18",
            "--authorization-mode=Node,RBAC",
            "--enable-bootstrap-token-auth",
            f"--client-ca-file={self.cert_dir}/ca.crt",
            f"--tls-cert-file={self.cert_dir}/apiserver.crt",
            f"--tls-private-key-file={self.cert_dir}/apiserver.key",
            f"--service-account-key-file={self.cert_dir}/sa.key",
            f"--service-account-signing-key-file={self.cert_dir}/sa.key",
            "--service-account-issuer=https://kubernetes.default.svc",
            *self.flags,
        )
        deadline = time.monotonic() + 180
        while time.monotonic() < deadline and all(process.poll() is None for process in self.processes):
            try:
                self.kubectl("get", "--raw=/readyz")
                self.kubectl("get", "namespace", "default", "kube-system")
                return self
            except subprocess.CalledProcessError:
                time.sleep(0.5)
        self.__exit__()
        raise RuntimeError(f"the API server did not get ready; see the logs in {self.config_dir}")

    def __exit__(self, *_):
        while self.processes:
            process = self.processes.pop()
            process.kill()
            process.wait()
