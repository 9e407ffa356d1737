"""Section 5 against a real API server: its own roles pass, and a planted violation fails each check."""

import contextlib
import json
import os
import random

import pytest
from ansible_collections.sprayguard.core.plugins.module_utils._bench import objects
from ansible_collections.sprayguard.core.plugins.module_utils._kube import kubectl
from ansible_collections.sprayguard.core.plugins.plugin_utils._compliance import policies, rbac
from ansible_collections.sprayguard.core.plugins.plugin_utils._compliance.installed import Installed
from ansible_collections.sprayguard.core.plugins.plugin_utils._compliance.server import Admission

from tests.support import pki
from tests.support.apiserver import ApiServer
from tests.support.paths import TOOLS

RBAC = "rbac.authorization.k8s.io"
NAMESPACES = ("default", "kube-system", "kube-public", "kube-node-lease", "shop")
IMAGES = {
    "hub:5/kube-proxy": "kube-proxy",
    "hub:5/nginx": "nginx",
    "hub:5/cilium": "cilium",
    "hub:5/flannel": "flannel",
}
INSTALLED, STRICT = Installed(IMAGES, {"kube-system"}), Admission(True, "restricted", ["kube-system"])
SAFE = {"runAsNonRoot": True, "allowPrivilegeEscalation": False, "capabilities": {"drop": ["ALL"]}}
SAFE |= {"seccompProfile": {"type": "RuntimeDefault"}}
PRIVILEGED = {"privileged": True, "allowPrivilegeEscalation": True}


def thing(kind, name, namespace="", group="", metadata=None, **body):
    metadata = {"name": name, "namespace": namespace, **(metadata or {})}
    return {"apiVersion": f"{group}/v1".lstrip("/"), "kind": kind, "metadata": metadata, **body}


def pod(context=None, container=None, namespace="shop", image="shop:1", metadata=None, name="p", **spec):
    own = {"name": "c", "image": image, "securityContext": SAFE | (context or {}), **(container or {})}
    return thing("Pod", name, namespace, metadata=metadata, spec={"containers": [own], **spec})


def role(name, verbs, group, resources, namespace="", metadata=None, **more):
    rules = [{"verbs": verbs.split(), "apiGroups": [group], "resources": resources.split(), **more}]
    return thing("Role" if namespace else "ClusterRole", name, namespace, RBAC, metadata, rules=rules)


def binding(name, subject="User eve", namespace="", kind="ClusterRole"):
    what, _, who = subject.partition(" ")
    home, _, who = who.rpartition("/")
    body = {"roleRef": {"apiGroup": RBAC, "kind": kind, "name": name}}
    body["subjects"] = [{"kind": what, "name": who, "namespace": home}]
    return thing("RoleBinding" if namespace else "ClusterRoleBinding", f"system:x:{name}", namespace, RBAC, **body)


def grant(verbs, group, resources, subject="User eve"):
    """Under the name and the label of Kubernetes' own roles."""
    labels = {"labels": {"kubernetes.io/bootstrapping": "rbac-defaults"}}
    return [
        role("system:controller:x", verbs, group, resources, metadata=labels),
        binding("system:controller:x", subject),
    ]


def owned(kind):
    return {"ownerReferences": [{"apiVersion": "apps/v1", "kind": kind, "name": "own", "uid": "1", "controller": True}]}


def apply(api, verb, items):
    flags = ["--validate=false"] if verb == "create" else ["--force", "--wait=false"]
    return api.kubectl(verb, *flags, "-f-", stdin="\n".join(map(json.dumps, items)))


@pytest.fixture(scope="module")
def api(tmp_path_factory):
    with ApiServer(tmp_path_factory.mktemp("policies"), ["--allow-privileged"]) as server:
        items = [thing("Namespace", "shop"), thing("ServiceAccount", "own", "kube-system")]
        for name in NAMESPACES:
            items += [thing("ServiceAccount", "default", name, automountServiceAccountToken=False)]
            items += [thing("NetworkPolicy", "deny", name, "networking.k8s.io", spec={"podSelector": {}})]
        apply(server, "create", [*items, pod(name="good")])
        yield server


@contextlib.contextmanager
def planted(api, *items):
    apply(api, "create", items)
    try:
        yield
    finally:
        apply(api, "delete", items)


def look(api, kubeconfig=None, server=None):
    return objects.look(
        kubectl.Kubectl(str(TOOLS / "kubectl"), kubeconfig or api.kubeconfig(), timeout=60, server=server)
    )


def judge(seen, **admissions):
    return dict(
        policies.findings(policies.Listed(seen["lists"], seen["unread"], INSTALLED, admissions or {"a": STRICT}))
    )


def failing(found):
    return {number: list(finding.objects) for number, finding in found.items() if finding.verdict == "fail"}


def test_what_kubernetes_installs_passes_and_is_listed_as_exempt(api, monkeypatch):
    monkeypatch.setattr(kubectl, "PAGE_SIZE", 25)
    seen = look(api)
    found = judge(seen)
    assert failing(found) == {}
    assert [number for number, finding in found.items() if finding.verdict != "pass"] == ["5.3.1"]
    assert found["5.1.1"].exempt == [
        "Group system:masters by ClusterRoleBinding cluster-admin to ClusterRole cluster-admin"
    ]
    assert (len(seen["lists"]["roles"]) > 50, seen["lists"]["version"]) == (True, "v1.34.3")


SECRET = {"env": [{"name": "A", "valueFrom": {"secretKeyRef": {"name": "s", "key": "k"}}}]}
PLANTS = {
    "5.1.1": [binding("cluster-admin", "Group system:authenticated", "shop")],
    "5.1.2": grant("list", "", "secrets", "Group system:serviceaccounts"),
    "5.1.3": [role("system:kubelet-api", "*", "", "nodes/log pods", "shop")],
    "5.1.4": [role("r", "create", "", "pods", "shop"), binding("r", namespace="shop", kind="Role")],
    "5.1.5": [binding("view", "User system:serviceaccount:shop:default")],
    "5.1.6": [pod(automountServiceAccountToken=True)],
    "5.1.8": grant("escalate", RBAC, "clusterroles"),
    "5.1.9": grant("create", "", "persistentvolumes", "ServiceAccount kube-system/job-controller"),
    "5.1.10": grant("get", "", "nodes/proxy"),
    "5.1.11": grant("update", "certificates.k8s.io", "certificatesigningrequests/approval"),
    "5.1.12": grant("patch", "admissionregistration.k8s.io", "mutatingwebhookconfigurations"),
    "5.1.13": grant("create", "", "serviceaccounts/token"),
    "5.2.2": [pod(PRIVILEGED)],
    "5.2.3": [pod(hostPID=True)],
    "5.2.4": [pod(hostIPC=True)],
    "5.2.5": [pod(hostNetwork=True)],
    "5.2.6": [
        pod(initContainers=[{"name": "i", "image": "i", "securityContext": SAFE | {"allowPrivilegeEscalation": None}}])
    ],
    "5.2.7": [pod({"runAsNonRoot": None})],
    "5.2.8": [pod({"capabilities": {"drop": ["ALL"], "add": ["net_raw"]}})],
    "5.2.9": [pod({"capabilities": {"drop": ["NET_RAW"]}})],
    "5.2.10": [pod({"windowsOptions": {"hostProcess": True}}, hostNetwork=True)],
    "5.2.11": [pod(volumes=[{"name": "v", "hostPath": {"path": "/"}}])],
    "5.2.12": [pod(container={"ports": [{"containerPort": 80, "hostPort": 80}]})],
    "5.4.1": [pod(container=SECRET)],
    "5.6.2": [pod({"seccompProfile": {"type": "Unconfined"}})],
    "5.6.3": [pod(container={"securityContext": None})],
    "5.6.4": [thing("Service", "web", "default", spec={"clusterIP": "None"})],
}
IMPLIED = {
    "5.1.1": {"5.1.2", "5.1.3", "5.1.4", "5.1.8", "5.1.13"},  # in a namespace, so nothing about nodes or webhooks
    "5.2.2": {"5.2.6", "5.2.8", "5.2.9"},
    "5.2.8": {"5.2.9"},
    "5.2.10": {"5.2.5"},
    "5.6.3": {"5.2.6", "5.2.7", "5.2.8", "5.2.9", "5.6.2"},
}


def test_every_check_has_a_violation():
    assert set(policies.CHECKS) - set(PLANTS) == {"5.2.1", "5.3.2"}  # these have the next test


def test_a_namespace_without_a_policy_or_a_level_fails(api):
    seen, label = look(api), "pod-security.kubernetes.io/enforce"
    for admission in (Admission(), Admission(False, "restricted"), Admission(True, "baseline", ["shop"])):
        assert "Namespace shop enforces privileged" in failing(judge(seen, a=STRICT, b=admission))["5.2.1"]
    assert set(failing(judge(seen, a=Admission(True, "baseline")))) == {"5.2.6", "5.2.7", "5.2.8", "5.2.9"}
    assert len(failing(judge(seen, a=STRICT._replace(exempt_runtimes=["r"], exempt_users=["u"])))["5.2.2"]) == 2
    assert {judge(seen, a=STRICT, b=None)[number].verdict for number in ("5.2.1", "5.2.2")} == {"unknown"}
    with planted(api, thing("Namespace", "kube-extra", metadata={"labels": {label: "privileged"}})):
        found = failing(judge(look(api)))
    assert (found["5.2.1"], found["5.3.2"]) == (["Namespace kube-extra enforces privileged"], ["Namespace kube-extra"])


@pytest.mark.parametrize("number", PLANTS)
def test_a_planted_violation_fails_its_check_and_no_other(api, number):
    with planted(api, *PLANTS[number]):
        found = failing(judge(look(api)))
    assert set(found) == {number, *IMPLIED.get(number, ())}
    (named,) = found[number]
    assert PLANTS[number][-1]["metadata"]["name"] in named


def test_aggregated_roles_are_followed_and_a_named_secret_is_fine(api):
    def aggregate(name, selector, **metadata):
        return thing("ClusterRole", name, "", RBAC, metadata, aggregationRule={"clusterRoleSelectors": [selector]})

    outer = aggregate("outer", {"matchLabels": {"in": "outer"}}, labels={"in": "inner"})
    terms = [{"key": "in", "operator": "In", "values": ["inner"]}, {"key": "not", "operator": "DoesNotExist"}]
    inner = aggregate("inner", {"matchExpressions": terms}, labels={"in": "outer"})
    leaf = role("leaf", "get", "", "secrets", metadata={"labels": {"in": "inner"}})
    other = role("other", "create", "", "pods", metadata={"labels": {"in": "inner", "not": "x"}})
    named = role("named", "get", "", "secrets", resourceNames=["one"])
    with planted(api, outer, inner, leaf, other, named, binding("outer"), binding("named")):
        assert failing(judge(look(api))) == {
            "5.1.2": [
                "User eve by ClusterRoleBinding system:x:outer to ClusterRole outer, which takes in ClusterRole leaf"
            ]
        }


def test_a_pod_is_exempt_for_its_images_and_place_and_not_for_its_name(api):
    mirror = {"annotations": {"kubernetes.io/config.mirror": "1"}}
    kinds = {
        "proxy": (True, "kube-system", "hub:5/kube-proxy:v1@sha256:0", owned("DaemonSet")),
        "nginx-proxy-w1": (True, "kube-system", "hub:5/nginx:1", mirror),
        "kube-apiserver-cp1": (False, "kube-system", "evil/kube-proxy:v1", mirror),
        "kube-proxy-abcde": (False, "kube-system", "hub:5/kube-proxy:v1", {}),
        "web": (False, "kube-system", "hub:5/nginx:1", owned("DaemonSet")),
        "elsewhere": (False, "shop", "hub:5/kube-proxy:v1", owned("DaemonSet")),
    }
    for name, (is_exempt, namespace, image, metadata) in kinds.items():
        with planted(api, pod(PRIVILEGED, None, namespace, image, metadata, name, nodeName="w1")):
            assert judge(look(api))["5.2.2"].verdict == ("pass" if is_exempt else "fail"), name


@pytest.mark.parametrize(
    ("images", "offended", "plugin"),
    [
        (["hub:5/cilium"], set(), "pass"),
        (["hub:5/flannel"], {"5.1.2", "5.3.1"}, "fail"),
        (["hub:5/cilium", "evil"], {"5.1.2"}, "pass"),
    ],
)
def test_an_account_is_exempt_only_for_an_addon_that_needs_it(api, images, offended, plugin):
    pods = [
        pod(None, None, "kube-system", image, owned("DaemonSet"), f"p{number}", serviceAccountName="own")
        for number, image in enumerate(images)
    ]
    with planted(api, *pods, *grant("get", "", "secrets", "ServiceAccount kube-system/own")):
        found = judge(look(api))
        assert (set(failing(found)), found["5.3.1"].verdict) == (offended, plugin)
        with planted(api, binding("cluster-admin", "ServiceAccount kube-system/own")):
            assert "5.1.1" in failing(judge(look(api)))


def test_what_cannot_be_listed_is_unknown_and_no_value_leaves_the_node(api):
    value, viewer = os.urandom(9).hex(), api.kubeconfig(pki.issue("eve", api.ca))
    telling = pod(
        container={"env": [{"name": "A", "value": value}], "args": [value]}, metadata={"annotations": {"a": value}}
    )
    with planted(api, telling, role("some", "list", "", "pods namespaces"), binding("some")):
        assert value not in json.dumps(look(api))
        found = judge(look(api, viewer))
    assert {number for number, finding in found.items() if finding.verdict == "unknown"} == {
        *(number for number in policies.CHECKS if number.startswith("5.1.")),
        *("5.3.2", "5.6.4"),
    }
    assert {finding.verdict for finding in judge({"lists": {}, "unread": {}}).values()} == {"unknown"}


def test_a_rule_gives_what_the_api_server_says_it_gives(api):
    dice, rights = random.Random(3), [right for _, listed in rbac.RIGHTS.values() for right in listed]
    cases, reviews = [], []
    for number in range(120):
        right, other = dice.choice(rights), dice.choice(rights)
        verb, resource = (
            dice.choice([*getattr(right, key).split() * 2, "*", getattr(other, key).split()[0]])
            for key in ("verbs", "resources")
        )
        resource = dice.choice([resource, resource, f"*/{resource.rpartition('/')[2]}", resource.partition("/")[0]])
        cases.append((right, role(f"r{number}", verb, dice.choice([right.group, "*", other.group]), resource)))
        for asked in ((verb, name) for verb in right.verbs.split() for name in right.resources.split()):
            main, _, part = asked[1].partition("/")
            attributes = {"verb": asked[0], "group": right.group, "resource": main, "subresource": part}
            spec = {"user": f"u{number}", "resourceAttributes": attributes}
            reviews.append({"apiVersion": "authorization.k8s.io/v1", "kind": "SubjectAccessReview", "spec": spec})
    with planted(api, *(item for _, item in cases), *(binding(f"r{n}", f"User u{n}") for n in range(len(cases)))):
        shown = "--output=jsonpath={.spec.user}={.status.allowed} "
        answers = api.kubectl(
            "create", "--validate=false", shown, "-f-", stdin="\n".join(map(json.dumps, reviews))
        ).split()
    ours = [rbac.allows(item["rules"][0], right) for right, item in cases]
    assert ours == [f"u{number}=true" in answers for number in range(len(cases))]
    assert 30 < sum(ours) < 90
