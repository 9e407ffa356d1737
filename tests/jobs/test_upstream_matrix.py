"""Every case of Kubespray's own tests, through preflight, the profile and each job's planning."""

import re

import pytest

from tests.support.upstream_cases import CASES, JOBS, PaperCluster, variables_of

pytestmark = pytest.mark.kubespray
DAY_TWO = ("renew_certificates", "restore", "rotate_encryption_key")


def expected_refusals(variables):
    """By job, words that name the setting and the reason."""
    if variables.get("etcd_deployment_type", "host") != "host":
        return dict.fromkeys(DAY_TWO, r"needs .* etcd_deployment_type: host\. This inventory has")
    if variables.get("etcd_events_cluster_enabled"):
        return {"restore": "restore.yml knows neither etcd_events_cluster_enabled"}
    return {}


def test_the_cases_are_found():
    assert len(CASES) > 60


@pytest.mark.parametrize("case", CASES)
def test_each_job_ends_in_a_plan_or_a_refusal(controller, lone_etcd, case):
    variables = variables_of(case)
    cluster, refusals = PaperCluster(controller, lone_etcd, variables), expected_refusals(variables)
    planned = [job for job in JOBS if job not in refusals]
    # A refusal ends the run, so the first goes last, and each further one gets a run of its own.
    runs = [planned + list(refusals)[:1], *([job] for job in list(refusals)[1:])]
    for jobs in runs:
        run = cluster.plan(*jobs)
        assert not re.search("undefined|Traceback|exception occurred|has no attribute", run.output), run.output
        assert run.code == (2 if jobs[-1] in refusals else 0), run.output
        for job in jobs:
            assert re.search(refusals.get(job) or JOBS[job][1], run.output), run.output
    assert "cannot work out" not in (cluster.artifacts / "verify.json").read_text()
