"""etcd and the API server for the controller, in the backup's versions."""

from __future__ import annotations

import os
import re
import shutil
from collections.abc import Callable
from pathlib import Path

from ansible_collections.sprayguard.core.plugins.module_utils._backup import releases
from ansible_collections.sprayguard.core.plugins.module_utils._host.errors import NodeError
from ansible_collections.sprayguard.core.plugins.module_utils._host.programs import run
from ansible_collections.sprayguard.core.plugins.module_utils._layout import API_SERVER
from ansible_collections.sprayguard.core.plugins.plugin_utils import _downloads
from ansible_collections.sprayguard.core.plugins.plugin_utils._verdict import RefusalError

ETCD = ("etcd", "etcdctl", "etcdutl")
OWN = "restore_drill_bin_dir"
Setting = Callable[[str], str]


def release(version: str) -> tuple[int, ...]:
    """The first version number in a text."""
    found = re.search(r"(\d+)\.(\d+)\.(\d+)", version)
    return tuple(map(int, found.groups())) if found else ()


def dotted(numbers: tuple[int, ...]) -> str:
    return ".".join(map(str, numbers))


def version_of(program: Path) -> tuple[int, ...]:
    try:
        return release(run(str(program), "--version", timeout=60))
    except NodeError:
        return ()


def obtain(name: str, version: str, folder: Path, setting: Setting) -> Path:
    """The operator's own, or one of the same minor version on the PATH, or else a download into `folder`."""
    if own := setting(OWN):
        program = Path(own, name).expanduser().absolute()
        if not version_of(program):
            raise RefusalError(f"{program} does not run. Put {name} {version} there, or unset {OWN}.")
        return program
    found = shutil.which(name)
    if found and version_of(Path(found))[:2] == release(version)[:2]:
        return Path(os.path.realpath(found))
    try:
        folder.mkdir(exist_ok=True)
        (_api_server if name == API_SERVER else _etcd)(folder, setting)
    except (_downloads.DownloadError, NodeError) as error:
        raise RefusalError(f"No {name} {version} is at hand, and {error}.") from None
    return folder / name


def _fetch(setting: Setting, url: str, checksum: str, variable: str, path: Path) -> None:
    source, wanted = setting(url), _downloads.digest(checksum, variable)
    _downloads.download(source, path, f"Set {url} to a mirror or a file, or set {OWN}")
    _downloads.require_digest(path, wanted, _downloads.public(source), variable)


def _etcd(folder: Path, setting: Setting) -> None:
    """Kubespray's own download."""
    packed, variable = folder / "etcd.tar.gz", "etcd_binary_checksum"
    _fetch(setting, "etcd_download_url", setting(variable), variable, packed)
    releases.unpack(str(packed), ETCD, str(folder))


def _api_server(folder: Path, setting: Setting) -> None:
    """Kubespray knows it only as an image, and so has no checksum for it."""
    program, url, variable = folder / API_SERVER, "restore_drill_apiserver_url", "restore_drill_apiserver_checksum"
    if not (checksum := setting(variable)):
        _downloads.download(f"{setting(url)}.sha256", program, f"Set {url} and {variable}, or set {OWN}")
        checksum = program.read_bytes()[:64].decode(errors="replace")
    _fetch(setting, url, checksum, variable, program)
    program.chmod(0o700)
