"""Section 5, from what the API server listed."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

from ansible_collections.sprayguard.core.plugins.module_utils._kube.pod_security import LEVELS
from ansible_collections.sprayguard.core.plugins.plugin_utils._compliance import rbac
from ansible_collections.sprayguard.core.plugins.plugin_utils._compliance.finding import Finding, of_objects
from ansible_collections.sprayguard.core.plugins.plugin_utils._compliance.installed import Installed, Pod
from ansible_collections.sprayguard.core.plugins.plugin_utils._compliance.server import Admission

Offenders = Iterable[tuple[str, bool]]  # each with whether it is exempt
# By number: the trait of module_utils/_bench/objects.py, the level of Pod Security that refuses it, and its words.
ADMITTED = {
    "5.2.2": ("privileged", "baseline", "is privileged"),
    "5.2.3": ("hostPID", "baseline", "shares the host's processes"),
    "5.2.4": ("hostIPC", "baseline", "shares the host's IPC"),
    "5.2.5": ("hostNetwork", "baseline", "shares the host's network"),
    "5.2.6": ("escalation", "restricted", "allows privilege escalation"),
    "5.2.7": ("root", "restricted", "may run as root"),
    "5.2.8": ("NET_RAW", "restricted", "keeps NET_RAW"),
    "5.2.9": ("capabilities", "restricted", "keeps a capability other than NET_BIND_SERVICE"),
    "5.2.10": ("hostProcess", "baseline", "is a Windows HostProcess"),
    "5.2.11": ("hostPath", "baseline", "has a hostPath volume"),
    "5.2.12": ("hostPort", "baseline", "has a host port"),
}
DEFINED = {
    "5.4.1": ("secret variables", "takes a Secret as environment variables"),
    "5.6.2": ("no seccomp", "lacks a seccomp profile"),
    "5.6.3": ("no context", "lacks a security context"),
}
ENFORCING = {"calico_node", "cilium", "kube_ovn", "kube_router"}
NOT_ENFORCING = {"flannel", "kube_router"}
_NOUNS = {"pods": "workloads", "accounts": "default service accounts", "default": "other objects in default"}


@dataclass
class Listed:
    lists: Mapping[str, Any]
    unread: Mapping[str, str]
    installed: Installed
    admissions: Mapping[str, Admission | None]  # by control plane; None where the settings were not read
    has_router_firewall: bool = True

    def __getitem__(self, name: str) -> Sequence[Mapping[str, Any]]:
        return self.lists.get(name, ())  # type: ignore[no-any-return]

    def gap(self, *needs: str) -> str:
        """Why the first of these lists that is missing could not be read; "" if none is."""
        name = next((name for name in needs if name not in self.lists), "")
        return name and f"{_NOUNS.get(name, name)} could not be listed: {self.unread.get(name, 'no answer')}"

    @cached_property
    def pods(self) -> list[tuple[str, Pod, bool]]:
        """Each with its name, and whether it is Kubespray's."""
        return [
            (f"{pod['kind']} {pod['namespace']}/{pod['name']}", pod, bool(self.installed.components(pod)))
            for pod in self["pods"]
        ]

    @cached_property
    def grants(self) -> list[rbac.Grant]:
        return list(rbac.grants(self["bindings"]))

    @cached_property
    def access(self) -> rbac.Access:
        return rbac.Access(self["roles"], self.grants, self.installed.privileged_accounts(self["pods"]))


def _default_accounts(listed: Listed) -> Offenders:
    for account in (account for account in listed["accounts"] if account["mounts"]):
        yield f"{rbac.ACCOUNT}{account['namespace']}/default mounts its token", False
    for grant in listed.grants:
        if grant.subject.startswith(rbac.ACCOUNT) and grant.subject.endswith("/default"):
            yield str(grant), False


def _needless_tokens(listed: Listed) -> Offenders:
    bound = {grant.subject for grant in listed.grants}
    for name, pod, is_own in listed.pods:
        if "token" in pod["traits"] and f"{rbac.ACCOUNT}{pod['namespace']}/{pod['account']}" not in bound:
            yield name, is_own


def _with_trait(listed: Listed, trait: str) -> Offenders:
    return ((name, is_own) for name, pod, is_own in listed.pods if trait in pod["traits"])


def _laxer(listed: Listed, needed: str) -> Offenders:
    enough = LEVELS[LEVELS.index(needed) :]
    for admission in filter(None, listed.admissions.values()):
        for namespace in (namespace for namespace in listed["namespaces"] if not namespace["is_going"]):
            if (level := admission.level(namespace)) not in enough:
                yield (
                    f"Namespace {namespace['name']} enforces {level}",
                    namespace["name"] in listed.installed.namespaces,
                )
        yield from ((f"RuntimeClass {name} is exempt from Pod Security", False) for name in admission.exempt_runtimes)
        yield from ((f"User {name} is exempt from Pod Security", False) for name in admission.exempt_users)


def _admitted(listed: Listed, trait: str, needed: str) -> Offenders:
    return [*_with_trait(listed, trait), *_laxer(listed, needed)]


def _unguarded(listed: Listed) -> Offenders:
    guarded = {policy["namespace"] for policy in listed["policies"]}
    names = (namespace["name"] for namespace in listed["namespaces"] if not namespace["is_going"])
    return ((f"Namespace {name}", False) for name in names if name not in guarded)


def _in_default(listed: Listed) -> Offenders:
    yield from ((name, False) for name, pod, __ in listed.pods if pod["namespace"] == "default")
    for item in listed["default"]:  # the API server keeps the Service `kubernetes` for itself
        yield f"{item['kind']} default/{item['name']}", (item["kind"], item["name"]) == ("Service", "kubernetes")


@dataclass(frozen=True)
class Check:
    expected: str
    needs: Sequence[str]
    offenders: Callable[[Listed], Offenders]
    needs_admission: bool = False

    def decide(self, listed: Listed) -> Finding:
        method = f"Sprayguard lists {', '.join(_NOUNS.get(name, name) for name in self.needs)} through the API"
        if cause := listed.gap(*self.needs):
            return Finding("unknown", [cause], self.expected, method)
        counts = ", ".join(f"{len(listed[name])} {_NOUNS.get(name, name)}" for name in self.needs)
        found = of_objects(self.offenders(listed), counts, self.expected, method)
        unread = [name for name, admission in listed.admissions.items() if not admission]
        if self.needs_admission and unread and not found.objects:
            return Finding("unknown", [f"Pod Security's settings were not read on {unread[0]}"], self.expected, method)
        return found


def _holders(listed: Listed, number: str) -> Offenders:
    return listed.access.holders(number)


_RBAC = ("roles", "bindings", "pods")  # the pods tell which accounts are the add-ons'
CHECKS = {
    rbac.ADMIN: Check("nobody else may do everything", _RBAC, partial(_holders, number=rbac.ADMIN)),
    rbac.WILDCARD: Check("no other role has a wildcard", _RBAC, lambda listed: listed.access.wildcards()),
    **{
        number: Check(f"nobody else may {words}", _RBAC, partial(_holders, number=number))
        for number, (words, __) in rbac.RIGHTS.items()
    },
    "5.1.5": Check("no default account mounts its token or has a role", ("accounts", "bindings"), _default_accounts),
    "5.1.6": Check("no pod mounts the token of an account that has no role", ("pods", "bindings"), _needless_tokens),
    "5.2.1": Check(
        "each namespace enforces baseline or more", ("namespaces",), partial(_laxer, needed="baseline"), True
    ),
    **{
        number: Check(
            f"no pod {words}, and no namespace admits one",
            ("pods", "namespaces"),
            partial(_admitted, trait=trait, needed=level),
            True,
        )
        for number, (trait, level, words) in ADMITTED.items()
    },
    "5.3.2": Check("each namespace has a NetworkPolicy", ("namespaces", "policies"), _unguarded),
    **{
        number: Check(f"no pod {words}", ("pods",), partial(_with_trait, trait=trait))
        for number, (trait, words) in DEFINED.items()
    },
    "5.6.4": Check("the namespace default has no workload, Service or claim", ("pods", "default"), _in_default),
}


def _network_plugin(listed: Listed) -> Finding:
    if cause := listed.gap("pods"):
        return Finding("unknown", [cause])
    enforcing = ENFORCING - (set() if listed.has_router_firewall else {"kube_router"})
    for verdict, components, words in (("pass", enforcing, "enforces"), ("fail", NOT_ENFORCING, "ignores")):
        if names := [name for name, pod, __ in listed.pods if listed.installed.components(pod) & components]:
            method = "Sprayguard looks for the pods of Kubespray's network plugins"
            return Finding(verdict, [f"{names[0]} {words} them"], "the network plugin enforces NetworkPolicies", method)
    return Finding("manual", ["no network plugin runs that Sprayguard knows"])


def findings(listed: Listed) -> Iterator[tuple[str, Finding]]:
    yield from ((number, check.decide(listed)) for number, check in CHECKS.items())
    yield "5.3.1", _network_plugin(listed)
