"""The role kube_client, with the real Python client and a real API server."""

import json

import pytest
import yaml

from tests.support import pki
from tests.support.controller import LOCAL, MITOGEN
from tests.support.kube_plays import files_with
from tests.support.paths import ROOT, TOOLS


def use(kubeconfig, environment=None, **variables):
    """One use of the role, which goes on after a failure."""
    task = {"include_role": {"name": "sprayguard.core.kube_client"}}
    task["vars"] = {
        f"kube_client_{name}": value for name, value in {"kubeconfig": str(kubeconfig), **variables}.items()
    }
    rescue = [{"debug": {"msg": "REFUSED {{ ansible_failed_result.msg }}"}}]
    return {"block": [task], "rescue": rescue, "environment": environment or {}}


def play(controller, tasks, env=None):
    hosts = controller.write("hosts.yml", {"all": {"hosts": {"node1": {**LOCAL, "bin_dir": str(TOOLS)}}}})
    run = controller.run([{"hosts": "all", "gather_facts": False, "tasks": tasks}], "-i", hosts, env=env)
    assert run.code == 0, run.output
    return run, [line for line in run.output.splitlines() if '"msg": "REFUSED' in line]


@pytest.mark.parametrize("strategy", [{}, MITOGEN], ids=["linear", "mitogen"])
def test_tasks_get_their_own_identity_and_leave_no_key_even_if_they_fail(api, controller, strategy):
    admin = controller.write("admin.conf", api.kubeconfig())
    visitor = controller.write("visitor.conf", api.kubeconfig(pki.issue("visitor", api.ca)))
    reading = controller.write("read.yml", [{"kubernetes.core.k8s_info": {"kind": "Namespace"}}])
    example = ROOT / "examples" / "team_namespace.yml"
    uses = [use(admin, tasks=str(example), ca_cert=api.ca.cert_pem.decode()), use(visitor, tasks=str(reading))]
    run, refused = play(controller, uses, strategy)
    assert "user kubernetes-admin in system:masters" in run.output
    assert json.loads(api.kubectl("get", "resourcequota", "team", "-n", "team-a", "-o", "json"))["spec"]["hard"]
    assert len(refused) == 1
    assert "visitor" in refused[0]
    assert "forbidden" in refused[0]
    assert files_with("PRIVATE KEY", controller.tmp, controller.home) == []


def test_each_fault_is_named_with_host_and_file(api, controller):
    def saved(name, config):
        return controller.write(f"{name}.conf", config)

    good, serverless = api.kubeconfig(), api.kubeconfig()
    del serverless["clusters"][0]["cluster"]["server"]
    stub = controller.write("old/kubernetes/__init__.py", "__version__ = '36.0.1'\n")
    controller.write("old/kubernetes/dynamic.py", "")
    broken = controller.write("broken/kubernetes/__init__.py", "raise ImportError('No module named urllib3')\n")
    cases = {
        "does not exist on this host": use(controller.folder / "absent.conf"),
        "no current context": use(saved("contextless", {**good, "current-context": ""})),
        "has no server": use(saved("serverless", serverless)),
        "K8S_AUTH_HOST": use(saved("overridden", good), {"K8S_AUTH_HOST": api.url}),
        "breaks token authentication": use(saved("old", good), {"PYTHONPATH": str(stub.parents[1])}),
        "cannot import kubernetes": use(saved("broken", good), {"PYTHONPATH": str(broken.parents[1])}),
        "expired on": use(saved("expired", api.kubeconfig(pki.issue("late", api.ca, days=-1)))),
        "a different cluster's CA": use(saved("foreign", good), ca_cert=pki.issue("other").cert_pem.decode()),
    }
    _, refused = play(controller, list(cases.values()))
    for (words, task), message in zip(cases.items(), refused, strict=True):
        assert words in message
        assert "On node1" in message
        assert task["block"][0]["vars"]["kube_client_kubeconfig"] in message


def test_kubeconfigs_as_people_have_them(api, controller):
    config = api.kubeconfig()
    api.admin.save(controller.folder / "keys" / "pki", "admin")
    by_path = {"client-certificate": "pki/admin.crt", "client-key": "pki/admin.key"}
    users = controller.write("keys/users.json", json.dumps({"users": [{"name": "user", "user": by_path}]}, indent="\t"))
    decoy = {"name": "decoy", "context": {"cluster": "absent", "user": "user"}}
    rest = {**config, "users": [], "contexts": [decoy, *config["contexts"]], "current-context": "decoy"}
    rest = controller.write("rest.conf", "\ufeff" + yaml.safe_dump(rest).replace("\n", "\r\n"))

    identity = pki.issue("by-plugin", api.ca, group="system:masters")
    version = "client.authentication.k8s.io/v1beta1"
    status = {"clientCertificateData": identity.cert_pem.decode(), "clientKeyData": identity.key_pem.decode()}
    answer = controller.write(
        "answer.json", json.dumps({"apiVersion": version, "kind": "ExecCredential", "status": status})
    )
    controller.write("bin/login", f"#!/bin/sh\ncat {answer}\n").chmod(0o700)
    plugin = {"exec": {"apiVersion": version, "command": "./bin/login"}}
    with_plugin = controller.write("plugin.conf", {**config, "users": [{"name": "user", "user": plugin}]})

    run, refused = play(controller, [use("", {"KUBECONFIG": f"{rest}:{users}"}, context="test"), use(with_plugin)])
    assert refused == []
    assert "user kubernetes-admin in" in run.output
    assert "user by-plugin in" in run.output
