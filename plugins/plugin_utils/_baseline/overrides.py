"""Where devsec.hardening's defaults would break Kubernetes, a bastion or Ansible's own way in. The inventory wins."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from ansible_collections.sprayguard.core.plugins.plugin_utils._baseline.sshd import Server
from ansible_collections.sprayguard.core.plugins.plugin_utils._cluster.cluster import Variables
from ansible_collections.sprayguard.core.plugins.plugin_utils._verdict import RefusalError

SYSTEMS = ("debian", "ubuntu", "rhel", "centos", "rocky", "almalinux", "ol", "fedora", "amzn", "opensuse-leap", "sles")
# Kubespray and the network plugin set the first ones. Without the others, a host may lose its IPv6 address and route.
LEFT_ALONE = (
    *("net.ipv4.ip_forward", "net.ipv6.conf.all.forwarding", "net.ipv4.tcp_timestamps"),
    *(f"net.ipv4.conf.{scope}.rp_filter" for scope in ("all", "default")),
    *(f"net.ipv6.conf.{scope}.{name}" for scope in ("all", "default") for name in ("accept_ra", "autoconf")),
    *(f"net.ipv6.conf.{scope}.router_solicitations" for scope in ("all", "default")),
    *(f"net.ipv6.conf.default.{name}" for name in ("accept_ra_defrtr", "accept_ra_pinfo", "max_addresses")),
)
_MATCHES = tuple(f"ssh_server_match_{what}" for what in ("user", "group", "address", "local_port"))
_JOINED = ("os_ignore_users", "os_filesystem_whitelist", "os_security_users_allow", "sysctl_unsupported_entries")


@dataclass(frozen=True)
class Host:
    name: str
    given: Variables
    server: Server
    system: str
    is_node: bool = False
    is_jump: bool = False
    has_password: bool = False
    uses_su: bool = False


def overrides(host: Host) -> dict[str, Any]:
    _require_fit(host)
    ours = {**host.server.kept(), **_for_ansible(host), **_for_kubernetes(host)}
    for name in (name for name in ours if name in host.given):
        theirs = host.given.get(name, None)
        if name not in (*_JOINED, "sshd_custom_options"):
            ours[name] = theirs
        elif isinstance(theirs, list):
            ours[name] = list(dict.fromkeys([*theirs, *ours[name]]))
        else:
            raise RefusalError(f"{host.name}: {name} is no list. Make it one. Nothing was changed.")
    return ours


def _require_fit(host: Host) -> None:
    remedy = "Nothing was changed. Set hardening_os: false for this host"
    if host.system not in SYSTEMS:
        raise RefusalError(f"{host.name} runs {host.system or 'a system'} for which there is no baseline. {remedy}.")
    if not host.server.all("port"):
        raise RefusalError(f"{host.name}: `sshd -T` gives no settings. {remedy}, or mend sshd's configuration.")
    if host.server.blocks and not any(name in host.given for name in _MATCHES):
        raise RefusalError(
            f"{host.name}: sshd has the block `{host.server.blocks[0]}`, which the baseline would drop. {remedy}, or "
            f"write its blocks as {', '.join(_MATCHES)}."
        )
    if any(not key.isprintable() or "\ufffd" in key for key in host.server.kept()["ssh_server_revoked_keys"]):
        raise RefusalError(
            f"{host.name}: the baseline would overwrite sshd's binary list of revoked keys. {remedy}, or give that "
            "file another name."
        )


def _for_ansible(host: Host) -> dict[str, Any]:
    found: dict[str, Any] = {
        "os_ignore_users": [host.server.user],  # or its password would expire, and with it sudo
        "os_security_users_allow": ["change_user"] if host.uses_su else [],
        "os_netrc_enabled": False,  # it deletes the file, which may hold a mirror's password
        "ssh_max_auth_retries": 4,  # each key of an agent counts
    }
    if host.server.user == "root":
        found["ssh_permit_root_login"] = "yes" if host.has_password else "prohibit-password"
    if host.has_password:
        found |= {"ssh_server_password_login": True, "sshd_authenticationmethods": "any"}
    if host.is_jump:
        found |= {"ssh_allow_tcp_forwarding": "local", "ssh_max_startups": "100:30:200"}
    return found


def _for_kubernetes(host: Host) -> dict[str, Any]:
    wanted = host.given.get("sysctl_overwrite", {})
    found: dict[str, Any] = {
        "sysctl_unsupported_entries": [name for name in LEFT_ALONE if name not in wanted],
        "os_selinux_enabled": False,  # Kubespray sets the mode
        "ufw_manage_defaults": False,  # they drop forwarded packets
    }
    if host.is_node:
        # Services may use SCTP, and agents that are not root read the host's processes.
        found |= {"os_filesystem_whitelist": ["sctp"], "hidepid_option": "0"}
    return found
