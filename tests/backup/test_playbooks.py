"""backup.yml, and all that restore.yml does before it stops anything, on local hosts with a real etcd."""

import json
import subprocess
from pathlib import Path

import pyrage
import pytest
from ansible_collections.sprayguard.core.plugins.module_utils._etcd import snapshots
from ansible_collections.sprayguard.core.plugins.plugin_utils._backup import age, archive, migration

from tests.support import pki
from tests.support.controller import Controller
from tests.support.etcd_cluster import EtcdCluster
from tests.support.keyed_nodes import Cluster, new_token
from tests.support.paths import ROOT, TOOLS

pytestmark = pytest.mark.kubespray
KEY, TOKEN = pyrage.x25519.Identity.generate(), new_token()
MANIFEST = """\
    - --advertise-address=127.0.0.1
    - --encryption-provider-config={}/ssl/secrets_encryption.yaml
    image: kube-apiserver:v1.34.3
"""


class Site(Cluster):
    def __init__(self, controller, etcd):
        super().__init__(controller, planes=1, bin_dir=str(TOOLS), kube_version="1.34.3", **etcd.variables("cp1"))
        self.node, self.backups = controller.folder / "nodes/cp1", self.folder / "artifacts/backups"
        self.variables |= {
            "backup_recipients": [str(KEY.to_public())],
            "backup_spool_dir": str(controller.tmp),
            "restore_identity": str(controller.write("key.txt", str(KEY))),
            "operator_lock_dir": str(controller.folder / "run"),
        }
        self.internals = {"_layout_root": str(self.node / "root"), "_layout_etcd": {"endpoint": etcd.urls["cp1"]}}
        self.install("cp1", TOKEN)
        pki.issue("kubernetes").save(self.node / "ssl", "ca")
        controller.write("nodes/cp1/manifests/kube-apiserver.yaml", MANIFEST.format(self.node))
        controller.write("nodes/cp1/root/etc/etcd.env", "ETCD_NAME=etcd1\n")

    def run(self, name, *args, **variables):
        extra = json.dumps({**self.internals, **variables})
        return self.controller.run(f"playbooks/{name}.yml", "-i", self.save(), "-e", extra, *args)

    def backup(self, *args, **variables):
        run = self.run("backup", *args, **variables)
        assert run.code == 0, run.output
        return run, sorted(self.backups.glob("*.tar.age"))


@pytest.fixture(scope="module")
def etcd(tmp_path_factory):
    with EtcdCluster(tmp_path_factory.mktemp("etcd") / "ssl", ["cp1"]) as cluster:
        cluster.etcdctl("cp1", "put", "/registry/x", "precious").check_returncode()
        yield cluster


@pytest.fixture
def site(controller, etcd):
    return Site(controller, etcd)


def test_a_backup_opens_without_us_and_leaves_no_plain_text(site, tmp_path):
    run, (path,) = site.backup("-vvv")
    assert [
        file for file in site.controller.folder.rglob("*") if file.is_file() and b"precious" in file.read_bytes()
    ] == []
    assert (TOKEN in run.output, list(site.controller.tmp.glob("sprayguard*"))) == (False, [])
    plain = tmp_path / "plain.tar"
    subprocess.run([TOOLS / "age", "-d", "-i", site.variables["restore_identity"], "-o", plain, path], check=True)
    subprocess.run(["tar", "-xf", plain, "-C", tmp_path], check=True)
    assert json.loads((tmp_path / "manifest.json").read_text())["kube_versions"] == ["1.34.3"]
    for name in ("ssl/ca.key", "ssl/secrets_encryption.yaml"):
        assert Path(f"{tmp_path}/hosts/cp1{site.node}/{name}").read_bytes() == (site.node / name).read_bytes()
    snapshots.restore(str(TOOLS), f"{tmp_path}/etcd/snapshot.db", f"{tmp_path}/data", {}, 1)
    assert b"precious" in (tmp_path / "data/member/snap/db").read_bytes()


def test_check_mode_and_a_failed_backup_remove_nothing_and_a_good_one_does(site):
    site.variables["backup_keep"] = 1
    first = site.backup()[1]
    run, kept = site.backup("--check")
    assert (kept, f"Would remove {first[0]}" in run.output) == (first, True)
    run = site.run("backup", _layout_etcd={"endpoint": "https://127.0.0.1:1"})
    assert (run.code, "No etcd member gave a snapshot (cp1: " in run.output, first[0].exists()) == (2, True, True)
    (second,) = site.backup()[1]
    assert second != first[0]


def test_no_backup_is_made_without_a_key(site):
    run = site.run("backup", backup_recipients=[])
    assert (run.code, "backup_recipients is empty" in run.output, site.backups.exists()) == (2, True, False)


def test_a_job_that_takes_a_snapshot_first_needs_no_key_of_the_operators(site):
    plays = [
        {"import_playbook": str(ROOT / "playbooks/plays/begin.yml"), "vars": {"sprayguard_job": "upgrade_cluster"}}
    ]
    del site.variables["backup_recipients"]
    run = site.controller.run(
        plays, "-i", site.save(), "-e", json.dumps(site.internals), "-e", "key_guard_store_keys=no"
    )
    assert (run.code, "backup_recipients is empty" in run.output) == (2, True), run.output
    assert not site.credentials.exists()
    run = site.controller.run(plays, "-i", site.save(), "-e", json.dumps(site.internals))
    assert (run.code, "backup_identity.creds opens this snapshot" in run.output) == (0, True), run.output
    (path,) = site.backups.glob("*.tar.age")
    assert archive.check(path, age.identities(site.credentials / "backup_identity.creds"))["reason"] == "upgrade"
    del site.variables["restore_identity"]
    run = site.run("restore", "--check", restore_from=str(path))
    assert (run.code, "(upgrade) of cluster.local" in run.output) == (0, True), run.output


def test_a_backup_of_etcd_in_pods_names_its_members_also_if_an_earlier_release_wrote_it(site, etcd):
    site.variables["etcd_deployment_type"] = "kubeadm"
    site.internals["_layout_etcd"]["tls"] = etcd.tls("cp1")
    flags = "    - --name=cp1\n    - --initial-advertise-peer-urls=https://[::1]:2380\n"
    site.controller.write("nodes/cp1/manifests/etcd.yaml", flags)
    (path,) = site.backup()[1]
    manifest = archive.check(path, [KEY])
    entry = dict(manifest["hosts"]["cp1"])
    assert (manifest["version"], entry["etcd_name"], entry["etcd_peer_url"]) == (1, "cp1", "https://[::1]:2380")
    manifest["hosts"]["cp1"] |= {"etcd_name": "", "etcd_peer_url": ""}
    assert migration.complete(path, [KEY], manifest)["hosts"]["cp1"] == entry


def test_a_backup_says_so_if_the_events_etcd_gives_no_snapshot(site):
    run, (path,) = site.backup(etcd_events_cluster_enabled=True)
    assert ("The events are not in it: cp1: " in run.output, "events" in archive.check(path, [KEY])) == (True, False)


@pytest.mark.parametrize("name", ["cluster", "upgrade_cluster", "remove_node", "reset"])
def test_a_wrapper_refuses_while_a_rotation_is_unfinished(site, name):
    site.controller.write("nodes/cp1/sprayguard/rotation.json", "{}")
    run = site.run(name, "--limit", "w1", "--check", node="w1")
    assert run.code == 2
    assert "Finish it with: ansible-playbook playbooks/rotate_encryption_key.yml -i " in run.output


@pytest.fixture(scope="module")
def backed_up(tmp_path_factory, etcd):
    site = Site(Controller(tmp_path_factory.mktemp("site")), etcd)
    return site, site.backup()[1][0]


def refusal(site, **variables):
    before = site.node_files()
    run = site.run("restore", **variables)
    assert (run.code, "Nothing was changed" in run.output, site.node_files()) == (2, True, before), run.output
    return run.output


def test_a_restore_needs_the_backups_id_and_check_mode_tells_it(backed_up):
    site, path = backed_up
    confirmation = f"-e restore_confirm={path.name.split('-')[1]}"
    assert f"To go on, add {confirmation}" in refusal(site, restore_from=str(path), restore_confirm=True)
    before, run = site.node_files(), site.run("restore", "--check", restore_from=str(path))
    assert (run.code, f"and with {confirmation}" in run.output, site.node_files()) == (0, True, before), run.output


def test_a_wrong_key_a_cut_file_and_another_clusters_backup_are_refused(backed_up, site):
    own, path = backed_up
    go = {"restore_from": str(path), "restore_confirm": path.name.split("-")[1]}
    other_key = site.controller.write("other.txt", str(pyrage.x25519.Identity.generate()))
    assert "encrypted to another key" in refusal(own, **go, restore_identity=str(other_key))
    cut = site.controller.folder / "cut.tar.age"
    cut.write_bytes(path.read_bytes()[:-1])
    assert "truncated or damaged" in refusal(own, **{**go, "restore_from": str(cut)})
    assert "The backup is of another cluster: its CA" in refusal(site, **go)


def test_a_key_in_the_place_of_its_path_and_a_manifest_with_gaps_are_refused(backed_up, tmp_path):
    site, path = backed_up
    assert "restore_identity holds a file's content" in refusal(site, restore_from=str(path), restore_identity=str(KEY))
    plain = pyrage.decrypt(path.read_bytes(), [KEY]).replace(b'"kube_versions"', b'"kube_versionz"')
    (tmp_path / "gaps").write_bytes(pyrage.encrypt(plain, [KEY.to_public()]))
    assert f"The manifest in {tmp_path}/gaps is damaged" in refusal(site, restore_from=str(tmp_path / "gaps"))
