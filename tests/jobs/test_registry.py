"""Each playbook has what its entry says, and the registry is all that says it."""

import re

import pytest
import yaml
from ansible_collections.sprayguard.core.plugins.plugin_utils._cluster.cluster import Cluster
from ansible_collections.sprayguard.core.plugins.plugin_utils._jobs.guards import refuse_unfinished, require_hosts
from ansible_collections.sprayguard.core.plugins.plugin_utils._jobs.registry import JOBS, Lock, job_named
from ansible_collections.sprayguard.core.plugins.plugin_utils._verdict import RefusalError

from tests.support.paths import ROOT

PLAYBOOKS = {path.stem: yaml.safe_load(path.read_text()) for path in sorted(ROOT.glob("playbooks/*.yml"))}
IMPORT = "ansible.builtin.import_playbook"
ONLY_LOOKING = {
    f"plays/{name}.yml" for name in ("inventory", "profile", "audit", "compliance", "verify", "drill", "backup_list")
}
WRAPPERS = ("cluster", "scale", "upgrade_cluster", "remove_node", "reset")


def test_every_playbook_is_registered():
    assert sorted(PLAYBOOKS) == sorted(JOBS)


@pytest.mark.parametrize("name", PLAYBOOKS)
def test_a_playbook_that_changes_anything_begins_and_ends_as_a_job(name):
    job, steps = job_named(name), PLAYBOOKS[name]
    if job.lock is Lock.NONE:
        assert {step[IMPORT] for step in steps} <= ONLY_LOOKING
        return
    assert (steps[0][IMPORT], steps[0]["vars"]) == ("plays/begin.yml", {"sprayguard_job": name})
    if job.proof:
        assert steps[-1][IMPORT] == f"plays/{{{{ ('{name}' | sprayguard.core.job).proof }}}}.yml"
        assert steps[-1]["vars"]["sprayguard_job"] == name
    assert (f"{{{{ '{name}' | sprayguard.core.kubespray_playbook }}}}" in [s[IMPORT] for s in steps]) == (
        name in WRAPPERS
    )


def test_the_jobs_with_a_plan_are_those_that_use_the_rollout():
    text = "".join(path.read_text() for path in ROOT.glob("roles/*/tasks/*.yml"))
    rolling = {*re.findall(r"_job_rollout_name: (\w+)\n", text), "recover_control_plane"}  # with the other's role
    assert rolling == {name for name, job in JOBS.items() if job.has_plan}


@pytest.mark.parametrize(
    ("name", "left_out", "is_refused"),
    [("restore", "e1", True), ("restore", "w1", False), ("harden", "w1", True), ("backup", "cp1", False)],
)
def test_a_limit_may_not_leave_out_what_a_job_needs(name, left_out, is_refused):
    cluster = Cluster({"kube_control_plane": ["cp1"], "kube_node": ["w1"], "etcd": ["e1"]})
    try:
        require_hosts(JOBS[name], cluster, set(cluster.hosts) - {left_out})
    except RefusalError as error:
        assert (is_refused, f"leaves out {left_out}, and {name}.yml" in str(error)) == (True, True)
    else:
        assert not is_refused


@pytest.mark.parametrize(
    "name", [*WRAPPERS, "recover_control_plane", "replace_control_plane", "preflight", "harden", "one_of_the_operators"]
)
@pytest.mark.parametrize(("record", "playbook"), [("rotation", "rotate_encryption_key"), ("restore", "restore")])
def test_an_unfinished_job_stops_all_but_its_own_playbook_and_the_cleanup(name, record, playbook):
    with pytest.raises(RefusalError, match=f"unfinished on cp2.*Finish it with: run {playbook}"):
        refuse_unfinished("cp2", job_named(name), [record], "run {}".format)
    for allowed in (playbook, "cleanup"):
        refuse_unfinished("cp2", JOBS[allowed], [record], "run {}".format)
