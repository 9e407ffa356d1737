import base64
import itertools
import json
import random

import pytest
import yaml
from ansible_collections.sprayguard.core.plugins.plugin_utils._cluster.survey import Survey
from ansible_collections.sprayguard.core.plugins.plugin_utils._keys.node_keys import parse_encryption
from ansible_collections.sprayguard.core.plugins.plugin_utils._rotation import rotation
from ansible_collections.sprayguard.core.plugins.plugin_utils._verdict import RefusalError

from tests.support.keyed_nodes import encryption_file, new_token, provider

MANIFEST = "    - --encryption-provider-config=/file\n"
OLD = new_token()


def planes(*texts):
    paths = {"encryption": "/file", "record": "/record"}
    return [
        Survey(f"cp{number}", paths=paths, files={"manifest": MANIFEST, "encryption": text})
        for number, text in enumerate(texts or [encryption_file(provider(OLD))] * 3, 1)
    ]


def keys(host):
    """As an API server sees them; the first one writes."""
    (entry,) = yaml.safe_load(host.files["encryption"])["resources"]
    return [(key["name"], base64.b64decode(key["secret"])) for key in entry["providers"][0]["secretbox"]["keys"]]


def writes(hosts, stored):
    """A run of the playbook, which stops after each file that it writes."""
    state = rotation.resolve(hosts, new_token)
    for number in state.remaining():
        retired = rotation.STAGES[number].retires
        if retired and number > state.reached:
            stored.clear()
            stored.add(keys(hosts[0])[0])
            assert retired not in {name for name, _ in stored}
        for host in hosts:
            for name, text in (("record", state.record_at(number)), ("encryption", state.config_at(number).text())):
                host.files[name] = text
                yield


@pytest.mark.parametrize("seed", range(15))
def test_however_often_it_is_killed_every_server_reads_all_and_one_new_key_is_left(seed):
    rng, hosts = random.Random(seed), planes()
    stored, is_done = {("key", OLD.encode())}, False
    while not is_done:
        rng.shuffle(hosts)
        allowed, count = rng.randint(1, 14), 0
        for _ in itertools.islice(writes(hosts, stored), allowed):
            count += 1
            stored |= {keys(host)[0] for host in hosts}
            assert all(stored <= set(keys(host)) for host in hosts)
        is_done = count < allowed
    ((name, key),) = {key for host in hosts for key in keys(host)}
    assert (name, len(key)) == ("key", 32)
    assert key != OLD.encode()
    assert parse_encryption(hosts[0].files["encryption"].encode()).key == key.decode()


def at_stages(*numbers):
    hosts = planes()
    state = rotation.resolve(hosts, new_token)
    for host, number in zip(hosts, numbers, strict=True):
        host.files |= {"record": state.record_at(number), "encryption": state.config_at(number).text()}
    return hosts, state


def test_a_host_that_missed_a_stage_is_refused():
    with pytest.raises(RefusalError, match=r"too far apart.*cp3 at stage 1"):
        rotation.resolve(at_stages(3, 3, 1)[0], new_token)


def test_a_file_that_stock_kubespray_has_collapsed_is_not_taken_for_the_last_stage():
    hosts, state = at_stages(2, 2, 2)
    for host in hosts:
        host.files["encryption"] = encryption_file(provider(state.keys["new"]))
    with pytest.raises(RefusalError, match="Restart no API server"):
        rotation.resolve(hosts, new_token)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (encryption_file(provider(new_token())), "cp2: /file holds sha256:"),
        (encryption_file(provider(OLD, new_token())), "cp2: /file holds sha256:"),
        (encryption_file(provider(OLD), resources=["configmaps"]), "encrypt different things"),
        (encryption_file({"kms": {"name": "vault"}}), "not in the form"),
        ("{", "not in the form"),
    ],
)
def test_control_planes_that_differ_are_refused_without_showing_a_key(text, words):
    with pytest.raises(RefusalError, match=words) as refusal:
        rotation.resolve(planes(encryption_file(provider(OLD)), text), new_token)
    assert OLD not in str(refusal.value)


@pytest.mark.parametrize(("text", "words"), [("[", "damaged"), (json.dumps({"version": 2}), "later Sprayguard")])
def test_a_record_that_cannot_be_trusted_is_refused(text, words):
    hosts = planes()
    hosts[1].files["record"] = text
    with pytest.raises(RefusalError, match=f"cp2: /record .*{words}"):
        rotation.resolve(hosts, new_token)
