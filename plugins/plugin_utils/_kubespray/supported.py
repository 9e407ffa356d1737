"""The releases that Sprayguard works with. This must load under any ansible-core, to say that it is the wrong one."""

from __future__ import annotations

import importlib
import re
from pathlib import Path

ANSIBLE_CORE, KUBESPRAY, DEVSEC = "2.18.", "2.31.", "10.6."
GET_KUBESPRAY = (
    "In a checkout, run `make setup` (where GitHub is out of reach, set KUBESPRAY_SOURCE first). Elsewhere, run "
    f"`ansible-galaxy collection install --force -r {Path(__file__).resolve().parents[3] / 'requirements.yml'}`."
)


def ansible_fault(version: str) -> str:
    if version.startswith(ANSIBLE_CORE):
        return ""
    return (
        f"Sprayguard cannot mask secrets under ansible-core {version}, and Kubespray {KUBESPRAY}x refuses it. Install "
        f"ansible-core {ANSIBLE_CORE}x: `make setup` in a checkout, or `pip install -r requirements.txt`."
    )


def kubespray_folder() -> Path | None:
    return collection_folder("kubernetes_sigs.kubespray")


def collection_folder(name: str) -> Path | None:
    try:
        collection = importlib.import_module(f"ansible_collections.{name}")
    except ImportError:
        return None
    return Path(next(iter(collection.__path__)))


def collection_version(folder: Path | None) -> str:
    files = [folder / name for name in ("MANIFEST.json", "galaxy.yml") if folder and (folder / name).is_file()]
    found = files and re.search(r"""(?:^version|"version"): *["']?([^\s"']+)""", files[0].read_text("utf-8"), re.M)
    return found[1] if found else ""


def kubespray_fault(folder: Path | None) -> str:
    if not folder or not (version := collection_version(folder)):
        return f"Kubespray is missing. {GET_KUBESPRAY}"
    if version.startswith(KUBESPRAY):
        return ""
    return f"{folder.resolve()} is Kubespray {version}, and Sprayguard needs {KUBESPRAY}x. {GET_KUBESPRAY}"


def devsec_fault() -> str:
    version = collection_version(collection_folder("devsec.hardening"))
    if version.startswith(DEVSEC):
        return ""
    return (
        f"hardening_os needs the collection devsec.hardening {DEVSEC}x, and found {version or 'none'}. In a checkout, "
        f"run `make devsec`. Elsewhere, run `ansible-galaxy collection install devsec.hardening:{DEVSEC}0`. Nothing "
        "was changed."
    )
