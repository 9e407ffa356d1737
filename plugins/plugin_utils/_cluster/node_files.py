"""Reads a node's files. A new node may have no Python yet, so the reading is a shell script and the parsing is here."""

from __future__ import annotations

import base64
import re
import shlex
from collections.abc import Collection, Mapping

from ansible_collections.sprayguard.core.plugins.module_utils._host.records import LARGEST, TOO_LARGE

# A file counts as absent only if its nearest existing parent could be searched.
_PROBE = """
nearest() {
  parent=$1
  while [ ! -e "$parent" ] && [ ! -L "$parent" ]; do parent=$(dirname "$parent"); done
  echo "$parent"
}
probe() {
  if [ -d "$2" ]; then echo "@$1 folder"
  elif [ -f "$2" ] && [ "$(wc -c <"$2")" -gt "$largest" ] 2>/dev/null; then echo "@$1 oversized"
  elif [ -f "$2" ] && text=$(base64 <"$2"); then echo "@$1 file" $text
  elif [ -e "$2" ] || [ -L "$2" ] || [ ! -x "$(nearest "$2")" ]; then echo "@$1 unreadable"
  else echo "@$1 absent"
  fi
}
"""


def probe_script(paths: Mapping[str, str], commands: Mapping[str, str] | None = None) -> str:
    """What a command prints comes back as if it were a file. It may call `nearest PATH`."""
    steps = [f"probe {name} {shlex.quote(path)}" for name, path in paths.items()]
    steps += [f'echo "@{name} file" $( ({text}) 2>/dev/null | base64)' for name, text in (commands or {}).items()]
    return f"largest={LARGEST}{_PROBE}" + "; ".join(steps)


def read_answer(
    paths: Mapping[str, str], output: str, folders: Collection[str] = ()
) -> tuple[dict[str, bytes], list[str]]:
    """The files, and those of `folders` that exist, amid any login banner. Raises ValueError if any is unknown."""
    answers = {found[1]: (found[2], found[3]) for found in re.finditer(r"^@(\w+) (\w+)(.*)$", output, re.MULTILINE)}
    if answers.keys() != paths.keys():
        raise ValueError("its shell gave an incomplete answer")
    present = [key for key in folders if answers.pop(key, ("absent", ""))[0] == "folder"]
    if large := [paths[key] for key, (state, __) in answers.items() if state == "oversized"]:
        raise ValueError(f"{large[0]} is damaged, as {TOO_LARGE}; replace it with another host's copy")
    if unreadable := [paths[key] for key, (state, __) in answers.items() if state not in ("file", "absent")]:
        raise ValueError(f"cannot read {', '.join(unreadable)}")
    return {key: base64.b64decode(text) for key, (state, text) in answers.items() if state == "file"}, present
