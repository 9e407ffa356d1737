"""Decides whether the inventory that Ansible loaded is the one cluster that the operator meant."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import combinations
from pathlib import Path

from ansible_collections.sprayguard.core.plugins.plugin_utils._verdict import Verdict, some_names

VARS_SUFFIXES = (".yml", ".yaml", ".json")
# Kubespray makes some of these during the run, and its users keep variables for the others while they are empty.
KUBESPRAY_GROUPS = frozenset(
    {"k8s_cluster", "kube_control_plane", "kube_node", "etcd", "calico_rr", "no_floating", "bastion"}
    | {"broken_etcd", "broken_kube_control_plane"}
)


@dataclass
class Source:
    """One file that was read as inventory. `root` is the folder of the -i option that led to it."""

    path: Path
    root: Path
    addresses: dict[str, object] = field(default_factory=dict)
    control_planes: set[str] = field(default_factory=set)
    workers: set[str] = field(default_factory=set)
    etcd: set[str] = field(default_factory=set)
    misread: bool = False
    has_bom: bool = False
    members: set[tuple[str, str]] = field(default_factory=set)  # the group and the host
    variables: set[tuple[str, str, str]] = field(default_factory=set)  # the host or group, the name and the value
    is_named: bool = False  # by -i itself, and not found in a folder
    is_stocks: bool = True  # stock Kubespray would read it too
    is_bare: bool = False  # lines, with no group and no variable

    @property
    def folder(self) -> Path:
        return self.path.parent


@dataclass
class Layout:
    groups: set[str]
    hosts: set[str]
    sources: list[Source] = field(default_factory=list)
    vars_folders: list[Path] = field(default_factory=list)  # where Ansible looks for group_vars and host_vars
    grouped: set[str] = field(default_factory=set)  # the hosts that are in some group
    ignored: list[Path] = field(default_factory=list)
    unread: list[Source] = field(default_factory=list)  # ignored here, and read by stock Kubespray
    credentials: list[Path] = field(default_factory=list)
    artifacts: list[Path] = field(default_factory=list)
    unclaimed: set[str] = field(default_factory=set)  # the hosts that no file of hosts lists


def judge(layout: Layout) -> Verdict:
    """Report the first kind of fault only: the later ones are often its consequences."""
    for rule in (_keys_as_hosts, _misread, _no_hosts, _unlike_stock, _merged, _wrong_variables):
        if refusals := list(dict.fromkeys(rule(layout))):
            return Verdict(refusals=refusals)
    return Verdict(warnings=list(dict.fromkeys(_warnings(layout))))


def _keys_as_hosts(layout: Layout) -> Iterator[str]:
    remedy = (
        "Name the hosts file itself with -i, or run with Sprayguard's ansible.cfg, or set "
        "ANSIBLE_INVENTORY_IGNORE_REGEX='credentials,artifacts'."
    )
    if layout.credentials:
        files = ", ".join(map(str, layout.credentials))
        yield f"Ansible read {files} as inventory, which turns a key into a host name. {remedy}"
        return
    # JSON and kubeconfigs give no hosts. A table, an archive or a certificate does, line by line.
    reports = [path for path in layout.artifacts if path.suffix not in (".json", ".conf")]
    if reports and layout.unclaimed - _known(layout):
        folder = next(folder for folder in reports[0].parents if folder.name == "artifacts")
        yield f"Ansible took lines of the reports or backups in {folder} for hosts. {remedy}"
        return
    for source in layout.sources:
        if any(re.fullmatch("\ufeff?[0-9a-fA-F]{64}", host) for host in source.addresses):
            yield f"{source.path} was read as inventory, but holds a key. Move it out of the inventory folder."
        elif source.is_bare and not source.is_named and layout.grouped and source.addresses.keys() - _known(layout):
            yield (
                f"{source.path} was read as inventory, but its lines are hosts of no group, and would be printed. "
                "If it holds a password, move it out of the inventory folder. If they are hosts, put [all] above them."
            )


def _known(layout: Layout) -> set[str]:
    return layout.grouped | {"bastion", "localhost"}


def _unlike_stock(layout: Layout) -> Iterator[str]:
    """Where stock Kubespray finds no control plane, nobody has run it on this folder."""
    stocks = [source for source in layout.sources if source.is_stocks]
    for source in layout.sources if any(source.control_planes for source in stocks) else ():
        if not source.is_stocks and (added := _additions(source, stocks)):
            yield (
                f"Stock Kubespray skips {source.path}, and here it would add {added}. If it is a leftover, move it "
                f"out of the folder. If you mean it, name it too: -i {source.root}/ -i {source.path}."
            )


def _additions(source: Source, others: Sequence[Source]) -> str:
    """Names only, as a value may be a password."""
    members = source.members.difference(*(other.members for other in others))
    variables = source.variables.difference(*(other.variables for other in others))
    found = {"hosts or groups for": {host for __, host in members}, "values of": {name for __, name, __ in variables}}
    return ", and ".join(f"{what} {some_names(sorted(names))}" for what, names in found.items() if names)


def _misread(layout: Layout) -> Iterator[str]:
    for source in layout.sources:
        if source.misread and source.has_bom:
            yield f"{source.path} starts with a byte order mark, which Ansible misreads. Save it as UTF-8 without BOM."
        elif source.misread:
            yield (
                f"Ansible could not parse {source.path} as inventory, so hosts may be missing. Correct the error "
                "in its warning above (a YAML file's name must end in .yml, in lower case), or move the file away."
            )


def _no_hosts(layout: Layout) -> Iterator[str]:
    if layout.hosts:
        return
    if skipped := [path for path in layout.ignored if path.suffix == ".ini"]:
        yield (
            f"The inventory has no hosts: this Ansible configuration ignores {', '.join(map(str, skipped))} in a "
            f"folder. Name the file itself (-i {skipped[0]}), or run with Sprayguard's ansible.cfg."
        )
        return
    read = ", ".join(str(source.path) for source in layout.sources) or "no file; check the path after -i"
    yield (
        f"The inventory has no hosts (read: {read}). To try Sprayguard out, run `make lab`. For your own machines, "
        "copy the sample (`cp -r inventory/sample inventory/mycluster`), list them in its hosts file, and pass "
        "`-i inventory/mycluster/`."
    )


def _merged(layout: Layout) -> Iterator[str]:
    for one, other in combinations([source for source in layout.sources if source.control_planes], 2):
        if _are_two_clusters(one, other):
            yield (
                f"Two clusters were merged into one inventory: {one.path} and {other.path} each describe one. "
                f"Pass only one, such as `-i {other.path}`. If they are one cluster, list its control planes in "
                "one file."
            )
            return


def _are_two_clusters(one: Source, other: Source) -> bool:
    if one.path.resolve() == other.path.resolve():
        return False
    for host in one.control_planes & other.control_planes:
        here, there = one.addresses[host], other.addresses[host]
        if here and there and here != there:
            return True
    if one.folder.resolve() == other.folder.resolve():
        return _is_whole(one) and _is_whole(other) and not one.control_planes & other.control_planes
    siblings = one.root == other.root and one.root not in (one.folder, other.folder)
    return siblings or all(_is_whole(source) or _has_own_state(source.folder) for source in (one, other))


def _is_whole(source: Source) -> bool:
    """A file that only adds control planes has no workers, and adds etcd members in pairs."""
    return bool(source.workers) or len(source.etcd) % 2 == 1


def _has_own_state(folder: Path) -> bool:
    return (folder / "group_vars").is_dir() or (folder / "credentials").is_dir()


def _wrong_variables(layout: Layout) -> Iterator[str]:
    for kind in ("group_vars", "host_vars"):
        loaded = {(folder / kind).resolve() for folder in layout.vars_folders}
        for source in (source for source in layout.sources if source.addresses):
            below_root = [folder for folder in source.path.parents if source.root in folder.parents]
            for folder in below_root:
                if _entries(folder / kind) and (folder / kind).resolve() not in loaded:
                    yield (
                        f"{folder / kind} was not loaded: Ansible looks for {kind} only in the folder given with "
                        f"-i. Pass `-i {folder}/`."
                    )
            shared = (source.root / kind).resolve()
            is_another_clusters = shared.parent != source.root.resolve() and any(
                other.folder.resolve() == shared.parent for other in layout.sources
            )
            is_its_own = any((folder / kind).resolve() == shared for folder in below_root)
            if below_root and _entries(shared) and is_another_clusters and not is_its_own:
                yield (
                    f"The hosts of {source.path} would get another inventory's variables, from {shared}. "
                    f"Pass `-i {source.folder}/` alone."
                )


def _warnings(layout: Layout) -> Iterator[str]:
    groups = layout.groups | KUBESPRAY_GROUPS
    for folder in layout.vars_folders:
        entries = _entries(folder / "group_vars")
        for entry in entries:
            name = entry.stem if entry.suffix in VARS_SUFFIXES else entry.name
            if name not in groups:
                yield (
                    f"{entry} names no group, so it is never loaded. Move it into {entry.parent}/k8s_cluster/ or "
                    f"{entry.parent}/all/, with a name that ends in .yml."
                )
                continue
            # Ansible stops at the first of these that exists.
            first = next(
                (path for end in ("", *VARS_SUFFIXES) if (path := entry.with_name(name + end)) in entries), entry
            )
            if first != entry:
                yield f"{entry} is never loaded, because Ansible takes {first} instead. Merge the two."
    for source in layout.unread:
        is_inventory = source.control_planes or source.workers or source.etcd or source.variables
        if is_inventory and (added := _additions(source, layout.sources)):
            yield (
                f"Stock Kubespray would read {source.path}, which adds {added}. This run skips it. If you mean it, "
                "take the ending off its name."
            )
    if layout.artifacts:
        yield (
            f"Ansible read {layout.artifacts[0].parent} as inventory, and runs any script in it. Name the hosts "
            "file itself with -i, or run with Sprayguard's ansible.cfg."
        )


def _entries(folder: Path) -> list[Path]:
    if not folder.is_dir():
        return []
    return sorted(
        path for path in folder.iterdir() if not path.name.startswith(".") and not path.name.endswith(("~", ".md"))
    )
