"""With a proxy in the environment, a node still reaches its own cluster directly. Here the proxy is a closed port."""

import pytest
import yaml
from ansible_collections.sprayguard.core.plugins.module_utils._kube.kubectl import Kubectl
from ansible_collections.sprayguard.core.plugins.module_utils._query import source

from tests.support.controller import LOCAL
from tests.support.kube_plays import run_tasks
from tests.support.network import free_port
from tests.support.paths import TOOLS


@pytest.fixture
def config(api):
    """kubectl never sends a request for 127.0.0.1 to a proxy, and this address leads there too."""
    config = api.kubeconfig(server=f"https://0.0.0.0:{api.port}")
    config["clusters"][0]["cluster"]["tls-server-name"] = "localhost"
    return config


@pytest.mark.parametrize("name", ["https_proxy", "HTTPS_PROXY"])
def test_our_own_calls_pass_it_by(config, monkeypatch, name):
    monkeypatch.setenv(name, f"http://127.0.0.1:{free_port()}")
    monkeypatch.setenv("no_proxy", "example.org")
    assert Kubectl(str(TOOLS / "kubectl"), config, timeout=60).raw("/readyz") == "ok"


def test_an_operators_tasks_use_it_except_for_the_nodes_own_cluster(controller, config):
    own, other = (str(controller.write(f"{name}/admin.conf", config)) for name in ("node", "elsewhere"))
    controller.write("node/kubelet.conf", "")
    reading = controller.write("read.yml", [{"sprayguard.core.k8s_query": {"kind": "Namespace"}}])
    client = {"kube_client_kubeconfig": own, "kube_client_tasks": str(reading)}
    tasks = {
        "own": {"sprayguard.core.k8s_query": {"kind": "Namespace", "kubeconfig": own}},
        "other": {"sprayguard.core.k8s_query": {"kind": "Namespace", "kubeconfig": other, "timeout": 5}},
        "client": {"include_role": {"name": "sprayguard.core.kube_client"}, "vars": client},
    }
    proxy = {"https_proxy": f"http://127.0.0.1:{free_port()}"}
    run, results = run_tasks(controller, tasks, env=proxy, host={**LOCAL, "bin_dir": str(TOOLS)})
    assert [results[name].get("failed", False) for name in ("own", "other")] == [False, True]
    assert "ignored=1" in run.output


@pytest.mark.parametrize(
    ("server", "listed", "expected"),
    [
        ("https://api.corp:8443", "", "api.corp"),
        ("https://[2001:db8::1]:6443", "mine", "mine,2001:db8::1"),
        ("https://192.0.2.1", "*", None),
    ],
)
def test_the_operators_own_exceptions_stay(tmp_path, server, listed, expected):
    (tmp_path / "kubelet.conf").write_text(yaml.safe_dump({"clusters": [{"cluster": {"server": server}}]}))
    assert source.proxy_exceptions([f"{tmp_path}/admin.conf"], {"no_proxy": listed}).get("NO_PROXY") == expected
