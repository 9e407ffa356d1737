"""What a release offered keeps working. The playbooks' own tests hold the reports' fields."""

from tests.support import pki, released
from tests.support.controller import LOCAL
from tests.support.paths import ROOT

THEN, NOW = released.load(), released.names(ROOT)


def test_no_released_name_is_gone():
    assert {"playbook cluster", "variable backup_keep", "modules rollout takes bin_dir"} < set(THEN["offered"])
    assert set(THEN["offered"]) - set(NOW["offered"]) == set()


def test_no_released_plugin_demands_more():
    demanded = set(NOW["required"]) - set(THEN["required"])
    assert {line for line in demanded if line.partition(" takes ")[0] in THEN["offered"]} == set()


def test_modules_still_work_from_single_paths_in_place_of_a_layout(controller):
    node, ca = controller.folder / "node", pki.issue("ca")
    controller.write("node/kubelet.conf", "")
    controller.write("node/etc/etcd.env", "ETCD_NAME=etcd7\n")
    controller.write("node/pods/kube-apiserver.yaml", "    image: kube-apiserver:v1.34.3\n")
    key, old = str(ca.save(node, "ca")[1]), pki.issue("w1", ca).cert_pem.decode()
    folders = {"bin_dir": "/none", "config_dir": str(node)}
    paths = {"manifest": f"{node}/pods/kube-apiserver.yaml", "etcd_env": f"{node}/etc/etcd.env", "etcd_data_dir": "/no"}
    file = {"path": f"{node}/written", "content": "anew", "component": ""}
    calls = {
        "rollout": {"name": "x", "files": [file], "node": "w1", "manifest_dir": f"{node}/pods", **folders},
        "backup_pack": {"spool": f"{node}.spool", "secret": "once", "host": "w1", "roots": [str(node)]},
        "renewal_sign": {"certificates": [old], "signer": key, "days": 1},
    }
    calls["backup_pack"]["paths"] = paths | folders
    tasks = [{f"sprayguard.core.{name}": arguments, "register": name} for name, arguments in calls.items()]
    checks = ["backup_pack.found.etcd_name == 'etcd7'", "backup_pack.found.kube_version == '1.34.3'"]
    tasks.append({"assert": {"that": [*checks, "renewal_sign.renewed | length == 1"]}})
    run = controller.run([{"hosts": "localhost", "gather_facts": False, "vars": LOCAL, "tasks": tasks}])
    assert (run.code, (node / "written").read_text()) == (0, "anew"), run.output
