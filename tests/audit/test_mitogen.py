"""The leak itself: kubernetes.core under Mitogen, against a real API server."""

import sys

from tests.support.audit import ROLE, Site, plant
from tests.support.controller import MITOGEN

LEAK = ["python_client_certificate", "python_client_certificate", "python_client_key"]


def own_interpreter(site, host):
    """Local hosts would share one interpreter and one temp folder. A launcher of its own gives each both."""
    script = f'#!/bin/sh\nTMPDIR={site.tmp(host)} exec {sys.executable} "$@"\n'
    return {"ansible_python_interpreter": str(plant(site.root / host / "python", script, 0o755))}


def test_the_leak_is_found_on_the_executing_host_and_removed_and_later_tasks_work(controller, api):
    site = Site(controller, api)
    for host in ("cp", "worker", "jump", "second"):
        site.hosts[host] = {**site.hosts.get(host, {}), **own_interpreter(site, host)}
    site.variables.update(tmp_audit_delegates=["jump"], tmp_audit_controller_paths=[str(controller.tmp)])
    query = {
        "kubernetes.core.k8s_info": {"kind": "Namespace", "name": "default", "kubeconfig": str(api.admin_conf)},
        "register": "answer",
        "failed_when": "answer.resources | length != 1",
    }
    queries = [
        {"hosts": "cp", "gather_facts": False, "tasks": [query, {**query, "delegate_to": "jump"}]},
        {
            "hosts": "worker,second",
            "gather_facts": False,
            "tasks": [{**query, "run_once": True}, {**query, "run_once": True, "delegate_to": "localhost"}],
        },
    ]
    folders = " ".join(str(folder) for folder in (site.root, controller.tmp))
    count = {"ansible.builtin.shell": f"find {folders} -type f -name 'tmp????????' > {controller.folder}/left"}
    plays = [
        *queries,
        {**ROLE, "vars": {"tmp_audit_remove": True}},
        {"hosts": "second", "gather_facts": False, "tasks": [count]},
        *queries,
    ]

    run = site.run(plays, "--limit=cp,worker,second", env=MITOGEN)

    assert run.code == 0, run.output
    findings = site.report["findings"]
    kinds = {
        host["host"]: sorted(f["kind"] for f in findings if f["host"] == host["host"]) for host in site.report["hosts"]
    }
    assert kinds == {"cp": LEAK, "jump": LEAK, "worker": LEAK, "localhost": LEAK, "second": []}
    assert {(finding["action"], finding["reason"]) for finding in findings} == {("removed", "a disposable copy")}
    assert [finding["live"] for finding in findings if finding["kind"] == "python_client_key"] == [True] * 4
    assert (controller.folder / "left").read_text() == ""
