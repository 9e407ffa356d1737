"""Every case of Kubespray's own tests, through preflight, the profile and each job's planning.

`make test` takes a few that have every kind of cluster among them, and `make test-matrix` takes all.
"""

import re

import pytest

from tests.support.upstream_cases import CASES, JOBS, PaperCluster, covering_cases, traits, variables_of

pytestmark = pytest.mark.kubespray
FEW = covering_cases()


def test_the_cases_are_found():
    assert len(CASES) > 60
    assert set().union(*map(traits, FEW)) == set().union(*map(traits, CASES))


@pytest.mark.parametrize("case", [pytest.param(case, marks=[] if case in FEW else pytest.mark.long) for case in CASES])
def test_each_job_ends_in_a_plan(controller, lone_etcd, case):
    cluster = PaperCluster(controller, lone_etcd, variables_of(case))
    run = cluster.plan(*JOBS)
    assert not re.search("undefined|Traceback|exception occurred|has no attribute", run.output), run.output
    assert (run.code, [job for job, (_, words) in JOBS.items() if words not in run.output]) == (0, []), run.output
    assert "cannot work out" not in (cluster.artifacts / "verify.json").read_text()
