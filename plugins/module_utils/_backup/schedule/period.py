"""What every host does when the timer fires: see to it that this period has its one backup."""

from __future__ import annotations

import calendar
import contextlib
import json
import os
import re
import shutil
import tarfile
import time
from typing import Any, Iterator, Mapping

from ansible_collections.sprayguard.core.plugins.module_utils._backup.schedule import board, maker, sealing, share
from ansible_collections.sprayguard.core.plugins.module_utils._backup.schedule.settings import (
    UPKEEP,
    VERSION,
    Order,
    Settings,
)
from ansible_collections.sprayguard.core.plugins.module_utils._host.errors import NodeError
from ansible_collections.sprayguard.core.plugins.module_utils._host.files import read, write_file
from ansible_collections.sprayguard.core.plugins.module_utils._host.programs import call

ATTEMPT = "attempt.json"
LOOK_SECONDS, RETRY_SECONDS = 2, 60  # after a failure, another control plane gets its turn first
CLOCK_SKEW = 600
FAULTS = (NodeError, OSError, tarfile.TarError)


def next_time(expression: str) -> tuple[str, int]:
    """The expression with its zone, which is UTC unless it names one, and when it next comes round."""
    for zoned in (f"{expression} UTC", expression):
        ended = call(["systemd-analyze", "calendar", "--", zoned], 30, env={**os.environ, "TZ": "UTC", "LC_ALL": "C"})
        if found := re.search(r"Next elapse: \w+ (\S+ \S+)", ended.output):
            return zoned, calendar.timegm(time.strptime(found[1], "%Y-%m-%d %H:%M:%S"))
    raise NodeError(Order.NO_TIME.format(expression))


def is_due(done: Mapping[str, Any], order: Order, now: float) -> bool:
    """A note from a host whose clock ran far ahead must not hold the others up."""
    return done.get("order") != order.name or not done["time"] - CLOCK_SKEW <= now < done["next"]


@contextlib.contextmanager
def _staging(settings: Settings) -> Iterator[None]:
    shutil.rmtree(settings.staging, ignore_errors=True)
    os.makedirs(settings.staging, mode=0o700)
    try:
        yield
    finally:
        shutil.rmtree(settings.staging)


def _answer(settings: Settings, notes: board.Board, claim: Mapping[str, str]) -> None:
    host, path = settings.layout.host, f"{settings.staging}/part"
    try:
        entry, files = share.take(settings)
        with _staging(settings):
            with sealing.encrypting(settings.bin_dir, [claim["key"]], path, "--armor") as plain:
                plain.write(files)
            text = read(path) or ""
    except FAULTS as error:
        entry, text = {"busy" if isinstance(error, share.BusyError) else "error": str(error)}, ""
    notes.send(host, claim["lease"], entry, text)


def _make(settings: Settings, notes: board.Board) -> None:
    key, order = sealing.OneTimeKey(settings.bin_dir), settings.order
    with notes.claimed({"host": settings.layout.host, "key": key.public}) as lease:
        if lease and is_due(notes.state().get(board.DONE, {}), order, time.time()):
            now, following = time.time(), next_time(order.calendar)[1]
            with _staging(settings):
                print(f"Wrote and read back {maker.make(settings, notes, key, lease, following)}")
            notes.note(board.DONE, {"order": order.name, "time": now, "next": following})
            _tell(settings, "")
            call(["systemctl", "start", "--no-block", UPKEEP], 60)


def _tell(settings: Settings, error: str) -> None:
    """To the journal and to verify, once for each cause."""
    path, text = f"{settings.folder}/{ATTEMPT}", json.dumps({"version": VERSION, "error": error})
    with contextlib.suppress(OSError):  # the disk may be full
        if read(path) != text:
            print(f"No backup yet: {error}" if error else "This period has its backup.")
            write_file(path, text)


def serve(settings: Settings) -> None:
    """Returns only once the period has its backup. Until then this host answers each claim, or makes one."""
    host, resting_until = settings.layout.host, 0.0
    shutil.rmtree(settings.staging, ignore_errors=True)  # after a power cut
    while True:
        try:
            notes = board.Board(settings)
            state = notes.state()
            if not is_due(state.get(board.DONE, {}), settings.order, time.time()):
                return _tell(settings, "")
            if board.CLAIM in state:
                if board.SENT + host not in state and state[board.CLAIM]["host"] != host:
                    _answer(settings, notes, state[board.CLAIM])
            elif settings.layout.is_control_plane and time.monotonic() > resting_until:
                share.require_calm(settings)
                resting_until = time.monotonic() + RETRY_SECONDS
                _make(settings, notes)
                resting_until = 0
        except FAULTS as error:
            _tell(settings, str(error))
        time.sleep(LOOK_SECONDS)
