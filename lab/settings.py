"""Where the lab keeps things, and the addresses it uses."""

import os
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
FILES = ROOT / "lab" / "files"

NAME = "sprayguard-lab"  # of the network namespace; also the prefix of the nodes' namespaces and cgroups
HOME = Path(os.environ.get("LAB_DIR", f"/var/lib/{NAME}")).resolve()
CACHE = HOME / "cache"  # what `build` makes; kept
STATE = HOME / "state"  # the running lab; `down` removes it
LOGS = STATE / "logs"

SUBNET = "10.77.0"
GATEWAY = f"{SUBNET}.1"  # the controller, the mirror and DNS
MIRROR_PORT = 8080
