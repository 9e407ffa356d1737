"""The role alone, which needs no Kubespray."""

import shutil
import subprocess

import pytest

from tests.support.keyed_nodes import CERT, TOKEN, Cluster

GUARD = {"hosts": "all", "gather_facts": False, "any_errors_fatal": True, "roles": ["sprayguard.core.key_guard"]}


def fifty(controller):
    cluster = Cluster(controller, planes=50)
    cluster.hosts["k8s_cluster"] = {"children": {"kube_control_plane": {}, "kube_node": {}}}
    cluster.save()
    return cluster


def test_two_runs_at_once_with_fifty_forks_get_one_key_in_english_and_french(controller, tmp_path):
    build = ["localedef", "-i", "fr_FR", "-f", "UTF-8", tmp_path / "fr_FR.UTF-8"]
    has_french = shutil.which("localedef") and subprocess.run(build, capture_output=True).returncode == 0
    french = {"LOCPATH": str(tmp_path), "LC_ALL": "fr_FR.UTF-8"} if has_french else None
    cluster = fifty(controller)
    runs = [
        controller.start(cluster.playbook(GUARD, name=name), "-i", cluster.folder, "--forks", 50, env=env)
        for name, env in (("c", None), ("french", french))
    ]
    outputs = [run.communicate(timeout=600)[0] for run in runs]
    assert [run.returncode for run in runs] == [0, 0], outputs
    assert (
        cluster.facts("c")
        == cluster.facts("french")
        == (cluster.cached(CERT).strip().lower(), cluster.cached(TOKEN).strip())
    )
    if not has_french:
        pytest.skip("NO FRENCH LOCALE: both runs passed in C; install the package `locales`")
