"""What Kubespray's own ansible.cfg skips in an inventory's folder."""

from __future__ import annotations

import re

PATTERNS = ("artifacts", "credentials")
EXTENSIONS = ("~", ".orig", ".bak", ".ini", ".cfg", ".retry", ".pyc", ".pyo", ".creds", ".gpg")
_ALWAYS = re.compile(r"\.|(?:host_vars|group_vars|vars_plugins)$")


def stock_ignores(name: str) -> bool:
    return bool(_ALWAYS.match(name)) or name.endswith(EXTENSIONS) or any(word in name for word in PATTERNS)
