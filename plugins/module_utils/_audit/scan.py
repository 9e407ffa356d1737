"""One host's audit: reads the cluster's own files, searches the temp folders, and removes disposable copies."""

from __future__ import annotations

import base64
import collections
import contextlib
import os
import pwd
import stat
import time
from typing import Any, Iterable, Iterator, Mapping

from ansible_collections.sprayguard.core.plugins.module_utils._audit import processes as audit_processes
from ansible_collections.sprayguard.core.plugins.module_utils._audit import rules
from ansible_collections.sprayguard.core.plugins.module_utils._audit.content import JOIN_TOKEN
from ansible_collections.sprayguard.core.plugins.module_utils._audit.paths import expand, is_optional, printable
from ansible_collections.sprayguard.core.plugins.module_utils._audit.reader import Reading, read
from ansible_collections.sprayguard.core.plugins.module_utils._audit.tokens import live_tokens
from ansible_collections.sprayguard.core.plugins.module_utils._audit.walk import File, remove, walk
from ansible_collections.sprayguard.core.plugins.module_utils._kube import leftovers
from ansible_collections.sprayguard.core.plugins.module_utils._kube.kubectl import KubectlError
from ansible_collections.sprayguard.core.plugins.module_utils._pki.fingerprint import fingerprint

MAX_FINDINGS = 5000  # and as many guesses, which count only if the cluster knows them
MAX_LISTED = 100  # skipped paths of each reason; all are counted
_CONFIG_DEPTH = 3
_AUTHORITIES = ("ca.crt", "front-proxy-ca.crt", "ca.pem")


class Scan:
    """`options` are those of the module tmp_audit_scan."""

    def __init__(self, options: Mapping[str, Any], check_mode: bool = False) -> None:
        rules.check_allowances(options["allow"])
        if options["max_size"] < 1 or not 0 <= options["max_depth"] <= 200:
            raise ValueError("tmp_audit_max_size must be positive, and tmp_audit_max_depth from 0 to 200.")
        self.options = options
        self.check_mode = check_mode
        self.roots = expand(options["paths"])
        self.findings: dict[str, dict[str, Any]] = {}
        self.candidates: list[tuple[File, Reading]] = []
        self.lasting: set[str] = set(options["known"])
        self.held: set[str] = set()
        self.authorities: set[bytes] = set()
        self.certificates: dict[bytes, None] = {}
        self.errors: list[str] = []
        self.skipped: list[dict[str, str]] = []
        self.skip_counts: collections.Counter[str] = collections.Counter()
        self.counts: collections.Counter[str] = collections.Counter()

    def run(self) -> dict[str, Any]:
        cluster = self._read_cluster() if self.options["config_dir"] else None
        self._search()
        if self.options["remove"] and self.candidates:
            self._read_originals()
            self._dispose()
        return {
            "paths": [printable(root) for root in self.roots],
            "files": self.counts["files"],
            "opaque": self.counts["opaque"],
            "findings": list(self.findings.values()),
            "certificates": _encoded(self.certificates),
            "skipped": self.skipped,
            "skipped_counts": dict(self.skip_counts),
            "errors": self.errors,
            "cluster": cluster,
        }

    def _read_cluster(self) -> dict[str, Any]:
        config_dir = os.path.realpath(self.options["config_dir"])
        cert_dir = os.path.realpath(self.options["cert_dir"] or f"{config_dir}/ssl")
        for root in dict.fromkeys([cert_dir, config_dir, *map(os.path.realpath, self.options["key_dirs"])]):
            try:
                for file, reading in self._read(root, _CONFIG_DEPTH):
                    if root != config_dir or not file.path.startswith(cert_dir + os.sep):
                        self._learn(file, reading)
                        kind = rules.config_kind(file, reading.content, root == cert_dir)
                        if kind and root in (cert_dir, config_dir):
                            self._add(file, reading, kind)
            except FileNotFoundError:
                pass
            except OSError:
                self._skip(root, "unreadable")
        cluster: dict[str, Any] = {
            "held": sorted(self.held),
            "lasting": sorted(self.lasting) if self.options["ask_api"] else [],
            "authorities": _encoded(self.authorities),
            "complete": not self.skip_counts["unreadable"],
            "tokens": None,
        }
        if self.options["ask_api"] and os.path.exists(f"{config_dir}/admin.conf"):
            try:
                cluster["tokens"] = live_tokens(self.options["bin_dir"], f"{config_dir}/admin.conf")
            except KubectlError as error:
                cluster["api_error"] = str(error)
        return cluster

    def _learn(self, file: File, reading: Reading) -> None:
        if not reading.content or leftovers.is_join_file(file.name) or rules.is_scratch(file):
            return
        self._note_lasting(file, reading)
        if len(file.parts) <= 2 and not file.name.endswith((".old", "~", ".bak", ".orig")):
            self.held.update(secret.fingerprint for secret in reading.content.secrets if secret.type != JOIN_TOKEN)
            if file.name in _AUTHORITIES:
                self.authorities.update(reading.content.certificates)

    def _note_lasting(self, file: File, reading: Reading) -> None:
        """A scratch file never vouches for another, or two copies would each be removed for the other's sake."""
        if reading.content and not rules.is_scratch(file):
            self.lasting.update(rules.pieces(reading.content))
            if not reading.cut and reading.content.kind != "etcd_snapshot":  # its digest may be of a part
                self.lasting.add(reading.digest)

    def _search(self) -> None:
        downloads = tuple(folder + os.sep for folder in expand(self.options["download_dirs"]))
        required = expand(path for path in self.options["paths"] if not is_optional(path))
        for root in self.roots:
            if os.path.islink(root) and os.path.realpath(root) in self.roots:
                continue
            try:
                for file, reading in self._read(root, self.options["max_depth"], downloads):
                    kind = rules.temp_kind(file, reading.content) if reading.content else None
                    if kind and self._add(file, reading, kind):
                        if file.status.st_uid in _our_users():
                            self._note_lasting(file, reading)
                        if self.findings[file.path]["action"] == "reported" and not self.findings[file.path]["guess"]:
                            self.candidates.append((file, reading))
            except FileNotFoundError:
                self._skip(root, "missing")
            except OSError as error:
                cause = "it is a link; list its target instead" if os.path.islink(root) else error.strerror
                self._skip(root, "unreadable")
                if root in required:
                    self.errors.append(f"{printable(root)} could not be searched: {cause}")

    def _read_originals(self) -> None:
        """These are only read, and only named by the operator or the defaults, so a link may lead to them."""
        for path in map(os.path.realpath, expand(self.options["originals"], strict=False)):
            folder, name = (path, None) if os.path.isdir(path) else os.path.split(path)
            with contextlib.suppress(OSError):
                for file, descriptor in walk(folder, 0, lambda *_: None):
                    if name in (None, file.name):
                        size = file.status.st_size
                        self._note_lasting(file, read(descriptor, file.name, size, self.options["max_size"]))

    def _read(self, root: str, depth: int, downloads: tuple[str, ...] = ()) -> Iterator[tuple[File, Reading]]:
        for file, descriptor in walk(root, depth, self._skip):
            self.counts["files"] += 1
            try:
                text_only = bool(downloads) and file.path.startswith(downloads)
                reading = read(descriptor, file.name, file.status.st_size, self.options["max_size"], text_only)
            except OSError:
                self._skip(file.path, "unreadable")
                continue
            self.counts["opaque"] += reading.opaque
            if reading.cut:
                self._skip(file.path, "size")
            yield file, reading

    def _skip(self, path: str, reason: str) -> None:
        self.skip_counts[reason] += 1
        if self.skip_counts[reason] <= MAX_LISTED:
            self.skipped.append({"path": printable(path), "reason": reason})

    def _add(self, file: File, reading: Reading, kind: str) -> bool:
        if file.path in self.findings:
            return False
        secrets, certificates = (reading.content.secrets, reading.content.certificates) if reading.content else ((), ())
        guess = bool(reading.content and kind == reading.content.kind and not any(item.sure for item in secrets))
        tally = "guesses" if guess else "findings"
        self.counts[tally] += 1
        if self.counts[tally] > MAX_FINDINGS:
            self._skip(file.path, f"too_many_{tally}")
            return False
        self.certificates.update(dict.fromkeys(certificates))
        one_secret = len({secret.fingerprint for secret in secrets}) == 1
        finding = {
            "host": self.options["host"],
            "path": printable(file.path),
            "kind": kind,
            "owner": _user_name(file.status.st_uid),
            "mode": f"{stat.S_IMODE(file.status.st_mode):04o}",
            "age_seconds": max(0, int(time.time() - file.status.st_mtime)),
            "fingerprint": secrets[0].fingerprint
            if one_secret
            else reading.digest or fingerprint(os.fsencode(file.path)),
            "secrets": [secret._asdict() for secret in secrets],
            "certificates": [fingerprint(der) for der in certificates],
            "identity": f"{file.status.st_dev}:{file.status.st_ino}:{file.status.st_ctime_ns}",
            "guess": guess,
        }
        reason = rules.allowed_because(finding, self.options["allow"])
        self.findings[file.path] = {**finding, "action": "allowed" if reason else "reported", "reason": reason or ""}
        return True

    def _dispose(self) -> None:
        disposable = []
        for file, reading in self.candidates:
            reason = rules.why_keep(file, reading, _our_users(), self.lasting, time.time())
            if reason:
                self.findings[file.path]["reason"] = reason
            else:
                disposable.append((file, self.findings[file.path]))
        for pause in (0, 0.5, 1.5):  # an interpreter that was just told to end may take a moment
            if disposable:
                time.sleep(pause)
                processes = audit_processes.snapshot()
                disposable = [pair for pair in disposable if self._still_used(*pair, processes)]

    def _still_used(self, file: File, finding: dict[str, Any], processes: list[audit_processes.Process] | None) -> bool:
        """Remove the file unless it is in use, and note the outcome."""
        if processes is None:
            finding["reason"] = "without /proc, nothing tells whether it is in use"
            return False
        user = audit_processes.user_of(file, processes, finding["kind"].startswith("python_client_"))
        if user is not None:
            finding["reason"] = f"it may be in use by process {user}"
            return True
        try:
            if self.check_mode or remove(file):
                finding.update(action="would_remove" if self.check_mode else "removed", reason="a disposable copy")
            else:
                finding["reason"] = "it changed during the audit"
        except FileNotFoundError:
            finding.update(action="removed", reason="it vanished during the audit")
        except OSError as error:
            finding["reason"] = f"it could not be removed: {error.strerror}"
        return False


def _our_users() -> set[int]:
    """This user, and the one that Ansible logged in as before sudo."""
    login = os.environ.get("SUDO_UID", "")
    return {os.geteuid(), *([int(login)] if login.isdigit() else [])}


def _user_name(uid: int) -> str:
    try:
        return pwd.getpwuid(uid).pw_name
    except KeyError:
        return str(uid)


def _encoded(certificates: Iterable[bytes]) -> list[str]:
    return sorted(base64.b64encode(der).decode() for der in certificates)
