"""Programs built from their makers' Go modules."""

import json
import os
import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path

from lab import conda
from lab.cache import cached
from lab.settings import CACHE
from lab.shell import run

COMPILER = "go-nocgo=1.26.3"
VERSION_VARIABLES = ("version.Version", "pkg/version.Version", "cmd.KubeBenchVersion")
SCRATCH = CACHE / "go-scratch"  # the compiler, sources and objects: gigabytes, shared by the builds and then dropped


def go(*arguments: str | Path, cwd: Path) -> str:
    root = SCRATCH / "compiler" / "go"
    env = {"GOROOT": root, "GOPATH": SCRATCH, "GOMODCACHE": SCRATCH / "modules", "GOCACHE": SCRATCH / "objects"}
    settings = {"CGO_ENABLED": "0", "GOFLAGS": "-mod=mod -modcacherw -buildvcs=false", "GOWORK": "off"}
    return run(
        root / "bin" / "go", *arguments, cwd=cwd, env=os.environ | settings | {k: str(v) for k, v in env.items()}
    )


def download(module: str, version: str) -> Path:
    """A module's source, taking its repository's other modules as published rather than from folders beside it."""
    source = SCRATCH / "source"
    shutil.rmtree(source, ignore_errors=True)
    shutil.copytree(json.loads(go("mod", "download", "-json", f"{module}@v{version}", cwd=SCRATCH))["Dir"], source)
    for replacement in json.loads(go("mod", "edit", "-json", cwd=source)).get("Replace") or []:
        if replacement["New"]["Path"].startswith("../"):
            go("mod", "edit", f"-dropreplace={replacement['Old']['Path']}", cwd=source)
    return source


def build(
    module: str, version: str, packages: Mapping[str, str], without: Sequence[str] = (), folders: Sequence[str] = ()
) -> list[Path]:
    """Build each program from its package, leaving out the source files in `without`. Keep `folders` too."""

    def make(folder: Path) -> None:
        conda.install(SCRATCH / "compiler", [COMPILER])
        source = download(module, version)
        for path in without:
            (source / path).unlink()
        for name in folders:
            shutil.copytree(source / name, folder / name)
        stamps = " ".join(f"-X {module}/{variable}=v{version}" for variable in VERSION_VARIABLES)
        for name, package in packages.items():
            go("build", "-trimpath", f"-ldflags=-s -w {stamps}", "-o", folder / name, package, cwd=source)

    folder = cached(next(iter(packages)), (module, version, without), make)
    return [folder / name for name in (*packages, *folders)]


def drop_scratch() -> None:
    shutil.rmtree(SCRATCH, ignore_errors=True)
