"""Which pods a rollout waits for, as a real API server lists them for a control plane and for a kubelet."""

import json

import pytest
import yaml
from ansible_collections.sprayguard.core.plugins.module_utils._host.errors import NodeError
from ansible_collections.sprayguard.core.plugins.module_utils._host.host import Host
from ansible_collections.sprayguard.core.plugins.module_utils._layout import NodeLayout
from ansible_collections.sprayguard.core.plugins.module_utils._rollout.components import Components
from ansible_collections.sprayguard.core.plugins.module_utils._rollout.pods import Pods, probe_seconds

from tests.support import pki
from tests.support.apiserver import ApiServer
from tests.support.paths import TOOLS

PODS = {  # namespace, node, labels
    "web": ("default", "w1", {}),
    "far": ("default", "w2", {}),
    "sick": ("default", "w1", {}),
    "done": ("default", "w1", {}),
    "gone": ("default", "w1", {}),
    "flaky-1": ("default", "w1", {}),
    "kube-scheduler-w1": ("kube-system", "w1", {"tier": "control-plane"}),
}


def set_status(api, name, ready, phase="Running"):
    status = {"status": {"phase": phase, "conditions": [{"type": "Ready", "status": ready}]}}
    api.kubectl("patch", "pod", name, "-n", PODS[name][0], "--subresource=status", "--patch", json.dumps(status))


def test_only_pods_that_were_ready_and_should_still_be_are_named(tmp_path):
    with ApiServer(tmp_path, ["--disable-admission-plugins=ServiceAccount"]) as api:
        container = {"name": "c", "image": "none", "readinessProbe": {"tcpSocket": {"port": 1}}}
        for name, (namespace, node, labels) in PODS.items():
            metadata = {"name": name, "namespace": namespace, "labels": labels}
            spec = {"nodeName": node, "containers": [container]}
            pod = {"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": spec}
            api.kubectl("create", "--validate=false", "-f-", stdin=json.dumps(pod))
            set_status(api, name, str(name != "sick"))
        cert, key = pki.issue("system:node:w1", api.ca, group="system:nodes").save(tmp_path, "kubelet")
        config = api.kubeconfig()
        config["users"][0]["user"] = {"client-certificate": str(cert), "client-key": str(key)}
        (tmp_path / "kubelet.conf").write_text(yaml.safe_dump(config))
        host = Host(NodeLayout(node="w1", bin_dir=str(TOOLS), config_dir=str(tmp_path)))
        plane, worker = (Pods(Components(host, server), ["*/flaky-*"]) for server in (api.url, ""))
        before = plane.ready(["https://127.0.0.1:1"]), worker.ready()
        assert probe_seconds(before[1].values()) == 40
        plane.require_ready(before[0])

        for name in PODS:
            set_status(api, name, "False", "Succeeded" if name == "done" else "Running")
        api.kubectl("delete", "pod", "gone", "--wait=false")
        with pytest.raises(NodeError, match=r"not now: default/far, default/web \("):
            plane.require_ready(before[0])
        with pytest.raises(NodeError, match=r"not now: default/web \("):
            worker.require_ready(before[1])
    with pytest.raises(NodeError, match="cannot be listed"):
        worker.require_ready(before[1])
