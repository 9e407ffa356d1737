"""What the jobs plan on layouts, systems and plugins that differ from the plain ones."""

import json
import re

import pytest
import yaml

from tests.support.upstream_cases import JOBS, PaperCluster, variables_of

pytestmark = pytest.mark.kubespray
PLAIN = {"cloud_image": "debian-12", "mode": "all-in-one"}
APART = {**PLAIN, "cluster_layout": [{"node_groups": [name]} for name in ("etcd", "kube_control_plane", "kube_node")]}


def planned(controller, etcd, variables, *jobs):
    cluster = PaperCluster(controller, etcd, variables)
    cluster.run = cluster.plan(*jobs)
    assert cluster.run.code == 0, cluster.run.output
    return cluster


def allowed(cluster, host):
    return re.search("^IPAddressAllow=(.*)", cluster.rendered(host, "kubelet.service"), re.MULTILINE)[1].split()


@pytest.mark.parametrize("bastion", [True, False], ids=["a bastion first", "an etcd member first"])
def test_every_job_takes_its_settings_from_the_cluster(controller, lone_etcd, bastion):
    reports = controller.folder / "reports"
    own = {"kube_version": "1.34.3", "cluster_name": "prod", "artifacts_dir": str(reports), "verify_skip": ["dns"]}
    cluster = PaperCluster(controller, lone_etcd, {**APART, "verify_skip": ["pods"]}, own, bastion)
    run = cluster.plan(*JOBS)
    assert run.code == 0, run.output
    assert re.search(f"Wrote and read back {reports}/backups/prod-", run.output)
    assert re.search(r"dns +\(cluster\) +skipped +listed in verify_skip", run.output)
    assert {"verify.json", "compliance.json"} <= {path.name for path in reports.iterdir()}
    assert {host for host, _ in cluster.calls("compliance_scan")} == set(cluster.hosts)
    assert "https://192.0.2.1:2379" in cluster.rendered("node2", "kubeadm-config.yaml")
    assert "192.0.2.1" in allowed(cluster, "node3")
    assert not cluster.artifacts.exists()


def test_a_limit_to_an_etcd_member_still_backs_up_the_cluster(controller, lone_etcd):
    cluster = PaperCluster(controller, lone_etcd, APART)
    assert cluster.plan("harden").code == 0  # Kubespray wants the others' facts
    run = cluster.plan("backup", args=["--limit", "node1"])
    assert (run.code, "the files of node2, node1" in run.output) == (0, True), run.output


POOLS = {"ipam": {"operator": {"clusterPoolIPv4PodCIDRList": ["172.30.0.0/16", "172.31.0.0/16"]}}}


@pytest.mark.parametrize(
    ("plugin", "variables", "ranges"),
    [
        ("calico", {"calico_pool_cidr": "172.20.0.0/16", "cilium_pool_cidr": "172.21.0.0/16"}, ["172.20.0.0/16"]),
        ("cilium", {"cilium_pool_cidr": "172.21.0.0/16"}, ["172.21.0.0/16"]),
        ("cilium", {"cilium_enable_ipv6": True, "cilium_pool_cidr_ipv6": "fd01::/104"}, ["fd01::/104"]),
        ("cilium", {"cilium_extra_values": POOLS}, ["172.30.0.0/16", "172.31.0.0/16"]),
        ("custom_cni", {"custom_cni_chart_values": POOLS}, ["172.30.0.0/16", "172.31.0.0/16"]),
        ("kube-ovn", {}, ["100.64.0.0/16"]),
    ],
)
def test_the_kubelet_may_reach_the_pods_of_each_plugin(controller, lone_etcd, plugin, variables, ranges):
    cluster = planned(controller, lone_etcd, {**PLAIN, "kube_network_plugin": plugin, **variables}, "harden")
    usual = ["localhost", "link-local", "10.233.0.0/18", "10.233.64.0/18", "192.0.2.1"]
    assert set(allowed(cluster, "node1")) == {*usual, *ranges}


def test_multus_keeps_its_long_lived_token(controller, lone_etcd):
    cluster = planned(controller, lone_etcd, {**PLAIN, "kube_network_plugin_multus": True}, "harden")
    assert "extend-token-expiration" not in cluster.rendered("node1", "kubeadm-config.yaml")
    assert "Multus copies its token" in " ".join(cluster.run.output.split())


def test_cri_o_is_asked_for_its_cgroup_driver_also_under_check(controller, lone_etcd):
    cluster = planned(controller, lone_etcd, {**PLAIN, "container_manager": "crio"}, "harden")
    assert any("/usr/local/bin/crio status info" in str(arguments) for _, arguments in cluster.calls("command"))
    assert yaml.safe_load(cluster.rendered("node1", "kubelet-config.yaml"))["cgroupDriver"] == "systemd"


@pytest.mark.parametrize(("image", "folder"), [("flatcar-4081", "/opt/bin"), ("fedora-coreos-42", "/usr/local/bin")])
def test_a_job_without_kubesprays_bootstrap_has_the_systems_paths(controller, lone_etcd, image, folder):
    cluster = planned(controller, lone_etcd, {**PLAIN, "cloud_image": image}, "verify", "backup")
    assert [arguments["bin_dir"] for _, arguments in cluster.calls("verify_observe")] == [folder]
    assert {arguments["layout"]["bin_dir"] for _, arguments in cluster.calls("backup_pack")} == {folder}
    variables = cluster.calls("verify_observe", "variables")[0][1]
    assert variables["kubelet_flexvolumes_plugins_dir"] == "/var/lib/kubelet/volumeplugins"
    assert variables["ansible_interpreter_python_fallback"] == (["/opt/bin/python"] if "flatcar" in image else None)


def test_a_path_that_the_inventory_builds_from_facts_gets_them(controller, lone_etcd):
    variables = {**PLAIN, "bin_dir": "/opt/{{ ansible_os_family | default('unknown') }}"}
    cluster = planned(controller, lone_etcd, variables, "verify")
    assert [arguments["bin_dir"] for _, arguments in cluster.calls("verify_observe")] == ["/opt/Debian"]


@pytest.mark.parametrize(("kind", "address"), [("kubeadm", "[::1]"), ("host", "127.0.0.1")])
def test_with_ipv6_only_etcd_is_asked_where_it_listens(controller, lone_etcd, kind, address):
    variables = {**variables_of("ubuntu24-calico-ipv6only-stack"), "etcd_deployment_type": kind}
    cluster = PaperCluster(controller, lone_etcd, variables)
    del cluster.scratch["_layout_etcd"]
    assert cluster.plan("verify").code == 0
    asked = [arguments.get("etcd") for _, arguments in cluster.calls("verify_observe")]
    assert {json.dumps(etcd["endpoints"]) for etcd in asked if etcd} == {f'{{"main": "https://{address}:2379"}}'}
