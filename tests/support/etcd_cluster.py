"""Real etcd members with TLS on the loopback, with certificates where Kubespray puts them."""

import subprocess
import time

from tests.support import pki
from tests.support.network import free_port
from tests.support.paths import TOOLS


class EtcdCluster:
    def __init__(self, folder, hosts, quota=2**21, data=None):
        self.folder, self.quota, self.data = folder, quota, data or folder
        self.urls = {host: f"https://127.0.0.1:{free_port()}" for host in hosts}
        self.peers = {host: f"http://127.0.0.1:{free_port()}" for host in hosts}
        self.processes = {}
        folder.mkdir(parents=True, exist_ok=True)
        ca = pki.issue("etcd-ca")
        (folder / "ca.pem").write_bytes(ca.cert_pem)
        for host in hosts:
            identity = pki.issue(host, ca)
            (folder / f"admin-{host}.pem").write_bytes(identity.cert_pem)
            (folder / f"admin-{host}-key.pem").write_bytes(identity.key_pem)

    def tls(self, host):
        names = {"cacert": "ca.pem", "cert": f"admin-{host}.pem", "key": f"admin-{host}-key.pem"}
        return {flag: str(self.folder / name) for flag, name in names.items()}

    def variables(self, host):
        return {"etcd_cert_dir": str(self.folder), "etcd_data_dir": str(self.data / host), "url": self.urls[host]}

    def etcdctl(self, host, *args, stdin=None):
        tls = [f"--{flag}={path}" for flag, path in self.tls(host).items()]
        command = [TOOLS / "etcdctl", f"--endpoints={self.urls[host]}", *tls, *args]
        return subprocess.run(command, input=stdin, capture_output=True, text=True, timeout=60)

    def stop(self, host):
        process = self.processes.pop(host)
        process.kill()
        process.wait()

    def __enter__(self):
        for host, url in self.urls.items():
            tls = self.tls(host)
            flags = {
                "name": host,
                "data-dir": self.data / host,
                "listen-client-urls": url,
                "advertise-client-urls": url,
                "listen-peer-urls": self.peers[host],
                "initial-advertise-peer-urls": self.peers[host],
                "initial-cluster": ",".join(f"{name}={peer}" for name, peer in self.peers.items()),
                "trusted-ca-file": tls["cacert"],
                "cert-file": tls["cert"],
                "key-file": tls["key"],
                "client-cert-auth": "true",
                "quota-backend-bytes": self.quota,
            }
            command = [TOOLS / "etcd", *(f"--{name}={value}" for name, value in flags.items())]
            with (self.folder / f"{host}.log").open("w") as log:
                self.processes[host] = subprocess.Popen(command, stdout=log, stderr=log)
        deadline = time.monotonic() + 120
        while any(self.etcdctl(host, "endpoint", "health").returncode for host in self.urls):
            if time.monotonic() > deadline:
                self.__exit__()
                raise RuntimeError(f"etcd did not get healthy; see the logs in {self.folder}")
            time.sleep(0.2)
        return self

    def __exit__(self, *_):
        for host in list(self.processes):
            self.stop(host)
