"""The day-two playbooks on a real cluster, with an operator's key and Secrets to lose."""

import contextlib
import copy
import json
import os
import re
import signal
import subprocess
import time
from collections import Counter

import psutil
import pyrage

from tests.support.busy_client import BusyClient
from tests.support.cluster import log_path, private_lines
from tests.support.paths import ROOT


class DayTwo:
    def __init__(self, cluster, folder):
        self.cluster, self.folder, self.stored, self.checkout = cluster, folder, {}, ROOT
        self.identity = pyrage.x25519.Identity.generate()
        (folder / "key.txt").write_text(f"{self.identity}\n")
        self.variables = {"backup_dir": str(folder / "backups"), "restore_identity": str(folder / "key.txt")}
        self.configure(backup_recipients=[str(self.identity.to_public())])
        self.settings = ("-i", str(cluster.folder), "-i", str(folder / "backup.yml"))

    def configure(self, **variables):
        """Where operators put them, and where neither a bastion nor a separate etcd member sees them."""
        self.variables |= variables
        (self.folder / "backup.yml").write_text(json.dumps({"k8s_cluster": {"vars": self.variables}}))

    def from_checkout(self, folder):
        other = copy.copy(self)
        other.checkout = folder
        return other

    def seed(self, count):
        client = BusyClient(self.cluster, self.stored)
        for number in range(count):
            client.write(client.servers[number % len(client.servers)])
        assert client.writes == count

    def run(self, name, *args):
        return self.cluster.playbook(name, *self.settings, *args, checkout=self.checkout)

    def succeed(self, name, *args):
        started = time.monotonic()
        run = self.cluster.succeed(name, *self.settings, *args, checkout=self.checkout)
        print(f"{name}.yml took {time.monotonic() - started:.0f} s.")
        return run

    def backup(self):
        """The arguments that restore it."""
        path, name = re.search(r"Wrote and read back (\S+-(\w+)-backup\S+)", self.succeed("backup").output).groups()
        return "-e", f"restore_from={path}", "-e", f"restore_confirm={name}"

    @contextlib.contextmanager
    def running(self, name, *args, until):
        """Yields once the playbook has printed `until`, and then kills all of it that is left."""
        log = log_path(f"{name}-killed")
        with log.open("w") as file:
            process = subprocess.Popen(
                ["ansible-playbook", f"playbooks/{name}.yml", *self.settings, *args],
                cwd=self.checkout,
                # With skipped hosts shown, a task's name is printed when it begins.
                env={
                    **os.environ,
                    "PYTHONUNBUFFERED": "1",
                    "ANSIBLE_DISPLAY_SKIPPED_HOSTS": "1",
                    "KILLED_RUN": log.name,
                },
                stdin=subprocess.DEVNULL,
                stdout=file,
                stderr=file,
                start_new_session=True,
            )
        process.log = log
        try:
            self.wait_for(process, until)
            yield process
        finally:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()

    @staticmethod
    def wait_for(process, pattern):
        while not re.search(pattern, process.log.read_text()):
            assert process.poll() is None, process.log.read_text()[-6000:]
            time.sleep(0.2)

    @staticmethod
    def power_off_controller(process):
        """End even what would give the lock back."""
        for other in psutil.process_iter():
            with contextlib.suppress(psutil.Error):
                if other.environ().get("KILLED_RUN") == process.log.name:
                    other.kill()

    def assert_all_stored(self, exactly=None):
        for name in self.cluster.control_planes:
            found = self.cluster.secret_values(via=name)
            assert found == exactly if exactly else self.stored.items() <= found.items(), name

    def key_counts(self):
        """How many Secrets are stored under each key, as etcd itself has them."""
        values = "/usr/local/bin/etcdctl.sh get --prefix /registry/secrets/ --print-value-only"
        names = f"{values} | grep -aoE 'k8s:enc:[a-z]+:v1:[a-z]+:'"
        return Counter(self.cluster.host(self.cluster.etcd[0]).check_output("sh -c %s", names).split())

    def served(self):
        """The serial number and the end of the certificate that each API server and etcd member presents."""
        look = "openssl s_client -connect 127.0.0.1:%s </dev/null 2>/dev/null | openssl x509 -noout -serial -enddate"
        ports = {6443: self.cluster.control_planes, 2379: self.cluster.etcd}
        return {self.cluster.host(name).check_output("sh -c %s", look % port) for port in ports for name in ports[port]}

    def key_lines(self, patterns):
        """Of the private keys in these files on any host, and in the controller's kubeconfig."""
        look = f"cat {patterns} 2>/dev/null; true"
        texts = [self.cluster.host(name).check_output("sh -c %s", look) for name in self.cluster.hosts]
        lines = private_lines("\n".join([*texts, (self.cluster.artifacts / "admin.conf").read_text()]))
        assert lines
        return lines

    def assert_nothing_left(self):
        look = (
            "ls -d /var/tmp/sprayguard* /var/lib/etcd*/sprayguard* /etc/kubernetes/sprayguard/[rt]* 2>/dev/null; true"
        )
        for name in self.cluster.hosts:
            assert self.cluster.host(name).check_output("sh -c %s", look) == "", name
