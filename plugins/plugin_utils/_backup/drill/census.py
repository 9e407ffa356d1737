"""Reads every object of the drill's API server, and counts them by kind."""

from __future__ import annotations

import contextlib
import http.client
import json
import ssl
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

from ansible_collections.sprayguard.core.plugins.module_utils._host.errors import NodeError

PAGE = 100
# The server decrypts and decodes each object, and sends its metadata alone.
METADATA = "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1"
NOT_STORED = ("/api/v1/componentstatuses", "/apis/events.k8s.io/v1/events")  # the second is a view of /api/v1/events


@dataclass(frozen=True)
class Api:
    port: int
    certificate: Path
    token: str = field(repr=False)
    timeout: int

    def get(self, path: str, accept: str = "*/*") -> bytes:
        try:
            context = ssl.create_default_context(cafile=self.certificate)
            context.verify_flags &= ~ssl.VERIFY_X509_STRICT
            connection = http.client.HTTPSConnection("127.0.0.1", self.port, timeout=self.timeout, context=context)
            with contextlib.closing(connection):
                connection.request("GET", path, headers={"Authorization": f"Bearer {self.token}", "Accept": accept})
                answer = connection.getresponse()
                body = answer.read()
        except (OSError, http.client.HTTPException) as error:
            raise NodeError(str(error)) from None
        if answer.status != http.HTTPStatus.OK:
            lines = [line for line in body.decode(errors="replace").splitlines() if not line.startswith("[+]")]
            cause = json.loads(body)["message"] if body.startswith(b"{") else "; ".join(lines)
            raise NodeError(cause[:400])
        return body

    def pages(self, path: str, accept: str = "application/json") -> Iterator[list[Any]]:
        query: dict[str, Any] = {"limit": PAGE}
        while query.get("continue") != "":
            page = json.loads(self.get(f"{path}?{urlencode(query)}", accept))
            yield page["items"] or []
            query["continue"] = page["metadata"].get("continue", "")

    def count(self, path: str) -> int:
        return sum(map(len, self.pages(path, METADATA)))


def _kinds(api: Api) -> dict[str, str]:
    """Each one's path. An aggregated API keeps its objects elsewhere, and has no server here."""
    found: dict[str, str] = {}
    for page in api.pages("/apis/apiextensions.k8s.io/v1/customresourcedefinitions"):
        for spec in (item["spec"] for item in page):
            # The stored version needs no conversion by a webhook.
            served = sorted((item for item in spec["versions"] if item["served"]), key=lambda item: not item["storage"])
            for version in served[:1]:
                path = f"/apis/{spec['group']}/{version['name']}/{spec['names']['plural']}"
                found[f"{spec['names']['kind']}.{spec['group']}"] = path
    services = [item["spec"] for page in api.pages("/apis/apiregistration.k8s.io/v1/apiservices") for item in page]
    groups = {spec.get("group", "") for spec in services if spec.get("service")}
    paths = [("", "/api/v1")]
    for group in json.loads(api.get("/apis", "application/json"))["groups"]:
        if group["name"] not in groups:
            paths += [(f".{group['name']}", f"/apis/{version['groupVersion']}") for version in group["versions"]]
    for suffix, path in paths:
        for resource in json.loads(api.get(path, "application/json"))["resources"]:
            if "list" in resource["verbs"] and f"{path}/{resource['name']}" not in NOT_STORED:
                found.setdefault(resource["kind"] + suffix, f"{path}/{resource['name']}")
    return found


def take(api: Api) -> dict[str, Any]:
    objects, unread = {}, {}
    for kind, path in sorted(_kinds(api).items()):
        try:
            objects[kind] = api.count(path)
        except NodeError as error:
            unread[kind] = str(error)
    return {"objects": {kind: count for kind, count in objects.items() if count}, "unread": unread}
