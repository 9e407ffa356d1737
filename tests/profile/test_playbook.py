"""The profile under the real ansible-playbook, between Kubespray's defaults and an inventory."""

import json
import re
import shutil

import pytest
import yaml
from ansible_collections.sprayguard.core.plugins.module_utils._etcd.drop_in import DropIn

from tests.support.controller import LOCAL
from tests.support.controls_page import PROFILE, STRICT
from tests.support.keyed_nodes import Cluster
from tests.support.paths import KUBESPRAY, ROOT

pytestmark = pytest.mark.kubespray
BOILERPLATE = "kubernetes_sigs.kubespray.boilerplate"
NAMES = [control.setting for control in PROFILE.controls if control.setting != "kubelet_secure_addresses"]


def effective(controller, inventory, *args):
    """Run preflight, then a play like Kubespray's. Return the run, and what the first control plane sees there."""
    saved = controller.folder / "seen.json"
    seen = "{" + ", ".join(f"'{name}': {name} | default(none)" for name in NAMES) + "}"
    play = {"hosts": "kube_control_plane[0]", "gather_facts": False, "become": False}
    play["roles"] = ["kubernetes_sigs.kubespray.kubespray_defaults"]
    play["tasks"] = [{"copy": {"content": "{{ " + seen + " | to_json }}", "dest": str(saved)}}]
    run = controller.run([{"import_playbook": str(ROOT / "playbooks/preflight.yml")}, play], "-i", inventory, *args)
    assert run.code == 0, run.output
    return run, json.loads(saved.read_text())


def test_every_setting_of_the_profile_can_be_set():
    tasks = yaml.safe_load((ROOT / "roles/hardening_profile/tasks/set.yml").read_text())
    wanted = {control.setting for control in STRICT.controls if not control.stock}
    assert {*tasks[0]["ansible.builtin.set_fact"], "kubelet_secure_addresses"} == {*wanted, "hardening_profile"}


def test_an_inventory_that_does_not_ask_gets_no_setting(controller):
    cluster = Cluster(controller, planes=1)
    del cluster.variables["kube_encrypt_secret_data"]
    _, seen = effective(controller, cluster.save())
    assert (seen["kube_owner"], seen["kube_encrypt_secret_data"], seen["tls_min_version"]) == ("kube", None, None)


def test_kubesprays_own_sample_works_and_its_overrides_are_listed(controller):
    folder = controller.folder / "mycluster"
    shutil.copytree(KUBESPRAY / "inventory/sample", folder)
    hosts = "[kube_control_plane]\nnode1\n[etcd:children]\nkube_control_plane\n[kube_node]\nnode2\n"
    (folder / "inventory.ini").write_text(hosts + "[all:vars]\nhardening_profile=cis\nkubelet_pod_pids_limit=9000\n")
    scratch = {name: str(controller.folder / name) for name in ("kube_config_dir", "etcd_data_dir")}
    run, seen = effective(controller, f"{folder}/", "-e", json.dumps({**LOCAL, **scratch}))
    assert (seen["kube_scheduler_bind_address"], seen["kubelet_pod_pids_limit"]) == ("127.0.0.1", 9000)
    assert seen["kube_encrypt_secret_data"] is False
    for name in ("kubelet_pod_pids_limit", "kube_encrypt_secret_data", "kube_owner"):
        assert f"The inventory overrides {name}" in run.output


@pytest.mark.parametrize(
    ("variables", "args", "words"),
    [
        ({}, (), "does not ask for a profile"),
        ({"hardening_profile": "cis"}, ("--limit", "cp1"), "The run leaves out w1"),
        ({"hardening_profile": "cis", "kube_api_anonymous_auth": False}, ("--tags", "none"), "would get 401"),
    ],
)
def test_harden_refuses_before_it_looks_at_a_node(controller, variables, args, words):
    run = controller.run(
        "playbooks/harden.yml", "-i", Cluster(controller, planes=1, **variables).save(), "--check", *args
    )
    assert run.code != 0
    assert words in run.output
    assert "PLAY [Plan the changes]" not in run.output


@pytest.mark.parametrize("obstacle", ["", "has etcd", "closed folder", "Flatcar"])
def test_only_a_new_member_that_can_run_as_etcd_starts_so(controller, obstacle):
    root = controller.folder / "it's root"
    (root / "var/lib").mkdir(parents=True)
    (root / "var").chmod(0o700 if obstacle == "closed folder" else 0o755)
    controller.write("it's root/etc/os-release", f"NAME={obstacle}")
    if obstacle == "has etcd":
        controller.write("it's root/etc/systemd/system/etcd.service", "")
    options = {
        "script": "echo '%s' $1\n",
        "data_dir": f"{root}/var/lib/etcd",
        "bin_dir": f"{root}/bin",
        "root": str(root),
    }
    task = {"sprayguard.core.etcd_first_start": options}
    run = controller.run([{"hosts": "localhost", "gather_facts": False, "tasks": [task]}])
    written = {str(path): path.read_text() for path in root.glob("etc/systemd/system/etcd.service.d/*")}
    assert (run.code, written) == (0, {} if obstacle else DropIn(str(root), "etcd").files(options["script"]))


def test_workers_under_the_old_group_name_keep_the_operators_values(controller):
    cluster = Cluster(controller, planes=1, hardening_profile="cis", kubelet_pod_pids_limit=9000)
    cluster.hosts |= {
        "kube-master": cluster.hosts.pop("kube_control_plane"),
        "kube-node": cluster.hosts.pop("kube_node"),
    }
    show = {"hosts": "w1", "gather_facts": False, "tasks": [{"debug": {"msg": "IS {{ kubelet_pod_pids_limit }}"}}]}
    plays = [{"import_playbook": name} for name in (str(ROOT / "playbooks/preflight.yml"), BOILERPLATE)]
    run = controller.run([*plays, show], "-i", cluster.save())
    assert "IS 9000" in run.output, run.output


def test_the_variables_that_only_a_switch_puts_to_use_are_those_that_it_wakes():
    """As far as they stand in the files that Kubespray writes only with that switch."""
    folder = KUBESPRAY / "roles/kubernetes/control-plane/templates"
    names = (
        "apiserver-audit-policy",
        "podsecurity",
        "eventratelimit",
        "podnodeselector",
        "resourcequota",
        "secrets_encr",
    )
    texts = [path.read_text() for name in names for path in folder.glob(f"{name}*")]
    used = {name for text in texts for name in re.findall(r"\{[{%][^}]*?\b((?:kube|audit)_\w+)", text)}
    woken = {name for control in PROFILE.controls for name in control.wakes}
    assert used - woken == {"kube_pod_security_use_default", "kube_encrypt_token"}
