"""The benchmark's counts on a new cluster. Each case needs empty nodes: `make e2e-counts`."""

import pytest

from tests.support.cluster import quick_stock_deploy
from tests.support.verdicts import left_open, with_verdict


def measure(cluster, *args):
    print(cluster.playbook("compliance", *args).output.partition("PLAY RECAP")[0][-2500:])
    report = cluster.report("compliance")
    print(report["verdicts"], "fail:", sorted(with_verdict(report, "fail")), "kube-bench:", report["raw"]["totals"])
    assert (len(with_verdict(report, "manual")), with_verdict(report, "unknown")) == (7, set())
    return with_verdict(report, "fail")


def test_stock(cluster, tmp_path):
    quick_stock_deploy(tmp_path)
    assert measure(cluster) > left_open(cluster, "cis")


@pytest.mark.parametrize("profile", ["cis", "cis_strict"])
def test_profile(cluster, profile):
    chosen = "-e", f"hardening_profile={profile}"
    cluster.succeed("cluster", *chosen)
    assert measure(cluster, *chosen) == left_open(cluster, profile)
