"""Which kubeconfig and context a task gets, from its arguments and the environment of the executing host."""

from __future__ import annotations

import contextlib
import os
import re
from dataclasses import dataclass
from typing import Mapping, Sequence

from ansible_collections.sprayguard.core.plugins.module_utils._host.files import is_content
from ansible_collections.sprayguard.core.plugins.module_utils._host.programs import DIRECT
from ansible_collections.sprayguard.core.plugins.module_utils._kube.kubectl import Cause, KubectlError

_KUBEADM_DIR = "/etc/kubernetes"
# kubernetes.core lets each of these replace part of a kubeconfig, even of one that the task names.
_OVERRIDES = frozenset(
    f"K8S_AUTH_{name}"
    for names in (
        ("HOST", "VALIDATE_CERTS", "VERIFY_SSL", "CA_CERT", "SSL_CA_CERT"),
        ("API_KEY", "USERNAME", "PASSWORD", "CLIENT_CERT", "CERT_FILE", "CLIENT_KEY", "KEY_FILE"),
        ("IMPERSONATE_USER", "IMPERSONATE_GROUPS"),
    )
    for name in names
)


@dataclass(frozen=True)
class Source:
    paths: tuple[str, ...]
    origin: str
    context: str | None

    @property
    def path_list(self) -> str:
        return os.pathsep.join(self.paths)

    def __str__(self) -> str:
        return f"{self.path_list} ({self.origin})"


def choose(kubeconfig: str | None, context: str | None, environment: Mapping[str, str]) -> Source:
    """The environment counts only where no kubeconfig is named."""
    if kubeconfig is not None:
        return Source(_split(kubeconfig, "kubeconfig"), "as given", context)
    context = context or environment.get("K8S_AUTH_CONTEXT") or None
    for name in ("K8S_AUTH_KUBECONFIG", "KUBECONFIG"):
        if environment.get(name):
            return Source(_split(environment[name], name), f"from {name}", context)
    return Source(_split("~/.kube/config"), "the default", context)


def proxy_exceptions(paths: Sequence[str], environment: Mapping[str, str]) -> dict[str, str]:
    """On a node, the variables that keep requests for its own cluster away from the proxy. Elsewhere, none."""
    hosts = []
    for folder in {_KUBEADM_DIR, *map(os.path.dirname, paths)}:
        for name in ("kubelet.conf", "admin.conf") if os.path.exists(f"{folder}/kubelet.conf") else ():
            with contextlib.suppress(OSError), open(f"{folder}/{name}", encoding="utf-8", errors="replace") as file:
                hosts += re.findall(r"server: https://\[?([\w.-]+|[\w:]+(?=\]))\]?(?::\d+)?\s", file.read())
    listed = ",".join(filter(None, [environment.get("NO_PROXY"), environment.get("no_proxy"), *sorted(set(hosts))]))
    return dict.fromkeys(DIRECT, listed) if hosts and "*" not in listed.split(",") else {}


def refuse_overrides(environment: Mapping[str, str]) -> None:
    names = sorted(_OVERRIDES.intersection(environment))
    if names:
        raise KubectlError(Cause.ENVIRONMENT, f"{', '.join(names)} would replace its server, trust or identity")


def _split(path_list: str, origin: str = "") -> tuple[str, ...]:
    if is_content(path_list):
        raise KubectlError(
            Cause.BAD_REQUEST,
            f"{origin} holds a file's content, where a path is expected. Give the path, or pass the content to the "
            "argument kubeconfig as a dictionary, with the filter from_yaml",
        )
    paths = (os.path.abspath(os.path.expanduser(path)) for path in path_list.split(os.pathsep) if path)
    return tuple(dict.fromkeys(paths))
