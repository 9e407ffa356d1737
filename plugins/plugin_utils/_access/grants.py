"""The cluster's record of who has access.

A certificate cannot be taken back. So rights are never bound to a person's name, but to a group that is made up for
one grant and never used again. Only the record says which that is: a namespace's admin could forge a binding.
"""

from __future__ import annotations

import json
import re
import secrets
from collections.abc import Iterable
from dataclasses import dataclass

from ansible_collections.sprayguard.core.plugins.module_utils._access.api import RECORD
from ansible_collections.sprayguard.core.plugins.module_utils._host import records
from ansible_collections.sprayguard.core.plugins.plugin_utils._access.people import NAME
from ansible_collections.sprayguard.core.plugins.plugin_utils._verdict import RefusalError

VERSION = 1
GROUP = re.compile(r"sprayguard:access:[0-9a-f]{24}")


@dataclass(frozen=True)
class Grant:
    name: str
    group: str
    until: int = 0  # when the last of its certificates expires
    is_ended: bool = False

    @property
    def is_sound(self) -> bool:
        return bool(NAME.fullmatch(self.name) and GROUP.fullmatch(self.group) and 0 <= self.until < 2**36)


def new_group() -> str:
    return f"sprayguard:access:{secrets.token_hex(12)}"


def text(grants: Iterable[Grant]) -> str:
    return json.dumps({"version": VERSION, "grants": list(map(vars, grants))})


def read(stored: str) -> list[Grant]:
    where = f"The ConfigMap kube-system/{RECORD}"
    try:
        record = records.parse(stored, VERSION, grants=list)
        if record["version"] > VERSION:
            raise RefusalError(f"{where} is from a later Sprayguard. Use that release.")
        grants = [Grant(**entry) for entry in record["grants"]]
        if not all(grant.is_sound for grant in grants):
            raise ValueError
    except (ValueError, TypeError) as error:
        raise RefusalError(
            f"{where} {records.damage(error)}. Delete it and run this again: everyone then gets a new file."
        ) from None
    return grants
