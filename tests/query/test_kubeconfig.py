"""Reading a kubeconfig that may be damaged."""

import base64
import random

import yaml
from ansible_collections.sprayguard.core.plugins.module_utils._kube.kubectl import KubectlError
from ansible_collections.sprayguard.core.plugins.module_utils._query import kubeconfig

from tests.support.apiserver import ApiServer


def places(value):
    for key in list(value) if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from places(value[key])


def test_any_damage_gives_a_private_copy_or_a_cause_without_the_key(tmp_path):
    rng, server, outcomes = random.Random(4), ApiServer(tmp_path / "never-started"), set()
    inline_key = base64.b64encode(server.admin.key_pem).decode()
    path = tmp_path / "config"
    for _ in range(300):
        config = server.kubeconfig()
        holder, key = rng.choice(list(places(config)))
        holder[key] = rng.choice([None, "", 7, [], ["x"], {}, {"x": 1}, "é", holder[key]])
        text = yaml.safe_dump(config)
        path.write_text(text[: rng.randrange(len(text))] if rng.random() < 0.2 else text)
        try:
            selection = kubeconfig.select(kubeconfig.load([str(path)]), None)
            kubeconfig.check(selection, None)
        except KubectlError as error:
            assert inline_key[40:80] not in str(error)
            outcomes.add("refused")
        else:
            with open(selection.write(str(tmp_path / "copy"))) as copy:
                written = copy.read()
            assert "-data" not in written
            assert '"server": "https://' in written
            outcomes.add("copied")
    assert outcomes == {"refused", "copied"}
