"""The CPU time of printing many Secrets, with the mask and without: `.venv/bin/python -m tests.benchmarks.mask`.

Exits 1 if the mask more than doubles it at 5,000.
"""

import json
import os
import resource
import sys
import tempfile
import uuid
from pathlib import Path

from tests.support.controller import LOCAL, Controller
from tests.support.paths import ROOT
from tests.support.secrets import b64, text

SIZES, ROUNDS, MOST = (500, 5000, 50000), 3, 2


def secret(number):
    metadata = {"name": f"secret-{number}", "namespace": f"team-{number % 50}", "uid": str(uuid.uuid4())}
    metadata |= {"resourceVersion": str(number), "creationTimestamp": "2026-01-01T00:00:00Z"}
    data = {"username": b64(f"user{number}"), "password": b64(text(24))}
    return {"apiVersion": "v1", "kind": "Secret", "type": "Opaque", "metadata": metadata, "data": data}


def seconds(folder, resources, masked):
    controller = Controller(folder)
    result = controller.write("result.json", json.dumps({"changed": False, "resources": resources}))
    controller.write("book/library/secrets", f"#!/bin/sh\n# WANT_JSON\ncat {result}\n")
    book = controller.write("book/site.yml", [{"hosts": "all", "gather_facts": False, "tasks": [{"secrets": {}}]}])
    if masked:
        (book.parent / "callback_plugins").mkdir()
        os.symlink(ROOT / "playbooks/callback_plugins/sprayguard.py", book.parent / "callback_plugins/sprayguard.py")
    hosts = controller.write("hosts.yml", {"all": {"hosts": {"cp1": LOCAL}}})
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    run = controller.run(book, "-i", hosts, "-v")
    if run.code or (resources[-1]["data"]["password"] in run.output) == masked:
        sys.exit(run.output[-2000:])
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def main():
    ratios = {}
    with tempfile.TemporaryDirectory() as scratch:
        for size in map(int, sys.argv[1:] or SIZES):
            resources = [secret(number) for number in range(size)]
            plain, masked = (
                min(seconds(Path(scratch, f"{size}{mask}{turn}"), resources, mask) for turn in range(ROUNDS))
                for mask in (False, True)
            )
            ratios[size] = masked / plain
            print(
                f"{size:>6,} Secrets: {plain:.1f} s without the mask, {masked:.1f} s with it, {ratios[size]:.2f} times"
            )
    return int(ratios.get(5000, 0) > MOST)


if __name__ == "__main__":
    sys.exit(main())
