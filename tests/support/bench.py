"""Stands in for kube-bench where a test needs a fault, and replays what the real one printed in the lab."""

import hashlib
import io
import json
import tarfile

import yaml

from tests.support.paths import ROOT

# kube-bench 0.15.6 on one of the lab's hardened control planes: some of its results, without their remedies.
RECORDED = json.loads((ROOT / "tests" / "support" / "bench_recorded.json").read_text())


def archive(path, script, checks=("4.1.1", "4.1.9")):
    """A release archive whose program is a shell script and whose node checks are `checks`. Returns its SHA-256."""
    listed = [{"id": number, "text": f"Check {number} (Automated)", "scored": True} for number in checks]
    files = {
        "kube-bench": f'#!/bin/sh\n[ "$1" = version ] && echo 0.0.1 && exit\n{script}\n',
        "cfg/cis-1.12/config.yaml": "",
    }
    for target in ("master", "etcd", "controlplane", "node", "policies"):
        groups = [{"id": "4.1", "text": "Files", "checks": listed}] if target == "node" else []
        files[f"cfg/cis-1.12/{target}.yaml"] = yaml.safe_dump({"groups": groups})
    with tarfile.open(path, "w:gz") as tar:
        for name, text in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(text.encode())
            tar.addfile(member, io.BytesIO(text.encode()))
    return hashlib.sha256(path.read_bytes()).hexdigest()


def printing(*results):
    """A script that prints these results as kube-bench's report."""
    return f"cat <<'END'\n{json.dumps({'Controls': [{'tests': [{'results': list(results)}]}]})}\nEND"
