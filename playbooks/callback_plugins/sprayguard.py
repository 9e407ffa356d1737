"""Ansible loads this for every playbook in the folder above, and for any that imports one."""

# ruff: noqa: E402
from __future__ import annotations

DOCUMENTATION = """
name: sprayguard
type: aggregate
short_description: Mask secrets in the output, and say how to clean up after a failed run
description:
  - Replaces keys, tokens and passwords with fingerprints on stdout, on stderr, in C(log_path) and for other callbacks.
  - Keeps module arguments out of the nodes' journals, unless C(no_target_syslog) is set to false.
  - Notes the ids of the join tokens that Kubespray creates, so that the scrub can revoke exactly those.
  - Ends a failed or interrupted run with the command that cleans up after it.
  - Writes the masked output to a log, and with Ansible's default stdout callback ends a run with a summary.
  - Needs no configuration, and works with any stdout callback.
author: The Sprayguard maintainers
options:
  phases:
    description: Whether a terminal shows the run's phases in place of each task. Sprayguard's C(ansible.cfg) sets it.
    type: bool
    default: false
    env: [{name: SPRAYGUARD_PHASES}]
    ini: [{section: sprayguard, key: phases}]
  log_dir:
    description: The folder for the logs.
    type: str
    default: ~/.ansible/sprayguard/logs
    env: [{name: SPRAYGUARD_LOG_DIR}]
    ini: [{section: sprayguard, key: log_dir}]
"""

from typing import Any

from ansible.plugins.callback import CallbackBase
from ansible_collections.sprayguard.core.plugins.plugin_utils._console.console import Console
from ansible_collections.sprayguard.core.plugins.plugin_utils._watch.run_watch import RunWatch


class CallbackModule(CallbackBase):
    CALLBACK_VERSION = 2.0
    CALLBACK_TYPE = "aggregate"
    CALLBACK_NAME = "sprayguard"
    CALLBACK_NEEDS_ENABLED = False

    def __init__(self) -> None:
        super().__init__()
        self._watch, self._console = RunWatch(), Console()
        self._console.install()
        self._watch.install()

    def v2_playbook_on_start(self, playbook: Any) -> None:
        self._watch.playbook_started()
        self._console.start(self.get_option("phases"), self.get_option("log_dir"))

    def v2_playbook_on_play_start(self, play: Any) -> None:
        self._watch.play_started(play)

    def v2_playbook_on_stats(self, stats: Any) -> None:
        self._watch.playbook_ended(stats)
