"""`hardening_os` on a deployed cluster, in order: `make e2e-os`."""

import json
import re
from collections import Counter

import pytest

from lab import openscap
from tests.support.cluster import command

ON = "-e", "hardening_os=true"
FILES = "find /etc/ssh /etc/pam.d /etc/security /etc/login.defs /etc/shadow /etc/fstab /etc/sysctl.d -type f"
STATE = f"{FILES} | sort | xargs sha256sum; sysctl net.ipv4.conf.all.send_redirects"
LEFT = "ls -d /var/lib/sprayguard/os-undo /etc/systemd/system/sprayguard-os-undo.* 2>/dev/null; true"


def states(cluster):
    return {name: cluster.host(name).check_output("sh -c %s", STATE) for name in cluster.hosts}


def setting(cluster, name, key):
    return cluster.host(name).check_output("sh -c %s", f"sshd -T | grep ^{key}; true")


@pytest.fixture(scope="module", autouse=True)
def root_on_the_bastion(cluster):
    if cluster.is_fenced:
        cluster.write("bastion", "/etc/sudoers.d/deploy", "deploy ALL=(ALL) ALL\n")


@pytest.fixture(scope="module")
def play(cluster, jobs, tmp_path_factory):
    """Only the guards and the baseline, on one host."""
    path = tmp_path_factory.mktemp("os") / "baseline.yml"
    imports = ("inventory", "operating_system")
    path.write_text(json.dumps([{"import_playbook": f"{jobs.checkout}/playbooks/plays/{n}.yml"} for n in imports]))
    return lambda host, **values: command("ansible-playbook", path, *ON, "-e", json.dumps(values), "--limit", host)


def test_a_worker_that_locks_ansible_out_undoes_the_baseline_by_itself(cluster, play):
    worker, before = cluster.workers[0], states(cluster)
    run = play(worker, ssh_allow_users="nobody")
    assert f"A new login to {worker}, with sudo, failed" in run.output, run.output[-6000:]
    assert "Its old files are back, and a new login works." in run.output, run.output[-6000:]
    assert (run.code, states(cluster)) == (2, before)
    assert cluster.host(worker).check_output("sh -c %s", LEFT) == ""


def test_a_bastion_that_would_forward_nothing_is_put_back(cluster, play):
    if not cluster.is_fenced:
        pytest.skip("this shape has no bastion")
    run = play("bastion", ssh_allow_tcp_forwarding="no")
    assert "Its old files are back" in run.output, run.output[-6000:]
    assert setting(cluster, "bastion", "allowtcpforwarding") == "allowtcpforwarding yes"


def test_every_host_gets_the_baseline_and_keeps_its_fence(cluster, jobs):
    worker = cluster.workers[0]
    fence, before = setting(cluster, worker, "allowusers"), openscap.scan("cp3")
    jobs.succeed("harden", *ON)
    after = openscap.scan("cp3")
    print("OpenSCAP before:", Counter(before.values()), "after:", Counter(after.values()))
    for result in ("pass", "fail"):
        print(f"Now {result}:", sorted(rule for rule in after if after[rule] == result != before[rule]))
    if "bookworm" in cluster.host(worker).file("/etc/os-release").content_string:
        assert Counter(after.values())["pass"] > Counter(before.values())["pass"]
    assert setting(cluster, worker, "allowusers") == fence
    for name in cluster.hosts:
        assert setting(cluster, name, "allowtcpforwarding") == "allowtcpforwarding no"
        assert cluster.host(name).check_output("sh -c %s", LEFT) == ""


def test_pods_still_reach_each_other_after_a_reboot(cluster, jobs):
    for name in (cluster.workers[0], cluster.control_planes[-1]):
        with cluster.powered_off(name):
            pass
    jobs.succeed("verify", "-e", "verify_wait=180")  # those two hosts may have had all of CoreDNS
    assert {row["status"] for row in cluster.report("verify")["checks"] if row["check"] == "network"} == {"ok"}


def test_a_second_run_changes_nothing(cluster, play):
    run = play(cluster.workers[0])
    recap = re.search(rf"(?m)^{cluster.workers[0]} +: ok=\d+ +changed=(\d+)", run.output)
    assert (run.code, recap[1]) == (0, "0"), run.output[-6000:]
