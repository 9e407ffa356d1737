"""Certificates and keys are found, and replaced, in any text around them."""

import base64
import random

from ansible_collections.sprayguard.core.plugins.module_utils._pki import pem

from tests.support import pki

OLD, NEW, OTHER = (pki.issue(name) for name in ("old", "new", "other"))
NOISE = ["", "# note", "-----BEGIN CERTIFICATE-----\nA\n-----END CERTIFICATE-----\n#", "client-key-data: A", "\udcff"]


def document(seed, identity):
    """The same for one seed, but for that identity."""
    rng, parts = random.Random(seed), []
    for _ in range(rng.randint(1, 6)):
        one = rng.choice([identity, OTHER])
        text = rng.choice([one.cert_pem, one.key_pem, one.cert_pem + one.key_pem])
        indented = "\n".join(" " * (seed % 5) + line for line in text.decode().splitlines())
        parts += [
            rng.choice([indented, f'client-key-data: "{base64.b64encode(text).decode()}"']),
            rng.choice(NOISE[1:]),
        ]
    return rng.choice(["", "\ufeff"] if seed % 5 == 0 else [""]) + "\n".join(parts).replace(
        "\n", rng.choice(["\n", "\r\n"])
    )


def test_a_swap_changes_one_identity_and_no_other_byte():
    successors = {OLD.cert_pem.decode(): (NEW.cert_pem + NEW.key_pem).decode()}
    for seed in range(300):
        assert pem.swap(document(seed, OLD), successors) == document(seed, NEW), seed
