"""Who holds which of the permissions that section 5.1 asks about. The names of roles and bindings count for nothing."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

Object = Mapping[str, Any]  # see module_utils/_bench/objects.py
ADMIN, WILDCARD = "5.1.1", "5.1.3"
ACCOUNT = "ServiceAccount "
_FIELDS = ("verbs", "apiGroups", "resources")


class Right(NamedTuple):
    verbs: str
    group: str
    resources: str
    is_cluster_wide: bool = False  # a RoleBinding cannot give it
    is_fine_by_name: bool = False


_WRITE = "create update patch delete deletecollection"
_WEBHOOKS = "validatingwebhookconfigurations mutatingwebhookconfigurations"
RIGHTS = {
    "5.1.2": (
        "read Secrets that the rule does not name",
        [Right("get list watch", "", "secrets", is_fine_by_name=True)],
    ),
    "5.1.4": ("create pods", [Right("create", "", "pods")]),
    "5.1.8": (
        "bind, escalate or impersonate",
        [
            Right("bind escalate", "rbac.authorization.k8s.io", "roles clusterroles"),
            Right("impersonate", "", "serviceaccounts"),
            Right("impersonate", "", "users groups", is_cluster_wide=True),
        ],
    ),
    "5.1.9": ("create persistent volumes", [Right("create", "", "persistentvolumes", is_cluster_wide=True)]),
    "5.1.10": ("reach kubelets through nodes/proxy", [Right(f"get {_WRITE}", "", "nodes/proxy", is_cluster_wide=True)]),
    "5.1.11": (
        "approve requests for certificates",
        [Right("update patch", "certificates.k8s.io", "certificatesigningrequests/approval", is_cluster_wide=True)],
    ),
    "5.1.12": ("change webhooks", [Right(_WRITE, "admissionregistration.k8s.io", _WEBHOOKS, is_cluster_wide=True)]),
    "5.1.13": ("create service accounts' tokens", [Right("create", "", "serviceaccounts/token")]),
}

# The identities of Kubernetes' own parts, and the checks that their work makes each of them offend.
_EVERYTHING = (ADMIN, WILDCARD, *RIGHTS)
_CONTROLLERS = {
    "bootstrap-signer token-cleaner": ("5.1.2",),
    "certificate-controller": ("5.1.11",),
    "clusterrole-aggregation-controller": ("5.1.8",),
    "daemon-set-controller job-controller replicaset-controller replication-controller statefulset-controller": (
        "5.1.4",
    ),
    "disruption-controller horizontal-pod-autoscaler": (WILDCARD,),
    "generic-garbage-collector namespace-controller": (WILDCARD, "5.1.2", "5.1.10", "5.1.11", "5.1.12"),
    "persistent-volume-binder": ("5.1.2", "5.1.4", "5.1.9"),
    "expand-controller": ("5.1.2",),  # an upgraded cluster keeps the rules of earlier versions
    "resourcequota-controller": (WILDCARD, "5.1.2"),
}
BUILT_IN: Mapping[str, Collection[str]] = {
    "Group system:masters": _EVERYTHING,
    "Group kubeadm:cluster-admins": _EVERYTHING,
    "Group system:nodes": ("5.1.2", "5.1.4", "5.1.13"),  # Kubespray binds the role system:node to it
    "User kube-apiserver-kubelet-client": (WILDCARD, "5.1.10"),
    "User system:kube-controller-manager": (WILDCARD, "5.1.2", "5.1.13"),
    **{f"{ACCOUNT}kube-system/{name}": checks for names, checks in _CONTROLLERS.items() for name in names.split()},
}
_KUBELET_API = {f"nodes/{part}" for part in ("proxy", "metrics", "stats", "log", "configz", "healthz", "pods")}


def allows(rule: Object, right: Right) -> bool:
    resources = right.resources.split()
    forms = {"*", *resources, *(f"*/{name.partition('/')[2]}" for name in resources if "/" in name)}
    return bool(
        {"*", *right.verbs.split()} & set(rule.get("verbs") or ())
        and {"*", right.group} & set(rule.get("apiGroups") or ())
        and forms & set(rule.get("resources") or ())
        and not (right.is_fine_by_name and rule.get("resourceNames"))
    )


def _is_wild(rule: Object) -> bool:
    return any("*" in entry for key in _FIELDS for entry in rule.get(key) or ())


def _gives(rule: Object, number: str, *, is_cluster_wide: bool) -> bool:
    if number == ADMIN:
        return all("*" in (rule.get(key) or ()) for key in _FIELDS)
    return any(allows(rule, right) for right in RIGHTS[number][1] if is_cluster_wide or not right.is_cluster_wide)


def _is_kubelet_api(rule: Object) -> bool:
    """Kubernetes' one wildcard in a role that it binds to nobody."""
    return rule.get("apiGroups") == [""] and set(rule.get("resources") or ("",)) <= _KUBELET_API


def _selects(selector: Object, labels: Mapping[str, str]) -> bool:
    def holds(term: Object) -> bool:
        is_so = term["key"] in labels and ("Exist" in term["operator"] or labels[term["key"]] in term["values"])
        return is_so != ("Not" in term["operator"])

    return (selector.get("matchLabels") or {}).items() <= labels.items() and all(
        map(holds, selector.get("matchExpressions") or ())
    )


def _title(kind: str, item: Object) -> str:
    return f"{kind} {item['namespace']}/{item['name']}" if item["namespace"] else f"Cluster{kind} {item['name']}"


def _subject(subject: Object, binding: Object) -> str:
    if subject["kind"] == "ServiceAccount":
        return f"{ACCOUNT}{subject.get('namespace') or binding['namespace']}/{subject['name']}"
    parts = subject["name"].split(":")
    if subject["kind"] == "User" and len(parts) == 4 and parts[:2] == ["system", "serviceaccount"]:
        return f"{ACCOUNT}{parts[2]}/{parts[3]}"
    return f"{subject['kind']} {subject['name']}"


class Grant(NamedTuple):
    subject: str
    binding: str
    role: str
    is_cluster_wide: bool

    def __str__(self) -> str:
        return f"{self.subject} by {self.binding} to {self.role}"


def grants(bindings: Sequence[Object]) -> Iterator[Grant]:
    for binding in bindings:
        home = binding["namespace"] if binding["role"]["kind"] == "Role" else ""
        role = _title("Role", {"namespace": home, "name": binding["role"]["name"]})
        for subject in binding["subjects"]:
            yield Grant(_subject(subject, binding), _title("RoleBinding", binding), role, not binding["namespace"])


@dataclass(frozen=True)
class Access:
    """Each method yields offenders, and whether each is exempt."""

    roles: Sequence[Object]
    grants: Sequence[Grant]
    addon_accounts: Collection[str]

    @cached_property
    def _rules(self) -> dict[str, dict[str, Sequence[Object]]]:
        """For each role, the rules of the roles that it aggregates, and then its own."""
        cluster_roles = [role for role in self.roles if not role["namespace"]]
        found = {}
        for role in self.roles:
            reached = [role]
            for member in reached:  # which grows meanwhile
                for selector in member["selectors"]:
                    reached += [r for r in cluster_roles if _selects(selector, r["labels"]) and r not in reached]
            found[_title("Role", role)] = {_title("Role", member): member["rules"] for member in reversed(reached)}
        return found

    def _is_exempt(self, subject: str, number: str) -> bool:
        is_addon = subject.startswith(ACCOUNT) and subject.removeprefix(ACCOUNT) in self.addon_accounts
        return number in BUILT_IN.get(subject, ()) or (is_addon and number != ADMIN)

    def holders(self, number: str) -> Iterator[tuple[str, bool]]:
        for grant in self.grants:
            for source, rules in self._rules.get(grant.role, {}).items():
                if any(_gives(rule, number, is_cluster_wide=grant.is_cluster_wide) for rule in rules):
                    through = "" if source == grant.role else f", which takes in {source}"
                    yield f"{grant}{through}", self._is_exempt(grant.subject, number)
                    break

    def wildcards(self) -> Iterator[tuple[str, bool]]:
        subjects: dict[str, set[str]] = {}
        for grant in self.grants:
            subjects.setdefault(grant.role, set()).add(grant.subject)
        for role in self.roles:
            if wild := [rule for rule in role["rules"] if _is_wild(rule)]:
                name = _title("Role", role)
                for subject in subjects.get(name, ()):
                    yield f"{name}, held by {subject}", self._is_exempt(subject, WILDCARD)
                if name not in subjects:
                    yield f"{name}, held by nobody", all(map(_is_kubelet_api, wild))
