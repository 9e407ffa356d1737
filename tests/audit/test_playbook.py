"""The audit as an operator runs it, on local hosts with scratch folders."""

import base64
import json
import os
import secrets
import subprocess

import pytest
import yaml

from tests.support import pki, released
from tests.support.audit import ROLE, Site, join_token, plant
from tests.support.network import free_port
from tests.support.paths import TOOLS


@pytest.mark.kubespray
def test_audit_yml_only_reports_and_needs_no_cluster(controller):
    site, identity = Site(controller), pki.issue("someone")
    site.variables["tmp_audit_remove"] = True
    plant(site.tmp("worker") / "original.pem", identity.key_pem)
    copy = plant(site.tmp("worker") / "tmpabcd1234", identity.key_pem)
    odd = "{{ 6 * 7 }}{% x %}\x1b[2J\n"
    plant(site.tmp("worker") / odd, identity.key_pem)
    plant(site.tmp("cp") / "join.sh", f"kubeadm join --token {join_token()}")
    plant(site.tmp("jump") / "outside-limit", identity.key_pem)
    plant(site.tmp("localhost") / os.fsdecode(b"\xff"), identity.key_pem)
    plant(site.root / "worker/etc/kubeadm-client.conf", f"token: {join_token()}", 0o640)

    run = site.run("playbooks/audit.yml", "--limit=worker", "--tags=other", "-e", "tmp_audit_remove=true")

    assert run.code == 0, run.output
    assert copy.exists()
    assert {name: (item["kind"], item["action"], item["live"]) for name, item in site.findings.items()} == {
        ("worker", "original.pem"): ("private_key", "reported", "unknown"),
        ("worker", "tmpabcd1234"): ("python_client_key", "reported", "unknown"),
        ("worker", odd): ("private_key", "reported", "unknown"),
        ("worker", "kubeadm-client.conf"): ("join_file", "reported", "unknown"),
        ("cp", "join.sh"): ("join_token", "reported", "unknown"),
        ("localhost", "\\xff"): ("private_key", "reported", "unknown"),
    }
    assert "{{ 6 * 7 }}{% x %}\\x1b[2J\\n" in run.output
    assert "\x1b" not in run.output
    assert site.report["hosts_left_out"] == ["jump"]
    released.assert_has_fields("audit", site.report)
    assert site.report_path.stat().st_mode & 0o777 == 0o600


def test_live_is_judged_against_the_real_cluster_and_no_secret_is_shown(controller, api):
    site = Site(controller, api)
    token, expired = join_token(), join_token()
    for value, ttl in ((token, "1h"), (expired, "1ms")):
        create = [TOOLS / "kubeadm", "token", "create", value, f"--ttl={ttl}", f"--kubeconfig={api.admin_conf}"]
        subprocess.run(create, check=True, capture_output=True)
    tmp = site.tmp("worker")
    save = [TOOLS / "etcdctl", f"--endpoints={api.etcd_url}", "snapshot", "save", tmp / "snapshot"]
    subprocess.run(save, check=True, capture_output=True)
    user = pki.issue("user", api.ca)
    plant(tmp / "token", f"--token {token}")
    plant(tmp / "expired-token", expired)
    plant(tmp / "guessed-secret", f"{token[:7]}{join_token()[7:]}")
    plant(tmp / "kubeconfig", yaml.safe_dump(api.kubeconfig(user)))
    plant(tmp / "expired-kubeconfig", yaml.safe_dump(api.kubeconfig(pki.issue("user", api.ca, days=-1))))
    plant(tmp / "foreign-kubeconfig", json.dumps(api.kubeconfig(pki.issue("user", pki.issue("kubernetes")))))
    plant(tmp / "checksum", secrets.token_hex(32))
    plant(site.tmp("localhost") / "ca-key", api.ca.key_pem)
    plant(site.tmp("jump") / "stranger", pki.issue("stranger").key_pem)
    plant(site.tmp("worker") / "tmpabcd1234", api.admin.key_pem)

    run = site.run([ROLE], "-vvv", "--diff", "-e", "tmp_audit_fail_on=live", "-e", "tmp_audit_remove=true")
    api.kubectl("delete", "secret", "-n", "kube-system", *(f"bootstrap-token-{t[:6]}" for t in (token, expired)))

    assert {name: item["live"] for (_, name), item in site.findings.items()} == {
        "token": True,
        "expired-token": False,
        "guessed-secret": False,
        "kubeconfig": True,
        "expired-kubeconfig": False,
        "foreign-kubeconfig": False,
        "ca-key": True,
        "stranger": False,
        "tmpabcd1234": True,
        "snapshot": True,
    }, run.output[-3000:]
    assert site.findings["worker", "snapshot"]["kind"] == "etcd_snapshot"
    assert site.findings["worker", "tmpabcd1234"]["action"] == "removed", "its original is on the control plane"
    assert run.code == 2
    assert "such findings remain: 4" in run.output
    shown = run.output + site.report_path.read_text()
    for identity in (api.ca, api.admin, user):
        assert identity.key_pem.split(b"\n")[1].decode() not in shown
        assert base64.b64encode(identity.key_pem).decode()[60:120] not in shown
    assert token[7:] not in shown


def test_hosts_that_cannot_be_scanned_fail_the_audit_and_appear_in_the_report(controller):
    site = Site(controller)
    dead = {"ansible_connection": "ssh", "ansible_host": "127.0.0.1", "ansible_port": free_port()}
    site.hosts.update(cp=dead, removed=dict(dead), jump={"tmp_audit_allow": [{"path": "/x"}]}, dropped={})
    site.variables.update(
        tmp_audit_delegates=["stranger"],
        tmp_audit_controller_paths=[str(controller.tmp), "~/.ansible/tmp"],
        sprayguard_removed_nodes=["removed"],
    )
    for host in ("worker", "stranger", "dropped", "localhost"):
        plant(site.tmp(host) / "key", pki.issue(host).key_pem)

    drop = {"ansible.builtin.fail": None, "when": "inventory_hostname == 'dropped'"}

    run = site.run([{"hosts": "dropped,worker", "gather_facts": False, "tasks": [drop]}, ROLE])

    assert {host["host"]: host["status"] for host in site.report["hosts"]} == {
        "cp": "unreachable",
        "removed": "gone",
        "jump": "failed",
        "worker": "scanned",
        "dropped": "scanned",
        "stranger": "scanned",
        "localhost": "scanned",
    }, run.output
    assert set(site.findings) == {("worker", "key"), ("stranger", "key"), ("dropped", "key")}, "none in Ansible's own"
    assert run.code == 2
    assert len(site.report["failures"]) == 2
    assert "cp could not be scanned" in run.output
    assert "Entry 1 of tmp_audit_allow has no reason" in run.output


def test_the_default_paths_are_the_temp_folders_and_ansibles_own(controller):
    """Only the variable is read; this machine's folders are not searched."""
    site = Site(controller)
    del site.variables["tmp_audit_paths"]
    site.hosts["worker"] = {"ansible_remote_tmp": "/srv/ansible"}
    save = {"ansible.builtin.copy": {"content": "{{ tmp_audit_paths | to_json }}", "dest": "{{ kube_config_dir }}"}}
    expose = {"ansible.builtin.import_role": {"name": "sprayguard.core.tmp_audit", "tasks_from": "release"}}
    folders = [site.tmp(host).parent for host in ("cp", "worker")]

    run = site.run([{"hosts": "cp,worker", "gather_facts": False, "tasks": [expose, save]}])

    assert run.code == 0, run.output
    cp, worker = (set(json.loads((folder / "etc").read_text())) for folder in folders)
    assert cp >= {"/tmp", "/var/tmp", "/dev/shm", "$TMPDIR", "~/.ansible/tmp", f"{controller.home}/.ansible/tmp"}
    assert worker - cp == {"/srv/ansible"}


def test_the_controller_is_never_root_and_check_mode_removes_nothing(controller):
    site, identity = Site(controller), pki.issue("someone")
    site.variables.update(ansible_become=True, ansible_become_exe="/nonexistent", ansible_become_user="nobody")
    site.variables.update(tmp_audit_kubespray_delegates=False, tmp_audit_remove=True)
    site.hosts["worker"] = {"ansible_become": False}
    plant(controller.home / ".kube/key.pem", identity.key_pem)
    copy = plant(site.tmp("localhost") / "tmpabcd1234", identity.key_pem)

    run = site.run([ROLE], "--limit=worker", "--check", "-b")

    assert run.code == 0, run.output
    assert site.findings["localhost", copy.name]["action"] == "would_remove"
    assert copy.exists()
