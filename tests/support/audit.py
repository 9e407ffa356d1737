"""Local hosts with scratch folders for the audit's tests. No path here leads outside the test's own folder."""

import json
import secrets
import string

from tests.support.controller import LOCAL
from tests.support.paths import TOOLS

ROLE = {"hosts": "all", "gather_facts": False, "roles": ["sprayguard.core.tmp_audit"]}


def join_token():
    word = "".join(secrets.choice(string.ascii_lowercase + string.digits) for _ in range(21))
    return f"{word[:6]}.{word[6:]}7"


def plant(path, content, mode=0o600):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    path.chmod(mode)
    return path


class Site:
    """A control plane `cp`, a worker, and a host `jump` outside the cluster."""

    def __init__(self, controller, api=None):
        self.controller = controller
        self.root = controller.folder / "hosts"
        self.variables = {
            "tmp_audit_paths": [f"{self.root}/{{{{ inventory_hostname }}}}/tmp"],
            "kube_config_dir": f"{self.root}/{{{{ inventory_hostname }}}}/etc",
            "kube_cert_dir": "{{ kube_config_dir }}/ssl",
            "etcd_cert_dir": "{{ kube_config_dir }}/etcd",
            "bin_dir": str(TOOLS),
            **LOCAL,
        }
        self.hosts = {"cp": api.variables if api else {}, "worker": {}, "jump": {}}

    def tmp(self, host):
        folder = self.root / host / "tmp"
        folder.mkdir(parents=True, exist_ok=True)
        return folder

    def run(self, playbook, *args, env=None):
        groups = {"kube_control_plane": ["cp"], "etcd": ["cp"], "kube_node": ["worker"]}
        children = {group: {"hosts": dict.fromkeys(hosts)} for group, hosts in groups.items()}
        inventory = {"all": {"hosts": self.hosts, "vars": self.variables, "children": children}}
        path = self.controller.write("inventory/hosts.yml", inventory)
        pki = f"_tmp_audit_kubelet_pki={self.root}/kubelet"
        return self.controller.run(playbook, "-i", path, "-e", pki, *args, env=env)

    @property
    def report_path(self):
        return self.controller.folder / "inventory/artifacts/audit.json"

    @property
    def report(self):
        return json.loads(self.report_path.read_text())

    @property
    def findings(self):
        """By host and file name."""
        return {(item["host"], item["path"].rpartition("/")[2]): item for item in self.report["findings"]}
