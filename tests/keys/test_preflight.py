"""preflight.yml on local hosts, with Kubespray's real boilerplate, defaults and key tasks."""

import base64
import os
import shutil
import subprocess
import sys

import pytest
import yaml

from tests.support.controller import LOCAL, MITOGEN
from tests.support.keyed_nodes import CERT, TOKEN, Cluster, encryption_file, new_certificate_key, new_token, provider
from tests.support.network import free_port
from tests.support.paths import KUBESPRAY, ROOT

pytestmark = pytest.mark.kubespray

PREFLIGHT = {"import_playbook": str(ROOT / "playbooks/preflight.yml")}
ROLE = KUBESPRAY / "roles/kubernetes/control-plane"


def kubespray_s_key_tasks(cluster):
    """Kubespray's own tasks that use the two secrets. They write only below the scratch kube_cert_dir."""
    setup = yaml.safe_load((ROLE / "tasks/kubeadm-setup.yml").read_text())
    encrypt = yaml.safe_load((ROLE / "tasks/encrypt-at-rest.yml").read_text())
    encrypt[-1]["template"].update(src=str(ROLE / "templates/secrets_encryption.yaml.j2"), owner=str(os.getuid()))
    defaults = yaml.safe_load((ROLE / "defaults/main/main.yml").read_text())
    names = ("kube_encryption_algorithm", "kube_encryption_resources", "secrets_encryption_query")
    for host in cluster.planes:
        (cluster.controller.folder / "nodes" / host / "ssl").mkdir(parents=True, exist_ok=True)
    return {
        "hosts": "kube_control_plane",
        "gather_facts": False,
        "vars": {"kube_cert_group": str(os.getgid()), **{name: defaults[name] for name in names}},
        "tasks": [
            {"set_fact": {"kubeadm_init": {"stdout_lines": ["output"] * 10}}},
            next(task for task in setup if task["name"] == "Set kubeadm certificate key"),
            *encrypt,
        ],
    }


def test_each_secret_is_evaluated_once_where_stock_does_it_per_line_and_host(controller):
    keys = {CERT: new_certificate_key(), TOKEN: new_token()}
    lookups = {n: f"{{{{ lookup('pipe', 'echo >>{controller.folder}/{n}; echo {k}') }}}}" for n, k in keys.items()}
    cluster = Cluster(controller, **lookups)
    counts = []
    for first in (PREFLIGHT, {"import_playbook": "kubernetes_sigs.kubespray.boilerplate"}):
        shutil.rmtree(controller.folder / "nodes", ignore_errors=True)
        run = controller.run([first, kubespray_s_key_tasks(cluster)], "-i", cluster.save())
        assert run.code == 0, run.output
        counts.append([len((controller.folder / name).read_text()) for name in keys])
        for name in keys:
            (controller.folder / name).unlink()
    ours, stock = counts
    assert ours == [1, 1]
    assert stock[0] >= 30 and stock[1] >= 3


@pytest.mark.parametrize("is_text", [True, False], ids=["text", "binary"])
def test_a_new_control_plane_under_limit_gets_the_live_key_with_no_credentials_folder(controller, is_text):
    cluster = Cluster(controller)
    token = new_token().encode() if is_text else b"{{\xff\x00" + os.urandom(27) + b"\n"
    for host in ("cp2", "cp3"):
        cluster.install(host, token)
    run = controller.run([PREFLIGHT, kubespray_s_key_tasks(cluster)], "-i", cluster.save(), "--limit", "cp1")
    assert run.code == 0, run.output
    assert base64.b64encode(token) in (controller.folder / "nodes/cp1/ssl/secrets_encryption.yaml").read_bytes()
    assert (cluster.credentials / f"{TOKEN}.creds").exists() == is_text


def test_keys_that_may_not_be_stored_reach_the_nodes_and_come_back_from_there(controller):
    cluster = Cluster(controller, key_guard_store_keys=False)
    run = controller.run(cluster.playbook(PREFLIGHT, kubespray_s_key_tasks(cluster)), "-i", cluster.save())
    assert (run.code, "stored on the control planes only" in run.output) == (0, True), run.output
    _, token = cluster.facts()
    assert not cluster.credentials.exists()
    controller.write(f"inventory/credentials/{CERT}.creds", new_certificate_key())
    run = controller.run(cluster.playbook(PREFLIGHT), "-i", cluster.save())
    assert (run.code, cluster.facts()[1], "then delete that file" in run.output) == (0, token, True), run.output
    assert [path.name for path in cluster.credentials.iterdir()] == [f"{CERT}.creds"]


def test_live_keys_are_adopted_unseen_despite_a_dead_host_old_group_names_and_tags(controller):
    cluster = Cluster(controller)
    key, token = new_certificate_key(), new_token()
    cluster.install("cp2", token, key)
    dead = {"ansible_connection": "ssh", "ansible_host": "127.0.0.1", "ansible_port": free_port()}
    cluster.hosts["kube_control_plane"]["hosts"]["cp1"] = dead
    cluster.hosts["kube-master"] = cluster.hosts.pop("kube_control_plane")
    cluster.hosts["broken_kube_control_plane"] = {"hosts": {"cp1": {}}}
    before = cluster.node_files()
    # Without the masking callback, which loads only from beside our playbooks.
    plays = [
        {"hosts": "all", "gather_facts": False, **play}
        for play in yaml.safe_load((ROOT / "playbooks/plays/inventory.yml").read_text())[:1]
        + yaml.safe_load((ROOT / "playbooks/plays/credentials.yml").read_text())
    ]
    run = controller.run(cluster.playbook(*plays), "-i", cluster.save(), "-vvvv", "--diff", "--tags", "etcd")
    assert run.code == 0, run.output
    assert "cp1 did not answer" in run.output
    assert cluster.facts() == (key, token)
    assert (cluster.cached(CERT), cluster.cached(TOKEN)) == (key + "\n", token + "\n")
    assert cluster.node_files() == before
    seen = run.output + "".join(path.read_text() for path in controller.home.glob(".ansible/sprayguard/facts/*/*"))
    assert not [secret for secret in (key, token, base64.b64encode(token.encode()).decode()) if secret in seen]


def test_a_refusal_is_readable_and_stops_every_host(controller):
    cluster = Cluster(controller)
    live, given = new_token(), new_token()
    cluster.install("cp3", live)
    playbook = cluster.playbook(PREFLIGHT)
    run = controller.run(playbook, "-i", cluster.save(), "--limit", "w1,cp1", "-e", f"{TOKEN}={given}", env=MITOGEN)
    assert run.code == 2
    assert "kube_encrypt_token, passed with -e" in run.output
    assert live not in run.output and given not in run.output
    assert not list(controller.folder.glob("facts.kube*")) and not cluster.credentials.exists()


def test_vault_and_check_mode(controller):
    cluster = Cluster(controller)
    token, password = new_token(), controller.write("password", new_token())
    vault = [f"{os.path.dirname(sys.executable)}/ansible-vault", "encrypt_string", "--vault-password-file", password]
    encrypted = subprocess.run([*vault, "--stdin-name", TOKEN], input=token, text=True, capture_output=True, check=True)
    controller.write("inventory/group_vars/k8s_cluster/vault.yml", encrypted.stdout)
    run = controller.run(
        cluster.playbook(PREFLIGHT), "-i", cluster.save(), "--check", "--vault-password-file", password
    )
    assert run.code == 0, run.output
    assert cluster.facts()[1] == token
    assert not cluster.credentials.exists()


def test_kubespray_s_sample_works_as_folder_and_as_file_and_never_shows_a_key_as_a_host(controller):
    folder = controller.folder / "mycluster"
    shutil.copytree(KUBESPRAY / "inventory/sample", folder)
    hosts = folder / "inventory.ini"
    hosts.write_text(hosts.read_text().replace("# node1 ansible_host=95.54.0.12", "node1"))
    scratch = {name: str(controller.folder / name) for name in ("kube_config_dir", "etcd_data_dir")}
    extra = f"@{controller.write('extra.yml', {**LOCAL, **scratch})}"
    no_config = {"ANSIBLE_CONFIG": str(controller.write("empty.cfg", ""))}
    runs = [
        controller.run("playbooks/preflight.yml", "-i", source, "-e", extra, env=env)
        for source, env in ((hosts, no_config), (folder, None))
    ]
    assert [(run.code, "names no group" in run.output) for run in runs] == [(0, False)] * 2, runs[0].output
    assert ["(new)" in run.output for run in runs] == [True, False]

    hosts.rename(folder / "hosts")
    run = controller.run("playbooks/preflight.yml", "-i", folder, "-e", extra, "-vvvv", env=no_config)
    assert run.code != 0
    assert ".creds as inventory" in run.output
    assert not [path for path in folder.glob("credentials/*") if path.read_text().strip() in run.output]


def test_the_shipped_sample_says_what_to_do(controller):
    run = controller.run("playbooks/preflight.yml", "-i", "inventory/", "--limit", "cp1", "--tags", "etcd")
    assert run.code != 0
    assert "make lab" in run.output and "PLAY" not in run.output
    assert controller.run("playbooks/preflight.yml", "--syntax-check").code == 0


def test_a_key_that_changes_during_a_run_is_stored_afterwards(controller):
    """As in rotate_encryption_key.yml"""
    cluster, old, new = Cluster(controller, planes=1), new_token(), new_token()
    cluster.install("cp1", old)
    check = {"include_role": {"name": "sprayguard.core.key_guard", "tasks_from": "check"}}
    rotate = {
        "copy": {"content": encryption_file(provider(new)), "dest": "{{ kube_cert_dir }}/secrets_encryption.yaml"}
    }
    play = {"hosts": "cp1", "gather_facts": False, "roles": ["kubernetes_sigs.kubespray.kubespray_defaults"]}
    storing = yaml.safe_load((ROOT / "playbooks/rotate_encryption_key.yml").read_text())[2]
    first = {"import_playbook": str(ROOT / "playbooks/plays/inventory.yml")}
    last = {"import_playbook": str(ROOT / "playbooks/plays/credentials.yml"), "vars": storing.get("vars", {})}
    run = controller.run([first, {**play, "tasks": [check, rotate]}, last], "-i", cluster.save())
    assert (run.code, cluster.cached(TOKEN).strip()) == (0, new), run.output
    said = " ".join(run.output.split())
    assert ("is kept in" in said, "not the cluster's key" in said) == (True, False), run.output


@pytest.mark.parametrize("option", ["--start-at-task=Pin the keys*", "--skip-tags=always", "--skip-tags=apps,tagged"])
def test_the_guards_cannot_be_skipped(controller, option):
    cluster = Cluster(controller, planes=1)
    run = controller.run("playbooks/preflight.yml", "-i", cluster.save(), option)
    assert (run.code != 0, "would skip the guards" in run.output, "TASK" in run.output) == (True, True, False)
