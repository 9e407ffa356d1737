"""Container images, assembled from programs and stored in the paths of the OCI distribution API."""

import hashlib
import io
import json
import tarfile
from collections.abc import Mapping, Sequence
from pathlib import Path

MANIFEST = "application/vnd.oci.image.manifest.v1+json"
LINKS = {
    **{f"usr/sbin/ip{v}tables{tool}": "xtables-nft-multi" for v in ("", "6") for tool in ("", "-save", "-restore")},
    "bin/sh": "busybox",
}
BUSYBOX_LINKS = {
    **{folder: f"usr/{folder}" for folder in ("bin", "lib", "lib64")},
    **{
        f"usr/bin/{tool}": "busybox" for tool in ("sh", "sleep", "wget", "nc", "nslookup", "httpd", "cat", "ls", "tail")
    },
}
ACCOUNTS = {
    "etc/passwd": b"root:x:0:0::/:/bin/sh\nnobody:x:65534:65534::/:/bin/sh\n",
    "etc/group": b"root:x:0:\nnogroup:x:65534:\n",
}
UNUSED = ("./dev/", "./usr/share/doc", "./usr/share/man", "./usr/share/locale", "./var/cache", "./var/lib/apt")


def member(name: str, kind: bytes, mode: int, size: int = 0, target: str = "") -> tarfile.TarInfo:
    info = tarfile.TarInfo(name)
    info.type, info.mode, info.size, info.linkname = kind, mode, size, target
    return info


def base_layer(root: Path, links: Mapping[str, str] = LINKS) -> bytes:
    """An unpacked Debian, with what its packages' install scripts would have added."""
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as layer:
        layer.add(root, ".", filter=lambda info: None if info.name.startswith(UNUSED) or "gconv" in info.name else info)
        for name in ("run", "tmp", "var/log/nginx", "var/lib/nginx"):
            layer.addfile(member(name, tarfile.DIRTYPE, 0o755))
        for name, target in links.items():
            layer.addfile(member(name, tarfile.SYMTYPE, 0o777, target=target))
        for name, content in ACCOUNTS.items():
            layer.addfile(member(name, tarfile.REGTYPE, 0o644, len(content)), io.BytesIO(content))
    return buffer.getvalue()


def program_layer(*programs: Path, folder: str = "usr/local/bin") -> bytes:
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as layer:
        for program in programs:
            with program.open("rb") as content:
                size = program.stat().st_size
                layer.addfile(member(f"{folder}/{program.name}", tarfile.REGTYPE, 0o755, size), content)
    return buffer.getvalue()


def digest(data: bytes) -> str:
    return "sha256:" + hashlib.sha256(data).hexdigest()


def publish(site: Path, reference: str, entrypoint: Sequence[str], *layers: bytes) -> None:
    name, tag = reference.split(":")
    repository, blobs = site / "v2" / name, site / "blobs"
    for folder in (repository / "manifests", repository / "blobs", blobs):
        folder.mkdir(parents=True, exist_ok=True)

    def store(kind: str, data: bytes) -> dict[str, object]:
        blob = blobs / digest(data)
        if not blob.exists():
            blob.write_bytes(data)
        if not (repository / "blobs" / blob.name).exists():
            (repository / "blobs" / blob.name).hardlink_to(blob)
        return {"mediaType": f"application/vnd.oci.image.{kind}", "digest": blob.name, "size": len(data)}

    stored = [store("layer.v1.tar", layer) for layer in layers]
    config = {
        "architecture": "amd64",
        "os": "linux",
        "config": {"Entrypoint": entrypoint, "Env": ["PATH=/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"]},
        "rootfs": {"type": "layers", "diff_ids": [layer["digest"] for layer in stored]},
    }
    parts = {"config": store("config.v1+json", json.dumps(config).encode()), "layers": stored}
    manifest = json.dumps({"schemaVersion": 2, "mediaType": MANIFEST, **parts}).encode()
    for alias in (tag, digest(manifest)):
        (repository / "manifests" / alias).write_bytes(manifest)
