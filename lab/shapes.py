"""The kinds of cluster that the lab can be. files/shapes/ has each one's variables."""

from dataclasses import dataclass
from typing import Any

import yaml

from lab.programs import KUBERNETES, KUBERNETES_BEFORE
from lab.settings import FILES, STATE
from lab.shell import LabError

CHOICE, VERSION = STATE / "shape", STATE / "version"
VERSIONS = (KUBERNETES, KUBERNETES_BEFORE)


@dataclass(frozen=True)
class Shape:
    name: str
    kubernetes: tuple[str, ...]  # the version to deploy, then any to upgrade from
    suite: str = "bookworm"
    etcd: tuple[str, ...] = ("cp1", "cp2", "cp3")  # Kubespray wants an odd number, so further control planes run none
    is_fenced: bool = False  # behind a bastion, a proxy and a load balancer

    @property
    def nodes(self) -> list[str]:
        return list(dict.fromkeys([*(["bastion", "edge"] * self.is_fenced), *self.etcd, "cp1", "cp2", "cp3", "w1"]))

    @property
    def variables(self) -> dict[str, dict[str, Any]]:
        """By group."""
        return dict(yaml.safe_load((FILES / "shapes" / f"{self.name}.yml").read_text()))


SHAPES = {
    shape.name: shape
    for shape in (
        Shape("default", VERSIONS),
        Shape("enterprise", (KUBERNETES_BEFORE,), etcd=("etcd1", "etcd2", "etcd3"), is_fenced=True),
        Shape("stacked", (KUBERNETES_BEFORE,), suite="trixie"),
    )
}


def current() -> Shape:
    if not CHOICE.exists():
        raise LabError("this lab is from an earlier Sprayguard. Take it down first: make lab-down")
    return SHAPES[CHOICE.read_text()]


def current_version() -> str:
    """Of Kubernetes, in the inventory."""
    return VERSION.read_text() if VERSION.exists() else current().kubernetes[0]
