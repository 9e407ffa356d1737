"""Control planes that are scratch folders on `ansible_connection: local` hosts."""

import base64
import json
import secrets

import yaml

from tests.support.controller import LOCAL

CERT, TOKEN = "kubeadm_certificate_key", "kube_encrypt_token"


def new_token():
    return secrets.token_hex(16)


def new_certificate_key():
    return secrets.token_hex(32)


def provider(*keys, algorithm="secretbox", names=("key", "key2")):
    encoded = [base64.b64encode(key if isinstance(key, bytes) else key.encode()).decode() for key in keys]
    return {algorithm: {"keys": [{"name": n, "secret": s} for n, s in zip(names, encoded, strict=False)]}}


def encryption_file(*providers, resources=("secrets",)):
    entry = {"resources": list(resources), "providers": [*providers, {"identity": {}}]}
    return yaml.safe_dump({"kind": "EncryptionConfiguration", "resources": [entry]})


class Cluster:
    """An inventory folder. As in Kubespray's sample, the group k8s_cluster is left for the playbooks to make."""

    def __init__(self, controller, planes=3, **variables):
        self.controller = controller
        self.planes = [f"cp{number}" for number in range(1, planes + 1)]
        self.folder = controller.folder / "inventory"
        self.credentials = self.folder / "credentials"
        self.hosts = {
            "kube_control_plane": {"hosts": {name: {} for name in self.planes}},
            "kube_node": {"hosts": {"w1": {}}},
            "etcd": {"hosts": {"cp1": {}}},
        }
        self.variables = {
            "kube_config_dir": f"{controller.folder}/nodes/{{{{ inventory_hostname }}}}",
            "kube_cert_dir": "{{ kube_config_dir }}/ssl",
            "kube_manifest_dir": "{{ kube_config_dir }}/manifests",
            "etcd_data_dir": "{{ kube_config_dir }}/etcd",
            "credentials_dir": "{{ inventory_dir }}/credentials",
            "kube_encrypt_secret_data": True,
            **variables,
        }

    def save(self):
        self.controller.write("inventory/hosts.yml", self.hosts)
        self.controller.write("inventory/group_vars/all.yml", LOCAL)
        self.controller.write("inventory/group_vars/k8s_cluster/main.yml", self.variables)
        return self.folder

    def install(self, host, token, certificate_key=""):
        self.controller.write(f"nodes/{host}/ssl/secrets_encryption.yaml", encryption_file(provider(token)))
        self.controller.write(f"nodes/{host}/kubeadm-config.yaml", f"certificateKey: {certificate_key}\n---\n")

    def cached(self, name):
        return (self.credentials / f"{name}.creds").read_text()

    def node_files(self):
        return {path: path.read_bytes() for path in self.controller.folder.glob("nodes/**/*") if path.is_file()}

    def playbook(self, *plays, name="facts"):
        """The given plays, then one that notes every control plane's pinned keys for `facts`."""
        keys = "{{ groups.kube_control_plane | map('extract', hostvars, item) }}"
        note = {
            "copy": {"content": keys, "dest": f"{self.controller.folder}/{name}.{{{{ item }}}}", "mode": "0600"},
            "loop": [CERT, CERT + "_resolved", TOKEN],
        }
        task = {**note, "run_once": True, "no_log": True, "check_mode": False, "delegate_to": "localhost"}
        last = {"hosts": "all", "gather_facts": False, "tags": "always", "tasks": [task]}
        return self.controller.write(f"{name}.yml", [*plays, last])

    def facts(self, name="facts"):
        """The one certificate key and the one token that all control planes have."""
        found = {
            key: set(json.loads((self.controller.folder / f"{name}.{key}").read_text()))
            for key in (CERT, CERT + "_resolved", TOKEN)
        }
        assert found[CERT] == found[CERT + "_resolved"]
        (certificate_key,), (token,) = found[CERT], found[TOKEN]
        return certificate_key, token
