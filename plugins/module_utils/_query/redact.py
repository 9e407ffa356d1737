"""Takes Secret values, and fields that the caller does not want, out of objects."""

from __future__ import annotations

import re
from typing import Any, Iterable, Sequence

# Of a length that base64 cannot have, so that `b64decode` fails rather than hand on a wrong password.
HIDDEN = "(hidden: set secret_values)"
_LAST_APPLIED = "kubectl.kubernetes.io/last-applied-configuration"
_MANIFEST_COPY = re.compile(r"\b(data|stringData)\\*\"?\s*:")


def is_secret(item: dict[str, Any]) -> bool:
    return (item.get("apiVersion"), item.get("kind")) == ("v1", "Secret")


def hide_secret_values(item: dict[str, Any]) -> None:
    """Keep the keys. Deploy tools copy the whole manifest, values included, into an annotation."""
    if not is_secret(item):
        return
    if item.get("data"):
        item["data"] = dict.fromkeys(item["data"], HIDDEN)
    annotations = item["metadata"].get("annotations") or {}
    for name, text in annotations.items():
        if name == _LAST_APPLIED or _MANIFEST_COPY.search(text):
            annotations[name] = HIDDEN


def without_fields(item: dict[str, Any], fields: Iterable[str]) -> dict[str, Any]:
    """Drop paths such as `metadata.managedFields`, `spec.containers[0].env` or `metadata.labels[a.b/c]`."""
    paths = [[bracketed or plain for bracketed, plain in re.findall(r"\[([^\]]*)\]|([^.\[]+)", f)] for f in fields]
    result: dict[str, Any] = _without(item, [path for path in paths if path])
    return result


def _without(node: Any, paths: Sequence[Sequence[str]]) -> Any:
    if not paths or not isinstance(node, (dict, list)):
        return node
    kept = {}
    for key, child in node.items() if isinstance(node, dict) else enumerate(node):
        rests = [path[1:] for path in paths if path[0] == str(key)]
        rest = _without(child, list(filter(None, rests)))
        if all(rests) and not (rests and rest in ({}, [])):  # like k8s_info, drop what hiding has emptied
            kept[key] = rest
    return kept if isinstance(node, dict) else list(kept.values())
