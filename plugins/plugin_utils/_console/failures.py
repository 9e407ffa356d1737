"""Why a run failed, once for all hosts that failed alike, with what to do about Kubespray's commonest failures."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from ansible_collections.sprayguard.core.plugins.plugin_utils._verdict import printable, some_names

LAST_LINES = 6


class Advice(NamedTuple):
    task: str  # a pattern for its name
    cause: str  # and one for its message
    remedy: str
    unit: str = ""  # whose journal says more


# Each in the words of Ansible, and then in those of Mitogen, which fast mode uses
_HOST_KEY = "Host key verification failed|HOST IDENTIFICATION|mismatching host key"
_LOGIN = r"Permission denied \((publickey|password)|^SSH (authentication|password) "
_SSH = r"^Failed to connect|^Data could not be sent|ssh: connect to host|^Connection timed out\.$"
_SUDO = "(Missing|Incorrect) sudo password|privilege escalation|sudoers|^sudo password is "
ADVICE = (
    Advice("", _HOST_KEY, "Check its key, and accept it: ssh to it once."),
    Advice("", _LOGIN, "Set ansible_user, and give that user your SSH key."),
    Advice("", _SSH, "Check its power, its ansible_host and its SSH port."),
    Advice("", _SUDO, "Pass -K, or let ansible_user use sudo."),
    Advice(
        r"Download_file \| Download item", "", "Check that this host reaches that server, through your proxy if any."
    ),
    Advice(
        r"Download_container \| Download image", "", "Check that the registry has it, and that this host reaches it."
    ),
    Advice(
        "Wait for etcd(-events)? (up|cluster)", "", "Check that the members reach each other on 2379 and 2380.", "etcd"
    ),
    Advice("Initialize first control plane", "", "Correct what the kubelet or the API server complains of.", "kubelet"),
    Advice(
        "Join(ing control plane node)? to (the )?cluster",
        "",
        "Check that it reaches the API, and its clock.",
        "kubelet",
    ),
)
_DOWNLOAD_FAULT = re.compile(r"HTTP Error \d+|\[Errno -?\d+\] [\w ]+|timed out|CERTIFICATE_VERIFY_FAILED|did not match")


@dataclass(frozen=True)
class Failure:
    task: str
    cause: str
    is_hosts: bool = True  # one of our guards fails on whichever host is first, and names the hosts itself

    @classmethod
    def of(cls, task: str, shown: Mapping[str, Any], whole: Mapping[str, Any], is_guard: bool = False) -> Failure:
        return cls(task, _cause(shown, whole, is_guard), is_hosts=not is_guard)

    def after(self, earlier: Failure | None) -> Failure:
        """Kubespray's second `kubeadm init` fails on the ports that the first has taken, which hides the cause."""
        is_retry = self.task.endswith("(retry)")
        return earlier if earlier and is_retry and earlier.task == self.task.replace("(retry)", "(1st try)") else self

    @property
    def advice(self) -> Advice | None:
        return next(
            (one for one in ADVICE if re.search(one.task, self.task) and re.search(one.cause, self.cause)), None
        )


def _cause(shown: Mapping[str, Any], whole: Mapping[str, Any], is_guard: bool) -> str:
    """`shown` is what no_log leaves of `whole`. Of a hidden download, it tells the server and the fault."""
    items = [one for one in shown.get("results", ()) if isinstance(one, Mapping)]
    result = next((one for one in items if one.get("failed") or one.get("unreachable")), shown)
    if is_guard and result.get("msg") and "rc" not in result:  # it lists all its reasons
        return str(result["msg"])
    if "censored" not in result:
        parts = [result.get("msg", ""), result.get("stderr") or result.get("module_stderr") or result.get("stdout")]
        text = "\n".join(str(part).strip() for part in parts if part and part != "non-zero return code")
        silent = f"It printed nothing, and ended with status {result['rc']}." if "rc" in result else "no message"
        return "\n".join(text.splitlines()[-LAST_LINES:]) or str(result.get("assertion", silent))
    if fault := _DOWNLOAD_FAULT.search(str(whole.get("msg", ""))) if "url" in whole else None:
        return f"From {urlsplit(str(whole['url'])).netloc.rpartition('@')[2]}: {fault[0]}"
    return "The task hides its output. For Kubespray's, -e unsafe_show_logs=true shows it."


def lines(
    failures: Mapping[str, Failure], names: Mapping[str, str], journal: Callable[[str, str], Sequence[str]]
) -> Iterator[str]:
    """`names` are the hosts' by address. `journal` gives the end of a unit's on a host."""
    alike: dict[tuple[str, str], list[str]] = {}
    for host, failure in failures.items():
        own = "|".join(map(re.escape, [host, *(address for address, name in names.items() if name == host)]))
        alike.setdefault((failure.task, re.sub(rf"\b({own})\b", "", failure.cause)), []).append(host)
    for hosts in alike.values():
        failure = failures[hosts[0]]
        where = f" on {some_names(sorted(hosts))}," * failure.is_hosts
        yield f"Failed{where} in '{printable(failure.task)}':"
        yield from (f"  {printable(line.strip())}" for line in failure.cause.splitlines())
        if (advice := failure.advice) and advice.unit:
            yield f"  The end of `journalctl -u {advice.unit}` on {hosts[0]}:"
            yield from (
                f"    {printable(line)[:300]}" for line in journal(hosts[0], advice.unit) or ["(not available)"]
            )
        if advice:
            yield f"  {advice.remedy} Then run this again."
