"""Writes docs/controls.md from the profile's data: `.venv/bin/python -m tests.support.controls_page`."""

import json
import sys

from tests.support.paths import ROOT

sys.path.append(str(ROOT / "playbooks" / "collections"))
from ansible_collections.sprayguard.core.plugins.plugin_utils._profile.model import Profile

PAGE = ROOT / "docs" / "controls.md"
PROFILE = Profile.parse((ROOT / "roles/hardening_profile/files/controls.yml").read_text())
RULES = {"at_least": "at least ", "one_of": "one of ", "within": "some of ", "adds": "also ", "lacks": "none of "}
HEAD = """\
# The controls of `hardening_profile: cis`

Generated from [controls.yml](../roles/hardening_profile/files/controls.yml) by
`.venv/bin/python -m tests.support.controls_page`. [Hardening](hardening.md) says how to override one.
"""
SECTIONS = {False: "Set by the profile", True: "Right in stock Kubespray, and reported if you change them"}


def row(control):
    value = control.value if control.rule == "computed" else f"`{json.dumps(control.value)}`"
    cells = f"`{control.setting}`", RULES.get(control.rule, "") + value, ", ".join(control.cis)
    return "| " + " | ".join([*cells, control.reason, control.breaks]) + " |\n"


def page():
    text = HEAD
    for stock, title in SECTIONS.items():
        text += f"\n## {title}\n\n| Setting | Value | CIS | Reason | What it can break |\n|---|---|---|---|---|\n"
        text += "".join(row(control) for control in PROFILE.controls if control.stock == stock)
    return text


if __name__ == "__main__":
    PAGE.write_text(page())
