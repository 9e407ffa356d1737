"""The age format, as streams. The keys are the operator's: age's own, or SSH keys."""

from __future__ import annotations

import contextlib
import os
import re
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import IO, Any

from ansible_collections.sprayguard.core.plugins.plugin_utils._keys import key_cache
from ansible_collections.sprayguard.core.plugins.plugin_utils._verdict import RefusalError

try:
    import pyrage
except ImportError:
    pyrage = None

MAGIC = b"age-encryption.org/v1\n"
LARGEST, LARGEST_HEADER = 64 << 30, 1 << 20


def _library() -> Any:
    if pyrage is None:
        raise RefusalError(
            "Backups need the package pyrage on the controller. Run `make setup`, or `pip install pyrage`. "
            "harden.yml and upgrade_cluster.yml go without their snapshot under -e backup_first=false."
        )
    return pyrage


def new_identity() -> Any:
    return _library().x25519.Identity.generate()


def _lines(text: str) -> list[str]:
    lines = (line.strip().lstrip("\ufeff") for line in text.splitlines())
    return [line for line in lines if line and not line.startswith("#")]


def public_keys(given: str | Sequence[str]) -> list[str]:
    return _lines(given if isinstance(given, str) else "\n".join(map(str, given)))


def recipients(given: str | Sequence[str]) -> list[Any]:
    """Each entry may be a whole file's text."""
    library, found = _library(), []
    lines = public_keys(given)
    if re.search("AGE-SECRET-KEY-|PRIVATE KEY", str(given), re.IGNORECASE):
        raise RefusalError(
            "backup_recipients holds a private key. Give it the public one, and keep the private one safe."
        )
    for number, line in enumerate(lines, 1):
        try:
            found.append((library.ssh if line.startswith("ssh-") else library.x25519).Recipient.from_str(line))
        except library.RecipientError:
            raise RefusalError(
                f"Key {number} of backup_recipients is neither an age public key (age1...) nor an ssh-ed25519 or "
                "ssh-rsa one. Copy it again, whole."
            ) from None
    return found


def identities(path: Path, loader: Any = None) -> list[Any]:
    """With Ansible's `loader`, the file may be in Ansible Vault. It is decrypted in memory."""
    library = _library()
    try:
        text = key_cache.read(path)
    except OSError as error:
        raise RefusalError(f"Cannot read {path}: {error.strerror}.") from None
    if text is None:
        raise RefusalError(f"{path} does not exist. Set restore_identity to the file with the backup's private key.")
    if loader and text.startswith("$ANSIBLE_VAULT"):
        text = loader._vault.decrypt(text).decode("utf-8-sig")
    try:
        if "PRIVATE KEY-----" in text:
            return [library.ssh.Identity.from_buffer("\n".join([*_lines(text), ""]).encode())]
        if keys := _lines(text):
            return [library.x25519.Identity.from_str(key.upper()) for key in keys]
    except library.IdentityError:
        pass
    raise RefusalError(
        f"{path} is not a private key that can be used: an age identity (AGE-SECRET-KEY-1...), or an SSH key with no "
        "passphrase. To keep it encrypted, put it in Ansible Vault."
    )


@contextlib.contextmanager
def encrypting(file: IO[bytes], keys: Sequence[Any]) -> Iterator[IO[bytes]]:
    library = _library()
    out, into = os.pipe()

    def work() -> None:
        with open(out, "rb") as plain:
            library.encrypt_io(plain, file, list(keys))

    with ThreadPoolExecutor(1) as pool:
        done = pool.submit(work)
        with contextlib.suppress(BrokenPipeError), open(into, "wb") as plain:  # the thread says why
            yield plain
    try:
        done.result()
    except library.EncryptError as error:
        raise OSError(str(error)) from None


@contextlib.contextmanager
def decrypting(path: Path, keys: Sequence[Any]) -> Iterator[IO[bytes]]:
    """What was read counts only if this ends without an error: age notices a cut only when it gets there."""
    library = _library()
    _require_age(path)
    out, into = os.pipe()

    def work() -> None:
        with open(into, "wb") as plain, path.open("rb") as file:
            library.decrypt_io(file, plain, list(keys))

    with ThreadPoolExecutor(1) as pool, open(out, "rb") as plain:
        done = pool.submit(work)
        try:
            yield plain
        except Exception:
            if len(plain.read(1 << 20)) < 1 << 20:  # age has ended too, and may know better why
                _require_whole(path, done.exception())
            raise
        while plain.read(1 << 20):
            pass
        _require_whole(path, done.exception())


def _require_age(path: Path) -> None:
    try:
        if (size := path.stat().st_size) > LARGEST:
            raise RefusalError(f"{path} has {size >> 30} GB, and the limit is {LARGEST >> 30}. Name another file.")
        start = b""
        if path.is_file():
            with path.open("rb") as file:
                start = file.read(LARGEST_HEADER)
    except OSError as error:
        raise RefusalError(f"Cannot read {path}: {error.strerror}.") from None
    if not start.startswith(MAGIC):
        raise RefusalError(f"{path} is not an age file, or was copied as text. Name a .tar.age file from backup.yml.")
    if not re.search(rb"\n--- .{43}\n", start):  # age would read on until it met this line
        _require_whole(path, "its header has no end")


def _require_whole(path: Path, fault: object) -> None:
    if "no matching keys" in str(fault).lower():
        raise RefusalError(f"{path} was encrypted to another key. Set restore_identity to that one.") from None
    if fault:
        raise RefusalError(f"{path} is truncated or damaged ({fault}). Use another copy or backup.") from None
