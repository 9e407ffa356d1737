"""What the machine must offer, checked before anything is built."""

import platform
import shutil
from pathlib import Path

from lab import cgroups
from lab.settings import CACHE, HOME, ROOT
from lab.shell import LabError, run, say

PACKAGES = {
    "findmnt": "util-linux",
    "ip": "iproute2",
    "mmdebstrap": "mmdebstrap",
    "nsenter": "util-linux",
    "rsync": "rsync",
    "setpriv": "util-linux",
    "ssh-keygen": "openssh-client",
    "unshare": "util-linux",
}
KEYRING = Path("/usr/share/keyrings/debian-archive-keyring.gpg")
GIB = 1 << 30
MEMORY_GIB = 7
NODES_GIB, CACHE_GIB = 14, 6


def check() -> None:
    if not (ROOT / "kubespray" / "galaxy.yml").exists():
        raise LabError(
            "there is no Kubespray in kubespray/, so nothing was built. Where GitHub is out of reach, name a mirror "
            "or a local clone: make lab KUBESPRAY_SOURCE=<git URL or path>"
        )
    if (platform.system(), platform.machine()) != ("Linux", "x86_64"):
        raise LabError("the lab needs Linux on x86-64. Use a virtual machine of that kind.")
    if faults := machine_faults():
        raise LabError("this machine cannot run the lab yet:\n" + "\n".join(f"  - {fault}" for fault in faults))
    install_packages()


def machine_faults() -> list[str]:
    faults = []
    try:
        run("unshare", "--net", "--mount", "--pid", "--fork", "true")
    except (LabError, FileNotFoundError):
        faults.append("`unshare` cannot make namespaces. Use a machine or a VM, not an unprivileged container.")
    if missing := cgroups.missing_controllers():
        faults.append(f"The cgroup controllers {', '.join(missing)} are off. Enable them on the kernel's command line.")
    if "overlay" not in Path("/proc/filesystems").read_text().split():
        faults.append("The kernel has no overlay file system loaded. Run: sudo modprobe overlay")
    if not Path("/proc/sys/net/bridge").exists():
        faults.append("The kernel does not filter bridged traffic. Run: sudo modprobe br_netfilter")
    if int(Path("/proc/meminfo").read_text().split()[1]) * 1024 < MEMORY_GIB * GIB:
        faults.append(f"Four nodes need more than {MEMORY_GIB} GiB of memory.")
    needed = NODES_GIB + (0 if CACHE.exists() else CACHE_GIB)
    if shutil.disk_usage(next(path for path in (HOME, *HOME.parents) if path.exists())).free < needed * GIB:
        faults.append(f"{HOME} needs {needed} GiB free. Make room, or set LAB_DIR to another folder.")
    return faults


def require_room(folder: Path, size: int) -> None:
    if shutil.disk_usage(folder).free < size + GIB:
        raise LabError(f"{folder} needs {size // GIB + 2} GiB free. Make room, or run: lab/ctl forget NAME")


def install_packages() -> None:
    missing = {package for program, package in PACKAGES.items() if not shutil.which(program)}
    if not KEYRING.exists():
        missing.add("debian-archive-keyring")
    if not missing:
        return
    names = sorted(missing)
    if not shutil.which("apt-get"):
        raise LabError(f"install your system's equivalents of these Debian packages: {' '.join(names)}")
    say(f"installing {' '.join(names)}")
    run("apt-get", "update", "-qq")
    run(
        "env",
        "DEBIAN_FRONTEND=noninteractive",
        "apt-get",
        "-oDPkg::Lock::Timeout=300",
        "install",
        "-yqq",
        "--no-install-recommends",
        *names,
    )
