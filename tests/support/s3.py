"""A real S3 server, SeaweedFS, with one bucket. In its folder `kept`, nothing can be deleted."""

import contextlib
import json
import os
import signal
import subprocess

from tests.support.cluster import eventually
from tests.support.network import free_port
from tests.support.paths import TOOLS

BUCKET, USER = "backups", "backupuser"


class S3Server:
    def __init__(self, folder, address="127.0.0.1"):
        self.folder, self.address, self.port = folder, address, free_port()
        self.secret = os.urandom(15).hex()
        parts = ("master", "volume", "filer", "s3")
        self.ports = {f"{part}.port{kind}": free_port() for part in parts for kind in ("", ".grpc")}

    def config(self):
        """rclone's settings."""
        keys = {"access_key_id": USER, "secret_access_key": self.secret}
        return {"type": "s3", "provider": "SeaweedFS", "endpoint": f"http://{self.address}:{self.port}", **keys}

    def rclone(self, *args, stdin=None):
        """With the remote s3:."""
        environment = {f"RCLONE_CONFIG_S3_{name.upper()}": value for name, value in self.config().items()}
        command = [TOOLS / "rclone", "--config=", "--retries=1", "--low-level-retries=1", *args]
        done = subprocess.run(command, env=environment, input=stdin, capture_output=True, check=False)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def names(self, folder):
        return sorted(self.rclone("lsf", f"s3:{BUCKET}/{folder}").decode().split())

    def __enter__(self):
        credentials = [{"accessKey": USER, "secretKey": self.secret}]
        identity = {"name": USER, "credentials": credentials, "actions": ["Admin", "Read", "Write", "List"]}
        self.folder.mkdir(exist_ok=True)
        (self.folder / "s3.json").write_text(json.dumps({"identities": [identity]}))
        flags = self.ports | {"s3.port": self.port, "s3.port.iceberg": 0, "s3.ip.bind": self.address, "ip": "127.0.0.1"}
        flags |= {"dir": ".", "s3.config": "s3.json", "master.telemetry": "false", "master.peers": "none"}
        flags |= {
            "master.volumeSizeLimitMB": 512,
            "volume.max": 40,
            "s3.localSocket": "s3.sock",
            "filer.localSocket": "f.sock",
        }
        command = [TOOLS / "weed", "server", "-s3", *(f"-{name}={value}" for name, value in flags.items())]
        with (self.folder / "log").open("a") as log:
            self.process = subprocess.Popen(command, cwd=self.folder, stdout=log, stderr=log)
        try:
            eventually(lambda: self.rclone("rcat", f"s3:{BUCKET}/ready", stdin=b"x" * 2000), 120)
            self._forbid_deleting()
        except AssertionError:
            self.__exit__()
            raise
        return self

    def _forbid_deleting(self):
        rule = {
            "Effect": "Deny",
            "Principal": "*",
            "Action": "s3:DeleteObject",
            "Resource": f"arn:aws:s3:::{BUCKET}/kept/*",
        }
        policy = json.dumps({"Version": "2012-10-17", "Statement": [rule]})
        command = ["curl", "--silent", "--fail-with-body", "--noproxy", "*", "--aws-sigv4", "aws:amz:us-east-1:s3"]
        command += ["--user", f"{USER}:{self.secret}", "--header", "x-amz-content-sha256: UNSIGNED-PAYLOAD"]
        command += ["--request", "PUT", "--data", policy, f"{self.config()['endpoint']}/{BUCKET}?policy="]
        done = subprocess.run(command, capture_output=True, check=False)
        assert done.returncode == 0, done.stdout

    @contextlib.contextmanager
    def stopped(self):
        self.__exit__()
        try:
            yield
        finally:
            self.__enter__()

    def __exit__(self, *_):
        self.process.send_signal(signal.SIGKILL)
        self.process.wait()
