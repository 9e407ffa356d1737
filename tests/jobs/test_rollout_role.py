"""The role that carries a plan out, with steps that only note where they run."""

import json

import pytest
from ansible_collections.sprayguard.core.plugins.plugin_utils._jobs.plan import Plan, Stage

from tests.support.controller import LOCAL
from tests.support.paths import ROOT

HOSTS = ["jump", "a", "b", "c"]
STAGES = [
    Stage.in_turn("first", ["c", "a"], "step", "one"),
    Stage.together("elsewhere", ["a"]),
    Stage.together("nowhere", [], "step"),
    Stage.together("second", ["b", "c"], "step", "two"),
    Stage.in_turn("third", ["b", "a"], "step", "{{ three }}"),
]
NOTE = "echo {{ (inventory_hostname ~ ' ' ~ _job_rollout_step.argument) | quote }} >>{{ log }}"
STEP = [{"shell": NOTE + "; [ {{ inventory_hostname }} != {{ broken }} ]"}]


def test_the_plan_is_printed_with_its_hosts_and_its_pace():
    lines = list(Plan(["It will:"], [*STAGES, Stage("many", [list("abcd"), list("efgh")])]).lines())
    assert lines[:3] == ["It will:", "  1. first: c, a, one at a time", "  2. elsewhere: a"]
    assert lines[-1] == "  5. many: a, b, c, d, e, f and 2 more, 4 at a time"


@pytest.mark.parametrize(
    ("broken", "args", "done"),
    [
        ("none", ["--tags=other"], ["c one", "a one", "b two", "c two", "b {{ three }}", "a {{ three }}"]),
        ("c", [], ["c one"]),
        ("none", ["--check"], []),
    ],
)
def test_steps_go_in_order_and_a_failure_stops_every_host(controller, broken, args, done):
    log = controller.write("log", "")
    controller.write("collections/ansible_collections/mine/own/roles/job/tasks/step.yml", STEP)
    plan = controller.write("plan.json", json.dumps(Plan([], STAGES).for_rollout()))
    variables = {
        "_job_rollout_name": "mine.own.job",
        "_job_rollout_plan": f"{{{{ lookup('file', '{plan}') | from_json }}}}",
    }
    play = {
        "hosts": "all",
        "gather_facts": False,
        "tags": "always",
        "vars": variables,
        "roles": ["sprayguard.core.job_rollout"],
    }
    inventory = {"all": {"hosts": dict.fromkeys(HOSTS), "vars": {**LOCAL, "log": str(log), "broken": broken}}}
    env = {"ANSIBLE_COLLECTIONS_PATH": f"{controller.folder}/collections:{ROOT}/playbooks/collections"}
    run = controller.run([play], "-i", controller.write("hosts.yml", inventory), "--forks=1", *args, env=env)
    assert (run.code, log.read_text().splitlines()) == (2 if broken in HOSTS else 0, done), run.output
