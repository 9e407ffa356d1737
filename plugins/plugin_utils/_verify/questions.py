"""What verify asks of one host, and what that host's variables say it should find."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from ansible.module_utils.parsing.convert_bool import boolean
from ansible_collections.sprayguard.core.plugins.module_utils._etcd import kinds
from ansible_collections.sprayguard.core.plugins.module_utils._layout import NodeLayout
from ansible_collections.sprayguard.core.plugins.plugin_utils._ansible.templates import Scope
from ansible_collections.sprayguard.core.plugins.plugin_utils._kubespray.switches import as_read

# For each plugin, the variable and the value with which it enforces no policy
POLICIES_OFF = {
    "kube-router": ("kube_router_run_firewall", False),
    "calico": ("enable_network_policy", False),
    "kube-ovn": ("kube_ovn_enable_np", False),
    "cilium": ("cilium_policy_audit_mode", True),
}


@dataclass
class Questions:
    layout: NodeLayout
    variables: Scope

    def _is(self, name: str, default: bool) -> bool:
        return bool(boolean(as_read(name, self.variables.get(name, default)), strict=False))

    @cached_property
    def dns(self) -> dict[str, str]:
        """About the server that pods are given, if it is to be asked."""
        given = self.variables
        has_coredns = given["dns_mode"] in ("coredns", "coredns_dual")
        if not has_coredns or "k8s_cluster" not in given["group_names"] or "dns" in given["verify_skip"]:
            return {}
        return {
            "server": given["nodelocaldns_ip" if self._is("enable_nodelocaldns", True) else "skydns_server"],
            "name": f"kubernetes.default.svc.{given['dns_domain']}",
            "expected": given["kube_apiserver_ip"],
        }

    def wanted(self) -> dict[str, Any]:
        layout, plugin = self.layout, self.variables["kube_network_plugin"]
        switch, off = POLICIES_OFF.get(plugin, ("", False))
        return {
            "node_name": layout.node,
            "etcd_in_pods": kinds.member(layout).is_pod,
            "network_plugin": plugin,
            "policies_off": bool(switch) and self._is(switch, not off) == off,
            "dns_mode": self.variables["dns_mode"],
            "dns": self.dns,
            # These two have their defaults outside kubespray_defaults.
            "deploy_coredns": self._is("deploy_coredns", True),
            "encrypt": self._is("kube_encrypt_secret_data", False),
            "required_certificates": [layout.ca, f"{layout.cert_dir}/apiserver.crt"] if layout.is_control_plane else [],
        }

    def observe_options(self) -> dict[str, Any]:
        layout, etcd = self.layout, kinds.member(self.layout)
        options = {
            "config_dir": layout.config_dir,
            "cert_dir": layout.cert_dir,
            "bin_dir": layout.bin_dir,
            "certificates": kinds.certificate_files(layout),
            "timeout": max(int(self.variables["verify_timeout"]), 2),
            **({"api_port": self.variables["kube_apiserver_port"]} if layout.is_control_plane else {}),
            **({"backup_status": layout.backup_status} if layout.is_control_plane else {}),
            **({"dns": self.dns} if self.dns else {}),
        }
        if layout.is_etcd:
            endpoints = {member.cluster: member.access["endpoint"] for member in kinds.members(layout)}
            options["etcd"] = {
                "endpoints": endpoints,
                "tls": etcd.access["tls"],
                "traces": [etcd.data, etcd.settings_file],
            }
        return options

    def network_options(self) -> dict[str, Any]:
        return {
            "config_dir": self.layout.config_dir,
            "bin_dir": self.layout.bin_dir,
            "image": f"{self.variables['coredns_image_repo']}:{self.variables['coredns_image_tag']}",
            "domain": self.variables["dns_domain"] if self.dns else "",
            "timeout": max(int(self.variables["verify_network_timeout"]), 1),
        }
