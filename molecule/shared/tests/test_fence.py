"""The shape `enterprise` really is behind a bastion, a sudo password, a proxy and a load balancer."""

import re

import pytest

from tests.support.cluster import SSH_CONFIG, command


@pytest.fixture(autouse=True)
def fenced(cluster):
    if not cluster.is_fenced:
        pytest.skip("only the shape enterprise has a bastion")


def test_the_bastion_is_the_only_way_in_and_sudo_wants_a_password(cluster):
    def ssh(*args):
        return command("ssh", "-F", SSH_CONFIG, "-oBatchMode=yes", "-ldeploy", *args)

    for name in cluster.hosts:
        assert "Permission denied" in ssh(cluster.variables[name]["ip"], "true").output
        assert "a password is required" in ssh(name, "sudo", "--non-interactive", "true").output


def test_the_proxy_carried_the_downloads_and_nothing_for_the_cluster_itself(cluster):
    cluster.succeed("verify")
    log = cluster.host("edge").check_output("journalctl --unit=tinyproxy --output=cat")
    requests = re.findall(r"Request .*: (\w+ \S+)", log)
    assert any("/files/kubelet" in request for request in requests)
    assert {request for request in requests if cluster.mirror not in request} == set()


def test_the_kubelets_reach_the_api_through_the_load_balancer(cluster):
    balancer = "{address}:{port}".format(**cluster.settings["loadbalancer_apiserver"])
    assert '"kubelet"' in cluster.host(cluster.workers[0]).check_output("ss -Htnp state established dst %s", balancer)
