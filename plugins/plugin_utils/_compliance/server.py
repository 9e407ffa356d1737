"""How one API server is set: whom it lets in, what it admits, and what it records."""

from __future__ import annotations

import posixpath
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import yaml
from ansible_collections.sprayguard.core.plugins.module_utils._bench.settings import ADMISSION, AUDIT, AUTHENTICATION
from ansible_collections.sprayguard.core.plugins.module_utils._kube.pod_security import LEVELS


class UnreadError(Exception):
    """Says what could not be read."""


class Admission(NamedTuple):
    """Pod Security's settings."""

    is_on: bool = True
    default: str = LEVELS[0]
    exempt_namespaces: Collection[str] = ()
    exempt_runtimes: Collection[str] = ()
    exempt_users: Collection[str] = ()

    def level(self, namespace: Mapping[str, Any]) -> str:
        is_bound = self.is_on and namespace["name"] not in self.exempt_namespaces
        return str(namespace["level"] or self.default) if is_bound else LEVELS[0]


@dataclass(frozen=True)
class Server:
    flags: Mapping[str, Sequence[str]]
    files: Mapping[str, str]

    def flag(self, name: str) -> str:
        return self.flags.get(name, [""])[-1]

    def listed(self, name: str) -> list[str]:
        return [entry for value in self.flags.get(name, ()) for entry in value.split(",")]

    def _document(self, path: str) -> Mapping[str, Any]:
        try:
            document = yaml.safe_load(self.files[path]) if path else {}
        except (KeyError, yaml.YAMLError):
            document = None
        if not isinstance(document, dict):
            raise UnreadError(f"the API server's {path} cannot be read")
        return document

    @property
    def anonymous_paths(self) -> list[str]:
        """What may be asked for without credentials; `*` is anything."""
        anonymous = self._document(self.flag(AUTHENTICATION)).get("anonymous")
        if anonymous is None:
            return [] if self.flag("anonymous-auth").lower() in ("false", "f", "0") else ["*"]
        paths = [condition["path"] for condition in anonymous.get("conditions") or ()]
        return (paths or ["*"]) if anonymous.get("enabled") else []

    @property
    def admission(self) -> Admission:
        if "PodSecurity" in self.listed("disable-admission-plugins"):
            return Admission(is_on=False)
        plugins = self._document(self.flag(ADMISSION)).get("plugins") or ()
        entry: Mapping[str, Any] = next((plugin for plugin in plugins if plugin.get("name") == "PodSecurity"), {})
        path = entry.get("path") and posixpath.join(posixpath.dirname(self.flag(ADMISSION)), entry["path"])
        settings = entry.get("configuration") or self._document(path or "")
        exempt = [
            (settings.get("exemptions") or {}).get(key) or () for key in ("namespaces", "runtimeClasses", "usernames")
        ]
        return Admission(True, (settings.get("defaults") or {}).get("enforce") or LEVELS[0], *exempt)

    @property
    def audit_rules(self) -> Sequence[Mapping[str, Any]]:
        return self._document(self.flag(AUDIT)).get("rules") or ()


def audit_level(rules: Sequence[Mapping[str, Any]], verb: str, group: str, resource: str) -> str:
    """For a person and a namespace that no rule names. The first rule that matches decides."""
    name, __, part = resource.partition("/")
    forms = {"*", resource, f"{name}/*", *([f"*/{part}"] if part else [])}

    def covers(entry: Mapping[str, Any]) -> bool:
        is_group = (entry.get("group") or "") == group and not entry.get("resourceNames")
        return is_group and bool(forms & set(entry.get("resources") or forms))

    for rule in rules:
        if any(rule.get(key) for key in ("users", "namespaces", "nonResourceURLs")):
            continue
        is_for_all = "system:authenticated" in (rule.get("userGroups") or ["system:authenticated"])
        is_covered = not rule.get("resources") or any(map(covers, rule["resources"]))
        if is_for_all and is_covered and verb in (rule.get("verbs") or [verb]):
            return str(rule.get("level"))
    return "None"
