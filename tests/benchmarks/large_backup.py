"""Time and memory of backups with a large etcd: `.venv/bin/python -m tests.benchmarks.large_backup`.

The hosts are local. Memory is the most that one process holds beside files that it has mapped. Exits 1 above 200 MB.
"""

import contextlib
import os
import sys
import tempfile
import threading
import time
from pathlib import Path

import psutil

from tests.support.controller import Controller
from tests.support.etcd_cluster import EtcdCluster
from tests.support.paths import ROOT

sys.path.append(str(ROOT / "playbooks/collections"))
from tests.backup.test_schedule import HOSTS, Site

SIZES, LIMIT = (100, 1000), 200
DEFAULTS = "kubernetes_sigs.kubespray.kubespray_defaults"


def measure(work):
    most, done = [0], threading.Event()

    def watch():
        while not done.wait(0.05):
            for process in psutil.Process().children(recursive=True):
                with contextlib.suppress(psutil.Error):
                    if process.name() != "etcd":
                        memory = process.memory_info()
                        most[0] = max(most[0], memory.rss - memory.shared)

    watcher, started = threading.Thread(target=watch), time.monotonic()
    watcher.start()
    try:
        work()
    finally:
        done.set()
        watcher.join()
    return time.monotonic() - started, most[0] >> 20


def main():
    peaks = []
    with tempfile.TemporaryDirectory() as name, EtcdCluster(Path(name, "etcd"), ["e1"], 2**32, Path(name)) as etcd:
        site = Site(Controller(Path(name)), etcd)
        site.started = []
        peer = "ETCD_NAME=etcd1\nETCD_INITIAL_ADVERTISE_PEER_URLS=https://127.0.0.1:2380\n"
        site.controller.write("nodes/e1/root/etc/etcd.env", peer)

        def play(*args, **variables):
            run = site.run(*args, kube_version="1.34.3", **variables)
            if run.code:
                sys.exit(run.output)

        def on_schedule():
            site.fire(*HOSTS)
            for host in site.planes:
                site.upkeep(host)

        def make_data():
            """The one step of a restore that grows with the database. The others need systemd."""
            step = {"name": "sprayguard.core.restore", "tasks_from": "steps"}
            task = {"ansible.builtin.import_role": step, "vars": {"_restore_steps": ["prepare"]}}
            plays = [
                {"import_playbook": f"{ROOT}/playbooks/plays/begin.yml", "vars": {"sprayguard_job": "restore"}},
                {"import_playbook": f"{ROOT}/playbooks/plays/restore_plan.yml"},
                {"hosts": "etcd", "gather_facts": False, "roles": [DEFAULTS], "tasks": [task]},
            ]
            newest = site.backups()[-1].name.split("-")[-2]
            play(plays, restore_from="latest", restore_confirm=newest)
            assert list(Path(name).glob("**/sprayguard-restore/new/member/snap/db"))

        works = {
            "backup": lambda: play("backup"),
            "scheduled": on_schedule,
            "restore_check": lambda: play("restore", "--check", restore_from="latest"),
            "restore_data": make_data,
        }
        for before, size in zip((0, *SIZES), SIZES, strict=False):
            for number in range(before, size):
                etcd.etcdctl("e1", "put", f"/registry/{number}", stdin=os.urandom(1 << 19).hex()).check_returncode()
            site.new_period()
            for title, work in works.items():
                seconds, peak = measure(work)
                peaks.append(peak)
                print(f"{title}_{size}mb_seconds={seconds:.0f} {title}_{size}mb_memory_mb={peak}", flush=True)
    sys.exit(max(peaks) > LIMIT)


if __name__ == "__main__":
    main()
