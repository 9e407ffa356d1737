"""Every variable of Kubespray's that sounds like a secret is either masked, or listed here as none."""

import re
from pathlib import Path

import pytest
from ansible_collections.sprayguard.core.plugins.plugin_utils._mask.mask import Mask
from ansible_collections.sprayguard.core.plugins.plugin_utils._mask.shapes import is_secret_name
from ansible_collections.sprayguard.core.plugins.plugin_utils._mask.sources import learn_variables

from tests.support.paths import KUBESPRAY
from tests.support.secrets import text

pytestmark = pytest.mark.kubespray
SOUNDS_SECRET = re.compile("pass|pwd|secret|token|key|auth|cred|psk|salt|peers", re.I)
NO_SECRETS = set(Path(__file__).with_name("no_secrets.txt").read_text().split())


def names():
    """Also those that are only in a comment or in a template, and the keys within a variable."""
    found = set()
    for pattern in ("roles/**/defaults/**/*.y*ml", "roles/**/vars/**/*.y*ml", "inventory/sample/group_vars/**/*.yml"):
        for path in KUBESPRAY.glob(pattern):
            found.update(re.findall(r"(?m)^[# -]*([\w-]+):(?! *(?i:true|false)\b)(?: |$)", path.read_text()))
    for path in KUBESPRAY.glob("roles/**/*.j2"):
        found.update(
            word for value in re.findall(r"\{\{(.*?)\}\}", path.read_text()) for word in re.findall(r"\w+", value)
        )
    return {name for name in found if SOUNDS_SECRET.search(name)}


def test_none_is_new():
    assert {name for name in names() if not is_secret_name(name)} - {"kube_vip_bgppeers"} == NO_SECRETS


def test_each_of_the_others_is_learnt():
    values = {name: text(9) for name in names() - NO_SECRETS}
    assert {"kube_vip_bgp_peerpass", "auth", "Authorization", "cinder_password"} <= values.keys()
    mask, peers = Mask(), ["192.0.2.1:65000::false", f"[2001:db8::1]:65000:{values['kube_vip_bgppeers']}:false"]
    learn_variables(mask, {**values, "kube_vip_bgppeers": peers})
    assert [name for name, value in values.items() if value in mask.text(f"is {value} here")] == []
