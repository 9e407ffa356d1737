"""Follows one ansible-playbook process: masks its output, notes Kubespray's tokens, and has the last word."""

from __future__ import annotations

import atexit
import os
import signal
import sys
from collections.abc import Mapping
from typing import Any

from ansible import context
from ansible.utils.display import Display
from ansible_collections.sprayguard.core.plugins.plugin_utils._ansible import output
from ansible_collections.sprayguard.core.plugins.plugin_utils._ansible.command_line import command_for
from ansible_collections.sprayguard.core.plugins.plugin_utils._jobs.registry import JOBS
from ansible_collections.sprayguard.core.plugins.plugin_utils._mask.mask import Mask
from ansible_collections.sprayguard.core.plugins.plugin_utils._mask.sources import (
    learn_variables,
    mask_ssh_reply,
    secrets_in,
)
from ansible_collections.sprayguard.core.plugins.plugin_utils._watch import minted_tokens

LEAVE_NOTHING = {name for name, job in JOBS.items() if not job.leaves_credentials}
STATUS = ("changed", "failed", "skipped", "unreachable", "retries", "attempts", "_ansible_no_log")


class RunWatch:
    def __init__(self) -> None:
        self._mask = Mask()
        self._seen_hosts: set[tuple[str, ...]] = set()
        self._token_ids: list[str] = []
        self._needs_cleanup = self._has_results = False
        self._pid = os.getpid()

    def install(self) -> None:
        output.require_known_version()
        learn_variables(self._mask, os.environ)
        output.filter_text(self._text)
        output.filter_events(self._data, self._see)
        output.watch_variables(self._new_secrets, self._mask.learn)
        output.keep_arguments_out_of_syslog()
        atexit.register(self._last_word)
        for number in (signal.SIGTERM, signal.SIGHUP):  # These end Python without its exit handlers.
            if signal.getsignal(number) == signal.SIG_DFL:
                signal.signal(number, self._terminate)
        os.register_at_fork(after_in_child=self._release_signals)

    def playbook_started(self) -> None:
        names = {str(name).removesuffix(".yml").replace(".", "/").split("/")[-1] for name in context.CLIARGS["args"]}
        self._needs_cleanup = not context.CLIARGS.get("check") and not names <= LEAVE_NOTHING

    def play_started(self, play: Any) -> None:
        for variables in output.unseen_variables(play, self._seen_hosts):
            learn_variables(self._mask, variables)

    def playbook_ended(self, stats: Any) -> None:
        if not any(stats.failures.values()) and not any(stats.dark.values()):
            self._needs_cleanup = False

    def _text(self, text: str) -> str:
        try:
            return self._mask.text(mask_ssh_reply(self._mask, text))
        except Exception as error:  # Ansible would hang or end in mid-deploy.
            return f"<hidden: masking failed with {type(error).__name__}>"

    def _new_secrets(self, name: str, value: Any) -> list[str]:
        return [secret for secret in secrets_in(name, value) if not self._mask.knows(secret)]

    def _see(self, task: Any, result: Mapping[str, Any]) -> None:
        self._has_results = True
        if isinstance(facts := result.get("ansible_facts"), dict):
            learn_variables(self._mask, facts)
        for token_id in minted_tokens.minted_by(task.get_path(), task.register, result) if task.register else ():
            self._note(token_id)

    def _data(self, result: Mapping[str, Any]) -> Any:
        try:
            return self._mask.data(result)
        except Exception as error:  # As above.
            status = {key: result[key] for key in STATUS if key in result}
            return {**status, "msg": f"<hidden: masking failed with {type(error).__name__}>"}

    def _note(self, token_id: str) -> None:
        if token_id not in self._token_ids:
            self._token_ids.append(token_id)
            try:
                minted_tokens.note(token_id)
            except OSError as error:
                Display().warning(f"Cannot note that join token {token_id} is Kubespray's, so it may stay: {error}")

    def _release_signals(self) -> None:
        for number in (signal.SIGTERM, signal.SIGHUP):
            if signal.getsignal(number) == self._terminate:
                signal.signal(number, signal.SIG_DFL)

    def _terminate(self, number: int, _frame: object) -> None:
        self._release_signals()
        try:
            self._last_word()
        finally:
            os.kill(os.getpid(), number)

    def _last_word(self) -> None:
        if not (self._needs_cleanup and self._has_results) or os.getpid() != self._pid:
            return
        command, left_out = command_for("cleanup", self._token_ids, self._mask.text)
        note = f" (secrets left out: {', '.join(left_out)}; add any that the login needs)" if left_out else ""
        Display().display(f"This run did not finish, and may have left credentials behind. To remove them{note}:")
        Display().display(f"  {command}")
        sys.stdout.flush()
