"""What we rely on in Kubespray for other layouts, systems, runtimes and plugins than the lab has."""

import re

import pytest
import yaml
from ansible_collections.sprayguard.core.plugins.module_utils._kube.manifests import mounting
from ansible_collections.sprayguard.core.plugins.plugin_utils._kubespray import host_system

from tests.support.paths import KUBESPRAY, ROOT

pytestmark = pytest.mark.kubespray
ROLES = KUBESPRAY / "roles"


def test_every_play_that_reaches_a_host_has_kubesprays_way_through_the_bastion():
    assert "ProxyCommand" in (ROLES / "kubespray_defaults/defaults/main/main.yml").read_text()
    files = [*ROOT.glob("playbooks/*.yml"), *ROOT.glob("playbooks/plays/*.yml")]
    plays = [play for path in files for play in yaml.safe_load(path.read_text()) if play.keys() & {"tasks", "roles"}]
    without = [play["name"] for play in plays if "kubespray_defaults" not in str(play.get("roles", [""])[0])]
    connect_to_none = "Check the inventory", "Name the controls that are off", "Show the plan"
    assert set(without) == {*connect_to_none, "Choose the hosts for the operating system's baseline"}


def test_cri_o_is_asked_as_kubespray_asks_it():
    newest = max(ROLES.glob("container-engine/cri-o/vars/v*.yml"))
    ours = (ROOT / "roles/rendered/tasks/facts.yml").read_text()
    assert f"crio_status_command: {yaml.safe_load(newest.read_text())['crio_status_command']} " in ours


def test_the_roles_that_give_the_plan_its_facts_bring_no_other_that_changes_a_host():
    def dependencies(role):
        return [
            one for path in ROLES.glob(f"{role}/meta/*") for one in yaml.safe_load(path.read_text())["dependencies"]
        ]

    tasks = yaml.safe_load((ROOT / "roles/rendered/tasks/facts.yml").read_text())
    found = [
        (needed["role"], needed.get("user"), task.get("vars", {}).get("addusers"))
        for task in tasks
        if (name := task.get("ansible.builtin.include_role", {}).get("name"))
        for needed in dependencies("/".join(name.split(".")[2:]))
        if needed["role"] != "kubespray_defaults"
    ]
    assert found == [("adduser", "{{ addusers.kube }}", {"kube": {"name": "root"}})]
    assert yaml.safe_load((ROLES / "adduser/tasks/main.yml").read_text())[-1]["when"] == 'user.name != "root"'


def test_the_read_only_systems_have_kubesprays_paths():
    assert f"['{host_system.FLATCAR_PYTHON}']" in (ROLES / "bootstrap_os/tasks/flatcar.yml").read_text()
    facts = (ROLES / "kubernetes/preinstall/tasks/0020-set_facts.yml").read_text()
    assert f"kubelet_flexvolumes_plugins_dir: {host_system.FLEX_VOLUMES}\n  when: not usr.stat.writeable" in facts


def test_the_kubelets_filter_knows_every_range_that_a_plugin_can_be_given():
    files = [path for part in ("tasks", "templates") for path in ROLES.glob(f"network_plugin/*/{part}/*.*")]
    names = {
        name
        for path in files
        for name in re.findall(r"\b(?:calico|cilium|flannel|kube_ovn|kube_router|macvlan)_\w*cidr\w*", path.read_text())
    }
    ours = (ROOT / "roles/hardening_profile/vars/kubelet_addresses.yml").read_text()
    not_for_pods = "native_routing|masq|merged|ippool|_ip_cidr|advertise"
    assert [name for name in sorted(names) if name not in ours and not re.search(not_for_pods, name)] == []
    defaults = yaml.safe_load((ROLES / "network_plugin/kube-ovn/defaults/main.yml").read_text())
    for name in ("kube_ovn_node_switch_cidr", "kube_ovn_node_switch_cidr_ipv6"):
        assert f"{name} | default('{defaults[name]}')" in ours


@pytest.mark.parametrize("name", ["admin.conf", "super-admin.conf"])
def test_kube_vip_is_restarted_for_the_kubeconfig_that_it_mounts(tmp_path, name):
    template = (ROLES / "kubernetes/node/templates/manifests/kube-vip.manifest.j2").read_text()
    (tmp_path / "any.yml").write_text(template.replace("{{kube_vip_admin_conf}}", name))
    found = {path: mounting(str(tmp_path), [f"/etc/kubernetes/{path}"]) for path in ("admin.conf", "super-admin.conf")}
    assert {path: pods for path, pods in found.items() if pods} == {name: {"kube-vip"}}


def test_etcd_on_the_host_listens_on_ipv4s_loopback_in_every_cluster():
    for name, port in (("etcd", 2379), ("etcd-events", 2383)):
        text = (ROLES / f"etcd/templates/{name}.env.j2").read_text()
        assert re.search(rf"(?m)^ETCD_LISTEN_CLIENT_URLS=.*,https://127\.0\.0\.1:{port}$", text)


def test_an_upgrade_can_tell_the_operators_patience_from_kubesprays():
    """The upgrade's guard sees kubespray_defaults, but not the defaults of the role that waits."""
    files = [file for file in ROLES.glob("**/*.yml") if "control_plane_health_retries" in file.read_text()]
    assert sorted(file.relative_to(ROLES).parts[:3] for file in files) == [
        ("kubernetes", "control-plane", "defaults"),
        ("kubernetes", "control-plane", "handlers"),
    ]
