"""OpenSCAP with ComplianceAsCode for Debian 12, run on the disk of a node. `python -m lab.openscap` builds it."""

import shlex
import subprocess
from pathlib import Path
from xml.etree import ElementTree

from lab import network, systems
from lab.node import Node
from lab.shell import LabError

CONTENT = "/usr/share/xml/scap/ssg/content/ssg-debian12-ds.xml"
PROFILE = "anssi_bp28_intermediary"  # Debian's package has no CIS profile for Debian 12
KERNEL = "Package: linux-base\nStatus: install ok installed\nArchitecture: all\nVersion: 4.9\n\n"


def scanner() -> Path:
    return systems.debian("openscap-root", "trixie", "--variant=extract", "--include=openscap-scanner,ssg-debian")


def scan(name: str) -> dict[str, str]:
    """Each rule's result. The scanner sees the node's files, read-only, and its network's settings."""
    root, disk = scanner(), Node(name).disk
    steps: list[list[object]] = [
        ["mkdir", "-p", *(root / folder for folder in ("node", "tmp", "proc", "usr/share/openscap/cpe"))],
        # Debian leaves out the list of systems that the scanner starts with.
        [
            "ln",
            "-sf",
            CONTENT.replace("ds.xml", "cpe-dictionary.xml"),
            root / "usr/share/openscap/cpe/openscap-cpe-dict.xml",
        ],
        ["ln", "-sf", CONTENT.replace("ds.xml", "cpe-oval.xml"), root / "usr/share/openscap/cpe"],
        ["ln", "-sfn", "usr/lib64", root / "lib64"],  # as the packages are only unpacked
        ["mount", "--bind", "-o", "ro", disk, root / "node"],
        ["mount", "-t", "tmpfs", "tmpfs", root / "tmp"],
        *(["mount", "-t", "proc", "-o", "ro", "proc", root / folder] for folder in ("proc", "node/proc")),
    ]
    # The rules for SSH, PAM and the kernel apply only to a system with a kernel's package, which a container lacks.
    packages = disk / "var/lib/dpkg/status"
    steps += [
        ["sh", "-c", '{ cat "$0"; printf "$1"; } >"$2"', packages, KERNEL, root / "tmp/status"],
        ["mount", "--bind", root / "tmp/status", root / "node" / packages.relative_to(disk)],
    ]
    oscap = ["chroot", root, "oscap", "xccdf", "eval", "--profile", PROFILE, "--results", "/tmp/results.xml", CONTENT]
    script = "; ".join(shlex.join(map(str, step)) for step in steps)
    script += f"; OSCAP_PROBE_ROOT=/node {shlex.join(map(str, oscap))} >/dev/null || [ $? = 2 ]"  # 2: a rule failed
    script += f"; cat {shlex.quote(str(root / 'tmp/results.xml'))}"
    isolate = [*network.enter(Node(name).namespace), "unshare", "--mount", "--pid", "--fork"]
    done = subprocess.run([*isolate, "sh", "-ec", script], capture_output=True, check=False)
    if done.returncode:
        raise LabError(f"OpenSCAP failed on {name}: {done.stderr.decode(errors='replace')[-1000:]}")
    results = ElementTree.fromstring(done.stdout).iterfind(".//{*}rule-result")
    found = {one.attrib["idref"].partition("_rule_")[2]: one.findtext("{*}result", "") for one in results}
    return {rule: result for rule, result in found.items() if result != "notselected"}


if __name__ == "__main__":
    scanner()
