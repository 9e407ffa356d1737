"""The API's objects that hold a CA or a token: those that a rotation brings up to date, and those it can only name."""

from __future__ import annotations

import base64
import json
from dataclasses import dataclass
from typing import Any, Iterator, Mapping, Sequence

from ansible_collections.sprayguard.core.plugins.module_utils._host.errors import NodeError
from ansible_collections.sprayguard.core.plugins.module_utils._host.waiting import persist
from ansible_collections.sprayguard.core.plugins.module_utils._kube.kubectl import Cause, Kubectl, KubectlError
from ansible_collections.sprayguard.core.plugins.module_utils._pki import pem
from ansible_collections.sprayguard.core.plugins.module_utils._trust import tokens
from ansible_collections.sprayguard.core.plugins.module_utils._trust.model import (
    CLIENTS,
    CLUSTER,
    TOKENS,
    Record,
    depends_on,
)

ROOT_CA, LEGACY = "kube-root-ca.crt", "kubernetes.io/service-account-token"
# Nothing refreshes the first, and the API servers only ever add to the second.
_OURS = {"cluster-info": "kube-public", "extension-apiserver-authentication": "kube-system"}
_WITH_BUNDLES = {
    "APIService": "/apis/apiregistration.k8s.io/v1/apiservices",
    "MutatingWebhookConfiguration": "/apis/admissionregistration.k8s.io/v1/mutatingwebhookconfigurations",
    "ValidatingWebhookConfiguration": "/apis/admissionregistration.k8s.io/v1/validatingwebhookconfigurations",
}


def name_of(item: Mapping[str, Any]) -> str:
    return "/".join(item["metadata"][key] for key in ("namespace", "name") if key in item["metadata"])


@dataclass
class Objects:
    """Each request gets the whole timeout of `admin`."""

    admin: Kubectl
    patience: float = 0

    def items(self, path: str, **query: str) -> list[dict[str, Any]]:
        return self.admin.afresh().items(path, **query)

    def find(self, path: str) -> dict[str, Any] | None:
        try:
            return self.admin.afresh().get(path)
        except KubectlError as error:
            if error.cause is Cause.NOT_FOUND:
                return None
            raise

    def send(self, verb: str, path: str, body: Mapping[str, Any]) -> dict[str, Any]:
        command = verb, f"--raw={path}", "--filename=-", "--validate=false"
        return dict(json.loads(self.admin.afresh().run(*command, stdin=json.dumps(body), attempts=1)))

    def delete(self, path: str) -> None:
        if self.find(path):
            self.admin.afresh().run("delete", f"--raw={path}")

    def legacy_secrets(self) -> list[dict[str, Any]]:
        return self.items("/api/v1/secrets", fieldSelector=f"type={LEGACY}")

    def publish(self, record: Record, level: int) -> None:
        """Returns once every pod that starts gets what this level trusts."""
        convert = record.converter(level)

        def is_current(text: str) -> bool:
            return set(pem.blocks(convert(text))) == set(pem.blocks(text))

        def update() -> None:
            for name, namespace in _OURS.items():
                path = f"/api/v1/namespaces/{namespace}/configmaps/{name}"
                data = (found := self.find(path) or {}).get("data") or {}
                if not all(map(is_current, data.values())):
                    self.send("replace", path, {**found, "data": {key: convert(text) for key, text in data.items()}})

        def require_copied() -> None:
            maps = self.items("/api/v1/configmaps", fieldSelector=f"metadata.name={ROOT_CA}")
            late = [item for item in maps if not is_current(item.get("data", {}).get("ca.crt", ""))]
            late += [
                item for item in self.legacy_secrets() if not is_current(_decoded(item.get("data", {}).get("ca.crt")))
            ]
            if late:
                raise NodeError(f"kube-controller-manager has not updated {name_of(late[0])}. Check that it runs")

        persist(update, self.patience)
        if CLUSTER in record.authorities:
            persist(require_copied, self.patience)
        if record.dropped(level):  # the CAs' keys, for a control plane that joins; Kubespray uploads them anew
            self.delete("/api/v1/namespaces/kube-system/secrets/kubeadm-certs")

    def renew_legacy_tokens(self, record: Record, level: int) -> None:
        """The controller manager fills in a token that is missing."""
        authority = record.authorities[TOKENS]
        wanted = tokens.key_id(authority.new if level >= CLIENTS else authority.old[0])

        def renew() -> None:
            data = {name_of(item): (item, item.get("data") or {}) for item in self.legacy_secrets()}
            late = [
                name for name, (__, held) in data.items() if tokens.signer_of(_decoded(held.get("token"))) != wanted
            ]
            for item, held in map(data.__getitem__, late):
                if held.pop("token", None):
                    path = "/api/v1/namespaces/{namespace}/secrets/{name}".format(**item["metadata"])
                    self.send("replace", path, item)
            if late:
                raise NodeError(f"kube-controller-manager has put no new token into {late[0]}. Check that it runs")

        persist(renew, self.patience)

    def dependents(self, anchors: Sequence[pem.Block]) -> Iterator[str]:
        """The objects that hold one of these CAs, or a certificate under one, and that nothing here will change."""
        lists = {"ConfigMap": "/api/v1/configmaps", "Secret": "/api/v1/secrets", **_WITH_BUNDLES}
        for kind, path in lists.items():
            for item in self.items(path):
                name = item["metadata"]["name"]
                if (
                    name == ROOT_CA
                    or item.get("type") == LEGACY
                    or _OURS.get(name, "") == item["metadata"].get("namespace")
                ):
                    continue
                texts = list((item.get("data") or {}).values())
                texts += [hook["clientConfig"].get("caBundle") for hook in item.get("webhooks") or ()]
                texts.append(item.get("spec", {}).get("caBundle"))
                found = pem.blocks("\n".join(text or "" if kind == "ConfigMap" else _decoded(text) for text in texts))
                if any(depends_on(block, anchors) for block in found):
                    yield f"the {kind} {name_of(item)}"


def _decoded(value: str | None) -> str:
    return base64.b64decode(value or "").decode(errors="replace")
