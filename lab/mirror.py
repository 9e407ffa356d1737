"""The files and images that Kubespray downloads, and the variables that point it at them."""

import hashlib
import json
import shutil
import tarfile
from collections.abc import Iterable, Mapping
from pathlib import Path

from lab import images, sources
from lab.cache import cached
from lab.settings import GATEWAY, MIRROR_PORT

ADDRESS = f"{GATEWAY}:{MIRROR_PORT}"
VARIABLES = "variables.json"  # also the record of what was built
VERSIONS = {
    "kube_version": sources.KUBERNETES[0],
    "runc_version": sources.RUNC,
    "cni_version": sources.CNI,
    "coredns_version": sources.COREDNS,
    "crictl_version": sources.CRICTL,
    "nerdctl_version": sources.NERDCTL,
    "containerd_version": sources.CONTAINERD,
    "etcd_version": sources.ETCD,
}
NAMED_OTHERWISE = {  # the variables for a download's address and checksum
    "containerd": ("containerd_download_url", "containerd_archive_checksum"),
    "nerdctl": ("nerdctl_download_url", "nerdctl_archive_checksum"),
    "kube-bench": ("compliance_kube_bench_url", "compliance_kube_bench_checksum"),
}
PAUSE = ["sh", "-c", '[ "$1" = -v ] || exec catatonit -P', "pause"]  # an upgrade's health check passes -v
NGINX = ["nginx", "-g", "load_module /usr/lib/nginx/modules/ngx_stream_module.so; daemon off;"]


def build() -> Path:
    kubernetes = {version: sources.kubernetes(version) / "bin" for version in sources.KUBERNETES}
    runtime, root, programs = sources.runtime(), sources.image_root(), sources.go_programs()

    def make(site: Path) -> None:
        files = site / "files"
        files.mkdir()
        downloads = add_archives(files, runtime, programs) | add_kubernetes(files, kubernetes)
        add_images(site, kubernetes, runtime, root)
        (site / VARIABLES).write_text(json.dumps({**VERSIONS, **downloads, "registry_host": ADDRESS}, indent=2))

    recipe = Path(__file__).read_text() + Path(images.__file__).read_text()
    return cached("mirror", (kubernetes, runtime, root, programs, recipe, ADDRESS), make)


def checksum(path: Path) -> str:
    return "sha256:" + hashlib.sha256(path.read_bytes()).hexdigest()


def pack(archive: Path, folder: str, programs: Iterable[Path]) -> None:
    with tarfile.open(archive, "w:gz", compresslevel=1, dereference=True) as tar:
        for program in programs:
            tar.add(program, str(Path(folder, program.name)))


def add_archives(files: Path, runtime: Path, programs: Mapping[str, list[Path]]) -> dict[str, object]:
    """Each download in the shape of its makers' own release."""
    downloads = {"runc": Path(shutil.copy(runtime / "bin" / "runc", files))}
    folders = {"containerd": "bin", "etcd": f"etcd-v{sources.ETCD}-linux-amd64"}
    for name, members in {**programs, "cni": sorted((runtime / "lib" / "cni").iterdir())}.items():
        downloads[name] = files / f"{name}.tar.gz"
        pack(downloads[name], folders.get(name, ""), members)
    variables: dict[str, object] = {}
    for name, path in downloads.items():
        url, digest = NAMED_OTHERWISE.get(name, (f"{name}_download_url", f"{name}_binary_checksum"))
        variables |= {url: f"http://{ADDRESS}/files/{path.name}", digest: checksum(path)}
    return variables


def add_kubernetes(files: Path, kubernetes: Mapping[str, Path]) -> dict[str, object]:
    """Every version, so that `kube_version` alone chooses."""
    variables: dict[str, object] = {}
    for name in ("kubeadm", "kubelet", "kubectl"):
        for version, programs in kubernetes.items():
            shutil.copy(programs / name, files / f"{name}-{version}")
        variables[f"lab_{name}_checksums"] = {version: checksum(files / f"{name}-{version}") for version in kubernetes}
        variables[f"{name}_download_url"] = f"http://{ADDRESS}/files/{name}-{{{{ kube_version }}}}"
        variables[f"{name}_binary_checksum"] = f"{{{{ lab_{name}_checksums[kube_version] }}}}"
    return variables


def add_images(site: Path, kubernetes: Mapping[str, Path], runtime: Path, root: Path) -> None:
    base = images.base_layer(root)
    for version, programs in kubernetes.items():
        for name in ("kube-apiserver", "kube-controller-manager", "kube-scheduler", "kube-proxy"):
            images.publish(site, f"{name}:v{version}", [], base, images.program_layer(programs / name))
    coredns = images.program_layer(runtime / "bin" / "coredns")
    images.publish(site, f"coredns/coredns:v{sources.COREDNS}", ["coredns"], base, coredns)
    for tag in ("3.10", "3.10.1"):  # of Kubernetes 1.33 and 1.34
        images.publish(site, f"pause:{tag}", PAUSE, base)
    images.publish(site, "library/nginx:lab", NGINX, base)
    images.publish(site, "library/busybox:lab", [], base)
