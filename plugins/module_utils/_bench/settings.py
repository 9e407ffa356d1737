"""What a node has set, for the checks where kube-bench's test looks at too little."""

from __future__ import annotations

import contextlib
import os
import re
import stat
from pathlib import Path
from typing import Any, Callable, Mapping, Sequence

from ansible_collections.sprayguard.core.plugins.module_utils._bench.evidence import yaml_value
from ansible_collections.sprayguard.core.plugins.module_utils._kube.processes import Process
from ansible_collections.sprayguard.core.plugins.module_utils._pki import pem

CNI_FOLDERS = ("/etc/cni/net.d", "/var/lib/cni/networks")
AUTHENTICATION, ADMISSION, AUDIT = "authentication-config", "admission-control-config-file", "audit-policy-file"
SERVER_FLAGS = ("anonymous-auth", "enable-admission-plugins", "disable-admission-plugins", "encryption-provider-config")
KUBELET_FLAGS = {
    "podPidsLimit": "pod-max-pids",
    "seccompDefault": "seccomp-default",
    "serverTLSBootstrap": "rotate-server-certificates",
    "streamingConnectionIdleTimeout": "streaming-connection-idle-timeout",
    "tlsCertFile": "tls-cert-file",
    "tlsPrivateKeyFile": "tls-private-key-file",
}
_PATH = re.compile(r"""\bpath["']?\s*:\s*["']?([^\s"',}]+)""")


def _text(path: str) -> str:
    return Path(path).read_text(encoding="utf-8-sig", errors="replace")


def _server(process: Process) -> dict[str, Any]:
    """A file that cannot be read is left out. Of the admission plugins' files, only Pod Security's leaves the node."""
    names = (*SERVER_FLAGS, AUTHENTICATION, ADMISSION, AUDIT)
    flags = {name: process.flags[name] for name in names if name in process.flags}
    files = {}
    for path in filter(None, map(process.flag, (AUTHENTICATION, ADMISSION, AUDIT))):
        with contextlib.suppress(OSError):
            files[path] = _text(process.root + path)
    for name in _PATH.findall(files.get(process.flag(ADMISSION), "")):
        path = os.path.join(os.path.dirname(process.flag(ADMISSION)), name)
        with contextlib.suppress(OSError):
            text = _text(process.root + path)
            files.update({path: text} if "PodSecurityConfiguration" in text else {})
    return {"flags": flags, "files": files}


def _kubelet(process: Process, path: str) -> dict[str, str]:
    text = _text(path)
    return {
        key: process.flag(flag) or (yaml_value([key], text) or "").strip("\"'") for key, flag in KUBELET_FLAGS.items()
    }


def _cni_files(folders: Sequence[str]) -> list[dict[str, Any]]:
    found = []
    for path in sorted(path for folder in folders for path in Path(folder).rglob("*")):
        with contextlib.suppress(FileNotFoundError):  # the address of a pod that has just ended
            status = path.stat()
            if stat.S_ISREG(status.st_mode):
                owner = f"{status.st_uid}:{status.st_gid}"
                found.append({"path": str(path), "mode": stat.S_IMODE(status.st_mode), "owner": owner})
    return found


def _authorities(path: str) -> list[str]:
    return [block.text for block in pem.blocks(_text(path)) if block.label == pem.CERTIFICATE]


def look(roles: Sequence[str], paths: Mapping[str, str], processes: Mapping[str, Process]) -> dict[str, Any]:
    """What does not run or cannot be read is left out."""
    readers: dict[str, tuple[str, Callable[[], object]]] = {
        "server": ("control_plane", lambda: _server(processes["kube-apiserver"])),
        "cni_files": ("control_plane", lambda: _cni_files(CNI_FOLDERS)),
        "cluster_ca": ("control_plane", lambda: _authorities(paths["ca"])),
        "etcd_ca": ("etcd", lambda: _authorities(_trusted(processes["etcd"]))),
        "kubelet": ("node", lambda: _kubelet(processes["kubelet"], paths["kubelet_config"])),
    }
    found = {}
    for name, (role, read) in readers.items():
        with contextlib.suppress(OSError, KeyError):
            if role in roles:
                found[name] = read()
    return found


def _trusted(etcd: Process) -> str:
    environment = dict(entry.partition("=")[::2] for entry in _text(etcd.environment_file).split("\0"))
    return etcd.root + (etcd.flag("trusted-ca-file") or environment["ETCD_TRUSTED_CA_FILE"])
