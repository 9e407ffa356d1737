"""The lab's Ansible controller: its inventory, its SSH key, and running a command as it."""

import os
import pwd
import shlex
from collections.abc import Sequence
from typing import NoReturn

import yaml

from lab import fence, inventory, network, services, shapes
from lab.node import Node
from lab.settings import FILES, ROOT, STATE
from lab.shell import run

FOLDER = STATE / "controller"
HOME, TMP, INVENTORY = FOLDER / "home", FOLDER / "tmp", FOLDER / "inventory"
KEY, KNOWN_HOSTS, SSH_CONFIG = (HOME / ".ssh" / name for name in ("id_ed25519", "known_hosts", "config"))
SITE = STATE / "mirror"  # a link to the mirror that this lab serves
SAMPLE = ROOT / "inventory" / "sample"
SHARED = ("group_vars", "host_vars")
KUBECTL, KUBECONFIG = ROOT / ".venv" / "bin" / "kubectl", INVENTORY / "artifacts" / "admin.conf"

# Whoever called sudo
UID, GID = int(os.environ.get("SUDO_UID", 0)), int(os.environ.get("SUDO_GID", 0))


def create() -> None:
    for folder in (KEY.parent, TMP, *(INVENTORY / name for name in SHARED)):
        folder.mkdir(parents=True)
    FOLDER.chmod(0o700)
    run("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-C", "lab", "-f", KEY)


def public_key() -> str:
    return KEY.with_suffix(".pub").read_text().strip()


def describe(nodes: Sequence[Node]) -> None:
    """Write the inventory and the SSH settings for these nodes."""
    shape, version = shapes.current(), shapes.current_version()
    variables = shape.variables
    direct = {"ansible_ssh_common_args": shlex.join(["-F", str(SSH_CONFIG)])}
    variables["all"] = {
        **yaml.safe_load((FILES / "variables.yml").read_text()),
        **services.variables(SITE),
        **(fence.variables(KEY, SSH_CONFIG) if shape.is_fenced else direct),
        # The machine's /tmp is not the lab's.
        "download_cache_dir": str(TMP / "kubespray_cache"),
        "tmp_audit_controller_paths": [str(TMP), str(HOME / ".ansible" / "tmp")],
        **variables["all"],
    }
    variables.setdefault("k8s_cluster" if shape.is_fenced else "all", {})["kube_version"] = version
    if shape.is_fenced:  # its members of etcd do not see kube_version
        variables["all"] |= variables["all"].get("lab_releases", {}).get(version, {})
    inventory.write(INVENTORY, shape, nodes, variables)
    KNOWN_HOSTS.write_text("".join(f"{node.address} {node.host_key}\n" for node in nodes))
    aliases = "".join(
        "\n  ".join([f"Host {node.name}", f"HostName {node.address}", *fence.ssh_route(node) * shape.is_fenced]) + "\n"
        for node in nodes
    )
    # A control connection to a node that lost power would otherwise hang until TCP gives up.
    common = f'User lab\nIdentityFile "{KEY}"\nUserKnownHostsFile "{KNOWN_HOSTS}"\nServerAliveInterval 10\n'
    SSH_CONFIG.write_text(common + aliases)
    run("chown", "-R", f"{UID}:{GID}", FOLDER)


def environment() -> dict[str, str]:
    return {
        **os.environ,
        # sudo has named root in these, and Ansible would look in root's home for tasks on the controller.
        **dict.fromkeys(("USER", "LOGNAME"), pwd.getpwuid(UID).pw_name),
        "HOME": str(HOME),
        "TMPDIR": str(TMP),
        "PATH": f"{ROOT / '.venv' / 'bin'}:{os.environ['PATH']}",
        "LC_ALL": os.environ.get("LC_ALL") or "C.UTF-8",
        "ANSIBLE_INVENTORY": str(SAMPLE),
        "KUBECONFIG": str(KUBECONFIG),
    }


def execute(command: Sequence[str]) -> NoReturn:
    """Become `command`, in the lab's network and with the lab's inventory in the place of inventory/sample.

    The sample's variables stay in force, while hosts, credentials and artifacts are the lab's. So the checkout never
    holds a lab address or key, and whatever else it holds in those places is out of the lab's reach.
    """
    # Our two mounts stay private. /run/netns stays shared, so that a node started on either side shows on both.
    holders = {
        run("findmnt", "--noheadings", "--first-only", "-o", "TARGET", "-T", path) for path in (INVENTORY, SAMPLE)
    }
    steps: list[list[object]] = [["mount", "--make-slave", holder.strip()] for holder in holders]
    steps += [["mount", "--bind", SAMPLE / name, INVENTORY / name] for name in SHARED if (SAMPLE / name).is_dir()]
    steps += [["mount", "--rbind", INVENTORY, SAMPLE], ["cd", os.getcwd()]]
    script = "; ".join([*(shlex.join(map(str, step)) for step in steps), 'exec "$@"'])
    user = ["setpriv", f"--reuid={UID}", f"--regid={GID}", "--init-groups"] if UID else []
    argv = [
        *network.enter(),
        "unshare",
        "--mount",
        "--propagation=unchanged",
        "sh",
        "-ec",
        script,
        "lab",
        *user,
        *command,
    ]
    os.execvpe(argv[0], argv, environment())
