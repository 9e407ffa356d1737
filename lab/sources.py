"""Everything that the lab takes from package registries: Debian, conda-forge and Go modules."""

import os
from pathlib import Path

from lab import conda, golang
from lab.cache import cached
from lab.settings import FILES
from lab.shell import LabError, run, say

KUBERNETES = ("1.34.3", "1.33.4")  # the default, and one to upgrade from
RUNC, CNI, COREDNS = "1.4.1", "1.3.0", "1.8.4"
CONTAINERD, CRICTL, NERDCTL, ETCD = "2.2.3", "1.34.0", "2.2.2", "3.5.36"
KUBE_BENCH_MODULE, KUBE_BENCH = "github.com/aquasecurity/kube-bench", "0.15.6"

NODE_PACKAGES = "systemd,systemd-sysv,dbus,openssh-server,sudo,python3,procps,kmod,ca-certificates,less"
# What Kubespray's system_packages role asks for on Debian 12
KUBESPRAY_PACKAGES = (
    "apparmor,apt-transport-https,bash-completion,conntrack,curl,e2fsprogs,ebtables,gnupg,iproute2,ipset,iptables,"
    "iputils-ping,libseccomp2,mergerfs,nftables,openssl,python3-apt,rsync,socat,software-properties-common,tar,"
    "unzip,xfsprogs"
)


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


def node_root() -> Path:
    include = f"--include={NODE_PACKAGES},{KUBESPRAY_PACKAGES}"
    return debian("node-root", "bookworm", "--variant=minbase", include, script=(FILES / "prepare-root").read_text())


def image_root() -> Path:
    include = "--include=busybox,iptables,nftables,conntrack,nginx,libnginx-mod-stream,catatonit"
    return debian("image-root", "bookworm", "--variant=extract", include)


def conda_programs(name: str, *specs: str) -> Path:
    return cached(name, specs, lambda folder: conda.install(folder, specs))


def kubernetes(version: str) -> Path:
    return conda_programs("kubernetes", *(f"kubernetes-{part}={version}" for part in ("server", "node", "client")))


def runtime() -> Path:
    return conda_programs("runtime", f"runc={RUNC}", f"cni-plugins={CNI}", f"coredns={COREDNS}")


def go_programs() -> dict[str, list[Path]]:
    """The programs in each of the release archives that conda-forge has no counterpart of."""
    containerd = {name: f"./cmd/{name}" for name in ("containerd", "containerd-shim-runc-v2", "ctr")}
    etcd = {"etcd": "server", "etcdctl": "etcdctl", "etcdutl": "etcdutl"}
    # This file serves nerdctl's own tests, and imports a module that is not part of the download.
    unbuildable = ["cmd/nerdctl/helpers/testing_linux.go"]
    programs = {
        "containerd": golang.build("github.com/containerd/containerd/v2", CONTAINERD, containerd),
        "crictl": golang.build("sigs.k8s.io/cri-tools", CRICTL, {"crictl": "./cmd/crictl"}),
        "nerdctl": golang.build("github.com/containerd/nerdctl/v2", NERDCTL, {"nerdctl": "./cmd/nerdctl"}, unbuildable),
        "etcd": [golang.build(f"go.etcd.io/etcd/{part}/v3", ETCD, {name: "."})[0] for name, part in etcd.items()],
    }
    try:
        programs["kube-bench"] = golang.build(KUBE_BENCH_MODULE, KUBE_BENCH, {"kube-bench": "."}, folders=["cfg"])
    except LabError as error:
        say(f"NO KUBE-BENCH, so compliance.yml cannot run in this lab: {error}")
    golang.drop_scratch()
    return programs
