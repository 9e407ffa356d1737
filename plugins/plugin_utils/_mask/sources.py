"""Teaches the mask the secrets that have no shape, before anything prints them."""

from __future__ import annotations

import ast
import contextlib
import json
import re
from collections.abc import Iterator, Mapping
from typing import Any

from ansible.errors import AnsibleError
from ansible_collections.sprayguard.core.plugins.plugin_utils._mask.mask import Mask
from ansible_collections.sprayguard.core.plugins.plugin_utils._mask.shapes import could_be_secret, is_secret_name

_REFERENCE = re.compile(r"\{\{\s*([A-Za-z_][\w.]*)\s*(?:\|[^{}]*)?\}\}")
_SSH_REPLY = re.compile(r"<[^>]*> (\(\d+, b['\"].*\))\s*", re.S)
# In Kubespray's kube_vip_bgppeers, each peer is ADDRESS:AS:PASSWORD:MULTIHOP.
_PEERS, _PEER = "kube_vip_bgppeers", re.compile(r"(?:^|,)(?:\[[^]]*]|[^:,]*):\d+:([^:,]+)")
_NOT_SETTINGS = {"hostvars", "vars", "groups", "ansible_facts"}


def secrets_in(name: str, value: Any, variables: Mapping[str, Any] | None = None) -> Iterator[str]:
    """The values in one variable that have a secret's name.

    With `variables`, it follows plain references. It renders nothing: that could run a lookup, and create a key.
    """
    waiting = [] if name in _NOT_SETTINGS else [(name, value)]
    seen = set()  # YAML's aliases can make a small file a huge tree
    while waiting:
        name, value = waiting.pop()
        if isinstance(value, dict | list):
            if (name, id(value)) not in seen:
                seen.add((name, id(value)))
                waiting += value.items() if isinstance(value, dict) else [(name, item) for item in value]
        elif name == _PEERS and isinstance(value, str):
            waiting += [("password", password) for password in _PEER.findall(value)]
        elif not isinstance(name, str) or not is_secret_name(name):
            continue
        elif hasattr(type(value), "__ENCRYPTED__"):
            with contextlib.suppress(AnsibleError):  # Without the vault's password nothing can print it either.
                yield str(value.data)
        elif isinstance(value, str) and (reference := _REFERENCE.fullmatch(value)):
            target: Any = variables
            for part in reference[1].split("."):
                target = target.get(part) if isinstance(target, Mapping) else None
            if (name, id(value)) not in seen:
                seen.add((name, id(value)))
                waiting.append((name, target))
        elif isinstance(value, str | int) and could_be_secret(value if isinstance(value, str) else str(value), name):
            yield "".join(str(value))  # as plain text, which can be sent to another process


def learn_variables(mask: Mask, variables: Mapping[str, Any]) -> None:
    for name, value in variables.items():
        for secret in secrets_in(name, value, variables):
            mask.learn(secret)


def mask_ssh_reply(mask: Mask, message: str) -> str:
    """From -vvv on, the SSH connection prints a module's raw reply before any callback has seen it as a result."""
    if reply := _SSH_REPLY.fullmatch(message):
        with contextlib.suppress(ValueError, SyntaxError):
            status, raw, errors = ast.literal_eval(reply[1])
            output = raw.decode(errors="replace")
            start = output.index("{")
            result, end = json.JSONDecoder().raw_decode(output, start)
            output = output[:start] + json.dumps(mask.data(result)) + output[end:]
            return message[: reply.start(1)] + repr((status, output.encode(), errors))
    return message
