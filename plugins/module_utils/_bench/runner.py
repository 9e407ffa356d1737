"""Unpacks kube-bench into a private folder, runs it there, and takes the folder away again."""

from __future__ import annotations

import contextlib
import json
import os
import re
import shlex
import shutil
import signal
import tarfile
import tempfile
import threading
from pathlib import Path
from typing import Any, Iterator, Mapping, Sequence

from ansible_collections.sprayguard.core.plugins.module_utils._bench.config import BENCHMARK, TARGETS, ScanError
from ansible_collections.sprayguard.core.plugins.module_utils._bench.evidence import reduce
from ansible_collections.sprayguard.core.plugins.module_utils._host.programs import OverdueError, StartError, call

MEMBERS = ("kube-bench", *(f"cfg/{BENCHMARK}/{name}.yaml" for name in ("config", *TARGETS)))
OWN_SETTINGS = "cfg/config.yaml"  # kube-bench's, which only the unaided run reads
_NOEXEC = 8  # Linux's ST_NOEXEC, which PyPy's os lacks
_PATH = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin:/opt/bin"


class TooSlow(ScanError):
    pass


@contextlib.contextmanager
def exit_on_signals() -> Iterator[None]:
    """Let `finally` run when the connection drops or the module is told to stop."""

    def leave(number: int, __: object) -> None:
        raise SystemExit(128 + number)

    in_main = threading.current_thread() is threading.main_thread()
    before = {number: signal.signal(number, leave) for number in (signal.SIGTERM, signal.SIGHUP) if in_main}
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


@contextlib.contextmanager
def unpacked(archive: str, places: Sequence[str]) -> Iterator[Scanner]:
    """Use the first of `places` that may hold a program. Hardened hosts mount /tmp with noexec."""
    for place in places:
        if os.access(place, os.W_OK) and not os.statvfs(place).f_flag & _NOEXEC:
            break
    else:
        raise ScanError(f"none of {', '.join(places)} is writable and mounted without noexec")
    with tempfile.TemporaryDirectory(prefix="sprayguard-compliance-", dir=place) as folder:
        with tarfile.open(archive) as tar:
            for member in tar:
                name = os.path.normpath(member.name)
                source = tar.extractfile(member) if name in (*MEMBERS, OWN_SETTINGS) and member.isfile() else None
                if source:
                    Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
                    with open(Path(folder, name), "wb") as file:
                        shutil.copyfileobj(source, file)
        Path(folder, "kube-bench").chmod(0o700)
        yield Scanner(Path(folder))


class Scanner:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        (folder / "bin").mkdir()
        # With no kubectl or kubelet on its PATH, kube-bench runs the first `kubelet` that it finds on any disk.
        self.use_kubectl("false")

    def use_kubectl(self, *command: str) -> None:
        script = self.folder / "bin" / "kubectl"
        script.write_text(f'#!/bin/sh\nexec {shlex.join(command)} "$@"\n')
        script.chmod(0o700)

    def use_etcd(self, environment_file: str) -> None:
        """By itself, kube-bench finds etcd's environment only if exactly one process has that name."""
        path = self.folder / "cfg" / BENCHMARK / "etcd.yaml"
        command = json.dumps(f"cat {environment_file} | tr '\\0' '\\n'")
        audit = re.compile(r"^( +)audit: .*\n", re.MULTILINE)
        text = re.sub(r"(?m)^ +audit_env: .*\n", "", path.read_text(encoding="utf-8"))
        path.write_text(audit.sub(lambda line: f"{line[0]}{line[1]}audit_env: {command}\n", text), encoding="utf-8")

    def unaided(self, targets: Sequence[str], timeout: int) -> str:
        """What it prints with its own settings. Its remedies are left out, as they quote failed commands' output."""
        if not (self.folder / OWN_SETTINGS).exists():
            raise ScanError(f"kube-bench came without its {OWN_SETTINGS}")
        flags = ["--config-dir=cfg", f"--benchmark={BENCHMARK}", f"--targets={','.join(targets)}", "--noremediations"]
        return self._call(["run", *flags], timeout)

    def version(self) -> str:
        return self._call(["version"], 30).strip()[:40]

    def run(self, config: Mapping[str, Any], targets: Sequence[str], timeout: int, *flags: str) -> dict[str, Any]:
        (self.folder / "config.yaml").write_text(json.dumps(config))  # JSON is YAML too
        settings = ["--config=config.yaml", "--config-dir=cfg", f"--benchmark={BENCHMARK}", "--json"]
        output = self._call(["run", *settings, f"--targets={','.join(targets)}", *flags], timeout)
        try:
            groups = [group for section in json.loads(output)["Controls"] for group in section["tests"] or []]
            return {result["test_number"]: reduce(result) for group in groups for result in group["results"]}
        except (ValueError, LookupError, TypeError):
            raise ScanError("kube-bench did not print its JSON report") from None

    def _call(self, arguments: Sequence[str], timeout: int) -> str:
        home = str(self.folder)
        environment = {"PATH": f"{home}/bin:{_PATH}", "HOME": home, "TMPDIR": home, "LC_ALL": "C"}
        try:
            ended = call([f"{home}/kube-bench", *arguments], timeout, cwd=home, env=environment)
        except StartError as error:
            cause = str(error).rpartition(": ")[2]
            raise ScanError(f"kube-bench does not start: {cause}. Is it built for this machine?") from None
        except OverdueError:
            raise TooSlow(f"kube-bench did not finish within {timeout} s; raise compliance_timeout") from None
        if ended.status:
            last = ended.errors.strip().rpartition("\n")[2][:300]
            raise ScanError(f"kube-bench ended with status {ended.status}: {last}")
        return ended.output
