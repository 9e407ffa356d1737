"""The names that a release offers. released.json has those of the last one, and the fields of its reports.

After a release: `python -m tests.support.released`. Add a report's new fields by hand.
"""

import ast
import json
import re
import sys
from pathlib import Path

import yaml

from tests.support.paths import ROOT

FILE = Path(__file__).with_name("released.json")


def constant(path, name):
    """A plugin's documentation, also where a fragment builds it from others."""
    scope = {}
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.Assign) and getattr(node.targets[0], "id", "") in (name, "LAYOUT"):
            scope[node.targets[0].id] = node.value
    if name not in scope:
        return {}
    parts = [scope[name].left, scope[name].right] if isinstance(scope[name], ast.BinOp) else [scope[name]]
    return yaml.safe_load("".join(scope.get(getattr(part, "id", ""), part).value for part in parts)) or {}


def options(root, path):
    documentation = constant(path, "DOCUMENTATION")
    found = dict(documentation.get("options") or {})
    for fragment in documentation.get("extends_documentation_fragment", ()):
        file, _, part = fragment.removeprefix("sprayguard.core.").partition(".")
        found |= (
            constant(root / f"plugins/doc_fragments/{file}.py", part.upper() or "DOCUMENTATION").get("options") or {}
        )
    return found


def names(root):
    """What is offered, and which options a caller must give."""
    offered = {f"playbook {path.stem}" for path in root.glob("playbooks/*.yml")}
    offered |= {f"make {name}" for name in re.findall(r"^([a-z][\w-]*):", (root / "Makefile").read_text(), re.M)}
    for role in root.glob("roles/*"):
        specs = yaml.safe_load((role / "meta/argument_specs.yml").read_text())["argument_specs"]
        variables = {name for spec in specs.values() for name in spec.get("options") or ()}
        variables |= {name for path in role.glob("defaults/*.yml") for name in yaml.safe_load(path.read_text())}
        offered |= {f"role {role.name} {entry}" for entry in specs} | {f"variable {name}" for name in variables}
    required = set()
    for kind in ("modules", "filter", "lookup", "strategy"):
        for path in root.glob(f"plugins/{kind}/*.py"):
            offered |= {
                f"{kind} {path.stem}",
                *(f"{kind} {path.stem} returns {name}" for name in constant(path, "RETURN")),
            }
            for name, option in options(root, path).items():
                line = f"{kind} {path.stem} takes {name}"
                offered |= {line, *(f"{line}={choice}" for choice in option.get("choices", ()))}
                required |= {line} if option.get("required") else set()
    return {"offered": sorted(offered), "required": sorted(required)}


def fields(value, path=""):
    if isinstance(value, dict):
        return {found for key, item in value.items() for found in (f"{path}.{key}", *fields(item, f"{path}.{key}"))}
    return {found for item in value for found in fields(item, f"{path}[]")} if isinstance(value, list) else set()


def load():
    return json.loads(FILE.read_text())


def assert_has_fields(name, report):
    assert set(load()["reports"][name]) - fields(report) == set()


if __name__ == "__main__":
    FILE.write_text(json.dumps(load() | names(Path(sys.argv[1]) if sys.argv[1:] else ROOT), indent=1) + "\n")
