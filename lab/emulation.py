"""`python -m lab.emulation FOLDER` gives the machines of vms/emulated a mirror, and writes their variables."""

import sys
from pathlib import Path

import yaml

from lab import box, mirror, services
from lab.settings import FILES, GATEWAY
from lab.shapes import SHAPES
from lab.shell import run

VERSIONS = SHAPES["default"].kubernetes


def build() -> Path:
    """All that needs an uplink. Returns the box."""
    mirror.build(VERSIONS)
    return box.build()


def serve(folder: Path) -> None:
    site, logs = mirror.build(VERSIONS), folder / "logs"
    logs.mkdir()
    run("ip", "address", "add", f"{GATEWAY}/32", "dev", "lo")
    services.start(site, logs)
    patience = yaml.safe_load((FILES / "emulated.yml").read_text())
    variables = {**services.variables(site), **patience, "kube_version": VERSIONS[0]}
    (folder / "variables.yml").write_text(yaml.safe_dump(variables))


if __name__ == "__main__":
    serve(Path(sys.argv[1]))
