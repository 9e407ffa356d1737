"""What each host is asked, in a shell, since a new one may have no Python."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from shlex import quote
from urllib.parse import urlsplit

from ansible_collections.sprayguard.core.plugins.module_utils._etcd import kinds
from ansible_collections.sprayguard.core.plugins.module_utils._layout import KUBELET, NodeLayout
from ansible_collections.sprayguard.core.plugins.plugin_utils._cluster.cluster import Cluster

SECONDS = 4
MOST_KUBELETS = 50
_UNITS = ("lib", "etc", "run")  # where Kubespray seeks a runtime to remove
# The first argument is a label. A closed port answers at once, and shows that the way to it is open.
_KNOCK = f"""knock() {{ said=$(LC_ALL=C timeout {SECONDS} bash -c 'exec 3<>"/dev/tcp/$0/$1"' "$2" "$3" 2>&1)
case "$?:$said" in 0:*) is=open;; 124:*|*"No route"*|*unreachable*|*denied*) is=blocked;; *refused*) is=closed;;
*"Name or service"*|*"name resolution"*) is=nameless;; *) is=unknown;; esac; echo "$1 $3 $is"; }}"""


def ports(cluster: Cluster, name: str, api_port: int) -> Iterator[tuple[str, int]]:
    """The hosts and ports that this one must reach."""
    wanted = [(other, api_port) for other in cluster.control_planes] * (name in cluster.nodes)
    wanted += [(other, 2379) for other in cluster.etcd] * (name in cluster.core and not cluster.has_etcd_in_pods)
    wanted += [(other, 2380) for other in cluster.etcd] * (name in cluster.etcd)
    wanted += [(other, 10250) for other in cluster.nodes[-MOST_KUBELETS:]] * ([name] == cluster.control_planes[:1])
    return (pair for pair in wanted if pair[0] != name)


def server_of(url: str) -> tuple[str, int] | None:
    """Of a URL, or of a registry's name."""
    try:
        parts = urlsplit(url if "://" in url else f"https://{url}")
        return (parts.hostname, parts.port or {"http": 80, "https": 443}[parts.scheme]) if parts.hostname else None
    except (ValueError, KeyError):
        return None


def is_direct(server: str, no_proxy: str) -> bool:
    names = [name.lstrip(".") for name in re.split(r"[\s,]+", no_proxy) if name]
    return any(server == name or server.endswith(f".{name}") for name in names)


def commands(layout: NodeLayout, folder: str, targets: Mapping[tuple[str, int], str]) -> dict[str, str]:
    """`targets` has the address for each label and port."""
    knocks = [f"knock {quote(label)} {quote(address)} {port} &" for (label, port), address in targets.items()]
    joined = " -o -e ".join(map(quote, (layout.kubeconfig(KUBELET), kinds.member(layout).settings_file)))
    units = " ".join(quote(f"{layout.root}/{name}/systemd/") for name in _UNITS)
    return {
        "time": "date +%s",
        "machine": f"cat {quote(layout.root)}/etc/machine-id",
        "name": "uname -n",
        "joined": f"[ -e {joined} ] && echo yes",
        "free": f'df -Pk "$(nearest {quote(folder)})" | tail -n 1',
        "runtimes": f'[ -z "$(find {units} -name "docker?service" -o -name "crio?service")" ] && echo none',
        "knocks": "\n".join([_KNOCK, *knocks, "wait"]),
    }
