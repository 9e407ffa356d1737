"""Finds the values of Kubernetes Secrets, which are secret whatever their names, in data and in text."""

from __future__ import annotations

import contextlib
import json
import re
from collections.abc import Callable, Iterator, Mapping
from typing import Any

PARTS = ("data", "stringData")
_KIND = re.compile(r"""kind\\*["']?: *\\*["']?Secret(?:List)?\b""")
_LINE = re.compile(r"([+-]?[ -]*)([^\s:#]+:(?: +|$))?(.*)")  # its indentation, also in a diff; its key; the rest
_QUOTED = r"""(?:"(?:[^"\\]++|\\.)*+"|(?:'[^']*+')++)"""
_FLOW = re.compile(rf"""\b(?:data|stringData)["']?\s*:\s*\{{((?:{_QUOTED}|[^"'\\{{}}]++)*+)\}}""", re.S)
_FLOW_ENTRY = re.compile(rf"""((?:{_QUOTED}|[^\s,:"']++)\s*:\s*)({_QUOTED}|[^,]++)""", re.S)
_ESCAPED = re.compile(r'"(?<![^\s:,\[]")(?=[^"\\\n]*+\\)(?:[^"\\\n]++|\\.)*+"')  # a string of JSON that holds escapes


def is_mentioned(text: str) -> bool:
    return "Secret" in text and bool(_KIND.search(text))


def with_kinds(data: Mapping[Any, Any]) -> Mapping[Any, Any]:
    """The API leaves the kind out of a list's items."""
    if data.get("kind") != "SecretList" or not isinstance(data.get("items"), list):
        return data
    items = [{**item, "kind": "Secret"} if isinstance(item, Mapping) else item for item in data["items"]]
    return {**data, "items": items}


def parts(data: Mapping[Any, Any]) -> list[str]:
    return [part for part in PARTS if isinstance(data.get(part), Mapping)] if data.get("kind") == "Secret" else []


def entries(data: Any) -> Iterator[tuple[str, str, str]]:
    """The part, the name and the value of each, however deep, and within texts that are JSON."""
    waiting = [data]
    while waiting:
        item = waiting.pop()
        if isinstance(item, str):
            if is_mentioned(item):
                with contextlib.suppress(ValueError):
                    waiting.append(json.loads(item))
        elif isinstance(item, dict):
            waiting += with_kinds(item).values()
            yield from ((part, str(name), str(value)) for part in parts(item) for name, value in item[part].items())
        elif isinstance(item, list):
            waiting += item


def hidden(text: str, hide: Callable[[str], str]) -> str:
    """In YAML of either style, in JSON, and in a manifest that another one quotes. `hide` gives a value's label."""

    def flow(match: re.Match[str]) -> str:
        def entry(pair: re.Match[str]) -> str:
            mark = pair[2][0] if pair[2][0] in "\"'" else ""
            return pair[1] + mark + hide(pair[2][1:-1] if mark else pair[2].strip()) + mark

        return match[0][: match.start(1) - match.start()] + _FLOW_ENTRY.sub(entry, match[1]) + "}"

    def escaped(match: re.Match[str]) -> str:
        if is_mentioned(match[0]):
            with contextlib.suppress(ValueError):
                return json.dumps(hidden(json.loads(match[0]), hide), ensure_ascii=match[0].isascii())
        return match[0]

    def document(part: str) -> str:
        return _FLOW.sub(flow, _blocks(_ESCAPED.sub(escaped, part), hide)) if is_mentioned(part) else part

    return "\n---".join(map(document, text.split("\n---")))


def _blocks(text: str, hide: Callable[[str], str]) -> str:
    if "data:" not in text and "Data:" not in text:
        return text
    lines, outer, inner = text.split("\n"), -1, 0  # the indentation of `data:`, and that of its entries
    for number, line in enumerate(lines):
        indent, key, rest = _LINE.findall(line.rstrip("\r"))[0]
        if not key and not rest:
            continue
        if outer < 0 or len(indent) <= outer:
            outer, inner = len(indent) if not rest and key.rstrip(": ") in PARTS else -1, 0
            continue
        inner = inner or len(indent)
        if len(indent) > inner:
            lines[number] = indent + hide(key + rest)
        elif rest and not re.fullmatch(r"[|>][-+\d]*", rest):
            lines[number] = indent + key + hide(rest)
    return "\n".join(lines)
