"""Bringing the whole lab up and down."""

import contextlib
import fcntl
import shutil
from collections.abc import Iterator
from pathlib import Path

from lab import controller, fence, mirror, network, node, prerequisites, programs, services, shapes, systems
from lab.node import Node
from lab.settings import HOME, LOGS, ROOT, STATE
from lab.shapes import Shape
from lab.shell import LabError, run, say

READY = STATE / "ready"
BASTION_SETTINGS = ROOT / "kubespray" / "playbooks" / "ssh-bastion.conf"  # Kubespray writes the hosts' addresses there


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


def root_of(shape: Shape, member: Node) -> Path:
    return systems.edge_root() if member == fence.EDGE else systems.node_root(shape.suite)


def build(shape: Shape) -> Path:
    prerequisites.check()
    for name in shape.nodes:
        root_of(shape, Node(name))
    return mirror.build(shape.kubernetes)


def up(shape: Shape) -> None:
    if is_up():
        if shapes.current() != shape:
            raise LabError(f"a lab of the shape {shapes.current().name} is up. Take it down first: make lab-down")
        for member in node.existing():
            member.start()
        say("already up")
        return
    require_own()
    site = build(shape)
    down()  # what a killed `up` or a reboot left
    try:
        STATE.mkdir(parents=True)
        shapes.CHOICE.write_text(shape.name)
        controller.SITE.symlink_to(site)
        controller.create()
        if shape.is_fenced:
            fence.create()
        start_services()
        for name in shape.nodes:
            add(Node(name))
        READY.touch()
    except KeyboardInterrupt:
        down()
        raise


def require_own() -> None:
    if network.exists() and not STATE.exists():
        raise LabError(f"a lab is up, but not from {HOME}. Set LAB_DIR to its folder.")


def start_services() -> None:
    LOGS.mkdir(exist_ok=True)
    network.create()
    services.start(controller.SITE, LOGS, *network.enter())


def add(member: Node) -> None:
    shape = shapes.current()
    if member in node.existing():
        raise LabError(f"{member.name} is in the lab already. To boot it, run: lab/ctl start {member.name}")
    if member.name not in shape.nodes and not member.name.startswith(("cp", "w", *["etcd"] * shape.is_fenced)):
        raise LabError(f"the shape {shape.name} has no place for {member.name}. Add one of cp1 to cp5, or w1 to w5.")
    try:
        member.create(root_of(shape, member), controller.public_key())
        shutil.copy(programs.seccomp(), member.disk / "usr/local/lib")
        run("ldconfig", "-r", member.disk)
        if shape.is_fenced:
            fence.furnish(member)
        member.start()
    except BaseException:
        member.delete()
        raise
    controller.describe(node.existing())
    say(f"{member.name} is up at {member.address}")


def remove(member: Node) -> None:
    member.delete()
    controller.describe(node.existing())


def choose_version(version: str) -> None:
    """What an operator does before an upgrade: fill the mirror, and edit the inventory."""
    if version not in shapes.current().kubernetes:
        site = mirror.build(shapes.VERSIONS)
        controller.SITE.unlink()
        controller.SITE.symlink_to(site)
    shapes.VERSION.write_text(version)
    controller.describe(node.existing())


def power_off() -> None:
    READY.unlink(missing_ok=True)
    for name in node.NUMBERS:
        Node(name).stop()
    network.remove()


def power_on() -> None:
    """Boot a lab whose files are all there."""
    start_services()
    for member in node.existing():
        member.start()
    READY.touch()


def down() -> None:
    power_off()
    if shapes.CHOICE.exists() and shapes.current().is_fenced:
        BASTION_SETTINGS.unlink(missing_ok=True)
    if STATE.exists():
        shutil.rmtree(STATE)
