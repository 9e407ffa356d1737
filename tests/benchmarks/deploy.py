"""`make bench`: times stock Kubespray and Sprayguard at the same work in the lab, and compares what they did."""

import argparse
import json
import secrets
import statistics
import subprocess
import sys
from dataclasses import dataclass

from ansible_collections.sprayguard.core.plugins.plugin_utils._profile import decision, model

from lab import shapes
from tests.benchmarks.deploy_outcome import differences, file_digests, task_outcomes
from tests.benchmarks.timing import LOGS, timed
from tests.support.controls_page import PROFILE
from tests.support.paths import ROOT

FAST = "ANSIBLE_STRATEGY=sprayguard.core.fast"
STOCK, OURS = "kubernetes_sigs.kubespray.{}", "playbooks/{}.yml"
WAYS = {"stock": (STOCK, []), "mitogen": (STOCK, [FAST]), "default": (OURS, []), "fast": (OURS, [FAST])}
PROFILED = [
    "ANSIBLE_CALLBACKS_ENABLED=ansible.posix.profile_tasks",
    "PROFILE_TASKS_SUMMARY_ONLY=true",
    "PROFILE_TASKS_TASK_OUTPUT_LIMIT=all",
]
DISTANT = f"ANSIBLE_SSH_EXTRA_ARGS=-o 'ProxyCommand={sys.executable} {ROOT}/tests/benchmarks/relay.py %h %p 100'"


@dataclass(frozen=True)
class Part:
    playbook: str
    ways: tuple = tuple(WAYS)
    start: str = "bench"  # the saved lab that each run starts from; none for empty nodes
    adds: str = ""
    environment: tuple = ()


PARTS = {
    "deploy": Part("cluster", start=""),
    "rerun": Part("cluster"),
    "scale": Part("scale", adds="w2"),
    "latency": Part("cluster", ("stock", "fast"), environment=(DISTANT,)),
    "upgrade": Part("upgrade_cluster", ("stock", "default", "fast"), start="bench-old"),
}


def hardened_settings():
    """What the profile would set, and the key that Kubespray's sample inventory defines, given to every way."""
    host = model.Host("any", {"kube_control_plane", "etcd"}, {})
    decision.decide(PROFILE, [host])
    return {
        **host.settings,
        "kubelet_secure_addresses": "localhost link-local 10.77.0.0/24 10.233.0.0/16",
        "kubeadm_certificate_key": secrets.token_hex(32),
    }


def lab(*arguments):
    subprocess.run([ROOT / "lab/ctl", *arguments], check=True, stdout=subprocess.DEVNULL)


class Bench:
    def __init__(self, shape, arguments):
        self.shape, self.arguments, self.saved = shapes.SHAPES[shape], arguments, set()
        self.settings = json.dumps(hardened_settings())

    def command(self, part, way, *arguments):
        playbook, environment = WAYS[way]
        limit = ["--limit", part.adds] if part.adds else []
        playbook = ["ansible-playbook", playbook.format(part.playbook), "-e", self.settings, *limit, *arguments]
        return [ROOT / "lab/run", "env", *PROFILED, *environment, *part.environment, *playbook, *self.arguments]

    def empty(self):
        lab("down")
        lab("up", self.shape.name)

    def save(self, name):
        lab("save", name)
        self.saved.add(name)

    def prepare(self, part):
        if not part.start:
            self.empty()
        elif part.start in self.saved:
            lab("load", part.start)
        else:
            self.empty()
            version = self.shape.kubernetes[part is PARTS["upgrade"]]
            timed(self.command(PARTS["deploy"], "fast", "-e", f"kube_version={version}"), LOGS / f"{part.start}.out")
            self.save(part.start)
        if part.adds:
            lab("add", part.adds)

    def measure(self, name, way, number):
        """The run's figures, and what it did."""
        part, log = PARTS[name], LOGS / f"{name}-{way}-{number}.out"
        self.prepare(part)
        figures = timed(self.command(part, way), log)
        print(f"round {number}, {name}, {way}: {figures.wall:.0f} s", flush=True)
        outcome = {**task_outcomes(log.read_text()), **file_digests([*self.shape.nodes, *filter(None, [part.adds])])}
        if (name, way) == ("deploy", "fast") and "bench" not in self.saved:
            self.save("bench")
        return figures, outcome

    def close(self):
        lab("down")
        for name in self.saved:
            lab("forget", name)


def spread(values):
    middle = f"{statistics.median(values):.0f}"
    return middle if len(values) == 1 else f"{middle} ({min(values):.0f} to {max(values):.0f})"


def report(name, figures, outcomes):
    for way in figures.keys() & {"default", "fast"}:
        print(f"\n{name}: where {way} differs from stock, of {len(outcomes['stock'])} task results and files:")
        print("\n".join(differences(outcomes["stock"], outcomes[way])) or "nowhere")
    print(f"\n| {name} | Wall s | Controller CPU s | Controller peak MB |\n{'|---' * 4}|")
    for way, runs in figures.items():
        print(f"| {way} | " + " | ".join(spread([vars(run)[key] for run in runs]) for key in vars(runs[0])) + " |")
    wall = {way: statistics.median(run.wall for run in runs) for way, runs in figures.items()}
    stock, prefix = wall.pop("stock"), "" if name == "deploy" else f"{name}_"
    for way, seconds in wall.items():
        print(f"{prefix}{way}_ratio={seconds / stock:.2f}", flush=True)


def parse():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=1, help="every second round runs in the opposite order")
    parser.add_argument("--shape", choices=("default", "stacked"), default="default")
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=list(PARTS)[:-1])
    parser.add_argument("--ways", nargs="+", choices=WAYS, default=["default", "fast"], help="stock always runs")
    parser.add_argument("arguments", nargs="*", help="for ansible-playbook, after --")
    options = parser.parse_args()
    if "upgrade" in options.parts and options.shape != "default":
        parser.error("only the shape default has a version to upgrade from")
    return options


def main():
    options = parse()
    LOGS.mkdir(mode=0o700, parents=True, exist_ok=True)
    bench = Bench(options.shape, options.arguments)
    try:
        for name in options.parts:
            figures, outcomes = {way: [] for way in PARTS[name].ways if way in ("stock", *options.ways)}, {}
            for number in range(1, options.rounds + 1):
                for way in list(figures)[:: 1 if number % 2 else -1]:
                    run, outcomes[way] = bench.measure(name, way, number)
                    figures[way].append(run)
            report(name, figures, outcomes)
    finally:
        bench.close()


if __name__ == "__main__":
    main()
