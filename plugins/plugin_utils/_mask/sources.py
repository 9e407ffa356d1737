"""Teaches the mask the secrets that have no shape, before anything prints them."""

from __future__ import annotations

import ast
import contextlib
import json
import re
from collections.abc import Mapping
from typing import Any

from ansible.errors import AnsibleError
from ansible_collections.sprayguard.core.plugins.plugin_utils._mask.mask import Mask
from ansible_collections.sprayguard.core.plugins.plugin_utils._mask.shapes import is_secret_name

_REFERENCE = re.compile(r"\{\{\s*([A-Za-z_][\w.]*)\s*(?:\|[^{}]*)?\}\}")
_SSH_REPLY = re.compile(r"<[^>]*> (\(\d+, b['\"].*\))\s*", re.S)
_NOT_SETTINGS = {"hostvars", "vars", "groups", "ansible_facts"}


def learn_variables(mask: Mask, variables: Mapping[str, Any]) -> None:
    """Learn the values with a secret's name. No template is rendered: that could run a lookup, and create a key."""

    def visit(value: Any, secret: bool, hops: int) -> None:
        if hasattr(value, "__ENCRYPTED__"):
            if secret:
                with contextlib.suppress(AnsibleError):  # Without the vault's password nothing can print it either.
                    mask.learn(str(value.data))
        elif isinstance(value, Mapping):
            for key, item in value.items():
                visit(item, is_secret_name(str(key)), hops)
        elif isinstance(value, list):
            for item in value:
                visit(item, secret, hops)
        elif secret and isinstance(value, str | int):
            if hops and (reference := _REFERENCE.fullmatch(str(value))):
                target: Any = variables
                for part in reference[1].split("."):
                    target = target.get(part) if isinstance(target, Mapping) else None
                visit(target, True, hops - 1)
            else:
                mask.learn(str(value))

    for name, value in variables.items():
        if name not in _NOT_SETTINGS:
            visit(value, is_secret_name(str(name)), 5)


def learn_ssh_reply(mask: Mask, message: str) -> None:
    """From -vvv on, the SSH connection prints a module's raw reply before any callback has seen it as a result."""
    if reply := _SSH_REPLY.fullmatch(message):
        with contextlib.suppress(ValueError, SyntaxError):
            output = ast.literal_eval(reply[1])[1].decode(errors="replace")
            mask.data(json.JSONDecoder().raw_decode(output, output.index("{"))[0])
