"""Switches that are text, which Kubespray takes for true."""

import json

import pytest
from ansible_collections.sprayguard.core.plugins.plugin_utils._kubespray import switches

from tests.support.controller import LOCAL
from tests.support.controls_page import PROFILE
from tests.support.paths import KUBESPRAY, ROOT

pytestmark = pytest.mark.kubespray
HOSTS = "[kube_control_plane]\ncp1\n[etcd]\ncp1\n[kube_node]\nw1 {}\n[all:vars]\nhardening_profile=cis\n{}\n"


def run(controller, playbook, *args, of_host="", of_all=""):
    scratch = {name: str(controller.folder / name) for name in ("kube_config_dir", "etcd_data_dir")}
    hosts = controller.write("inventory/hosts", HOSTS.format(of_host, of_all))
    return controller.run(playbook, "-i", hosts, "-e", json.dumps({**LOCAL, **scratch}), *args)


def test_what_counts_as_misread():
    for name in ("kubelet_systemd_hardening", "kubelet_rotate_server_certificates", "kube_encrypt_secret_data"):
        assert [
            value for value in ("false", "No", "off", "0", "disabled") if not switches.is_misread(name, value)
        ] == []
        assert [value for value in (False, True, "true", "Yes", "", 0, None) if switches.is_misread(name, value)] == []
    for name, value in {"docker_iptables_enabled": "false", "cloud_provider": "external", "backup_first": "no"}.items():
        assert not switches.is_misread(name, value)


def test_every_switch_of_the_profile_is_covered_or_never_tested_bare():
    names = {control.setting for control in PROFILE.controls if isinstance(control.value, bool)}
    assert names - switches.tested_bare() == {
        *("kube_profiling", "kubelet_seccomp_default", "kubelet_make_iptables_util_chains"),
        "kubelet_rotate_certificates",
        *("etcd_secure_client", "etcd_peer_client_auth", "hardening_nodes_etcd_unprivileged"),
    }


def test_a_deploy_is_refused_for_text_from_any_source(controller):
    given = {
        "of_host": "kubelet_systemd_hardening=false",
        "of_all": "kubernetes_audit=\"{{ lookup('env', 'X') or 'no' }}\"",
    }
    output = run(controller, "playbooks/preflight.yml", "-e", "kube_encrypt_secret_data=false", **given).output
    assert "w1: kubelet_systemd_hardening is the text 'false', which Kubespray takes for true. Write False" in output
    assert "cp1, w1: kubernetes_audit is the text 'no'" in output
    assert r"""Pass -e '{\"kube_encrypt_secret_data\": false}'""" in output
    assert "PLAY [Guard the job]" not in output


def test_the_remedy_works(controller):
    done = run(controller, "playbooks/preflight.yml", of_all="kubelet_systemd_hardening=False")
    assert (done.code, "the inventory sets false" in done.output) == (0, True), done.output


def test_a_job_that_only_reads_goes_on_and_agrees_with_kubesprays_template(controller):
    unit = KUBESPRAY / "roles/kubernetes/node/templates/kubelet.service.j2"
    condition = next(line for line in unit.read_text().splitlines() if "kubelet_systemd_hardening" in line)
    show = {"hosts": "w1", "gather_facts": False, "tasks": [{"debug": {"msg": condition + "FIREWALL{% endif %}"}}]}
    plays = [{"import_playbook": str(ROOT / f"playbooks/plays/{name}.yml")} for name in ("inventory", "profile")]
    plays[1]["vars"] = {"sprayguard_job": "verify"}
    done = run(controller, [*plays, show], of_host="kubelet_systemd_hardening=false")
    assert (done.code, "FIREWALL" in done.output, "takes for true" in done.output) == (0, True, True), done.output
    assert "overrides 0 of" in done.output
