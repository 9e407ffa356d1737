"""Times our own plays on many hosts: `lab/run python -m tests.benchmarks.scaling`, in a deployed lab with no bastion.

Each added host is the lab's worker under another name, with an SSH connection of its own.
"""

import argparse
import json
import os
import tempfile
from pathlib import Path

from lab.node import Node
from tests.benchmarks.timing import LOGS, timed

PLAYBOOKS = ("preflight", "plan", "audit", "verify", "cleanup")
OWN_HOSTS = 4
SETTINGS = {
    "host_checks_skip": ["name", "machine_id"],
    "verify_wait": 0,
    "kube_network_node_prefix": 27,  # the pod network then has room for 512 nodes
    "kubelet_max_pods": 30,
}


def stand_ins(count):
    address = Node("w1").address
    hosts = {f"x{n}": {"ansible_host": address, "ansible_control_path": f"%(directory)s/x{n}"} for n in range(count)}
    return {"kube_node": {"hosts": hosts}}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--hosts", type=int, nargs="+", default=[10, 100, 500])
    parser.add_argument("--playbooks", nargs="+", choices=PLAYBOOKS, default=PLAYBOOKS)
    options = parser.parse_args()
    LOGS.mkdir(mode=0o700, parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        for count in options.hosts:
            (added := Path(scratch, "added.yml")).write_text(json.dumps(stand_ins(count - OWN_HOSTS)))
            for name in options.playbooks:
                command = ["ansible-playbook", f"playbooks/{name}.yml", "-e", json.dumps(SETTINGS)]
                command += ["-i", os.environ["ANSIBLE_INVENTORY"], "-i", added]
                # The added hosts are no Nodes, and verify must come to say so.
                run = timed(command, LOGS / f"{name}-{count}.out", may_fail_with="x0" * (name == "verify"))
                print(
                    f"{name}, {count} hosts: {run.wall:.0f} s, CPU {run.cpu:.0f} s, {run.megabytes:.0f} MB", flush=True
                )


if __name__ == "__main__":
    main()
