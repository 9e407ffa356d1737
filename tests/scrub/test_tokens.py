import random

import pytest
from ansible_collections.sprayguard.core.plugins.module_utils._scrub import record as scrub_record
from ansible_collections.sprayguard.core.plugins.module_utils._scrub.tokens import (
    DAY,
    INIT_DESCRIPTION,
    PROXY_DESCRIPTION,
    Token,
    made_by_init,
    plan,
)
from ansible_collections.sprayguard.core.plugins.plugin_utils._watch.minted_tokens import minted_by

from tests.support.secrets import join_token


def plain(name, created):
    return Token(name, created, created + DAY)


@pytest.mark.parametrize("seed", range(20))
def test_no_token_goes_without_proof_and_the_operators_never(seed):
    rng = random.Random(seed)
    descriptions = ["", "", "autoscaler", PROXY_DESCRIPTION, INIT_DESCRIPTION]
    tokens = [
        Token(f"{n:06}", 0, rng.choice([DAY, 3600, None]), rng.choice(descriptions), usable=rng.random() < 0.7)
        for n in range(60)
    ]
    ids = [token.id for token in tokens]
    kept, joined, minted = (set(rng.sample(ids, 15)) for _ in range(3))
    result = plan(tokens, kept, joined, minted, None)
    assert sorted([*result.revoke, *result.unproven, *result.kept]) == ids
    assert kept <= set(result.kept)
    assert minted - kept <= set(result.revoke)
    for token in tokens:
        if token.id in result.revoke.keys() - minted:
            assert token.description != "autoscaler"
            assert token.description or (token.id in joined and token.expires == DAY)
            assert token.description != PROXY_DESCRIPTION or not token.usable


@pytest.mark.parametrize(
    ("created", "cluster_info", "expected"),
    [
        ([30, 35], 31, "0"),
        ([32], 31, None),
        ([10], 31, None),
        ([29, 30], 31, None),
        ([9000], 9001, None),
        ([30], None, None),
    ],
)
def test_the_init_token_is_the_only_one_just_before_a_new_clusters_cluster_info(created, cluster_info, expected):
    assert made_by_init([plain(str(n), at) for n, at in enumerate(created)], 0, cluster_info) == expected


def test_only_kubesprays_own_tasks_prove_a_token():
    token, path = join_token(), "/k/roles/kubernetes/control-plane/tasks/kubeadm-setup.yml:9"
    assert minted_by(path, "temp_token", {"stdout": token}) == [token[:6]]
    assert minted_by(path, "kubeadm_init", {"stdout": f"[bootstrap-token] Using token: {token}\n"}) == [token[:6]]
    assert minted_by(path, "other", {"stdout": token}) == []
    assert minted_by("/mine/tokens.yml:9", "temp_token", {"stdout": token}) == []


def test_the_record_forgets_kubesprays_tokens_but_not_the_operators(tmp_path):
    scrub_record.save(tmp_path, scrub_record.Record().updated(0, ["aaaaaa"], ["bbbbbb"], ["cccccc"]))
    record = scrub_record.load(tmp_path)
    assert record.updated(2 * DAY) == record
    assert record.updated(8 * DAY) == scrub_record.Record({"aaaaaa"})


@pytest.mark.parametrize(
    "content", ["", "[]", '{"version": 2}', '{"version": 1, "kept": "abcdef", "joined": {}, "minted": {}}']
)
def test_a_record_that_cannot_be_trusted_is_an_error(tmp_path, content):
    (tmp_path / scrub_record.NAME).write_text(content)
    with pytest.raises(scrub_record.RecordError, match=scrub_record.NAME):
        scrub_record.load(tmp_path)
