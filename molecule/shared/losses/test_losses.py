"""Each way of losing control planes, in order, on a deployed cluster: `make e2e-losses`."""

import json
import shutil

import pytest

from tests.support.busy_client import BusyClient
from tests.support.cluster import eventually


@pytest.fixture(scope="module", autouse=True)
def seeded(jobs):
    jobs.seed(50)


def wipe(cluster, *names):
    for name in dict.fromkeys(names):
        for action in ("remove", "add"):
            cluster.machine(action, name)


def assert_whole(cluster, jobs):
    """The playbook's own verify has passed as well."""
    jobs.assert_all_stored()
    assert sorted(node["metadata"]["name"] for node in cluster.get("nodes")["items"]) == sorted(cluster.nodes)
    addresses = {cluster.variables[name]["ip"] for name in cluster.etcd}
    members = json.loads(cluster.etcdctl("member", "list", "--write-out=json").stdout)["members"]
    assert {member["peerURLs"][0] for member in members} == {f"https://{address}:2380" for address in addresses}
    for name in cluster.control_planes:
        host = cluster.host(name)
        assert host.check_output("/usr/local/bin/kubectl --kubeconfig=/etc/kubernetes/admin.conf get --raw=/readyz")
        if not cluster.is_stacked:
            flag = host.check_output("grep -- --etcd-servers= /etc/kubernetes/manifests/kube-apiserver.yaml")
            assert set(flag.partition("=")[2].split(",")) == {f"https://{address}:2379" for address in addresses}
    for name in cluster.hosts:
        assert cluster.host(name).check_output("find /etc/kubernetes /etc/systemd -name '*joining*' || true") == ""
    cluster.assert_scrubbed()


def test_the_first_is_replaced_under_its_name_after_a_kill(cluster, jobs):
    lost = list(dict.fromkeys([cluster.control_planes[0], cluster.etcd[0]]))
    named = "-e", f"node={','.join(lost)}"
    wipe(cluster, *lost)
    assert "would start a second one there" in jobs.run("preflight").output
    planned = jobs.succeed("replace_control_plane", *named, "--check").output
    print(planned[planned.index("cp1 joins with") :].partition("\n\n")[0])
    with BusyClient(cluster, jobs.stored) as client:
        with jobs.running("replace_control_plane", *named, until="TASK .*Joining control plane node"):
            pass
        jobs.succeed("replace_control_plane", *named)
    assert client.silent_rounds == 0
    assert_whole(cluster, jobs)


def test_the_one_that_every_kubeconfig_names_is_replaced_under_a_new_name(cluster, jobs):
    """Where etcd has hosts of its own, one of those is lost with it."""
    successors = {"cp2": "cp4", **({"etcd2": "etcd4"} if cluster.is_fenced else {})}
    for lost, new in successors.items():
        cluster.machine("remove", lost)
        cluster.machine("add", new)
    mistaken = jobs.run("replace_control_plane", "-e", "node=cp9")
    assert "The control plane cp2 is not in the inventory" in mistaken.output

    def is_not_ready():
        assert "NotReady" in cluster.kubectl("get", "node", "cp2")

    eventually(is_not_ready)
    with BusyClient(cluster, jobs.stored) as client:
        jobs.succeed("replace_control_plane", "-e", f"node={','.join(successors)}")
    assert client.silent_rounds == 0
    assert_whole(cluster, jobs)


def test_a_lost_quorum_is_regained_from_a_member_that_has_rebooted(cluster, jobs):
    """Of the other two, one is a new machine, and one runs on with a damaged database."""
    wiped, damaged, survivor = cluster.etcd
    values = cluster.secret_values()
    wipe(cluster, wiped)
    cluster.host(damaged).check_output(
        "sh -c %s", "yes | head -c 99999 >/var/lib/etcd/member/snap/db; pkill -9 -x etcd"
    )
    for action in ("stop", "start"):
        cluster.machine(action, survivor)
    eventually(lambda: cluster.host(survivor).check_output("true"))
    refused = jobs.run("replace_control_plane", "-e", f"node={wiped},{damaged}")
    assert "has no quorum" in refused.output
    broken = jobs.folder / "broken.ini"
    planes = "\n".join(name for name in (wiped, damaged) if name in cluster.control_planes and cluster.is_stacked)
    broken.write_text(f"[broken_etcd]\n{wiped}\n{damaged}\n[broken_kube_control_plane]\n{planes}\n")
    with jobs.running("recover_control_plane", "-i", str(broken), until="TASK .*Stop what is damaged"):
        pass
    jobs.succeed("recover_control_plane", "-i", str(broken))
    jobs.assert_all_stored(exactly=values)
    assert_whole(cluster, jobs)
    assert cluster.host(survivor).check_output("sh -c 'ls /var/lib/etcd/before-recovery-*/snap/db'")
    assert cluster.host(damaged).check_output("sh -c 'ls /var/lib/etcd-before-recovery-*/member/snap/db'")


def test_all_are_lost_and_the_backup_goes_onto_other_names_and_addresses(cluster, jobs):
    """The worker stays as it is. Of the old names, only cp3 and etcd3 come back, on new machines."""
    restore, values = jobs.backup(), cluster.secret_values()
    planes = ["cp4" if "cp2" in cluster.control_planes else "cp2", "cp3", "cp5"]
    apart = [name.replace("cp", "etcd") for name in planes if cluster.is_fenced]
    for name in dict.fromkeys(cluster.control_planes + cluster.etcd):
        cluster.machine("remove", name)
    for name in planes + apart:
        cluster.machine("add", name)
    shutil.rmtree(cluster.credentials, ignore_errors=True)
    planned = jobs.succeed("restore", *restore, "--check").output
    print(planned[planned.index("It was made on") :].partition("\n\n")[0])
    for place in ("Kubeadm . Initialize first control plane", "Take the lost control planes out"):
        with jobs.running("restore", *restore, until=f"TASK .*{place}.*\n(?:skipping.*\n)*changed"):
            pass
    assert "It is in place already" in jobs.succeed("restore", *restore).output
    jobs.assert_all_stored(exactly=values)
    assert_whole(cluster, jobs)
    assert cluster.kubectl("get", "--raw=/api/v1/nodes/w1/proxy/healthz") == "ok"
