"""What the verify role relies on in Kubespray."""

import pytest
import yaml
from ansible_collections.sprayguard.core.plugins.plugin_utils._kubespray import inventory_flags
from ansible_collections.sprayguard.core.plugins.plugin_utils._kubespray.source import DEPENDENCIES

from tests.support.paths import KUBESPRAY

pytestmark = pytest.mark.kubespray
ROLES = KUBESPRAY / "roles"


def defaults(*roles):
    files = [file for role in roles for file in sorted((ROLES / role / "defaults").rglob("*.yml"))]
    return {name: value for file in files for name, value in yaml.safe_load(file.read_text()).items()}


def components_part():
    return (
        (ROLES / inventory_flags.ROLE / "templates" / inventory_flags.TEMPLATE)
        .read_text()
        .split("\napiServer:\n")[1]
        .split("\n---\n")[0]
    )


def test_the_template_is_the_one_that_kubespray_renders_with_these_roles():
    role = ROLES / "kubernetes/control-plane"
    assert f'src: "{inventory_flags.TEMPLATE}"' in (role / "tasks/kubeadm-setup.yml").read_text()
    needed = [entry["role"] for entry in yaml.safe_load((role / "meta/main.yml").read_text())["dependencies"]]
    assert tuple(name for name in needed if name != "adduser") == DEPENDENCIES[inventory_flags.ROLE]


def test_the_components_part_has_all_three_and_no_secret():
    part = components_part()
    assert part.count("\n  extraArgs:\n") + part.startswith("  extraArgs:\n") == len(inventory_flags.SECTIONS)
    assert not [name for name in ("kubeadm_token", "kubeadm_certificate_key", "kube_encrypt_token") if name in part]


def test_the_order_of_the_defaults_makes_no_difference_to_the_flags():
    """Kubespray's control-plane defaults win over kubespray_defaults there, and lose here."""
    general, part = defaults("kubespray_defaults"), components_part()
    special = defaults(*DEPENDENCIES[inventory_flags.ROLE], inventory_flags.ROLE)
    assert not [name for name in special if name in part and general.get(name, special[name]) != special[name]]


def test_the_defaults_that_the_role_repeats():
    assert defaults("kubernetes-apps/ansible")["deploy_coredns"] is True
    assert defaults("kubernetes/control-plane")["kube_encrypt_secret_data"] is False


@pytest.mark.parametrize(
    ("file", "text"),
    [
        ("etcd/templates/etcd.env.j2", "https://127.0.0.1:2379"),
        ("etcd/templates/etcd-events.env.j2", "https://127.0.0.1:2383"),
        ("etcd/tasks/refresh_config.yml", "dest: /etc/etcd.env"),
        ("etcdctl_etcdutl/templates/etcdctl.sh.j2", "{{ etcd_cert_dir }}/admin-{{ inventory_hostname }}-key.pem"),
        ("etcdctl_etcdutl/templates/etcdctl.sh.j2", "{{ kube_cert_dir }}/etcd/server.key"),
        ("kubernetes/control-plane/tasks/kubeadm-etcd.yml", "name: etcdctl_etcdutl"),
        ("kubernetes/control-plane/tasks/encrypt-at-rest.yml", "{{ kube_cert_dir }}/secrets_encryption.yaml"),
        ("kubernetes-apps/ansible/templates/coredns-deployment.yml.j2", 'name: "coredns{{ coredns_ordinal_suffix }}"'),
        ("kubernetes-apps/ansible/tasks/main.yml", 'coredns_ordinal_suffix: "-secondary"'),
    ],
)
def test_names_and_places(file, text):
    assert text in (ROLES / file).read_text()
