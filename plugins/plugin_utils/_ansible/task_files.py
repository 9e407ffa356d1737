"""Parsing a task file as an include would."""

from __future__ import annotations

from typing import Any

from ansible.errors import AnsibleError
from ansible.playbook.helpers import load_list_of_blocks


def parse_tasks(task: Any, path: str) -> None:
    """A syntax error in an included file ends the run without `always`, so meet it before there is a key."""
    tasks = task.get_loader().load_from_file(path) or []
    if not isinstance(tasks, list):
        raise AnsibleError("it must hold a list of tasks")
    # An import is sought beside the file that includes it, which only the real include can do.
    tasks = [entry for entry in tasks if "import_tasks" not in str(entry)]
    play = task.get_play()
    load_list_of_blocks(tasks, play, variable_manager=play.get_variable_manager(), loader=task.get_loader())
