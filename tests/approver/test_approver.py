"""Approving kubelets' serving certificates, against a real API server."""

import base64
import json
import random
import subprocess
import sys

import yaml
from ansible_collections.sprayguard.core.plugins.module_utils._approver import rules, timer
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.x509.oid import NameOID

from tests.support import pki
from tests.support.paths import TOOLS

ALLOWED = {"w1": ["w1", "192.0.2.21"], "w2": ["w2", "192.0.2.22"]}
KEY = ec.generate_private_key(ec.SECP256R1())


def spec(node, *names, usages=("digital signature", "server auth")):
    parts = [(NameOID.ORGANIZATION_NAME, "system:nodes"), (NameOID.COMMON_NAME, f"system:node:{node}")]
    builder = x509.CertificateSigningRequestBuilder().subject_name(x509.Name([x509.NameAttribute(*p) for p in parts]))
    request = builder.add_extension(pki.alternative_names(names), critical=False).sign(KEY, hashes.SHA256())
    encoded = base64.b64encode(request.public_bytes(serialization.Encoding.PEM)).decode()
    return {"request": encoded, "signerName": rules.SIGNER, "usages": list(usages)}


def test_the_timers_program_approves_only_the_inventorys_names(api, tmp_path):
    requests = {
        "own": ("w1", spec("w1", "w1", "192.0.2.21")),
        "others-address": ("w1", spec("w1", "w1", "192.0.2.22")),
        "others-subject": ("w1", spec("w2", "w1")),
        "api-name": ("w1", spec("w1", "kubernetes.default")),
        "client-usage": ("w1", spec("w1", "w1", usages=["digital signature", "server auth", "client auth"])),
        "stranger": ("w9", spec("w9", "w9")),
    }
    for name, (sender, body) in requests.items():
        kubeconfig = tmp_path / "node.conf"
        kubeconfig.write_text(
            yaml.safe_dump(api.kubeconfig(pki.issue(f"system:node:{sender}", api.ca, "system:nodes")))
        )
        request = {"apiVersion": "certificates.k8s.io/v1", "kind": "CertificateSigningRequest"}
        request |= {"metadata": {"name": name}, "spec": body}
        api.kubectl("create", "--validate=false", "-f-", f"--kubeconfig={kubeconfig}", stdin=json.dumps(request))

    config = {"version": 1, "kubectl": str(TOOLS / "kubectl"), "kubeconfig": str(api.admin_conf), "server": api.url}
    for path, (content, _) in timer.timer_files(str(tmp_path), str(tmp_path), {**config, "nodes": ALLOWED}).items():
        with open(path, "wb") as file:
            file.write(content)
    program = [sys.executable, "-I", "-S", tmp_path / timer.PROGRAM, tmp_path / timer.CONFIG]
    output = subprocess.run(program, capture_output=True, text=True, check=True).stdout

    items = json.loads(api.kubectl("get", "csr", "--output=json"))["items"]
    assert [item["metadata"]["name"] for item in items if item["status"].get("conditions")] == ["own"]
    assert output.count("pending: ") == len(requests) - 1


def test_a_damaged_request_never_gains_a_name_or_raises():
    rng, good = random.Random(3), spec("w1", "w1", "192.0.2.21")
    sender = {"username": "system:node:w1", "groups": ["system:nodes"]}
    assert rules.objection({**good, **sender}, ALLOWED) == ""
    der = x509.load_pem_x509_csr(base64.b64decode(good["request"])).public_bytes(serialization.Encoding.DER)
    for _ in range(1000):
        damaged = bytearray(der)
        damaged[rng.randrange(len(der))] = rng.randrange(256)
        pem = b"-----BEGIN CERTIFICATE REQUEST-----\n%s-----END CERTIFICATE REQUEST-----\n" % base64.encodebytes(
            damaged
        )
        if not rules.objection({**good, **sender, "request": base64.b64encode(pem).decode()}, ALLOWED):
            assert b"system:node:w1" in damaged
            assert bytes([192, 0, 2, 21]) in damaged
