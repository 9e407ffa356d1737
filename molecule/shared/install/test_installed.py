"""The installed collection deploys empty nodes, far from the checkout and its ansible.cfg: `make e2e-install`."""

import json
import subprocess

from tests.support import installed
from tests.support.secrets import leaked


def files(folder):
    listed = json.loads((folder / "ansible_collections/sprayguard/core/FILES.json").read_text())["files"]
    return {entry["name"]: entry["chksum_sha256"] for entry in listed}


def test_the_collection_deploys_with_guards_and_mask_in_force(cluster, tmp_path_factory):
    package, git, project = map(tmp_path_factory.mktemp, ("package", "git", "project"))
    installed.from_package(package)
    installed.from_git(git)
    assert files(git) == files(package), "commit your changes first"
    installed.link_kubespray(git)
    (project / "mycluster").symlink_to(cluster.folder)

    def run(*args):
        command = ["env", "-u", "ANSIBLE_INVENTORY", f"ANSIBLE_COLLECTIONS_PATH={git}", "ansible-playbook", *args]
        return subprocess.run(
            command, cwd=project, input="", stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
        )

    deploy = run("sprayguard.core.cluster", "-i", "mycluster/", "-v", "--diff")
    assert deploy.returncode == 0, deploy.stdout[-6000:]
    for words in ("No config file found", "certificateKey: <masked", "Verify: passed"):
        assert words in deploy.stdout
    assert len(leaked(deploy.stdout, cluster.secrets())) == 0
    cluster.assert_scrubbed()
    refused = run("sprayguard.core.cluster", "-i", "mycluster/hosts.yml", "-e", f"kube_encrypt_token={'x' * 32}")
    assert (refused.returncode, "It would overwrite or split the live key" in refused.stdout) == (2, True)
