"""Sprayguard as ansible-galaxy installs it, far from the checkout and its ansible.cfg."""

import os
import subprocess

from tests.support.paths import KUBESPRAY, ROOT


def galaxy(folder, *args):
    env = {**os.environ, "ANSIBLE_COLLECTIONS_PATH": str(folder), "ANSIBLE_HOME": str(folder / "home")}
    subprocess.run(["ansible-galaxy", "collection", *map(str, args)], cwd=folder, env=env, check=True)


def from_package(folder):
    galaxy(folder, "build", ROOT)
    galaxy(folder, "install", *folder.glob("sprayguard-core-*.tar.gz"))


def from_git(folder):
    galaxy(folder, "install", f"git+file://{ROOT}")


def link_kubespray(folder):
    link = folder / "ansible_collections/kubernetes_sigs/kubespray"
    link.parent.mkdir(parents=True)
    link.symlink_to(KUBESPRAY)
