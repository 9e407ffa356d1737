"""Kubespray's own test cases, as inventories of scratch folders that look like a running cluster."""

import json
import os
import re

import pyrage
import yaml
from ansible_collections.sprayguard.core.plugins.plugin_utils._keys.issuing import public_pem

from tests.support import bench, pki
from tests.support.controller import LOCAL
from tests.support.keyed_nodes import encryption_file, new_token, provider
from tests.support.paths import KUBESPRAY, ROOT, TOOLS

CASES = sorted(path.stem for path in KUBESPRAY.glob("tests/files/*.yml"))
SYSTEMS = {  # by the start of an image's name: os-release's ID, and Ansible's distribution and family
    "almalinux": ("almalinux", "AlmaLinux", "RedHat"),
    "amazon-linux": ("amzn", "Amazon", "RedHat"),
    "debian": ("debian", "Debian", "Debian"),
    "fedora": ("fedora", "Fedora", "RedHat"),
    "fedora-coreos": ("fedora\nVARIANT_ID=coreos", "Fedora", "RedHat"),
    "flatcar": ("flatcar", "Flatcar", "Flatcar"),
    "openeuler": ("openEuler", "openEuler", "RedHat"),
    "rockylinux": ("rocky", "Rocky", "RedHat"),
    "ubuntu": ("ubuntu", "Ubuntu", "Debian"),
}
FINDMNT = '#!/bin/sh\nfor folder; do :; done\ncat "$folder/options"\n'
MANIFEST = """\
    - --advertise-address=127.0.0.1
    - --encryption-provider-config={}/ssl/secrets_encryption.yaml
    image: kube-apiserver:v{}
"""


def load(path):
    return yaml.safe_load((KUBESPRAY / "tests" / path).read_text())


def variables_of(case):
    """The one case that names no image runs on Ubuntu, as its name says."""
    return {"cloud_image": "ubuntu-2404"} | load("common_vars.yml") | load(f"files/{case}.yml")


def traits(case):
    variables = variables_of(case)
    kinds = ("kube_network_plugin", "container_manager", "etcd_deployment_type", "mode")
    system = re.match(r"\D+", variables["cloud_image"])[0]
    return {("system", system), *((kind, variables.get(kind)) for kind in kinds)}


def covering_cases():
    """Few cases that still have every system, network plugin, runtime, etcd mode and layout among them."""
    lacking, chosen = {case: traits(case) for case in CASES}, []
    while any(lacking.values()):
        chosen.append(max(lacking, key=lambda case: len(lacking[case])))
        lacking = {case: rest - lacking[chosen[-1]] for case, rest in lacking.items()}
    return chosen


def facts(image, name, number):
    system, version = re.match(r"(\D+)-(\d+)", image).groups()
    _, distribution, family = SYSTEMS[system]
    named = {
        "distribution": distribution,
        "os_family": family,
        "distribution_version": f"{version[:2]}.{version[2:]}" if system == "ubuntu" else version,
        "distribution_major_version": version[:2],
        "distribution_release": "stable",
        "architecture": "x86_64",
        "system": "Linux",
        "kernel": "6.1.0",
        "hostname": name,
        "nodename": name,
        "fqdn": name,
        "dns": {"nameservers": ["192.0.2.53"]},
        "default_ipv4": {"address": f"192.0.2.{number}"},
        "default_ipv6": {"address": f"2001:db8::{number}"},
    }
    return {f"ansible_{key}": value for key, value in named.items()}


class PaperCluster:
    """`variables` are those of a case. They go to the group `all`, and `cluster_variables` to k8s_cluster."""

    def __init__(self, controller, etcd, variables, cluster_variables=None, bastion=False):
        self.controller, self.nodes = controller, controller.folder / "nodes"
        self.artifacts = controller.folder / "inventory/artifacts"
        layouts = load("cloud_playbooks/roles/packet-ci/vars/main.yml")["scenarios"]
        layout = variables.get("cluster_layout") or layouts[variables.get("mode", "default")]
        self.hosts = {f"node{number}": entry["node_groups"] for number, entry in enumerate(layout, 1)}
        image, key = variables["cloud_image"], pyrage.x25519.Identity.generate()
        groups = (
            {"bastion": {"hosts": {"jump": {"ansible_host": "192.0.2.99", "ansible_user": "me"}}}} if bastion else {}
        )
        for number, (name, memberships) in enumerate(self.hosts.items(), 1):
            for group in memberships:
                hosts = groups.setdefault(group, {"hosts": {}})["hosts"]
                hosts[name] = {"paper_facts": facts(image, name, number), "ansible_host": f"192.0.2.{number}"}
        ours = {
            "hardening_profile": "cis",
            "access_users": [{"name": "auditor", "cluster_role": "view"}],
            "backup_recipients": [str(key.to_public())],
            "compliance_kube_bench_url": str(controller.folder / "bench.tar.gz"),
            "compliance_kube_bench_checksum": bench.archive(controller.folder / "bench.tar.gz", ""),
            "restore_identity": str(controller.write("key.txt", str(key))),
        }
        controller.write("inventory/hosts.yml", groups)
        controller.write("inventory/group_vars/all.yml", variables | LOCAL)
        controller.write("inventory/group_vars/k8s_cluster.yml", ours | (cluster_variables or {}))
        controller.write("bin/findmnt", FINDMNT).chmod(0o755)
        node = f"{self.nodes}/{{{{ inventory_hostname }}}}"
        self.scratch = {
            "_layout_root": f"{node}/root",
            "hardening_nodes_root": f"{node}/root",
            "kube_config_dir": f"{node}/kubernetes",
            "etcd_data_dir": f"{node}/etcd",
            "etcd_events_data_dir": f"{node}/etcd-events",
            "etcd_cert_dir": f"{node}/etcd-ssl",
            "operator_lock_dir": f"{node}/run",
            "backup_spool_dir": str(controller.tmp),
            "_layout_etcd": {"bin_dir": str(TOOLS), "endpoint": etcd.urls["member"], "tls": etcd.tls("member")},
            "restore_from": "{{ backup_written.path | default('') }}",
            "renew_certificates_force": True,
            "backup_first": False,
        }
        self._furnish(image, (variables | (cluster_variables or {})).get("kube_version") or newest_kubernetes())

    def _furnish(self, image, version):
        system = image.rsplit("-", 2 if image.endswith("extra") else 1)[0]
        ca, token = pki.issue("kubernetes"), new_token()
        for name, groups in self.hosts.items():
            folder = self.nodes / name / "kubernetes"
            self.controller.write(f"nodes/{name}/root/etc/os-release", f"ID={SYSTEMS[system][0]}\n")
            is_read_only = system in ("flatcar", "fedora-coreos")
            self.controller.write(f"nodes/{name}/root/usr/options", "ro,relatime" if is_read_only else "rw,relatime")
            (self.nodes / name / "etcd").mkdir()
            (self.nodes / name / "etcd-events/member").mkdir(parents=True)
            if "etcd" in groups:
                self.controller.write(f"nodes/{name}/etcd-ssl/ca.pem", ca.cert_pem.decode())
                self.controller.write(f"nodes/{name}/etcd-ssl/ca-key.pem", ca.key_pem.decode())
                self.controller.write(f"nodes/{name}/root/etc/etcd.env", f"ETCD_NAME={name}\n")
            if "kube_control_plane" in groups:
                for place, file in (("ssl", "ca"), ("ssl", "front-proxy-ca"), ("ssl/etcd", "ca"), ("ssl", "sa")):
                    ca.save(folder / place, file)
                self.controller.write(folder / "ssl/sa.pub", public_pem(ca.key_pem.decode()))
                self.controller.write(folder / "kubelet.conf", "kind: Config\n")
                self.controller.write(f"nodes/{name}/etcd-ssl/ca.pem", ca.cert_pem.decode())
                self.controller.write(folder / "manifests/etcd.yaml", f"    - --name={name}\n")
                pki.issue("kube-apiserver", ca).save(folder / "ssl", "apiserver")
                self.controller.write(folder / "ssl/secrets_encryption.yaml", encryption_file(provider(token)))
                self.controller.write(folder / "manifests/kube-apiserver.yaml", MANIFEST.format(folder, version))

    def plan(self, *jobs, args=()):
        """Run the first job's guards, and then each job's planning, under --check."""
        plays = [("plays/begin", {"sprayguard_job": jobs[0]}), *(JOBS[job][0] for job in jobs)]
        imports = [{"import_playbook": str(ROOT / f"playbooks/{name}.yml"), "vars": values} for name, values in plays]
        env = {
            "ANSIBLE_CALLBACK_PLUGINS": str(ROOT / "tests/support/callback_plugins"),
            "PAPER_CALLS": str(self.controller.folder / "calls"),
            "PATH": f"{self.controller.folder / 'bin'}:{ROOT / '.venv/bin'}:{os.environ['PATH']}",
        }
        options = ["-i", self.controller.folder / "inventory", "--check", "-e", json.dumps(self.scratch), *args]
        return self.controller.run(imports, *options, env=env)

    def calls(self, module, part="arguments"):
        """The host and the arguments of each."""
        calls = map(json.loads, (self.controller.folder / "calls").read_text().splitlines())
        return [(call["host"], call[part]) for call in calls if call["module"] == module]

    def rendered(self, host, name):
        """What harden.yml would write to a file."""
        files = [file for asked, arguments in self.calls("rollout") if asked == host for file in arguments["files"]]
        return next(file["content"] for file in files if file["path"].endswith(f"/{name}"))


def newest_kubernetes():
    checksums = (KUBESPRAY / "roles/kubespray_defaults/vars/main/checksums.yml").read_text()
    return re.search(r"kubelet_checksums:\n(?:.*\n)*?  amd64:\n +([\d.]+):", checksums)[1]


# Each job's planning, as its playbook has it after the shared guards, and what its plan or report begins with
JOBS = {
    "harden": (("plays/harden_plan", {}), "nodes have something to restart"),
    "plan": (("plays/plan", {"sprayguard_job": "plan"}), "To add: node1, with"),
    "verify": (("plays/verify", {"verify_wait": 0}), "Verify: failed"),
    "compliance": (("plays/compliance", {}), "none runs"),
    "access": (("plays/access", {}), "auditor gets view"),
    "backup": (("plays/backup", {}), "Wrote and read back"),
    "renew_certificates": (("plays/renewal", {}), "apiserver.crt"),
    "restore": (("plays/restore_plan", {}), "The restore will"),
    "rotate_encryption_key": (("plays/rotation", {}), "Rotating from"),
    "rotate_ca": (("plays/ca_rotation", {}), "Stage 3, move_servers: to do"),
    "rotate_service_account_key": (("plays/token_key_rotation", {}), "Stage 3, renew_tokens: to do"),
}
