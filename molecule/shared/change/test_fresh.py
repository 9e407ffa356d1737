"""On empty nodes, after test_change.py has noted the files that apply.yml left: `make e2e-change`."""

import difflib
import json

from tests.support.changed_settings import CHANGED
from tests.support.node_files import APPLIED, node_files

# They hold tokens' ids, and digests that are salted with the machine's id.
RECORDS = ("/etc/kubernetes/sprayguard-scrub.json", "/etc/kubernetes/sprayguard/applied.json")


def test_a_new_cluster_with_the_same_settings_has_the_same_files(cluster):
    applied = json.loads(APPLIED.read_text())
    cluster.succeed("cluster", *CHANGED)
    fresh = node_files(cluster.hosts)
    differences = [
        line
        for name in sorted(applied.keys() | fresh.keys())
        if not name.startswith(RECORDS)
        for line in difflib.unified_diff(*(files.get(name, "").splitlines() for files in (applied, fresh)), name, n=0)
    ]
    print(f"{len(fresh)} files were compared.")
    assert not differences, "\n".join(differences)
