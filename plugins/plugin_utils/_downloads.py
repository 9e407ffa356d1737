"""Gets a program's release onto the controller, and checks it."""

from __future__ import annotations

import http.client
import os
import re
import shutil
from pathlib import Path
from urllib.parse import urlsplit

from ansible.module_utils.urls import ConnectionError as UrlError
from ansible.module_utils.urls import open_url
from ansible_collections.sprayguard.core.plugins.module_utils._host.files import sha256

ARCHITECTURES = {"x86_64": "amd64", "aarch64": "arm64", "armv7l": "armv7"}


class DownloadError(Exception):
    pass


def download(source: str, path: Path, remedy: str) -> None:
    """`source` is a URL or a file."""
    try:
        if "://" in source:
            with open_url(source, timeout=30) as response, path.open("wb") as file:
                shutil.copyfileobj(response, file)
        else:
            shutil.copyfile(os.path.expanduser(source), path)
    except (OSError, ValueError, UrlError, http.client.HTTPException) as error:
        cause = str(error) if isinstance(error, OSError) else type(error).__name__  # the others quote the URL
        raise DownloadError(f"the controller cannot get {public(source)}: {cause}. {remedy}") from None


def require_digest(path: Path, wanted: str, name: str, variable: str) -> None:
    if (found := sha256(path)) != wanted:
        raise DownloadError(
            f"{name} has SHA-256 {found}, not {wanted}, so it was not run. "
            f"If it is meant to differ from the pinned release, set {variable}"
        )


def digest(checksum: str, variable: str) -> str:
    digits = checksum.strip().lower().removeprefix("sha256:")
    if not re.fullmatch(r"[0-9a-f]{64}", digits):
        raise DownloadError(f"{variable} must be sha256: and 64 hexadecimal digits")
    return digits


def public(source: str) -> str:
    """A mirror's URL may hold a password or a signature."""
    if "://" not in source:
        return source
    parts = urlsplit(source)
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}"
