"""Tries the pod network from a control plane, in a namespace that it removes again. It judges nothing."""

from __future__ import annotations

import json
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Any, Callable, Collection, Mapping, Sequence

from ansible_collections.sprayguard.core.plugins.module_utils._kube.kubectl import Kubectl, KubectlError
from ansible_collections.sprayguard.core.plugins.module_utils._rollout.pods import is_ready
from ansible_collections.sprayguard.core.plugins.module_utils._verify import ask_dns
from ansible_collections.sprayguard.core.plugins.module_utils._verify import network_objects as objects

SERVICE = "service.test"
STEPS = 10  # more than there are, so that this many timeouts outlast any run
Faults = Mapping[str, str]


def settle(faults: Callable[[], Faults], seconds: float, times: int = 1) -> Faults:
    """Ask until there is no fault `times` in a row. At the deadline, return the last faults."""
    deadline, clean = time.monotonic() + seconds, 0
    while True:
        found = faults()
        clean = 0 if found else clean + 1
        if clean >= times or (found and time.monotonic() > deadline):
            return found
        time.sleep(0.3)


@dataclass
class Probe:
    kubectl: Callable[[], Kubectl]
    node: str  # this one, where the client runs
    nodes: Sequence[str]
    image: str
    domain: str  # empty if the cluster's DNS is not to be asked
    timeout: int
    policy_timeout: int
    namespace: str = ""
    client: str = ""
    seen: dict[str, Any] = field(default_factory=dict)

    def run(self) -> dict[str, Any]:
        """What failed in each step that was reached: `started`, `probed`, `reached`, `blocked` and `reopened`."""
        try:
            self._remove_stale()
            expires = time.time() + STEPS * self.timeout
            self.namespace = json.loads(self._create(objects.namespace(expires)))["metadata"]["name"]
            self._steps()
        except KubectlError as error:
            self.seen["error"] = str(error)
        finally:
            if self.namespace:
                self._remove()
        return self.seen

    def _steps(self) -> None:
        servers = {f"server-{number}": node for number, node in enumerate(self.nodes)}
        lifetime = STEPS * self.timeout
        pods = [objects.server(name, node, self.image, lifetime) for name, node in servers.items()]
        self._create({"apiVersion": "v1", "kind": "List", "items": [*objects.surroundings(), *pods]})
        addresses = self._started(servers)
        zones = {f"{name}.test": servers[name] for name in addresses}
        service = self.kubectl().get(f"/api/v1/namespaces/{self.namespace}/services/server")["spec"]["clusterIP"]
        targets = {SERVICE: service, **{f"{name}.test": address for name, address in addresses.items()}}
        if not addresses:
            return
        self._create(objects.client(targets, self.node, self.image, lifetime))
        self.client = self._started({"client": self.node}).get("client", "")
        self.seen["probed"] = self._wait_for({name: servers[name] for name in addresses}, is_ready)
        if not self.client:
            return
        if silent := settle(lambda: self._unanswered([objects.OWN_ZONE]), self.timeout):
            self.seen["error"] = f"{self.node} does not reach its own pod at {self.client}: {silent[objects.OWN_ZONE]}"
            return
        faults = settle(lambda: {**self._unanswered(targets), **self._dns_faults(service)}, self.timeout)
        self.seen["reached"] = {zones[zone]: fault for zone, fault in faults.items() if zone in zones}
        self.seen.update(service=faults.get(SERVICE, ""), dns=faults.get("dns", ""))
        self._try_policy({zone: node for zone, node in zones.items() if zone not in faults})

    def _try_policy(self, zones: Mapping[str, str]) -> None:
        """Silence counts only while the client answers for itself, and if it ends with the policy."""

        def still_open() -> Faults:
            silent = self._unanswered([*zones, objects.OWN_ZONE])
            return {zone: "open" for zone in zones if zone not in silent or objects.OWN_ZONE in silent}

        self._set_policy(is_open=False)
        self.seen["blocked"] = {zones[zone]: text for zone, text in settle(still_open, self.policy_timeout, 2).items()}
        self._set_policy(is_open=True)
        closed = settle(lambda: self._unanswered(zones), self.timeout)
        self.seen["reopened"] = {zones[zone]: fault for zone, fault in closed.items()}

    def _started(self, nodes: Mapping[str, str]) -> dict[str, str]:
        """The address of each of these pods that runs."""
        self.seen["started"] = {**self.seen.get("started", {}), **self._wait_for(nodes, _runs)}
        return {name: pod["status"]["podIP"] for name, pod in self._pods().items() if name in nodes and _runs(pod)}

    def _wait_for(self, nodes: Mapping[str, str], condition: Callable[[Mapping[str, Any]], bool]) -> dict[str, str]:
        """By node, why its pod has not come to meet `condition`."""

        def waiting() -> Faults:
            pods = self._pods()
            return {
                name: "it was deleted" if name not in pods else _state(pods[name])
                for name in nodes
                if name not in pods or not condition(pods[name])
            }

        faults = settle(waiting, self.timeout)
        path = f"/api/v1/namespaces/{self.namespace}/events"
        events = self.kubectl().items(path, fieldSelector="type=Warning") if faults else []
        complaints = {event["involvedObject"]["name"]: event.get("message", "") for event in events}
        return {nodes[name]: complaints.get(name) or state for name, state in faults.items()}

    def _pods(self) -> dict[str, dict[str, Any]]:
        pods = self.kubectl().items(f"/api/v1/namespaces/{self.namespace}/pods")
        return {pod["metadata"]["name"]: pod for pod in pods}

    def _unanswered(self, zones: Collection[str]) -> dict[str, str]:
        with ThreadPoolExecutor(len(zones) or 1) as pool:
            answers = pool.map(lambda zone: ask_dns.lookup(self.client, zone, "", 1.5, objects.PORT), zones)
        return {zone: answer["error"] for zone, answer in zip(zones, answers) if "error" in answer}

    def _dns_faults(self, expected: str) -> Faults:
        if not self.domain:
            return {}
        name = f"server.{self.namespace}.svc.{self.domain}"
        answer = ask_dns.lookup(self.client, name, expected, 3, objects.PORT)
        if expected in answer.get("value", []):
            return {}
        return {"dns": answer.get("error") or f"got {', '.join(answer['value']) or 'nothing'}, not {expected}"}

    def _create(self, content: Mapping[str, Any]) -> str:
        command = "create", "--filename=-", "--validate=false", "--output=json", f"--namespace={self.namespace}"
        return self.kubectl().run(*command, stdin=json.dumps(content), attempts=1)

    def _set_policy(self, is_open: bool) -> None:
        path = f"/apis/networking.k8s.io/v1/namespaces/{self.namespace}/networkpolicies/server"
        self.kubectl().run(
            "replace", f"--raw={path}", "--filename=-", stdin=json.dumps(objects.policy("server", is_open))
        )

    def _own_namespaces(self) -> dict[str, str]:
        """When each may be removed by another run."""
        found = self.kubectl().items("/api/v1/namespaces", labelSelector=f"{objects.LABEL}=network")
        metadata = [item["metadata"] for item in found if item["metadata"].get("generateName") == f"{objects.LABEL}-"]
        return {entry["name"]: entry.get("annotations", {}).get(objects.EXPIRES, "") for entry in metadata}

    def _remove_stale(self) -> None:
        """What a killed run left. A younger namespace may be in use."""
        for name, expires in self._own_namespaces().items():
            if expires.isdecimal() and int(expires) < time.time():
                self.kubectl().run("delete", "namespace", name, "--wait=false", "--ignore-not-found")

    def _remove(self) -> None:
        """The pods first: a namespace that still has some takes several times as long to go."""
        path = f"/api/v1/namespaces/{self.namespace}"
        try:
            self.kubectl().run("delete", f"--raw={path}/pods")
            self.kubectl().run("delete", f"--raw={path}")
            if settle(lambda: {"": "left"} if self.namespace in self._own_namespaces() else {}, self.timeout):
                self.seen["left"] = f"{self.namespace} is still terminating"
        except KubectlError as error:
            self.seen["left"] = f"{self.namespace} could not be deleted: {error}"


def _runs(pod: Mapping[str, Any]) -> bool:
    containers = pod["status"].get("containerStatuses", [])
    return "podIP" in pod["status"] and bool(containers) and all("running" in item["state"] for item in containers)


def _state(pod: Mapping[str, Any]) -> str:
    states = [state for item in pod["status"].get("containerStatuses", []) for state in item["state"].values()]
    return str(next((state["reason"] for state in states if "reason" in state), pod["status"]["phase"]))
