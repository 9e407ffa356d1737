import json
import random

import pytest
from ansible_collections.sprayguard.core.plugins.module_utils._backup.restore import Restore
from ansible_collections.sprayguard.core.plugins.module_utils._etcd import snapshots
from ansible_collections.sprayguard.core.plugins.module_utils._host.host import Host
from ansible_collections.sprayguard.core.plugins.module_utils._layout import NodeLayout
from ansible_collections.sprayguard.core.plugins.module_utils._pki import lineage
from ansible_collections.sprayguard.core.plugins.plugin_utils._backup import rebuild, restore_rules
from ansible_collections.sprayguard.core.plugins.plugin_utils._cluster.cluster import Cluster
from ansible_collections.sprayguard.core.plugins.plugin_utils._cluster.survey import Survey
from ansible_collections.sprayguard.core.plugins.plugin_utils._keys.issuing import key_name

from tests.support import pki

SETTINGS = {"is_control_plane": True, "is_etcd": True, "etcd_data_dir": "same", "etcd_events_cluster_enabled": False}
ENTRY = {**SETTINGS, "addresses": ["192.0.2.1"], "etcd_wal_dir": ""}
MANIFEST = {
    "id": "B",
    "reason": "backup",
    "cluster_name": "c",
    "problems": [],
    "identity": {"ca": "sha256:0"},
    "kube_versions": ["1.34.3"],
    "snapshot": {"size": 1000 << 20, "revision": 5, "version": "3.6"},
    "hosts": {name: {**ENTRY, "etcd_name": name, "etcd_peer_url": "url"} for name in ("cp1", "cp2")},
}


def disk(megabytes, mount="/"):
    return f"Filesystem 1024-blocks Used Available Capacity Mounted on\n/dev/x 9 9 {megabytes << 10} 9% {mount}\n"


def host(name="cp1", settings=(), folders=("main",), paths=(), **files):
    found = {"addresses": "inet 192.0.2.1/24", "main_disk": disk(4000), "spool_disk": disk(4000), **files}
    found.setdefault("programs", "etcd etcdctl crictl kubelet=v1.34.3 kubectl=v1.34.3")
    return Survey(
        name,
        {**SETTINGS, "kube_version": "1.34.3", "programs": ["etcd"], **dict(settings)},
        dict.fromkeys([*paths, *files]),
        found,
        list(folders),
    )


@pytest.mark.parametrize(
    ("changed", "words"),
    [
        (host(), ""),
        (host(main_disk=disk(3000, "/var/my etcd")), ""),
        (host(main_disk=disk(3000)), "3000 MB free on /, and needs 3256 MB"),
        (host(spool_disk=disk(900, "/tmp")), "900 MB free on /tmp"),
        (host(addresses="inet 192.0.2.10/24"), "no longer has the address 192.0.2.1"),
        (host(settings={"etcd_events_cluster_enabled": True}), "etcd_events_cluster_enabled was False"),
        (host(paths=["events"]), "The backup lacks the events' etcd"),
        (host(paths=["events"], folders=["events"]), ""),
        (host("cp9"), "cp9 is not in the backup"),
        (host(settings={"is_etcd": False}), "was in the group etcd"),
        (host(settings={"etcd_data_dir": "/new"}), "etcd_data_dir was same on cp1"),
        (host(settings={"kube_version": "1.35.0"}), "Set kube_version: 1.34.3"),
    ],
)
def test_what_would_not_come_up_is_refused_first(changed, words):
    found = restore_rules.refusals(MANIFEST, [changed], [])
    assert [words in text for text in found] == [True] * bool(words)


def test_a_worker_tells_which_cluster_wiped_control_planes_belong_to():
    (text,) = restore_rules.refusals(MANIFEST, [host()], [host("w1", ca=pki.issue("other").cert_pem.decode())])
    assert "of another cluster" in text


def test_each_restore_of_one_backup_starts_above_all_that_clients_have_seen():
    rng, now, seen = random.Random(1), 1.8e9, 10**6
    for _ in range(100):
        revision = 5 + snapshots.bump(5, now)
        assert seen + 10**4 < revision < 2**53
        seconds = rng.randint(60, 10**7)
        now, seen = now + seconds, revision + seconds * rng.randint(0, 5000)


def record(stage, backup="B", attempt="first"):
    return json.dumps({"version": 1, "backup": backup, "attempt": attempt, "stage": stage})


@pytest.mark.parametrize(
    ("first", "second", "is_placed"),
    [
        (host(), host("cp2"), False),
        (host(record=record("stopped")), host("cp2", record=record("stopped")), False),
        (host(record=record("started")), host("cp2", record=record("stopped")), True),
        (host(record=record("started")), host("cp2"), True),
        (host(record=record("started")), host("cp2", folders=()), False),
        (host(record=record("started")), host("cp2", record=record("stopped", attempt="second")), False),
        (host(record=record("started", backup="A")), host("cp2"), False),
    ],
)
def test_data_that_clients_may_have_written_to_is_not_restored_again(first, second, is_placed):
    plan = restore_rules.plan(Cluster({}), MANIFEST, [first, second], 1.8e9, "new").for_rollout()
    assert [step["argument"] for step in plan["rollout"][:1]] == ["start" if is_placed else "prepare"]
    assert (plan["is_placed"], plan["attempt"]) == (is_placed, "first" if is_placed else "new")


def test_a_backup_from_before_a_new_ca_is_known_by_any_hosts_list_and_gets_a_warning():
    ca = pki.issue("kubernetes").cert_pem.decode()

    def refusals(text):
        return restore_rules.refusals(MANIFEST, [host(ca=ca)], [host("w1", lineage=text)])

    assert refusals(lineage.text(["sha256:0", key_name(ca)])) == []
    for other in (lineage.text(["sha256:0"]), lineage.text([key_name(ca)]), "damaged"):
        assert "of another cluster" in refusals(other)[0]
    (warning,) = restore_rules.replaced_since(MANIFEST, [host(ca=ca)])
    assert "The old CA comes back" in warning


def begun(stage, backup="B"):
    return json.dumps({"version": 1, "backup": backup, "attempt": "A", "stage": stage})


@pytest.mark.parametrize(
    ("hosts", "is_rebuild"),
    [
        ([host(folders=[]), host("cp9", folders=[])], True),
        ([host(folders=[], addresses="inet 192.0.2.9/24")], True),
        ([host("cp9", record=begun("stopped"))], True),
        ([host(folders=[])], False),
        ([host(), host("cp9", folders=[])], False),
        ([host("cp9", folders=[], ca=pki.issue("other").cert_pem.decode())], False),
        ([host("cp9", record=begun("stopped", "other"))], False),
    ],
)
def test_only_empty_hosts_with_other_names_or_addresses_are_built_anew(hosts, is_rebuild):
    assert rebuild.is_wanted(MANIFEST, hosts) == is_rebuild


def test_new_machines_get_the_keys_alone_and_need_all_of_them():
    more = {"etcd_deployment_type": "host", "roots": ["/etc/kubernetes", "/own/keys.yaml"]}
    manifest = {**MANIFEST, "hosts": {"cp1": {**MANIFEST["hosts"]["cp1"], **more}}}
    cluster, hosts = Cluster({"kube_control_plane": ["x", "y"], "etcd": ["e", "f"]}), list(map(host, "xyef"))
    files = rebuild.plan(cluster, manifest, hosts, 0, "T").details["files"]
    assert {name: [path.rpartition("/")[2] for path in paths] for name, paths in files.items()} == {
        "x": [*rebuild.KEYS, "secrets_encryption.yaml", "keys.yaml"],
        "e": ["ca.pem", "ca-key.pem"],
        "f": [],
    }
    names = {*files["x"], *files["e"]}
    for held, words in (
        (names, ""),
        (names - {"hosts/cp1/etc/kubernetes/ssl/ca.key"}, "lacks hosts/cp1/etc/kubernetes/ssl/ca.key"),
        (names | {"hosts/cp1/etc/kubernetes/sprayguard/rotation.json"}, "in the middle of rotate_encryption_key"),
    ):
        assert [words in text for text in set(rebuild.refusals(manifest, hosts, held))] == [True] * bool(words)
    started = rebuild.plan(cluster, manifest, [host("x", record=begun("started")), *hosts[1:]], 0, "T")
    assert [step["argument"] for step in started.for_rollout()["rollout"]] == ["finish"]


def test_wiped_control_planes_get_the_network_plugin_also_in_a_second_run():
    def network(*hosts):
        return restore_rules.plan(Cluster({}), MANIFEST, hosts, 0, "T").details["network"]

    assert network(host(ca="x"), host("cp2", ca="x")) == []
    assert network(host(ca="x"), host("cp2")) == ["cp1", "cp2"]
    assert network(host(ca="x", record=begun("stopped"))) == ["cp1"]


def test_a_new_control_plane_that_joins_later_starts_only_its_etcd(tmp_path, monkeypatch):
    started = []
    monkeypatch.setattr(Host, "start_unit", lambda _, name: started.append(name))
    layout = NodeLayout(is_control_plane=True, is_etcd=True, config_dir=str(tmp_path), manifest_dir=str(tmp_path))
    restore = Restore(layout, "B", "A", [], [], {}, None, 1)
    restore.start()
    assert started == ["etcd"]
    (tmp_path / "kube-apiserver.yaml").touch()
    restore.start()
    assert started == ["etcd", "etcd", "kubelet"]
