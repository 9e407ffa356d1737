"""`make bench`: times stock Kubespray, cluster.yml and fast mode on fresh lab nodes, and compares what they did."""

import argparse
import contextlib
import json
import os
import secrets
import statistics
import subprocess
import sys
import time
from dataclasses import dataclass

import psutil
from ansible_collections.sprayguard.core.plugins.plugin_utils._profile import decision, model

from tests.benchmarks.deploy_outcome import AFTER, FIRST, differences, node_files, task_outcomes
from tests.support.controls_page import PROFILE
from tests.support.paths import ROOT

LOGS = ROOT / ".cache" / "bench"
RUNS = {
    "stock": ["ansible-playbook", "kubernetes_sigs.kubespray.cluster"],
    "default": ["ansible-playbook", "playbooks/cluster.yml"],
    "fast": ["ANSIBLE_STRATEGY=sprayguard.core.fast", "ansible-playbook", "playbooks/cluster.yml"],
}


@dataclass
class Figures:
    wall: float
    cpu: float
    megabytes: float
    outside: float  # of Kubespray's plays: the start of ansible-playbook, the inventory checks, and all of our own


def hardened_settings():
    """What the profile would set, and the key that Kubespray's sample inventory defines, given to all three."""
    host = model.Host("any", {"kube_control_plane", "etcd"}, {})
    decision.decide(PROFILE, [host])
    return {
        **host.settings,
        "kubelet_secure_addresses": "localhost link-local 10.77.0.0/24 10.233.0.0/16",
        "kubeadm_certificate_key": secrets.token_hex(32),
    }


def megabytes(pid):
    """Of a process, all below it, and its forks that keep the operator lock, with shared pages counted once."""
    total, top = 0, psutil.Process(pid)
    command = top.cmdline()
    forks = [other for other in psutil.process_iter(["cmdline"]) if command and other.info["cmdline"] == command]
    for process in {top, *top.children(recursive=True), *forks}:
        with contextlib.suppress(psutil.Error):
            total += process.memory_full_info().pss
    return total / 2**20


def deploy(name, log, arguments):
    for action in ("down", "up"):
        subprocess.run([ROOT / "lab/ctl", action], check=True, stdout=subprocess.DEVNULL)
    command = [
        ROOT / "lab/run",
        "env",
        "PYTHONUNBUFFERED=1",
        *RUNS[name],
        "-e",
        json.dumps(hardened_settings()),
        *arguments,
    ]
    started, peak, seen = time.monotonic(), 0, {}
    with log.open("w") as file:
        process = subprocess.Popen(command, cwd=ROOT, stdin=subprocess.DEVNULL, stdout=file, stderr=file)
        while not (ended := os.wait4(process.pid, os.WNOHANG))[0]:
            peak = max(peak, megabytes(process.pid))
            for _ in range(4):
                time.sleep(0.5)
                output = log.read_bytes()
                seen = {**{play: time.monotonic() for play in (FIRST, AFTER) if play.encode() in output}, **seen}
    if ended[1]:
        sys.exit(f"The {name} deploy failed; see {log}")
    now, usage = time.monotonic(), ended[2]
    outside = seen[FIRST] - started + now - seen.get(AFTER, now)
    return Figures(now - started, usage.ru_utime + usage.ru_stime, peak, outside)


def spread(values):
    middle = f"{statistics.median(values):.0f}"
    return middle if len(values) == 1 else f"{middle} ({min(values):.0f} to {max(values):.0f})"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=1, help="every second round runs in the opposite order")
    parser.add_argument("arguments", nargs="*", help="for ansible-playbook, after --")
    options = parser.parse_args()
    LOGS.mkdir(mode=0o700, parents=True, exist_ok=True)
    figures, outcomes = {name: [] for name in RUNS}, {}
    try:
        for number in range(options.rounds):
            for name in list(RUNS)[:: -1 if number % 2 else 1]:
                log = LOGS / f"{name}-{number + 1}.out"
                figures[name].append(deploy(name, log, options.arguments))
                print(f"round {number + 1}, {name}: {figures[name][-1].wall:.0f} s", flush=True)
                outcomes[name] = {**task_outcomes(log.read_text()), **node_files()}
    finally:
        subprocess.run([ROOT / "lab/ctl", "down"], check=False)
    for name in ("default", "fast"):
        print(f"\nWhere {name} differs from stock, of {len(outcomes['stock'])} task results and files:")
        print("\n".join(differences(outcomes["stock"], outcomes[name])) or "nowhere")
    print("\n| Run | Wall s | Controller CPU s | Controller peak MB | Outside Kubespray's plays s |")
    print("|---" * 5 + "|")
    for name, runs in figures.items():
        print(f"| {name} | " + " | ".join(spread([vars(run)[key] for run in runs]) for key in vars(runs[0])) + " |")
    wall = {name: statistics.median(run.wall for run in runs) for name, runs in figures.items()}
    for name in ("default", "fast"):
        print(f"{name}_ratio={wall[name] / wall['stock']:.2f}")


if __name__ == "__main__":
    main()
