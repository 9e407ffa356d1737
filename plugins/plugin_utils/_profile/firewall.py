"""Lists of addresses with which the kubelet's firewall would cut a node off."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from ansible_collections.sprayguard.core.plugins.plugin_utils._profile import addresses
from ansible_collections.sprayguard.core.plugins.plugin_utils._profile.model import LATE, Host
from ansible_collections.sprayguard.core.plugins.plugin_utils._verdict import some_names

SWITCH, OWN_LIST = "kubelet_systemd_hardening", "kubelet_secure_addresses"


def refusals(hosts: Sequence[Host]) -> Iterator[tuple[str, str]]:
    """The host and the text of each. Call after `layering.apply`."""
    nodes = [host for host in hosts if host.is_in("nodes")]
    judged: dict[tuple[str, bool], list[str]] = {}
    for host in (host for host in nodes if host.is_on(SWITCH)):
        key = repr(host.given.get(OWN_LIST)), SWITCH in host.settings
        if key not in judged:
            judged[key] = list(_own_list(host, nodes))
        yield from ((host.name, text) for text in (*judged[key], *_outside(host)))


def _own_list(host: Host, nodes: Sequence[Host]) -> Iterator[str]:
    """A list that the operator has switched on is refused only for what no cluster can do without."""
    own, is_woken = host.given.get(OWN_LIST, LATE), SWITCH in host.settings
    if own == LATE:
        return
    remedy = "or remove the variable and let the profile make the list."
    if not isinstance(own, str):
        yield f"{OWN_LIST} is not text, so systemd would ignore it and let nothing through. Write one line, {remedy}"
        return
    needed = {"127.0.0.1": "localhost"}
    if is_woken:
        needed |= {net: f"the pods' range {net}" for net in str(host.get("kube_pods_subnets", "")).split(",")}
    for node in (node for node in nodes if is_woken or node.is_in("control_plane")):
        known = addresses.node_addresses({name: node.get(name) for name in ("ip", "ip6")})
        guessed = [str(node.get("ansible_host"))] if is_woken else []
        needed |= {address: f"{node.name}'s address {address}" for address in known or guessed}
    if lacking := [text for net, text in needed.items() if addresses.network(net) and not addresses.admits(own, net)]:
        cause = f"The profile switches {SWITCH} on" if is_woken else f"{SWITCH} is on"
        yield (
            f"{cause}, which makes your {OWN_LIST} the kubelet's firewall. It lacks {some_names(lacking)}. "
            f"Add that, {remedy}"
        )


def _outside(host: Host) -> Iterator[str]:
    extra = host.get("hardening_profile_kubelet_addresses") or []
    if not isinstance(extra, list) or any(entry != LATE and not addresses.network(entry) for entry in extra):
        yield f"hardening_profile_kubelet_addresses is {extra!r}. Make it a list of IP addresses or CIDR ranges."
    balancers = [host.entries("loadbalancer_apiserver").get("address"), host.get("kube_vip_address")]
    own = host.given.get(OWN_LIST)
    if isinstance(own, str) and own != LATE:
        for address in filter(addresses.network, balancers):
            if not addresses.admits(own, str(address)):
                yield (
                    f"kubelet_secure_addresses lacks the load balancer {address}, so the kubelet could not reach the "
                    "API. Add it, or remove the variable and let the profile make the list."
                )
    mode = host.get("cilium_ipam_mode", "cluster-pool") if host.get("kube_network_plugin") == "cilium" else LATE
    if own is None and not extra and mode not in ("cluster-pool", "kubernetes", LATE):
        yield (
            f"With cilium_ipam_mode: {mode} the inventory does not say which addresses pods get, so the kubelet's "
            "firewall would drop their probes. List their ranges in hardening_profile_kubelet_addresses."
        )
    is_known = extra or LATE in balancers or any(map(addresses.network, balancers))
    if own is None and host.entries("loadbalancer_apiserver") and not is_known:
        yield (
            "loadbalancer_apiserver has no IP address, so the kubelet's firewall would cut it off from the API. "
            "List the load balancer's addresses in hardening_profile_kubelet_addresses."
        )
