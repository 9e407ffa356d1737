"""What a terminal, a pipe and the log each get of a run."""

import contextlib
import itertools
import os
import pty
import re
import stat
import subprocess
import sys
from pathlib import Path

import pytest
import yaml
from ansible_collections.sprayguard.core.plugins.plugin_utils._console import failures, log, phases, summary
from ansible_collections.sprayguard.core.plugins.plugin_utils._jobs.plan import Plan, Stage
from mitogen import parent, ssh, sudo

from tests.support.controller import LOCAL
from tests.support.keyed_nodes import Cluster, new_token
from tests.support.paths import KUBESPRAY, ROOT

pytestmark = pytest.mark.kubespray


def on_terminal(controller, *args, cwd=ROOT, **env):
    ours, theirs = pty.openpty()
    env |= {"PATH": f"{Path(sys.executable).parent}:/usr/bin:/bin", "HOME": str(controller.home), "LC_ALL": "C.UTF-8"}
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
    with subprocess.Popen(["ansible-playbook", *args], cwd=cwd, env=env, **streams):
        os.close(theirs)
        seen = b""
        with contextlib.suppress(OSError):  # the terminal's end
            while block := os.read(ours, 65536):
                seen += block
    os.close(ours)
    return seen.decode()


def what_stays(output):
    return [line.rpartition("\r\x1b[K")[2] for line in output.split("\r\n")]


@pytest.fixture
def run(controller):
    """Preflight, then a play that prints a key, and fails alike on every host."""
    cluster, token = Cluster(controller, planes=2), new_token()
    for name in cluster.planes:
        cluster.install(name, token)
    tasks = [
        {"debug": {"msg": "the key is {{ hostvars.cp1.kube_encrypt_token }}"}, "run_once": True},
        {"name": "Harmless", "fail": {"msg": "ignored"}, "ignore_errors": True},
        {"name": "Hidden", "debug": {"msg": "not for the screen"}, "no_log": True},
        {"name": "Break", "fail": {"msg": "Missing sudo password on {{ inventory_hostname }}\x1b[2J"}},
    ]
    plays = [
        {"import_playbook": str(ROOT / "playbooks/preflight.yml")},
        {"hosts": "all", "gather_facts": False, "tasks": tasks},
    ]
    return token, (controller.write("audit.yml", plays), "-i", cluster.save())


def test_a_terminal_gets_phases_and_one_failure_and_the_log_gets_all(controller, run):
    token, args = run
    output = on_terminal(controller, *args, NO_COLOR="1")
    lines, (path,) = what_stays(output), controller.home.glob(".ansible/sprayguard/logs/*-audit.log")
    assert re.search(r"\x1b\[K  checks  \d:\d\d of \d:\d\d  \d/\d hosts  \w", output), output
    assert len(lines) < 20 and not re.search(r"TASK|WARNING|\x1b\[\d|not for the screen|ignored", output), output
    assert lines[-4:-1] == [
        "Failed on cp1, cp2, w1, in 'Break':",
        f"  Missing sudo password on {lines[-3].split()[-1]}",
        "  Pass -K, or let ansible_user use sudo. Then run this again.",
    ]
    logged = path.read_text()
    assert (str(path) in output, "TASK [Break]" in logged, stat.S_IMODE(path.stat().st_mode)) == (True, True, 0o600)
    assert ["the key is <masked" in text and token not in text for text in (output, logged)] == [True, True]


@pytest.mark.parametrize(
    ("args", "env", "has_summary"), [(["-v"], {}, True), ([], {"ANSIBLE_STDOUT_CALLBACK": "oneline"}, False)]
)
def test_the_operators_choice_of_output_stays(controller, run, args, env, has_summary):
    output = on_terminal(controller, *run[1], *args, **env)
    assert ("FAILED!" in output, "\x1b[K" in output, "audit failed after" in output) == (True, False, has_summary)


def test_a_pipe_gets_ansibles_output_with_the_recap_last(controller, run):
    output = controller.run(*run[1]).output
    assert re.search(
        r"(?s)TASK \[Break.*audit failed after.*Failed on cp1, cp2, w1.*PLAY RECAP[^\n]*(\n\w+ +: ok=[^\n]*)+\s*$",
        output,
    )
    assert "Could not match" not in output


def test_check_mode_does_not_say_that_it_changed_something(controller, run):
    output = controller.run(*run[1], "--check").output
    assert ("\n  To change  " in output, "\n  Changed  " in output) == (True, False), output


def test_a_host_that_only_joins_a_group_is_not_called_changed(controller, run):
    tasks = [{"group_by": {"key": "some"}}, {"debug": {}, "changed_when": "inventory_hostname == 'w1'"}]
    plays = [
        {"import_playbook": str(ROOT / "playbooks/preflight.yml")},
        {"hosts": "all", "gather_facts": False, "tasks": tasks},
    ]
    output = controller.run(plays, *run[1][1:]).output
    (changed,) = re.findall(r"Changed +(.*)", output)
    assert ("w1 (1)" in changed, "cp2" in changed) == (True, False), changed


def test_what_changes_only_the_controller_is_not_counted_for_a_node(controller, run):
    tasks = [{"command": "true", "delegate_to": "localhost", "run_once": True}]
    plays = [
        {"import_playbook": str(ROOT / "playbooks/preflight.yml")},  # which saves the live keys
        {"hosts": "all", "gather_facts": False, "tasks": tasks},
    ]
    output = controller.run(plays, *run[1][1:]).output
    assert re.findall(r"Changed +(.*)", output) == ["tasks on the controller (2)"], output


def test_the_next_command_has_the_options_that_it_needs(controller, run):
    playbook = controller.write("backup.yml", [{"import_playbook": str(ROOT / "playbooks/preflight.yml")}])
    output = on_terminal(controller, playbook, *run[1][1:])
    assert re.search(r"Next +ansible-playbook playbooks/restore_drill.yml -i \S+ -e restore_from=latest", output), (
        output
    )


def test_kubesprays_host_patterns_cause_no_warning(controller):
    books = [yaml.safe_load(path.read_text()) for path in (KUBESPRAY / "playbooks").glob("*.yml")]
    patterns = {play["hosts"] for book in books for play in book if "{{" not in play.get("hosts", "{{")}
    plays = [{"hosts": pattern, "gather_facts": False} for pattern in sorted(patterns)]
    groups = {group: {"hosts": {"cp1": LOCAL}} for group in ("kube_control_plane", "etcd", "kube_node", "k8s_cluster")}
    env = {"ANSIBLE_CALLBACK_PLUGINS": str(ROOT / "playbooks/callback_plugins")}
    output = controller.run(plays, "-i", controller.write("hosts.yml", groups), env=env).output
    assert ("PLAY [kube_control_plane | first]" in output, "Could not match" in output) == (True, False), output


def test_a_hidden_download_shows_its_server_and_no_password():
    whole = {"url": "https://me:pw@files.lan/a?token=x", "msg": "Request failed: https://me:pw@ HTTP Error 404: pw"}
    failure = failures.Failure.of("Download_file | Download item", {"censored": ""}, whole)
    assert (failure.cause, "proxy" in failure.advice.remedy) == ("From files.lan: HTTP Error 404", True)


@pytest.mark.parametrize(
    ("message", "word"),
    [
        (ssh.hostkey_failed_msg, "accept it"),
        (ssh.auth_incorrect_msg, "your SSH key"),
        (ssh.password_required_msg, "your SSH key"),
        (parent.Router.connection_timeout_msg, "its power"),
        (f"{parent.Connection.eof_error_msg}ssh: connect to host w1 port 22: No route to host", "its power"),
        (sudo.password_required_msg, "-K"),
        (sudo.password_incorrect_msg, "-K"),
    ],
)
def test_fast_modes_words_for_a_failed_login_have_a_remedy(message, word):
    assert word in failures.Failure("Gather minimal facts", message).advice.remedy


def test_a_failed_kubeadm_init_shows_the_cause_of_its_first_try(controller, run):
    tasks = yaml.safe_load((KUBESPRAY / "roles/kubernetes/control-plane/tasks/kubeadm-setup.yml").read_text())
    (init,) = (task for task in tasks if "rescue" in task)
    causes = {"block": "The API server is not live", "rescue": "Port 6443 is in use"}
    tries = {part: [{"name": init[part][0]["name"], "fail": {"msg": cause}}] for part, cause in causes.items()}
    plays = [
        {"import_playbook": str(ROOT / "playbooks/preflight.yml")},
        {"hosts": "cp1", "gather_facts": False, "tasks": [tries]},
    ]
    ending = controller.run(plays, *run[1][1:]).output.rpartition("Failed on cp1")[2]
    assert [cause in ending for cause in causes.values()] == [True, False], ending


def test_a_command_that_fails_without_a_word_shows_its_status():
    result = {"msg": "non-zero return code", "rc": 3, "stdout": "", "stderr": ""}
    assert failures.Failure.of("Ask", result, result).cause == "It printed nothing, and ended with status 3."


def test_a_guard_shows_every_reason_and_a_command_only_its_last_lines():
    text = "\n".join(f"reason {number}" for number in range(20))
    results = ({"msg": text}, {"msg": "non-zero return code", "rc": 1, "stderr": text})
    shown = [failures.Failure.of("Refuse", one, one, is_guard=True).cause.splitlines() for one in results]
    assert [len(lines) for lines in shown] == [20, failures.LAST_LINES]


def test_each_reason_of_a_refusal_has_a_line_and_a_host_cannot_add_one(controller, run):
    hosts = [{"name": name, "machine": "same", "free_gb": 1} for name in ("a", "b\nforged")]
    task = {"sprayguard.core.host_checks": {"hosts": hosts, "free_gb": 4, "skip": []}}
    plays = [
        {"import_playbook": str(ROOT / "playbooks/preflight.yml")},
        {"hosts": "cp1", "gather_facts": False, "tasks": [task]},
    ]
    lines = what_stays(on_terminal(controller, controller.write("checks.yml", plays), *run[1][1:]))
    below = lines[lines.index("  A deploy would fail on these hosts.") + 1 :]
    assert [line.split()[0] for line in below[:3]] == ["[machine_id]", "[disk]", "Nothing"], lines


def test_paths_below_the_working_folder_are_shown_from_there(controller, run):
    playbook = controller.write("preflight.yml", [{"import_playbook": str(ROOT / "playbooks/preflight.yml")}])
    inventory = Path(run[1][2])
    output = on_terminal(
        controller, playbook, "-i", inventory, cwd=inventory.parent, ANSIBLE_CONFIG=ROOT / "ansible.cfg"
    )
    assert re.search(rf"Next .* \S+/cluster.yml -i {inventory.name}\r", output), output


def test_the_journal_is_read_once_for_hosts_that_fail_alike():
    failed = {
        name: failures.Failure("Join to cluster if needed", f"10.0.0.{name[1]} timed out") for name in ("w1", "w2")
    }
    lines = list(failures.lines(failed, {"10.0.0.1": "w1", "10.0.0.2": "w2"}, lambda host, unit: [f"{unit} of {host}"]))
    assert (len(lines), lines[3]) == (5, "    kubelet of w1")


def test_only_our_oldest_logs_go(tmp_path):
    for name in ["notes.log", *(f"20200101-0000{number:02}-1-cluster.log" for number in range(60))]:
        (tmp_path / name).touch()
    log.Log(tmp_path, "verify")
    names = sorted(path.name for path in tmp_path.iterdir())
    assert (len(names), names[0], names[-1]) == (log.KEPT + 1, "20200101-000011-1-cluster.log", "notes.log")


def test_kubespray_has_the_roles_and_tasks_that_are_named():
    text = "".join(path.read_text() for path in KUBESPRAY.glob("roles/**/*.yml"))
    assert [one.task for one in failures.ADVICE if not re.search(f"name: .*{one.task}", text)] == []
    assert [role for role in phases.KUBESPRAY if not (KUBESPRAY / "roles" / role).is_dir()] == []


def test_a_deploy_goes_through_its_phases():
    ours, theirs = "sprayguard.core.", "kubernetes_sigs.kubespray."
    roles = [f"{ours}scrub", f"{theirs}etcd", f"{theirs}adduser", f"{theirs}network_plugin/calico", f"{ours}scrub"]
    seen = itertools.accumulate(roles, lambda phase, role: phases.after(phase, role, "", ""), initial=phases.CHECKS)
    assert list(seen) == ["checks", "checks", "etcd", "etcd", "network", "our checks"]


def test_no_phase_comes_twice_when_kubespray_returns_to_a_role():
    roles = ["kubernetes/preinstall", "kubernetes/kubeadm", "network_plugin/cni"]
    roles += ["kubernetes/kubeadm", "kubernetes-apps/ansible", "kubernetes/preinstall", "kubernetes/preinstall"]
    seen = itertools.accumulate(
        roles, lambda phase, role: phases.after(phase, f"kubernetes_sigs.kubespray.{role}", "", ""), initial="checks"
    )
    named = [phase for phase, _ in itertools.groupby(seen)]
    assert named == ["checks", "hosts", "workers", "network", "add-ons", "hosts' DNS"]
    assert phases.after(phases.BACKUP, "kubernetes_sigs.kubespray.download", "", "") == phases.BACKUP


@pytest.mark.parametrize("phase", [phases.CHECKS, phases.BACKUP])
def test_preparing_for_kubespray_begins_no_phase(phase):
    tops = yaml.safe_load((ROOT / "roles/scrub/tasks/begin.yml").read_text())
    scrubs = [task["name"] for top in tops for task in top.get("block", [top])]
    tasks = [*(("scrub", name) for name in scrubs), ("backup", "Attend to the backup timers, with the step check")]
    assert {phases.after(phase, f"sprayguard.core.{role}", name, "") for role, name in tasks} == {phase}


def test_each_stage_of_a_plan_is_a_phase_whatever_its_tasks_are_called(controller):
    role = "collections/ansible_collections/mine/own/roles/job/tasks/step.yml"
    controller.write(role, [{"name": "Any name", "command": "sleep 1"}])
    stages = [Stage.in_turn("First", ["a", "b"], "step"), Stage.together("Second", ["b"], "step")]
    variables = {"_job_rollout_name": "mine.own.job", "_job_rollout_plan": Plan([], stages).for_rollout()}
    play = {"hosts": "all", "gather_facts": False, "vars": variables, "roles": ["sprayguard.core.job_rollout"]}
    hosts = controller.write("hosts.yml", {"all": {"hosts": dict.fromkeys("ab"), "vars": LOCAL}})
    env = {
        "ANSIBLE_COLLECTIONS_PATH": f"{controller.folder}/collections:{ROOT}/playbooks/collections",
        "ANSIBLE_CALLBACK_PLUGINS": str(ROOT / "playbooks/callback_plugins"),
    }
    output = on_terminal(controller, controller.write("job.yml", [play]), "-i", hosts, NO_COLOR="1", **env)
    ended = [line.split()[-1] for line in what_stays(output) if line.startswith("done ")]
    assert [name for name in ended if name != phases.CHECKS] == ["First", "Second"], output


def test_the_summary_has_verifys_warnings():
    ending = summary.Summary("verify", 0)
    ending.read("etcd          cp1  ok       leader\ncertificates  cp2  warning  it has 21 days left")
    assert list(ending.lines({}, None, None))[1:] == ["  Warning     certificates, cp2: it has 21 days left"]


def test_the_drill_that_follows_a_backup_names_its_file():
    ending = summary.Summary("backup", 0)
    ending.read("Wrote and read back /my backups/prod.local-20300101T000000Z-backup.tar.age\n  etcd 3.5.36 from cp1")
    assert ending.backup == "prod.local-20300101T000000Z-backup.tar.age"
