"""`backup_remote`, through rclone. A backup counts there once its label is there, and the label goes up last."""

from __future__ import annotations

import json
import os
import re
import tempfile
from dataclasses import dataclass, field
from typing import Mapping

from ansible_collections.sprayguard.core.plugins.module_utils._backup import labels, retention
from ansible_collections.sprayguard.core.plugins.module_utils._host.errors import NodeError
from ansible_collections.sprayguard.core.plugins.module_utils._host.files import sha256
from ansible_collections.sprayguard.core.plugins.module_utils._host.programs import call

ALIAS = "sprayguard_destination"  # rclone's name for the destination, which may itself hold a password
DESTINATION = f"RCLONE_CONFIG_{ALIAS.upper()}_REMOTE"
TRANSFER_SECONDS, LIST_SECONDS = 6 * 3600, 600
# Nothing is renamed and no bucket is made, as the credentials may be for writing alone.
_FLAGS = ("--inplace", "--s3-no-check-bucket", "--retries=1", "--low-level-retries=2", "--contimeout=15s", "--quiet")
_SECRET = re.compile("KEY|PASS|SECRET|TOKEN|SAS_URL|CREDENTIALS")


@dataclass(frozen=True)
class Remote:
    """`environment` holds the destination and rclone's settings, so that none is on a command line."""

    program: str
    environment: Mapping[str, str] = field(repr=False)

    def _run(self, *args: str, timeout: int = LIST_SECONDS) -> str:
        destination = self.environment[DESTINATION]
        if destination.startswith("/") and not os.path.isdir(destination):  # rclone would make it, on the wrong disk
            raise NodeError(f"the folder {destination} does not exist. Mount it, or make it")
        environment = {**os.environ, **self.environment, f"RCLONE_CONFIG_{ALIAS.upper()}_TYPE": "alias"}
        ended = call([self.program, *_FLAGS, *args], timeout, env=environment)
        if ended.status == 3 and args[0] == "lsjson":  # no such folder yet
            return "[]"
        if ended.status:
            raise NodeError(f"rclone {args[0]}: {self._censored(ended.errors.strip().rpartition(chr(10))[2])[-400:]}")
        return ended.output

    def _censored(self, line: str) -> str:
        secrets = [value for name, value in self.environment.items() if _SECRET.search(name)]
        secrets += re.findall(r"""=("[^"]*"|'[^']*'|[^,:]*)""", self.environment[DESTINATION])
        for secret in sorted(filter(None, (secret.strip("\"'") for secret in secrets)), key=len, reverse=True):
            line = line.replace(secret, "***")
        return re.sub(r"^[\d/]+ [\d:]+ \w+ *: ", "", line)

    def sizes(self) -> dict[str, int]:
        listed = json.loads(self._run("lsjson", "--files-only", "--no-modtime", "--no-mimetype", f"{ALIAS}:"))
        return {item["Name"]: item["Size"] for item in listed}

    def backups(self, scratch: str) -> dict[str, labels.Label]:
        """Those that have a label and its size."""
        if not (sizes := self.sizes()):
            return {}
        with tempfile.TemporaryDirectory(dir=scratch) as folder:
            self._run("copy", f"--include=/*{labels.SUFFIX}", "--max-depth=1", "--max-size=1M", f"{ALIAS}:", folder)
            found = labels.in_folder(folder)
        return {
            name: label for name, label in found.items() if name in sizes and label.get("size") in (None, sizes[name])
        }

    def upload(self, path: str) -> None:
        """The backup at `path`, and then its label. Each is read back."""
        for source, wanted in ((path, labels.read(path)["sha256"]), (labels.beside(path), sha256(labels.beside(path)))):
            target = f"{ALIAS}:{os.path.basename(source)}"
            self._run("copyto", "--no-check-dest", source, target, timeout=TRANSFER_SECONDS)
            if self._run("hashsum", "sha256", "--download", target, timeout=TRANSFER_SECONDS)[:64] != wanted:
                raise NodeError(f"{os.path.basename(source)} came back other than it was made")

    def download(self, name: str, path: str) -> None:
        self._run("copyto", f"{ALIAS}:{name}", path, timeout=TRANSFER_SECONDS)

    def prune(self, new: labels.Label, policy: retention.Policy, scratch: str) -> list[str]:
        """After `new` has been uploaded. Returns what went."""
        old = retention.expired(self.backups(scratch), new, policy) if policy.newest else []
        for name in old:
            for part in (name, labels.beside(name)):
                self._run("deletefile", f"{ALIAS}:{part}")
        return old
