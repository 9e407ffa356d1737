"""Replaces secrets with fingerprints, in text and in task results. It returns copies and never changes its input.

Two threads call one Mask, and workers fork from under it, so it takes no lock and iterates only over snapshots.
"""

from __future__ import annotations

import base64
import contextlib
import json
import re
from collections.abc import Mapping
from typing import Any
from urllib.parse import quote

from ansible_collections.sprayguard.core.plugins.module_utils._pki.fingerprint import fingerprint
from ansible_collections.sprayguard.core.plugins.plugin_utils._mask import shapes

LAYERS = 3  # of base64. The encryption key has two in a slurped file.
GUESSABLE_BELOW = 16  # A fingerprint would let a reader try passwords against it.
CACHED_TEXTS, CACHED_LENGTH = 20000, 2000


def label(secret: str) -> str:
    if len(secret) < GUESSABLE_BELOW:
        return "<masked short value>"
    return f"<masked {fingerprint(secret.encode(errors='replace'))}>"


class Mask:
    def __init__(self) -> None:
        self._values: dict[str, str] = {}  # Searched for in all text. Each maps to its label.
        self._longest_first: list[str] = []
        self._pieces: dict[str, str] = {}  # Lines of keys, halves of tokens: too many to search for, so looked up.
        self._cache: dict[str, str] = {}
        self._lessons = 0

    def learn(self, secret: str, name: str | None = None) -> None:
        """Hide this value from now on, also escaped or encoded."""
        secret = secret.strip()
        if secret in self._values or not shapes.could_be_secret(secret):
            return
        if len(secret) == 23 and shapes.JOIN_TOKEN.search(secret):
            self.text(secret)
            return
        name = name or label(secret)
        inner = shapes.decode(secret).decode("latin-1").strip()
        if inner.isascii() and inner.isprintable() and shapes.looks_random(inner):
            self.learn(inner)
            name = self._values.get(inner, name)
        raw = secret.encode(errors="replace")
        escaped = json.dumps(secret)[1:-1]
        forms = (secret, escaped, repr(escaped.encode())[2:-1], repr(secret)[1:-1], quote(raw, safe=""))
        for form in (*forms, base64.b64encode(raw).decode()):
            self._values.setdefault(form, name)
        self._longest_first = sorted(self._values, key=len, reverse=True)
        self._forget_answers()

    def text(self, text: str) -> str:
        if len(text) < shapes.SHORTEST:
            return self._pieces.get(text, text)
        cache = self._cache
        if (masked := cache.get(text)) is None:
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
        lessons = self._lessons
        masked = self._walk(data)
        return masked if lessons == self._lessons else self._walk(data)

    def _forget_answers(self) -> None:
        self._lessons += 1
        self._cache = {}

    def _learn_pieces(self, pieces: list[str], name: str) -> None:
        if new := [piece for piece in pieces if len(piece) >= 4 and piece not in self._pieces]:
            self._pieces.update(dict.fromkeys(new, name))
            self._forget_answers()

    def _walk(self, data: Any, name: object = None) -> Any:
        if isinstance(data, str):
            if isinstance(name, str) and shapes.is_secret_name(name) and shapes.could_be_secret(data):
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
        masked = {self._walk(key): self._walk(value, key) for key, value in data.items()}
        if data.get("kind") == "Secret":
            for part in ("data", "stringData"):
                if isinstance(data.get(part), Mapping):
                    masked[part] = {key: self._secret_entry(str(value), part) for key, value in data[part].items()}
        for stream in ("stdout", "stderr"):  # A line alone may no longer show that it is part of a secret.
            if f"{stream}_lines" in data and isinstance(data.get(stream), str) and masked[stream] != data[stream]:
                masked[f"{stream}_lines"] = masked[stream].splitlines()
        return masked

    def _secret_entry(self, value: str, part: str) -> str:
        if value.startswith("<masked "):
            return value
        self.text(value)
        if shapes.looks_random(value) or (part == "data" and len(value) >= 8):
            self.learn(value)
        return self._values.get(value) or label(value)

    def _named(self, value: str) -> str:
        """The mask for a value that its name gives away."""
        masked = self.text(value)
        if "<masked " in masked and (len(value) == 23 or "PRIVATE KEY" in value):
            return masked
        if shapes.looks_random(value):
            self.learn(value)
        return self._values.get(value.strip()) or label(value)

    def _mask(self, text: str, layers: int) -> str:
        if piece := self._pieces.get(text.strip()):
            return piece
        if "PRIVATE KEY" in text:
            text = shapes.PRIVATE_KEY.sub(self._private_key, text)
        if "Secret" in text and shapes.SECRET_KIND.search(text):
            text = self._manifests(text)
        for value in self._longest_first:
            if value in text:
                text = text.replace(value, self._values[value])
        text = shapes.JOIN_TOKEN.sub(self._join_token, text)
        if "eyJ" in text:
            text = shapes.JWT.sub(lambda match: label(match[0]), text)
        if "@" in text or "Authorization" in text:
            text = shapes.CREDENTIAL_IN_USE.sub(self._last_group, text)
        lower = text.lower()
        if any(hint in lower for hint in shapes.HINTS):
            text = shapes.CERTIFICATE_KEY.sub(self._last_group, text)
            text = shapes.ASSIGNMENT.sub(self._assignment, text)
        return shapes.BASE64.sub(lambda match: self._encoded(match[0], layers), text) if layers else text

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

    def _last_group(self, match: re.Match[str]) -> str:
        group = match.lastindex or 0
        if not shapes.could_be_secret(match[group]):
            return match[0]
        start, end = match.span(group)
        return match.string[match.start() : start] + self._named(match[group]) + match.string[end : match.end()]

    def _assignment(self, match: re.Match[str]) -> str:
        before = re.search(r"[\w-]*$", match.string[max(0, match.start() - 40) : match.start()])
        name = (before[0] if before else "") + match["name"]
        value = match["bare"] or ""
        is_prose = value.rstrip(".,;").isalpha() and match.string[match.end() : match.end() + 1] == " "
        is_prose = is_prose and match["sign"] == ": " and not shapes.looks_random(value)
        is_done = match[0].endswith("<masked") or "<masked " in match[0]
        if is_prose or is_done or not shapes.is_secret_name(name):
            return match[0]
        return self._last_group(match)

    def _manifests(self, text: str) -> str:
        """Every value of a Kubernetes Secret is secret, whatever its name."""
        with contextlib.suppress(ValueError):
            self._walk(json.loads(text))

        def entries(block: re.Match[str]) -> str:
            indent = re.match(r"[\r\n]*( *)", block[2])
            entry = rf"^({indent[1] if indent else ''}[^\s:#]+: *|\s+(?=\S))(?![|>][-+]?\r?$)(\S[^\r\n]*)"
            head = block[0][: block.start(2) - block.start()]
            return head + re.sub(entry, lambda line: line[1] + self._secret_entry(line[2], ""), block[2], flags=re.M)

        documents = re.split(r"(?m)^(?=---)", text)
        return "".join(shapes.SECRET_DATA.sub(entries, d) if shapes.SECRET_KIND.search(d) else d for d in documents)

    def _encoded(self, blob: str, layers: int) -> str:
        """Base64 is hidden whole if anything in it would be."""
        lines = shapes.LINE_END.split(blob)
        for line in lines:
            if known := self._pieces.get(line) or self._pieces.get(line[1:]):  # A diff puts a plus in front.
                return known
        data = shapes.decode("".join(lines))
        inner = data.decode("latin-1")
        if not (shapes.is_der_key(data) or (inner and self._mask(inner, layers - 1) != inner)):
            return blob
        name = label("".join(lines))
        if len(lines) > 1:
            self._learn_pieces(lines, name)
        return name
