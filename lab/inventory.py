"""The inventory of a lab, in the two formats that people write."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import yaml

from lab.node import Node
from lab.shapes import Shape

Variables = Mapping[str, Mapping[str, object]]  # by group


def groups(shape: Shape, nodes: Sequence[Node]) -> dict[str, list[Node]]:
    """Without empty groups, and with hosts outside the cluster first."""
    planes = [node for node in nodes if node.name.startswith("cp")]
    apart = [node for node in nodes if node.name.startswith("etcd")]
    found = {
        "bastion": [node for node in nodes if node.name == "bastion"],
        "etcd": apart if shape.is_fenced else planes[: len(shape.etcd)],
        "kube_control_plane": planes,
        "kube_node": [node for node in nodes if node.name.startswith("w")],
    }
    return {name: members for name, members in found.items() if members}


def write(folder: Path, shape: Shape, nodes: Sequence[Node], variables: Variables) -> None:
    members = groups(shape, nodes)
    content: dict[str, dict[str, object]] = {name: {"vars": dict(values)} for name, values in variables.items()}
    if shape.is_fenced:
        sections = [
            f"[{name}]\n" + "".join(f"{node.name} ansible_host={node.address} ip={node.address}\n" for node in hosts)
            for name, hosts in members.items()
        ]
        cluster = "[k8s_cluster:children]\nkube_control_plane\nkube_node\n"
        (folder / "hosts.ini").write_text("\n".join([*sections, cluster]))
        (folder / "variables.yml").write_text(yaml.safe_dump(content, sort_keys=False))
        return
    for name, hosts in members.items():
        addresses = {node.name: {"ansible_host": node.address, "ip": node.address} for node in hosts}
        content.setdefault(name, {})["hosts"] = addresses
    content.setdefault("k8s_cluster", {})["children"] = {"kube_control_plane": None, "kube_node": None}
    (folder / "hosts.yml").write_text(yaml.safe_dump(content, sort_keys=False))
