"""Decides which keys are live, and refuses every state in which Kubespray would lose or split one."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from posixpath import basename

from ansible_collections.sprayguard.core.plugins.module_utils._pki.fingerprint import fingerprint
from ansible_collections.sprayguard.core.plugins.plugin_utils._keys.node_keys import KEY_LENGTHS, Node, key_bytes
from ansible_collections.sprayguard.core.plugins.plugin_utils._verdict import RefusalError, Verdict


@dataclass
class Wanted:
    """What the inventory asks of one control plane. The defaults are those of Kubespray's control-plane role."""

    encrypt: bool = False
    algorithm: str = "secretbox"
    resources: list[str] = field(default_factory=lambda: ["secrets"])
    own_config: str = ""  # an --encryption-provider-config that the operator passes, and manages
    staged: bool = False  # the run turns encryption on in rounds, as harden.yml does


def judge(nodes: Sequence[Node], wanted: Mapping[str, Wanted]) -> Verdict:
    """`nodes` are all control planes, in the inventory's order."""
    verdict = Verdict()
    for rule in (_unknown, _uneven_settings, _unsafe_rewrite, _split, _lost):
        verdict.refusals = list(rule(nodes, wanted))
        if verdict.refusals:
            return verdict
    for node in nodes:
        if node.silent:
            verdict.warnings.append(f"{node.name} did not answer, so its keys were not compared: {node.silent}")
        elif node.api_server_reads and not node.encryption and wanted[node.name].encrypt:
            verdict.warnings.append(f"{node.name} has lost {node.path}. It will get the other control planes' key.")
    if len({node.certificate_key for node in nodes} - {""}) > 1:
        first = next(node for node in nodes if node.certificate_key)
        verdict.warnings.append(f"The control planes have different certificate keys. That of {first.name} is used.")
    return verdict


def live_encryption_key(nodes: Sequence[Node]) -> str:
    return next((node.encryption.key for node in nodes if node.encryption), "")


def live_certificate_key(nodes: Sequence[Node]) -> str:
    """The first control plane's, since `scale` uploads the certificates with that one."""
    return next((node.certificate_key for node in nodes if node.certificate_key), "")


def refuse_new_key_for_old_data(nodes: Sequence[Node]) -> None:
    """Call before making a key. `nodes` includes the etcd hosts: etcd can outlive every control plane."""
    holders = [node.name for node in nodes if node.has_etcd_data]
    if holders and not any(node.existing for node in nodes):
        raise RefusalError(
            f"etcd on {', '.join(holders)} holds data, but no control plane and no credentials file has its "
            "encryption key, and a new key cannot read stored Secrets. Restore credentials/ or set "
            "kube_encrypt_token. If that cluster never came up, run reset.yml first."
        )


def refuse_empty_first(planes: Sequence[Node], members: Sequence[Node]) -> None:
    """Kubespray makes a group's CA on its first host, if that has none."""
    if not any(node.has_manifest for node in planes):
        return
    empty = [node for node in planes[:1] if not node.existing]
    empty += [node for node in members[:1] if not node.has_etcd_data and any(other.has_etcd_data for other in members)]
    for node in (node for node in empty if not node.silent and not node.fault):
        raise RefusalError(
            f"{node.name} is the first of its group and has nothing of the running cluster, so Kubespray would start a "
            "second one there. If it replaces a lost host, run replace_control_plane.yml -e node=NAME. If it is "
            "an addition, list it last. Nothing was changed."
        )


def _unknown(nodes: Sequence[Node], wanted: Mapping[str, Wanted]) -> Iterator[str]:
    for node in nodes:
        if node.fault:
            yield (
                f"{node.name}: {node.fault}, so its keys are unknown. Reading them needs root: pass -b or set "
                "ansible_become, and check that the path is a regular file."
            )
    silent = [node for node in nodes if node.silent]
    makes_key = any(want.encrypt for want in wanted.values()) and not any(
        node.encryption or node.encryption_fault for node in nodes
    )
    if silent and (makes_key or not any(node.existing for node in nodes)):
        yield (
            "No existing control plane answered with the cluster's keys, and these may hold them: "
            + "; ".join(f"{node.name} ({node.silent})" for node in silent)
            + ". Bring one back. If they never were part of a cluster, take them out of kube_control_plane."
        )


def _uneven_settings(nodes: Sequence[Node], wanted: Mapping[str, Wanted]) -> Iterator[str]:
    first = wanted[nodes[0].name]
    for name, want in wanted.items():
        for variable, differs in (
            ("kube_encrypt_secret_data", want.encrypt != first.encrypt),
            ("kube_encryption_algorithm", want.encrypt and want.algorithm != first.algorithm),
            ("kube_encryption_resources", want.encrypt and set(want.resources) != set(first.resources)),
        ):
            if differs:
                yield (
                    f"{variable} differs between {nodes[0].name} and {name}, so one could not read what the other "
                    "writes. Set it once, in group_vars/k8s_cluster/."
                )
    if first.encrypt and first.algorithm not in KEY_LENGTHS:
        yield f"kube_encryption_algorithm is {first.algorithm!r}. Set it to one of {', '.join(KEY_LENGTHS)}."


def _unsafe_rewrite(nodes: Sequence[Node], wanted: Mapping[str, Wanted]) -> Iterator[str]:
    for node in nodes:
        want, live, reads = wanted[node.name], node.encryption, node.api_server_reads
        has_file = bool(live or node.encryption_fault)
        if not want.encrypt:
            in_use = reads or (has_file and not node.has_manifest)
            if in_use and want.own_config != (reads or node.path):
                yield (
                    f"{node.name} encrypts with {reads or node.path}, but kube_encrypt_secret_data is off, so "
                    "stored Secrets would become unreadable. Set kube_encrypt_secret_data: true."
                )
        elif want.own_config not in ("", node.path):
            yield (
                f"{node.name}: kube_kubeadm_apiserver_extra_args names {want.own_config} as the encryption "
                f"configuration, and kube_encrypt_secret_data names {node.path}. "
                "Keep only the one that the API server uses now."
            )
        elif reads not in ("", node.path) and not (has_file and basename(reads) == basename(node.path)):
            yield (
                f"{node.name}: the API server reads {reads}, but Kubespray would point it at {node.path}. Correct "
                "kube_cert_dir, or move the file there and change the API server's manifest to match."
            )
        elif node.encryption_fault:
            yield (
                f"{node.name}: {node.path} {node.encryption_fault}. Restore it from a backup or a healthy control "
                "plane. If you are rotating keys, finish with all Secrets rewritten under one key named `key`."
            )
        elif live and live.algorithm != want.algorithm:
            yield (
                f"{node.name}: {node.path} uses {live.algorithm}, but kube_encryption_algorithm is {want.algorithm}, "
                f"which cannot read the stored Secrets. Set kube_encryption_algorithm: {live.algorithm}."
            )
        elif live and (dropped := [name for name in live.resources if not is_covered(name, want.resources)]):
            yield (
                f"{node.name}: {node.path} encrypts {', '.join(dropped)}, which would become unreadable. "
                "Add them to kube_encryption_resources."
            )
        elif live and live.only_read and not want.staged:
            yield (
                f"{node.name}: {node.path} has `identity` as its first provider for {', '.join(live.only_read)}, so "
                "encryption is half turned on, and Kubespray would not finish that safely. Run harden.yml."
            )


def is_covered(resource: str, patterns: Sequence[str]) -> bool:
    group = resource.partition(".")[2]
    return bool({resource, "*.*", f"*.{group}"}.intersection(patterns))


def _split(nodes: Sequence[Node], wanted: Mapping[str, Wanted]) -> Iterator[str]:
    keys = {node.name: fingerprint(key_bytes(node.encryption.key)) for node in nodes if node.encryption}
    if len(set(keys.values())) > 1 and wanted[nodes[0].name].encrypt:
        yield (
            "The control planes have different encryption keys, and Kubespray would overwrite all but one: "
            + ", ".join(f"{name} has {key}" for name, key in keys.items())
            + f". Back up every {nodes[0].path}. Then give all of them every key, rewrite all Secrets, and "
            "end with one key named `key`."
        )


def _lost(nodes: Sequence[Node], wanted: Mapping[str, Wanted]) -> Iterator[str]:
    if live_encryption_key(nodes):
        return
    for node in nodes:
        if node.api_server_reads and wanted[node.name].encrypt:
            yield (
                f"{node.name}: the API server is set to encrypt with {node.path}, but no control plane has that "
                "file, and a new key cannot read the stored Secrets. Do not restart any API server. Restore the "
                "file from a backup, or write it again from the key in credentials/."
            )
