"""`backup_remote` as the inventory gives it, and the controller's own way there."""

from __future__ import annotations

import configparser
import platform
import shutil
from collections.abc import Mapping
from pathlib import Path

from ansible import constants
from ansible_collections.sprayguard.core.plugins.module_utils._backup import releases
from ansible_collections.sprayguard.core.plugins.module_utils._backup.remote import DESTINATION, Remote
from ansible_collections.sprayguard.core.plugins.module_utils._host.errors import NodeError
from ansible_collections.sprayguard.core.plugins.plugin_utils import _downloads
from ansible_collections.sprayguard.core.plugins.plugin_utils._ansible.templates import Scope
from ansible_collections.sprayguard.core.plugins.plugin_utils._verdict import RefusalError


def environment(variables: Scope) -> dict[str, str]:
    """All that rclone needs to know; {} with no remote. No message quotes it, as it may hold a password."""
    destination = str(variables["backup_remote"] or "").strip()
    if not destination:
        return {}
    if not destination.isprintable() or not (destination.startswith("/") or ":" in destination):
        raise RefusalError("backup_remote is neither rclone's NAME:FOLDER nor a folder's absolute path. Correct it.")
    config, given = configparser.ConfigParser(interpolation=None), variables["backup_remote_config"] or ""
    try:
        config.read_dict(given) if isinstance(given, Mapping) else config.read_string(str(given).lstrip("\ufeff"))
    except (configparser.Error, AttributeError, TypeError):
        raise RefusalError(
            "backup_remote_config must be the text of an rclone.conf that is not encrypted by rclone, or a mapping of "
            "each remote's name to its settings. For a file, use lookup('file', PATH)."
        ) from None
    name = destination.partition(":")[0].partition(",")[0]
    if config.sections() and name and not name.startswith("/") and name not in config:
        raise RefusalError("backup_remote names no remote of backup_remote_config. Compare the two.")
    found = {DESTINATION: destination}
    for section in config.sections():
        if pem := config[section].get("key_pem"):  # rclone takes an SSH key only on one line
            config[section]["key_pem"] = "\\n".join(pem.splitlines())
        found |= {
            f"RCLONE_CONFIG_{section}_{key.replace('-', '_')}".upper(): text for key, text in config[section].items()
        }
    return found


def download_of(name: str, variables: Scope, machine: str) -> tuple[str, str]:
    """The URL and the checksum of a release in `releases.PROGRAMS`, for what `uname -m` prints."""
    variables.raw["image_arch"] = _downloads.ARCHITECTURES.get(machine, machine)
    url, checksum = (
        ("etcd_download_url", "etcd_binary_checksum")
        if name == "etcd"
        else (f"backup_{name}_url", f"backup_{name}_checksum")
    )
    if not variables[checksum]:
        raise RefusalError(f"No release of {name} is pinned for {machine}. Set {url} and {checksum}.")
    try:
        return str(variables[url]), _downloads.digest(str(variables[checksum]), checksum)
    except _downloads.DownloadError as error:
        raise RefusalError(f"{error}.") from None


def from_controller(variables: Scope) -> Remote | None:
    """With the rclone on the PATH, or else with the pinned one."""
    if not (settings := environment(variables)):
        return None
    return Remote(shutil.which("rclone") or _pinned_rclone(variables), settings)


def _pinned_rclone(variables: Scope) -> str:
    folder, remedy = Path(constants.DEFAULT_LOCAL_TMP), "Install rclone on the controller"
    if platform.system() != "Linux":
        raise RefusalError(f"backup_remote needs rclone. {remedy}.")
    url, checksum = download_of("rclone", variables, platform.machine())
    try:
        _downloads.download(url, folder / "rclone.zip", f"{remedy}, or set backup_rclone_url")
        _downloads.require_digest(folder / "rclone.zip", checksum, _downloads.public(url), "backup_rclone_checksum")
        releases.unpack(str(folder / "rclone.zip"), ["rclone"], str(folder))
    except (_downloads.DownloadError, NodeError) as error:
        raise RefusalError(f"backup_remote needs rclone, and {error}.") from None
    return str(folder / "rclone")
