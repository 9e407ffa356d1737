"""Where an API server listens, and which encryption configuration it has."""

from __future__ import annotations

import hashlib
import re
from pathlib import Path
from typing import Any, Mapping, Sequence

from ansible_collections.sprayguard.core.plugins.module_utils._kube.kubectl import Kubectl
from ansible_collections.sprayguard.core.plugins.module_utils._pki.fingerprint import fingerprint

_LOADED = re.compile(r'(?m)^apiserver_encryption_config_controller_last_config_info\{.*[{,]hash="sha256:(\w+)".*\} 1$')


def own_address(flags: Mapping[str, Sequence[str]], port: int) -> str:
    """Where the process with these flags listens. With no process, where Kubespray would have it listen."""
    candidates = [*flags.get("bind-address", [])[-1:], *flags.get("advertise-address", [])[-1:]]
    host = next((address for address in candidates if address not in ("", "::", "0.0.0.0")), "127.0.0.1")
    host = f"[{host}]" if ":" in host else host
    return f"https://{host}:{flags.get('secure-port', [str(port)])[-1]}"


def loaded_encryption(kubectl: Kubectl) -> str | None:
    """Which file the server has loaded. Kubernetes tells from 1.34 on."""
    match = _LOADED.search(kubectl.raw("/metrics"))
    return fingerprint(match.group(1)) if match else None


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
