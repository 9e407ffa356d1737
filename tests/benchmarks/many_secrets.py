"""Verify's questions to a real API server with 50,000 Secrets: `.venv/bin/python -m tests.benchmarks.many_secrets`.

Exits 1 if one fails within the default of verify_timeout.
"""

import http.client
import json
import ssl
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import yaml

from tests.support import network
from tests.support.apiserver import ApiServer
from tests.support.keyed_nodes import encryption_file, new_token, provider
from tests.support.paths import ROOT, TOOLS
from tests.support.secrets import text

sys.path.append(str(ROOT / "playbooks/collections"))
from ansible_collections.sprayguard.core.plugins.module_utils._kube.kubectl import Kubectl
from ansible_collections.sprayguard.core.plugins.module_utils._verify import ask_api

COUNT, WRITERS = 50_000, 16


def seed(server, numbers):
    context = ssl.create_default_context(cadata=server.ca.cert_pem.decode())
    context.load_cert_chain(*server.admin.save(server.config_dir, f"writer{numbers.start}"))
    connection = http.client.HTTPSConnection("127.0.0.1", server.port, context=context)
    for number in numbers:
        body = json.dumps({"metadata": {"name": f"secret-{number}"}, "stringData": {"value": text(1000)}})
        connection.request("POST", "/api/v1/namespaces/default/secrets", body, {"Content-Type": "application/json"})
        with connection.getresponse() as answer:
            if answer.status != 201 or not answer.read():
                sys.exit(f"The API server answered {answer.status}.")


def main():
    network.isolate()
    timeout = yaml.safe_load((ROOT / "roles/verify/defaults/main.yml").read_text())["verify_timeout"]
    with tempfile.TemporaryDirectory() as scratch:
        config = Path(scratch, "encryption.yaml")
        config.write_text("apiVersion: apiserver.config.k8s.io/v1\n" + encryption_file(provider(new_token())))
        with ApiServer(Path(scratch), [f"--encryption-provider-config={config}"]) as server:
            with ThreadPoolExecutor(WRITERS) as pool:
                list(pool.map(seed, [server] * WRITERS, (range(first, COUNT, WRITERS) for first in range(WRITERS))))
            started = time.monotonic()
            answers = ask_api.ask(Kubectl(str(TOOLS / "kubectl"), str(server.admin_conf), timeout=timeout), True)
    print(f"{COUNT:,} Secrets of 1 kB: {time.monotonic() - started:.1f} s, {answers['secrets']}")
    return int(any("error" in answer for answer in answers.values()))


if __name__ == "__main__":
    sys.exit(main())
