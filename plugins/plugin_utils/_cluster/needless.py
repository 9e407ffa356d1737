"""Kubespray's tasks that have no work to do in some runs, and the conditions under which they do.

A condition reads only what was seen on the node in the same run, never a record of an earlier one.
"""

from __future__ import annotations

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from ansible_collections.sprayguard.core.plugins.module_utils._etcd.kinds import KINDS
from ansible_collections.sprayguard.core.plugins.plugin_utils._cluster.cluster import ETCD_KIND


@dataclass(frozen=True)
class Saving:
    title: str
    conditions: Mapping[str, Mapping[str, str]]  # by the file below roles/, and the task's name
    also_read: tuple[str, ...]  # further files that the conditions were worked out from
    digest: str  # of all those files
    work: str = ""  # a template. If the task has done this same work on the host in this play, REPEATS is true
    retries: int | str = 0  # if any, the conditions say when the task need not be tried again
    delay: int = 5  # seconds between two tries

    def found_digest(self, roles: Path) -> str:
        files = [roles / name for name in (*self.conditions, *self.also_read)]
        return hashlib.sha256(b"".join(file.read_bytes() for file in files if file.is_file())).hexdigest()[:16]


REPEATS = "_saving_is_repeat"
_PLANE, _JOIN = "kubernetes/control-plane/tasks", "kubernetes/kubeadm/tasks"
# Such workers fetch etcd's certificates as a joining control plane does.
FETCHES = (
    f"({ETCD_KIND} in {[name for name, kind in KINDS.items() if kind.is_pod]}"
    " and (kube_network_plugin in ['calico', 'flannel', 'cilium'] or cilium_deploy_additionally)"
    " and (kube_network_plugin != 'calico' or calico_datastore == 'etcd')"
    " and (kube_network_plugin != 'cilium' or cilium_identity_allocation_mode != 'crd'))"
)
# A run of some tags may not have looked.
_PLANE_JOINS = "not kubeadm_already_run.stat.exists | default(false)"
_PLANE_RAN = "kubeadm_already_run.stat.exists | default(true)"
_NODE_JOINS = f"not kubelet_conf.stat.exists | default(false) or {FETCHES}"
_SOME_PLANE_JOINS = (
    "ansible_play_batch | map('extract', hostvars, ['kubeadm_already_run', 'stat', 'exists'])"
    f" | map('default', false) | reject | list | length > 0 or {FETCHES}"
)
# Kubespray asks these to set up a host's DNS. No template that we render reads the answers.
_DNS_QUESTIONS = (
    *("Check resolvconf", "Check existence of /etc/resolvconf/resolv.conf.d", "Check status of /etc/resolv.conf"),
    *("Fetch resolv.conf", "NetworkManager | Check if host has NetworkManager", "Check systemd-resolved"),
    *("Set dns facts", "Check if kubelet is configured", "Check if early DNS configuration stage"),
    *("Target resolv.conf files", "Check if /etc/dhclient.conf exists", "Check if /etc/dhcp/dhclient.conf exists"),
    *(f"Target dhclient conf file for {path}" for path in ("/etc/dhclient.conf", "/etc/dhcp/dhclient.conf")),
)
_NO_LATE_POD = "'[ERROR CreateJob]' not in kubeadm_upgrade.stderr | default('')"
_PLANES_SEEN = "(control_plane_node_ready_conditions.stdout | default('[]', true) | from_json)"
_PLANES_ARE_UP = (
    f"({_PLANES_SEEN} | selectattr('status', '==', 'True') | length)"
    f" + ({_PLANES_SEEN} | selectattr('status', '==', 'False')"
    " | selectattr('message', 'match', 'container runtime network not ready: ') | length)"
    " == groups['kube_control_plane'] | length"
)
_DEPLOYS = "_rendered_only_paths is not defined"
_ENGINE = "container-engine/validate-container-engine/tasks/main.yml"

SAVINGS = (
    Saving(
        "mints join tokens only for nodes that join",
        {
            f"{_PLANE}/kubeadm-setup.yml": {
                "Create kubeadm token for joining nodes with 24h expiration (default)": _PLANE_JOINS,
            },
            f"{_PLANE}/kubeadm-secondary.yml": {
                "Upload certificates so they are fresh and not expired": _SOME_PLANE_JOINS,
                "Parse certificate key if not set": "kubeadm_upload_cert is not skipped",
            },
            f"{_JOIN}/main.yml": {
                "Create kubeadm token for joining nodes with 24h expiration (default)": _NODE_JOINS,
                "Set kubeadm_token to generated token": _NODE_JOINS,
                "Create kubeadm client config": _NODE_JOINS,
            },
        },
        (f"{_JOIN}/kubeadm_etcd_node.yml", f"{_PLANE}/kubeadm-upgrade.yml"),
        "f82a451680c5c696",
    ),
    # Kubespray asks the load balancer whether a restart is over, so its next task may get a starting server's 403.
    Saving(
        "restarts only API servers that ran before their files were written",
        {
            "kubernetes/control-plane/handlers/main.yml": {
                "Control plane | Remove apiserver container docker": _PLANE_RAN,
                "Control plane | Remove apiserver container containerd/crio": _PLANE_RAN,
            }
        },
        (f"{_PLANE}/main.yml", f"{_PLANE}/kubeadm-setup.yml"),
        "2c5d785d619104f4",
    ),
    Saving(
        "asks the hosts only what a comparison needs",
        {
            "kubernetes/preinstall/tasks/0020-set_facts.yml": dict.fromkeys(_DNS_QUESTIONS, _DEPLOYS),
            "adduser/tasks/main.yml": {"User | Create User Group": _DEPLOYS},
        },
        (),
        "a094126bba23e196",
    ),
    # The runtime's roles fetch their files, and the role `download` does so again. A reboot, which may empty the
    # folder, comes between two plays or before both.
    Saving(
        "checks and unpacks each download once in a play",
        {
            "download/tasks/download_file.yml": dict.fromkeys(
                ("Download_file | Create dest directory on node", "Download_file | Download item"), f"not {REPEATS}"
            ),
            "download/tasks/extract_file.yml": {"Extract_file | Unpacking archive": f"not {REPEATS}"},
        },
        ("../playbooks/upgrade_cluster.yml",),
        "fe95f018b517cf06",
        "{{ download.dest }} {{ download.url }}",
    ),
    # Before Multus's turn, the main plugin may have put programs of its own there.
    Saving(
        "unpacks the CNI plugins once",
        {
            "network_plugin/cni/tasks/main.yml": {
                "CNI | Copy cni plugins": f"not {REPEATS} or kube_network_plugin_multus"
            }
        },
        ("network_plugin/tasks/main.yml",),
        "b802382764a85d31",
        "{{ downloads.cni.dest }}",
    ),
    Saving(
        "deletes an image's file only where one was written",
        {
            "download/tasks/download_container.yml": {
                "Download_container | Remove container image from cache": "download_force_cache or download_run_once"
            }
        },
        (),
        "11e256987b2e9e70",
    ),
    Saving(
        "lists a host's services only if it has a second runtime to remove",
        {
            _ENGINE: {
                "Populate service facts": "container_manager != 'containerd'"
                " or _host_checks_read.host.has_other_runtime | default(true)"
            }
        },
        (),
        "3aec014a4e6df77a",
    ),
    Saving(
        "looks for kube-router's pods every 2 s",
        {
            "network_plugin/kube-router/tasks/main.yml": {
                "Kube-router | Wait for kube-router pods to be ready": 'pods_not_ready.stdout.find("kube-router")==-1'
            }
        },
        (),
        "f7b94a760ecb6fc0",
        retries=150,
        delay=2,
    ),
    # A new kubelet may restart the leading scheduler and controller manager, whose leases outlast kubeadm's 15 s for
    # a test pod. That check comes before kubeadm changes anything.
    Saving(
        "gives an upgrade's test pod time for a change of leaders",
        {
            f"{_PLANE}/kubeadm-upgrade.yml": {
                "Kubeadm | Upgrade first control plane node to {{ kube_version }}": _NO_LATE_POD,
            }
        },
        (),
        "f53e402d50c6f79d",
        retries=3,
    ),
    # The network plugin's role comes later. Without it, a node never gets ready in a first deploy that is run again,
    # nor a new control plane with kube-router.
    Saving(
        "does not wait for a network plugin that is yet to be installed",
        {f"{_PLANE}/kubeadm-secondary.yml": {"Wait for new control plane nodes to be Ready": _PLANES_ARE_UP}},
        (),
        "f954cc3a04f5550b",
        retries="{{ control_plane_node_become_ready_tries }}",
    ),
)
