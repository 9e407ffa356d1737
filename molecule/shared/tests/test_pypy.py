"""Flatcar's Python is PyPy, whose standard library lacks some of CPython's names."""

import ast
import json
import sys

import pytest

from tests.support.paths import ROOT

MISSING = """
import importlib, sys
print([name for name in sys.argv[1:] if not hasattr(importlib.import_module(name.split(".")[0]), name.split(".")[1])])
"""


@pytest.fixture(autouse=True)
def pypy(cluster):
    if not cluster.host(cluster.nodes[0]).exists("pypy3"):
        pytest.skip("only the shape stacked has PyPy")


def standard_names(source):
    """Each `module.name` that a file uses without asking `hasattr` first."""
    nodes = list(ast.walk(ast.parse(source)))
    modules = {alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names}
    attributes = [(getattr(node.value, "id", ""), node.attr) for node in nodes if isinstance(node, ast.Attribute)]
    for module, name in attributes:
        is_plain = f"{module}.{name}" not in modules and f'hasattr({module}, "{name}")' not in source
        if module in modules & sys.stdlib_module_names and is_plain:
            yield f"{module}.{name}"


def test_it_has_every_name_that_the_code_for_the_nodes_uses(cluster):
    names = {name for path in ROOT.glob("plugins/module*/*.py") for name in standard_names(path.read_text())}
    assert "os.stat" in names
    assert cluster.host(cluster.nodes[0]).check_output("pypy3 -c %s " + " ".join(sorted(names)), MISSING) == "[]"


def test_the_jobs_run_under_it(cluster, jobs):
    hosts = {name: {"ansible_python_interpreter": "/usr/bin/pypy3"} for name in cluster.nodes}
    (jobs.folder / "pypy.yml").write_text(json.dumps({"k8s_cluster": {"hosts": hosts}}))
    for name in ("verify", "audit", "backup", "compliance"):
        run = jobs.succeed(name, "-i", jobs.folder / "pypy.yml", "-e", "verify_wait=120", "-vvv")
        assert "pypy3" in run.output
