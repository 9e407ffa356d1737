"""Renewing etcd's certificates, whose keys are in files of their own."""

from __future__ import annotations

import os
import re
from typing import Mapping, Sequence

from ansible_collections.sprayguard.core.plugins.module_utils._host.files import read
from ansible_collections.sprayguard.core.plugins.module_utils._pki import pem
from ansible_collections.sprayguard.core.plugins.module_utils._rollout.journal import Journal


def renew_files(journal: Journal, paths: Sequence[str], renewed: Mapping[str, str]) -> None:
    """First it completes what a power cut has left, which may be a new certificate beside its old key."""
    journal.complete()
    swap = pem.swapper(renewed)
    for path in paths:
        key = re.sub(r"\.crt$", ".key", re.sub(r"\.pem$", "-key.pem", path))
        texts = {name: read(name) or "" for name in map(os.path.realpath, (key, path))}
        if files := {name: swap(text) for name, text in texts.items() if swap(text) != text}:
            journal.apply(files, dict.fromkeys(files, 0o600), ())
            journal.complete()
