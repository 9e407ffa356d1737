"""The Debian systems that the lab's hosts and images are made from."""

import os
from pathlib import Path

from lab.cache import cached
from lab.settings import FILES
from lab.shell import run

NODE_PACKAGES = "systemd,systemd-sysv,dbus,openssh-server,sudo,python3,procps,kmod,ca-certificates,less"
# What Kubespray's system_packages role asks for
_EVERYWHERE = (
    "apparmor,apt-transport-https,bash-completion,conntrack,curl,e2fsprogs,ebtables,iproute2,ipset,iptables,"
    "iputils-ping,libseccomp2,nftables,openssl,python3-apt,rsync,socat,tar,unzip,xfsprogs"
)
KUBESPRAY_PACKAGES = {
    "bookworm": f"{_EVERYWHERE},gnupg,mergerfs,software-properties-common",
    "trixie": f"{_EVERYWHERE},pypy3",  # and Flatcar's kind of Python, for a test of our modules
}


def debian(name: str, suite: str, *options: str, script: str = "") -> Path:
    def make(folder: Path) -> None:
        lean = [f"--dpkgopt=path-exclude=/usr/share/{part}/*" for part in ("doc", "man", "locale")]
        # Namespaces of its own: if it is killed, neither its mounts nor its children stay.
        contained = ["unshare", "--mount", "--pid", "--fork", "--kill-child", "--mount-proc"]
        mirror = os.environ.get("LAB_DEBIAN_MIRROR", "").split()
        run(*contained, "mmdebstrap", "--dpkgopt=force-unsafe-io", *lean, *options, suite, folder, *mirror)
        if script:
            run("chroot", folder, "bash", stdin=script)

    return cached(name, (suite, options, script), make)


def host_root(name: str, suite: str, packages: str) -> Path:
    include = f"--include={NODE_PACKAGES},{packages}"
    return debian(name, suite, "--variant=minbase", include, script=(FILES / "prepare-root").read_text())


def node_root(suite: str) -> Path:
    return host_root("node-root", suite, KUBESPRAY_PACKAGES[suite])


def edge_root() -> Path:
    return host_root("edge-root", "bookworm", "haproxy,tinyproxy")


def image_root() -> Path:
    include = "--include=busybox,iptables,nftables,conntrack,ipset,iproute2,nginx,libnginx-mod-stream,catatonit"
    return debian("image-root", "bookworm", "--variant=extract", include)


def busybox_root() -> Path:
    """Of Debian 13, as Debian 12's wget crashes when it is given a timeout."""
    return debian("busybox-root", "trixie", "--variant=extract", "--include=busybox")
