"""The mirror and the name server, which are all that a node finds outside the cluster."""

import json
import sys
from pathlib import Path
from typing import Any

import yaml

from lab import mirror, programs
from lab.settings import FILES, GATEWAY, ROOT
from lab.shell import spawn


def start(site: Path, logs: Path, *prefix: str) -> None:
    """`prefix` leads into the network namespace that has the gateway's address."""
    spawn("mirror", *prefix, sys.executable, "-B", "-m", "lab.server", site, cwd=ROOT, logs=logs)
    corefile = logs.parent / "Corefile"
    corefile.write_text(f".:53 {{\n bind {GATEWAY}\n template ANY ANY {{\n  rcode NXDOMAIN\n }}\n}}\n")
    spawn("dns", *prefix, programs.runtime() / "bin" / "coredns", "-conf", corefile, logs=logs)


def variables(site: Path) -> dict[str, Any]:
    """Those that point Kubespray at them."""
    return {
        **yaml.safe_load((FILES / "offline.yml").read_text()),
        **json.loads((site / mirror.VARIABLES).read_text()),
        "upstream_dns_servers": [GATEWAY],
    }
