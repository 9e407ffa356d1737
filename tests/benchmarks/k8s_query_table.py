"""Prints the table in docs/kubernetes-tasks.md: `.venv/bin/python -m tests.benchmarks.k8s_query_table`.

Each fault has a proxy of its own, hence its own entry in k8s_info's discovery cache. A warm run first sends a healthy
query through each proxy. The script exits 1 if k8s_query gives any cause but the expected one.
"""

import sys
import tempfile
import threading
import time
from pathlib import Path

from tests.support import network
from tests.support.apiserver import ApiServer
from tests.support.controller import LOCAL, MITOGEN, Controller
from tests.support.fault_proxy import FaultProxy
from tests.support.kube_plays import run_tasks
from tests.support.paths import TOOLS
from tests.support.query_faults import CASES, HEALTHY, break_aggregated_api

MODULES = {"kubernetes.core.k8s_info": {}, "sprayguard.core.k8s_query": {"timeout": 5}}
STRATEGIES = {"linear": {}, "Mitogen": MITOGEN}
PATIENCE = 20


def outcome(result):
    if result.get("timedout"):
        return "**hangs**"
    if not result.get("failed"):
        return "data" if result["resources"] else "**ok, empty**"
    if "cause" in result:
        return f"`{result['cause']}`"
    return "traceback" if "module_stderr" in result else "fails"


def measure(api, folder, module, environment, warm):
    controller = Controller(folder)
    proxies = [FaultProxy(api, folder / f"proxy{index}") for index in range(len(CASES))]
    asked, armed = folder / "asked", folder / "armed"

    def arm_when_asked():
        while not asked.exists():
            time.sleep(0.1)
        for case, proxy in zip(CASES, proxies, strict=True):
            proxy.arm(case.fault)
        armed.touch()

    def task(name, kubeconfig, arguments):
        path = str(controller.write(f"{name}.conf", kubeconfig))
        return {module: {**MODULES[module], **arguments, "kubeconfig": path}, "timeout": PATIENCE}

    pairs = list(enumerate(zip(CASES, proxies, strict=True)))
    tasks = {f"warm{i}": task(f"warm{i}", api.kubeconfig(server=proxy.url), HEALTHY) for i, (_, proxy) in pairs if warm}
    tasks["ask"] = {"file": {"path": str(asked), "state": "touch"}}
    tasks["armed"] = {"wait_for": {"path": str(armed)}}
    # A hung call blocks Mitogen's interpreter for all later tasks, so that case goes last.
    for index, (case, proxy) in sorted(pairs, key=lambda pair: pair[1][0].fault == "silent"):
        tasks[case.title] = task(index, case.kubeconfig(api, proxy.url), case.arguments)
    threading.Thread(target=arm_when_asked, daemon=True).start()
    threading.Thread(target=close_silent_proxy, args=[pairs], daemon=True).start()
    _, results = run_tasks(controller, tasks, env=environment, host={**LOCAL, "bin_dir": str(TOOLS)})
    for proxy in proxies:
        proxy.close()
    assert all(result["resources"] for name, result in results.items() if name.startswith("warm")), "warm-up failed"
    return [outcome(results[case.title]) for case in CASES]


def close_silent_proxy(pairs):
    """End the hang once it has been seen, so that the run can finish."""
    proxy = next(proxy for _, (case, proxy) in pairs if case.fault == "silent")
    while proxy.fault != "silent":
        time.sleep(0.1)
    before = len(proxy.connections)
    while len(proxy.connections) == before:
        time.sleep(0.1)
    time.sleep(PATIENCE + 1)
    proxy.arm("refused")


def main():
    if not network.isolate():
        print("NOTICE: this system gives no network namespace; using its own loopback.", file=sys.stderr)
    with tempfile.TemporaryDirectory() as scratch, ApiServer(Path(scratch)) as api:
        break_aggregated_api(api)
        columns = {}
        for module in MODULES:
            for warm in (False, True):
                for strategy, environment in STRATEGIES.items():
                    title = f"`{module.split('.')[-1]}` {'warm' if warm else 'cold'}, {strategy}"
                    columns[title] = measure(api, Path(scratch) / f"run{len(columns)}", module, environment, warm)
                    print(title, columns[title], file=sys.stderr)
    print("| Fault | " + " | ".join(columns) + " |\n" + "|---" * (len(columns) + 1) + "|")
    for case, *cells in zip(CASES, *columns.values(), strict=True):
        print(f"| {case.title} | " + " | ".join(cells) + " |")
    expected = [f"`{case.cause}`" for case in CASES]
    return any(cells != expected for title, cells in columns.items() if "k8s_query" in title)


if __name__ == "__main__":
    sys.exit(main())
