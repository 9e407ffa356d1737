"""Serves a kube-bench that the user has put beside the lab, in the shape of its makers' release archive.

The lab does not build it: cis-1.12 came after the last version that could be had as a Go module.
"""

import hashlib
import os
import tarfile
from pathlib import Path

from lab.settings import HOME

FOLDER = Path(os.environ.get("LAB_KUBE_BENCH", HOME / "kube-bench"))  # holds the program and its cfg/
ARCHIVE = "kube-bench.tar.gz"


def identity() -> list[tuple[str, int, int]]:
    """Changes when the program or its checks do, so that the mirror is built again."""
    files = sorted(path for path in (FOLDER / "kube-bench", *FOLDER.glob("cfg/**/*")) if path.is_file())
    return [(str(path), path.stat().st_size, path.stat().st_mtime_ns) for path in files]


def add(files: Path, address: str) -> dict[str, str]:
    """Pack it into `files`. Return the variables that point compliance.yml at it; none if it is absent."""
    if not ((FOLDER / "kube-bench").is_file() and (FOLDER / "cfg").is_dir()):
        return {}
    with tarfile.open(files / ARCHIVE, "w:gz", compresslevel=1, dereference=True) as tar:
        for name in ("kube-bench", "cfg"):
            tar.add(FOLDER / name, name)
    return {
        "compliance_kube_bench_url": f"http://{address}/files/{ARCHIVE}",
        "compliance_kube_bench_checksum": "sha256:" + hashlib.sha256((files / ARCHIVE).read_bytes()).hexdigest(),
    }
