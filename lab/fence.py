"""What stands around a company's cluster: a bastion, a password for sudo, a proxy and a load balancer.

The host `edge` runs the last two. It is in no inventory, as Kubespray does not manage it.
"""

import secrets
import shlex
import shutil
from pathlib import Path

from lab.node import Node
from lab.settings import FILES, STATE
from lab.shell import run

BASTION, EDGE = Node("bastion"), Node("edge")
USER = "deploy"
PASSWORD = STATE / "sudo-password"
PROXY = f"http://{EDGE.address}:3128"
API_PORT = 8443
CONTROL_PLANES = [Node(f"cp{number}") for number in range(1, 6)]


def create() -> None:
    PASSWORD.touch(mode=0o600)
    PASSWORD.write_text(secrets.token_urlsafe(18))


def furnish(host: Node) -> None:
    """Put a new disk in its place."""
    if host == EDGE:
        servers = "".join(f"  server {node.name} {node.address}:6443\n" for node in CONTROL_PLANES)
        host.write("etc/haproxy/haproxy.cfg", (FILES / "haproxy.cfg").read_text() + servers)
        host.write("etc/tinyproxy/tinyproxy.conf", (FILES / "tinyproxy.conf").read_text())
        return
    run("chroot", host.disk, "useradd", "--create-home", "--shell=/bin/bash", USER)
    run("chroot", host.disk, "chpasswd", stdin=f"{USER}:{PASSWORD.read_text()}\n")
    shutil.copytree(host.disk / "home/lab/.ssh", host.disk / "home" / USER / ".ssh")
    run("chroot", host.disk, "chown", "-R", f"{USER}:", f"/home/{USER}")
    if host == BASTION:
        return
    host.write("etc/ssh/sshd_config.d/fence.conf", f"AllowUsers *@{BASTION.address}")
    proxy = {"http_proxy": PROXY, "https_proxy": PROXY, "no_proxy": "localhost"}
    host.write("etc/environment", "\n".join(f"{name}={value}" for name, value in proxy.items()))
    # `download_run_once` copies with Ansible's synchronize, which cannot give sudo a password.
    rules = [f'Defaults:{USER} env_keep += "{" ".join(proxy)}"', f"{USER} ALL=(ALL) ALL, NOPASSWD: /usr/bin/rsync"]
    host.write(f"etc/sudoers.d/{USER}", "\n".join(rules))


def variables(key: Path, ssh_config: Path) -> dict[str, object]:
    """For the group `all`. They leave `ansible_ssh_common_args` to Kubespray, whose default leads to the bastion."""
    return {
        "ansible_user": USER,
        "ansible_become_password": PASSWORD.read_text(),
        "ansible_ssh_private_key_file": str(key),
        "ansible_ssh_args": shlex.join(["-F", str(ssh_config), "-oControlMaster=auto", "-oControlPersist=30m"]),
        "http_proxy": PROXY,
        "https_proxy": PROXY,
        "loadbalancer_apiserver": {"address": EDGE.address, "port": API_PORT},
    }


def ssh_route(host: Node) -> list[str]:
    return [] if host in (BASTION, EDGE) else [f"ProxyJump {BASTION.name}"]
