"""Times preflight and audit on 10 and 100 local hosts: `.venv/bin/python -m tests.benchmarks.scaling`."""

import sys
import tempfile
import time
from pathlib import Path

from tests.support import network
from tests.support.controller import Controller
from tests.support.keyed_nodes import Cluster

SIZES = (10, 100)


def seconds(folder, playbook, hosts):
    controller = Controller(folder)
    cluster = Cluster(controller, hardening_profile="cis", tmp_audit_paths=[str(controller.tmp)])
    cluster.hosts["kube_node"]["hosts"] = {f"w{number}": {} for number in range(hosts - len(cluster.planes))}
    started = time.monotonic()
    run = controller.run(
        f"playbooks/{playbook}.yml", "-i", cluster.save(), "-e", f"tmp_audit_controller_paths={controller.tmp}"
    )
    if run.code:
        sys.exit(run.output)
    return time.monotonic() - started


def main():
    network.isolate()
    with tempfile.TemporaryDirectory() as scratch:
        for playbook in ("preflight", "audit"):
            times = [
                f"{hosts} hosts: {seconds(Path(scratch, f'{playbook}{hosts}'), playbook, hosts):.1f} s"
                for hosts in SIZES
            ]
            print(f"{playbook}: {', '.join(times)}", flush=True)


if __name__ == "__main__":
    main()
