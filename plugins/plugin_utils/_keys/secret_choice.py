"""Chooses between the key on the nodes and the one that the controller has."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from ansible_collections.sprayguard.core.plugins.module_utils._pki.fingerprint import fingerprint
from ansible_collections.sprayguard.core.plugins.plugin_utils._keys import key_cache
from ansible_collections.sprayguard.core.plugins.plugin_utils._keys.node_keys import CERTIFICATE_KEY, key_bytes
from ansible_collections.sprayguard.core.plugins.plugin_utils._verdict import RefusalError, Verdict


@dataclass(repr=False)
class CacheFile:
    """The file behind a password lookup: what it holds, and what the lookup would put there if it is missing."""

    path: Path
    fresh: str
    stored: str | None

    @property
    def value(self) -> str:
        return self.fresh if self.stored is None else self.stored


@dataclass(repr=False)
class Configured:
    name: str
    value: str
    is_extra: bool = False
    file: CacheFile | None = None
    is_superseded: bool = False  # by this very run, so that its file is expected to be behind

    @property
    def is_fresh(self) -> bool:
        return self.file is not None and self.file.stored is None

    @property
    def is_cached(self) -> bool:
        """Whether the file holds the key itself, rather than something that the key is derived from."""
        return self.file is not None and self.file.value.lower() == self.value.lower()


@dataclass
class Choice:
    configured: Configured
    key: str = field(repr=False)
    is_live: bool
    is_saved: bool = True

    def __str__(self) -> str:
        source = self.configured
        if self.is_live:
            origin = "the control planes"
        elif source.is_fresh and not self.is_saved:
            origin = "this run (new, and stored on the control planes only)"
        elif source.file:
            origin = f"{source.file.path}{' (new)' if source.is_fresh else ''}"
        else:
            origin = "-e" if source.is_extra else "the inventory"
        return f"{source.name}: {_name(self.key)} from {origin}"


def choose_certificate_key(configured: Configured, live: str, verdict: Verdict, *, is_partial_run: bool) -> Choice:
    """This key only guards an upload that each run repeats, so a run on all control planes may replace it."""
    if not configured.is_extra:
        configured.value = configured.value.lower()
    fault = "" if CERTIFICATE_KEY.fullmatch(configured.value) else "64 hexadecimal digits"
    if configured.is_extra and live and configured.value.lower() != live and not (fault or is_partial_run):
        verdict.warnings.append(f"{configured.name}, passed with -e, replaces the nodes' key {_name(live)}.")
        live = ""
    if configured.is_extra and configured.value.lower() == live:
        live = configured.value
    return _choose(configured, live, fault, verdict)


def choose_encryption_key(configured: Configured, live: str, verdict: Verdict, lengths: Sequence[int]) -> Choice:
    if configured.file and configured.is_cached and len(configured.file.fresh) in lengths:
        lengths = [len(configured.file.fresh)]  # half of a 32-byte key would pass for an AES key
    value = configured.value
    is_sound = len(key_bytes(value)) in lengths and not (configured.file and "\ufffd" in value)
    return _choose(configured, live, "" if is_sound else f"{' or '.join(map(str, lengths))} bytes", verdict)


def _choose(configured: Configured, live: str, expected: str, verdict: Verdict) -> Choice:
    """`expected` is empty for a well-formed value, and else says what one looks like."""
    name, value, file = configured.name, configured.value, configured.file
    if live and value == live:
        return Choice(configured, live, is_live=True)
    if live and configured.is_extra:
        raise RefusalError(
            f"{name}, passed with -e, is {_name(value)}, but the control planes use {_name(live)}. "
            "It would overwrite or split the live key. Leave it out: the live key is adopted."
        )
    if file and file.stored is not None and not configured.is_cached and len(file.stored) < len(file.fresh):
        value, expected = file.stored, f"{len(file.fresh)} characters"
    where = f"{file.path} ({name})" if file and not configured.is_fresh else name
    problem = f"{where} is {f'truncated or damaged ({len(value)} characters)' if value else 'empty'}"
    if not live:
        if expected:
            remedy = "Restore the file, or delete it to get a new key." if where != name else "Correct its definition."
            raise RefusalError(f"{problem}: it must be {expected}. {remedy}")
        return Choice(configured, value, is_live=False)
    if not (configured.is_fresh or (configured.is_superseded and configured.is_cached)):
        problem = problem if expected else f"{where} holds {_name(value)}, which is not the cluster's key"
        verdict.warnings.append(f"{problem}. The control planes' key {_name(live)} is used instead.")
    return Choice(configured, live, is_live=True)


def leave_unsaved(choice: Choice, verdict: Verdict) -> None:
    """A file from before is not ours to delete: after a loss of all control planes it may be the last copy."""
    file, choice.is_saved = choice.configured.file, False
    if file and file.stored is not None:
        verdict.warnings.append(
            f"key_guard_store_keys is off, but {file.path} holds a key. Take a backup, then delete that file."
        )


def save(choice: Choice, verdict: Verdict) -> bool:
    """Bring the cache file into line, or take the key of a run that got there first. Returns whether it changed."""
    configured, file = choice.configured, choice.configured.file
    if file is None or (choice.is_live and not configured.is_cached):
        return False
    if choice.is_live and not (choice.key.isprintable() and choice.key == choice.key.strip()):
        verdict.warnings.append(f"The live {configured.name} is not plain text, so {file.path} cannot hold it.")
        return False
    text = choice.key if choice.is_live and choice.key != configured.value else file.value
    try:
        stored, backup = key_cache.store(file.path, text, replace=choice.is_live)
    except OSError as error:
        message = f"Cannot write {file.path}: {error.strerror}. Correct that, or set credentials_dir."
        if configured.is_fresh and not choice.is_live:
            raise RefusalError(message) from None
        verdict.warnings.append(message)
        return False
    if stored != text:
        if len(stored) != len(text) or not configured.is_cached:
            raise RefusalError(f"Another run wrote {file.path} just now. Run again.")
        choice.key = stored.lower() if configured.name == "kubeadm_certificate_key" else stored
    if backup:
        verdict.warnings.append(f"The former content of {file.path} is kept in {backup}.")
    return stored != file.stored


def _name(key: str) -> str:
    return fingerprint(key_bytes(key))
