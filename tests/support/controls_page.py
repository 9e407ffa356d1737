"""Writes docs/controls.md from the profile's data: `.venv/bin/python -m tests.support.controls_page`."""

import json
import sys

from tests.support.paths import ROOT

sys.path.append(str(ROOT / "playbooks" / "collections"))
from ansible_collections.sprayguard.core.plugins.plugin_utils._profile.model import Profile

PAGE = ROOT / "docs" / "controls.md"
TEXT = (ROOT / "roles/hardening_profile/files/controls.yml").read_text()
PROFILE, STRICT = (Profile.parse(TEXT, name) for name in ("cis", "cis_strict"))
RULES = {"at_least": "at least ", "one_of": "one of ", "within": "some of ", "adds": "also ", "lacks": "none of "}
HEAD = """\
# The controls of the hardening profiles

Generated from [controls.yml](../roles/hardening_profile/files/controls.yml) by
`.venv/bin/python -m tests.support.controls_page`. [Hardening](hardening.md) says how to override one.
"""
SECTIONS = {
    "Set by `cis` and `cis_strict`": [control for control in PROFILE.controls if not control.stock],
    "Set by `cis_strict` alone": [control for control in STRICT.controls if control not in PROFILE.controls],
    "Right in stock Kubespray, and reported if you change them": [
        control for control in PROFILE.controls if control.stock
    ],
}


def row(control):
    value = control.value if control.rule == "computed" else f"`{json.dumps(control.value)}`"
    cells = f"`{control.setting}`", RULES.get(control.rule, "") + value, ", ".join(control.cis)
    return "| " + " | ".join([*cells, control.reason, control.breaks]) + " |\n"


def page():
    text = HEAD
    for title, controls in SECTIONS.items():
        text += f"\n## {title}\n\n| Setting | Value | CIS | Reason | What it can break |\n|---|---|---|---|---|\n"
        text += "".join(map(row, controls))
    return text


if __name__ == "__main__":
    PAGE.write_text(page())
