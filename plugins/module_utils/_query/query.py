"""Reads objects, and waits for them. An empty list comes only from the API server's own word."""

from __future__ import annotations

import re
import time
from dataclasses import dataclass
from typing import Any, Callable, Dict, List, Sequence

from ansible_collections.sprayguard.core.plugins.module_utils._kube.errors import PASSING
from ansible_collections.sprayguard.core.plugins.module_utils._kube.kubectl import Cause, Kubectl, KubectlError
from ansible_collections.sprayguard.core.plugins.module_utils._query.discovery import (
    Resource,
    blaming_aggregation,
    discover,
)

Objects = List[Dict[str, Any]]

_WORTH_WAITING_OUT = PASSING | {Cause.AGGREGATED_API_DOWN, Cause.GONE}
_SHORTEST_SLEEP = 0.2
_FAIR_POLL = 2.0  # seconds, beyond twice the last poll's, that a poll must have had before it counts as unanswered


@dataclass
class Query:
    kubectl: Kubectl
    api_version: str
    kind: str
    name: str | None = None
    namespace: str | None = None
    label_selectors: Sequence[str] = ()
    field_selectors: Sequence[str] = ()
    _resource: Resource | None = None

    def fetch(self) -> Objects:
        resource = self._resource = self._resource or discover(self.kubectl, self.api_version, self.kind)
        with blaming_aggregation(self.kubectl, resource.api_version):
            fields = list(self.field_selectors)
            if self.name:
                if (self.namespace or not resource.namespaced) and not (self.label_selectors or fields):
                    return self._get(resource)
                fields.append("metadata.name=" + re.sub(r"([\\,=])", r"\\\1", self.name))
            return self._list(resource, ",".join(self.label_selectors), ",".join(fields))

    def _get(self, resource: Resource) -> Objects:
        path = resource.path(self.namespace, self.name)
        try:
            item = self.kubectl.get(path)
        except KubectlError as error:
            if error.cause is Cause.NOT_FOUND:
                return []
            raise
        if item["kind"] != resource.kind:
            raise KubectlError(Cause.NOT_THE_API, f"{path} gave a {item['kind']}, not a {resource.kind}")
        return [item]

    def _list(self, resource: Resource, labels: str, fields: str) -> Objects:
        try:
            items = self.kubectl.items(resource.path(self.namespace), labelSelector=labels, fieldSelector=fields)
        except KubectlError as error:
            if error.status == 400 and error.cause is Cause.BAD_REQUEST and (labels or fields):
                selectors = " and ".join(repr(selector) for selector in (labels, fields) if selector)
                raise KubectlError(Cause.BAD_SELECTOR, f"{selectors}: {error.server_message}", 400) from None
            raise
        return [{"apiVersion": resource.api_version, "kind": resource.kind, **item} for item in items]


def wait_for(
    fetch: Callable[[], Objects], missing: Callable[[Objects], str | None], seconds: float, sleep: float
) -> Objects:
    """Poll until nothing is `missing`, or for `seconds`. `fetch` has a deadline of its own, which may be the same."""
    start = time.monotonic()
    end = start + seconds
    last: KubectlError | None = None
    needed = 0.0
    while True:
        began = time.monotonic()
        try:
            items = fetch()
        except KubectlError as error:
            if error.cause not in _WORTH_WAITING_OUT:
                raise
            cut_short = error.cause is Cause.SILENT and time.monotonic() - began < 2 * needed + _FAIR_POLL
            last = last if last and cut_short else error
        else:
            lack = missing(items)
            if lack is None:
                return items
            needed = time.monotonic() - began
            last = KubectlError(Cause.WAIT_EXPIRED, f"after {time.monotonic() - start:.0f} s, {lack}")
        left = end - time.monotonic()
        if left <= 0:
            raise last
        time.sleep(min(max(sleep, _SHORTEST_SLEEP), left))
