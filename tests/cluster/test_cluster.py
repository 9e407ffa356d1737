import random
import re

import pytest
from ansible_collections.sprayguard.core.plugins.module_utils._etcd import kinds
from ansible_collections.sprayguard.core.plugins.plugin_utils._cluster.cluster import Cluster
from ansible_collections.sprayguard.core.plugins.plugin_utils._verdict import RefusalError

from tests.support.paths import ROOT

GROUPS = {"bastion": ["jump"], "kube_control_plane": ["cp1", "cp2"], "kube_node": ["w1", "cp2"], "etcd": ["e1"]}


@pytest.mark.parametrize(("kind", "etcd"), [("host", ["e1"]), ("docker", ["e1"]), ("kubeadm", ["cp1", "cp2"])])
def test_where_etcd_runs(kind, etcd):
    cluster = Cluster(GROUPS, kind)
    assert (cluster.etcd, set(cluster.core), cluster.nodes) == (etcd, {"cp1", "cp2", *etcd}, ["cp1", "cp2", "w1"])
    events = {"etcd_events_cluster_enabled": "yes"}
    found = {host: [member.cluster for member in kinds.members(cluster.layout(host, events))] for host in cluster.hosts}
    expected = ["main"] if kind == "kubeadm" else ["main", "events"]
    assert found == {host: expected if host in etcd else [] for host in cluster.hosts}


def test_the_first_control_planes_settings_win_over_a_hosts_own():
    own = {"cluster_name": "default", "inventory_dir": "/site", "credentials_dir": "/keys"}
    cluster = Cluster.read({**own, "_discover_cluster": {"settings": {"cluster_name": "prod"}}}, GROUPS)
    assert (cluster.name, cluster.artifacts_dir, cluster.credentials_dir) == ("prod", "/site/artifacts", "/keys")


def test_an_unknown_kind_of_etcd_is_refused():
    with pytest.raises(RefusalError, match="e1 has etcd_deployment_type: podman"):
        Cluster(GROUPS).layout("e1", {"etcd_deployment_type": "podman"})


def test_each_host_that_holds_state_is_reached_exactly_once_under_any_limit():
    rng, cluster = random.Random(14), Cluster(GROUPS)
    for _ in range(200):
        limit = rng.sample(["jump", *cluster.hosts], rng.randint(1, 5))
        visits = cluster.visits(limit, rng.sample(limit, rng.randint(1, len(limit))))
        assert sorted(host for hosts in visits.values() for host in hosts) == sorted({*limit, *cluster.core} - {"jump"})


def test_at_most_five_files_name_the_kind_of_etcd():
    files = [path for part in ("plugins", "roles", "playbooks/plays") for path in (ROOT / part).rglob("*.[py]*[yl]")]
    named = r"""etcd_deployment_type|["']docker["']|["']kubeadm["']: Pod|(kind|type) *[!=]= *["'](host|kubeadm)["']"""
    found = {path.name for path in files if re.search(named, path.read_text()) and path.name != "rules.py"}
    assert {"cluster.py", "kinds.py"} <= found
    assert len(found) <= 5, found
