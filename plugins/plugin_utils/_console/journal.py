"""The end of a unit's journal on a host, after a run has failed there."""

from __future__ import annotations

import os
import shlex
import subprocess

from ansible_collections.sprayguard.core.plugins.plugin_utils._ansible.command_line import playbook_command

SECONDS = 30
_PROMPTS = {"-k", "-K", "--ask-vault-pass"}


def last_lines(host: str, unit: str) -> list[str]:
    """None, if that would need a password again."""
    words = shlex.split(playbook_command("plays/journal"))
    words = words[words.index("ansible-playbook") :]
    if _PROMPTS.intersection(words):
        return []
    try:
        done = subprocess.run(
            [*words, f"--limit={host}", "-e", f"sprayguard_journal_unit={unit}"],
            env={**os.environ, "ANSIBLE_STDOUT_CALLBACK": "minimal", "ANSIBLE_NOCOLOR": "1"},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=SECONDS,
            check=False,
        )
    except (OSError, subprocess.TimeoutExpired):
        return []
    return [line[2:] for line in done.stdout.decode(errors="replace").splitlines() if line.startswith("| ")]
