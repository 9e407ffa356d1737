"""Ansible loads this for every playbook in the folder above, and for any that imports one."""

# ruff: noqa: E402
from __future__ import annotations

DOCUMENTATION = """
name: sprayguard_speed
type: aggregate
short_description: Spare ansible-core work that it would repeat, and Kubespray tasks that have nothing to do
description:
  - See C(docs/speed.md).
author: The Sprayguard maintainers
options:
  enabled:
    description: Set this to false to run ansible-core as it is.
    type: bool
    default: true
    env: [{name: SPRAYGUARD_SHORTCUTS}]
    ini: [{section: sprayguard, key: shortcuts}]
  savings:
    description: Set this to false to run each of Kubespray's tasks under its own conditions alone.
    type: bool
    default: true
    env: [{name: SPRAYGUARD_SAVINGS}]
    ini: [{section: sprayguard, key: savings}]
"""

from typing import Any

from ansible.plugins.callback import CallbackBase
from ansible_collections.sprayguard.core.plugins.plugin_utils._ansible import conditions, shortcuts


class CallbackModule(CallbackBase):
    CALLBACK_VERSION = 2.0
    CALLBACK_TYPE = "aggregate"
    CALLBACK_NAME = "sprayguard_speed"
    CALLBACK_NEEDS_ENABLED = False

    def v2_playbook_on_start(self, playbook: Any) -> None:
        if self.get_option("enabled"):
            shortcuts.install()
        if self.get_option("savings"):
            conditions.install()

    def v2_playbook_on_play_start(self, play: Any) -> None:
        conditions.LEDGER.clear()

    def v2_runner_on_ok(self, result: Any) -> None:
        conditions.LEDGER.note(result)
