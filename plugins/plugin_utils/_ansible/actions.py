"""Base classes for actions whose logic raises RefusalError."""

from __future__ import annotations

import contextlib
import signal
from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import Any

from ansible.errors import AnsibleConnectionFailure, AnsibleError
from ansible.plugins.action import ActionBase
from ansible.utils.display import Display
from ansible_collections.sprayguard.core.plugins.module_utils._layout import NodeLayout
from ansible_collections.sprayguard.core.plugins.plugin_utils._ansible.host_view import HostView, host_addresses
from ansible_collections.sprayguard.core.plugins.plugin_utils._ansible.templates import Scope
from ansible_collections.sprayguard.core.plugins.plugin_utils._cluster.cluster import Cluster
from ansible_collections.sprayguard.core.plugins.plugin_utils._verdict import RefusalError, printable, with_names

LONGEST_STEP = 2 * 3600  # seconds, for what takes as long as the cluster's data is large


class SilenceError(RefusalError):
    """The host gave no answer."""


class _Expired(BaseException):
    """Not an Exception, or the SSH plugin would try again."""


class Action(ActionBase):
    """Runs on the controller."""

    _VALID_ARGS: frozenset[str] = frozenset()
    _requires_connection = False

    def run(self, tmp: None = None, task_vars: dict[str, Any] | None = None) -> dict[str, Any]:
        super().run(tmp, task_vars)
        self.variables: dict[str, Any] = task_vars or {}
        self.args: dict[str, Any] = self._task.args
        try:
            return {"changed": False, **self.act()}
        except RefusalError as error:
            lines, names = error.args if error.args[1:] else [self._explain(error)], host_addresses(self._task)
            return {"failed": True, "msg": "\n".join(printable(with_names(line, names)) for line in lines)}

    def _explain(self, error: RefusalError) -> str:
        return str(error)

    def act(self) -> dict[str, Any]:
        raise NotImplementedError

    def value(self, name: str) -> Any:
        return self._templar.template("{{ " + name + " }}")

    @cached_property
    def cluster(self) -> Cluster:
        return Cluster.read(Scope(self._loader, self.variables), self.variables["groups"])

    @cached_property
    def settings(self) -> HostView:
        """The first control plane's variables, which hold for the cluster. Other hosts may lack its group_vars."""
        return HostView(self._task, self.cluster.control_planes[0])

    def tell(self, *lines: str) -> None:
        Display().display("\n".join(map(printable, lines)))

    def warn(self, *warnings: str) -> None:
        for warning in warnings:
            Display().warning(printable(warning), formatted=True)


class HostAction(Action):
    """Works on the task's delegate with the delegate's own variables, which Ansible does not give a task."""

    _requires_connection = True
    _has_deadline = False

    @property
    def name(self) -> str:
        return str(self._task.delegate_to or self.variables["inventory_hostname"])

    @cached_property
    def host(self) -> HostView:
        return HostView(self._task, self.name)

    @cached_property
    def layout(self) -> NodeLayout:
        return self.cluster.layout(self.name, self.host)

    @cached_property
    def _address(self) -> Any:
        return self.host["ansible_host"]

    @cached_property
    def patience(self) -> int:
        """Seconds for what a healthy host answers at once: to connect, to become root, and a little more."""
        return 2 * int(self.value("ansible_ssh_timeout | default(ansible_timeout) | default(25)")) + 10

    def _explain(self, error: RefusalError) -> str:
        if isinstance(error, SilenceError):
            return f"{self.name} is silent ({error}). Check its power, load and disks, and run this again."
        return str(error)

    def _aim(self) -> None:
        """Ansible renders a delegate's address with the name of the host that delegates."""
        if "ansible_host" in self.host.raw and self._connection.transport == "ssh":
            self._connection.set_option("host", self._address)

    @contextlib.contextmanager
    def deadline(self, seconds: int) -> Iterator[None]:
        """SSH's own timeout ends once a host has let us in. Of two deadlines, the outer one counts."""
        if self._has_deadline:
            yield
            return

        def expire(*_: object) -> None:
            raise _Expired

        previous = signal.signal(signal.SIGALRM, expire)
        signal.alarm(seconds)
        self._has_deadline = True
        try:
            yield
        except _Expired:
            self._connection._shell.tmpdir = None  # removing it would wait for the silent host again
            raise SilenceError(f"no answer within {seconds} s") from None
        finally:
            signal.alarm(0)
            self._has_deadline = False
            signal.signal(signal.SIGALRM, previous)

    def shell(self, script: str, *, as_root: bool = True) -> str:
        self._aim()
        try:
            with self.deadline(self.patience):
                answer = self._low_level_execute_command(script, sudoable=as_root)
        except AnsibleError as error:
            kind = SilenceError if isinstance(error, AnsibleConnectionFailure) else RefusalError
            raise kind(last_line(str(error))) from None
        if answer["rc"] != 0:
            cause = last_line(answer["stderr"])
            raise RefusalError(f"its shell ended with status {answer['rc']} ({cause})")
        return str(answer["stdout"])

    def module(self, name: str, options: Mapping[str, Any], seconds: int = 0) -> dict[str, Any]:
        """One of ours by its short name, or any by its full name. It may wait out its `timeout` many times."""
        self._aim()
        name = name if "." in name else f"sprayguard.core.{name}"
        with self.deadline(seconds or (10 * int(options["timeout"]) + 600 if "timeout" in options else LONGEST_STEP)):
            result: dict[str, Any] = self._execute_module(name, dict(options), task_vars=self.variables)
        if result.get("failed"):
            raise RefusalError(failure_text(result))
        result.pop("invocation", None)  # the options may hold keys
        return result


def last_line(text: str) -> str:
    return (text.strip().splitlines() or ["no message"])[-1]


def failure_text(result: Mapping[str, Any]) -> str:
    """A module's own message, or, if it crashed, the last line of its error."""
    if "module_stderr" not in result:
        return str(result.get("msg", ""))
    return " ".join([result.get("msg", "").partition("\n")[0], result["module_stderr"].strip().rpartition("\n")[2]])
