"""The cluster's addresses, from the inventory and from whatever facts are at hand."""

from __future__ import annotations

import functools
import ipaddress
from collections.abc import Iterable, Mapping
from typing import Any

Network = ipaddress.IPv4Network | ipaddress.IPv6Network
Variables = Mapping[str, Any]
KUBELET_GROUPS = ("kube_control_plane", "kube_node", "calico_rr")
_NAMED = {"any": ["0.0.0.0/0", "::/0"], "localhost": ["127.0.0.0/8", "::1"]}  # in systemd's lists


def network(text: Any) -> Network | None:
    try:
        return ipaddress.ip_network(str(text).strip().strip("[]"), strict=False)
    except ValueError:
        return None


@functools.cache
def _allowed(allow_list: str) -> frozenset[Network]:
    words = [word for entry in allow_list.split() for word in _NAMED.get(entry, [entry])]
    return frozenset(net for net in map(network, words) if net)


def admits(allow_list: str, address: str) -> bool:
    """Whether systemd's `IPAddressAllow=allow_list` lets this address, or all of this range, through."""
    wanted = network(address)
    wider = (wanted.supernet(new_prefix=size) for size in range(wanted.prefixlen + 1)) if wanted else ()
    return not _allowed(allow_list).isdisjoint(wider)


def node_addresses(host: Variables) -> list[str]:
    """What Kubespray binds to or reaches this host by. Empty for a host with neither `ip` nor facts."""
    found = [host.get(name) for name in ("ip", "ip6", "access_ip", "access_ip6")]
    for name in ("main_ips", "main_access_ips"):
        found += host.get(name) or []
    return sorted({str(net.network_address) for net in map(network, found) if net})


def kubelet_allow_list(hostvars: Mapping[str, Variables], groups: Mapping[str, list[str]], others: list[Any]) -> str:
    """A value for `IPAddressAllow=`. Sorted, so that the same cluster always gives the same text."""
    entries = [word for other in others for word in str(other).split(",")]
    for name in _members(groups, (*KUBELET_GROUPS, "etcd")):
        host = hostvars[name]
        entries += node_addresses(host) or [host.get("ansible_host", name)]
    networks = [net for net in map(network, entries) if net and not net.is_loopback and not net.is_link_local]
    ranges = [net for net in networks if net.num_addresses > 1]
    kept = {net for net in networks if net in ranges or not any(net.overlaps(wide) for wide in ranges)}
    words = [str(net if net.num_addresses > 1 else net.network_address) for net in sorted(kept, key=_order)]
    return " ".join(["localhost", "link-local", *words])


def kubelet_identities(
    hostvars: Mapping[str, Variables], groups: Mapping[str, list[str]], removed: list[str]
) -> dict[str, dict[str, Any]]:
    """By inventory name: each node's name in Kubernetes, and what its serving certificate may hold."""
    identities = {}
    for name in _members(groups, KUBELET_GROUPS):
        if name not in removed:
            host = hostvars[name]
            node = str(host.get("kube_override_hostname", name) or host.get("ansible_nodename", name)).lower()
            extra = [str(entry).lower() for entry in host.get("kubelet_certificates_extra_names") or []]
            if host.get("cloud_provider") and (outside := network(host.get("ansible_host"))):
                extra.append(str(outside.network_address))
            identities[name] = {"node": node, "addresses": node_addresses(host), "extra": extra}
    return identities


def _members(groups: Mapping[str, list[str]], names: Iterable[str]) -> list[str]:
    return sorted({host for name in names for host in groups.get(name, ())})


def _order(net: Network) -> tuple[int, int, int]:
    return net.version, int(net.network_address), net.prefixlen
