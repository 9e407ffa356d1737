"""A person's file works from the controller, through the load balancer if there is one, until it is ended."""

import json
import shutil

from tests.support.cluster import command


def test_a_persons_file_works_until_they_leave_the_list(cluster, tmp_path):
    def listing_pods():
        return command("kubectl", f"--kubeconfig={tmp_path}/kept", "--cache-dir=/dev/null", "get", "pods", "-A")

    cluster.succeed("access", "-e", json.dumps({"access_users": [{"name": "auditor", "cluster_role": "view"}]}))
    kept = shutil.copy(cluster.folder / "artifacts/access/auditor.conf", tmp_path / "kept")
    assert cluster.settings.get("loadbalancer_apiserver", {}).get("address", "https://") in kept.read_text()
    assert "coredns" in listing_pods().output
    cluster.succeed("access", "-e", json.dumps({"access_users": []}))
    assert 'User "auditor" cannot list' in listing_pods().output
