"""What preflight relies on in Kubespray. A failure after moving the submodule means: read that change."""

import re
import subprocess

import pytest
import yaml
from ansible_collections.sprayguard.core.plugins.module_utils._layout import NodeLayout
from ansible_collections.sprayguard.core.plugins.plugin_utils._ansible.templates import Scope
from ansible_collections.sprayguard.core.plugins.plugin_utils._cluster.cluster import PATHS
from ansible_collections.sprayguard.core.plugins.plugin_utils._inventory import scan
from ansible_collections.sprayguard.core.plugins.plugin_utils._keys import rules, secret_source

from tests.support.paths import KUBESPRAY, ROOT

CONTROL_PLANE = "roles/kubernetes/control-plane"
RECOVERY = "roles/recover_control_plane/etcd/tasks"


def text(path):
    return (KUBESPRAY / path).read_text()


def files_with(pattern):
    folders = [KUBESPRAY / name for name in ("roles", "playbooks", "inventory/sample", "library", "plugins")]
    paths = [path for folder in folders for path in folder.rglob("*") if path.is_file()]
    return {str(path.relative_to(KUBESPRAY)) for path in paths if re.search(pattern, path.read_text(errors="replace"))}


@pytest.mark.skipif(not (ROOT / ".git").exists(), reason="not a git checkout")
def test_requirements_name_the_submodule_s_commit():
    gitlink = subprocess.check_output(["git", "ls-files", "--stage", "kubespray"], cwd=ROOT, text=True).split()[1]
    collections = yaml.safe_load((ROOT / "requirements.yml").read_text())["collections"]
    assert [entry["version"] for entry in collections if "kubespray" in entry["name"]] == [gitlink]


@pytest.mark.kubespray
class TestKubespray:
    def test_python_pins_are_the_same(self):
        ours, theirs = (
            re.findall(r"(?m)^\w+==\S+", (top / "requirements.txt").read_text()) for top in (ROOT, KUBESPRAY)
        )
        assert len(theirs) >= 4
        assert sorted(ours) == sorted(theirs)
        assert [pin for pin in ours if f"\n{pin} " not in "\n" + (ROOT / "requirements.lock").read_text()] == []

    def test_there_are_two_password_lookups_and_we_know_both(self):
        known = {
            f"{CONTROL_PLANE}/defaults/main/main.yml": "kube_encrypt_token",
            "inventory/sample/group_vars/k8s_cluster/k8s-cluster.yml": "kubeadm_certificate_key",
        }
        lookup = r"""(?:lookup|query|q)\(\s*\\?["'](?:ansible\.\w+\.)?password|with_password"""
        assert files_with(lookup) == set(known)
        for path, name in known.items():
            assert len(re.findall(lookup, text(path))) == 1
            assert yaml.safe_load(text(path))[name] == secret_source.DEFAULTS[name]

    def test_nothing_new_uses_the_encryption_key(self):
        assert files_with("kube_encrypt_token") == {
            f"{CONTROL_PLANE}/{path}"
            for path in ("defaults/main/main.yml", "tasks/encrypt-at-rest.yml", "templates/secrets_encryption.yaml.j2")
        }

    def test_encryption_defaults(self):
        theirs, ours = yaml.safe_load(text(f"{CONTROL_PLANE}/defaults/main/main.yml")), rules.Wanted()
        assert theirs["kube_encrypt_secret_data"] == ours.encrypt
        assert theirs["kube_encryption_algorithm"] == ours.algorithm
        assert theirs["kube_encryption_resources"] == ours.resources

    def test_group_names(self):
        mappings = yaml.safe_load(text("roles/dynamic_groups/tasks/main.yml"))[0]["vars"]["group_mappings"]
        assert ("kube_control_plane", *mappings["kube_control_plane"]) == scan.CONTROL_PLANE_GROUPS
        assert ("kube_node", *mappings["kube_node"]) == scan.WORKER_GROUPS
        assert "kube_control_plane" in mappings["k8s_cluster"]

    def test_variables_come_from_kubespray_defaults(self):
        defaults = yaml.safe_load(text("roles/kubespray_defaults/defaults/main/main.yml"))
        paths = {"kube_config_dir", "kube_cert_dir", "kube_manifest_dir", "credentials_dir", "bin_dir"}
        etcd = {"etcd_data_dir", "etcd_cert_dir", "etcd_access_addresses", "etcd_deployment_type"}
        assert paths | etcd | {"etcd_events_cluster_enabled", "etcd_events_data_dir"} <= set(defaults)

    def test_a_layout_has_kubesprays_defaults(self):
        defaults = yaml.safe_load(text("roles/kubespray_defaults/defaults/main/main.yml"))
        names = {field: name for field, name in PATHS.items() if name in defaults}
        theirs = {field: Scope(None, defaults)[name] for field, name in names.items()}
        assert (len(theirs), theirs) == (6, {field: getattr(NodeLayout(), field) for field in names})

    @pytest.mark.parametrize(
        ("path", "snippet"),
        [
            (f"{CONTROL_PLANE}/tasks/encrypt-at-rest.yml", 'dest: "{{ kube_cert_dir }}/secrets_encryption.yaml"'),
            (f"{CONTROL_PLANE}/templates/secrets_encryption.yaml.j2", "- name: key\n"),
            (f"{CONTROL_PLANE}/templates/secrets_encryption.yaml.j2", "{{ kube_encrypt_token | b64encode }}"),
            (f"{CONTROL_PLANE}/tasks/kubeadm-setup.yml", 'dest: "{{ kube_config_dir }}/kubeadm-config.yaml"'),
            (f"{CONTROL_PLANE}/templates/kubeadm-config.v1beta4.yaml.j2", "\ncertificateKey: {{ kubeadm_cert"),
            (f"{CONTROL_PLANE}/templates/kubeadm-config.v1beta4.yaml.j2", "encryption-provider-config\n    value:"),
            (f"{CONTROL_PLANE}/templates/kubeadm-config.v1beta4.yaml.j2", "kube_kubeadm_apiserver_extra_args"),
            ("playbooks/scale.yml", "hosts: kube_control_plane | first"),
            ("playbooks/recover_control_plane.yml", "hosts: etcd[0]"),
            ("playbooks/recover_control_plane.yml", 'when: etcd_deployment_type != "kubeadm"'),
            (f"{RECOVERY}/main.yml", "stdout_lines | select('match', '.*is healthy.*') | list | length >= etcd_"),
            (f"{RECOVERY}/main.yml", "stderr_lines | select('match', '.*is unhealthy.*') | list | length }}"),
            (f"{RECOVERY}/main.yml", "{{ etcd_cert_dir }}/admin-{{ inventory_hostname }}-key.pem"),
            (f"{RECOVERY}/recover_lost_quorum.yml", "{{ bin_dir }}/etcdctl snapshot restore"),
        ],
    )
    def test_still_says(self, path, snippet):
        assert snippet in text(path)
