"""k8s_query against a real API server, with a fault proxy in front."""

import base64
import contextlib
import io
import json
import os
import secrets
import signal
import socket
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from unittest import mock

import pytest
import yaml
from ansible.module_utils import basic
from ansible.parsing.vault import VaultLib, VaultSecret
from ansible_collections.sprayguard.core.plugins.module_utils._kube import kubectl
from ansible_collections.sprayguard.core.plugins.module_utils._query.redact import HIDDEN
from ansible_collections.sprayguard.core.plugins.modules import k8s_query

from tests.support import pki
from tests.support.apiserver import ApiServer
from tests.support.controller import LOCAL, MITOGEN
from tests.support.fault_proxy import LOGIN_PAGE, FaultProxy, page, status
from tests.support.kube_plays import files_with, run_tasks
from tests.support.paths import TOOLS
from tests.support.query_faults import CASES, NAMED, break_aggregated_api

PASSWORD = base64.b64encode(secrets.token_hex(12).encode()).decode()
MAPS = {"kind": "ConfigMap", "namespace": "shop"}
SECRET = {"kind": "Secret", "namespace": "shop", "name": "database"}
HOST = {**LOCAL, "bin_dir": str(TOOLS)}


@pytest.fixture(scope="module")
def api(tmp_path_factory):
    """Our own, since a broken aggregated API would disturb other tests."""
    with ApiServer(tmp_path_factory.mktemp("api")) as server:
        metadata = [{"name": f"map{n}", "namespace": "shop", "labels": {"odd": str(n % 2)}} for n in range(5)]
        items = [
            {"kind": "Namespace", "metadata": {"name": "shop"}},
            *({"kind": "ConfigMap", "metadata": each, "data": {"text": "{{ 6 * 7 }}"}} for each in metadata),
            {"kind": "Secret", "metadata": {"name": "database", "namespace": "shop"}, "data": {"password": PASSWORD}},
        ]
        manifest = yaml.safe_dump_all({"apiVersion": "v1", **item} for item in items)
        server.kubectl("apply", "--validate=false", "--filename=-", stdin=manifest)
        server.kubectl("create", "deployment", "web", "--namespace=shop", "--image=none")
        break_aggregated_api(server)
        yield server


@pytest.fixture
def proxy(api, tmp_path):
    with contextlib.closing(FaultProxy(api, tmp_path / "proxy")) as started:
        yield started


@pytest.fixture
def query(api, proxy, monkeypatch):
    """The module's main(), in this process."""
    monkeypatch.setattr(kubectl, "_FIRST_PAUSE", 0.01)

    def call(**arguments):
        defaults = {"kubeconfig": api.kubeconfig(server=proxy.url), "bin_dir": str(TOOLS), "_ansible_no_log": True}
        encoded = json.dumps({"ANSIBLE_MODULE_ARGS": {**defaults, **arguments}}).encode()
        output = io.StringIO()
        with mock.patch.object(basic, "_ANSIBLE_ARGS", encoded), contextlib.redirect_stdout(output):  # noqa: SIM117
            with pytest.raises(SystemExit):
                k8s_query.main()
        return json.loads(output.getvalue())

    return call


def names(result):
    assert not result.get("failed"), result["msg"]
    return [item["metadata"]["name"] for item in result["resources"]]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.title)
def test_each_fault_fails_with_its_own_cause(api, proxy, query, case):
    proxy.arm(case.fault)
    timeout, start = 4 if case.fault == "silent" else 30, time.monotonic()
    result = query(kubeconfig=case.kubeconfig(api, proxy.url), timeout=timeout, **case.arguments)
    assert (result["failed"], result["cause"]) == (True, case.cause), result["msg"]
    assert proxy.url in result["msg"]
    assert "resources" not in result
    assert time.monotonic() - start < timeout + 5


@pytest.mark.parametrize(
    ("fault", "arguments"),
    [
        (page(404, {"message": "no route"}, where="/default"), NAMED),
        (status(404, "NotFound", where="/default"), NAMED),
        (page(404, where="/configmaps"), MAPS),
        (page(400, where="/configmaps"), {**MAPS, "label_selectors": ["odd=1"]}),
        (page(404, where="/apis/apps"), {"kind": "Deployment", "api_version": "apps/v1"}),
        (page(200, LOGIN_PAGE, where="/configmaps"), MAPS),
        (page(200, "", where="/configmaps"), MAPS),
        (page(200, {"items": []}, where="/configmaps"), MAPS),
        (page(200, {"kind": "Login"}, where="/default"), NAMED),
    ],
)
def test_a_proxy_that_answers_only_some_paths_is_not_taken_for_the_api(proxy, query, fault, arguments):
    proxy.arm(fault)
    assert query(**arguments)["cause"] == "not_the_api"


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ({**MAPS, "name": "absent"}, []),
        ({**MAPS, "namespace": "absent", "name": "map1"}, []),
        ({**MAPS, "label_selectors": ["odd=7"]}, []),
        ({**MAPS, "label_selectors": ["odd in (1, 2)"], "field_selectors": ["metadata.name!=map1"]}, ["map3"]),
        ({"kind": "cm", "name": "map2"}, ["map2"]),
        ({"kind": "namespaces", "name": "shop", "namespace": "ignored"}, ["shop"]),
        ({"kind": "deployment", "api": "apps/v1"}, ["web"]),
        ({"kind": "Deployment"}, ["web"]),
        ({"kind": "ClusterRole", "version": "rbac.authorization.k8s.io/v1", "name": "system:node"}, ["system:node"]),
        ({**MAPS, "name": "absent", "wait": True, "expected_count": 0}, []),
    ],
)
def test_answers(query, arguments, expected):
    assert names(query(**arguments)) == expected


@pytest.mark.parametrize(
    ("arguments", "cause", "words"),
    [
        ({**MAPS, "expected_count": 4}, "wrong_count", "found 5, expected 4"),
        ({**MAPS, "min_count": 6}, "wrong_count", "at least 6"),
        ({**MAPS, "field_selectors": ["colour=red"]}, "bad_selector", "colour"),
        ({**MAPS, "name": "../secrets"}, "bad_request", "cannot be a name"),
        ({**MAPS, "timeout": 0}, "bad_request", "timeout"),
        ({**MAPS, "context": "other"}, "bad_kubeconfig", "other"),
        ({**MAPS, "kubeconfig": ""}, "bad_request", "kubeconfig"),
        ({"kind": "Deployment", "api_version": "apps/v9"}, "unknown_kind", "only apps/v1"),
        ({"kind": "Widget", "api_version": "apps/v1"}, "unknown_kind", "Widget"),
        ({"kind": "Deployment", "api_version": "apps/v1", "wait": True, "timeout": 5}, "wait_expired", "shop/web"),
    ],
)
def test_refusals(query, arguments, cause, words):
    result = query(**arguments)
    assert result["cause"] == cause
    assert words in result["msg"]


def test_passing_faults_get_three_tries_and_lasting_ones_get_one(proxy, query):
    proxy.arm(page(503, times=2))
    assert len(names(query(**MAPS))) == 5
    for fault, tries in ((page(503), 3), (page(403), 1)):
        proxy.arm(fault).requests.clear()
        assert query(**MAPS)["failed"]
        assert len(proxy.requests) == tries


def test_long_lists_are_paged_and_read_anew_when_the_token_expires(proxy, query, monkeypatch):
    monkeypatch.setattr(kubectl, "PAGE_SIZE", 2)
    proxy.arm(status(410, "Expired", where="continue=", times=1))
    assert names(query(**MAPS)) == [f"map{n}" for n in range(5)]
    assert sum("continue=" in path for path in proxy.requests) == 3
    proxy.arm(status(410, "Expired", where="continue="))
    assert query(**MAPS)["cause"] == "gone"


def test_a_wait_outlasts_an_outage_and_sees_the_condition_arrive(api, proxy, query):
    def become_available():
        while len(proxy.requests) < 7:
            time.sleep(0.05)
        patch = json.dumps({"status": {"conditions": [{"type": "Available", "status": "True"}]}})
        api.kubectl("patch", "deployment/web", "-nshop", "--subresource=status", "--type=merge", "-p", patch)

    proxy.arm(page(502, times=4))
    with ThreadPoolExecutor() as pool:
        pool.submit(become_available)
        condition = {"type": "Available", "status": "True"}
        result = query(kind="Deployment", api_version="apps/v1", wait=True, wait_sleep=0, wait_condition=condition)
    assert result["resources"][0]["status"]["conditions"][0]["type"] == "Available"


def test_it_never_falls_back(api, query, tmp_path, monkeypatch):
    """The listener stands where KUBERNETES_MASTER moves kubectl's localhost:8080, and where a pod's server would be."""
    no_server = api.kubeconfig()
    del no_server["clusters"][0]["cluster"]["server"]
    with socket.create_server(("127.0.0.1", 0)) as trap:
        port = str(trap.getsockname()[1])
        monkeypatch.setenv("KUBERNETES_MASTER", f"http://127.0.0.1:{port}")
        monkeypatch.setenv("KUBERNETES_SERVICE_HOST", "127.0.0.1")
        monkeypatch.setenv("KUBERNETES_SERVICE_PORT", port)
        monkeypatch.setenv("KUBECONFIG", str(api.admin_conf))
        for config in ({}, {**api.kubeconfig(), "current-context": ""}, no_server, str(tmp_path / "absent")):
            assert query(**MAPS, kubeconfig=config)["cause"] == "bad_kubeconfig"
            with pytest.raises(kubectl.KubectlError) as raised:
                kubectl.Kubectl(str(TOOLS / "kubectl"), config, timeout=10).raw("/readyz")
            assert raised.value.cause is kubectl.Cause.KUBECONFIG
        trap.setblocking(False)
        with pytest.raises(BlockingIOError):
            trap.accept()


def test_the_environment_counts_only_without_a_kubeconfig(api, proxy, query, monkeypatch):
    monkeypatch.setenv("K8S_AUTH_KUBECONFIG", str(api.admin_conf))
    assert query(**NAMED, kubeconfig=None)["server"] == api.url
    monkeypatch.setenv("K8S_AUTH_HOST", api.url)
    assert query(**NAMED)["server"] == proxy.url
    assert "K8S_AUTH_HOST" in query(**NAMED, kubeconfig=None)["msg"]


def test_the_deadline_ends_a_credential_plugin_that_hangs(api, query):
    config = api.kubeconfig()
    plugin = {"apiVersion": "client.authentication.k8s.io/v1", "interactiveMode": "Never"}
    config["users"][0]["user"] = {"exec": {**plugin, "command": "sleep", "args": ["600"]}}
    assert query(**MAPS, kubeconfig=config, timeout=3)["cause"] == "silent"
    config["users"][0]["user"] = {"exec": {**plugin, "command": "false"}}
    assert query(**MAPS, kubeconfig=config)["cause"] == "exec_plugin"


@pytest.mark.parametrize("strategy", [{}, MITOGEN], ids=["linear", "mitogen"])
def test_in_a_plain_playbook(api, proxy, controller, strategy):
    def task(kubeconfig=str(api.admin_conf), **arguments):
        return {"sprayguard.core.k8s_query": {"kubeconfig": kubeconfig, **arguments}}

    visitor = controller.write("visitor.conf", api.kubeconfig(pki.issue("visitor", api.ca)))
    vault_key = secrets.token_hex(8)
    vault = VaultLib([("default", VaultSecret(vault_key.encode()))])
    controller.write("files/vaulted.conf", vault.encrypt(api.admin_conf.read_text()).decode())
    proxy.arm(page(404))
    tasks = {
        "inline": task(api.kubeconfig(), **MAPS),
        "vaulted": task("vaulted.conf", **MAPS),
        "another identity": {**task(None, **MAPS), "environment": {"KUBECONFIG": str(visitor)}},
        "proxy": task(api.kubeconfig(server=proxy.url), **MAPS),
        "hidden": task(**SECRET),
        "asked": {**task(**SECRET, secret_values=True), "loop": [1]},
        "no_log": {**task(**SECRET), "no_log": True},
        "asked in vain": task(str(visitor), **SECRET, secret_values=True),
    }
    password_file = controller.write("vault-key", vault_key)
    flags = ["--check", "-vvvv", "--vault-password-file", password_file]
    run, results = run_tasks(controller, tasks, *flags, env=strategy, host=HOST)

    listed = json.loads(api.kubectl("get", "configmaps", "-nshop", "-ojson", "--show-managed-fields"))["items"]
    assert results["inline"]["resources"] == results["vaulted"]["resources"] == listed
    assert results["another identity"]["cause"] == "forbidden"
    assert results["proxy"]["msg"].startswith("On node1: The answer is not the Kubernetes API's")
    assert results["hidden"]["resources"][0]["data"] == {"password": HIDDEN}
    assert results["asked"]["results"][0]["resources"][0]["data"] == {"password": PASSWORD}
    assert results["no_log"]["resources"][0]["data"] == {"password": PASSWORD}
    assert 'cannot get resource \\"secrets' in run.output
    assert PASSWORD not in run.output
    assert api.kubeconfig()["users"][0]["user"]["client-key-data"] not in run.output
    assert files_with("PRIVATE KEY", controller.home, controller.tmp) == []
    assert not (controller.home / ".kube").exists()


def test_resources_equal_those_of_k8s_info(api, controller):
    hidden = ["metadata.managedFields", "spec.template.spec.containers[0].image", "metadata.labels[app]"]
    arguments = {"kubeconfig": str(api.admin_conf), "kind": "deploy", "api_version": "apps/v1", "hidden_fields": hidden}
    tasks = {module: {module: arguments} for module in ("kubernetes.core.k8s_info", "sprayguard.core.k8s_query")}
    theirs, ours = run_tasks(controller, tasks, host=HOST)[1].values()
    assert names(ours) == ["web"]
    assert ours["resources"] == theirs["resources"]


def test_a_killed_run_leaves_no_credential(api, proxy, controller):
    proxy.arm("silent")
    config = api.kubeconfig(server=proxy.url)
    task = {"sprayguard.core.k8s_query": {"kubeconfig": config, "timeout": 8, **MAPS}}
    inventory = controller.write("hosts.yml", {"all": {"hosts": {"node1": HOST}}})
    with controller.start([{"hosts": "all", "gather_facts": False, "tasks": [task]}], "-i", inventory) as process:
        while not proxy.connections and process.poll() is None:
            time.sleep(0.05)
        # What is on disk in mid-request is what any kill would leave.
        key = config["users"][0]["user"]["client-key-data"]
        found = [files_with(text, controller.home, controller.tmp) for text in (key, "PRIVATE KEY")]
        os.kill(process.pid, signal.SIGKILL)
        proxy.arm("refused")
    assert proxy.connections
    assert found == [[], []]


def test_kubectl_is_found_beside_the_interpreter_and_off_the_path(tmp_path, monkeypatch):
    for folder in ("venv", "bin_dir"):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "kubectl").symlink_to(TOOLS / "kubectl")
    monkeypatch.setattr(sys, "executable", str(tmp_path / "venv" / "python"))
    assert kubectl.find_kubectl(None, str(tmp_path)) == str(tmp_path / "venv" / "kubectl")
    assert kubectl.find_kubectl(str(tmp_path / "bin_dir")) == str(tmp_path / "bin_dir" / "kubectl")


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"wait": True, "wait_condition": {"status": {"phase": "Bound"}}}, "needs a type"),
        ({"wait": True, "wait_condition": {"status": True}}, "needs a type"),
        ({"wait": True, "wait_condition": {"reason": "Done"}}, "needs a type"),
        ({"wait": True, "wait_condition": {"type": "Ready", "status": {"phase": "Bound"}}}, "true, false or Unknown"),
        ({"wait_condition": {"type": "Ready"}}, "needs wait: true"),
    ],
)
def test_a_condition_that_cannot_be_used_is_an_error(proxy, query, arguments, words):
    result = query(**MAPS, **arguments)
    assert (result["cause"], words in result["msg"], proxy.requests) == ("bad_request", True, [])


def test_an_empty_condition_is_none_and_a_name_must_match_the_selectors(query):
    assert names(query(**MAPS, name="map1", wait=True, wait_condition={}, label_selectors=["odd=1"])) == ["map1"]
    assert names(query(**MAPS, name="map1", label_selectors=["odd=0"])) == []


def test_a_kubeconfigs_text_in_the_place_of_its_path_is_never_quoted(api, controller):
    config, token = api.kubeconfig(), secrets.token_hex(8)
    config["users"][0]["user"]["token"] = token
    texts = {"yaml": yaml.safe_dump(config), "json": " " + json.dumps(config)}
    texts["base64"] = base64.b64encode(texts["yaml"].encode()).decode()
    tasks = {}
    for module, options in {"sprayguard.core.k8s_query": MAPS, "sprayguard.core.kube_client_open": {}}.items():
        tasks |= {f"{module} {form}": {module: {**options, "kubeconfig": f"{{{{ texts.{form} }}}}"}} for form in texts}
        tasks[f"{module} environment"] = {module: options, "environment": {"KUBECONFIG": "{{ texts.yaml }}"}}
    run, results = run_tasks(controller, tasks, host={**HOST, "texts": texts})
    assert [name for name, result in results.items() if "holds a file's content" not in result["msg"]] == []
    for secret in (token, config["users"][0]["user"]["client-key-data"][70:100], texts["base64"][70:100]):
        assert secret not in run.output + json.dumps(results)
