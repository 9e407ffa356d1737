"""Writes docs/variables.md from the roles' argument specs: `.venv/bin/python -m tests.support.variables_page`."""

import json
import re

import yaml

from tests.support.paths import ROOT

PAGE = ROOT / "docs" / "variables.md"
HEAD = """\
# Variables

Generated from the roles' argument specs by `.venv/bin/python -m tests.support.variables_page`.
Set them in the inventory, beside Kubespray's own. Two more choose what runs: [`hardening_profile`](hardening.md) and
[`kubernetes_tasks`](kubernetes-tasks.md).
"""


def specs():
    paths = sorted(ROOT.glob("roles/*/meta/argument_specs.yml"))
    return {
        path.parts[-3]: yaml.safe_load(path.read_text())["argument_specs"].get("main", {"options": {}})
        for path in paths
    }


def row(name, option):
    text = option["description"] if isinstance(option["description"], str) else " ".join(option["description"])
    if "choices" in option:
        text += " Of: " + ", ".join(f"`{choice}`" for choice in option["choices"]) + "."
    default = f"`{json.dumps(option['default'])}`" if "default" in option else ""
    return f"| `{name}` | {default} | " + re.sub(r"\b[CEV]\((.*?)\)", r"`\1`", text) + " |\n"


def page():
    text = HEAD
    for role, spec in specs().items():
        if spec["options"]:
            text += f"\n## {role}\n\n{spec['short_description']}.\n\n| Variable | Default | Meaning |\n|---|---|---|\n"
            text += "".join(row(*option) for option in spec["options"].items())
    return text


if __name__ == "__main__":
    PAGE.write_text(page())
