"""Decides what a finding is, whether the operator allows it, and whether it is a disposable copy."""

from __future__ import annotations

import re
import stat
from fnmatch import fnmatchcase
from typing import Any, Collection, Mapping, Sequence

from ansible_collections.sprayguard.core.plugins.module_utils._audit.content import PRIVATE_KEY, Content
from ansible_collections.sprayguard.core.plugins.module_utils._audit.reader import Reading
from ansible_collections.sprayguard.core.plugins.module_utils._audit.walk import File
from ansible_collections.sprayguard.core.plugins.module_utils._kube import leftovers
from ansible_collections.sprayguard.core.plugins.module_utils._pki.fingerprint import fingerprint

SETTLED_SECONDS = 3600  # until then, a file of Ansible's may belong to a run that is still going
_MKSTEMP = re.compile(r"tmp[a-z0-9_]{8}")
_ANSIBLE = re.compile(r"ansible-(?:tmp|local|moduletmp)-.+|ansible\.[a-z0-9_]{8}")
_SELECTORS = ("path", "fingerprint", "host", "kind")


def is_client_file(file: File, content: Content) -> bool:
    """The Python client writes each inline value of a kubeconfig, and nothing else, to a file from mkstemp."""
    return content.only_pem and bool(_MKSTEMP.fullmatch(file.name)) and stat.S_IMODE(file.status.st_mode) == 0o600


def is_scratch(file: File) -> bool:
    """Whether a program, not a person, chose this file's name or folder."""
    return bool(_MKSTEMP.fullmatch(file.name)) or any(_ANSIBLE.fullmatch(part) for part in file.path.split("/"))


def temp_kind(file: File, content: Content) -> str | None:
    """The kind of finding for a file in a temp folder. Certificates alone are public, and matter only as a trace."""
    if is_client_file(file, content):
        return "python_client_key" if content.kind == PRIVATE_KEY else "python_client_certificate"
    return content.kind if content.secrets else None


def config_kind(file: File, content: Content | None, in_cert_dir: bool) -> str | None:
    """The kind of finding for a file under Kubespray's config folder."""
    top = len(file.parts) == 1 and not in_cert_dir
    if top and leftovers.is_join_file(file.name):
        return "join_file"
    patterns = leftovers.PRIVATE_IN_CERT_DIR if in_cert_dir else leftovers.PRIVATE_IN_CONFIG_DIR
    if len(file.parts) == 1 and leftovers.must_be_private(file.name, patterns):
        if file.status.st_mode & leftovers.LOOSE_BITS:
            return "loose_mode"
        if file.name == "super-admin.conf":
            return "super_admin"
        return "rollback_copy" if file.name.endswith(".old") and content and content.secrets else None
    secret = content is not None and any(secret.sure for secret in content.secrets)
    return "loose_mode" if secret and file.status.st_mode & stat.S_IROTH else None


def pieces(content: Content) -> set[str]:
    return {secret.fingerprint for secret in content.secrets} | set(map(fingerprint, content.certificates))


def why_keep(file: File, reading: Reading, owners: Collection[int], lasting: Collection[str], now: float) -> str | None:
    """Return why a temp file must stay, or None if it is a disposable copy, provided that no process uses it.

    `lasting` has the fingerprints of files that stay, and of the keys and certificates in them.
    """
    client = reading.content if reading.content and is_client_file(file, reading.content) else None
    if file.status.st_uid not in owners:
        return "it is another user's file"
    if not is_scratch(file):
        return "it is not named as a program's scratch file, so someone may want it"
    if file.status.st_nlink != 1:
        return "it has other hard links"
    if reading.cut or not all(piece in lasting for piece in (pieces(client) if client else [reading.digest])):
        return "it may be the last copy; if there is an original, list it in tmp_audit_originals"
    if not client and now - file.status.st_mtime < SETTLED_SECONDS:
        return "it is under an hour old, so a running program may need it"
    return None


def check_allowances(allowances: Sequence[Any]) -> None:
    for number, entry in enumerate(allowances, 1):
        where = f"Entry {number} of tmp_audit_allow"
        if not isinstance(entry, Mapping) or not all(isinstance(value, str) for value in entry.values()):
            raise ValueError(f"{where} must map names to text, as in {{path: /tmp/x.pem, reason: a test key}}.")
        unknown = sorted(map(str, set(entry) - {"reason", *_SELECTORS}))
        if unknown:
            raise ValueError(f"{where} has {', '.join(unknown)}; use only reason, {', '.join(_SELECTORS)}.")
        if not entry.get("reason", "").strip():
            raise ValueError(f"{where} has no reason. Add one; it goes into the report.")
        if not entry.get("path") and not entry.get("fingerprint"):
            raise ValueError(f"{where} would allow any file. Add a path or a fingerprint.")


def allowed_because(finding: Mapping[str, Any], allowances: Sequence[Mapping[str, str]]) -> str | None:
    """Return the reason of the first entry whose every field matches, as it stands or as a shell pattern."""
    for entry in allowances:
        pairs = [(finding[field], entry[field]) for field in _SELECTORS if field in entry]
        if all(value == pattern or fnmatchcase(value, pattern) for value, pattern in pairs):
            return entry["reason"]
    return None
