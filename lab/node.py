"""One node: a Debian disk that boots systemd in namespaces of its own."""

import shutil
import subprocess
import uuid
from dataclasses import dataclass
from pathlib import Path

from lab import cgroups, network
from lab.settings import FILES, GATEWAY, LOGS, NAME, ROOT, STATE, SUBNET
from lab.shell import LabError, run, spawn, wait_until

KINDS = {"etcd": 30, "cp": 10, "w": 20}
NUMBERS = {"bastion": 2, "edge": 3} | {f"{kind}{n}": base + n for kind, base in KINDS.items() for n in range(1, 6)}
DISKS = STATE / "nodes"
# When a node reboots, the kernel ends its first process with SIGHUP.
REBOOT = 'node=$1; shift; "$@"; [ $? = 129 ] && exec "$0" start "$node"'


@dataclass(frozen=True)
class Node:
    name: str

    def __post_init__(self) -> None:
        if self.name not in NUMBERS:
            raise LabError(f"there is no node {self.name!r}. The names are: {', '.join(NUMBERS)}")

    @property
    def address(self) -> str:
        return f"{SUBNET}.{NUMBERS[self.name]}"

    @property
    def namespace(self) -> str:
        return f"{NAME}-{self.name}"

    @property
    def disk(self) -> Path:
        return DISKS / self.name / "root"

    @property
    def cgroup_list(self) -> Path:
        return DISKS / self.name / "cgroups"

    @property
    def host_key(self) -> str:
        return (self.disk / "etc/ssh/ssh_host_ed25519_key.pub").read_text().strip()

    def create(self, rootfs: Path, authorized_key: str) -> None:
        DISKS.mkdir(mode=0o700, exist_ok=True)  # the disks hold setuid programs and the cluster's keys
        self.disk.parent.mkdir()
        run("cp", "-a", "--reflink=auto", rootfs, self.disk)
        run("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-C", "", "-f", self.disk / "etc/ssh/ssh_host_ed25519_key")
        self.write("etc/hostname", self.name)
        self.write("etc/hosts", f"127.0.0.1 localhost\n{self.address} {self.name}")
        self.write("etc/resolv.conf", f"nameserver {GATEWAY}")
        self.write("etc/machine-id", uuid.uuid4().hex)
        self.write("home/lab/.ssh/authorized_keys", authorized_key)

    def write(self, path: str, text: str) -> None:
        (self.disk / path).unlink(missing_ok=True)  # never write through a link that leads out of the disk
        (self.disk / path).write_text(text + "\n")

    def start(self) -> None:
        if not self.disk.exists():
            raise LabError(f"{self.name} is not in the lab. Run: lab/ctl add {self.name}")
        if self.answers():
            return
        self.stop()
        network.attach(self.namespace, NUMBERS[self.name], self.address)
        folders = cgroups.plan(self.name)
        self.cgroup_list.write_text("".join(f"{folder}\n" for folder in folders))
        cgroups.create(folders)
        isolate = ["unshare", "--mount", "--uts", "--ipc", "--pid", "--fork", "--kill-child"]
        boot: list[str | Path] = [*network.enter(self.namespace), *isolate, FILES / "boot", self.disk, *folders]
        spawn(self.name, "sh", "-c", REBOOT, ROOT / "lab" / "ctl", self.name, *boot)
        wait_until(self.answers, 300, f"{self.name} did not boot:\n{LOGS / self.name}.log may say why.")

    def answers(self) -> bool:
        if not network.exists(self.namespace):
            return False
        probe = [*network.enter(self.namespace), "bash", "-c", "</dev/tcp/127.0.0.1/22"]
        return subprocess.run(probe, capture_output=True, check=False).returncode == 0

    def stop(self) -> None:
        """Pull the plug. The disk stays."""
        network.remove(self.namespace)
        if self.cgroup_list.exists():
            for folder in self.cgroup_list.read_text().splitlines():
                cgroups.remove(Path(folder))
            self.cgroup_list.unlink()

    def delete(self) -> None:
        self.stop()
        if self.disk.parent.exists():
            shutil.rmtree(self.disk.parent)


def existing() -> list[Node]:
    return [node for node in map(Node, NUMBERS) if node.disk.parent.exists()]
