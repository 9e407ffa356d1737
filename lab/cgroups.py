"""A node's cgroups, on machines with cgroup v1 or v2."""

import contextlib
import os
import signal
from collections.abc import Iterable
from pathlib import Path

from lab.settings import NAME
from lab.shell import wait_until

MOUNT = Path("/sys/fs/cgroup")
KUBELET_NEEDS = {"cpu", "cpuset", "memory", "pids"}


def is_v2() -> bool:
    return (MOUNT / "cgroup.controllers").exists()


def v1_folders(membership: str) -> dict[str, Path]:
    """Map each hierarchy in the text of /proc/PID/cgroup to that process's folder in it."""
    folders = {}
    for line in membership.splitlines():
        _, controllers, path = line.split(":", 2)
        folders[controllers] = MOUNT / (controllers.removeprefix("name=") or "unified") / path.lstrip("/")
    return folders


def own_v1_folders() -> dict[str, Path]:
    return {key: folder for key, folder in v1_folders(Path("/proc/self/cgroup").read_text()).items() if folder.is_dir()}


def missing_controllers() -> list[str]:
    present = (MOUNT / "cgroup.controllers").read_text().split() if is_v2() else ",".join(own_v1_folders()).split(",")
    return sorted(KUBELET_NEEDS.difference(present))


def plan(node: str) -> list[Path]:
    """The folders that `create` will make.

    With v1 they lie below the caller's own, so whatever accounts for the caller accounts for the nodes. With v2 a
    cgroup that holds processes cannot hand controllers down, so they lie below the root.
    """
    return [parent / f"{NAME}-{node}" for parent in ([MOUNT] if is_v2() else own_v1_folders().values())]


def create(folders: Iterable[Path]) -> None:
    if is_v2():
        (MOUNT / "cgroup.subtree_control").write_text(" ".join(f"+{name}" for name in KUBELET_NEEDS))
    for folder in folders:
        folder.mkdir(exist_ok=True)
        for name in ("cpuset.cpus", "cpuset.mems"):
            if not is_v2() and (folder / name).exists():  # v1 admits no process until these are set
                (folder / name).write_text((folder.parent / name).read_text())


def remove(folder: Path) -> None:
    """End what runs in a node's cgroup, and delete it."""

    def removed() -> bool:
        for members in folder.glob("**/cgroup.procs"):
            with contextlib.suppress(OSError):
                for pid in filter(None, map(int, members.read_text().split())):  # 0: in a namespace that we cannot see
                    os.kill(pid, signal.SIGKILL)
        with contextlib.suppress(OSError):  # busy until its last process has gone
            for path in [*sorted(folder.glob("*/**/"), reverse=True), folder]:
                path.rmdir()
        return not folder.exists()

    wait_until(removed, 60, f"the cgroup {folder} still holds processes. Run `make lab-down` again.")
