"""Gets the scanner onto the controller, once a run for each source, and checks it."""

from __future__ import annotations

import fcntl
import hashlib
import os
import tarfile
from collections.abc import Callable
from pathlib import Path

from ansible_collections.sprayguard.core.plugins.module_utils._bench.config import BENCHMARK
from ansible_collections.sprayguard.core.plugins.module_utils._bench.runner import MEMBERS, OWN_SETTINGS
from ansible_collections.sprayguard.core.plugins.module_utils._host.files import sha256
from ansible_collections.sprayguard.core.plugins.plugin_utils._downloads import (
    ARCHITECTURES,
    DownloadError,
    digest,
    download,
    public,
    require_digest,
)

VERSION = "0.15.6"
URL = "https://github.com/aquasecurity/kube-bench/releases/download/v{version}/kube-bench_{version}_linux_{arch}.tar.gz"
CHECKSUMS = {
    "amd64": "783882d23a13837ffd9d2a3dc713d86bed121802f51c93465f47add4dae9eb23",
    "arm64": "69a3870f5ce3578429de8d5d771b7703a062eec64b8d7e6d014b15350fcb4a35",
}
CHECKSUM = "compliance_kube_bench_checksum"
PACKAGED_CFG = Path("/etc/kube-bench")  # where its .deb and .rpm put cfg/


def obtain(folder: Path, machine: str, url: str, checksum: str, binary: str) -> dict[str, str]:
    """The archive for a node whose `uname -m` is `machine`: its `path` in `folder`, `source` and `sha256`."""
    if binary:
        program = Path(binary).expanduser().absolute()
        wanted = digest(checksum, CHECKSUM) if checksum else ""
        path = _once(folder, f"{program} {wanted}", lambda path: _pack(program, wanted, path))
        return {"path": str(path), "source": str(program), "sha256": sha256(program)}
    arch = ARCHITECTURES.get(machine, machine)
    source = (url or URL).replace("{version}", VERSION).replace("{arch}", arch)
    if not checksum and arch not in CHECKSUMS:
        raise DownloadError(f"no checksum is pinned for {arch}; set compliance_kube_bench_checksum")
    wanted = digest(checksum or CHECKSUMS[arch], CHECKSUM)
    path = _once(folder, f"{source} {wanted}", lambda path: _download(source, wanted, path))
    return {"path": str(path), "source": public(source), "sha256": wanted}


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
            except DownloadError as error:
                said = str(error)
            outcome.write(said)
    if said != "ok":
        raise DownloadError(said)
    return path


def _download(source: str, wanted: str, path: Path) -> None:
    download(source, path, "Set compliance_kube_bench_url to a mirror or a file, or set compliance_kube_bench_binary")
    require_digest(path, wanted, public(source), CHECKSUM)


def _pack(program: Path, wanted: str, path: Path) -> None:
    homes = [program.parent, program.resolve().parent, PACKAGED_CFG]
    home = next((home for home in homes if (home / "cfg" / BENCHMARK).is_dir()), None)
    if not program.is_file():
        raise DownloadError(f"compliance_kube_bench_binary: the controller has no file {program}")
    if not home:
        raise DownloadError(f"there is no cfg/{BENCHMARK} beside {program} or in {PACKAGED_CFG}; use version {VERSION}")
    try:
        if wanted:
            require_digest(program, wanted, str(program), CHECKSUM)
        with tarfile.open(path, "w:gz", compresslevel=1, dereference=True) as tar:
            for name in MEMBERS:
                tar.add(program if name == "kube-bench" else home / name, name)
            if (home / OWN_SETTINGS).is_file():
                tar.add(home / OWN_SETTINGS, OWN_SETTINGS)
    except OSError as error:
        raise DownloadError(f"compliance_kube_bench_binary: {error}") from None


def _require_members(path: Path) -> None:
    try:
        with tarfile.open(path) as tar:
            present = {os.path.normpath(member.name) for member in tar if member.isfile()}
    except (tarfile.TarError, EOFError):
        raise DownloadError("compliance_kube_bench_url must name a .tar.gz like kube-bench's releases") from None
    if absent := [name for name in MEMBERS if name not in present]:
        raise DownloadError(f"kube-bench's archive has no {absent[0]}; use version {VERSION}")
