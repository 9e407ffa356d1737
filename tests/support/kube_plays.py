"""Many tasks in one ansible-playbook run, with each one's result handed back."""

import json

from tests.support.controller import LOCAL


def run_tasks(controller, tasks, *args, env=None, host=LOCAL):
    """`tasks` maps a name to a task. Returns the run, and each task's result by name."""
    saved = controller.folder / "results.json"
    steps = [
        {"name": name, "register": f"result_{index}", "ignore_errors": True, **task}
        for index, (name, task) in enumerate(tasks.items())
    ]
    results = ", ".join(f"result_{index}" for index in range(len(steps)))
    save = {"copy": {"dest": str(saved), "content": "{{ [" + results + "] | to_json }}"}, "no_log": True}
    play = {"hosts": "all", "gather_facts": False, "tasks": [*steps, {**save, "check_mode": False}]}
    inventory = controller.write("hosts.yml", {"all": {"hosts": {"node1": host}}})
    run = controller.run([play], "-i", inventory, *args, env=env)
    assert run.code == 0, run.output
    return run, dict(zip(tasks, json.loads(saved.read_text()), strict=True))


def files_with(text, *folders):
    files = (path for folder in folders for path in folder.rglob("*") if path.is_file())
    return [path for path in files if text.encode() in path.read_bytes()]
