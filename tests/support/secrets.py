"""Fresh secrets in Kubespray's forms, and a search for them that shares no code with the mask."""

import base64
import contextlib
import gzip
import io
import random
import re
import string
import tarfile

LOWER = string.ascii_lowercase + string.digits


def text(length, alphabet=string.ascii_letters + string.digits, rng=random):
    return "".join(rng.choices(alphabet, k=length))


def join_token(rng=random):
    return f"{text(6, LOWER, rng)}.{text(16, LOWER, rng)}"


def b64(value):
    return base64.b64encode(value.encode() if isinstance(value, str) else value).decode()


def archive(content):
    """As Kubespray passes etcd's certificates between hosts."""
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w:gz") as tar:
        entry = tarfile.TarInfo("node-key.pem")
        entry.size = len(content)
        tar.addfile(entry, io.BytesIO(content.encode()))
    return b64(buffer.getvalue())


def leaked(output, secrets, layers=3):
    """The secrets, or lines of them, that stand in `output` plainly or under layers of base64 and gzip."""
    lines = [line for secret in secrets for line in secret.splitlines() if "-----" not in line and len(line) >= 6]
    found = {line for line in lines if line in output}
    for run in set(re.findall(r"[A-Za-z0-9+/]{12,}", output)) if layers else ():
        for start in range(4):
            with contextlib.suppress(ValueError, OSError, EOFError):
                data = base64.b64decode(run[start:] + "==")
                data = gzip.decompress(data) if data[:2] == b"\x1f\x8b" else data
                found |= leaked(data.decode("latin-1"), secrets, layers - 1)
    return found
