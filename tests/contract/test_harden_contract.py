"""What the profile and harden.yml rely on in Kubespray."""

import re

import pytest
import yaml
from ansible_collections.sprayguard.core.plugins.module_utils._layout import NodeLayout
from ansible_collections.sprayguard.core.plugins.plugin_utils._kubespray.source import DEPENDENCIES

from tests.support.controls_page import PROFILE
from tests.support.paths import KUBESPRAY, ROOT

pytestmark = pytest.mark.kubespray
ROLES = KUBESPRAY / "roles"
PLANE = ROLES / "kubernetes/control-plane"
OURS = yaml.safe_load((ROOT / "roles/rendered/vars/main.yml").read_text())


def tasks(*paths):
    return [task for path in paths for task in yaml.safe_load(path.read_text())]


def defaults(*roles):
    files = [file for role in roles for file in sorted((ROLES / role / "defaults").rglob("*.yml"))]
    return {name: value for file in files for name, value in yaml.safe_load(file.read_text()).items()}


def test_harden_writes_each_file_that_kubespray_writes_for_these_components():
    sources = [PLANE / "tasks" / name for name in ("main.yml", "kubeadm-setup.yml", "encrypt-at-rest.yml")]
    written = [
        task.get("template") or task.get("copy")
        for task in tasks(*sources, ROLES / "kubernetes/node/tasks/kubelet.yml")
    ]
    theirs = {file["dest"] for file in written if file and not re.search("bin_dir|item|oidc_ca", file["dest"])}
    for plugin in ("eventratelimit", "podsecurity", "podnodeselector", "resourcequota"):
        theirs.add(f"{{{{ kube_config_dir }}}}/admission-controls/{plugin}.yaml")
    ours = OURS["_rendered_kubelet_files"] + OURS["_rendered_control_plane_files"]
    assert {
        file["path"].replace("{{ _rendered_kubelet_unit }}", NodeLayout().unit("kubelet")) for file in ours
    } == theirs


def test_the_api_servers_names_are_kubesprays():
    (task,) = [task for task in tasks(PLANE / "tasks/kubeadm-setup.yml") if "_apiserver_sans" in task.get("vars", {})]
    ours = [re.sub(r"(ssl_keys|vip_address) \| d\(..\)", r"\1", name) for name in OURS["_rendered_sans"]]
    assert ours == task["vars"]["_apiserver_sans"]


def test_the_order_of_the_defaults_makes_no_difference_to_the_templates():
    general = defaults("kubespray_defaults")
    for role, needed in DEPENDENCIES.items():
        text = "".join(path.read_text() for path in (ROLES / role / "templates").glob("*.j2"))
        special = defaults(*needed, role)
        assert [name for name in special if name in text and general.get(name, special[name]) != special[name]] == []


def test_kubespray_reads_every_setting_of_the_profile():
    text = "".join(path.read_text() for suffix in ("yml", "j2") for path in ROLES.rglob(f"*.{suffix}"))
    names = [control.setting for control in PROFILE.controls if control.rule != "node"]
    names += [name for addon in PROFILE.addons for name in (addon.switch.partition("=")[0], addon.variable)]
    assert [name for name in names if name not in text] == []
