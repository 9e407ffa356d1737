"""Turning encryption on in two rounds: every API server learns to read with the key before any writes with it."""

from __future__ import annotations

import base64
import json
from collections.abc import Sequence

import yaml
from ansible_collections.sprayguard.core.plugins.plugin_utils._keys.node_keys import Node, key_bytes
from ansible_collections.sprayguard.core.plugins.plugin_utils._keys.rules import is_covered


def reading_config(node: Node, resources: Sequence[str], algorithm: str, key: str) -> str | None:
    """The first round's file: the node writes as it does now, and can read all. None if it encrypts all already."""
    live = node.encryption if node.api_server_reads else None
    written = [name for name in live.resources if name not in live.only_read] if live else []
    coming = [name for name in resources if not is_covered(name, written)]
    if not coming:
        return None
    with_key = {algorithm: {"keys": [{"name": "key", "secret": base64.b64encode(key_bytes(key)).decode()}]}}
    plain: dict[str, object] = {"identity": {}}
    entries = [
        {"resources": names, "providers": providers}
        for names, providers in ((written, [with_key, plain]), (coming, [plain, with_key]))
        if names
    ]
    config = {"apiVersion": "apiserver.config.k8s.io/v1", "kind": "EncryptionConfiguration", "resources": entries}
    return yaml.safe_dump(json.loads(json.dumps(config)), sort_keys=False)  # plain strings, and no YAML aliases
