"""The table, against Kubespray's files and under the real preflight."""

import json
import re

import pytest

from tests.support.faults_page import FAULTS, PAGE, page
from tests.support.keyed_nodes import Cluster
from tests.support.paths import KUBESPRAY, ROOT

pytestmark = pytest.mark.kubespray
APPROVER = {"kubelet_rotate_server_certificates": True, "https_proxy": "http://proxy.invalid:3128"}
GATEWAY = {"cilium_gateway_api_enabled": True, "gateway_api_enabled": True}
AUTH = {"containerd_registry_auth": [{"registry": "registry.invalid", "username": "me"}]}
CASES = [
    (
        {"kube_network_plugin": "cilium", **GATEWAY, "quay_image_repo": "mirror.invalid", "cni_bin_owner": "kube"},
        "cilium-owner cilium-gateway-api cilium-operator-image",
    ),
    (
        {"kube_network_plugin": "flannel", "kube_proxy_mode": "nftables", "remove_anonymous_access": True, **AUTH},
        "flannel-nftables anonymous-upgrade registry-auth",
    ),
    (
        {"kube_network_plugin": "none", **APPROVER, "metallb_enabled": True, "auto_renew_certificates": True},
        "no-network-plugin approver-without-network approver-behind-proxy strict-arp renewal-every-time",
    ),
    (
        {"_layout_root": "{{ kube_config_dir }}", "eviction_hard_control_plane": {"memory.available": "1Gi"}},
        "control-plane-eviction cgroup-v1 etcd-too-old",
    ),
    ({}, ""),
]


def test_the_page_is_current_and_every_fault_has_a_case():
    assert PAGE.read_text() == page()
    assert sorted(" ".join(ids for _, ids in CASES).split()) == sorted(fault.id for fault in FAULTS)


@pytest.mark.parametrize("fault", FAULTS, ids=lambda fault: fault.id)
def test_the_pinned_kubespray_still_has_it(fault):
    text = (KUBESPRAY / fault.evidence["file"]).read_text()
    assert fault.evidence["has"] in text if "has" in fault.evidence else fault.evidence["lacks"] not in text


@pytest.mark.parametrize(("variables", "ids"), CASES, ids=range(len(CASES)))
def test_each_is_named_before_any_change(controller, variables, ids):
    cluster = Cluster(controller, planes=1, **variables)
    controller.write("nodes/w1/sys/fs/cgroup/cpu/tasks", "")
    controller.write("nodes/cp1/usr/local/bin/etcd", "#!/bin/sh\necho etcd Version: 3.5.21\n").chmod(0o755)
    run = controller.run("playbooks/preflight.yml", "-i", cluster.save())
    assert set(re.findall(r"list ([\w-]+) in known_faults_accept", run.output)) == set(ids.split()), run.output
    is_refused = any(fault.refuses for fault in FAULTS if fault.id in ids.split())
    assert (run.code != 0, cluster.credentials.exists(), "Cannot tell" in run.output) == (
        is_refused,
        not is_refused,
        False,
    )


def test_one_is_mended_and_one_accepted(controller):
    cluster = Cluster(controller, planes=1, kube_network_plugin="cilium", **GATEWAY)
    show = {"hosts": "w1", "gather_facts": False, "tasks": [{"debug": {"msg": "OWNER {{ cni_bin_owner }}"}}]}
    plays = [{"import_playbook": str(ROOT / "playbooks/preflight.yml")}, show]
    run = controller.run(plays, "-i", cluster.save(), "-e", json.dumps({"known_faults_accept": ["cilium-gateway-api"]}))
    assert (run.code, "OWNER root" in run.output, "This run sets cni_bin_owner" in run.output) == (0, True, True), (
        run.output
    )
