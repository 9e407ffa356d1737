"""Gets the scanner onto the controller, once a run for each source, and checks it."""

from __future__ import annotations

import fcntl
import hashlib
import http.client
import os
import re
import shutil
import tarfile
from collections.abc import Callable
from pathlib import Path
from urllib.parse import urlsplit

from ansible.module_utils.urls import ConnectionError as UrlError
from ansible.module_utils.urls import open_url
from ansible_collections.sprayguard.core.plugins.module_utils._bench.config import BENCHMARK
from ansible_collections.sprayguard.core.plugins.module_utils._bench.runner import MEMBERS

VERSION = "0.15.6"
URL = "https://github.com/aquasecurity/kube-bench/releases/download/v{version}/kube-bench_{version}_linux_{arch}.tar.gz"
CHECKSUMS = {
    "amd64": "783882d23a13837ffd9d2a3dc713d86bed121802f51c93465f47add4dae9eb23",
    "arm64": "69a3870f5ce3578429de8d5d771b7703a062eec64b8d7e6d014b15350fcb4a35",
}
ARCHITECTURES = {"x86_64": "amd64", "aarch64": "arm64", "armv7l": "armv7"}
PACKAGED_CFG = Path("/etc/kube-bench")  # where its .deb and .rpm put cfg/


class ReleaseError(Exception):
    pass


def obtain(folder: Path, machine: str, url: str, checksum: str, binary: str) -> dict[str, str]:
    """The archive for a node whose `uname -m` is `machine`: its `path` in `folder`, `source` and `sha256`."""
    if binary:
        program = Path(binary).expanduser().absolute()
        wanted = _digest(checksum) if checksum else ""
        path = _once(folder, f"{program} {wanted}", lambda path: _pack(program, wanted, path))
        return {"path": str(path), "source": str(program), "sha256": _sha256(program)}
    arch = ARCHITECTURES.get(machine, machine)
    source = (url or URL).replace("{version}", VERSION).replace("{arch}", arch)
    if not checksum and arch not in CHECKSUMS:
        raise ReleaseError(f"no checksum is pinned for {arch}; set compliance_kube_bench_checksum")
    wanted = _digest(checksum or CHECKSUMS[arch])
    path = _once(folder, f"{source} {wanted}", lambda path: _download(source, wanted, path))
    return {"path": str(path), "source": _public(source), "sha256": wanted}


def _once(folder: Path, key: str, make: Callable[[Path], None]) -> Path:
    """Ansible's workers share one result, also a failure: else each node would wait for a dead mirror in turn."""
    path = folder / f"kube-bench-{hashlib.sha256(key.encode()).hexdigest()[:16]}"
    with path.with_suffix(".outcome").open("a+") as outcome:
        fcntl.flock(outcome, fcntl.LOCK_EX)
        outcome.seek(0)
        said = outcome.read()
        if not said:
            try:
                make(path)
                _require_members(path)
                said = "ok"
            except ReleaseError as error:
                said = str(error)
            outcome.write(said)
    if said != "ok":
        raise ReleaseError(said)
    return path


def _download(source: str, wanted: str, path: Path) -> None:
    try:
        if "://" in source:
            with open_url(source, timeout=30) as response, path.open("wb") as file:
                shutil.copyfileobj(response, file)
        else:
            shutil.copyfile(os.path.expanduser(source), path)
    except (OSError, ValueError, UrlError, http.client.HTTPException) as error:
        cause = str(error) if isinstance(error, OSError) else type(error).__name__  # the others quote the URL
        raise ReleaseError(
            f"the controller cannot get {_public(source)}: {cause}. "
            "Set compliance_kube_bench_url to a mirror or a file, or set compliance_kube_bench_binary"
        ) from None
    _require_digest(path, wanted, _public(source))


def _pack(program: Path, wanted: str, path: Path) -> None:
    homes = [program.parent, program.resolve().parent, PACKAGED_CFG]
    home = next((home for home in homes if (home / "cfg" / BENCHMARK).is_dir()), None)
    if not program.is_file():
        raise ReleaseError(f"compliance_kube_bench_binary: the controller has no file {program}")
    if not home:
        raise ReleaseError(f"there is no cfg/{BENCHMARK} beside {program} or in {PACKAGED_CFG}; use version {VERSION}")
    try:
        if wanted:
            _require_digest(program, wanted, str(program))
        with tarfile.open(path, "w:gz", compresslevel=1, dereference=True) as tar:
            for name in MEMBERS:
                tar.add(program if name == "kube-bench" else home / name, name)
    except OSError as error:
        raise ReleaseError(f"compliance_kube_bench_binary: {error}") from None


def _require_members(path: Path) -> None:
    try:
        with tarfile.open(path) as tar:
            present = {os.path.normpath(member.name) for member in tar if member.isfile()}
    except (tarfile.TarError, EOFError):
        raise ReleaseError("compliance_kube_bench_url must name a .tar.gz like kube-bench's releases") from None
    if absent := [name for name in MEMBERS if name not in present]:
        raise ReleaseError(f"kube-bench's archive has no {absent[0]}; use version {VERSION}")


def _require_digest(path: Path, wanted: str, name: str) -> None:
    if (found := _sha256(path)) != wanted:
        raise ReleaseError(
            f"{name} has SHA-256 {found}, not {wanted}, so it was not run. "
            "If it is meant to differ from the pinned release, set compliance_kube_bench_checksum"
        )


def _digest(checksum: str) -> str:
    digest = checksum.strip().lower().removeprefix("sha256:")
    if not re.fullmatch(r"[0-9a-f]{64}", digest):
        raise ReleaseError("compliance_kube_bench_checksum must be sha256: and 64 hexadecimal digits")
    return digest


def _sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _public(source: str) -> str:
    """A mirror's URL may hold a password or a signature."""
    if "://" not in source:
        return source
    parts = urlsplit(source)
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}"
