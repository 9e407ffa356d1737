"""What a node keeps during a rotation: the record, and both forms of each credential. So any controller can go on."""

from __future__ import annotations

import glob
import hashlib
import json
import os
import shutil
from dataclasses import dataclass
from typing import Iterable, Mapping

from ansible_collections.sprayguard.core.plugins.module_utils._host import records
from ansible_collections.sprayguard.core.plugins.module_utils._host.errors import NodeError
from ansible_collections.sprayguard.core.plugins.module_utils._host.files import put, read, write_file
from ansible_collections.sprayguard.core.plugins.module_utils._layout import NodeLayout
from ansible_collections.sprayguard.core.plugins.module_utils._pki import lineage, pem
from ansible_collections.sprayguard.core.plugins.module_utils._trust.model import VERSION, Pair, Record


@dataclass(frozen=True)
class Kit:
    layout: NodeLayout
    job: str

    @property
    def path(self) -> str:
        return self.layout.record(self.job)

    def record(self) -> Record | None:
        try:
            stored = records.load(self.path, VERSION, id=str, level=int, authorities=dict)
            if stored and stored["version"] != VERSION:
                raise NodeError(f"{self.path} is from a later Sprayguard. Finish with that release")
            return Record.of(stored) if stored else None
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            raise NodeError(f"{self.path} {records.damage(error)}. Copy it from another host") from None

    def required(self) -> Record:
        if not (record := self.record()):
            raise NodeError(f"{self.path} is gone. Run this again")
        return record

    def pairs(self) -> dict[str, Pair]:
        """By the path to which .old and .new are added."""
        found = {}
        for path in sorted(glob.glob(f"{glob.escape(self.layout.kit_dir)}/*.new")):
            stem = os.path.splitext(path)[0]
            authority, level, __ = os.path.basename(stem).split("-")
            found[stem] = Pair(authority, int(level), read(f"{stem}.old") or "", read(path) or "")
            if not (pem.blocks(found[stem].old) and pem.blocks(found[stem].new)):
                raise NodeError(f"{stem}.old or {path} is damaged. Delete both, and run this again")
        return found

    def fill(self, record: Record, pairs: Iterable[Pair], keys: Mapping[bytes, pem.Block], known: list[str]) -> None:
        """A pair comes with the key of the form that is not in use. The other is among `keys`, this node's own."""

        def whole(text: str) -> str:
            public, *private = pem.blocks(text)
            return text if private or public.key not in keys else text + keys[public.key or b""].text

        own = self.record()
        if not own or own.id != record.id:
            self.remove()
        for pair in pairs:
            name = hashlib.sha256(pem.blocks(pair.old)[0].der).hexdigest()[:16]
            stem = f"{self.layout.kit_dir}/{pair.authority}-{pair.level}-{name}"
            write_file(f"{stem}.old", whole(pair.old))
            write_file(f"{stem}.new", whole(pair.new))
        write_file(self.layout.lineage, lineage.text([*lineage.names(read(self.layout.lineage) or ""), *known]))
        if not own or own.id != record.id:
            write_file(self.path, json.dumps(record.stored()))
        os.sync()

    def remove(self) -> None:
        shutil.rmtree(self.layout.kit_dir, ignore_errors=True)
        put(self.path, None)
