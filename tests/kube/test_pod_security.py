"""The preview of Pod Security agrees with the real API server."""

import copy
import json
import random
import re
import subprocess

import pytest
from ansible_collections.sprayguard.core.plugins.module_utils._kube.pod_security import ENFORCE_LABEL, violations

from tests.support.apiserver import ApiServer
from tests.support.controller import LOCAL
from tests.support.paths import TOOLS

STRICT = {"runAsNonRoot": True, "seccompProfile": {"type": "RuntimeDefault"}}
CONTAINER = {"allowPrivilegeEscalation": False, "capabilities": {"drop": ["ALL"]}}
POD_EDITS = [
    *({key: True} for key in ("hostNetwork", "hostPID", "hostIPC")),
    *({"volumes": [{"name": "v", **kind}]} for kind in ({"hostPath": {"path": "/"}}, {"emptyDir": {}})),
    {"volumes": [{"name": "v", "nfs": {"server": "nfs", "path": "/"}}]},
    {"initContainers": [{"name": "first", "image": "image"}]},
    {"securityContext": {}},
    *(
        {"securityContext": {**STRICT, "sysctls": [{"name": n, "value": "1"}]}}
        for n in ("net.ipv4.tcp_rmem", "kernel.msgmax")
    ),
    *({"securityContext": {**STRICT, **edit}} for edit in ({"runAsUser": 0}, {"runAsNonRoot": False})),
    {"securityContext": {**STRICT, "seccompProfile": {"type": "Unconfined"}}},
]
CONTEXT_EDITS = [
    STRICT,
    {"privileged": True, "allowPrivilegeEscalation": True},
    {"allowPrivilegeEscalation": True},
    {"capabilities": {"drop": ["NET_RAW"]}},
    *({"capabilities": {"drop": ["ALL"], "add": [name]}} for name in ("NET_BIND_SERVICE", "CHOWN", "SYS_ADMIN")),
    *({"runAsUser": user} for user in (0, 1)),
    {"runAsNonRoot": False},
    *(
        {profile: {"type": kind}}
        for profile in ("seccompProfile", "appArmorProfile")
        for kind in ("Unconfined", "RuntimeDefault")
    ),
    *(
        {"seLinuxOptions": options}
        for options in ({"type": "container_t"}, {"type": "spc_t"}, {"role": "r"}, {"level": "s0"})
    ),
]
CONTAINER_EDITS = [
    *({"ports": [{"containerPort": 80, **port}]} for port in ({}, {"hostPort": 80})),
    *({"livenessProbe": {"tcpSocket": {"port": 80, **host}}} for host in ({}, {"host": "other"})),
    *({"securityContext": {**CONTAINER, **edit}} for edit in CONTEXT_EDITS),
]


def pod(name, pod_edit, container_edit):
    container = {"name": "c", "image": "image", "securityContext": CONTAINER, **container_edit}
    spec = {"securityContext": STRICT, "containers": [container], **pod_edit}
    return copy.deepcopy({"apiVersion": "v1", "kind": "Pod", "metadata": {"name": name}, "spec": spec})


def namespace(api, name, level=None):
    labels = {ENFORCE_LABEL: level} if level else {}
    api.kubectl(
        "create",
        "-f-",
        stdin=json.dumps({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name, "labels": labels}}),
    )
    api.kubectl("create", "serviceaccount", "default", "--namespace", name)


@pytest.fixture(scope="module")
def api(tmp_path_factory):
    with ApiServer(tmp_path_factory.mktemp("api"), ["--allow-privileged"]) as server:
        yield server


@pytest.mark.parametrize("level", ["baseline", "restricted"])
def test_the_rules_reject_what_the_api_server_rejects(api, level):
    chance = random.Random(5)
    edits = [(edit, {}) for edit in POD_EDITS] + [({}, edit) for edit in CONTAINER_EDITS]
    edits += [(chance.choice(POD_EDITS), chance.choice(CONTAINER_EDITS)) for _ in range(80)]
    pods = {f"p{index}": pod(f"p{index}", *pair) for index, pair in enumerate(edits)}
    namespace(api, level, level)
    with pytest.raises(subprocess.CalledProcessError) as refusal:
        api.kubectl("create", "--dry-run=server", "-n", level, "-f-", stdin="\n".join(map(json.dumps, pods.values())))
    refused = set(re.findall(r'pods "(\w+)" is forbidden: violates PodSecurity', refusal.value.stderr))
    accepted = set(re.findall(r"pod/(\w+) created", refusal.value.stdout))
    assert refused | accepted == set(pods)
    assert min(len(refused), len(accepted)) > 5
    assert {name for name, item in pods.items() if violations(item, level)} == refused


def test_each_workload_under_the_default_is_named(api, controller):
    for name, level in {"shop": None, "exempt": None, "own-level": "privileged"}.items():
        namespace(api, name, level)
        api.kubectl("create", "deployment", "web", "--image=image", "--replicas=0", "-n", name)
    api.kubectl("create", "cronjob", "nightly", "--image=image", "--schedule=0 3 * * *", "-n", "shop")
    web = json.loads(api.kubectl("get", "deployment", "web", "-n", "shop", "-o=json"))["metadata"]
    owned = pod("web-1", {"hostPID": True}, {})
    owned["metadata"]["ownerReferences"] = [
        {"apiVersion": "apps/v1", "kind": "Deployment", "name": "web", "uid": web["uid"], "controller": True}
    ]
    api.kubectl("create", "-n", "shop", "-f-", stdin=json.dumps(owned) + json.dumps(pod("good", {}, {})))
    arguments = {
        "level": "restricted",
        "exempt_namespaces": ["exempt"],
        "kubectl": str(TOOLS / "kubectl"),
        "kubeconfig": str(api.admin_conf),
        "servers": ["https://127.0.0.1:1", api.url],
    }
    result = controller.folder / "result.json"
    tasks = [
        {"sprayguard.core.pod_security_preview": arguments, "register": "preview"},
        {"copy": {"content": "{{ preview.rejected | to_json }}", "dest": str(result)}},
        {"debug": {"msg": "{{ preview.lines }}"}},
    ]
    run = controller.run([{"hosts": "localhost", "gather_facts": False, "vars": LOCAL, "tasks": tasks}])
    assert run.code == 0, run.output
    unset = ["allowPrivilegeEscalation", "capabilities not dropped", "runAsNonRoot", "seccompProfile"]
    assert f"will reject the next pods of shop/CronJob/nightly: {', '.join(unset)}" in run.output
    assert json.loads(result.read_text()) == {
        "shop/CronJob/nightly": unset,
        "shop/Deployment/web": sorted([*unset, "host namespaces"]),
    }
