"""The callback, under the real ansible-playbook."""

import os
import shlex
import shutil
import signal
import textwrap

import pytest
import yaml
from ansible.parsing.vault import VaultLib, VaultSecret
from ansible_collections.sprayguard.core.plugins.module_utils._pki.fingerprint import fingerprint

from tests.support import pki
from tests.support.controller import LOCAL, MITOGEN
from tests.support.paths import KUBESPRAY, ROOT
from tests.support.secrets import archive, b64, join_token, leaked, text


def playbook(controller, tasks, masked=True):
    """A playbook that lies next to the callback's folder, as ours do."""
    path = controller.write("books/cluster.yml", [{"hosts": "all", "gather_facts": False, "tasks": tasks}])
    if masked:
        (path.parent / "callback_plugins").symlink_to(ROOT / "playbooks" / "callback_plugins")
    return path


def inventory(controller, **variables):
    return controller.write("my hosts/hosts.yml", {"all": {"hosts": {"cp1": {**LOCAL, **variables}}}})


def noisy_run(controller, *args, env=None, masked=True):
    token, key, word, password = join_token(), text(64, "0123456789abcdef"), text(32), text(10)
    old, new = (pki.issue("ca").key_pem.decode() for _ in range(2))
    pem, copied = controller.write("ca.key", old), controller.folder / "copied"
    config = controller.write("encryption.yaml", f"keys:\n- name: key\n  secret: {b64(word)}\n")
    output = controller.write("init.txt", f"Using certificate key:\n{key}\njoin --token {token}\n{archive(old)}\n{old}")
    tasks = [
        {"slurp": {"src": str(config)}, "register": "file"},
        {"set_fact": {"plain": "{{ (file.content | b64decode | from_yaml)['keys'][0].secret | b64decode }}"}},
        {"command": f"cat {output}", "register": "init"},
        {"debug": {"msg": "never"}, "loop": "{{ init.stdout_lines }}", "when": False},
        {"copy": {"src": str(controller.write("new.key", new)), "dest": str(pem)}},
        {"name": "Use {{ plain }}", "copy": {"content": "{{ plain }} {{ init.stdout }}", "dest": str(copied)}},
        {"command": "false {{ cinder_password }} {{ plain }}", "retries": 1, "delay": 0},
    ]
    log = controller.folder / "ansible.log"
    hosts = inventory(controller, cinder_password="{{ hidden }}", hidden=password)
    env = {"ANSIBLE_LOG_PATH": str(log), "ANSIBLE_DISPLAY_SKIPPED_HOSTS": "true", **(env or {})}
    run = controller.run(playbook(controller, tasks, masked), "-i", hosts, "--diff", *args, env=env)
    assert run.code == 2, run.output
    assert copied.read_text() == f"{word} {output.read_text().rstrip()}"
    return run.output, log.read_text(), [token[7:], key, word, password, old, new]


@pytest.mark.parametrize(
    ("verbosity", "env"),
    [
        ("-v", {"ANSIBLE_FORCE_COLOR": "1"}),
        ("-vvvv", {"ANSIBLE_CALLBACK_RESULT_FORMAT": "yaml"}),
        ("-vvvv", MITOGEN),
        ("-v", {"ANSIBLE_STDOUT_CALLBACK": "ansible.posix.json", "ANSIBLE_LOG_VERBOSITY": "4"}),
    ],
)
def test_no_secret_is_printed_and_tasks_see_the_real_ones(controller, verbosity, env):
    output, log, secrets = noisy_run(controller, verbosity, env=env)
    for printed in (output, log):
        assert not leaked(printed, secrets)
        assert "<masked sha256:" in printed
        assert "non-zero return code" in printed
        assert "WARNING" not in printed.replace("WARNING|", "")


def test_without_the_callback_every_one_is_printed(controller):
    output, log, secrets = noisy_run(controller, "-v", masked=False)
    assert all(leaked(output, [secret]) and leaked(log, [secret]) for secret in secrets)


@pytest.mark.parametrize(("env", "quiet"), [({}, True), ({"ANSIBLE_NO_TARGET_SYSLOG": "false"}, False)])
def test_modules_keep_their_arguments_out_of_syslog_unless_asked(controller, env, quiet):
    source = "from ansible.module_utils.basic import AnsibleModule\nm = AnsibleModule({})\nm.exit_json(quiet=m.no_log)"
    controller.write("books/library/probe.py", f"#!/usr/bin/python\n{source}\n")
    tasks = [{"probe": {}, "register": "probe"}, {"assert": {"that": f"probe.quiet == {quiet}"}}]
    run = controller.run(playbook(controller, tasks), "-i", inventory(controller), env=env)
    assert run.code == 0, run.output
    assert "cleanup.yml" not in run.output


def test_a_failed_run_ends_with_its_cleanup_command(controller):
    hosts, vault = inventory(controller), controller.write("vault.txt", text(12))
    kept = ["-i", str(hosts), "-u", "deploy", "-b", "--become-user", "admin", "--vault-password-file", str(vault)]
    book = playbook(controller, [{"fail": {}}])
    run = controller.run(book, *kept, "-l", "cp1", "-e", "bin_dir=/opt/bin ansible_become_password=abc")
    *_, reason, command = run.output.splitlines()
    assert shlex.split(command) == ["ansible-playbook", "playbooks/cleanup.yml", *kept, "-e", '{"bin_dir": "/opt/bin"}']
    assert "secrets left out: ansible_become_password" in reason


def test_a_run_that_ends_before_its_first_task_has_nothing_to_clean_up(controller):
    book = playbook(controller, [])
    book.write_text("- hosts: '{{ undefined }}'\n")
    run = controller.run(book, "-i", inventory(controller))
    assert ("undefined" in run.output, "cleanup.yml" in run.output) == (True, False), run.output


@pytest.mark.parametrize(("number", "code"), [(signal.SIGINT, 99), (signal.SIGTERM, -signal.SIGTERM)])
def test_so_does_an_interrupted_one(controller, number, code):
    book = playbook(controller, [{"name": "Wait", "command": "sleep 1"}] * 60)
    with controller.start(book, "-i", inventory(controller), env={"PYTHONUNBUFFERED": "1"}) as process:
        assert any("changed:" in line for line in process.stdout)
        process.send_signal(number)
        assert process.wait(timeout=120) == code
        assert any("cleanup.yml -i" in line for line in process.stdout)


@pytest.mark.kubespray
def test_kubesprays_own_encryption_tasks_print_no_key(controller):
    role, key = KUBESPRAY / "roles/kubernetes/control-plane", text(32)
    tasks = yaml.safe_load((role / "tasks/encrypt-at-rest.yml").read_text())
    tasks[-1]["template"] |= {"src": str(role / "templates/secrets_encryption.yaml.j2"), "owner": str(os.getuid())}
    defaults = yaml.safe_load((role / "defaults/main/main.yml").read_text())
    settings = {name: value for name, value in defaults.items() if "encrypt" in name}
    settings |= {"kube_cert_dir": str(controller.folder), "kube_cert_group": str(os.getgid())}
    controller.write("kube_encrypt_token.creds", key)
    hosts = inventory(controller, **settings, credentials_dir=str(controller.folder))
    run = controller.run(playbook(controller, tasks * 2), "-i", hosts, "-v", "--diff")
    assert run.code == 0, run.output
    assert b64(key) in (controller.folder / "secrets_encryption.yaml").read_text()
    assert f"secret: <masked {fingerprint(key)}>" in run.output
    assert not leaked(run.output, [key])


def test_an_installed_collection_masks_too_even_values_from_the_vault(controller):
    collection = controller.folder / "installed/ansible_collections/sprayguard/core"
    for part in ("plugins", "playbooks/callback_plugins"):
        shutil.copytree(ROOT / part, collection / part)
    password, vault = text(20), controller.write("vault.txt", text(12))
    sealed = VaultLib().encrypt(password, VaultSecret(vault.read_bytes())).decode()
    extra = controller.write("extra.yml", "cinder_password: !vault |\n" + textwrap.indent(sealed, "  "))
    playbook(controller, [{"fail": {"msg": "with {{ cinder_password }}"}}]).rename(collection / "playbooks/scale.yml")
    env = {"ANSIBLE_COLLECTIONS_PATH": str(controller.folder / "installed")}
    args = ("-i", inventory(controller), "-e", f"@{extra}", "--vault-id", vault)
    run = controller.run("sprayguard.core.scale", *args, env=env)
    assert f"with <masked {fingerprint(password)}>" in run.output
    assert run.output.endswith(f"--vault-id {vault} -e @{extra}\n")
    assert f"{collection}/playbooks/cleanup.yml" in run.output
