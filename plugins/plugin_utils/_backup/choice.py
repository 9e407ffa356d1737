"""The backup and the key that the operator has named."""

from __future__ import annotations

from pathlib import Path

from ansible_collections.sprayguard.core.plugins.module_utils._host.files import is_content
from ansible_collections.sprayguard.core.plugins.plugin_utils._ansible.actions import Action
from ansible_collections.sprayguard.core.plugins.plugin_utils._verdict import RefusalError


def named_files(action: Action) -> tuple[Path, Path]:
    if not action.value("restore_from"):
        raise RefusalError("Name the backup with -e restore_from=FILE. Nothing was changed.")
    found = []
    chosen = action.value("_backup_chosen.path | default(restore_from)")
    for name, text in (("restore_from", str(chosen)), ("restore_identity", str(action.value("restore_identity")))):
        if is_content(text):
            raise RefusalError(f"{name} holds a file's content. Set it to the file's path. Nothing was changed.")
        found.append(Path(text).expanduser().absolute())
    return found[0], found[1]
