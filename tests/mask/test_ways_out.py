"""Wherever a secret comes from, however a task writes it, and by whichever way it would leave."""

import json
import random
import string

import pytest
import yaml

from tests.support.controller import LOCAL, MITOGEN
from tests.support.paths import ROOT
from tests.support.secrets import leaked, text

SHAPES = ("{}26!go", "it's {} 2026", "p@ss/{} #2026", "/{}/2026", 'say "{}"\\now', "{}&ü<€>", "{}")
SOURCES = ("inventory", "set_fact", "include_vars", "task", "defaults", "environment", "file", "nested", "extra")
FILTERS = ("string", "quote", "urlencode", "b64encode", "to_json", "to_yaml", "regex_escape", "quote | to_json")
EXITS = {
    "shell": lambda value: {"shell": {"cmd": f"exit 1\n{value}"}},
    "argv": lambda value: {"command": {"argv": ["false", value]}},
    "message": lambda value: {"fail": {"msg": f"with {value} it failed"}},
    "name": lambda value: {"name": f"Log in with {value} now", "debug": {"msg": "done"}},
    "label": lambda value: {"debug": {"msg": "done"}, "loop": [value]},
    "environment": lambda value: {"shell": "printenv SOMETHING", "environment": {"SOMETHING": value}},
    "include": lambda value: {"include_tasks": "empty.yml", "loop": [value]},
    "diff": lambda value: {"copy": {"content": value, "dest": "{{ playbook_dir }}/copy"}, "check_mode": True},
}


class Run:
    """Each secret has a random core, which no filter but base64 changes."""

    def __init__(self, controller):
        self.controller, self.cores = controller, {}
        self.inventory, self.defaults, self.extra, self.env, self.tasks = dict(LOCAL), {}, {"none": 1}, {}, []

    def plant(self, source, shape, use, rng):
        core = text(7, string.ascii_lowercase, rng)
        value, name, own = shape.format(core), f"db{len(self.cores)}_password", {}
        if source == "set_fact":
            self.tasks.append({"set_fact": {name: value}, "no_log": True})
        elif source == "include_vars":
            self.tasks.append({"include_vars": str(self.controller.write(f"{name}.yml", {name: value}))})
        elif source == "environment":
            self.env[f"X{len(self.cores)}"] = value
            self.inventory[name] = f"{{{{ lookup('env', 'X{len(self.cores)}') }}}}"
        elif source == "file":
            self.defaults[name] = (
                f"{{{{ lookup('file', '{self.controller.write(f'{len(self.cores)}.txt', value)}') }}}}"
            )
        elif source == "nested":
            own[name.partition("_")[0]], name = [{"auth": value}], name.partition("_")[0] + "[0].auth"
        else:
            {"inventory": self.inventory, "task": own, "defaults": self.defaults, "extra": self.extra}[source][name] = (
                value
            )
        self.tasks.append({**use(name), "vars": own, "ignore_errors": True})
        self.cores[core] = source, shape, self.tasks[-1]

    def leaks(self, *args, env=None, masked=True):
        write, folder = self.controller.write, self.controller.folder
        write("book/roles/mine/tasks/main.yml", self.tasks)
        write("book/roles/mine/tasks/empty.yml", [])
        write("book/roles/mine/defaults/main.yml", self.defaults or {"none": 1})
        tasks = [{"include_role": {"name": "mine"}}]
        book = write("book/site.yml", [{"hosts": "all", "gather_facts": False, "tasks": tasks}])
        if masked:
            (book.parent / "callback_plugins").symlink_to(ROOT / "playbooks/callback_plugins")
        hosts, extra = write("hosts.yml", {"all": {"hosts": {"cp1": self.inventory}}}), write("extra.yml", self.extra)
        files = {"ANSIBLE_LOG_PATH": str(folder / "log"), "JUNIT_OUTPUT_DIR": str(folder / "junit")}
        env = {**self.env, **files, "ANSIBLE_CALLBACKS_ENABLED": "junit", **(env or {})}
        run = self.controller.run(book, "-i", hosts, "-e", f"@{extra}", "--diff", *args, env=env)
        assert run.code == 0, run.output
        (junit,) = folder.glob("junit/*.xml")
        ways = {"console": run.output, "log": (folder / "log").read_text(), "junit": junit.read_text()}
        return [(way, self.cores[core]) for way, seen in ways.items() for core in leaked(seen, self.cores)]


def planted(controller, seed):
    rng, run = random.Random(seed), Run(controller)
    for source in SOURCES * 3:
        way, how = rng.choice(list(EXITS)), rng.choice(FILTERS)
        run.plant(source, rng.choice(SHAPES), lambda name: EXITS[way](f"{{{{ {name} | {how} }}}}"), rng)  # noqa: B023
    return run


@pytest.mark.parametrize(
    ("seed", "args", "env"),
    [(1, (), {}), (2, ("-vvv",), {}), (3, ("-v",), {**MITOGEN, "ANSIBLE_CALLBACK_RESULT_FORMAT": "yaml"})],
)
def test_no_secret_leaves(controller, seed, args, env):
    assert planted(controller, seed).leaks(*args, env=env) == []


def test_without_the_mask_each_source_leaks_by_each_way(controller):
    leaks = planted(controller, 1).leaks("-v", masked=False)
    assert {source for _, (source, *_) in leaks} == set(SOURCES)
    assert {way for way, _ in leaks} == {"console", "log", "junit"}


def test_a_password_that_a_command_splits_or_that_stands_in_a_tasks_own_arguments(controller):
    rng, run = random.Random(4), Run(controller)
    run.plant("set_fact", "p@ss/w0rd {} 2026", lambda name: {"command": f"false {{{{ {name} }}}}"}, rng)
    run.plant("task", "{}26!go", lambda name: {"debug": {"msg": "done"}}, rng)
    run.tasks[-1] = {"set_fact": run.tasks[-1]["vars"]}
    value = text(9, rng=rng)
    run.cores[value] = "in a manifest"
    manifest = {"kind": "Secret", "stringData": {"conf": value}}
    run.tasks += [{"debug": {"msg": form(manifest)}} for form in (dict, json.dumps, yaml.safe_dump)]
    assert run.leaks() == []
