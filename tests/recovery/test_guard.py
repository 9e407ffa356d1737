"""The recovery guard, with a real etcd member that lives and two that are dead."""

import subprocess

import pytest
from ansible_collections.sprayguard.core.plugins.plugin_utils._recovery import rules
from ansible_collections.sprayguard.core.plugins.plugin_utils._verdict import RefusalError

from tests.support import pki
from tests.support.controller import LOCAL
from tests.support.network import free_port
from tests.support.paths import TOOLS

# Whatever etcd the tools hold, this is the real etcdctl with 3.6's answer to `snapshot restore`, or 3.5's.
# Both print healthy members to stdout, where 3.4 uses stderr.
ETCDCTL = """#!/bin/sh
case "$*" in
  "snapshot restore --help") echo "{usage}" ;;
  *) {tools}/etcdctl --command-timeout=3s "$@" 2>&1 | awk '/is healthy/ {{print; next}} {{print >"/dev/stderr"}}' ;;
esac
"""


@pytest.fixture
def snapshot(api, tmp_path):
    path = tmp_path / "snapshot.db"
    subprocess.run([TOOLS / "etcdctl", "--endpoints", api.etcd_url, "snapshot", "save", path], check=True)
    return path


def test_only_a_whole_snapshot_passes(snapshot):
    rules.check_snapshot(snapshot)
    whole = snapshot.read_bytes()
    for damaged in (b"", whole[:-32], whole[:4096], b"x" + whole[1:]):
        snapshot.write_bytes(damaged)
        with pytest.raises(RefusalError, match="checksum"):
            rules.check_snapshot(snapshot)


def test_paths(api, controller, snapshot):
    pki.issue("admin", api.ca).save(controller.folder, "admin")
    controller.write("ca.pem", api.ca.cert_pem.decode())
    for name, usage in (("3.5", "--data-dir"), ("3.6", "snapshot save")):
        controller.write(f"{name}/etcdctl", ETCDCTL.format(tools=TOOLS, usage=usage)).chmod(0o755)
    dead = [f"http://127.0.0.1:{free_port()}" for _ in range(2)]
    cut = controller.write("cut.db", "x" * 4096)
    cases = {
        "quorum": ("3.6", 1, None, "has a quorum"),
        "lost36": ("3.6", 2, None, "etcd 3.6 removed it"),
        "lost35": ("3.5", 2, snapshot, "can be restored"),
        "cut": ("3.5", 2, cut, "checksum is wrong"),
        "missing": ("none", 2, None, "reported on no member"),
    }
    hosts = {}
    for name, (version, deaths, file, _) in cases.items():
        controller.write(f"admin-{name}.pem", (controller.folder / "admin.crt").read_text())
        controller.write(f"admin-{name}-key.pem", (controller.folder / "admin.key").read_text())
        hosts[name] = {
            "bin_dir": str(controller.folder / version),
            "etcd_access_addresses": ",".join([api.etcd_url, *dead[:deaths]]),
            **({"etcd_snapshot": str(file)} if file else {}),
        }
    shared = {"etcd_deployment_type": "host", "etcd_cert_dir": str(controller.folder), "etcd_data_dir": "/data"}
    inventory = {
        "all": {"hosts": hosts, "vars": {**LOCAL, **shared}},
        "etcd": {"hosts": {"missing": {}}},
        "broken_etcd": {"hosts": {"cut": {}}},
    }
    each = {"hosts": "all", "gather_facts": False, "tasks": [{"sprayguard.core.check_recovery": {}}]}
    role = {"hosts": "quorum", "gather_facts": False, "roles": ["sprayguard.core.recovery_guard"]}
    run = controller.run([each, role], "-i", controller.write("hosts.yml", inventory), "-v", "--check")
    for name, (*_, words) in cases.items():
        line = next(line for line in run.output.splitlines() if f": [{name}]" in line)
        assert words in line
        assert line.startswith("ok" if name in ("quorum", "lost35") else "fatal")
    assert "fatal: [quorum -> missing]" in run.output
