"""The strict profile's objects, on a real API server."""

import json

import pytest
from ansible_collections.sprayguard.core.plugins.module_utils._kube.kubectl import Kubectl
from ansible_collections.sprayguard.core.plugins.module_utils._strict import objects
from ansible_collections.sprayguard.core.plugins.module_utils._verify import network_objects

from tests.compliance.test_policies import apply, pod, thing
from tests.support.apiserver import ApiServer
from tests.support.paths import TOOLS

LABELS = {
    **{name: {} for name in ("shop", "jobs", "empty", "guarded", "team-a", "addon")},
    "storage": {"pod-security.kubernetes.io/enforce": "privileged"},
    "probe": {network_objects.LABEL: "network"},
}


def template(**spec):
    return {"metadata": {"labels": {"a": "b"}}, "spec": pod(**spec)["spec"]}


@pytest.fixture(scope="module")
def api(tmp_path_factory):
    with ApiServer(tmp_path_factory.mktemp("strict")) as server:
        items = [thing("Namespace", name, metadata={"labels": labels}) for name, labels in LABELS.items()]
        items += [thing("ServiceAccount", "default", name) for name in (*LABELS, "kube-system")]
        items += [pod(namespace=name) for name in ("shop", "team-a", "addon")]
        items += [pod(namespace="empty", hostNetwork=True, automountServiceAccountToken=True)]
        items += [thing("NetworkPolicy", "own", "guarded", "networking.k8s.io", spec={"podSelector": {}})]
        job = {"spec": {"template": template(restartPolicy="Never", serviceAccountName="own")}}
        items += [thing("CronJob", "nightly", "jobs", "batch", spec={"schedule": "@daily", "jobTemplate": job})]
        volumes = [{"name": "kube-proxy", "configMap": {"name": "kube-proxy"}}, {"name": "x", "emptyDir": {}}]
        spec = {
            "selector": {"matchLabels": {"a": "b"}},
            "template": template(volumes=volumes, serviceAccountName="own"),
        }
        apply(server, "create", [*items, thing("DaemonSet", "kube-proxy", "kube-system", "apps", spec=spec)])
        yield server


def harden(api, may_break):
    kubectl = Kubectl(str(TOOLS / "kubectl"), api.kubeconfig(), timeout=120)
    changes = list(objects.changes(kubectl, objects.Wanted(True, True, True, ["team-*"], ["addon"], may_break)))
    for change in (change for change in changes if change.is_due):
        objects.make(kubectl, change)
    return changes


def state(api):
    policies, accounts = (json.loads(api.kubectl("get", kind, "-A", "-ojson"))["items"] for kind in ("netpol", "sa"))
    denied = {item["metadata"]["namespace"] for item in policies if item["metadata"]["name"] == objects.POLICY}
    return denied, {item["metadata"]["namespace"] for item in accounts if "automountServiceAccountToken" in item}


def test_a_deploy_changes_nothing_in_use_and_harden_names_what_it_breaks(api):
    harden(api, may_break=False)
    denied, unmounted = state(api)
    assert denied == {"default", "kube-public", "kube-node-lease", "empty"}
    assert unmounted == {"jobs", "empty", "guarded", "storage", "kube-system"}
    volumes = json.loads(
        api.kubectl("get", "ds", "kube-proxy", "-nkube-system", "-ojsonpath={.spec.template.spec.volumes}")
    )
    assert (volumes[0]["configMap"], len(volumes)) == ({"name": "kube-proxy", "defaultMode": 0o600}, 2)
    assert {change.title: change.breaks for change in harden(api, may_break=True)} == {
        "jobs: deny all traffic but DNS": ["jobs/CronJob/nightly"],
        "shop: deny all traffic but DNS": ["shop/Pod/p"],
        "shop: mount no token for the default service account": ["shop/Pod/p"],
    }
    assert state(api) == (denied | {"jobs", "shop"}, unmounted | {"shop"})
    assert harden(api, may_break=True) == []
