"""A client that keeps writing Secrets, and reading them through every API server. One may be down, but never wrong."""

import base64
import http.client
import json
import os
import random
import secrets
import ssl
import threading
import time
from urllib.parse import urlsplit

import yaml

SECRETS = "/api/v1/namespaces/default/secrets"


def tls_context():
    with open(os.environ["KUBECONFIG"]) as file:
        config = yaml.safe_load(file)
    user = config["users"][0]["user"]
    ca = base64.b64decode(config["clusters"][0]["cluster"]["certificate-authority-data"]).decode()
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.load_verify_locations(cadata=ca)
    with open(os.memfd_create("identity"), "wb", buffering=0) as file:
        file.write(b"\n".join(base64.b64decode(user[f"client-{part}-data"]) for part in ("certificate", "key")))
        context.load_cert_chain(f"/dev/fd/{file.fileno()}")
    return context


class BusyClient:
    def __init__(self, cluster, stored=None):
        self.servers = [urlsplit(cluster.server(name)) for name in cluster.control_planes]
        self.stored = {} if stored is None else stored
        self.faults, self.reads, self.writes, self.silent_rounds, self.longest_wait = [], 0, 0, 0, 0
        self._context, self._done = tls_context(), threading.Event()
        self._thread = threading.Thread(target=self._work)

    def request(self, server, method, path, body=None):
        """The answer's status and text, or (0, "") from a server that is down."""
        connection = http.client.HTTPSConnection(server.hostname, server.port, timeout=2, context=self._context)
        try:
            connection.connect()
            connection.sock.settimeout(30)
            connection.request(method, path, json.dumps(body) if body else None, {"Content-Type": "application/json"})
            response = connection.getresponse()
            return response.status, response.read().decode()
        except (OSError, http.client.HTTPException):
            return 0, ""
        finally:
            connection.close()

    def write(self, server):
        name, value = f"busy-{secrets.token_hex(6)}", secrets.token_hex(8)
        if (
            self.request(server, "POST", SECRETS, {"metadata": {"name": name}, "stringData": {"value": value}})[0]
            == 201
        ):
            self.stored[name] = value
            self.writes += 1

    def read(self, server, name):
        status, text = self.request(server, "GET", f"{SECRETS}/{name}")
        is_wrong = status == 200 and base64.b64decode(json.loads(text)["data"]["value"]).decode() != self.stored[name]
        if is_wrong or status == 404 or any(word in text for word in ("transform", "decrypt", "corrupt")):
            self.faults.append(f"{server.hostname}, {name}: {status} {text[:200]}")
        self.reads += status == 200
        return status == 200

    def _work(self):
        answered = time.monotonic()
        while not self._done.wait(0.5):
            self._context = tls_context()  # a job may have renewed the kubeconfig
            self.write(random.choice(self.servers))
            names = list(self.stored)
            for name in [names[-1], random.choice(names)] if names else ():
                is_answered = False
                for server in self.servers:
                    if self.read(server, name):
                        self.longest_wait = max(self.longest_wait, time.monotonic() - answered)
                        answered, is_answered = time.monotonic(), True
                self.silent_rounds += not is_answered

    def __enter__(self):
        self._thread.start()
        return self

    def __exit__(self, *_):
        self._done.set()
        self._thread.join()
        print(
            f"The client wrote {self.writes} Secrets and read {self.reads}. In {self.silent_rounds} rounds no API "
            f"server answered. Its longest wait was {self.longest_wait:.1f} s."
        )
        assert self.faults == []
