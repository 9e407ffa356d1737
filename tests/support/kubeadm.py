"""The real kubeadm's token commands, and scratch nodes for the scrub, against a test API server."""

import subprocess

import yaml

from tests.support import pki
from tests.support.controller import LOCAL
from tests.support.network import free_port
from tests.support.paths import TOOLS
from tests.support.secrets import text


def kubeadm(api, *args):
    command = [TOOLS / "kubeadm", *args, "--kubeconfig", api.admin_conf]
    return subprocess.run(command, capture_output=True, text=True, check=True, timeout=120).stdout.strip()


def create_token(api, *args):
    return kubeadm(api, "token", "create", *args)


def write_init_config(api, folder):
    """What upload-certs needs: a configuration, and the files that it uploads."""
    for place, name in ((api.cert_dir, "front-proxy-ca"), (api.cert_dir / "etcd", "ca")):
        pki.issue(name).save(place, name)
    (api.cert_dir / "sa.pub").write_bytes((api.cert_dir / "sa.crt").read_bytes())
    version = subprocess.check_output([TOOLS / "kubeadm", "version", "-o", "short"], text=True).strip()
    head = {"apiVersion": "kubeadm.k8s.io/v1beta4"}
    init = {
        "kind": "InitConfiguration",
        "certificateKey": text(64, "0123456789abcdef"),
        "localAPIEndpoint": {"advertiseAddress": "192.0.2.1"},
        "nodeRegistration": {"name": "cp1", "criSocket": f"unix://{folder}/none.sock"},
    }
    cluster = {"kind": "ClusterConfiguration", "certificatesDir": str(api.cert_dir), "kubernetesVersion": version}
    path = folder / "kubeadm-config.yaml"
    path.write_text(yaml.safe_dump_all([head | init, head | cluster]))
    path.chmod(0o640)
    return path


def upload_certs(api, folder):
    kubeadm(api, "init", "phase", "upload-certs", "--upload-certs", "--config", write_init_config(api, folder))


def secret_names(api):
    names = api.kubectl("get", "secrets", "-n", "kube-system", "-o", "name").split()
    return {name.removeprefix("secret/").removeprefix("bootstrap-token-") for name in names}


class Nodes:
    """cp1, cp2 and w1, each with a config folder of its own."""

    def __init__(self, folder, api):
        self.api = api
        self.dirs = {name: folder / name for name in ("cp1", "cp2", "w1")}
        self.vars = {}
        for name, path in self.dirs.items():
            (path / "ssl").mkdir(parents=True)
            self.vars[name] = {**LOCAL, **api.variables, "kube_config_dir": str(path), "kube_cert_dir": f"{path}/ssl"}
        self.point_admin_conf_at(api.url)

    def point_admin_conf_at(self, url):
        for name in ("cp1", "cp2"):
            (self.dirs[name] / "admin.conf").touch(mode=0o600)
            (self.dirs[name] / "admin.conf").write_text(yaml.safe_dump(self.api.kubeconfig(server=url)))

    def power_off(self, name):
        self.vars[name] |= {"ansible_connection": "ssh", "ansible_host": "127.0.0.1", "ansible_port": free_port()}

    def join_file(self, host, name, token):
        path = self.dirs[host] / name
        path.write_text(f"kind: JoinConfiguration\ndiscovery:\n  tlsBootstrapToken: {token}\n")
        return path

    def inventory(self, controller, **variables):
        groups = {
            "all": {"hosts": self.vars, "vars": variables},
            "kube_control_plane": {"hosts": {"cp1": None, "cp2": None}},
            "kube_node": {"hosts": {"w1": None}},
            "etcd": {"hosts": {"cp1": None}},
            "k8s_cluster": {"children": {"kube_control_plane": None, "kube_node": None}},
        }
        return controller.write("inventory/hosts.yml", groups)
