"""What a deploy did, in a form that two deploys can be compared in."""

import collections
import re
import zlib

from tests.support.node_files import node_files
from tests.support.paths import ROOT

FIRST, AFTER = "PLAY [Bootstrap hosts for Ansible]", "PLAY [Harden the nodes"  # where Kubespray begins, and we go on


def task_outcomes(output):
    """For each of Kubespray's tasks and each host, how often it was ok or changed."""
    counts, task = collections.defaultdict(collections.Counter), ""
    for line in output.partition(FIRST)[2].splitlines():
        if line.startswith(AFTER):
            break
        if found := re.match(r"(?:TASK|RUNNING HANDLER) \[(.*)\] ?\**$", line):
            task = found[1]
        elif found := re.match(r"(ok|changed|fatal|failed): \[(\w+)", line):
            counts[f"{task} on {found[2]}"][found[1]] += 1
    return {key: str(dict(sorted(count.items()))) for key, count in counts.items()}


def file_digests(nodes):
    """Each file's mode and owner, and a digest of its text."""
    files = {name: text.partition("\n") for name, text in node_files(nodes, ROOT / "lab/run").items()}
    return {name: f"{access} {zlib.crc32(text.encode()):08x}" for name, (access, _, text) in files.items()}


def differences(stock, ours):
    return [
        f"  {key}: {stock.get(key, 'absent')} -> {ours.get(key, 'absent')}"
        for key in sorted(stock.keys() | ours.keys())
        if stock.get(key) != ours.get(key)
    ]
