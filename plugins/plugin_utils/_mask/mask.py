"""Replaces secrets with fingerprints, in text and in task results. It returns copies and never changes its input.

Two threads call one Mask, and workers fork from under it, so it takes no lock and iterates only over snapshots.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from typing import Any

from ansible_collections.sprayguard.core.plugins.module_utils._pki.fingerprint import fingerprint
from ansible_collections.sprayguard.core.plugins.plugin_utils._mask import manifests, shapes
from ansible_collections.sprayguard.core.plugins.plugin_utils._mask.forms import forms
from ansible_collections.sprayguard.core.plugins.plugin_utils._mask.known import Known

LAYERS = 3  # of base64. The encryption key has two in a slurped file.
GUESSABLE_BELOW = 16  # A fingerprint would let a reader try passwords against it.
CACHED_TEXTS, CACHED_LENGTH = 20000, 2000


def label(secret: str) -> str:
    if len(secret) < GUESSABLE_BELOW:
        return "<masked short value>"
    return f"<masked {fingerprint(secret.encode(errors='replace'))}>"


class Mask:
    def __init__(self) -> None:
        self._known = Known()  # Searched for in all text.
        self._pieces: dict[str, str] = {}  # Lines of keys, halves of tokens: looked up only where they stand alone.
        self._cache: dict[str, str] = {}
        self._lessons = 0

    def knows(self, secret: str) -> bool:
        return secret.strip() in self._known.labels

    def learn(self, secret: str) -> None:
        """Hide this value from now on, also escaped or encoded."""
        secret = secret.strip()
        if len(secret) < shapes.SHORTEST or self.knows(secret):
            return
        if len(secret) == 23 and shapes.JOIN_TOKEN.search(secret):
            self.text(secret)
            return
        inner = shapes.decode(secret).decode("latin-1").strip()
        if inner.isascii() and inner.isprintable() and shapes.looks_random(inner):
            self.learn(inner)
        name = self._known.labels.get(inner) or label(secret)
        for form in forms(secret):
            self._known.add(form, name)
        self._forget_answers()

    def text(self, text: str) -> str:
        if len(text) < shapes.SHORTEST:
            return self._pieces.get(text, text)
        cache = self._cache
        if (masked := cache.get(text)) is None:
            if manifests.is_mentioned(text):
                self._study(text)
            lessons = self._lessons
            masked = self._mask(text, LAYERS)
            if lessons != self._lessons:  # What its end taught may also stand at its start.
                masked = self._mask(text, LAYERS)
            if len(text) <= CACHED_LENGTH:
                if len(cache) >= CACHED_TEXTS:
                    cache.clear()
                cache[text] = masked
        return text if masked == text else masked

    def data(self, data: Any) -> Any:
        self._study(data)
        lessons = self._lessons
        masked = self._walk(data)
        return masked if lessons == self._lessons else self._walk(data)

    def _study(self, data: Any) -> None:
        """Learn all Secrets before anything is masked, so that one pass will do."""
        for part, name, value in manifests.entries(data):
            if self.knows(value) or not shapes.could_be_secret(value):
                continue
            is_named = shapes.is_secret_name(name)
            if is_named and part == "data":
                self.learn(shapes.decode(value).decode(errors="replace"))
            if is_named or shapes.looks_random(value) or (part == "data" and len(value) >= 8):
                self.learn(value)
            if len(value) > 100:  # It may hold a key, whose lines are then known too.
                self._mask(shapes.decode(value).decode("latin-1") if part == "data" else value, LAYERS - 1)

    def _forget_answers(self) -> None:
        self._lessons += 1
        self._cache = {}

    def _learn_pieces(self, pieces: list[str], name: str) -> None:
        if new := [piece for piece in pieces if len(piece) >= 4 and piece not in self._pieces]:
            self._pieces.update(dict.fromkeys(new, name))
            self._forget_answers()

    def _walk(self, data: Any, name: object = None) -> Any:
        if isinstance(data, str):
            if isinstance(name, str) and shapes.is_secret_name(name) and shapes.could_be_secret(data, name):
                return self._named(data)
            return self.text(data)
        if isinstance(data, Mapping):
            return self._mapping(data)
        if isinstance(data, list | tuple):
            if any(isinstance(item, str) and item.endswith("PRIVATE KEY-----") for item in data):
                self.text("\n".join(map(str, data)))
            return [self._walk(item, name) for item in data]
        if isinstance(data, bytes):
            return self.text(data.decode("latin-1")).encode("latin-1")
        if hasattr(data, "__ENCRYPTED__"):  # A value from Ansible Vault, which a callback would decrypt to print it.
            return "<masked vault value>"
        return data

    def _mapping(self, data: Mapping[Any, Any]) -> dict[Any, Any]:
        done: dict[Any, Any] = {}
        for part in manifests.parts(data):
            done[part] = {key: self._secret_entry(str(value)) for key, value in data[part].items()}
        if (typed := manifests.with_kinds(data)) is not data:
            done["items"] = self._walk(typed["items"])
        for stream in ("stdout", "stderr"):  # A line alone may no longer show that it is part of a secret.
            if f"{stream}_lines" in data and isinstance(data.get(stream), str):
                done[stream] = self.text(data[stream])
                if done[stream] != data[stream]:
                    done[f"{stream}_lines"] = done[stream].splitlines()
        if isinstance(words := data.get("cmd"), list):  # Nor may a word, if the module has split at a secret's spaces.
            line, apart = self.text(" ".join(map(str, words))), self._walk(words)
            done["cmd"] = apart if line == " ".join(map(str, apart)) else [line]
        return {self._walk(key): done[key] if key in done else self._walk(value, key) for key, value in data.items()}

    def _secret_entry(self, value: str) -> str:
        if value.startswith("<masked ") or not value:
            return value
        if not self.knows(value) and shapes.looks_random(value) and shapes.could_be_secret(value):
            self.learn(value)
        return self._known.labels.get(value) or label(value)

    def _named(self, value: str) -> str:
        """The mask for a value that its name gives away."""
        masked = self.text(value)
        if "<masked " in masked and (len(value) == 23 or "PRIVATE KEY" in value):
            return masked
        if shapes.looks_random(value):
            self.learn(value)
        return self._known.labels.get(value.strip()) or label(value)

    def _mask(self, text: str, layers: int) -> str:
        if piece := self._pieces.get(text.strip()):
            return piece
        if "PRIVATE KEY" in text:
            text = shapes.PRIVATE_KEY.sub(self._private_key, text)
        if manifests.is_mentioned(text):
            text = manifests.hidden(text, self._secret_entry)
        text = self._known.replace(text)
        text = shapes.JOIN_TOKEN.sub(self._join_token, text)
        if "eyJ" in text:
            text = shapes.JWT.sub(lambda match: label(match[0]), text)
        if "@" in text or "Authorization" in text:
            text = shapes.CREDENTIAL_IN_USE.sub(self._last_group, text)
        lower = text.lower()
        if "age-secret-key-" in lower:
            text = shapes.AGE_KEY.sub(lambda match: label(match[0]), text)
        if any(hint in lower for hint in shapes.HINTS):
            text = shapes.CERTIFICATE_KEY.sub(self._last_group, text)
            text = shapes.ASSIGNMENT.sub(self._assignment, text)
        blobs: dict[str, str] = {}  # A long field name looks like base64, and comes again in every object.

        def encoded(match: re.Match[str]) -> str:
            return blobs.get(match[0]) or blobs.setdefault(match[0], self._encoded(match[0], layers))

        return shapes.BASE64.sub(encoded, text) if layers else text

    def _private_key(self, match: re.Match[str]) -> str:
        body = shapes.LINE_END.sub("\n", match["whole"] or match["cut"] or "")
        lines = re.findall(r"[A-Za-z0-9+/]{2,}=*", body)
        if not any(len(line) >= 16 for line in lines):
            return match[0]
        name = label("".join(lines))
        self._learn_pieces(lines, name)
        return name

    def _join_token(self, match: re.Match[str]) -> str:
        name = label(match.string[match.start() - 6 : match.end()])
        self._learn_pieces([match[1]], name)
        return f".{name}"

    def _last_group(self, match: re.Match[str], name: str = "") -> str:
        group = match.lastindex or 0
        if not shapes.could_be_secret(match[group], name):
            return match[0]
        start, end = match.span(group)
        return match.string[match.start() : start] + self._named(match[group]) + match.string[end : match.end()]

    def _assignment(self, match: re.Match[str]) -> str:
        if match[0].endswith("<masked") or "<masked " in match[0]:
            return match[0]
        before = re.search(r"[\w-]*$", match.string[max(0, match.start() - 40) : match.start()])
        name = (before[0] if before else "") + match["name"]
        value = match["bare"] or ""
        is_prose = value.rstrip(".,;").isalpha() and match.string[match.end() : match.end() + 1] == " "
        is_prose = is_prose and match["sign"] == ": " and not shapes.looks_random(value)
        if is_prose or not shapes.is_secret_name(name):
            return match[0]
        return self._last_group(match, name)

    def _encoded(self, blob: str, layers: int) -> str:
        """Base64 is hidden whole if anything in it would be."""
        lines = shapes.LINE_GAP.split(blob)
        for line in lines:
            if known := self._pieces.get(line) or self._pieces.get(line[1:]):  # A diff puts a plus in front.
                return known
        for reading in _readings(lines):
            data = shapes.decode("".join(reading))
            inner = data.decode("latin-1")
            if shapes.is_der_key(data) or (inner and self._mask(inner, layers - 1) != inner):
                name = label("".join(reading))
                if len(reading) > 1:
                    self._learn_pieces(reading, name)
                return name
        return blob


def _readings(lines: list[str]) -> Iterator[list[str]]:
    """Lines that only happen to stand together must not hide from each other what one of them holds."""
    yield lines
    if len(lines) == 1:
        return
    if all(line.startswith("+") for line in lines):
        yield [line[1:] for line in lines]
    widths = {len(line) for line in lines[:-1]}
    if len(widths) > 1 or len(lines) == 2 or len(lines[-1]) >= max(widths):
        yield from (lines[start:] for start in range(1, min(len(lines) - 1, 3)))
        yield from ([line] for line in lines)
