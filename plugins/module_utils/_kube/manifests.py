"""The static pod manifests that kubeadm makes of a configuration, and how they differ from a node's own."""

from __future__ import annotations

import glob
import os
import re
import tempfile
from typing import Collection

from ansible_collections.sprayguard.core.plugins.module_utils._host.errors import NodeError
from ansible_collections.sprayguard.core.plugins.module_utils._host.files import read, write_file
from ansible_collections.sprayguard.core.plugins.module_utils._host.programs import call
from ansible_collections.sprayguard.core.plugins.module_utils._kube.api_server import own_address
from ansible_collections.sprayguard.core.plugins.module_utils._kube.processes import parse_flags
from ansible_collections.sprayguard.core.plugins.module_utils._layout import CONTROL_PLANE


def generate(kubeadm: str, config: str, scratch: str, names: Collection[str] = CONTROL_PLANE) -> dict[str, str]:
    """Return the manifests of the control plane, or etcd's. Writes only below `scratch`."""
    with tempfile.TemporaryDirectory(dir=scratch) as folder:
        phase = ("etcd", "local") if "etcd" in names else ("control-plane", "all")
        _phase(kubeadm, config, folder, *phase, "--dry-run")
        found = {name: glob.glob(f"{glob.escape(folder)}/**/{name}.yaml", recursive=True) for name in names}
        if not all(found.values()):
            raise NodeError("kubeadm made no manifests of the inventory's settings")
        return {name: read(paths[0]) or "" for name, paths in found.items()}


def proxy_objects(kubeadm: str, config: str, scratch: str) -> str:
    """The YAML documents that kubeadm would make for kube-proxy."""
    with tempfile.TemporaryDirectory(dir=scratch) as folder:
        return _phase(kubeadm, config, folder, "addon", "kube-proxy", "--print-manifest")


def _phase(kubeadm: str, config: str, folder: str, *words: str) -> str:
    path = os.path.join(folder, "kubeadm-config.yaml")
    write_file(path, config)
    command = [kubeadm, "init", "phase", *words, f"--config={path}"]
    ended = call(command, 120, env={**os.environ, "KUBEADM_INIT_DRYRUN_DIR": folder})
    if ended.status:
        raise NodeError(f"kubeadm refuses the inventory's settings. Correct them: {ended.errors.strip()[-1500:]}")
    return ended.output


def mounting(manifest_dir: str, paths: Collection[str]) -> set[str]:
    """The other static pods, such as kube-vip, that mount one of these files. A pod never sees such a file replaced."""
    names = set()
    for path in filter(os.path.isfile, glob.glob(f"{glob.escape(manifest_dir)}/*")):
        manifest = read(path) or ""
        mounted = re.findall(r"""\bpath["']?: *["']?(/[^\s"',}]+)""", manifest)
        named = re.search(r"""^metadata:\s*\n(?:\s.*\n)*?  name: *["']?([\w.-]+)""", manifest, re.MULTILINE)
        if set(map(os.path.realpath, mounted)).intersection(map(os.path.realpath, paths)):
            names.add(named.group(1) if named else os.path.basename(path).partition(".")[0])
    return names.difference(CONTROL_PLANE)


def image(manifest: str) -> str:
    found = re.search(r"^\s+image: (\S+)", manifest, re.MULTILINE)
    return found.group(1) if found else ""


def flags(manifest: str) -> list[str]:
    return re.findall(r"""^\s+- ["']?(--.*?)["']?\s*$""", manifest, re.MULTILINE)


def flag(manifest: str, name: str) -> str:
    return parse_flags(flags(manifest)).get(name, [""])[-1]


def server(manifest: str) -> str:
    """The URL of the API server with this manifest."""
    return own_address(parse_flags(flags(manifest)), 6443)


def version(manifest: str) -> str:
    return image(manifest).partition("@")[0].rpartition(":v")[2]


def flag_changes(old: str, new: str) -> list[str]:
    before, after = flags(old), flags(new)
    return [f"- {flag}" for flag in before if flag not in after] + [f"+ {flag}" for flag in after if flag not in before]


def require_same_image(path: str, old: str | None, new: str) -> None:
    """New flags are ours to apply. A new version needs Kubespray's whole upgrade."""
    if old is None:
        raise NodeError(f"{path} does not exist, so this is not a control plane yet. Run cluster.yml first.")
    if image(old) != image(new):
        raise NodeError(
            f"{path} runs {image(old)}, but the inventory asks for {image(new)}. Set kube_version and "
            "kube_image_repo to what runs now, or run upgrade_cluster.yml first."
        )
