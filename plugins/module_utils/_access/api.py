"""The objects that hold people's access: one record, the role bindings, and for a moment their certificate requests."""

from __future__ import annotations

import base64
import json
import secrets
from dataclasses import dataclass
from http.client import CONFLICT
from typing import Any, Iterable, Mapping, Sequence
from urllib.parse import quote

from ansible_collections.sprayguard.core.plugins.module_utils._host.errors import NodeError
from ansible_collections.sprayguard.core.plugins.module_utils._host.waiting import persist
from ansible_collections.sprayguard.core.plugins.module_utils._kube.kubectl import Cause, Kubectl, KubectlError

RECORD = "sprayguard-access"  # a ConfigMap in kube-system
LABELS = {"app.kubernetes.io/managed-by": "sprayguard", "app.kubernetes.io/component": "access"}
RBAC = "rbac.authorization.k8s.io"
_RECORDS = "/api/v1/namespaces/kube-system/configmaps"
_REQUESTS = "/apis/certificates.k8s.io/v1/certificatesigningrequests"


@dataclass(frozen=True)
class Binding:
    name: str
    namespace: str  # none for the whole cluster
    role: str
    subjects: Sequence[Sequence[str]]  # each one's kind and name

    @property
    def collection(self) -> str:
        place = f"namespaces/{self.namespace}/rolebindings" if self.namespace else "clusterrolebindings"
        return f"/apis/{RBAC}/v1/{place}"

    def manifest(self) -> dict[str, Any]:
        return {
            "metadata": {"name": self.name, "labels": LABELS},
            "roleRef": {"apiGroup": RBAC, "kind": "ClusterRole", "name": self.role},
            "subjects": [{"apiGroup": RBAC, "kind": kind, "name": name} for kind, name in self.subjects],
        }


@dataclass
class AccessApi:
    """Each request gets the whole timeout of `admin`."""

    admin: Kubectl

    def observe(self) -> dict[str, Any]:
        bindings: dict[str, list[dict[str, Any]]] = {"ours": [], "others": []}
        for kind in ("clusterrolebindings", "rolebindings"):
            for item in self._items(f"/apis/{RBAC}/v1/{kind}"):
                metadata = item["metadata"]
                subjects = [[subject["kind"], subject["name"]] for subject in item.get("subjects") or []]
                is_ours = LABELS.items() <= metadata.get("labels", {}).items()
                if is_ours or any(kind != "ServiceAccount" for kind, __ in subjects):
                    found = Binding(metadata["name"], metadata.get("namespace", ""), item["roleRef"]["name"], subjects)
                    bindings["ours" if is_ours else "others"].append(vars(found))
        return {
            **bindings,
            **self._record(),
            "roles": [item["metadata"]["name"] for item in self._items(f"/apis/{RBAC}/v1/clusterroles")],
            "namespaces": [item["metadata"]["name"] for item in self._items("/api/v1/namespaces")],
        }

    def store(self, record: str, revision: str) -> str:
        """Fails if another run has stored one since `revision`. Returns the new revision."""
        metadata = {"name": RECORD, "labels": LABELS, "resourceVersion": revision}
        body = {"metadata": metadata, "data": {"access.json": record}}
        verb, path = ("replace", f"{_RECORDS}/{RECORD}") if revision else ("create", _RECORDS)
        try:
            return str(self._send(verb, path, body)["metadata"]["resourceVersion"])
        except KubectlError as error:
            if error.status == CONFLICT:
                raise NodeError("another run has changed the access meanwhile. Let it end") from None
            raise

    def bind(self, binding: Binding) -> None:
        self._send("create", binding.collection, binding.manifest())

    def unbind(self, binding: Binding) -> None:
        self._delete(f"{binding.collection}/{quote(binding.name)}")

    def sign(self, requests: Sequence[Mapping[str, Any]], patience: float) -> list[str]:
        """A certificate for each request's `pem`, valid for its `seconds`. The controller manager signs them."""
        names: list[str] = []
        signed: dict[str, str] = {}

        def collect() -> None:
            listed = self._items(_REQUESTS, labelSelector=",".join(map("=".join, LABELS.items())))
            signed.update((item["metadata"]["name"], item["status"].get("certificate", "")) for item in listed)
            if not all(map(signed.get, names)):
                raise NodeError(
                    f"kube-controller-manager signed no certificate within {patience:.0f} s. Check that it runs, and "
                    "that it has the CA's key, which it lacks with kube_external_ca_mode"
                )

        try:
            for request in requests:
                spec = {
                    "request": base64.b64encode(request["pem"].encode()).decode(),
                    "signerName": "kubernetes.io/kube-apiserver-client",
                    "expirationSeconds": request["seconds"],
                    "usages": ["digital signature", "client auth"],
                }
                metadata = {"generateName": f"{RECORD}-", "labels": LABELS}
                made = self._send("create", _REQUESTS, {"metadata": metadata, "spec": spec})
                names.append(made["metadata"]["name"])
                made["status"] = {"conditions": [{"type": "Approved", "status": "True", "reason": "SprayguardAccess"}]}
                self._send("replace", f"{_REQUESTS}/{names[-1]}/approval", made)
            persist(collect, patience)
        finally:
            for name in names:
                self._delete(f"{_REQUESTS}/{name}")
        return [base64.b64decode(signed[name]).decode() for name in names]

    def require_no_rights(self, user: str, group: str, namespaces: Iterable[str]) -> None:
        """Beyond those that everyone has who can sign in."""
        for namespace in namespaces:
            if self._rights(namespace, user, group) - self._rights(namespace, *[secrets.token_hex(8)] * 2):
                raise NodeError(f"the API server still grants {user} rights in the namespace {namespace}")

    def _rights(self, namespace: str, user: str, group: str) -> set[str]:
        path, body = "/apis/authorization.k8s.io/v1/selfsubjectrulesreviews", {"spec": {"namespace": namespace}}
        status = self._send("create", path, body, f"--as={user}", f"--as-group={group}")["status"]
        return {json.dumps(rule, sort_keys=True) for rule in status["resourceRules"] + status["nonResourceRules"]}

    def _record(self) -> dict[str, str]:
        try:
            found = self.admin.afresh().get(f"{_RECORDS}/{RECORD}")
        except KubectlError as error:
            if error.cause is Cause.NOT_FOUND:
                return {"record": "", "revision": ""}
            raise
        return {
            "record": found.get("data", {}).get("access.json", ""),
            "revision": found["metadata"]["resourceVersion"],
        }

    def _items(self, path: str, **query: str) -> list[dict[str, Any]]:
        return self.admin.afresh().items(path, **query)

    def _send(self, verb: str, path: str, body: Mapping[str, Any], *flags: str) -> dict[str, Any]:
        command = verb, f"--raw={path}", "--filename=-", "--validate=false", *flags
        return dict(json.loads(self.admin.afresh().run(*command, stdin=json.dumps(body))))

    def _delete(self, path: str) -> None:
        try:
            self.admin.afresh().run("delete", f"--raw={path}")
        except KubectlError as error:
            if error.cause is not Cause.NOT_FOUND:
                raise
