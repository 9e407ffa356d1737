"""A real cluster, seen from its controller through the default inventory."""

import base64
import contextlib
import json
import os
import re
import shlex
import subprocess
import time
from pathlib import Path

import testinfra

from tests.support.controller import Run
from tests.support.paths import ROOT

LOGS = ROOT / ".cache" / "e2e"
# The container lab's, unless vms/run names others
SSH_CONFIG = os.environ.get("CLUSTER_SSH_CONFIG", str(Path.home() / ".ssh" / "config"))
CTL = os.environ.get("CLUSTER_CTL", ROOT / "lab" / "ctl")


def eventually(check, seconds=180):
    """Repeat `check` until it raises no AssertionError, and return its result."""
    deadline = time.monotonic() + seconds
    while True:
        try:
            return check()
        except AssertionError:
            if time.monotonic() > deadline:
                raise
            time.sleep(2)


def command(*argv, env=None, checkout=ROOT):
    done = subprocess.run(
        list(map(str, argv)),
        cwd=checkout,
        env={**os.environ, **(env or {})},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        check=False,
    )
    return Run(done.returncode, done.stdout)


def ctl(*args):
    run = command(CTL, *args)
    assert run.code == 0, run.output


def log_path(name):
    LOGS.mkdir(mode=0o700, parents=True, exist_ok=True)
    return LOGS / f"{time.strftime('%H%M%S')}-{name}.out"


def stock_deploy(*args, env=None):
    """Kubespray's own cluster.yml, with Ansible's own strategy also where the other runs use fast mode."""
    env = {"ANSIBLE_STRATEGY": "linear", **(env or {})}
    run = command("ansible-playbook", "kubernetes_sigs.kubespray.cluster", *args, env=env)
    log_path("stock").write_text(run.output)
    assert run.code == 0, run.output[-6000:]


def quick_stock_deploy(folder, *args):
    """With the controller's shortcuts, which change no task's result, and nothing else of ours."""
    (folder / "sprayguard_speed.py").symlink_to(ROOT / "playbooks/callback_plugins/sprayguard_speed.py")
    stock_deploy(*args, env={"ANSIBLE_CALLBACK_PLUGINS": str(folder), "SPRAYGUARD_SAVINGS": "false"})


def private_lines(text):
    """Of each RSA key, the lines that no certificate shares. Of a kubelet's short one, the first."""
    text += "".join(base64.b64decode(data).decode() for data in re.findall(r"client-key-data: (\S+)", text))
    bodies = map(str.split, re.findall(r"PRIVATE KEY-----\n([^-]+)-----END", text))
    return {line for body in bodies for line in body[7:-1] or body[:1]}


class Cluster:
    def __init__(self):
        if "ANSIBLE_INVENTORY" not in os.environ:
            raise RuntimeError("these tests stop nodes and break things; run them under lab/run or vms/run")
        self.folder = Path(os.environ["ANSIBLE_INVENTORY"])
        self.artifacts = self.folder / "artifacts"
        self.credentials = self.folder / "credentials"
        self.read_inventory()

    def read_inventory(self):
        inventory = json.loads(subprocess.check_output(["ansible-inventory", "--list"], cwd=ROOT))
        self.variables = inventory["_meta"]["hostvars"]
        groups = (inventory.get(name, {}).get("hosts", []) for name in ("kube_control_plane", "kube_node", "etcd"))
        self.control_planes, self.workers, self.etcd = groups
        self.nodes = list(dict.fromkeys(self.control_planes + self.workers))
        self.hosts = list(dict.fromkeys(self.nodes + self.etcd))
        self.settings = self.variables[self.nodes[0]]
        self.is_stacked = self.settings.get("etcd_deployment_type") == "kubeadm"
        self.is_fenced = "bastion" in inventory

    @property
    def mirror(self):
        """The registry of a cluster that has no uplink."""
        return self.settings.get("registry_host")

    @property
    def busybox(self):
        return f"{self.mirror}/library/busybox:lab" if self.mirror else "busybox:1.37"

    def host(self, name):
        """A testinfra host whose commands run as root. sudo logs them, so keep secrets out."""
        return testinfra.get_host(f"ssh://{name}", ssh_config=SSH_CONFIG, sudo=True)

    def write(self, name, path, text):
        ssh = ["ssh", "-F", SSH_CONFIG, name, "sudo", "tee", shlex.quote(path)]
        subprocess.run(ssh, input=text, text=True, stdout=subprocess.DEVNULL, check=True)

    def server(self, name):
        return f"https://{self.variables[name]['ip']}:6443"

    def kubectl(self, *args, via=None, stdin=None):
        """Ask one control plane's own API server; the first one's by default. Asserts success."""
        argv = ["kubectl", f"--server={self.server(via or self.control_planes[0])}", "--request-timeout=20s", *args]
        done = subprocess.run(argv, input=stdin or "", capture_output=True, text=True, check=False)
        assert done.returncode == 0, f"{shlex.join(argv)}: {done.stderr}"
        return done.stdout

    def get(self, *args, via=None):
        return json.loads(self.kubectl("get", *args, "--output=json", via=via))

    def secret(self, name, via=None):
        """The text under `value` in a Secret."""
        return base64.b64decode(self.get("secret", name, via=via)["data"]["value"]).decode()

    def put_secret(self, name, value, via=None):
        manifest = {"apiVersion": "v1", "kind": "Secret", "metadata": {"name": name}, "stringData": {"value": value}}
        self.kubectl("apply", "--server-side", "--filename=-", stdin=json.dumps(manifest), via=via)

    def secret_values(self, via=None):
        items = self.get("secrets", via=via)["items"]
        ours = {item["metadata"]["name"]: item["data"]["value"] for item in items if "value" in item["data"]}
        return {name: base64.b64decode(value).decode() for name, value in ours.items()}

    def secret_names(self):
        return [item["metadata"]["name"] for item in self.get("secrets", "--all-namespaces")["items"]]

    def encryption_key(self, name):
        config = self.host(name).file("/etc/kubernetes/ssl/secrets_encryption.yaml").content_string
        return base64.b64decode(re.search(r"secret: *(\S+)", config)[1]).decode()

    def secrets(self):
        """The keys that the nodes really use. Of a private key, only lines that no certificate shares."""
        found = {self.encryption_key(self.control_planes[0])}
        files = "/etc/kubernetes/ssl/*.key /etc/kubernetes/ssl/etcd/*.key /etc/ssl/etcd/ssl/*-key.pem"
        files += " /etc/kubernetes/*.conf /etc/kubernetes/*.yaml"
        for name in self.hosts:
            text = self.host(name).check_output(f"sh -c 'cat {files} 2>/dev/null; true'")
            found |= set(re.findall(r"certificateKey: (\w{64})", text))
            found |= private_lines(text)
        assert len(found) > 100
        return found

    def assert_scrubbed(self):
        assert [name for name in self.secret_names() if name.startswith(("bootstrap-token-", "kubeadm-certs"))] == []
        for name in self.nodes:
            loose = "-name 'kubeadm-c*' ! -name 'kubeadm-config.yaml*' -o -name 'kubeadm-config.yaml*' -perm /077"
            assert self.host(name).check_output(f"find /etc/kubernetes -maxdepth 1 {loose}") == "", name

    def etcdctl(self, *args):
        return self.host(self.etcd[0]).run_expect([0], shlex.join(["/usr/local/bin/etcdctl.sh", *args]))

    def playbook(self, name, *args, env=None, checkout=ROOT):
        """Run one of our playbooks, keep its output under .cache/e2e, and return its code and output."""
        run = command("ansible-playbook", f"playbooks/{name}.yml", *args, env=env, checkout=checkout)
        log_path(name).write_text(run.output)
        return run

    def succeed(self, name, *args, env=None, checkout=ROOT):
        run = self.playbook(name, *args, env=env, checkout=checkout)
        assert run.code == 0, run.output[-6000:]
        return run

    def report(self, name):
        return json.loads((self.artifacts / f"{name}.json").read_text())

    def machine(self, action, name):
        """`add`, `remove`, `stop` or `start` a node."""
        ctl(action, name)
        if action in ("add", "remove"):
            self.read_inventory()

    def choose_version(self, version):
        ctl("version", version)
        self.read_inventory()

    @contextlib.contextmanager
    def powered_off(self, name):
        self.machine("stop", name)
        try:
            yield
        finally:
            self.machine("start", name)
            eventually(lambda: self.wait_for(name), 300)
            if name in self.nodes:
                self.wait_for_services(name)

    def own_plane(self, name):
        """For `via`: a control plane answers for itself, and the first one for any other host."""
        return name if name in self.control_planes else None

    def wait_for_services(self, name):
        """At a boot, kube-router can delete a chain that kube-proxy has just made, and kube-proxy then gives up."""
        via = self.own_plane(name)
        address = self.get("service", "kubernetes", via=via)["spec"]["clusterIP"]

        def reaches_one():
            self.host(name).check_output("curl -sk --noproxy '*' -m 3 https://%s/livez", address)

        try:
            eventually(reaches_one, 30)
        except AssertionError:
            which = "--namespace=kube-system", "--selector=k8s-app=kube-proxy", f"--field-selector=spec.nodeName={name}"
            self.kubectl("delete", "pod", *which, via=via)
            eventually(reaches_one)

    def wait_for(self, name):
        via = self.own_plane(name)
        self.kubectl("get", "--raw=/readyz", via=via)
        self.kubectl("wait", "--for=condition=Ready", f"node/{name}", "--timeout=10s", via=via)

    def pod_spec(self, name, *command, **container):
        """Fit for the restricted level of Pod Security."""
        container |= {
            "name": name,
            "image": self.busybox,
            "command": command,
            "securityContext": {"allowPrivilegeEscalation": False, "capabilities": {"drop": ["ALL"]}},
        }
        user = {"runAsNonRoot": True, "runAsUser": 65534, "seccompProfile": {"type": "RuntimeDefault"}}
        return {"terminationGracePeriodSeconds": 1, "securityContext": user, "containers": [container]}

    def start_pod(self, name, node, *command, **container):
        """With the label `test`."""
        spec = {"nodeName": node, **self.pod_spec(name, *command, **container)}
        pod = {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": name, "labels": {"test": name}}, "spec": spec}
        self.kubectl("apply", "--filename=-", stdin=json.dumps(pod))

    def restart_api_server(self, name):
        crictl = "/usr/local/bin/crictl"
        self.host(name).check_output(f"{crictl} stop --timeout 0 $({crictl} ps --quiet --name kube-apiserver)")
        eventually(lambda: self.kubectl("get", "--raw=/readyz", via=name))
