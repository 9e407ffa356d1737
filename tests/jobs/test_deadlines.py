"""No task of ours waits for ever for a host that has let it in and then hangs."""

import pytest
import yaml

from tests.support.keyed_nodes import Cluster, new_token
from tests.support.paths import ROOT

ON_THE_CONTROLLER = {"add_host", "assert", "debug", "fail", "group_by", "meta", "set_fact", "include_vars"}
ON_THE_CONTROLLER |= {"import_role", "import_tasks", "include_role", "include_tasks"}


def tasks_in(entries):
    for entry in entries or ():
        for part in ("tasks", "pre_tasks", "post_tasks", "block", "rescue", "always"):
            yield from tasks_in(entry.get(part))
        yield from ((name, entry) for name in entry if "." in name and not name.endswith("import_playbook"))


def has_own_deadline(name):
    action = ROOT / f"plugins/action/{name.removeprefix('sprayguard.core.')}.py"
    return action.exists() and "KubeAction" not in action.read_text()


def test_every_task_on_a_host_has_a_deadline():
    files = [*ROOT.glob("roles/*/tasks/*.yml"), *ROOT.glob("playbooks/plays/*.yml"), *ROOT.glob("playbooks/*.yml")]
    tasks = [found for path in files for found in tasks_in(yaml.safe_load(path.read_text()))]
    assert len(tasks) > 100
    endless = [
        task["name"]
        for name, task in tasks
        if name.removeprefix("ansible.builtin.") not in ON_THE_CONTROLLER
        and not has_own_deadline(name)
        and "timeout" not in task
    ]
    assert endless == []


@pytest.mark.kubespray
def test_a_control_plane_that_hangs_is_named(controller):
    timeouts = dict.fromkeys(("operator_lock", "hardening_profile", "key_guard"), 1)
    cluster = Cluster(controller, planes=2, hardening_profile="cis", discover_timeout=5)
    cluster.variables |= {f"{name}_connect_timeout": seconds for name, seconds in timeouts.items()}
    cluster.install("cp1", new_token())
    ssh = controller.write("ssh", "#!/bin/sh\nwhile kill -0 $PPID; do sleep 1; done\n")
    ssh.chmod(0o755)
    cluster.hosts["kube_control_plane"]["hosts"]["cp2"] = {
        "ansible_connection": "ssh",
        "ansible_ssh_executable": str(ssh),
    }
    run = controller.run("playbooks/preflight.yml", "-i", cluster.save())
    assert "cp2 did not answer, so its keys were not compared: no answer within 12 s" in run.output, run.output
