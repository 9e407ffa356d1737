"""Bringing the whole lab up and down."""

import contextlib
import fcntl
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path

from lab import controller, mirror, network, node, prerequisites, sources
from lab.node import Node
from lab.settings import GATEWAY, HOME, LOGS, ROOT, STATE
from lab.shell import LabError, run, say, spawn

NODES = ("cp1", "cp2", "cp3", "w1")
READY = STATE / "ready"


@contextlib.contextmanager
def locked() -> Iterator[None]:
    with Path("/run/sprayguard-lab.lock").open("w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise LabError("another lab command is at work. Wait for it to end.") from None
        yield


def is_up() -> bool:
    return READY.exists() and network.exists()


def require_up() -> None:
    if not is_up():
        raise LabError("no lab is up. Run: make lab")


def build() -> Path:
    prerequisites.check()
    sources.node_root()
    return mirror.build()


def up() -> None:
    if is_up():
        for member in node.existing():
            member.start()
        say("already up")
        return
    if network.exists() and not STATE.exists():
        raise LabError(f"a lab is up, but not from {HOME}. Set LAB_DIR to its folder.")
    site = build()
    down()  # what a killed `up` or a reboot left
    try:
        LOGS.mkdir(parents=True)
        controller.SITE.symlink_to(site)
        controller.create()
        network.create()
        spawn("mirror", *network.enter(), sys.executable, "-B", "-m", "lab.server", site, cwd=ROOT)
        corefile = STATE / "Corefile"
        corefile.write_text(f".:53 {{\n bind {GATEWAY}\n template ANY ANY {{\n  rcode NXDOMAIN\n }}\n}}\n")
        spawn("dns", *network.enter(), sources.runtime() / "bin" / "coredns", "-conf", corefile)
        for name in NODES:
            add(Node(name))
        READY.touch()
    except KeyboardInterrupt:
        down()
        raise


def add(member: Node) -> None:
    if member in node.existing():
        raise LabError(f"{member.name} is in the lab already. To boot it, run: lab/ctl start {member.name}")
    try:
        member.create(sources.node_root(), controller.public_key())
        # conda-forge's runc needs a newer libseccomp than Debian 12 has.
        shutil.copy(sources.runtime() / "lib" / "libseccomp.so.2", member.disk / "usr/local/lib")
        run("ldconfig", "-r", member.disk)
        member.start()
    except BaseException:
        member.delete()
        raise
    controller.describe(node.existing())
    say(f"{member.name} is up at {member.address}")


def remove(member: Node) -> None:
    member.delete()
    controller.describe(node.existing())


def down() -> None:
    READY.unlink(missing_ok=True)
    for name in node.NUMBERS:
        Node(name).stop()
    network.remove()
    if STATE.exists():
        shutil.rmtree(STATE)
