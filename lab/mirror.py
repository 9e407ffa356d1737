"""The files and images that Kubespray downloads, and the variables that point it at them."""

import hashlib
import json
import shutil
import tarfile
from collections.abc import Iterable, Mapping
from pathlib import Path

from lab import golang, images, programs, systems
from lab.cache import cached
from lab.settings import GATEWAY, MIRROR_PORT
from lab.shell import LabError, say

ADDRESS = f"{GATEWAY}:{MIRROR_PORT}"
VARIABLES = "variables.json"  # also the record of what was built
VERSIONS = {
    "runc_version": programs.RUNC,
    "cni_version": programs.CNI,
    "coredns_version": programs.COREDNS,
    "crictl_version": programs.CRICTL,
    "nerdctl_version": programs.NERDCTL,
    "containerd_version": programs.CONTAINERD,
    "kube_router_version": programs.KUBE_ROUTER,
}
NAMED_OTHERWISE = {  # the variables for a download's address and checksum
    "containerd": ("containerd_download_url", "containerd_archive_checksum"),
    "nerdctl": ("nerdctl_download_url", "nerdctl_archive_checksum"),
    "kube-bench": ("compliance_kube_bench_url", "compliance_kube_bench_checksum"),
    "age": ("backup_age_url", "backup_age_checksum"),
    "rclone": ("backup_rclone_url", "backup_rclone_checksum"),
    "kube-apiserver": ("restore_drill_apiserver_url", "restore_drill_apiserver_checksum"),
}
PAUSE = ["sh", "-c", '[ "$1" = -v ] || exec catatonit -P', "pause"]  # an upgrade's health check passes -v
NGINX = ["nginx", "-g", "load_module /usr/lib/nginx/modules/ngx_stream_module.so; daemon off;"]


def build(versions: Iterable[str]) -> Path:
    """A mirror for these versions of Kubernetes."""
    runtime, root, busybox = programs.runtime(), systems.image_root(), systems.busybox_root()
    releases = {version: (programs.kubernetes(version), programs.etcd(programs.ETCD[version])) for version in versions}
    archives = {"containerd": programs.containerd(), "crictl": programs.crictl(), "nerdctl": programs.nerdctl()}
    archives |= programs.for_backups()
    router = programs.kube_router()
    try:
        archives["kube-bench"] = programs.kube_bench()
    except LabError as error:
        say(f"NO KUBE-BENCH: the lab cannot measure CIS compliance. {error}")
    golang.drop_scratch()

    def make(site: Path) -> None:
        files, base = site / "files", images.base_layer(root)
        files.mkdir()
        shared = add_archives(files, runtime, archives)
        add_shared_images(site, base, runtime, router)
        images.publish(site, "library/busybox:lab", [], images.base_layer(busybox, images.BUSYBOX_LINKS))
        own = {version: add_release(site, base, version, *release) for version, release in releases.items()}
        variables = {**VERSIONS, **shared, **chosen_by_version(own), "registry_host": ADDRESS}
        (site / VARIABLES).write_text(json.dumps(variables, indent=2))

    recipe = Path(__file__).read_text() + Path(images.__file__).read_text()
    return cached("mirror", (releases, runtime, root, busybox, archives, router, recipe, ADDRESS), make)


def chosen_by_version(variables: Mapping[str, dict[str, str]]) -> Mapping[str, object]:
    """With several versions of Kubernetes, `kube_version` alone chooses among their variables."""
    first, *others = variables.values()
    if not others:
        return first
    return {"lab_releases": variables, **{name: f"{{{{ lab_releases[kube_version].{name} }}}}" for name in first}}


def pack(archive: Path, folder: str, members: Iterable[Path]) -> Path:
    with tarfile.open(archive, "w:gz", compresslevel=1, dereference=True) as tar:
        for program in members:
            tar.add(program, str(Path(folder, program.name)))
    return archive


def point_at(downloads: Mapping[str, Path]) -> dict[str, str]:
    variables = {}
    for name, path in downloads.items():
        url, checksum = NAMED_OTHERWISE.get(name, (f"{name}_download_url", f"{name}_binary_checksum"))
        variables[url] = f"http://{ADDRESS}/files/{path.name}"
        variables[checksum] = "sha256:" + hashlib.sha256(path.read_bytes()).hexdigest()
    return variables


def add_archives(files: Path, runtime: Path, archives: Mapping[str, list[Path]]) -> dict[str, str]:
    """Each download in the shape of its makers' own release."""
    downloads = {"runc": Path(shutil.copy(runtime / "bin" / "runc", files))}
    for name, members in {**archives, "cni": sorted((runtime / "lib" / "cni").iterdir())}.items():
        downloads[name] = pack(files / f"{name}.tar.gz", "bin" if name == "containerd" else "", members)
    return point_at(downloads)


def add_release(site: Path, base: bytes, version: str, kubernetes: Path, etcd: list[Path]) -> dict[str, str]:
    """One version of Kubernetes, with its etcd."""
    files, etcd_version = site / "files", programs.ETCD[version]
    downloads = {name: files / f"{name}-{version}" for name in (*programs.NODE_PROGRAMS, "kube-apiserver")}
    for name, path in downloads.items():
        shutil.copy(kubernetes / name, path)
    downloads["etcd"] = pack(files / f"etcd-{etcd_version}.tar.gz", f"etcd-v{etcd_version}-linux-amd64", etcd)
    for name in programs.POD_PROGRAMS:
        images.publish(site, f"{name}:v{version}", [], base, images.program_layer(kubernetes / name))
    images.publish(site, f"coreos/etcd:v{etcd_version}", [], base, images.program_layer(*etcd))
    return {"etcd_version": etcd_version, **point_at(downloads)}


def add_shared_images(site: Path, base: bytes, runtime: Path, router: list[Path]) -> None:
    coredns = images.program_layer(runtime / "bin" / "coredns", folder=".")  # like its makers' image, with no shell
    images.publish(site, f"coredns/coredns:v{programs.COREDNS}", ["/coredns"], coredns)
    reference = f"cloudnativelabs/kube-router:v{programs.KUBE_ROUTER}"
    images.publish(site, reference, ["kube-router"], base, images.program_layer(*router))
    images.publish(site, "pause:3.10.1", PAUSE, base)
    images.publish(site, "library/nginx:lab", NGINX, base)
