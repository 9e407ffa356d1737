"""The check of the running flags against the inventory's."""

from __future__ import annotations

from collections.abc import Iterator

from ansible_collections.sprayguard.core.plugins.module_utils._kube.processes import Flags
from ansible_collections.sprayguard.core.plugins.plugin_utils._kubespray.inventory_flags import ANY_VALUE
from ansible_collections.sprayguard.core.plugins.plugin_utils._verify.model import Observed, Row, Status

# What kubeadm sets by itself, so that any other running flag must come from the inventory.
KUBEADM_FLAGS = {
    "kube-apiserver": """
        advertise-address allow-privileged client-ca-file enable-bootstrap-token-auth etcd-cafile etcd-certfile
        etcd-keyfile etcd-servers kubelet-client-certificate kubelet-client-key kubelet-preferred-address-types
        proxy-client-cert-file proxy-client-key-file requestheader-allowed-names requestheader-client-ca-file
        requestheader-extra-headers-prefix requestheader-group-headers requestheader-username-headers secure-port
        service-account-issuer service-account-key-file service-account-signing-key-file service-cluster-ip-range
        tls-cert-file tls-private-key-file enable-admission-plugins""",
    "kube-controller-manager": """
        allocate-node-cidrs authentication-kubeconfig authorization-kubeconfig bind-address client-ca-file cluster-cidr
        cluster-name cluster-signing-cert-file cluster-signing-key-file controllers kubeconfig leader-elect
        requestheader-client-ca-file root-ca-file service-account-private-key-file service-cluster-ip-range
        use-service-account-credentials""",
    "kube-scheduler": "authentication-kubeconfig authorization-kubeconfig bind-address kubeconfig leader-elect",
}
# kubeadm's values for the flags that Kubespray sets only on request.
_KUBEADM_VALUES = {"kube-apiserver": {"enable-admission-plugins": ["NodeRestriction"]}}
# It goes stale when a control plane is added or removed, and the lease reconciler never reads it.
_WITHOUT_EFFECT = {"apiserver-count"}


def differences(component: str, running: Flags, wanted: Flags, patched: Flags) -> list[str]:
    wanted = {**_KUBEADM_VALUES.get(component, {}), **wanted}
    found = []
    for name in sorted({*running, *wanted, *patched} - _WITHOUT_EFFECT):
        have, want = running.get(name, []), patched.get(name) or wanted.get(name, [])
        if name in patched:  # a patch may add its value to kubeadm's, or replace it
            agrees = _same(want) <= _same(have)
        elif want == [ANY_VALUE]:
            agrees = bool(have)
        else:
            agrees = _same(want) == _same(have) or (not want and name in KUBEADM_FLAGS[component].split())
        if not agrees:
            found.append(f"--{name} is {' '.join(have) or 'unset'}, the inventory has {' '.join(want) or 'none'}")
    return found


def _same(values: list[str]) -> set[str]:
    return {value.lower() if value.lower() in ("true", "false") else value for value in values}


def flags(cluster: Observed) -> Iterator[Row]:
    for host in cluster.control_planes:
        if absence := cluster.absence(host):
            yield absence
            continue
        wanted = host.wanted["flags"]
        if "error" in wanted:
            yield Row(host.name, Status.UNKNOWN, wanted["error"], lasting=True)
            continue
        rows = []
        for component in KUBEADM_FLAGS:
            running = host.seen["flags"].get(component)
            if running is None:
                rows.append(Row(host.name, Status.UNKNOWN, f"{component} is not running"))
            elif found := differences(component, running, wanted["args"][component], wanted["patched"][component]):
                detail = f"{component}: {'; '.join(found)}. apply.yml applies changed flags"
                rows.append(Row(host.name, Status.FAILED, detail, lasting=True))
        yield from rows or [Row(host.name, Status.OK, f"{sum(map(len, wanted['args'].values()))} as in the inventory")]
