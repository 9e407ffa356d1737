"""Takes programs out of a release that was downloaded and checked, and notes which release they are."""

from __future__ import annotations

import os
import tarfile
import zipfile
from typing import Sequence

from ansible_collections.sprayguard.core.plugins.module_utils._host.errors import NodeError
from ansible_collections.sprayguard.core.plugins.module_utils._host.files import read, write_file

PROGRAMS = {"age": ("age", "age-keygen"), "rclone": ("rclone",), "etcd": ("etcdctl", "etcdutl")}


def unpack(archive: str, names: Sequence[str], folder: str) -> None:
    """Those of `names` that the .zip or .tar.gz has, at any depth. It must have the first."""
    try:
        if zipfile.is_zipfile(archive):
            with zipfile.ZipFile(archive) as packed:
                for path in (path for path in packed.namelist() if os.path.basename(path) in names):
                    write_file(f"{folder}/{os.path.basename(path)}", packed.open(path), 0o700)
        else:
            with tarfile.open(archive) as tar:
                for member in tar:
                    if (name := os.path.basename(member.name)) in names and (content := tar.extractfile(member)):
                        write_file(f"{folder}/{name}", content, 0o700)
    except (tarfile.TarError, zipfile.BadZipFile, EOFError):
        raise NodeError(f"the download of {names[0]} is neither a .zip nor a .tar.gz") from None
    if not os.path.exists(f"{folder}/{names[0]}"):
        raise NodeError(f"the download of {names[0]} holds no program of that name")


def is_installed(name: str, checksum: str, folder: str) -> bool:
    return read(f"{folder}/{name}.release") == checksum and os.path.exists(f"{folder}/{PROGRAMS[name][0]}")


def install(name: str, checksum: str, archive: str, folder: str) -> None:
    unpack(archive, PROGRAMS[name], folder)
    write_file(f"{folder}/{name}.release", checksum)
