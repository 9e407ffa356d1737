"""Turning encryption on: what each round writes, and the rewrite against a real API server and etcd."""

import random
import subprocess

import yaml
from ansible_collections.sprayguard.core.plugins.module_utils._kube.kubectl import Kubectl
from ansible_collections.sprayguard.core.plugins.module_utils._kube.rewrite import rewrite
from ansible_collections.sprayguard.core.plugins.plugin_utils._harden.encryption import reading_config
from ansible_collections.sprayguard.core.plugins.plugin_utils._keys import rules
from ansible_collections.sprayguard.core.plugins.plugin_utils._keys.node_keys import Node, parse_encryption

from tests.support.apiserver import ApiServer
from tests.support.keyed_nodes import encryption_file, new_token, provider
from tests.support.paths import TOOLS

KEY, PATH = new_token(), "secrets_encryption.yaml"


def node(config, in_use=True):
    encryption = parse_encryption(config.encode()) if config else None
    return Node("cp1", existing=True, api_server_reads=PATH if config and in_use else "", encryption=encryption)


def test_the_first_round_reads_everything_and_starts_to_write_nothing():
    rng, names = random.Random(2), ["secrets", "configmaps", "deployments.apps"]
    for _ in range(100):
        wanted = rng.sample(names, rng.randint(1, 3))
        have, in_use = rng.sample(wanted, rng.randint(0, len(wanted))), rng.random() < 0.7
        before = encryption_file(provider(KEY), resources=have) if have else ""
        written = set(have) if in_use else set()
        config = reading_config(node(before, in_use), wanted, "secretbox", KEY)
        if config is None:
            assert written == set(wanted)
            continue
        after = node(config)
        assert (after.encryption.key, set(after.encryption.resources)) == (KEY, set(wanted))
        assert set(after.encryption.only_read) == set(wanted) - written
        assert reading_config(after, wanted, "secretbox", KEY) == config


def test_only_harden_may_go_on_from_the_first_round():
    half = [node(reading_config(node(""), ["secrets"], "secretbox", KEY))]
    (refusal,) = rules.judge(half, {"cp1": rules.Wanted(encrypt=True)}).refusals
    assert "Run harden.yml" in refusal
    assert rules.judge(half, {"cp1": rules.Wanted(encrypt=True, staged=True)}).refusals == []


def test_stored_secrets_are_rewritten_once_and_a_first_round_server_reads_them(tmp_path):
    config = tmp_path / PATH
    first = reading_config(node(""), ["secrets"], "secretbox", KEY)
    second = yaml.safe_dump({**yaml.safe_load(first), **yaml.safe_load(encryption_file(provider(KEY)))})
    server = ApiServer(tmp_path, [f"--encryption-provider-config={config}"])

    def stored():
        command = [TOOLS / "etcdctl", f"--endpoints={server.etcd_url}", "get", "--prefix", "/registry/secrets/"]
        return subprocess.run(command, capture_output=True, check=True).stdout

    config.write_text(first)
    with server:
        for name in ("one", "two"):
            server.kubectl("create", "secret", "generic", name, "--from-literal=value=precious")
        server.kubectl("patch", "secret", "two", "--patch", '{"immutable": true}')
        assert stored().count(b"precious") == 2
    config.write_text(second)
    with server:
        kubectl = Kubectl(str(TOOLS / "kubectl"), str(server.admin_conf), timeout=120)
        assert [rewrite(kubectl, ["secrets"]) for _ in range(2)] == [{"secrets": 2}, {"secrets": 0}]
        assert (stored().count(b"precious"), stored().count(b"k8s:enc:secretbox:v1:key:")) == (0, 2)
    config.write_text(first)
    with server:
        assert server.kubectl("get", "secret", "one", "--output=jsonpath={.data.value}") == "cHJlY2lvdXM="
