"""What is refused on a live cluster, before an upgrade, and before a reboot."""

import subprocess

import pytest
from ansible_collections.sprayguard.core.plugins.module_utils._layout import NodeLayout
from ansible_collections.sprayguard.core.plugins.plugin_utils._cluster.cluster import Cluster
from ansible_collections.sprayguard.core.plugins.plugin_utils._cluster.survey import Survey
from ansible_collections.sprayguard.core.plugins.plugin_utils._live import rules as live
from ansible_collections.sprayguard.core.plugins.plugin_utils._reboot import plan as reboot
from ansible_collections.sprayguard.core.plugins.plugin_utils._upgrade import rules as upgrade
from ansible_collections.sprayguard.core.plugins.plugin_utils._verdict import RefusalError

FILES = {
    "m/kube-apiserver.yaml": "    - --service-cluster-ip-range=10.233.0.0/18,fd85::1000/116\n    image: r/a:v1.34.3\n",
    "m/kube-controller-manager.yaml": "    - --cluster-cidr=10.233.64.0/18\n",
    "kubelet-config.yaml": "clusterDomain: cluster.local\r\n",
    "etc/cni/net.d/10-calico.conflist": "",
    "etc/cni/net.d/05-cilium.conflist.bak": "",
    "etc/etcd.env": "ETCD_DATA_DIR=/var/lib/etcd\n",
}
INVENTORY = {
    "kube_service_subnets": "10.233.0.0/18,FD85:0::1000/116",
    "kube_pods_subnets": "10.233.64.0/18",
    "kube_network_plugin": "calico",
    "dns_domain": "cluster.local",
    "etcd_data_dir": "/var/lib/etcd/",
    "kube_version": "1.34.3",
}


def surveyed(folder, files=FILES, etcd_kind="host", **values):
    root = folder / "it's root"
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
    paths = {"root": str(root), "config_dir": str(root), "manifest_dir": f"{root}/m"}
    asked = live.questions(NodeLayout(is_control_plane=True, etcd_kind=etcd_kind, **paths), INVENTORY | values)
    return [Survey.taken("cp1", asked, lambda script: subprocess.check_output(["sh", "-c", script], text=True))]


@pytest.mark.parametrize(
    "values", [{}, {"kube_version": "1.34.9"}, {"kube_version": "1.35.0"}, {"kube_network_plugin": "custom_cni"}]
)
def test_what_a_live_cluster_survives_passes(tmp_path, values):
    assert live.judge(surveyed(tmp_path, **values), []) == []


@pytest.mark.parametrize(
    ("values", "name", "was"),
    [
        ({"kube_service_subnets": "10.233.0.0/18"}, "kube_service_addresses", "10.233.0.0/18,fd85::1000/116"),
        ({"kube_pods_subnets": "10.233.64.0/17"}, "kube_pods_subnet", "10.233.64.0/18"),
        ({"kube_network_plugin": "cilium"}, "kube_network_plugin", "calico"),
        ({"dns_domain": "prod.local"}, "dns_domain", "cluster.local"),
        ({"etcd_kind": "kubeadm"}, "etcd_deployment_type", "host"),
        ({"etcd_data_dir": "/data"}, "etcd_data_dir", "/var/lib/etcd"),
        *(
            ({"kube_version": version}, "kube_version", "1.34.3")
            for version in ("1.34.2", "1.33.10", "1.36.0", "2.0.0")
        ),
    ],
)
def test_what_would_destroy_it_is_refused_unless_it_is_allowed_by_name(tmp_path, values, name, was):
    assert live.judge(surveyed(tmp_path, {}, **values), []) == []  # a new cluster
    hosts, (wanted,) = surveyed(tmp_path, **values), values.values()
    with pytest.raises(RefusalError, match=f"^{name} is {wanted} in the inventory, but {was} on cp1.*allow={name}"):
        live.judge(hosts, list(live.WAYS.keys() - {name}))
    assert len(live.judge(hosts, [name])) == 1


def test_a_misspelt_name_allows_nothing():
    with pytest.raises(RefusalError, match="names kube_subnet"):
        live.judge([], ["kube_subnet"])


TARGET = upgrade.Target("1.35.4", "3.6.10", 2, drains=True)
API = {"resource": "things", "group": "a", "version": "v1beta1"}


@pytest.mark.parametrize(
    ("check", "good", "bad"),
    [
        ("skew", "v1.32.0", "v1.31.9"),
        ("skew", "v1.35.9", "v1.36.0"),
        (
            "apis",
            [API | {"removed_release": "1.36"}, API | {"removed_release": ""}],
            [API | {"removed_release": "1.35"}],
        ),
        ("flags", {"kube-apiserver": []}, {"kube-apiserver": ["unknown flag: --a"]}),
        ("budgets", [], ["db/one"]),
        ("etcd", [], ["etcd has the alarm:NOSPACE"]),
        ("etcd_version", "3.5.26", "3.4.30"),
        ("etcd_version", "3.6.16", "3.7.0"),
        ("disk", {"/tmp": 2 * 10**9}, {"/tmp": 10**9}),
        ("downloads", {}, {"runc": "404"}),
    ],
)
def test_each_check_before_an_upgrade(check, good, bad):
    def judge(*answers, skipped=()):
        upgrade.judge(TARGET, {f"n{i}": {check: answer} for i, answer in enumerate(answers)}, {}, skipped)

    judge({"answer": good})
    judge({"answer": bad}, skipped=[check])
    with pytest.raises(RefusalError, match=rf"\[{check}\] n1, n2: .*\[{check}\] n3: This could not be checked: down"):
        judge({"answer": good}, {"answer": bad}, {"answer": bad}, {"fault": "down"})


CLUSTER = Cluster({"kube_control_plane": ["cp1", "cp2"], "etcd": ["e1"], "kube_node": ["w1", "w2", "W3"]})


def reboots(limit=CLUSTER.hosts, due=(), silent=(), left=(), only_needed=False):
    def survey(name):
        server = "    - --advertise-address=10.0.0.1" * name.startswith("cp")
        files = {"due": "due" * (name in due), "name": f"{name}\n", "server": server}
        return Survey(name, fault="silent") if name in silent else Survey(name, {"node": ""}, files=files)

    nodes = {name.lower(): {"is_marked": name in left, "is_cordoned": name in left} for name in CLUSTER.nodes}
    made = reboot.plan(CLUSTER, list(map(survey, CLUSTER.hosts)), limit, nodes, only_needed, [2])
    return [step["hosts"] for step in made.for_rollout()["rollout"]]


def test_the_order_of_reboots():
    assert reboots() == [["cp1"], ["cp2"], ["e1"], ["w1", "w2"], ["W3"]]
    assert reboots(due=["e1", "w1"], left=["W3"], only_needed=True) == [["W3"], ["e1"], ["w1"]]
    assert reboots(limit=["w2"], silent=["cp1"]) == [["w2"]]


def test_no_control_plane_reboots_while_another_host_with_state_is_silent():
    with pytest.raises(RefusalError, match="e1 could not be read"):
        reboots(limit=["cp2"], silent=["e1"])
