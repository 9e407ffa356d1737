"""What a rolling change does about the pods beside the components that it restarts."""

import json

import pytest
import yaml

from tests.support.cluster import command, eventually

UNIT = "/etc/systemd/system/kubelet.service"


def roll(cluster, folder, name, files, **options):
    """One step of the rollout on one node, as every job makes it."""
    paths = {"bin_dir": "/usr/local/bin", "config_dir": "/etc/kubernetes", "manifest_dir": "/etc/kubernetes/manifests"}
    step = {"name": "test", "node": name, "files": files, "timeout": 20, **paths, **options}
    play = {"hosts": name, "gather_facts": False, "roles": ["kubernetes_sigs.kubespray.kubespray_defaults"]}
    (folder / "roll.yml").write_text(json.dumps([{**play, "tasks": [{"sprayguard.core.rollout": step}]}]))
    return command("ansible-playbook", folder / "roll.yml")


@pytest.fixture
def probed(cluster):
    probe = {"tcpSocket": {"port": 8080}, "periodSeconds": 1}
    cluster.start_pod("probed", cluster.workers[0], "httpd", "-f", "-p", "8080", readinessProbe=probe)
    cluster.kubectl("wait", "--for=condition=Ready", "pod/probed")
    yield
    cluster.kubectl("delete", "pod", "probed")


def test_a_kubelet_that_no_longer_reaches_its_pods_gets_its_old_unit_back(cluster, probed, tmp_path):
    worker = cluster.workers[0]
    before = cluster.host(worker).file(UNIT).content_string
    without_pods = before.replace(" 10.233.64.0/18", "")
    assert without_pods != before
    run = roll(cluster, tmp_path, worker, [{"path": UNIT, "content": without_pods, "component": "kubelet"}])
    after = cluster.host(worker).file(UNIT).content_string
    if after != before:
        roll(cluster, tmp_path, worker, [{"path": UNIT, "content": before, "component": "kubelet"}])
    assert run.code != 0
    assert "these pods were ready before, and are not now: default/probed" in run.output
    assert "The old files are back, and it is healthy" in run.output
    assert after == before


def test_a_static_pod_that_mounts_admin_conf_gets_the_new_one(cluster, tmp_path):
    """As kube-vip's does."""
    name, path = cluster.control_planes[-1], "/etc/kubernetes/admin.conf"
    host, manifest = cluster.host(name), "/etc/kubernetes/manifests/vip.yml"
    container = {"name": "holder", "image": cluster.busybox, "command": ["sleep", "600"]}
    container["volumeMounts"] = [{"name": "kubeconfig", "mountPath": path}]
    spec = {"containers": [container], "volumes": [{"name": "kubeconfig", "hostPath": {"path": path}}]}
    pod = {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "kube-vip", "namespace": "kube-system"}}
    before = host.file(path).content_string

    def last_line():
        return cluster.kubectl("exec", "-nkube-system", f"kube-vip-{name}", "--", "tail", "-n1", path)

    cluster.write(name, manifest, yaml.safe_dump({**pod, "spec": {**spec, "terminationGracePeriodSeconds": 1}}))
    try:
        eventually(last_line)
        run = roll(cluster, tmp_path, name, [{"path": path, "content": before + "# renewed\n", "component": ""}])
        assert run.code == 0, run.output
        is_new = eventually(last_line) == "# renewed\n"
        assert is_new
    finally:
        cluster.write(name, path, before)
        host.check_output(f"rm {manifest}")
