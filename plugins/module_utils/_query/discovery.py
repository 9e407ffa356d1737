"""Finds the URL of a kind. Nothing is cached, so a first query and a later one behave alike."""

from __future__ import annotations

import contextlib
import re
from dataclasses import dataclass
from typing import Any, Iterator
from urllib.parse import quote

from ansible_collections.sprayguard.core.plugins.module_utils._kube.kubectl import Cause, Kubectl, KubectlError


@dataclass(frozen=True)
class Resource:
    api_version: str
    kind: str
    plural: str
    namespaced: bool

    def path(self, namespace: str | None = None, name: str | None = None) -> str:
        scope = ["namespaces", namespace] if self.namespaced and namespace else []
        segments = [*scope, self.plural, *([name] if name else [])]
        return "/".join([_root(self.api_version), *map(_segment, segments)])


def discover(kubectl: Kubectl, api_version: str, kind: str) -> Resource:
    """Take a kind, plural, singular or short name. A version without a group is sought in every group."""
    if not re.fullmatch(r"([a-z0-9][a-z0-9.-]*/)?[a-z0-9][a-z0-9-]*", api_version):
        raise KubectlError(Cause.UNKNOWN_KIND, f"api_version {api_version!r} is not like v1 or apps/v1")
    if api_version == "v1" or "/" in api_version:
        found = _find(kubectl, api_version, kind)
        if found:
            return found
    if "/" in api_version:
        raise KubectlError(Cause.UNKNOWN_KIND, f"{api_version} has no {kind!r}")
    return _search(kubectl, api_version, kind)


@contextlib.contextmanager
def blaming_aggregation(kubectl: Kubectl, api_version: str) -> Iterator[None]:
    """Tell a 503 for a group that another server provides from a 503 of the API server or a proxy."""
    try:
        yield
    except KubectlError as error:
        backend = _backend(kubectl, api_version) if error.status == 503 and "/" in api_version else None
        if backend:
            raise KubectlError(Cause.AGGREGATED_API_DOWN, f"{api_version} answers 503; {backend}", 503) from None
        raise


def _search(kubectl: Kubectl, version: str, kind: str) -> Resource:
    matches, down = [], []
    for candidate in (served for served in _group_versions(kubectl) if served.endswith(f"/{version}")):
        try:
            found = _find(kubectl, candidate, kind)
        except KubectlError as error:
            if error.cause is not Cause.AGGREGATED_API_DOWN:
                raise
            down.append(error)
            continue
        if found and re.fullmatch(r"[^.]+|.*\.k8s\.io", candidate.split("/")[0]):
            return found  # Kubernetes' own groups are listed first, and win
        matches += [found] if found else []
    if len(matches) == 1:
        return matches[0]
    if matches:
        choices = " and ".join(match.api_version for match in matches)
        raise KubectlError(Cause.UNKNOWN_KIND, f"{kind!r} is ambiguous: it is in {choices}")
    raise down[0] if down else KubectlError(Cause.UNKNOWN_KIND, f"no API group has {kind!r} in version {version}")


def _find(kubectl: Kubectl, api_version: str, kind: str) -> Resource | None:
    try:
        with blaming_aggregation(kubectl, api_version):
            entries = _expect(kubectl, _root(api_version), "APIResourceList").get("resources") or []
    except KubectlError as error:
        # The API server's 404 for an unknown group is as bare as a proxy's. Only its list of groups can tell.
        if error.status != 404 or api_version == "v1":
            raise
        served = _group_versions(kubectl)
        if api_version in served:
            raise
        others = [other for other in served if other.split("/")[0] == api_version.split("/")[0]]
        hint = f", only {', '.join(others)}" if others else ""
        raise KubectlError(Cause.UNKNOWN_KIND, f"it does not serve {api_version}{hint}") from None
    for entry in entries:
        names = [entry["kind"], entry["name"], entry.get("singularName"), *(entry.get("shortNames") or [])]
        if "/" not in entry["name"] and kind.lower() in (name.lower() for name in names if name):
            return Resource(api_version, entry["kind"], entry["name"], entry["namespaced"])
    return None


def _backend(kubectl: Kubectl, api_version: str) -> str | None:
    group, version = api_version.split("/")
    try:
        service = kubectl.get(f"/apis/apiregistration.k8s.io/v1/apiservices/{version}.{group}")
    except KubectlError as error:
        return "the API server itself answers" if error.cause is Cause.FORBIDDEN else None
    target = (service.get("spec") or {}).get("service")
    if not target:
        return None
    reasons = "".join(f" ({item.get('reason')})" for item in (service.get("status") or {}).get("conditions") or [])
    return f"its service is {target.get('namespace')}/{target.get('name')}{reasons}"


def _group_versions(kubectl: Kubectl) -> list[str]:
    groups = _expect(kubectl, "/apis", "APIGroupList").get("groups") or []
    return [version["groupVersion"] for group in groups for version in group["versions"]]


def _expect(kubectl: Kubectl, path: str, kind: str) -> dict[str, Any]:
    document = kubectl.get(path)
    if document["kind"] != kind:
        raise KubectlError(Cause.NOT_THE_API, f"{path} gave a {document['kind']}, not an {kind}")
    return document


def _root(api_version: str) -> str:
    return f"/apis/{api_version}" if "/" in api_version else f"/api/{api_version}"


def _segment(name: str) -> str:
    if name in (".", "..") or "/" in name or "%" in name:
        raise KubectlError(Cause.BAD_REQUEST, f"{name!r} cannot be a name or a namespace")
    return quote(name, safe="")
