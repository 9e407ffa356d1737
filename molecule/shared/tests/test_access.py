"""A person's file works from the controller, through the load balancer if there is one, until it is ended."""

import json
import shutil

import pytest

from tests.support.cluster import command


@pytest.fixture
def kept(tmp_path):
    """The audit would rightly report this copy to the tests that follow."""
    yield tmp_path / "kept"
    (tmp_path / "kept").unlink(missing_ok=True)


def test_a_persons_file_works_until_they_leave_the_list(cluster, kept):
    def listing_pods():
        return command("kubectl", f"--kubeconfig={kept}", "--cache-dir=/dev/null", "get", "pods", "-A")

    cluster.succeed("access", "-e", json.dumps({"access_users": [{"name": "auditor", "cluster_role": "view"}]}))
    shutil.copy(cluster.folder / "artifacts/access/auditor.conf", kept)
    assert cluster.settings.get("loadbalancer_apiserver", {}).get("address", "https://") in kept.read_text()
    assert "coredns" in listing_pods().output
    cluster.succeed("access", "-e", json.dumps({"access_users": []}))
    assert 'User "auditor" cannot list' in listing_pods().output
