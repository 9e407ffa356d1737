"""With and without the shortcuts, a playbook does and prints the same."""

import pytest

from tests.support.controller import LOCAL
from tests.support.paths import ROOT


def show(name):
    return {"debug": {"var": name}}


def plays(counter):
    counted = f"lookup('pipe', 'echo x >> {counter}; echo no') == 'yes'"
    tasks = [
        {"debug": {}, "when": [True, "inventory_hostname == 'a'"], "register": "some"},
        show("some"),
        {"debug": {}, "when": False, "register": "none_at_all", "run_once": True},
        show("none_at_all"),
        {"block": [{"debug": {}, "register": "inherited"}], "when": "some is skipped", "run_once": True},
        show("inherited"),
        {"debug": {}, "when": "ansible_pipelining is defined or ansible_search_path is defined"},
        {"debug": {}, "when": f"not ({counted})"},
        {"debug": {}, "when": "not hostvars.a.indirect"},
        {"debug": {}, "when": "false", "no_log": True},
        {"debug": {}, "when": "item", "loop": [False, True]},
        {"debug": {}, "when": "no_such_variable", "ignore_errors": True},
        {"debug": {}, "when": "1 | no_such_filter", "ignore_errors": True},
        {"import_role": {"name": "own_filter"}},
        {"command": "true", "notify": "handler"},
    ]
    variables = {**LOCAL, "indirect": "{{ " + counted + " }}"}
    play = {"hosts": "all", "gather_facts": False, "tasks": tasks}
    play["handlers"] = [{"name": "handler", "debug": {}, "when": "inventory_hostname == 'b'"}]
    return {"all": {"hosts": {"a": variables, "b": variables}}}, [play]


@pytest.mark.parametrize("strategy", ["linear", "sprayguard.core.fast"])
def test_the_output_and_the_number_of_lookups_are_the_same(controller, strategy):
    counter = controller.write("lookups", "")
    hosts, playbook = plays(counter)
    controller.write("roles/own_filter/tasks/main.yml", [{"debug": {"msg": "{{ 'a' | upper }}"}}])
    own = "class FilterModule:\n    def filters(self):\n        return {'upper': lambda text: 'mine'}\n"
    controller.write("roles/own_filter/filter_plugins/own.py", own)
    env = {"ANSIBLE_CALLBACK_PLUGINS": str(ROOT / "playbooks/callback_plugins"), "ANSIBLE_STRATEGY": strategy}

    def outcome(enabled):
        counter.write_text("")
        settings = {**env, "SPRAYGUARD_SHORTCUTS": enabled, "ANSIBLE_DISPLAY_SKIPPED_HOSTS": "true"}
        run = controller.run(playbook, "-i", controller.write("hosts.yml", hosts), "-v", env=settings)
        assert run.code == 0, run.output
        return sorted(line for line in run.output.splitlines() if '"delta"' not in line), counter.read_text()

    with_them = outcome("true")
    assert with_them == outcome("false")
    assert with_them[1] == "x\n" * 4
    assert sum('"mine"' in line for line in with_them[0]) == 2


@pytest.mark.parametrize(("enabled", "workers"), [("true", 0), ("false", 1)])
def test_a_skipped_task_needs_no_worker_unless_they_are_switched_off(controller, enabled, workers):
    env = {"ANSIBLE_CALLBACK_PLUGINS": str(ROOT / "playbooks/callback_plugins"), "ANSIBLE_DEBUG": "true"}
    play = {"hosts": "localhost", "gather_facts": False, "tasks": [{"debug": {}, "when": "1 > 2"}]}
    run = controller.run([play], env={**env, "SPRAYGUARD_SHORTCUTS": enabled})
    assert "skipped=1" in run.output
    assert run.output.count("running TaskExecutor() for localhost/TASK: debug\n") == workers


@pytest.mark.kubespray
def test_fast_mode_finds_kubesprays_own_module_by_its_short_name(controller):
    play = {"hosts": "localhost", "gather_facts": False, "collections": ["kubernetes_sigs.kubespray"]}
    play["tasks"] = [{"kube": {"kubectl": "/bin/true", "filename": ["none.yml"], "state": "latest"}}]
    run = controller.run([play], env={"ANSIBLE_STRATEGY": "sprayguard.core.fast"})
    assert run.code == 0, run.output
