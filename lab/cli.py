"""The command line behind lab/ctl."""

import argparse
import contextlib
import os
import shutil
import signal
import sys
from collections.abc import Callable

from lab import controller, emulation, lifecycle, prerequisites, saves
from lab.node import Node
from lab.settings import CACHE
from lab.shapes import SHAPES, VERSIONS, Shape
from lab.shell import LabError


def purge() -> None:
    lifecycle.down()
    for folder in (saves.SAVES, CACHE):
        if folder.exists():
            shutil.rmtree(folder)


LAB_COMMANDS: dict[str, tuple[Callable[[], object], str]] = {
    "check": (prerequisites.check, "check that this machine can run the lab"),
    "box": (lambda: print(emulation.build()), "build a box and a mirror for vms/emulated, and print the box's path"),
    "down": (lifecycle.down, "stop and delete the lab, but keep what was built or saved"),
    "purge": (purge, "the same, and delete what was built or saved"),
}
SHAPE_COMMANDS: dict[str, tuple[Callable[[Shape], object], str]] = {
    "build": (lifecycle.build, "build the nodes' disk, the downloads and the images"),
    "up": (lifecycle.up, "boot the nodes, with no cluster yet"),
}
SAVE_COMMANDS: dict[str, tuple[Callable[[str], None], str]] = {
    "save": (saves.save, "keep a copy of the whole lab under a name"),
    "load": (saves.load, "replace the lab with a saved one, and boot it"),
    "forget": (saves.forget, "delete a saved lab"),
}
NODE_COMMANDS: dict[str, tuple[Callable[[Node], None], str]] = {
    "add": (lifecycle.add, "boot a new node and put it in the inventory"),
    "remove": (lifecycle.remove, "delete a node and take it out of the inventory"),
    "stop": (Node.stop, "cut a node's power"),
    "start": (Node.start, "boot a stopped node"),
}


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="lab/ctl", description="Sprayguard's container lab")
    commands = parser.add_subparsers(dest="action", required=True, metavar="ACTION")
    for name, (_, text) in LAB_COMMANDS.items():
        commands.add_parser(name, help=text)
    for name, (_, text) in SHAPE_COMMANDS.items():
        commands.add_parser(name, help=text).add_argument("shape", nargs="?", choices=SHAPES, default="default")
    for name, (_, text) in SAVE_COMMANDS.items():
        commands.add_parser(name, help=text).add_argument("name")
    for name, (_, text) in NODE_COMMANDS.items():
        commands.add_parser(name, help=text).add_argument("node", help="such as cp2, w1 or etcd3")
    text = "put a version of Kubernetes on the mirror and in the inventory"
    commands.add_parser("version", help=text).add_argument("version", choices=VERSIONS)
    commands.add_parser("run", help="run a command as the lab's controller").add_argument("command", nargs="...")
    return parser.parse_args()


def act(arguments: argparse.Namespace) -> None:
    if arguments.action in (*NODE_COMMANDS, "version", "run"):
        lifecycle.require_up()
    if arguments.action == "run":
        signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # Python ignores it, and the command would inherit that
        controller.execute(arguments.command or [os.environ.get("SHELL", "sh")])
    os.umask(0o022)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    # The box is no part of the running lab.
    with contextlib.nullcontext() if arguments.action == "box" else lifecycle.locked():
        if arguments.action in LAB_COMMANDS:
            LAB_COMMANDS[arguments.action][0]()
        elif arguments.action in SHAPE_COMMANDS:
            SHAPE_COMMANDS[arguments.action][0](SHAPES[arguments.shape])
        elif arguments.action in SAVE_COMMANDS:
            SAVE_COMMANDS[arguments.action][0](arguments.name)
        elif arguments.action == "version":
            lifecycle.choose_version(arguments.version)
        else:
            NODE_COMMANDS[arguments.action][0](Node(arguments.node))


def main() -> None:
    try:
        act(parse())
    except LabError as error:
        sys.exit(f"lab: {error}")
    except KeyboardInterrupt:
        print("lab: interrupted. The same command goes on from what was built.", file=sys.stderr)
        sys.exit(130)
