"""The built collection, used as one who has never seen the checkout would."""

import json
import os
import re
import shutil
import subprocess
import sys
import tarfile

import pytest
from ansible_collections.sprayguard.core.plugins.plugin_utils._kubespray import supported

from tests.support import installed
from tests.support.keyed_nodes import Cluster, new_token
from tests.support.paths import ROOT


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("collections")
    installed.from_package(folder)
    return folder


@pytest.fixture
def settings(folder, controller):
    return {
        "ANSIBLE_CONFIG": str(controller.write("empty.cfg", "")),
        "ANSIBLE_COLLECTIONS_PATH": f"{folder}:{controller.folder}",
    }


def test_the_package_holds_the_product_and_no_inventory(folder):
    with tarfile.open(*folder.glob("*.tar.gz")) as tar:
        names = tar.getnames()
    assert {name.partition("/")[0] for name in names} == {
        *("playbooks", "plugins", "roles", "meta", "docs", "examples", "requirements.txt", "requirements.yml"),
        *("README.md", "CHANGELOG.md", "CONTRIBUTING.md", "LICENSE", "ansible.cfg", "MANIFEST.json", "FILES.json"),
    }
    assert [name for name in names if name.startswith("playbooks/collections")] == []


@pytest.mark.kubespray
def test_guards_and_mask_are_in_force_without_our_configuration(controller, settings):
    installed.link_kubespray(controller.folder)
    cluster, token = Cluster(controller, planes=1), new_token()
    cluster.install("cp1", token)
    playbook = cluster.playbook({"import_playbook": "sprayguard.core.preflight"}, show_key())
    run = controller.run(playbook, "-i", cluster.save() / "hosts.yml", "-v", env=settings)
    assert (run.code, token in run.output, '"msg": "<masked sha256:' in run.output) == (0, False, True), run.output
    other = f"kube_encrypt_token={new_token()}"
    run = controller.run(
        "sprayguard.core.cluster", "-i", cluster.folder / "hosts.yml", "-e", other, "--check", env=settings
    )
    assert (run.code, "kube_encrypt_token" in run.output, "Bootstrap hosts" in run.output) == (2, True, False)
    run = controller.run("sprayguard.core.preflight", "-i", cluster.folder, env=settings)
    assert (run.code, token in run.output, "ANSIBLE_INVENTORY_IGNORE_REGEX" in run.output) == (1, False, True)


@pytest.mark.kubespray
def test_a_second_run_on_a_folder_works_without_our_configuration(controller, settings):
    installed.link_kubespray(controller.folder)
    cluster = Cluster(controller, planes=1)
    del cluster.variables["credentials_dir"]
    runs = [controller.run("sprayguard.core.preflight", "-i", cluster.save(), env=settings) for _ in range(2)]
    runs.append(controller.run("playbooks/preflight.yml", "-i", cluster.folder))
    keys = {re.search(r"kube_encrypt_token: (\S+) from \S+/\.credentials/", run.output)[1] for run in runs}
    assert ([run.code for run in runs], len(keys), cluster.credentials.exists()) == ([0, 0, 0], 1, False)


def show_key():
    return {"hosts": "cp1", "gather_facts": False, "tasks": [{"debug": {"msg": "{{ kube_encrypt_token }}"}}]}


@pytest.mark.parametrize(
    ("name", "text", "words"),
    [
        ("README", "", "Kubespray is missing"),
        ("galaxy.yml", "version: 2.30.0\r\n", "is Kubespray 2.30.0, and Sprayguard needs 2.31.x"),
        ("MANIFEST.json", '{"collection_info": {"version": "2.32.0"}}', "is Kubespray 2.32.0"),
    ],
)
def test_a_missing_or_wrong_kubespray_gets_one_message(controller, settings, folder, name, text, words):
    controller.write(f"ansible_collections/kubernetes_sigs/kubespray/{name}", text)
    run = controller.run("sprayguard.core.cluster", "-i", "localhost,", env=settings)
    assert (run.code, run.output.count(words), "PLAY" in run.output) == (1, 1, False), run.output
    assert f"-r {folder}/ansible_collections/sprayguard/core/requirements.yml" in run.output


def test_a_checkout_without_its_submodule_says_so(controller, tmp_path):
    for name in ("playbooks", "plugins", "roles", "meta"):
        shutil.copytree(ROOT / name, tmp_path / name, symlinks=True)
    (tmp_path / "kubespray").mkdir()
    config = {"ANSIBLE_CONFIG": str(controller.write("empty.cfg", ""))}
    run = controller.run(tmp_path / "playbooks/preflight.yml", "-i", "inventory/", env=config)
    assert (run.code, "Kubespray is missing. In a checkout, run `make setup`" in run.output) == (1, True)


@pytest.mark.parametrize(("fetched", "version"), [(False, "10.6.1"), (True, "10.6.0")])
def test_an_unfetched_devsec_does_not_hide_an_installed_one(controller, tmp_path, fetched, version):
    shutil.copytree(ROOT / "playbooks/collections", tmp_path / "playbooks/collections", symlinks=True)
    (tmp_path / "devsec/roles" if fetched else tmp_path / "devsec").mkdir(parents=True)
    if fetched:
        (tmp_path / "devsec/galaxy.yml").write_text("version: 10.6.0\n")
    controller.write("ansible_collections/devsec/hardening/galaxy.yml", "version: 10.6.1\n")
    env = {"ANSIBLE_COLLECTIONS_PATH": f"{tmp_path}/playbooks/collections:{controller.folder}"}
    task = {"debug": {"msg": "found {{ lookup('community.general.collection_version', 'devsec.hardening') }}"}}
    run = controller.run([{"hosts": "localhost", "gather_facts": False, "tasks": [task]}], env=env)
    assert f"found {version}" in run.output, run.output


def test_another_ansible_core_is_named():
    assert [bool(supported.ansible_fault(version)) for version in ("2.17.14", "2.18.7", "2.19.0")] == [
        True,
        False,
        True,
    ]


@pytest.mark.parametrize(("kind", "pattern"), [("role", "roles/*"), ("module", "plugins/modules/*.py")])
def test_ansible_doc_shows_every_role_and_module(settings, kind, pattern):
    names = sorted(f"sprayguard.core.{path.stem}" for path in ROOT.glob(pattern))
    command = [os.path.join(os.path.dirname(sys.executable), "ansible-doc"), "--type", kind, "--json", *names]
    done = subprocess.run(command, env={**os.environ, **settings}, capture_output=True, text=True, check=True)
    shown = json.loads(done.stdout)
    assert (sorted(shown), done.stderr) == (names, "")
    for path in ROOT.glob(pattern) if kind == "module" else ():
        modes, source = shown[f"sprayguard.core.{path.stem}"]["doc"]["attributes"], path.read_text()
        assert sorted(modes) == ["check_mode", "diff_mode"], path.name
        if "AnsibleModule(" in source:
            assert (modes["check_mode"]["support"] != "none") == ("supports_check_mode=True" in source), path.name
