"""The Vagrantfile and the scenario multi-master, as far as they go without booting a machine."""

import json
import os
import shutil
import subprocess

import pytest
import yaml

from tests.support.paths import ROOT, TOOLS

needs_vagrant = pytest.mark.skipif(not shutil.which("vagrant"), reason="NO VAGRANT: the Vagrantfile was not checked")
# `vagrant validate --ignore-provider` skips the providers' blocks, so they are evaluated here.
LOAD = """
require "vagrant"
environment = Vagrant::Environment.new
machines = environment.machine_names.to_h do |name|
  vm = environment.vagrantfile.machine_config(name, nil, nil)[:config].vm
  sizes = %i[libvirt virtualbox].map { |provider| vm.get_provider_config(provider) }
  [name, {
    box: vm.box,
    address: vm.networks.find { |kind, _| kind == :private_network }.last[:ip],
    memory: [sizes[0].memory, sizes[1].customizations.flatten.each_cons(2).to_h["--memory"].to_i],
    playbooks: vm.provisioners.map { |provisioner| provisioner.config.playbook }
  }]
end
Sprayguard::Inventory.new(Sprayguard::Settings.new(ENV, Dir.pwd)).write
puts machines.to_json
"""


@pytest.fixture
def run(tmp_path):
    shutil.copy(ROOT / "Vagrantfile", tmp_path)
    for name in ("vms", "playbooks", "inventory", "ansible.cfg"):
        (tmp_path / name).symlink_to(ROOT / name)

    def run(*command, **settings):
        env = {"PATH": os.environ["PATH"], "HOME": str(tmp_path), "LC_ALL": "C.UTF-8"}
        env |= {f"SPRAYGUARD_{name}": value for name, value in settings.items()}
        return subprocess.run(command, cwd=tmp_path, env=env, input="", capture_output=True, text=True, check=False)

    return run


def load(run, **settings):
    done = run("ruby", "-e", 'require "vagrant-libvirt"', "-e", LOAD, **settings)
    assert done.returncode == 0, done.stderr
    inventory = json.loads(run("ansible-inventory", "-i", ".vagrant/inventory", "--list").stdout)
    return json.loads(done.stdout), inventory


@needs_vagrant
def test_vagrant_accepts_it(run):
    done = run("vagrant", "validate", "--ignore-provider")
    assert done.returncode == 0, done.stderr


@needs_vagrant
def test_three_control_planes_are_deployed_once_with_the_samples_variables(run):
    machines, inventory = load(run)
    assert {name: machine["playbooks"] for name, machine in machines.items()} == {
        "cp1": [],
        "cp2": [],
        "cp3": ["playbooks/cluster.yml"],
    }
    assert [inventory[group]["hosts"] for group in ("kube_control_plane", "etcd", "kube_node")] == [list(machines)] * 3
    first = inventory["_meta"]["hostvars"]["cp1"]
    assert (first["hardening_profile"], first["ip"]) == ("cis", machines["cp1"]["address"])


@needs_vagrant
def test_box_counts_memory_and_subnet_can_be_set(run):
    machines, inventory = load(run, BOX="mine", CONTROL_PLANES="2", WORKERS="2", MEMORY="4096", SUBNET="10.1.2.0/24")
    assert machines["w2"] == {
        "box": "mine",
        "address": "10.1.2.22",
        "memory": [4096, 4096],
        "playbooks": ["playbooks/cluster.yml"],
    }
    assert (inventory["etcd"]["hosts"], inventory["kube_node"]["hosts"]) == (["cp1"], ["w1", "w2"])


@needs_vagrant
def test_a_file_adds_variables(run, tmp_path):
    (tmp_path / "mine.yml").write_bytes(b"\xef\xbb\xbfverify_wait: 900\r\nansible_user: me\r\n")
    (tmp_path / "ours.yml").write_text("verify_wait: 1\nverify_timeout: 60\n")
    first = load(run, VARIABLES="ours.yml:mine.yml")[1]["_meta"]["hostvars"]["cp1"]
    assert first["verify_timeout"] == 60
    assert (first["verify_wait"], first["ansible_user"], first["kubeconfig_localhost"]) == (900, "me", True)


@needs_vagrant
@pytest.mark.parametrize(
    ("name", "value"),
    [("WORKERS", "two"), ("CONTROL_PLANES", "0"), ("SUBNET", "10.1.0.0/16"), ("VARIABLES", "absent.yml")],
)
def test_a_bad_setting_is_named(run, name, value):
    done = run("vagrant", "validate", "--ignore-provider", **{name: value})
    assert (done.returncode, f'SPRAYGUARD_{name} is "{value}". Set it to' in done.stderr) == (1, True), done.stderr


@needs_vagrant
def test_molecule_accepts_the_scenario(tmp_path):
    env = {**os.environ, "MOLECULE_EPHEMERAL_DIRECTORY": str(tmp_path)}
    command = ["molecule", "syntax", "--scenario-name", "multi-master"]
    done = subprocess.run(command, cwd=ROOT, env=env, input="", capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr


def test_both_scenarios_run_the_same_play_and_tests():
    lab, vms = (
        yaml.safe_load((ROOT / "molecule" / name / "molecule.yml").read_text()) for name in ("lab", "multi-master")
    )
    assert (vms["verifier"], vms["provisioner"]["playbooks"]) == (lab["verifier"], lab["provisioner"]["playbooks"])


def test_actionlint_accepts_the_workflows():
    workflows = list(ROOT.glob(".github/workflows/*.yml"))
    done = subprocess.run([TOOLS / "actionlint", *workflows], capture_output=True, text=True, check=False)
    assert (done.returncode, len(workflows)) == (0, 1), done.stdout
