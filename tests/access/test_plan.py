"""The list's rules, and the plan's decisions."""

import random
from dataclasses import replace

import pytest
from ansible_collections.sprayguard.core.plugins.module_utils._access.api import Binding
from ansible_collections.sprayguard.core.plugins.plugin_utils._access import grants, kubeconfigs, people
from ansible_collections.sprayguard.core.plugins.plugin_utils._access.kubeconfigs import Held
from ansible_collections.sprayguard.core.plugins.plugin_utils._access.plan import Observed, plan
from ansible_collections.sprayguard.core.plugins.plugin_utils._verdict import RefusalError

from tests.support import pki

DEV = {"name": "dev", "cluster_role": "view"}
HOUR = 3600


class Paper:
    """Carries plans out as the steps do."""

    def __init__(self):
        self.seen = Observed("cp1", 1e9, [], [], [], ["view", "edit"], ["a", "b"])
        self.files, self.issued = {}, []

    def plan(self, entries, reissue=()):
        return plan(people.read(entries, "24h"), self.seen, self.files, "access", reissue)

    def apply(self, entries, reissue=(), steps=4):
        """With fewer `steps`, the run is killed."""
        made = self.plan(entries, reissue).details
        self.seen.grants = [grants.Grant(**grant) for grant in made["grants"]]
        if steps > 1:
            self.seen.ours = [item for item in self.seen.ours if vars(item) not in made["unbind"]]
        if steps > 2:
            self.seen.ours += [Binding(**item) for item in made["bind"]]
            self.files = {name: file for name, file in self.files.items() if name not in made["stale"]}
        for person in made["due"] if steps > 3 else ():
            file = self.files[person["name"]] = Held(person["group"], int(self.seen.now + person["seconds"]), True)
            self.issued.append((person["name"], file))
            self.seen.grants = [
                replace(grant, until=max(grant.until, file.until)) if grant.group == file.group else grant
                for grant in self.seen.grants
            ]

    def rights(self, file):
        return {(item.role, item.namespace) for item in self.seen.ours if ["Group", file.group] in item.subjects}


@pytest.mark.parametrize("seed", range(20))
def test_whatever_happened_before_the_listed_have_their_rights_and_no_ended_file_has_any(seed):
    chance, paper, ended = random.Random(seed), Paper(), set()
    for _ in range(40):
        names = chance.sample("wxyz", chance.randrange(5))
        entries = [
            {"name": name, "cluster_role": chance.choice(["view", "edit"]), "lifetime": chance.choice(["8h", "7d"])}
            | chance.choice([{}, {"namespaces": "a"}, {"namespaces": ["b", "a"]}])
            for name in names
        ]
        reissue, steps = names[: chance.randrange(2)], chance.choice([1, 2, 3, 4, 4, 4])
        ended |= {file for name, file in paper.issued if name not in names or name in reissue}
        paper.apply(entries, reissue, steps)
        if steps == 4:
            assert not any(map(paper.rights, ended))
            assert sorted(paper.files) == sorted(names)
            for person in people.read(entries, "1h"):
                expected = {(person.role, place) for place in person.namespaces or [""]}
                assert paper.rights(paper.files[person.name]) == expected
            assert paper.plan(entries).stages == []
        paper.seen.now += chance.choice([0, HOUR, 100 * HOUR])
        paper.files = chance.choice([paper.files, paper.files, {}])


def test_a_file_is_renewed_after_half_its_life_and_ended_when_the_lifetime_is_shortened():
    paper = Paper()
    paper.apply([DEV])
    first = paper.files["dev"]
    for hours, is_renewed in ((11, False), (2, True)):
        paper.seen.now += hours * HOUR
        paper.apply([DEV])
        assert (paper.files["dev"] != first, paper.rights(first)) == (is_renewed, {("view", "")})
    paper.apply([{**DEV, "lifetime": "1h"}])
    assert (paper.rights(first), paper.rights(paper.files["dev"])) == (set(), {("view", "")})


def test_a_binding_that_only_looks_like_ours_gives_nobody_anothers_rights():
    paper, entries = Paper(), [DEV, {"name": "lead", "cluster_role": "edit"}]
    paper.apply(entries)
    group = paper.files["dev"].group
    paper.seen.ours.insert(0, Binding(f"{group}:lead", "a", "edit", [["Group", group]]))
    paper.apply(entries)
    assert paper.rights(paper.files["dev"]) == {("view", "")}


@pytest.mark.parametrize(
    ("entries", "words"),
    [
        ("dev", "is not a list"),
        (["dev"], "Entry 1 of access_users is not a mapping"),
        ([{**DEV, "namespace": "a"}], "unknown field namespace"),
        *(([{**DEV, "namespaces": value}], "needs names in namespaces") for value in ([], None, "", [1], {"a": 1})),
        *(([{**DEV, "name": name}], "needs a name") for name in ("system:admin", "../x", "a b", "a\n", 7, "x" * 65)),
        ([{"name": "dev"}], "needs a cluster_role"),
        *(([{**DEV, "lifetime": value}], "from 10m to 90d") for value in (8, "9m", "91d", "-1h", None)),
        ([DEV, {**DEV, "name": "Dev"}], "has dev 2 times"),
        ([DEV] * 501, "the limit is 500"),
        ([{**DEV, "namespaces": ["a", "c"]}], "dev: there is no namespace c"),
    ],
)
def test_a_bad_list_is_refused(entries, words):
    with pytest.raises(RefusalError, match=words):
        Paper().plan(entries)


def test_a_misspelt_name_to_reissue_is_refused():
    with pytest.raises(RefusalError, match="access_reissue has deb"):
        Paper().plan([DEV], ["deb"])


def test_a_file_that_is_not_ours_is_neither_replaced_nor_removed(tmp_path):
    ca, group, paper = pki.issue("kubernetes"), grants.new_group(), Paper()
    entrance = kubeconfigs.Entrance("prod", "https://192.0.2.1:6443", ca.cert_pem.decode())

    def text(name, signer, group):
        identity = pki.issue(name, signer, group)
        return kubeconfigs.text(entrance, name, "default", identity.key_pem.decode(), identity.cert_pem.decode())

    files = {
        "dev": text("dev", ca, "developers"),
        "notes": "[",
        "copy": text("ours", ca, group),
        "ours": "\ufeff" + text("ours", ca, group).replace("\n", "\r\n"),
        "older": text("older", pki.issue("kubernetes"), group),
    }
    for name, content in files.items():
        (tmp_path / f"{name}.conf").write_text(content)
    paper.files = kubeconfigs.held(str(tmp_path), entrance)
    assert [name for name, file in paper.files.items() if file.is_current] == ["ours"]
    assert sorted(paper.plan([]).details["stale"]) == ["older", "ours"]
    with pytest.raises(RefusalError, match=r"dev\.conf is damaged, or not from access\.yml"):
        paper.plan([DEV])


@pytest.mark.parametrize(
    ("stored", "words"),
    [
        ("", "is damaged"),
        ('{"version": 1, "grants": [{"name": "dev", "group": "system:authenticated"}]}', "is damaged"),
        ('{"version": 1, "grants": [7]}', "is damaged"),
        ('{"version": 2}', "from a later Sprayguard"),
    ],
)
def test_a_record_that_cannot_be_trusted_is_refused(stored, words):
    with pytest.raises(RefusalError, match=words):
        grants.read(stored)
