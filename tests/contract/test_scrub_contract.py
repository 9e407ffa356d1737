"""What the scrub and the log mask rely on in Kubespray."""

import re

import pytest
import yaml
from ansible_collections.sprayguard.core.plugins.module_utils._kube.leftovers import JOIN_FILES
from ansible_collections.sprayguard.core.plugins.plugin_utils._watch.minted_tokens import minted_by

from tests.support.paths import KUBESPRAY, ROOT
from tests.support.secrets import join_token

pytestmark = pytest.mark.kubespray


def walk(tasks):
    for task in tasks:
        yield task
        for part in ("block", "rescue", "always"):
            yield from walk(task.get(part, []))


def files_with(pattern, glob):
    paths = [path for folder in ("roles", "playbooks") for path in (KUBESPRAY / folder).rglob(glob)]
    return [path for path in paths if re.search(pattern, path.read_text())]


def test_the_callback_knows_every_task_that_makes_up_a_token():
    token = join_token()
    found = [
        minted_by(f"{path}:1", task.get("register"), {"stdout": token})
        for path in files_with("token create", "*.y*ml")
        for task in walk(yaml.safe_load(path.read_text()))
        if re.search(r"token create(?! \{\{ kubeadm_token)", str(task))
    ]
    assert found == [[token[:6]]] * 2


def test_tokens_are_written_only_to_join_files_and_kubeadm_config():
    templates = {path.name.removesuffix(".j2") for path in files_with(r"\{\{ kubeadm_token", "*.j2")}
    assert templates - set(JOIN_FILES) == {"kubeadm-config.v1beta4.yaml"}


def test_kubeadm_config_is_written_before_kubespray_sets_a_token_of_its_own():
    source = (KUBESPRAY / "roles/kubernetes/control-plane/tasks/kubeadm-setup.yml").read_text()
    assert source.index("kubeadm-config.v1beta4.yaml.j2") < source.index('kubeadm_token: "{{ temp_token')


def test_the_same_workers_need_kubeadm_certs():
    def conditions(path):
        tasks = yaml.safe_load(path.read_text())
        (when,) = (task["when"] for task in tasks if "calico_datastore" in str(task.get("when")))
        return [condition.replace('"', "'") for condition in when[2:]]

    theirs = conditions(KUBESPRAY / "roles/kubernetes/kubeadm/tasks/main.yml")
    assert conditions(ROOT / "roles/scrub/tasks/begin.yml") == theirs


def test_only_addresses_are_put_in_the_fact_cache():
    assert [path.parts[-3] for path in files_with("cacheable", "*.y*ml")] == ["network_facts"]
