"""What preflight finds on hosts before a deploy. The shell's part runs here, against the test's own loopback."""

import socket
import subprocess
import time
from dataclasses import replace

import pytest
from ansible_collections.sprayguard.core.plugins.module_utils._layout import NodeLayout
from ansible_collections.sprayguard.core.plugins.plugin_utils._cluster.cluster import Cluster
from ansible_collections.sprayguard.core.plugins.plugin_utils._cluster.survey import Questions, Survey
from ansible_collections.sprayguard.core.plugins.plugin_utils._hosts import questions, rules

from tests.support.network import free_port

GOOD = [rules.Host(name, name, f"id-{name}", ahead=(100, 101), free_gb=9) for name in ("cp1", "cp2", "w1")]


@pytest.mark.parametrize("runtime", ["containerd", "docker", "crio"])
def test_a_host_answers_with_its_shell_alone(tmp_path, runtime):
    (tmp_path / "etc/systemd/system").mkdir(parents=True)
    (tmp_path / f"etc/systemd/system/{runtime}.service").touch()
    with socket.create_server(("127.0.0.1", 0)) as server:
        ports = {"open": server.getsockname()[1], "closed": free_port()}
        targets = {(f"it's-$({name})", port): "127.0.0.1" for name, port in ports.items()}
        layout = NodeLayout(root=str(tmp_path), config_dir=str(tmp_path))
        asked, began = Questions({}, {}, commands=questions.commands(layout, f"{tmp_path}/a b/c", targets)), time.time()
        answers = Survey.taken("w1", asked, lambda text: subprocess.check_output(["sh", "-c", text], text=True)).files
    host = rules.Host.of("w1", answers, (began, time.time()), "", False)
    assert host.knocks == sorted([f"it's-$({name})", str(port), name] for name, port in ports.items())
    assert (host.is_new, host.node, host.free_gb > 0) == (True, socket.gethostname().lower(), True)
    assert host.ahead[0] <= 0 <= host.ahead[1]
    assert host.has_other_runtime == (runtime != "containerd")


@pytest.mark.parametrize(
    ("check", "fault", "words"),
    [
        ("clock", {"ahead": (0, 2)}, "w1 (-100 s)"),
        ("name", {"node": "cp2"}, "cp2, w1 would be one node"),
        ("machine_id", {"machine": "id-cp1"}, "cp1, w1 have the same /etc/machine-id"),
        ("port", {"knocks": [["cp1", "6443", "blocked"]]}, "w1 cannot reach port 6443 of cp1"),
        ("mirror", {"knocks": [["mirror:files.lan", "80", "closed"]]}, "w1 cannot reach files.lan at port 80"),
        ("mirror", {"knocks": [["mirror:files.lan", "80", "nameless"]]}, "w1 cannot reach files.lan"),
        ("disk", {"free_gb": 3.9}, "w1: less than 4 GB"),
    ],
)
def test_a_fault_stops_a_new_host_and_only_warns_of_a_live_cluster(check, fault, words):
    hosts = [*GOOD[:2], replace(GOOD[2], **fault)]
    (refusal,) = rules.judge(hosts, 4, []).refusals
    assert refusal.startswith(f"[{check}] ") and words in refusal
    assert rules.judge([replace(host, is_new=False) for host in hosts], 4, []) == rules.Verdict([], [refusal])
    assert rules.judge(hosts, 4, [check]) == rules.Verdict()


@pytest.mark.parametrize(
    "harmless",
    [
        {"ahead": (0, 90)},  # its answer was slow
        {"knocks": [["cp1", "6443", "closed"], ["dead", "6443", "blocked"], ["cp2", "6443", "unknown"]]},
        {"knocks": [["mirror:files.lan", "80", "nameless"]], "sets_dns": True},
    ],
)
def test_what_proves_no_fault_passes(harmless):
    assert rules.judge([*GOOD[:2], replace(GOOD[2], **harmless)], 4, []) == rules.Verdict()


def test_who_must_reach_whom():
    cluster = Cluster({"kube_control_plane": ["cp1"], "etcd": ["e1", "e2"], "kube_node": ["w1"]})
    assert {name: list(questions.ports(cluster, name, 6443)) for name in ("cp1", "e1", "w1")} == {
        "cp1": [("e1", 2379), ("e2", 2379), ("w1", 10250)],
        "e1": [("e2", 2379), ("e2", 2380)],
        "w1": [("cp1", 6443)],
    }
