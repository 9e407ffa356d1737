"""Every case of Kubespray's own tests, through preflight, the profile and each job's planning."""

import re

import pytest

from tests.support.upstream_cases import CASES, JOBS, PaperCluster, variables_of

pytestmark = pytest.mark.kubespray


def test_the_cases_are_found():
    assert len(CASES) > 60


@pytest.mark.parametrize("case", CASES)
def test_each_job_ends_in_a_plan(controller, lone_etcd, case):
    cluster = PaperCluster(controller, lone_etcd, variables_of(case))
    run = cluster.plan(*JOBS)
    assert not re.search("undefined|Traceback|exception occurred|has no attribute", run.output), run.output
    assert (run.code, [job for job, (_, words) in JOBS.items() if words not in run.output]) == (0, []), run.output
    assert "cannot work out" not in (cluster.artifacts / "verify.json").read_text()
