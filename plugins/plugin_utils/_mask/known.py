"""A search for any number of values at once, in a time that depends on the text alone."""

from __future__ import annotations

from collections.abc import Iterator

from ansible_collections.sprayguard.core.plugins.plugin_utils._mask.shapes import SHORTEST

STRIDE = 3
GRAM = SHORTEST - STRIDE + 1  # so that wherever a value stands, one whole gram of its start lies on the stride


class Known:
    """Two threads share one, and workers fork from under it, so it takes no lock and iterates only over snapshots."""

    def __init__(self) -> None:
        self.labels: dict[str, str] = {}
        self._places: dict[str, set[tuple[int, int]]] = {}  # by gram: its offset in a value, and the size of that head
        self._lengths: dict[str, set[int]] = {}  # by head, which is at least the first half of a value

    def add(self, value: str, label: str) -> None:
        size = max(SHORTEST, 1 << (len(value).bit_length() - 1))
        self.labels.setdefault(value, label)
        self._lengths.setdefault(value[:size], set()).add(len(value))
        for offset in range(STRIDE):
            self._places.setdefault(value[offset : offset + GRAM], set()).add((offset, size))

    def replace(self, text: str) -> str:
        """Values that overlap give way to one label."""
        parts, done = [], 0
        for start, end in sorted(self._spans(text), key=lambda span: (span[0], -span[1])):
            if start >= done:
                parts += [text[done:start], self.labels[text[start:end]]]
            done = max(done, end)
        return "".join([*parts, text[done:]]) if parts else text

    def _spans(self, text: str) -> Iterator[tuple[int, int]]:
        places = self._places
        for at in [at for at in range(0, len(text), STRIDE) if text[at : at + GRAM] in places] if places else ():
            for offset, size in tuple(places[text[at : at + GRAM]]):
                start = at - offset
                for length in tuple(self._lengths.get(text[start : start + size], ())) if start >= 0 else ():
                    if start + length <= len(text) and text[start : start + length] in self.labels:
                        yield start, start + length
