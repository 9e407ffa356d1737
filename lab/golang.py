"""Programs built from their makers' Go modules."""

import json
import os
import shutil
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from lab import conda
from lab.cache import cached
from lab.settings import CACHE
from lab.shell import run

COMPILER = "go-nocgo=1.26.3"
SCRATCH = CACHE / "go-scratch"  # the compiler, sources and objects: gigabytes, shared by the builds and then dropped
# No debug information and fewer garbage collections: the same programs in less time
SETTINGS = {
    "CGO_ENABLED": "0",
    "GOFLAGS": "-mod=mod -modcacherw -buildvcs=false -trimpath -gcflags=all=-dwarf=false",
    "GOGC": "400",
    "GOWORK": "off",
}


@dataclass(frozen=True)
class Module:
    path: str
    version: str
    programs: Mapping[str, str]  # by name, the package of each
    stamps: Mapping[str, str] = field(default_factory=dict)  # the variables that tell a program its version
    siblings: str = ""  # the version of the repository's other modules, where go.mod names none
    without: Sequence[str] = ()  # source files to leave out
    folders: Sequence[str] = ()  # source folders to keep beside the programs


def go(*arguments: str | Path, cwd: Path) -> str:
    root = SCRATCH / "compiler" / "go"
    env = {"GOROOT": root, "GOPATH": SCRATCH, "GOMODCACHE": SCRATCH / "modules", "GOCACHE": SCRATCH / "objects"}
    return run(
        root / "bin" / "go", *arguments, cwd=cwd, env=os.environ | SETTINGS | {k: str(v) for k, v in env.items()}
    )


def download(module: Module) -> Path:
    """A module's source, taking its repository's other modules as published rather than from folders beside it."""
    source = SCRATCH / "source"
    shutil.rmtree(source, ignore_errors=True)
    fetched = go("mod", "download", "-json", f"{module.path}@v{module.version}", cwd=SCRATCH)
    shutil.copytree(json.loads(fetched)["Dir"], source)
    for replacement in json.loads(go("mod", "edit", "-json", cwd=source)).get("Replace") or []:
        name, folder = replacement["Old"]["Path"], replacement["New"]["Path"]
        if module.siblings and folder.startswith("./"):
            go("mod", "edit", f"-replace={name}={name}@v{module.siblings}", cwd=source)
        elif folder.startswith("../"):
            go("mod", "edit", f"-dropreplace={name}", cwd=source)
    return source


def build(module: Module) -> list[Path]:
    def make(folder: Path) -> None:
        conda.install(SCRATCH / "compiler", [COMPILER])
        source = download(module)
        for path in module.without:
            (source / path).unlink()
        for name in module.folders:
            shutil.copytree(source / name, folder / name)
        stamps = " ".join(f"-X {variable}={value}" for variable, value in module.stamps.items())
        for name, package in module.programs.items():
            go("build", f"-ldflags=-s -w {stamps}", "-o", folder / name, package, cwd=source)

    folder = cached(next(iter(module.programs)), module, make)
    return [folder / name for name in (*module.programs, *module.folders)]


def drop_scratch() -> None:
    shutil.rmtree(SCRATCH, ignore_errors=True)
