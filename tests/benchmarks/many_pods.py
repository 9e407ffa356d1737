"""Section 5 of the CIS benchmark on a real API server with 500 namespaces and 10,000 pods that each offend.

`.venv/bin/python -m tests.benchmarks.many_pods`. Exits 1 above two minutes.
"""

import resource
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tests.support.apiserver import ApiServer
from tests.support.network import isolate
from tests.support.paths import ROOT

sys.path.append(str(ROOT / "playbooks/collections"))
from ansible_collections.sprayguard.core.plugins.plugin_utils._compliance import formats, policies

from tests.compliance.test_policies import apply, binding, judge, look, pod, role, thing
from tests.compliance.test_verdict import TEMPLATE, control, document, node

NAMESPACES, PODS_IN_EACH, LIMIT = 500, 20, 120


def namespace(name):
    variables = [{"name": f"SETTING_{number}", "value": "x" * 40} for number in range(30)]
    container = {"securityContext": None, "env": variables}
    items = [thing("Namespace", name), thing("ServiceAccount", "default", name), role("r", "*", "", "secrets", name)]
    items += [binding("r", f"User {name}", name, "Role")]
    return items + [pod(None, container, name, name=f"p{number}") for number in range(PODS_IN_EACH)]


def main():
    isolate()
    with tempfile.TemporaryDirectory() as folder, ApiServer(Path(folder)) as api:
        with ThreadPoolExecutor(3) as pool:
            batches = (
                [item for n in range(at, at + 5) for item in namespace(f"n{n}")] for at in range(0, NAMESPACES, 5)
            )
            list(pool.map(lambda items: apply(api, "create", items), batches))
        started = time.monotonic()
        seen = look(api)
        listed = time.monotonic()
        speaker = node(speaks_for_cluster=True)
        speaker.findings |= judge(seen)
        formats.every(
            document([control(number, "manual", "cluster") for number in policies.CHECKS], [speaker]), TEMPLATE
        )
        ended = time.monotonic()
    memory = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10
    print(f"pods={len(seen['lists']['pods'])} list_seconds={listed - started:.0f}", end=" ")
    print(f"report_seconds={ended - listed:.0f} memory_mb={memory}")
    sys.exit(ended - started > LIMIT or bool(seen["unread"]))


if __name__ == "__main__":
    main()
