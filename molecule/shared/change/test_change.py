"""plan.yml, apply.yml and reboot.yml on a deployed cluster, in order: `make e2e-change`."""

import json
import shutil

import pytest

from tests.support.busy_client import BusyClient
from tests.support.changed_settings import CHANGED, EXPECTED, not_running, plain, running
from tests.support.cluster import eventually
from tests.support.node_files import APPLIED, node_files


def planned(cluster, jobs, *args):
    run = jobs.succeed("plan", *args)
    assert "changed: [" not in run.output
    return run, cluster.report("plan")


def changes(report, host=None):
    return [change for name, one in report["hosts"].items() if host in (None, name) for change in one["changes"]]


def flag(**flags):
    return "-e", json.dumps({"kube_kubeadm_apiserver_extra_args": flags})


def test_a_fresh_cluster_has_an_empty_plan(cluster, jobs):
    run = cluster.succeed("plan", "-e", "plan_fail_on_change=true")
    assert ("No changes." in run.output, cluster.report("plan")["status"]) == (True, "no_changes")


def test_what_no_file_shows_is_listed_and_secrets_are_masked(cluster, jobs):
    mirror = {"host": "https://mirror.invalid", "capabilities": ["pull"], "header": {"X-Key": "open sesame"}}
    values = {
        "metrics_server_enabled": True,
        "containerd_registries_mirrors": [{"prefix": "a.invalid", "mirrors": [mirror]}],
    }
    run = jobs.run("plan", "-e", json.dumps(values), "-e", "plan_fail_on_change=true")
    report = cluster.report("plan")
    assert (run.code, {"variable": "metrics_server_enabled", "hosts": cluster.hosts, "by": "cluster.yml"}) == (
        2,
        next(one for one in report["unjudged"] if one["variable"].startswith("metrics")),
    )
    assert ("X-Key" in run.output, "sesame" in run.output + json.dumps(report)) == (True, False)


def test_what_would_destroy_the_cluster_is_refused(jobs):
    values = {"kube_service_addresses": "10.9.0.0/18", "kube_pods_subnet": "10.8.0.0/18", "dns_domain": "other.local"}
    values |= {"kube_network_plugin": "calico", "etcd_data_dir": "/var/lib/elsewhere"}
    run = jobs.run("preflight", "-e", json.dumps(values))
    assert [name for name, value in values.items() if f"{name} is {value} in the inventory" not in run.output] == []


def test_every_component_takes_its_settings_under_load(cluster, jobs, tmp_path):
    run, report = planned(cluster, jobs, *CHANGED)
    print(run.output.partition("Show the plan] ")[2])
    named = [(change["component"], plain(change["setting"])) for change in changes(report)]
    pairs = [(component, setting) for component, some in EXPECTED.items() for setting in some]
    assert [pair for pair in pairs if not any(pair[0] == one and pair[1] in name for one, name in named)] == []
    saved = "-e", f"apply_plan={shutil.copy(cluster.artifacts / 'plan.json', tmp_path)}"
    assert "the inventory of cp1 has changed" in jobs.run("apply", *CHANGED, *saved, "-e", "kubelet_max_pods=9").output
    with BusyClient(cluster, jobs.stored) as client:
        with jobs.running("apply", *CHANGED, *saved, until=r"TASK .*Restart kubelet.*\nchanged: \[cp1\]"):
            pass
        jobs.succeed("apply", *CHANGED, *saved)
    assert client.silent_rounds == 0
    assert not_running(cluster) == []
    APPLIED.write_text(json.dumps(node_files(cluster.hosts)))
    assert "No changes." in cluster.succeed("plan", *CHANGED, "-e", "plan_fail_on_change=true").output
    jobs.assert_all_stored()
    jobs.assert_nothing_left()


def test_a_flag_that_stops_the_api_server_is_undone(cluster, jobs):
    manifest = cluster.host("cp1").file("/etc/kubernetes/manifests/kube-apiserver.yaml")
    before = manifest.content_string
    with BusyClient(cluster, jobs.stored) as client:
        run = jobs.run("apply", *CHANGED, *flag(**{"no-such-flag": "1"}))
    assert "unknown flag: --no-such-flag" in run.output and "The old files are back, and it is healthy" in run.output
    assert (run.code, client.silent_rounds, manifest.content_string) == (2, 0, before)


def test_a_setting_that_stops_kube_proxy_is_undone(cluster, jobs):
    before = cluster.get("configmap", "kube-proxy", "--namespace=kube-system")["data"]
    run = jobs.run("apply", *CHANGED, "-e", "kube_proxy_oom_score_adj=5000", "-e", "apply_timeout=45")
    assert "The old ones are back, and it is healthy" in run.output, run.output[-3000:]
    assert cluster.get("configmap", "kube-proxy", "--namespace=kube-system")["data"] == before


def test_edits_by_hand_are_found_and_one_flag_is_applied_with_them(cluster, jobs):
    worker, config = cluster.workers[0], "/etc/kubernetes/kubelet-config.yaml"
    cluster.host(worker).check_output(f"sed -i 's/^maxPods:.*/maxPods: 5/' {config}")
    cluster.host("cp2").check_output("touch /etc/kubernetes/kubescheduler-config.yaml")
    report = planned(cluster, jobs, *CHANGED)[1]
    assert [(one["old"], one["new"], one["by_hand"]) for one in changes(report, worker)] == [("5", "120", True)]
    assert [one["component"] for one in report["hosts"]["cp2"]["not_loaded"]] == ["kube-scheduler"]
    jobs.succeed("apply", *CHANGED)
    with BusyClient(cluster, jobs.stored) as client:
        jobs.succeed("apply", *CHANGED, "-e", "audit_log_maxage=46")
    assert (client.silent_rounds, "audit-log-maxage=46" in running(cluster, "kube-apiserver")) == (0, True)


def test_a_deploy_keeps_what_was_applied_and_names_what_it_cannot_apply(cluster, jobs):
    run = jobs.run("cluster", *CHANGED, "-e", "audit_log_maxage=46", "-e", "kube_proxy_client_burst=13")
    assert (run.code, "Kubespray does not apply these to a live cluster" in run.output) == (2, True)
    report = planned(cluster, jobs, *CHANGED, "-e", "audit_log_maxage=46", "-e", "kube_proxy_client_burst=13")[1]
    assert ([one["setting"] for one in changes(report)], report["unjudged"]) == (["clientConnection.burst"], [])


@pytest.mark.parametrize("only_needed", [True, False])
def test_the_hosts_reboot_in_turn_and_a_cordon_stays(cluster, jobs, only_needed):
    def boots():
        return {name: cluster.host(name).check_output("cat /proc/sys/kernel/random/boot_id") for name in cluster.hosts}

    before, worker = boots(), cluster.workers[0]
    cluster.kubectl("cordon", "cp2")
    cluster.host(worker).check_output("touch /run/reboot-required")
    settings = *CHANGED, "-e", "audit_log_maxage=46", "-e", f"reboot_only_needed={only_needed}"
    with BusyClient(cluster, jobs.stored) as client:
        if only_needed:
            with jobs.running("reboot", *settings, until=r"TASK .*Drain it.*\nchanged"):
                cluster.host(worker).check_output("rm /run/reboot-required")
        jobs.succeed("reboot", *settings)
    rebooted = [name for name, boot in eventually(boots).items() if boot != before[name]]
    cordoned = [node["metadata"]["name"] for node in cluster.get("nodes")["items"] if node["spec"].get("unschedulable")]
    assert (rebooted, cordoned, client.silent_rounds) == ([worker] if only_needed else cluster.hosts, ["cp2"], 0)
    cluster.kubectl("uncordon", "cp2")
    jobs.assert_all_stored()
