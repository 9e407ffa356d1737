"""Writes docs/known-faults.md from the table: `.venv/bin/python -m tests.support.faults_page`."""

import sys

from tests.support.paths import ROOT

sys.path.append(str(ROOT / "playbooks" / "collections"))
from ansible_collections.sprayguard.core.plugins.plugin_utils._known_faults import table

PAGE = ROOT / "docs" / "known-faults.md"
FAULTS = table.parse((ROOT / "roles/known_faults/files/faults.yml").read_text())
HEAD = """\
# Known faults of Kubespray 2.31

Some settings make Kubespray 2.31 fail halfway, or do nothing. `preflight.yml` and every deploy look for them before the
first change, with or without the hardening profile. A fault is mended for that run, refused, or named in a warning.
To have one passed over, list its id in `known_faults_accept`.

This page is generated from [faults.yml](../roles/known_faults/files/faults.yml) by
`.venv/bin/python -m tests.support.faults_page`. Each entry comes from the linked report and from Kubespray's source.
The tests show that it is recognised; they do not reproduce the fault itself.

| Id | Fault | Sprayguard | Remedy |
|---|---|---|---|
"""


def row(fault):
    outcome = "Mends it" if fault.mend else "Refuses" if fault.refuses else "Warns"
    return f"| `{fault.id}` | {fault.effect} ([#{fault.upstream}]({fault.url})) | {outcome} | {fault.remedy} |\n"


def page():
    return HEAD + "".join(map(row, FAULTS))


if __name__ == "__main__":
    PAGE.write_text(page())
