"""Kubespray changes something in every run. Our roles do not."""

import re


def test_our_roles_change_nothing_in_a_second_run(cluster):
    run = cluster.succeed("cluster", "--tags", "hardening")
    for role in ("key_guard", "hardening_nodes", "kubelet_certificates", "scrub", "tmp_audit", "verify"):
        assert f"TASK [sprayguard.core.{role} : " in run.output
    tasks = re.findall(r"^TASK \[(sprayguard\.core\..*)\].*\n((?:.+\n)*)", run.output, re.MULTILINE)
    assert [name for name, results in tasks if re.search("^changed: ", results, re.MULTILINE)] == []
