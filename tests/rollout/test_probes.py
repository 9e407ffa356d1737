"""A manifest's probes, sent to a real API server."""

from urllib.parse import urlsplit

import pytest
from ansible_collections.sprayguard.core.plugins.module_utils._host.errors import NodeError
from ansible_collections.sprayguard.core.plugins.module_utils._kube.probes import require_answers

from tests.support.apiserver import ApiServer


def container(api, **changes):
    get = {"host": "127.0.0.1", "port": "probe-port", "path": "/livez", "scheme": "HTTPS"}
    return {
        "name": "kube-apiserver",
        "ports": [{"name": "probe-port", "containerPort": urlsplit(api.url).port}],
        "readinessProbe": {"httpGet": get | {"path": "/readyz", "port": urlsplit(api.url).port}, "timeoutSeconds": 15},
        "livenessProbe": {"httpGet": get | changes, "timeoutSeconds": 15},
    }


def test_probes_pass_by_a_ports_name_or_number_and_use_no_proxy(api, monkeypatch):
    monkeypatch.setenv("https_proxy", "http://127.0.0.1:1")
    assert require_answers(container(api)) is None


@pytest.mark.parametrize(
    ("changes", "words"),
    [({"path": "/api"}, "gets status 403"), ({"scheme": "HTTP"}, "gets status 400"), ({"port": "other"}, "gets no")],
)
def test_a_probe_that_would_fail_is_named(api, changes, words):
    with pytest.raises(NodeError, match=f"the livenessProbe of kube-apiserver {words}"):
        require_answers(container(api, **changes))


def test_a_probe_that_runs_a_command_is_left_to_the_kubelet(api):
    with pytest.raises(NodeError, match="has not yet judged the startupProbe"):
        require_answers(container(api) | {"startupProbe": {"exec": {"command": ["true"]}}})


def test_a_server_that_is_ready_only_for_its_admin_fails(tmp_path):
    with ApiServer(tmp_path, ["--anonymous-auth=false"]) as api, pytest.raises(NodeError, match="gets status 401"):
        require_answers(container(api))
