"""rclone's SFTP server on a folder, for one user who has a key and a password."""

import contextlib
import os
import socket
import subprocess

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat, PublicFormat

from tests.support.cluster import eventually
from tests.support.network import free_port
from tests.support.paths import TOOLS


def key_pair():
    key = Ed25519PrivateKey.generate()
    private = key.private_bytes(Encoding.PEM, PrivateFormat.OpenSSH, NoEncryption())
    return private.decode(), key.public_key().public_bytes(Encoding.OpenSSH, PublicFormat.OpenSSH).decode()


@contextlib.contextmanager
def serving(folder):
    """Yields rclone's settings, and those that each way of logging in adds. The files are in `folder`/served."""
    (host, known), (user, authorized), port, password = key_pair(), key_pair(), free_port(), os.urandom(9).hex()
    files = {"host": host, "authorized": authorized, "known": f"[127.0.0.1]:{port} {known}\n"}
    for name, text in files.items():
        (folder / name).write_text(text)
    (folder / "served").mkdir()
    rclone = [TOOLS / "rclone", "--config="]
    flags = [f"--addr=127.0.0.1:{port}", "--key=host", "--authorized-keys=authorized", "--user=u", f"--pass={password}"]
    obscured = subprocess.check_output([*rclone, "obscure", password], text=True).strip()
    settings = {"type": "sftp", "host": "127.0.0.1", "port": port, "user": "u", "known_hosts_file": f"{folder}/known"}
    with subprocess.Popen([*rclone, "--quiet", "serve", "sftp", *flags, "served"], cwd=folder) as server:

        def listens():
            with socket.socket() as probe:
                assert probe.connect_ex(("127.0.0.1", port)) == 0

        try:
            eventually(listens)
            yield settings, {"key": {"key_pem": user}, "password": {"pass": obscured}}
        finally:
            server.kill()
