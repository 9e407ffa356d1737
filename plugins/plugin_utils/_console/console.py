"""Follows a run. On a terminal it shows the phases in place of Ansible's output, and anywhere it adds a summary."""

from __future__ import annotations

import contextlib
import re
import sys
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ansible import constants, context
from ansible.utils.display import Display
from ansible_collections.sprayguard.core.plugins.plugin_utils._ansible import events
from ansible_collections.sprayguard.core.plugins.plugin_utils._ansible.command_line import playbook_command
from ansible_collections.sprayguard.core.plugins.plugin_utils._console import failures, journal, phases, summary
from ansible_collections.sprayguard.core.plugins.plugin_utils._console.log import Log
from ansible_collections.sprayguard.core.plugins.plugin_utils._console.screen import Screen, painted
from ansible_collections.sprayguard.core.plugins.plugin_utils._verdict import printable

# Of what our tasks print, the lines that only the log needs
_DETAIL = re.compile(
    r"CHECK +HOST|\w+ +\S+ +(ok|skipped|warning)  |Waiting for: |Report: |\w+: sha256:|(Verify|Audit): |$"
)
_LISTING = ("syntax", "listtasks", "listtags", "listhosts")


class Console:
    def __init__(self) -> None:
        name = Path(context.CLIARGS["args"][-1]).name.removesuffix(".yml").rpartition(".")[2]
        self._summary = summary.Summary(name, time.time(), bool(context.CLIARGS.get("check")))
        self._is_usual = constants.DEFAULT_STDOUT_CALLBACK.rpartition(".")[2] == "default"
        self._log: Log | None = None
        self._screen: Screen | None = None
        self._failures: dict[str, failures.Failure] = {}
        self._phase, self._since, self._task, self._step = phases.CHECKS, time.time(), "", ""
        self._begun: set[str] = set()
        self._ended: set[str] = set()
        self._recount: Counter[str] = Counter()  # what to add to Ansible's counts of changes
        self._play: Any = None

    def install(self) -> None:
        """Before the mask is, so that all of this sees masked text only."""
        events.route(self._text, self._warning, self._event)

    def start(self, shows_phases: bool, log_dir: str) -> None:
        if self._log or any(context.CLIARGS.get(mode) for mode in _LISTING):
            return
        try:
            self._log = Log(Path(log_dir).expanduser(), re.sub(r"[^\w.-]", "_", self._summary.playbook))
        except OSError as error:
            Display().warning(f"No log is written to {log_dir}: {error.strerror}. Set SPRAYGUARD_LOG_DIR.")
        wants_detail = Display().verbosity or any(context.CLIARGS.get(option) for option in ("diff", "step"))
        if shows_phases and self._log and self._is_usual and sys.stdout.isatty() and not wants_detail:
            self._screen = Screen(self._status)

    @contextlib.contextmanager
    def _text(self, text: str, is_ansibles: bool) -> Iterator[str | None]:
        """Yields what the screen gets of it."""
        if self._log:
            with contextlib.suppress(OSError):
                self._log.write(text)
        if not is_ansibles:
            self._summary.read(text)
        if not self._screen:
            yield text
        elif is_ansibles:
            yield None
        else:
            with self._screen.cleared():
                yield "\n".join(line for line in text.splitlines() if not _DETAIL.match(line)) or None

    def _warning(self, text: str) -> bool:
        """Whether it is one to show."""
        if summary.STRAY.match(text) and not Display().verbosity:
            return False
        self._summary.warnings.append(text)
        return True

    def _status(self) -> str:
        if not self._task:
            return ""
        times = f"{phases.clock(time.time() - self._since)} of {phases.clock(time.time() - self._summary.started)}"
        return f"  {self._phase}  {times}  {len(self._ended)}/{len(self._begun)} hosts  {self._task}"

    def _event(self, event: events.Event) -> None:
        if event.kind == "play":
            self._play = event.subject
        elif event.kind == "task":
            self._begin(event)
        elif event.kind == "prompt":
            self._task = ""
        elif event.kind == "start":
            self._begun.add(event.host)
        elif event.kind in ("ok", "skipped", "failed"):
            self._result(event)
        elif event.kind == "stats":
            self._end(event.subject)

    def _begin(self, event: events.Event) -> None:
        self._begun, self._ended, self._step = set(), set(), event.step
        self._task = "" if event.action == "pause" else printable(event.task)

    def _result(self, event: events.Event) -> None:
        """A phase begins with a task that is not skipped."""
        self._ended.add(event.host)
        self._recount[event.host] -= event.has_regrouped or event.has_changed_controller
        self._recount[summary.CONTROLLER] += event.has_changed_controller
        if event.kind == "failed":
            is_guard = event.is_once and event.role.startswith("sprayguard.")
            failure = failures.Failure.of(event.task, event.shown, event.whole, is_guard)
            self._failures[event.host] = failure.after(self._failures.get(event.host))
        phase = phases.after(self._phase, event.role, event.task, self._step)
        if phase != self._phase and event.kind != "skipped" and not event.action.startswith("include"):
            self._close_phase(event.began)
            self._phase = printable(phase)
        if self._screen and event.kind == "ok" and event.action == "debug" and not event.is_kubesprays:
            said = event.shown.get("msg", {key: one for key, one in event.shown.items() if key != "changed"})
            speaker = "" if event.is_once else f"{event.host}: "
            self._say(*(printable(f"{speaker}{line}") for line in (said if isinstance(said, list) else [said])))

    def _close_phase(self, at: float, has_failed: bool = False) -> None:
        if self._screen and (has_failed or at - self._since >= 1):
            mark = painted("failed", "red") if has_failed else painted("done  ", "green")
            self._say(f"{mark}  {phases.clock(at - self._since):>5}  {self._phase}")
        self._since = at

    def _end(self, stats: Any) -> None:
        self._task = ""
        failed = {host: one for host, one in self._failures.items() if stats.failures.get(host) or stats.dark.get(host)}
        self._close_phase(time.time(), bool(failed))
        if not self._is_usual or not self._play:
            return
        artifacts, names = events.surroundings(self._play)
        lines = [painted(self._summary.headline(bool(failed), time.time()), "red" if failed else "green")]
        changed = Counter(stats.changed) + self._recount
        lines += self._summary.lines(changed, artifacts, self._log.path if self._log else None)
        if (following := summary.NEXT.get(self._summary.playbook)) and not (failed or self._summary.is_check):
            name, *options = following.format(backup=self._summary.backup).split()
            lines.append(summary.row("Next", " ".join([playbook_command(name), *options])))
        self._say("\n" + lines[0], *lines[1:], *failures.lines(failed, names, journal.last_lines))

    def _say(self, *lines: str) -> None:
        if lines:
            Display().display("\n".join(lines))
