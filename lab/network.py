"""The lab's network namespaces: one with the bridge and no uplink, and one for each node."""

import contextlib
import os
import signal
from pathlib import Path

from lab.settings import GATEWAY, NAME
from lab.shell import LabError, run, wait_until

NAMESPACES = Path("/run/netns")


def exists(namespace: str = NAME) -> bool:
    return (NAMESPACES / namespace).exists()


def enter(namespace: str = NAME) -> list[str]:
    """The prefix that runs a command in a namespace."""
    return ["nsenter", f"--net={NAMESPACES / namespace}"]


def ip(namespace: str, *commands: str) -> None:
    run("ip", "-n", namespace, "-batch", "-", stdin="\n".join(commands) + "\n")


def create() -> None:
    run("ip", "netns", "add", NAME)
    ip(
        NAME,
        "link set lo up",
        "link add br0 address 02:00:00:00:77:01 type bridge",
        f"addr add {GATEWAY}/24 dev br0",
        "link set br0 up",
    )


def attach(namespace: str, number: int, address: str) -> None:
    run("ip", "netns", "add", namespace)
    cable = f"node{number}"
    # A stopped node's connections can keep its namespace, and so its cable, alive for minutes.
    with contextlib.suppress(LabError):
        ip(NAME, f"link del {cable}")
    ip(
        NAME,
        f"link add {cable} type veth peer name eth0 netns {namespace} address 02:00:00:00:77:{number:02}",
        f"link set {cable} master br0 up",
    )
    ip(
        namespace,
        "link set lo up",
        f"addr add {address}/24 dev eth0",
        "link set eth0 up",
        f"route add default via {GATEWAY}",
    )


def remove(namespace: str = NAME) -> None:
    """End what runs in a namespace, all of which the lab started, and delete it."""

    def emptied() -> bool:
        pids = {int(pid) for pid in run("ip", "netns", "pids", namespace).split()} - {os.getpid()}
        for pid in pids:
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)
        return not pids

    if exists(namespace):
        wait_until(emptied, 60, f"processes in {namespace} do not end. Run `make lab-down` again.")
        run("ip", "netns", "del", namespace)
