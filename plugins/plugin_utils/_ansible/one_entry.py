"""Lets a template that reads `downloads.etcd` render that entry alone, where Ansible renders all 68."""

from __future__ import annotations

from jinja2 import nodes

NAME = "downloads"
PREFIX = f"_sprayguard_{NAME}_"
MAY_REBIND: tuple[type[nodes.Node], ...] = (nodes.Import, nodes.FromImport, nodes.Macro, nodes.Block, nodes.NSRef)


def narrow(tree: nodes.Template) -> nodes.Template:
    """Turn `downloads.etcd` into `_sprayguard_downloads_etcd.etcd`, unless the name has another use too."""
    uses = [node for node in tree.find_all(nodes.Name) if node.name == NAME]
    if not uses or any(map(tree.find, MAY_REBIND)):
        return tree
    reads = [(node.node, node.attr) for node in tree.find_all(nodes.Getattr) if any(node.node is use for use in uses)]
    if len(reads) == len(uses) and not any(hasattr(dict, entry) for __, entry in reads):
        for name, entry in reads:
            name.name = PREFIX + entry  # type: ignore[attr-defined]
    return tree
