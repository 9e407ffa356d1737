"""A new inventory from a list of hosts: hardened, with a backup key and a schedule."""

from __future__ import annotations

import argparse
import contextlib
import ipaddress
import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import yaml
from ansible_collections.sprayguard.core.plugins.module_utils._host.files import write_file
from ansible_collections.sprayguard.core.plugins.plugin_utils._verdict import RefusalError

with contextlib.suppress(ImportError):  # ansible-test loads plugins without
    import pyrage

Host = tuple[str, str]  # its name and its address
_NAME = re.compile(r"[a-z0-9]([a-z0-9.-]{0,61}[a-z0-9])?")


def host(text: str) -> Host:
    name, __, address = text.lower().partition("=")
    if not _NAME.fullmatch(name) or name in ("bastion", "localhost", "all", "etcd"):
        raise argparse.ArgumentTypeError(f"{name!r} cannot name a node. Use letters, digits, dots and hyphens")
    try:
        return name, str(ipaddress.IPv4Address(address))
    except ValueError:
        raise argparse.ArgumentTypeError(f"{text!r} has no IPv4 address. Write NAME=ADDRESS") from None


def files(
    planes: Sequence[Host], workers: Sequence[Host], etcd: Sequence[Host], user: str, recipient: str
) -> dict[str, Any]:
    everyone = {*planes, *workers, *etcd}
    for part, what in enumerate(("name", "address")):
        if twice := [one for one, count in Counter(host[part] for host in everyone).items() if count > 1]:
            raise RefusalError(f"Two hosts have the {what} {twice[0]}. Give each its own.")
    members = list(dict.fromkeys(etcd or planes))
    if not len(members) % 2:
        raise RefusalError(f"etcd needs an odd number of hosts, and would have {len(members)}. Add one, or use --etcd.")

    def group(hosts: Sequence[Host]) -> dict[str, Any]:
        return {"hosts": {name: {"ansible_host": address, "ip": address} for name, address in hosts}}

    login = {"ansible_become": True, **({"ansible_user": user} if user else {})}
    return {
        "hosts.yml": {
            "kube_control_plane": group(planes),
            "kube_node": group(workers or planes),
            "etcd": group(members),
            "k8s_cluster": {"children": {"kube_control_plane": {}, "kube_node": {}}},
        },
        "group_vars/etcd/connection.yml": login,
        "group_vars/k8s_cluster/connection.yml": login,
        "group_vars/k8s_cluster/cluster.yml": {"hardening_profile": "cis", "kubeconfig_localhost": True},
        "group_vars/k8s_cluster/backup.yml": {"backup_recipients": [recipient], "backup_schedule": "daily"},
    }


def create(options: argparse.Namespace) -> None:
    folder: Path = options.folder.expanduser()
    key: Path = (options.key or Path(f"~/.ansible/sprayguard/keys/{folder.resolve().name}.key")).expanduser()
    if taken := [path for path in (folder, key) if path.exists()]:
        raise RefusalError(f"{taken[0]} exists already. Choose another folder, or another --key.")
    if folder.resolve() in key.resolve().parents:
        raise RefusalError("Ansible would read a key in that folder as inventory. Give --key a path outside it.")
    identity = pyrage.x25519.Identity.generate()
    contents = files(options.control_planes, options.workers, options.etcd, options.user, str(identity.to_public()))
    write_file(key, f"{identity}\n")
    for name, content in contents.items():
        write_file(folder / name, yaml.safe_dump(content, sort_keys=False, explicit_start=True), 0o644)
    print(f"Wrote {folder}/.\nOnly {key} opens this cluster's backups. Keep a copy on another machine.")
    print(f"Next: ansible-playbook playbooks/preflight.yml -i {folder}/")


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/new-inventory", description=__doc__)
    parser.add_argument("folder", type=Path, help="such as inventory/mycluster")
    listed: dict[str, Any] = {"type": host, "nargs": "+", "metavar": "NAME=ADDRESS", "default": []}
    parser.add_argument("--control-planes", required=True, **listed)
    parser.add_argument("--workers", help="without any, the control planes take workloads", **listed)
    parser.add_argument("--etcd", help="without any, etcd runs on the control planes", **listed)
    parser.add_argument("--user", default="", help="who Ansible logs in as; it needs sudo")
    parser.add_argument("--key", type=Path, help="for the backup key (default: ~/.ansible/sprayguard/keys/NAME.key)")
    try:
        create(parser.parse_args())
    except (RefusalError, OSError) as error:
        parser.exit(1, f"{error}\n")


if __name__ == "__main__":
    main()
