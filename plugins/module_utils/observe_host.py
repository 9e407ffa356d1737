"""What a node's own processes and files say about its health. Nothing returned is secret."""

from __future__ import annotations

import base64
import binascii
import contextlib
import glob
import hashlib
import os
import re
from pathlib import Path
from typing import Any, Dict, List, Sequence

from ansible_collections.sprayguard.core.plugins.module_utils.fingerprint import fingerprint

Flags = Dict[str, List[str]]

PROGRAMS = ("kube-apiserver", "kube-controller-manager", "kube-scheduler", "kubelet")
_SECRET_FLAG = re.compile(r"(password|secret|token)$")
_CERTIFICATE = re.compile(rb"-----BEGIN CERTIFICATE-----[A-Za-z0-9+/=\s]+-----END CERTIFICATE-----")
_INLINE = re.compile(rb"""client-certificate-data["']?:\s*["']?([A-Za-z0-9+/=]+)""")


def parse_flags(arguments: Sequence[str]) -> Flags:
    """Every value of each long flag, in order. A flag that is named like a secret gets a fingerprint."""
    flags: Flags = {}
    for argument, following in zip(arguments, [*arguments[1:], "-"]):
        if argument.startswith("--"):
            name, equals, value = argument[2:].partition("=")
            if not equals:
                value = "true" if following.startswith("-") else following
            flags.setdefault(name, []).append(fingerprint(value) if _SECRET_FLAG.search(name) else value)
    return flags


def running_flags(folders: Sequence[str], proc: str = "/proc") -> dict[str, Flags]:
    """The flags of this node's own Kubernetes processes, by program.

    Pods may run programs of the same names, as hosted control planes do. The node's own are on the host's network
    and name a file in one of `folders`. While one is being replaced, the younger counts.
    """
    found: dict[str, Flags] = {}
    started: dict[str, int] = {}
    for process in Path(proc).glob("[0-9]*"):
        with contextlib.suppress(FileNotFoundError, ProcessLookupError, PermissionError):
            command, *arguments = (process / "cmdline").read_bytes().decode(errors="replace").rstrip("\0").split("\0")
            program = os.path.basename(command)
            if program not in PROGRAMS or not _on_host_network(process):
                continue
            if not any(folder.rstrip("/") + "/" in argument for folder in folders for argument in arguments):
                continue
            start = int((process / "stat").read_bytes().rpartition(b")")[2].split()[19])
            if start >= started.get(program, 0):
                found[program], started[program] = parse_flags(arguments), start
    return found


def _on_host_network(process: Path) -> bool:
    try:
        return os.readlink(process / "ns/net") == os.readlink(process.parent / "self/ns/net")
    except PermissionError:
        return True


def any_present(paths: Sequence[str]) -> bool:
    """Unlike os.path.exists, this raises where it may not look."""
    for path in paths:
        with contextlib.suppress(FileNotFoundError, NotADirectoryError):
            os.stat(path)
            return True
    return False


def certificates(patterns: Sequence[str]) -> dict[str, dict[str, Any]]:
    """The certificates in PEM files and kubeconfigs, by path, without the keys stored beside them."""
    found: dict[str, dict[str, Any]] = {}
    for pattern in patterns:
        folder, name = os.path.split(pattern)
        for path in sorted(glob.glob(os.path.join(glob.escape(folder), name))) if "*" in name else [pattern]:
            try:
                content = Path(path).read_bytes()
                if path.endswith((".conf", "/config")):
                    content = b"".join(map(base64.b64decode, _INLINE.findall(content)))
                    if not content:
                        continue  # it names a file, as the kubelet's does
                found[path] = {"pem": [block.decode() for block in _CERTIFICATE.findall(content)]}
            except FileNotFoundError:
                continue
            except (OSError, binascii.Error) as error:
                found[path] = {"error": getattr(error, "strerror", None) or "damaged base64"}
    return found


def encryption_config(path: str) -> dict[str, Any]:
    """`exact` is what an API server calls this file; `meaning` disregards comments, line ends and quotes."""
    try:
        content = Path(path).read_bytes()
    except FileNotFoundError:
        return {"path": path, "missing": True}
    except OSError as error:
        return {"path": path, "error": error.strerror}
    text = re.sub(r"(?m)(^|\s)#.*|^---|[\"']", "", content.decode("utf-8-sig", errors="replace"))
    exact = fingerprint(hashlib.sha256(content).hexdigest())
    return {"path": path, "exact": exact, "meaning": fingerprint(" ".join(text.split()))}
