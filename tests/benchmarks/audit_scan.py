"""Times the audit's module on 100,000 ordinary files, then on ten times as many.

    .venv/bin/python tests/benchmarks/audit_scan.py [--files N] [--folder PARENT]

The larger tree needs about 5 GB and a million inodes. Exits 1 if a target is missed.
"""

import argparse
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
MAX_SECONDS_PER_FILE, MAX_MEGABYTES, MAX_GROWTH = 10 / 100_000, 100, 12
PER_FOLDER = 1000


def grow(tree, start, stop):
    """Pieces of Python's own source of 100 to 4,000 bytes, and one binary file in ten."""
    chance = random.Random(start)
    text = b"".join(path.read_bytes() for path in sorted(Path(os.__file__).parent.glob("*.py")))
    for number in range(start, stop):
        folder = tree / str(number // PER_FOLDER)
        if number == start or number % PER_FOLDER == 0:
            folder.mkdir(parents=True, exist_ok=True)
        size, offset = chance.randint(100, 4000), chance.randrange(len(text) - 4000)
        (folder / f"file{number}").write_bytes(text[offset : offset + size] if number % 10 else chance.randbytes(size))
    os.sync()


def measure(tree, files):
    """Run the module as a process of its own, as Ansible does. Return its seconds and peak megabytes."""
    arguments = tree.parent / "arguments.json"
    arguments.write_text(json.dumps({"ANSIBLE_MODULE_ARGS": {"host": "benchmark", "paths": [str(tree)]}}))
    command = [sys.executable, "-m", "ansible_collections.sprayguard.core.plugins.modules.tmp_audit_scan", arguments]
    started = time.monotonic()
    with subprocess.Popen(command, cwd=ROOT / "playbooks/collections", stdout=subprocess.PIPE) as process:
        scan = json.load(process.stdout)["scan"]
        _, _, usage = os.wait4(process.pid, 0)
    seconds, megabytes = time.monotonic() - started, usage.ru_maxrss / 1024
    if scan["files"] != files:
        sys.exit(f"The module read {scan['files']} files of {files}.")
    cpu = usage.ru_utime + usage.ru_stime
    print(f"{files:>9,} files: {seconds:6.1f} s, {cpu:6.1f} s of CPU, {megabytes:.0f} MB", flush=True)
    return seconds, megabytes


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--files", type=int, default=100_000, help="the size of the smaller tree")
    parser.add_argument("--folder", help="where to build the trees")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(dir=options.folder) as folder:
        tree = Path(folder, "tree")
        grow(tree, 0, options.files)
        small, megabytes = measure(tree, options.files)
        grow(tree, options.files, 10 * options.files)
        large, _ = measure(tree, 10 * options.files)
    targets = {
        "100,000 files in under 10 s": small < MAX_SECONDS_PER_FILE * options.files,
        f"under {MAX_MEGABYTES} MB": megabytes < MAX_MEGABYTES,
        f"at most {MAX_GROWTH} times as long for ten times as many ({large / small:.1f})": large <= MAX_GROWTH * small,
    }
    for target, met in targets.items():
        print("met:   " if met else "MISSED:", target)
    return 0 if all(targets.values()) else 1


if __name__ == "__main__":
    sys.exit(main())
