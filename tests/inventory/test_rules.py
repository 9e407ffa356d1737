"""The guard's verdict on inventories that Ansible's own InventoryManager has loaded."""

import configparser
import re

import pytest
from ansible.inventory import manager
from ansible.parsing.dataloader import DataLoader
from ansible_collections.sprayguard.core.plugins.plugin_utils._inventory import rules, scan
from ansible_collections.sprayguard.core.plugins.plugin_utils._kubespray import inventory_config
from ansible_collections.sprayguard.core.plugins.plugin_utils._verdict import Verdict

from tests.support.keyed_nodes import new_certificate_key
from tests.support.paths import KUBESPRAY, ROOT

KEY = new_certificate_key()
ONE = "[kube_control_plane]\ncp1\n[etcd:children]\nkube_control_plane\n[kube_node]\nw1\n"
TWO = ONE.replace("1", "2")
SCRIPT = """#!/bin/sh\necho '{"kube_control_plane": ["cp1"], "_meta": {"hostvars": {}}}'\n"""
MINE = {"mine/hosts": ONE, "mine/group_vars/k8s_cluster.yml": "a: 1"}


@pytest.fixture
def verdict(tmp_path, monkeypatch):
    """Puts `files` into a folder laid out like inventory/, and ignores what Ansible does by default."""
    ignored = re.compile(rb"^\.|^host_vars$|^group_vars$|\.ini$")
    monkeypatch.setattr(manager, "IGNORED", ignored)
    (tmp_path / "group_vars").symlink_to("sample/group_vars")

    def judge(files, *sources):
        sample = {"sample/hosts.yml": "kube_control_plane:\n  hosts:\n", "sample/group_vars/all.yml": "a: 0"}
        for name, text in {**sample, **files}.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(text)
            (tmp_path / name).chmod(0o755 if text.startswith("#!") else 0o644)
        given, loader = [str(tmp_path / source) for source in sources], DataLoader()
        groups = manager.InventoryManager(loader, given).get_groups_dict()
        return rules.judge(scan.scan(given, groups, loader))

    return judge


LAB = {"sample/hosts.yml": "kube_control_plane:\n  hosts:\n    cp1:\n"}


@pytest.mark.parametrize(
    ("files", "sources", "words"),
    [
        ({}, ["."], "make lab"),
        ({}, ["typo"], "check the path"),
        ({"mine/inventory.ini": ONE}, ["mine"], "Name the file itself"),
        ({**MINE, **LAB}, ["."], "Two clusters"),
        ({"a/hosts": ONE, "b/hosts": ONE}, ["."], "Two clusters"),
        ({"a/hosts": ONE, "b/hosts": TWO}, ["a", "b/hosts"], "Two clusters"),
        ({"a/prod": ONE, "a/test": TWO}, ["a"], "Two clusters"),
        (
            {f"a/{n}": ONE.replace("cp1", f"cp1 ansible_host={n}.invalid") for n in ("prod", "test")},
            ["a"],
            "Two clusters",
        ),
        ({"a/hosts": SCRIPT, "b/hosts": SCRIPT}, ["."], "Two clusters"),
        (MINE, ["."], "mine/group_vars was not loaded"),
        ({"mine/hosts": SCRIPT, "mine/host_vars/cp1.yml": ""}, ["."], "mine/host_vars was not loaded"),
        ({"mine/hosts": ONE}, ["."], "another inventory's variables"),
        (MINE, [".", "mine"], "another inventory's variables"),
        ({**MINE, "mine/credentials/k.creds": KEY}, ["mine"], "k.creds as inventory"),
        ({**MINE, "mine/key.old": KEY}, ["mine"], "holds a key"),
        ({**MINE, "mine/artifacts/compliance.csv": f'{KEY},b\n"c'}, ["mine"], "mine/artifacts for hosts"),
        ({"mine/hosts": SCRIPT, "mine/artifacts/backups/a.age": KEY}, ["mine"], "mine/artifacts for hosts"),
        ({"mine/hosts": "\ufeff# comment\n" + ONE}, ["mine"], "byte order mark"),
        ({"mine/hosts": "\ufeff" + ONE}, ["mine"], "byte order mark"),
        ({"mine/hosts": ONE + "[oops\nw2 x\n"}, ["mine"], "could not parse"),
        ({"mine/hosts.YML": "---\n" + LAB["sample/hosts.yml"]}, ["mine"], "in lower case"),
    ],
    ids=range(21),
)
def test_refused(verdict, files, sources, words):
    text = " ".join(verdict(files, *sources).refusals)
    assert words in text
    assert KEY not in text


@pytest.mark.parametrize(
    ("files", "sources"),
    [
        (LAB, ["."]),
        ({**LAB, "unfinished/hosts": "[kube_control_plane]\n", "unfinished/group_vars/all.yml": ""}, ["."]),
        ({**MINE, **LAB}, ["mine"]),
        ({"mine/hosts": ONE.replace("\n", "\r\n")}, ["mine/hosts"]),
        ({"mine/hosts": SCRIPT}, ["mine"]),
        (MINE, ["mine", "mine/hosts"]),
        ({**MINE, "x/more": "[kube_node]\nw2\n"}, ["mine", "x/more"]),
        ({**MINE, "x/more": "[kube_control_plane]\ncp2\ncp3\n[etcd]\ncp2\ncp3\n"}, ["mine", "x/more"]),
        ({**MINE, "x/vars": "[kube_node:vars]\na=1\n", "x/group_vars/all.yml": "a: 2"}, ["mine", "x"]),
        ({**MINE, "mine/parts/workers": "[kube_node]\nw2\n"}, ["mine"]),
        ({**MINE, "mine/app.yml": "namespace: kube-system\n---\nkind: Pod\n"}, ["mine"]),
    ],
    ids=range(11),
)
def test_accepted(verdict, files, sources):
    found = verdict(files, *sources)
    assert found.refusals + found.warnings == []


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("group_vars/hardening.yaml", "hardening.yaml names no group"),
        ("group_vars/k8s-cluster/a.yml", "k8s-cluster names no group"),
        ("group_vars/etcd.YML", "etcd.YML names no group"),
        ("group_vars/k8s_cluster/a.yml", "k8s_cluster.yml is never loaded"),
        ("artifacts/audit.json", "artifacts as inventory"),
    ],
)
def test_warned(verdict, name, words):
    found = verdict({**MINE, f"mine/{name}": "{}"}, "mine")
    assert found.refusals == []
    assert [words in text for text in found.warnings] == [True]


def test_a_scripts_host_of_no_group_is_not_taken_for_a_line_of_a_report(verdict):
    script = SCRIPT.replace('"_meta"', '"ungrouped": ["jump"], "_meta"')
    assert verdict({"mine/hosts": script, "mine/artifacts/audit.json": "{}"}, "mine").refusals == []


YAML = "kube_control_plane: {hosts: {cp1: {}}}\nkube_node: {hosts: {w1: {}}}\netcd: {hosts: {cp1: {}}}\n"


@pytest.fixture
def ours(verdict, monkeypatch):
    """Ignores what the checkout's ansible.cfg does."""
    config = configparser.ConfigParser()
    config.read(ROOT / "ansible.cfg")
    endings = [re.escape(ending) + "$" for ending in config["defaults"]["inventory_ignore_extensions"].split(", ")]
    patterns = [r"^\.", "^(host|group)_vars$", *config["inventory"]["ignore_patterns"].split(", "), *endings]
    monkeypatch.setattr(manager, "IGNORED", re.compile("|".join(patterns).encode()))
    return verdict


@pytest.mark.parametrize("name", ["credentials-old/password", "old_credentials/a/password", "vault-password"])
def test_a_password_never_becomes_a_host(verdict, name):
    (refusal,) = verdict({**MINE, f"mine/{name}": "Spring26go\n"}, "mine").refusals
    assert (name in refusal, "Spring26go" in refusal) == (True, False)


def test_the_checkout_skips_old_credentials_as_stock_does(ours):
    assert ours({**MINE, "mine/credentials-old/password": "Spring26go\n"}, "mine") == Verdict()


@pytest.mark.parametrize(
    ("leftover", "words"),
    [
        (ONE + "retired\n[all:vars]\nkube_network_plugin=flannel\n", "for retired, and values of kube_network_plugin"),
        (ONE.replace("w1", "w1 ansible_password=Spring26go"), "would add values of ansible_password"),
        (TWO, "hosts or groups for cp2, w2"),
    ],
)
def test_an_ini_file_that_stock_skips_must_add_nothing(ours, leftover, words):
    (refusal,) = ours({"mine/hosts.yaml": YAML, "mine/inventory.ini": leftover}, "mine").refusals
    assert (words in refusal, "Stock Kubespray skips" in refusal, "Spring26go" in refusal) == (True, True, False)


@pytest.mark.parametrize(
    ("files", "sources"),
    [
        ({"mine/inventory.ini": ONE}, ["mine"]),
        ({"mine/hosts.yaml": YAML, "mine/inventory.ini": ONE}, ["mine"]),
        ({"mine/hosts.yaml": YAML, "mine/more.ini": "[kube_node]\nw2\n"}, ["mine", "mine/more.ini"]),
        ({"mine/hosts.yaml": YAML, "mine/notes.txt": "todo\n", "mine/jump": "bastion\n"}, ["mine"]),
    ],
)
def test_where_stock_would_do_the_same_or_nothing(ours, files, sources):
    assert ours(files, *sources) == Verdict()


def test_a_file_that_only_stock_reads_is_named(ours):
    (warning,) = ours({"mine/hosts.yaml": YAML, "mine/more.txt": "[kube_node]\nw2\n"}, "mine").warnings
    assert "more.txt, which adds hosts or groups for w2" in warning


@pytest.mark.kubespray
def test_what_stock_skips_is_as_in_its_configuration():
    config = configparser.ConfigParser()
    config.read(KUBESPRAY / "ansible.cfg")
    assert config["defaults"]["inventory_ignore_extensions"] == ", ".join(inventory_config.EXTENSIONS)
    assert config["inventory"]["ignore_patterns"] == ", ".join(inventory_config.PATTERNS)
