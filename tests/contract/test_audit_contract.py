"""What the audit relies on in Kubespray."""

import re

import pytest
from ansible_collections.sprayguard.core.plugins.module_utils._kube import leftovers

from tests.support.paths import KUBESPRAY

pytestmark = pytest.mark.kubespray


def text_of(pattern):
    return "\n".join(path.read_text() for path in KUBESPRAY.glob(f"roles/{pattern}") if "molecule" not in path.parts)


def test_the_join_files_are_those_written_from_a_join_template():
    joins = {path.name for path in KUBESPRAY.glob("roles/**/*.j2") if "kind: JoinConfiguration" in path.read_text()}
    written = re.findall(r'src: "?([\w.-]+)"?\n\s+dest: "{{ kube_config_dir }}/([\w.-]+)"', text_of("**/tasks/*.yml"))
    assert {dest for source, dest in written if source in joins} == set(leftovers.JOIN_FILES)


@pytest.mark.parametrize(
    "name", ["kube_config_dir", "kube_cert_dir", "etcd_cert_dir", "bin_dir", "local_release_dir", "download_cache_dir"]
)
def test_kubespray_defaults_names_the_folder(name):
    assert re.search(rf"^{name}: ", text_of("kubespray_defaults/defaults/main/*.yml"), re.MULTILINE)


def test_kubespray_delegates_to_no_other_hosts():
    targets = set(re.findall(r"delegate_to: \"?(?:{{ )?([^\n}]+?)(?: }}\")?\n", text_of("**/*.yml")))
    scanned_under_any_limit = {
        "localhost",
        "groups['kube_control_plane'][0]",
        "groups['kube_control_plane'] | first",
        "first_kube_control_plane",
        "groups['etcd'][0]",
        "groups['etcd'] | first",
    }
    downloads = {target for target in targets if target.startswith("download_delegate")}  # one of the above, by default
    in_loops = {"item", "inventory_hostname", "delegate_host_to_write_cacert", "delegate_host_base_dir.0"}
    assert targets - downloads - in_loops == scanned_under_any_limit
