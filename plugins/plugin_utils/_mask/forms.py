"""How a secret may be written by the time it is printed: first through a task's filters, then through the output's."""

from __future__ import annotations

import base64
import html
import json
import re
import shlex
from urllib.parse import quote, quote_plus

from ansible_collections.sprayguard.core.plugins.plugin_utils._mask.shapes import SHORTEST

_NEEDS_NO_ESCAPE = re.compile(r"[\w+/=%.-]*", re.ASCII)


def forms(secret: str) -> set[str]:
    raw = secret.encode(errors="replace")
    found = {secret, base64.b64encode(raw).decode()}
    if not (secret.isascii() and secret.isalnum()):
        found.update(form for filtered in _filtered(secret, raw) for form in _printed(filtered))
    return {form for form in found if len(form) >= SHORTEST}


def _filtered(secret: str, raw: bytes) -> set[str]:
    quoted = shlex.quote(secret)
    return {
        secret,
        quoted if quoted == secret else quoted[1:-1],
        quote(raw),
        quote(raw, safe=""),
        quote_plus(raw),
        json.dumps(secret)[1:-1],
        secret.replace("'", "''"),  # YAML's single quotes
        re.escape(secret),
        html.escape(secret),
    }


def _printed(text: str) -> set[str]:
    if _NEEDS_NO_ESCAPE.fullmatch(text):
        return {text}
    escaped = {json.dumps(text, ensure_ascii=is_ascii)[1:-1] for is_ascii in (True, False)}
    # repr escapes a single quote only if the whole text has a double one too.
    reprs = {repr(form + end)[1 : -1 - len(end)] for form in (text, *escaped) for end in ("", '"')}
    return {text, text.replace("'", "''"), *escaped, *reprs}
