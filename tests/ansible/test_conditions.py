"""Which of Kubespray's tasks are left out, and when. molecule/shared/lifecycle sees it on a cluster."""

import json
import re
import shutil
from types import SimpleNamespace

import pytest
import yaml
from ansible.parsing.dataloader import DataLoader
from ansible.template import Templar
from ansible_collections.sprayguard.core.plugins.plugin_utils._ansible.conditions import Ledger, table
from ansible_collections.sprayguard.core.plugins.plugin_utils._cluster.needless import FETCHES, SAVINGS

from tests.contract.test_scrub_contract import walk
from tests.support.paths import KUBESPRAY

pytestmark = pytest.mark.kubespray
ROLES = KUBESPRAY / "roles"
TOKEN = "Create kubeadm token for joining nodes with 24h expiration (default)"
UPLOAD = "Upload certificates so they are fresh and not expired"
USUAL = {
    "etcd_deployment_type": "kubeadm",
    "kube_network_plugin": "calico",
    "calico_datastore": "kdd",
    "cilium_deploy_additionally": False,
}
THERE, ABSENT = ({"stat": {"exists": exists}} for exists in (True, False))


def tasks_in(file):
    return list(walk(yaml.safe_load(file.read_text())))


def runs(name, file, **variables):
    (condition,) = (rule.condition for path, rule in table(SAVINGS, ROLES)[name].items() if path.name == file)
    return Templar(DataLoader(), USUAL | variables).template("{{ " + condition + " }}")


@pytest.mark.parametrize("saving", SAVINGS, ids=lambda saving: saving.title)
def test_each_saving_was_worked_out_for_this_kubespray(saving):
    assert saving.found_digest(ROLES) == saving.digest
    for file, conditions in saving.conditions.items():
        names = [task.get("name") for task in tasks_in(ROLES / file)]
        assert {name: names.count(name) for name in conditions} == dict.fromkeys(conditions, 1)


@pytest.mark.parametrize("saving", SAVINGS, ids=lambda saving: saving.title)
def test_a_saving_steps_aside_when_one_of_its_files_changes(saving, tmp_path, capsys):
    files, tmp_path = [*saving.conditions, *saving.also_read], tmp_path / "roles"
    for name in files:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROLES / name, tmp_path / name)
    assert table([saving], tmp_path)
    with (tmp_path / files[-1]).open("a") as file:
        file.write("# changed\n")
    assert table([saving], tmp_path) == {}
    assert saving.title in capsys.readouterr().out


@pytest.mark.parametrize(("file", "seen"), [("kubeadm-setup.yml", "kubeadm_already_run"), ("main.yml", "kubelet_conf")])
def test_a_token_is_made_unless_the_node_was_seen_to_have_joined(file, seen):
    cases = [{seen: THERE}, {seen: ABSENT}, {seen: {"skipped": True}}, {}]
    assert [runs(TOKEN, file, **case) for case in cases] == [False, True, True, True]


def test_an_api_server_is_restarted_unless_this_run_has_started_it():
    cases = [{"kubeadm_already_run": seen} for seen in (ABSENT, THERE, {"skipped": True})] + [{}]
    handler = "Control plane | Remove apiserver container containerd/crio"
    assert [runs(handler, "main.yml", **case) for case in cases] == [False, True, True, True]


def test_all_that_asks_for_that_restart_comes_before_kubeadm():
    handler, setup = "Control plane | Restart apiserver", ROLES / "kubernetes/control-plane/tasks/kubeadm-setup.yml"
    assert [file for file in ROLES.glob("**/tasks/**/*.y*ml") if handler in file.read_text()] == [setup]
    assert handler not in setup.read_text().split("Initialize first control plane node", 1)[1]


def test_certificates_are_uploaded_if_any_control_plane_may_join():
    def uploads(second):
        hosts = {"cp1": {"kubeadm_already_run": THERE}, "cp2": second}
        return runs(UPLOAD, "kubeadm-secondary.yml", hostvars=hosts, ansible_play_batch=list(hosts))

    assert [uploads({"kubeadm_already_run": seen}) for seen in (THERE, ABSENT)] == [False, True]
    assert uploads({})


def test_workers_that_fetch_etcds_certificates_keep_their_token():
    tasks = tasks_in(ROLES / "kubernetes/kubeadm/tasks/main.yml")
    (when,) = (task["when"] for task in tasks if task.get("include_tasks") == "kubeadm_etcd_node.yml")
    assert [one for one in when if one.replace('"', "'") not in FETCHES] == when[:2]  # etcd in pods, and a worker
    joined = {"kubelet_conf": THERE, "calico_datastore": "etcd"}
    kinds = ("kubeadm", "host")
    assert [runs(TOKEN, "main.yml", **joined, etcd_deployment_type=kind) for kind in kinds] == [True, False]


def test_an_upgrade_is_tried_again_only_if_its_test_pod_was_late():
    name = "Kubeadm | Upgrade first control plane node to {{ kube_version }}"
    (task,) = (
        one for one in tasks_in(ROLES / "kubernetes/control-plane/tasks/kubeadm-upgrade.yml") if one["name"] == name
    )
    texts = '\t[ERROR CreateJob]: Job "x"', "[ERROR ControlPlaneNodesReady]", ""
    errors = [*({"stderr": text} for text in texts), {}]
    ends = [runs(name, "kubeadm-upgrade.yml", **{task["register"]: error}) for error in errors]
    assert (ends, [rule.retries for rule in table(SAVINGS, ROLES)[name].values()]) == ([False, True, True, True], [3])


def test_kube_router_gets_as_long_to_become_ready_as_kubespray_gives_it():
    name = "Kube-router | Wait for kube-router pods to be ready"
    ((file, rule),) = table(SAVINGS, ROLES)[name].items()
    (task,) = (one for one in tasks_in(file) if one["name"] == name)
    assert (rule.condition, rule.retries * rule.delay) == (task["until"], task["retries"] * task["delay"])
    assert rule.delay < task["delay"]


@pytest.mark.parametrize(
    ("second", "ends"),
    [
        ([{"status": "True"}], True),
        ([{"status": "False", "message": "container runtime network not ready: NetworkReady=false"}], True),
        ([{"status": "False", "message": "[PLEG is not healthy, container runtime network not ready: ]"}], False),
        ([{"status": "Unknown", "message": "Kubelet stopped posting node status."}], False),
        ([], False),
    ],
)
def test_a_control_plane_is_awaited_unless_it_lacks_only_the_network_plugin(second, ends):
    name = "Wait for new control plane nodes to be Ready"
    ((file, rule),) = table(SAVINGS, ROLES)[name].items()
    (task,) = (one for one in tasks_in(file) if one["name"] == name)
    answer = {task["register"]: {"stdout": json.dumps([{"status": "True"}, *second])}}
    assert runs(name, file.name, groups={"kube_control_plane": ["cp1", "cp2"]}, **answer) is ends
    assert (rule.retries, rule.delay) == (task["retries"], task["delay"])


def test_only_a_comparison_skips_the_questions_about_dns():
    cases = [{"_rendered_only_paths": True}, {}]
    assert [runs("Check resolvconf", "0020-set_facts.yml", **case) for case in cases] == [False, True]


def test_nothing_that_a_comparison_runs_or_renders_reads_their_answers():
    file = ROLES / "kubernetes/preinstall/tasks/0020-set_facts.yml"
    skipped = [task for task in tasks_in(file) if file.resolve() in table(SAVINGS, ROLES).get(task["name"], ())]
    answers = {name for task in skipped for name in task.get("set_fact") or [task["register"]]} - {"base", "head"}
    kept = [task for task in tasks_in(file) if task not in skipped and "Flatcar" not in task["name"]]
    templates = [one.read_text() for one in ROLES.glob("**/*.j2") if "preinstall" not in one.parts]
    assert "resolvconf_stat" in answers
    assert [name for name in answers if re.search(rf"\b{name}\b", "".join([*templates, str(kept)]))] == []


def test_work_is_a_repeat_only_after_it_has_ended_well_on_that_host_in_this_play():
    ledger, task = Ledger(), SimpleNamespace(name="Unpack", _uuid="1")
    assert [ledger.is_repeat("w1", task, "crictl") for _ in range(2)] == [False, False]
    ledger.note(SimpleNamespace(_host=SimpleNamespace(name="w1"), _task=task))
    cases = [("w1", "crictl"), ("w2", "crictl"), ("w1", "nerdctl")]
    assert [ledger.is_repeat(host, task, work) for host, work in cases] == [True, False, False]
    ledger.clear()
    assert not ledger.is_repeat("w1", task, "crictl")


def test_services_are_listed_unless_the_host_was_seen_to_have_only_containerd():
    def lists(manager, seen):
        return runs("Populate service facts", "main.yml", container_manager=manager, _host_checks_read=seen)

    alone, other = ({"host": {"has_other_runtime": has}} for has in (False, True))
    assert [lists("containerd", seen) for seen in (alone, other, {})] == [False, True, True]
    assert lists("crio", alone)


def test_only_the_removal_of_a_runtime_and_cri_o_read_that_list():
    readers = {
        file.relative_to(ROLES).parts[:2] for file in ROLES.glob("**/*.y*ml") if ".services[" in file.read_text()
    }
    engines = {("container-engine", name) for name in ("validate-container-engine", "cri-o", "molecule")}
    assert readers == {*engines, ("reset", "tasks")}  # reset.yml lists them itself
