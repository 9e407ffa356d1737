"""With and without the shortcuts, a playbook does and prints the same."""

from collections import Counter

import pytest
import yaml
from ansible.utils.unsafe_proxy import wrap_var
from ansible_collections.sprayguard.core.plugins.plugin_utils._ansible import large_values

from tests.support.controller import LOCAL
from tests.support.paths import KUBESPRAY, ROOT


def show(name):
    return {"debug": {"var": name}}


def cached_fact(value):
    return [
        {"set_fact": {"kept": value, "cacheable": True}},
        show("ansible_facts.kept"),
        show("hostvars.a.ansible_facts"),
    ]


ONE_ENTRY = [
    "{{ downloads.one.url }} {{ downloads.two }}",
    "{{ downloads.one }} {{ downloads | length }}",
    "{{ downloads.absent | default('none') }}",
    "{{ downloads.items() | first }}",
    "{% set downloads = {'one': 'own'} %}{{ downloads.one }}",
    "{% for downloads in [{'one': 'own'}] %}{{ downloads.one }}{% endfor %}",
]
LARGE = [
    "{{ groups }} {{ ansible_play_hosts }} {{ ansible_play_batch[0] }}",
    "{{ groups.all.append('c') }}{{ groups.all }}",
    "{{ groups.all | length }}",
    "{% set groups = ['own'] %}{{ groups }}",
    "{% for ansible_play_hosts in [1] %}{{ ansible_play_hosts }}{% endfor %}",
    "{{ _discover_cluster | default('none') }}",
]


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
        {"debug": {}, "when": "inventory_hostname == 'a'", "delegate_to": "b"},
        {"debug": {}, "when": "ansible_delegated_vars is defined", "delegate_to": "b"},
        {"debug": {}, "when": "false", "delegate_to": "{{ '' }}", "ignore_errors": True},
        *({"debug": {"msg": text}, "ignore_errors": True} for text in (*ONE_ENTRY, *LARGE)),
        {"command": "echo {{ '{{' }} 1 + 1 }}", "register": "_discover_cluster"},
        {"debug": {"msg": "{{ via }}"}, "vars": {"via": "{{ _discover_cluster.stdout }}"}},
        {"debug": {"msg": "{{ downloads.one }}"}, "vars": {"downloads": "{{ dict(one=1) }}"}},
        {
            "debug": {"msg": "{{ downloads.one }}"},
            "vars": {"downloads": {"one": "{{ nothing }}"}},
            "ignore_errors": True,
        },
        *(task for value in (1, "{{ '{{' }} 1 + 1 }}") for task in cached_fact(value)),
        {"meta": "clear_facts"},
        show("ansible_facts.kept"),
        {"set_fact": {"once": "{{ " + counted + " }}", "own": "{{ [inventory_hostname] }}"}, "register": "noted"},
        {"block": [show("own"), show("noted")], "environment": {"A": "{{ own }}"}, "become": "{{ own == [] }}"},
        {"assert": {"that": "own == ['a']"}, "ignore_errors": True},
        {"include_role": {"name": "own_filter"}, "when": "own == ['b']"},
        {"include_tasks": "{{ 'more' }}.yml", "vars": {"word": "{{ own }}"}, "register": "included"},
        {"include_tasks": {"file": "more.yml", "apply": {"vars": {"word": 1}}}, "when": "own == ['a']"},
        {"include_vars": "values.yml", "register": "read"},
        {"include_vars": "absent.yml", "ignore_errors": True},
        {"group_by": {"key": "{{ item }}"}, "loop": ["every", "only_{{ inventory_hostname }}"]},
        {
            "debug": {
                "msg": "{{ included }} {{ late }} {{ group_names }} {{ query('sprayguard.core.cluster', 'name') }}"
            }
        },
        {"command": "true", "loop": [1], "when": "item > 1", "retries": 2, "until": "true", "timeout": 9},
        {"shell": f"echo x >> {counter}", "loop": [1], "retries": 1, "delay": 0, "until": "true"},
        {"debug": {"msg": "{{ own }}"}, "changed_when": True, "notify": "handler"},
        {"command": "echo {{ item }}", "loop": [1, 2], "when": "item > 2", "register": "none_ran"},
        {"shell": f"echo x >> {counter}", "loop": [1, 2], "when": "item > 1"},
        {"set_fact": {"sum": "{{ sum | default(0) | int + item }}"}, "with_items": [1, [2, 3]]},
        {"set_fact": {"sum": "{{ sum | int + item }}"}, "loop": "{{ range(50) }}"},
        {"set_fact": {"given": "{{ own }}"}, "delegate_to": "b", "delegate_facts": True, "run_once": True},
        {"set_fact": {"hidden": "1"}, "no_log": True},
        {"debug": {"msg": "{{ none_ran }} {{ sum }} {{ given | default('') }} {{ item | default('gone') }}"}},
        {"debug": {"msg": "{{ vars.own.append(1) }} {{ own.append(2) }}"}},
        show("own"),
        {"import_role": {"name": "own_filter"}},
        {"command": "true", "notify": "handler"},
    ]
    variables = {**LOCAL, "indirect": "{{ " + counted + " }}"}
    variables["downloads"] = {"one": {"url": "{{ inventory_hostname }}"}, "two": ["{{ 1 + 1 }}"]}
    play = {"hosts": "all", "gather_facts": False, "tasks": tasks}
    play["handlers"] = [{"name": "handler", "debug": {}, "when": "inventory_hostname == 'b'"}]
    return {"all": {"hosts": {"a": variables, "b": variables}}}, [play]


@pytest.mark.parametrize("strategy", ["linear", "sprayguard.core.fast"])
def test_the_output_and_the_number_of_lookups_are_the_same(controller, strategy):
    counter = controller.write("lookups", "")
    hosts, playbook = plays(counter)
    controller.write("roles/own_filter/tasks/main.yml", [{"debug": {"msg": "{{ 'a' | upper }}"}}])
    controller.write("more.yml", [show("word")])
    controller.write("values.yml", {"late": "{{ own }}"})
    own = "class FilterModule:\n    def filters(self):\n        return {'upper': lambda text: 'mine'}\n"
    controller.write("roles/own_filter/filter_plugins/own.py", own)
    env = {"ANSIBLE_CALLBACK_PLUGINS": str(ROOT / "playbooks/callback_plugins"), "ANSIBLE_STRATEGY": strategy}
    env["ANSIBLE_FORKS"] = "1"  # or an include names its hosts in the order in which their workers end

    def outcome(enabled):
        counter.write_text("")
        settings = {**env, "SPRAYGUARD_SHORTCUTS": enabled, "ANSIBLE_DISPLAY_SKIPPED_HOSTS": "true"}
        run = controller.run(playbook, "-i", controller.write("hosts.yml", hosts), "-v", env=settings)
        assert run.code == 0, run.output
        varying = '"delta"', " finished in ", "/sprayguard/logs/"
        lines = [line for line in run.output.splitlines() if not any(words in line for words in varying)]
        return Counter(lines), counter.read_text()

    (lines, lookups), (usual_lines, usual_lookups) = outcome("true"), outcome("false")
    assert (lines - usual_lines, usual_lines - lines, lookups) == ({}, {}, usual_lookups)
    assert lookups.count("x") >= 6
    assert sum('"mine"' in line for line in lines.elements()) == 3


@pytest.mark.parametrize(("enabled", "workers"), [("true", 0), ("false", 6)])
def test_a_skipped_or_light_task_needs_no_worker_unless_they_are_switched_off(controller, enabled, workers):
    env = {"ANSIBLE_CALLBACK_PLUGINS": str(ROOT / "playbooks/callback_plugins"), "ANSIBLE_DEBUG": "true"}
    play = {"hosts": "localhost", "gather_facts": False, "tasks": [{"debug": {}, "when": "1 > 2"}, {"debug": {}}]}
    play["tasks"] += [
        {"include_tasks": str(controller.write("more.yml", [{"include_vars": "values.yml"}]))},
        {"group_by": {"key": "{{ query('sprayguard.core.cluster', 'etcd_kind')[0] }}"}},
        {"command": "true", "loop": [1], "when": "item > 1", "retries": 2},
    ]
    controller.write("values.yml", {"one": 1})
    run = controller.run([play], env={**env, "SPRAYGUARD_SHORTCUTS": enabled})
    assert "skipped=2" in run.output
    assert run.output.count("done running TaskExecutor() for localhost/TASK: ") == workers


@pytest.mark.parametrize(("enabled", "rendered"), [("true", ""), ("false", "x\n")])
def test_one_entry_of_downloads_is_rendered_without_the_others(controller, enabled, rendered):
    counter = controller.write("lookups", "")
    play = {"hosts": "localhost", "gather_facts": False, "tasks": [{"assert": {"that": "downloads.one == 2"}}]}
    play["vars"] = {"downloads": {"one": "{{ two }}", "other": f"{{{{ lookup('pipe', 'echo x >> {counter}') }}}}"}}
    env = {"ANSIBLE_CALLBACK_PLUGINS": str(ROOT / "playbooks/callback_plugins"), "SPRAYGUARD_SHORTCUTS": enabled}
    run = controller.run([play], "-e", '{"two": 2}', env=env)
    assert (run.code, counter.read_text()) == (0, rendered), run.output


@pytest.mark.parametrize(("enabled", "reads"), [("true", 2), ("false", 6)])
def test_the_nodes_addresses_are_read_once_for_a_task_and_anew_for_the_next(controller, enabled, reads):
    counter = controller.write("lookups", "")
    counted = f"{{{{ lookup('pipe', 'echo x >> {counter}; echo 192.0.2.1') }}}}"
    nodes = {"a": {**LOCAL, "ip": counted}, "b": LOCAL, "c": LOCAL}
    reader = {"name": large_values.KUBESPRAYS_READER, "debug": {"msg": f"{{{{ {large_values.SHARED} }}}}."}}
    tasks = [{"include_vars": str(ROOT / "roles/hardening_profile/vars/kubelet_addresses.yml")}, reader]
    tasks += [{"set_fact": {"main_ips": ["192.0.2.2"]}}, dict(reader)]
    env = {"ANSIBLE_CALLBACK_PLUGINS": str(ROOT / "playbooks/callback_plugins"), "SPRAYGUARD_SHORTCUTS": enabled}
    hosts = controller.write("hosts.yml", {"kube_node": {"hosts": nodes}})
    run = controller.run([{"hosts": "all", "gather_facts": False, "tasks": tasks}], "-i", hosts, env=env)
    shown = [run.output.count(f"link-local {text}.") for text in ("192.0.2.1", "192.0.2.1 192.0.2.2")]
    assert (shown, counter.read_text().count("x")) == ([3, 3], reads), run.output


@pytest.mark.kubespray
def test_kubespray_writes_the_kubelets_unit_in_the_task_that_we_name():
    tasks = yaml.safe_load((KUBESPRAY / "roles/kubernetes/node/tasks/kubelet.yml").read_text())
    names = [task["name"] for task in tasks if task.get("template", {}).get("src") == "kubelet.service.j2"]
    assert names == [large_values.KUBESPRAYS_READER]


@pytest.mark.kubespray
def test_fast_mode_finds_kubesprays_own_module_by_its_short_name(controller):
    play = {"hosts": "localhost", "gather_facts": False, "collections": ["kubernetes_sigs.kubespray"]}
    play["tasks"] = [{"kube": {"kubectl": "/bin/true", "filename": ["none.yml"], "state": "latest"}}]
    run = controller.run([play], env={"ANSIBLE_STRATEGY": "sprayguard.core.fast"})
    assert run.code == 0, run.output


@pytest.mark.parametrize("value", [["{{ 1 }}"], [wrap_var("a")], [1], {"all": ["a"], "odd": [["a"]]}, "a", None])
def test_a_list_that_rendering_might_change_is_left_to_ansible(value):
    assert large_values.copy_if_plain(value) is None
