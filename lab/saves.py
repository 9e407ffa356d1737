"""Copies of a whole lab, to come back to: the nodes' disks, and the controller with its inventory and credentials."""

import re
import shutil
import subprocess
import time
from pathlib import Path

from lab import controller, lifecycle, network, node, prerequisites
from lab.node import Node
from lab.settings import HOME, STATE
from lab.shell import LabError, run, say, wait_until

SAVES = HOME / "saves"
LEFT_OUT = ("/ready", "/logs", "/nodes/*/cgroups", "/nodes/*/root/tmp/*", "/controller/home/.ansible/cp")


def folder_of(name: str) -> Path:
    if not re.fullmatch(r"[A-Za-z0-9][\w-]{0,63}", name, re.ASCII):
        raise LabError(f"{name!r} cannot name a saved lab. Use up to 64 letters, digits, '-' and '_'.")
    return SAVES / name


def copy(source: Path, target: Path) -> None:
    """Make `target` equal to `source`. Only files that differ in size or time are read."""
    options = ["--archive", "--hard-links", "--xattrs", "--numeric-ids", "--modify-window=-1", "--delete-before"]
    run("rsync", *options, *(f"--exclude={path}" for path in LEFT_OUT), f"{source}/", target)


def save(name: str) -> None:
    """The nodes lose power meanwhile, so that all disks are from one moment."""
    folder = folder_of(name)
    lifecycle.require_up()
    draft = folder.with_name(f"{name}.draft")
    SAVES.mkdir(mode=0o700, exist_ok=True)
    prerequisites.require_room(SAVES, int(run("du", "--summarize", "--block-size=1", STATE).split()[0]))
    running = [member for member in node.existing() if member.answers()]
    for member in running:
        member.stop()
    try:
        copy(STATE, draft)
        shutil.rmtree(folder, ignore_errors=True)
        draft.rename(folder)
    finally:
        for member in running:
            member.start()
    if running == node.existing():
        wait_for_cluster()
    say(f"saved as {name}")


def load(name: str) -> None:
    folder = folder_of(name)
    if not folder.exists():
        names = ", ".join(sorted(path.name for path in SAVES.glob("*") if not path.suffix)) or "none"
        raise LabError(f"no lab is saved as {name}. The saved ones are: {names}")
    lifecycle.require_own()
    lifecycle.power_off()
    for member in node.existing():
        if not (folder / member.disk.relative_to(STATE)).exists():
            member.delete()  # the copy would keep its folder, for the sake of what is left out
    copy(folder, STATE)
    lifecycle.power_on()
    wait_for_cluster()
    say(f"{name} is up")


def forget(name: str) -> None:
    if not folder_of(name).exists():
        raise LabError(f"no lab is saved as {name}.")
    shutil.rmtree(folder_of(name))


def wait_for_cluster() -> None:
    members = [member for member in node.existing() if (member.disk / "etc/kubernetes/kubelet.conf").exists()]
    if members and controller.KUBECONFIG.exists():
        failure = "the nodes are up, but their pods are not all ready. See: lab/run kubectl get pods --all-namespaces"
        wait_until(lambda: has_come_back(members), 300, failure, pause=2)


def has_come_back(members: list[Node]) -> bool:
    """Until a kubelet reports again, the API tells how its pods were before the power went."""
    booted = min(member.cgroup_list.stat().st_mtime for member in members)
    states = '{range .items[*].status.containerStatuses[*]}{.ready} {.state.running.startedAt}{"\\n"}{end}'
    command = [
        *network.enter(),
        str(controller.KUBECTL),
        f"--kubeconfig={controller.KUBECONFIG}",
        "--request-timeout=5s",
    ]
    command += [f"--cache-dir={controller.TMP / 'kubectl'}", "get", "pods", "-nkube-system", f"-ojsonpath={states}"]
    command.append("--field-selector=status.phase!=Succeeded,status.phase!=Failed")
    lines = subprocess.run(command, capture_output=True, text=True, check=False).stdout.splitlines()
    since = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(booted))
    return bool(lines) and all(line >= f"true {since}" for line in lines)
