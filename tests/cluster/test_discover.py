"""Which settings the first control plane hands to other hosts, and what is made of a host's system."""

import random
import subprocess
from shlex import quote

import pytest
from ansible_collections.sprayguard.core.plugins.plugin_utils._cluster import node_files, settings
from ansible_collections.sprayguard.core.plugins.plugin_utils._kubespray import host_system

from tests.support import variables_page

# Each host's own, or not read from the inventory by a step that runs once
PER_HOST = {
    *("compliance_waivers", "discover_timeout", "harden_timeout", "rollout_ignore_pods", "operator_lock_dir"),
    *("hardening_nodes_etcd_unprivileged", "hardening_nodes_root", "hardening_profile_kubelet_addresses"),
    "hardening_nodes_private_cni_files",
    *("kube_client_tasks", "kube_client_kubeconfig", "kube_client_context", "kube_client_ca_cert"),
    *("kube_client_timeout", "kubelet_certificates_extra_names", "kubelet_certificates_unit_dir"),
    *("tmp_audit_paths", "tmp_audit_controller_paths", "tmp_audit_originals", "tmp_audit_allow"),
    *("tmp_audit_remove", "tmp_audit_max_size", "tmp_audit_max_depth", "backup_remote_environment"),
}
# These may hold a password, so each step reads the first control plane's, and no other host gets a copy.
NEVER_COPIED = ("backup_remote", "backup_remote_config")


def test_every_variable_is_either_the_clusters_or_each_hosts():
    public = [name for spec in variables_page.specs().values() for name in spec["options"]]
    assert sorted([*settings.CLUSTER_WIDE, *settings.INHERITED, *PER_HOST, *NEVER_COPIED]) == sorted(public)


def test_afterwards_any_host_can_speak_for_the_cluster_and_keeps_what_is_its_own():
    rng = random.Random(13)
    shared, own = settings.CLUSTER_WIDE, settings.INHERITED
    for _ in range(300):
        plane, host = ({name: rng.randint(1, 2) for name in rng.sample(shared + own, 20)} for _ in range(2))
        host["group_names"] = rng.choice([["bastion"], ["etcd"], ["k8s_cluster", "kube_node"]])
        after = host | {name: plane[name] for name in settings.lacking(plane, host)}
        assert all(after[name] == plane[name] for name in shared if name in plane)
        assert all(after[name] == host[name] for name in own if name in host)
        withheld = {"hardening_os"} & plane.keys() - host.keys() if host["group_names"] == ["bastion"] else set()
        assert "k8s_cluster" in host["group_names"] or plane.keys() - after.keys() == withheld


@pytest.mark.parametrize(
    ("release", "expected"),
    [
        ("ID=flatcar\nID_LIKE=coreos\n", ("flatcar", "")),
        ('NAME="Fedora Linux"\r\nVERSION_ID=42\r\nID="fedora"\r\nVARIANT_ID=coreos\r\n', ("fedora", "coreos")),
        ("ID='../../x' $(touch y)\n", ("..", "")),
        ("", ("", "")),
    ],
)
def test_a_system_is_read_by_the_shell_alone(tmp_path, release, expected):
    root = tmp_path / "it's root"
    (root / "etc").mkdir(parents=True)
    (root / "etc/os-release").write_text(release)
    (tmp_path / "bin").mkdir()
    for name in ("cat", "base64"):
        (tmp_path / "bin" / name).symlink_to(f"/usr/bin/{name}")
    commands = host_system.commands(quote(str(root)), "''")
    script = node_files.probe_script({}, commands)
    output = subprocess.check_output(["/bin/sh", "-c", script], env={"PATH": str(tmp_path / "bin")}, text=True)
    answers = {name: text.decode() for name, text in node_files.read_answer(commands, output)[0].items()}
    assert host_system.System.parse(answers) == host_system.System(*expected, is_read_only=False, has_python=False)


@pytest.mark.parametrize(("options", "expected"), [("ro,relatime\n", True), ("rw,errors=remount-ro\n", False)])
def test_a_read_only_usr(options, expected):
    assert host_system.System.parse({"release": "", "usr": options, "python": ""}).is_read_only == expected


@pytest.mark.parametrize(
    ("variables", "expected"),
    [
        ({"bin_dir": "/usr/local/bin", "other": "{{ ansible_os_family }}"}, False),
        ({"bin_dir": "/home/{{ ansible_user }}/bin"}, False),
        ({"bin_dir": "{{ bin_dir }}"}, False),
        ({"bin_dir": "{{ '/opt' if ansible_facts.os_family | default('') == 'Flatcar' else '/usr' }}"}, True),
        ({"etcd_data_dir": "{{ disk }}/etcd", "disk": "/mnt/{{ ansible_hostname }}"}, True),
    ],
)
def test_facts_are_gathered_only_for_paths_that_need_them(variables, expected):
    assert host_system.paths_need_facts(variables) == expected
