"""The programs that the lab serves, from conda-forge where it has them and otherwise from their Go modules."""

from collections.abc import Sequence
from pathlib import Path

from lab import conda, golang
from lab.cache import cached
from lab.golang import Module

KUBERNETES, KUBERNETES_BEFORE = "1.35.4", "1.34.3"
# As in Kubespray, each Kubernetes has its series of etcd.
ETCD = {KUBERNETES: "3.6.16", KUBERNETES_BEFORE: "3.5.36"}
RUNC, CNI, COREDNS = "1.4.1", "1.3.0", "1.8.4"
CONTAINERD, CRICTL, NERDCTL = "2.2.3", "1.34.0", "2.2.2"
KUBE_ROUTER, KUBE_BENCH = "2.1.0", "0.15.6"
AGE, RCLONE = "1.3.1", "1.73.3"

NODE_PROGRAMS = ("kubeadm", "kubelet", "kubectl")
POD_PROGRAMS = ("kube-apiserver", "kube-controller-manager", "kube-scheduler", "kube-proxy")


def from_conda(name: str, *specs: str) -> Path:
    return cached(name, specs, lambda folder: conda.install(folder, specs))


def from_go(path: str, version: str, stamp: str, *names: str, without: Sequence[str] = ()) -> list[Path]:
    programs = {name: f"./cmd/{name}" for name in names}
    return golang.build(Module(path, version, programs, {f"{path}/{stamp}": f"v{version}"}, without=without))


def runtime() -> Path:
    return from_conda("runtime", f"runc={RUNC}", f"cni-plugins={CNI}", f"coredns={COREDNS}")


def seccomp() -> Path:
    """conda-forge's runc needs a newer libseccomp than Debian 12 has."""
    return runtime() / "lib" / "libseccomp.so.2"


def for_backups() -> dict[str, list[Path]]:
    folder = from_conda("backups", f"age={AGE}", f"rclone={RCLONE}") / "bin"
    return {"age": [folder / "age", folder / "age-keygen"], "rclone": [folder / "rclone"]}


def kubernetes(version: str) -> Path:
    """The folder that holds all of one version's programs."""
    if version == KUBERNETES_BEFORE:
        specs = (f"kubernetes-{part}={version}" for part in ("server", "node", "client"))
        return from_conda("kubernetes", *specs) / "bin"
    major, minor, patch = version.split(".")
    stamps = {
        f"k8s.io/{package}/version.{name}": value
        for package in ("component-base", "client-go/pkg")
        for name, value in {"gitVersion": f"v{version}", "gitMajor": major, "gitMinor": minor}.items()
    }
    programs = {name: f"./cmd/{name}" for name in (*NODE_PROGRAMS, *POD_PROGRAMS)}
    return golang.build(Module("k8s.io/kubernetes", version, programs, stamps, f"0.{minor}.{patch}"))[0].parent


def etcd(version: str) -> list[Path]:
    parts = {"etcd": "server", "etcdctl": "etcdctl", "etcdutl": "etcdutl"}
    return [golang.build(Module(f"go.etcd.io/etcd/{part}/v3", version, {name: "."}))[0] for name, part in parts.items()]


def containerd() -> list[Path]:
    names = ("containerd", "containerd-shim-runc-v2", "ctr")
    return from_go("github.com/containerd/containerd/v2", CONTAINERD, "version.Version", *names)


def crictl() -> list[Path]:
    return from_go("sigs.k8s.io/cri-tools", CRICTL, "pkg/version.Version", "crictl")


def nerdctl() -> list[Path]:
    # This file serves nerdctl's own tests, and imports a module that is not part of the download.
    unbuildable = ("cmd/nerdctl/helpers/testing_linux.go",)
    return from_go("github.com/containerd/nerdctl/v2", NERDCTL, "pkg/version.Version", "nerdctl", without=unbuildable)


def kube_router() -> list[Path]:
    return from_go("github.com/cloudnativelabs/kube-router/v2", KUBE_ROUTER, "pkg/version.Version", "kube-router")


def kube_bench() -> list[Path]:
    path = "github.com/aquasecurity/kube-bench"
    stamps = {f"{path}/cmd.KubeBenchVersion": f"v{KUBE_BENCH}"}
    return golang.build(Module(path, KUBE_BENCH, {"kube-bench": "."}, stamps, folders=("cfg",)))
