"""A terminal with one line at its foot that is redrawn."""

from __future__ import annotations

import contextlib
import os
import sys
import threading
import time
from collections.abc import Callable, Iterator

COLOURS = {"green": 32, "red": 31, "yellow": 33}
_ERASE = "\r\x1b[K"


def painted(text: str, colour: str) -> str:
    is_plain = os.environ.get("NO_COLOR") or os.environ.get("ANSIBLE_NOCOLOR") or not sys.stdout.isatty()
    return text if is_plain else f"\x1b[{COLOURS[colour]}m{text}\x1b[0m"


class Screen:
    """It writes past Python's buffer, whose lock a worker must not inherit as taken."""

    def __init__(self, status: Callable[[], str]) -> None:
        self._status, self._lock, self._is_drawn = status, threading.RLock(), False
        threading.Thread(target=self._tick, daemon=True).start()

    @contextlib.contextmanager
    def cleared(self) -> Iterator[None]:
        """For text that stays."""
        with self._lock:
            self._draw("")
            yield
            sys.stdout.flush()

    def _tick(self) -> None:
        while True:
            time.sleep(0.25)
            with self._lock, contextlib.suppress(OSError):
                self._draw(self._status()[: (os.get_terminal_size(1).columns or 80) - 1])

    def _draw(self, text: str) -> None:
        if text or self._is_drawn:
            os.write(1, (_ERASE + text).encode())
        self._is_drawn = bool(text)
