"""A configuration file as settings by name, so that two forms of the same content compare as equal."""

from __future__ import annotations

import io
import json
import os
import re
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import yaml
from ansible.module_utils.common.yaml import SafeLoader

Settings = dict[str, str]
_FLAG = re.compile(r"""(--[\w.-]+)(?:=((?:[^\s"\\]|\\(?!\n))*))?""")


class UnreadableError(ValueError):
    """Its text names no content, which may be secret."""


def read(path: str, text: str) -> Settings:
    kind = os.path.splitext(path)[1]
    try:
        if kind == ".toml":
            return joined(flatten(tomllib.loads(text)))
        if kind in (".yaml", ".json"):
            return joined(_documents(documents(text)))
    except (ValueError, yaml.YAMLError, RecursionError):
        raise UnreadableError(f"it is not valid {kind[1:].upper()}") from None
    return joined(_lines(text))


def documents(text: str) -> list[Any]:
    return [document for document in yaml.load_all(io.StringIO(text), SafeLoader) if document is not None]


def joined(pairs: Iterator[tuple[str, str]]) -> Settings:
    """A name may come twice, as a flag or a line of a unit may."""
    settings: Settings = {}
    for name, value in pairs:
        settings[name] = f"{settings[name]} {value}" if name in settings else value
    return settings


def flatten(value: Any, name: str = "") -> Iterator[tuple[str, str]]:
    if isinstance(value, Mapping) and value:
        for key, inner in value.items():
            yield from flatten(inner, f"{name}.{key}" if name else str(key))
    elif isinstance(value, list) and name.endswith(".command"):
        yield from flags([str(word) for word in value], name)
    elif isinstance(value, list) and name.endswith("SANs"):
        yield from ((f"{name}.{item}", "listed") for item in dict.fromkeys(value))
    elif isinstance(value, list) and any(isinstance(item, Mapping) for item in value):
        for index, item in enumerate(value):
            # The order of authorizers and providers counts, so only these go by their names.
            is_named = re.search(r"([Vv]olumes|Mounts|Args|env|containers)$", name) and isinstance(item, Mapping)
            yield from flatten(item, f"{name}.{item.get('name', index) if is_named else index}")
    else:
        yield name, value if isinstance(value, str) else json.dumps(value, default=str)


def flags(words: Sequence[str], name: str = "") -> Iterator[tuple[str, str]]:
    for word in words:
        flag, __, value = word.partition("=")
        yield (flag, value) if word.startswith("--") else (name, word)


def _documents(found: Sequence[Any]) -> Iterator[tuple[str, str]]:
    for document in found:
        yield from flatten(document, str(document.get("kind", "")) if found[1:] and isinstance(document, dict) else "")


def _lines(text: str) -> Iterator[tuple[str, str]]:
    """Of a unit or an environment file. A variable that holds flags gives each by itself."""
    for line in text.replace("\r\n", "\n").replace("\\\n", " ").split("\n"):
        name, __, value = (part.strip() for part in line.partition("="))
        if value.lstrip('" ').startswith("--"):
            yield from _FLAG.findall(value)
            if rest := _FLAG.sub("", value).replace('"', "").split():
                yield name, " ".join(rest)
        elif name and name[0] not in "#;[":
            yield name, " ".join(value.split())
