"""The faults that k8s_query must tell apart, for the quick tests and for the comparison with k8s_info."""

import json
import secrets
from dataclasses import dataclass, field

from tests.support import pki
from tests.support.fault_proxy import LOGIN_PAGE, page

HEALTHY = {"kind": "Namespace"}
NAMED = {"kind": "Namespace", "name": "default"}
BROKEN_API = {
    "apiVersion": "apiregistration.k8s.io/v1",
    "kind": "APIService",
    "metadata": {"name": "v1beta1.metrics.k8s.io"},
    "spec": {
        "group": "metrics.k8s.io",
        "version": "v1beta1",
        "groupPriorityMinimum": 100,
        "versionPriority": 100,
        "service": {"namespace": "kube-system", "name": "absent"},
    },
}


@dataclass
class Case:
    title: str
    cause: str
    fault: object = None
    arguments: dict = field(default_factory=lambda: HEALTHY)
    user: str = "admin"

    def kubeconfig(self, api, server):
        identity = api.admin
        if self.user in ("expired", "powerless"):
            identity = pki.issue("visitor", api.ca, days=-1 if self.user == "expired" else 1)
        config = api.kubeconfig(identity, server)
        if self.user == "stranger":
            config["users"][0]["user"] = {"token": secrets.token_hex(16)}
        return config


CASES = [
    Case("Connection refused", "refused", "refused"),
    Case("Silent socket", "silent", "silent"),
    Case("Connection dropped", "dropped", "dropped"),
    Case("Wrong CA", "wrong_ca", "wrong_ca"),
    Case("Expired server certificate", "expired_certificate", "expired"),
    Case("Expired client certificate", "expired_certificate", user="expired"),
    Case("401", "unauthorized", user="stranger"),
    Case("403", "forbidden", user="powerless"),
    Case("500", "server_error", page(500)),
    Case("A proxy's 503", "server_error", page(503)),
    Case("A proxy's 400", "not_the_api", page(400)),
    Case("A proxy's 404", "not_the_api", page(404)),
    Case("A proxy's 404 for one object", "not_the_api", page(404, where="/default"), NAMED),
    Case("Login page", "not_the_api", page(200, LOGIN_PAGE)),
    Case("Unknown kind", "unknown_kind", arguments={"kind": "Widget", "api_version": "example.com/v1"}),
    Case(
        "Aggregated API down",
        "aggregated_api_down",
        arguments={"kind": "NodeMetrics", "api_version": "metrics.k8s.io/v1beta1"},
    ),
    Case("Bad selector", "bad_selector", arguments={**HEALTHY, "label_selectors": ["a b c"]}),
    Case(
        "Expired wait",
        "wait_expired",
        arguments={"kind": "Namespace", "name": "absent", "wait": True, "wait_timeout": 1, "wait_sleep": 1},
    ),
]


def break_aggregated_api(api):
    api.kubectl("create", "--validate=false", "--filename=-", stdin=json.dumps(BROKEN_API))
    api.kubectl("wait", "--for=condition=Available=false", "apiservice/v1beta1.metrics.k8s.io")
