"""New certificates for a node's files. Nothing here writes to those files."""

from __future__ import annotations

import os
import re
import shutil
import tempfile
from typing import Sequence

from ansible_collections.sprayguard.core.plugins.module_utils._host.errors import NodeError
from ansible_collections.sprayguard.core.plugins.module_utils._host.files import read
from ansible_collections.sprayguard.core.plugins.module_utils._host.host import Host

_INLINE = re.compile(r"""(client-(certificate|key)-data["']?:\s*["']?)([A-Za-z0-9+/=]+)""")


def follow(copy: str, old: str, new: str) -> str:
    """Give a copy of the kubeconfig `old` the credentials of `new`."""
    pairs: dict[str, str] = {before[2]: after[2] for before, after in zip(_INLINE.findall(old), _INLINE.findall(new))}
    return _INLINE.sub(lambda found: f"{found[1]}{pairs.get(found[3], found[3])}", copy)


def by_kubeadm(names: Sequence[str], host: Host, scratch: str) -> dict[str, str]:
    """Each renewed file's content by its path. kubeadm works on copies, so that the change can be undone."""
    config_dir, cert_dir = host.layout.config_dir, host.layout.cert_dir
    with tempfile.TemporaryDirectory(dir=scratch) as root:
        kubeconfigs = f"{root}/etc/kubernetes"  # kubeadm has no flag for this folder
        shutil.copytree(cert_dir, root + cert_dir, ignore_dangling_symlinks=True)
        os.makedirs(kubeconfigs, exist_ok=True)
        files = {}
        for name in ("kubeadm-config.yaml", *(name for name in names if name.endswith(".conf"))):
            shutil.copy(os.path.join(config_dir, name), kubeconfigs)
        for name in names:
            config = "--config=/etc/kubernetes/kubeadm-config.yaml"
            host.run("kubeadm", "certs", "renew", name, f"--rootfs={root}", config)
            if name.endswith(".conf"):
                made = {os.path.join(config_dir, name): f"{kubeconfigs}/{name}"}
            else:
                made = {f"{cert_dir}/{name}.{kind}": f"{root}{cert_dir}/{name}.{kind}" for kind in ("key", "crt")}
            for path, copy in made.items():
                files[path] = read(copy) or ""
                if files[path] == read(path):
                    raise NodeError(f"kubeadm did not renew {path}. See `kubeadm certs check-expiration`")
        return files
