"""The program that the two timers start."""

from __future__ import annotations

import sys

from ansible_collections.sprayguard.core.plugins.module_utils._backup.schedule import period, upkeep
from ansible_collections.sprayguard.core.plugins.module_utils._backup.schedule.settings import Settings
from ansible_collections.sprayguard.core.plugins.module_utils._host.errors import NodeError
from ansible_collections.sprayguard.core.plugins.module_utils._host.records import DamagedError

WORK = {"backup": period.serve, "upkeep": upkeep.run}


def main() -> str | None:
    """Returns the cause of a failure."""
    work, path = sys.argv[1:]
    try:
        WORK[work](Settings.load(path))
    except DamagedError as error:
        return f"{path} is damaged ({error}). Run backup.yml."
    except (NodeError, OSError) as error:
        return str(error)
    return None
