"""Where Kubespray's roles use a variable, also by way of their defaults."""

from __future__ import annotations

import re
from collections.abc import Mapping
from functools import cached_property

from ansible_collections.sprayguard.core.plugins.plugin_utils._kubespray.source import roles_folder

_ENTRY = re.compile(r"^(\w+):(.*(?:\n(?:[ \t-].*)?(?=\n|\Z))*)", re.MULTILINE)
_COMMENT = re.compile(r"^\s*#.*\n", re.MULTILINE)


def reachable(name: str, links: Mapping[str, set[str]]) -> set[str]:
    """This variable, and all that `links` lead to from it in any number of steps."""
    reached, waiting = {name}, [name]
    while waiting:
        waiting += (new := links.get(waiting.pop(), set()) - reached)
        reached |= new
    return reached


class Usage:
    """It reads the roles when it is first asked."""

    def files(self, name: str) -> set[str]:
        """The tasks and templates, by their paths below roles/."""
        defaults, files = self._index
        return {path for one in reachable(name, defaults) for path in files.get(one, ())}

    @cached_property
    def _index(self) -> tuple[dict[str, set[str]], dict[str, set[str]]]:
        """By word: the defaults that mention it, and the other files that do."""
        defaults: dict[str, set[str]] = {}
        files: dict[str, set[str]] = {}
        roles = roles_folder()
        for path in (path for path in roles.rglob("*") if path.suffix in (".yml", ".yaml", ".j2") and path.is_file()):
            folders, text = set(path.relative_to(roles).parts), path.read_text(encoding="utf-8")
            if folders & {"molecule", "reset", "remove-node", "remove_node", "recover_control_plane"}:
                continue
            if folders & {"defaults", "vars"}:
                for name, value in _ENTRY.findall(_COMMENT.sub("", text)):
                    for word in re.findall(r"\w+", value):
                        defaults.setdefault(word, set()).add(name)
            else:
                for word in set(re.findall(r"\w+", text if path.suffix == ".j2" else _COMMENT.sub("", text))):
                    files.setdefault(word, set()).add(str(path.relative_to(roles)))
        return defaults, files
