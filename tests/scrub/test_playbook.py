"""The scrub, with the real kubeadm and a real API server."""

import shlex
import stat

import pytest
import yaml

from tests.support.apiserver import ApiServer
from tests.support.controller import Controller
from tests.support.keyed_nodes import Cluster
from tests.support.kubeadm import Nodes, create_token, secret_names, upload_certs, write_init_config
from tests.support.network import free_port
from tests.support.paths import KUBESPRAY, ROOT
from tests.support.secrets import join_token


def role(*entries):
    tasks = [{"import_role": {"name": "sprayguard.core.scrub", "tasks_from": entry}} for entry in entries]
    return [{"hosts": "k8s_cluster", "gather_facts": False, "tasks": tasks}]


SCRUB = role("main", "verdict")


@pytest.fixture(scope="module")
def own_api(tmp_path_factory):
    with ApiServer(tmp_path_factory.mktemp("api")) as server:
        yield server


@pytest.fixture
def api(own_api):
    own_api.kubectl("delete", "secrets", "--all", "-n", "kube-system")
    return own_api


@pytest.fixture
def nodes(tmp_path, api):
    return Nodes(tmp_path, api)


def test_only_kubesprays_credentials_go(controller, api, nodes, tmp_path):
    joined, backed_up, by_hand, operators, once_operators = (create_token(api) for _ in range(5))
    other_tools = create_token(api, "--description", "autoscaler")
    upload_certs(api, nodes.dirs["cp1"])
    upload_certs(api, nodes.dirs["cp1"])
    (nodes.dirs["cp2"] / "kubeadm-config.yaml").write_text(f'bootstrapTokens:\n- token: "{once_operators}"\n')
    spent = [
        nodes.join_file("cp2", "kubeadm-controlplane.yaml", joined),
        nodes.join_file("w1", "kubeadm-client.conf", operators),
        nodes.join_file("w1", "kubeadm-client.conf.7.2026-01-02@03:04:05~", backed_up),
        nodes.join_file("w1", "kubeadm-client.conf.8.2026-01-02@03:04:05~", other_tools),
        nodes.join_file("w1", "kubeadm-cert-controlplane.conf", once_operators),
    ]
    discovery = nodes.join_file("w1", "cluster-info-discovery-kubeconfig.yaml", by_hand)
    discovery.chmod(0o644)
    (nodes.dirs["w1"] / "kubelet.conf").symlink_to(discovery)
    (nodes.dirs["w1"] / "kubeadm-controlplane.yaml").symlink_to(discovery)
    args = ("-i", nodes.inventory(controller, kubeadm_token=operators))

    before = secret_names(api)
    run = controller.run(SCRUB, *args, "--check")
    assert run.code == 0, run.output
    assert f"Revoked {joined[:6]}" in run.output
    assert secret_names(api) == before
    assert all(path.exists() for path in spent)
    assert not list(tmp_path.glob("*/sprayguard-scrub.json"))

    run = controller.run(SCRUB, *args, "-vvv")
    assert run.code == 0, run.output
    assert secret_names(api) == {token[:6] for token in (by_hand, operators, once_operators, other_tools)}
    assert f"-e scrub_token_ids={by_hand[:6]}" in run.output
    assert not any(token[7:] in run.output for token in (joined, operators, by_hand))
    assert not any(path.exists() for path in spent)
    assert stat.S_IMODE((nodes.dirs["cp1"] / "kubeadm-config.yaml").stat().st_mode) == 0o600
    assert stat.S_IMODE(discovery.stat().st_mode) == 0o644

    run = controller.run(SCRUB, "-i", nodes.inventory(controller))
    assert run.output.count("changed=0") == 3, run.output


def test_with_the_api_down_it_fails_and_another_controller_finishes(controller, api, nodes, tmp_path):
    joined, named, operators = (create_token(api) for _ in range(3))
    nodes.join_file("w1", "kubeadm-client.conf.7.2026-01-02@03:04:05~", operators)
    spent = nodes.join_file("w1", "kubeadm-client.conf", joined)
    run = controller.run(role("begin"), "-i", nodes.inventory(controller), "-e", f"kubeadm_token={operators}")
    assert run.code == 0, run.output

    closed = free_port()
    nodes.point_admin_conf_at(f"https://127.0.0.1:{closed}")
    for host in nodes.vars.values():
        host["kube_apiserver_port"] = closed
    run = controller.run(SCRUB, "-i", nodes.inventory(controller), "-e", f"scrub_token_ids={named[:6]}")
    assert run.code == 2, run.output
    assert "may still be live" in run.output
    assert not spent.exists()

    # The first control plane stays down, and every admin.conf points at it.
    nodes.power_off("cp1")
    nodes.vars["cp2"]["kube_apiserver_port"] = api.port
    other = Controller(tmp_path / "other")
    run = other.run(SCRUB, "-i", nodes.inventory(other))
    assert secret_names(api) == {operators[:6]}, run.output
    assert run.code == 2
    assert "cp1 was not scrubbed" in run.output


def test_a_limit_of_one_worker_still_reaches_the_api(controller, api, nodes):
    nodes.join_file("w1", "kubeadm-client.conf", create_token(api))
    outside = nodes.join_file("cp2", "kubeadm-controlplane.yaml", create_token(api))
    nodes.power_off("cp1")
    run = controller.run(SCRUB, "-i", nodes.inventory(controller), "--limit", "w1")
    assert run.code == 0, run.output
    assert secret_names(api) == set()
    assert outside.exists()


def test_a_removed_node_may_be_dead_and_a_damaged_record_stops_only_its_host(controller, api, nodes):
    nodes.power_off("w1")
    (nodes.dirs["cp1"] / "sprayguard-scrub.json").write_text("{")
    held = nodes.join_file("cp1", "kubeadm-controlplane.yaml", join_token())
    nodes.join_file("cp2", "kubeadm-controlplane.yaml", create_token(api))
    run = controller.run(SCRUB, "-i", nodes.inventory(controller, sprayguard_removed_nodes=["w1"]))
    assert run.code == 2, run.output
    assert "sprayguard-scrub.json is damaged" in run.output
    assert "w1 was not" not in run.output
    assert held.exists()
    assert secret_names(api) == set()


def test_a_limited_run_gets_kubeadm_certs_back_if_its_worker_needs_them(controller, api, nodes):
    write_init_config(api, nodes.dirs["cp1"])
    for datastore, expected in (("kdd", False), ("etcd", True)):
        settings = {"etcd_deployment_type": "kubeadm", "kube_network_plugin": "calico", "calico_datastore": datastore}
        run = controller.run(role("begin"), "-i", nodes.inventory(controller, **settings), "--limit", "w1")
        assert run.code == 0, run.output
        assert ("kubeadm-certs" in secret_names(api)) is expected


def test_the_token_of_kubeadm_init_is_known_by_its_place_in_the_clusters_birth(controller, api, nodes):
    api.kubectl("get", "namespace", "kube-public")
    create_token(api)
    api.kubectl("create", "configmap", "cluster-info", "-n", "kube-public")
    run = controller.run(SCRUB, "-i", nodes.inventory(controller))
    api.kubectl("delete", "configmap", "cluster-info", "-n", "kube-public")
    assert secret_names(api) == set(), run.output


@pytest.mark.kubespray
def test_cleanup_after_a_run_that_failed_before_it_wrote_any_join_file(controller, api, nodes, tmp_path):
    """Kubespray's own task makes the tokens, and only the callback sees them."""
    source = "roles/kubernetes/control-plane/tasks/kubeadm-setup.yml"
    tasks = [task for task in yaml.safe_load((KUBESPRAY / source).read_text()) if task.get("register") == "temp_token"]
    by_hand = {"command": "{{ bin_dir }}/kubeadm --kubeconfig {{ kube_config_dir }}/admin.conf token create"}
    steps = [{"import_tasks": str(controller.write(source, tasks))}, {**by_hand, "run_once": True}, {"fail": {}}]
    book = controller.write("cluster.yml", [{"hosts": "kube_control_plane", "gather_facts": False, "tasks": steps}])
    (controller.folder / "callback_plugins").symlink_to(ROOT / "playbooks" / "callback_plugins")
    (tmp_path / "temp").mkdir()
    settings = {"first_kube_control_plane": "cp1", "tmp_audit_paths": [str(tmp_path / "temp")]}
    hosts = nodes.inventory(controller, **settings, operator_lock_dir=str(tmp_path / "run"))
    command = shlex.split(controller.run(book, "-i", hosts).output.splitlines()[-1])
    (foreign,) = secret_names(api) - set(command[-1].removeprefix("scrub_token_ids=").split(","))
    assert len(secret_names(api)) == 3

    run = Controller(tmp_path / "other").run(*command[1:])
    assert secret_names(api) == {foreign}, run.output
    assert run.code == 0, run.output

    controller.run(book, "-i", hosts)
    run = controller.run(SCRUB, "-i", hosts)
    assert run.output.count("made by a task of Kubespray's") == 2
    assert len(secret_names(api)) == 2


@pytest.mark.kubespray
def test_a_new_control_plane_needs_no_python_before_kubespray_installs_it(controller):
    cluster = Cluster(controller, planes=1)
    plays = [{"import_playbook": str(ROOT / "playbooks" / name)} for name in ("preflight.yml", "plays/scrub_begin.yml")]
    run = controller.run(plays, "-i", cluster.save(), "-e", "ansible_python_interpreter=/no/python")
    assert run.code == 0, run.output
