"""Credentials are recognised in the forms in which they lie about, and nothing else is."""

import base64
import json
import random
import secrets
import textwrap

import pytest
import yaml
from ansible_collections.sprayguard.core.plugins.module_utils._audit.content import recognise
from ansible_collections.sprayguard.core.plugins.module_utils._pki import public_key
from ansible_collections.sprayguard.core.plugins.module_utils._pki.fingerprint import fingerprint
from cryptography import x509
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec, ed25519, rsa
from cryptography.hazmat.primitives.serialization import BestAvailableEncryption, Encoding, NoEncryption, PrivateFormat

from tests.support import pki
from tests.support.audit import join_token
from tests.support.paths import ROOT

IDENTITY = pki.issue("someone")
PEM = IDENTITY.key_pem.decode()
RSA = rsa.generate_private_key(65537, 2048)
TOKEN, HEX, WORD = join_token(), secrets.token_hex(32), secrets.token_hex(16)


def b64(text):
    return base64.b64encode(text.encode()).decode()


def sure(data, name=""):
    content = recognise(data.encode() if isinstance(data, str) else data, name)
    return {secret.fingerprint for secret in content.secrets if secret.sure} if content else set()


def kubeconfig(**user):
    return {"clusters": [{"cluster": {"server": "https://a"}}], "users": [{"user": user}]}


ENCRYPTION = f"apiVersion: v1\nkind: EncryptionConfiguration\nkeys:\n- name: key\n  secret: {b64(WORD)}\n"
KUBECONFIG = yaml.safe_dump(kubeconfig(**{"client-key-data": b64(PEM)}))
KEY_FORMS = {
    "plain": PEM,
    "crlf and bom": "\ufeff" + PEM.replace("\n", "\r\n"),
    "utf-16": PEM.encode("utf-16"),
    "yaml block": "key: |\n" + textwrap.indent(PEM, "      "),
    "json": json.dumps({"stdout": PEM}),
    "json in json": json.dumps(json.dumps({"stdout": PEM})),
    "one line": PEM.replace("\n", " "),
    "secret": f"data:\n  tls.key: {b64(PEM)}\n",
    "kubeconfig": KUBECONFIG,
    "slurped kubeconfig": json.dumps({"content": b64("apiVersion: v1\n" + KUBECONFIG)}),
    "in binary": b"\0\1" * 99 + PEM.encode() + b"\0",
}


@pytest.mark.parametrize("form", KEY_FORMS)
def test_a_key_has_one_fingerprint_in_every_wrapping(form):
    assert len(sure(PEM)) == 1
    assert sure(KEY_FORMS[form]) == sure(PEM)


@pytest.mark.parametrize("key", [RSA, IDENTITY.key, ec.generate_private_key(ec.SECP384R1())], ids=["rsa", "256", "384"])
def test_a_key_in_every_encoding_matches_its_certificate(key):
    model = IDENTITY.cert
    dates = model.not_valid_before_utc, model.not_valid_after_utc
    certificate = x509.CertificateBuilder(model.issuer, model.subject, key.public_key(), 1, *dates)
    public = public_key.of_certificate(certificate.sign(key, hashes.SHA256()).public_bytes(Encoding.DER))
    for encoding in (Encoding.PEM, Encoding.DER):
        for form in (PrivateFormat.PKCS8, PrivateFormat.TraditionalOpenSSL):
            assert sure(key.private_bytes(encoding, form, NoEncryption())) == {fingerprint(public)}


@pytest.mark.parametrize(
    ("key", "form", "lock", "secret"),
    [
        (ed25519.Ed25519PrivateKey.generate(), PrivateFormat.PKCS8, NoEncryption(), "private_key"),
        (RSA, PrivateFormat.OpenSSH, NoEncryption(), "private_key"),
        (RSA, PrivateFormat.PKCS8, BestAvailableEncryption(WORD.encode()), "locked_key"),
        (RSA, PrivateFormat.TraditionalOpenSSL, BestAvailableEncryption(WORD.encode()), "locked_key"),
    ],
)
def test_other_private_keys(key, form, lock, secret):
    content = recognise(key.private_bytes(Encoding.PEM, form, lock))
    assert (content.kind, [item.type for item in content.secrets]) == ("private_key", [secret])


WORDS = {
    "bare token": (TOKEN + "\r\n", "join_token", TOKEN),
    "join command": (f"kubeadm join a:6443 --token {TOKEN} \\\n", "join_token", TOKEN),
    "join config": (f'  tlsBootstrapToken: "{TOKEN}"', "join_token", TOKEN),
    "token list": (f"TOKEN   TTL\n{TOKEN}   23h", "join_token", TOKEN),
    "token list in json": (json.dumps(f"NAME\n{TOKEN}   23h"), "join_token", TOKEN),
    "token secret": (f"token-id: {b64(TOKEN[:6])}\ntoken-secret: {b64(TOKEN[7:])}", "join_token", TOKEN),
    "token manifest": (f'token-id: "{TOKEN[:6]}"\ntoken-secret: {TOKEN[7:]}', "join_token", TOKEN),
    "kubeadm config": (f"certificateKey: {HEX.upper()}", "certificate_key", HEX),
    "flag": (f"--control-plane --certificate-key {HEX}", "certificate_key", HEX),
    "upload-certs": (f"[upload-certs] Using certificate key:\n{HEX}\n", "certificate_key", HEX),
    "fact cache": (json.dumps({"kubeadm_certificate_key": HEX}), "certificate_key", HEX),
    "encryption config": (ENCRYPTION, "encryption_config", WORD),
    "encryption json": (json.dumps(yaml.safe_load(ENCRYPTION)), "encryption_config", WORD),
    "slurped encryption": (json.dumps({"content": b64(ENCRYPTION)}), "encryption_config", WORD),
    "encryption fact": (json.dumps({"kube_encrypt_token": WORD}), "encryption_config", WORD),
    "token kubeconfig": (json.dumps(kubeconfig(token=WORD)), "kubeconfig", WORD),
    "bootstrap kubeconfig": (yaml.safe_dump(kubeconfig(token=TOKEN)), "kubeconfig", TOKEN),
}


@pytest.mark.parametrize("form", WORDS)
def test_tokens_and_keys_in_text(form):
    text, kind, secret = WORDS[form]
    assert sure(text) == {fingerprint(secret)}
    assert recognise(text.encode()).kind == kind


def test_a_service_account_token():
    token = ".".join(b64(part).rstrip("=") for part in ('{"alg":"RS256"}', '{"iss":"kubernetes"}', HEX))
    assert sure(f"Authorization: Bearer {token}\n") == {fingerprint(token)}


def test_a_bare_word_is_a_guess_unless_its_file_is_named_as_a_key():
    assert sure(HEX + "\n", "kubeadm_certificate_key.creds") == {fingerprint(HEX)}
    assert [secret[1:] for secret in recognise(HEX.encode(), "sha256").secrets] == [(fingerprint(HEX), False)]


@pytest.mark.parametrize(
    "text",
    [
        "",
        IDENTITY.cert_pem,
        "-----BEGIN RSA PRIVATE KEY-----\n...\n-----END RSA PRIVATE KEY-----",
        "A file that starts with -----BEGIN PRIVATE KEY----- holds a key in the format known as PKCS8 and so on",
        "token = client.getrefreshtokens()",
        f"image: registry/app@sha256:{HEX}",
        yaml.safe_dump(kubeconfig(**{"client-key": "/etc/key.pem", "tokenFile": "/var/run/token"})),
        yaml.safe_dump(kubeconfig(token="REDACTED")),
    ],
)
def test_no_finding_in(text):
    assert not sure(text)


def test_no_finding_in_our_own_plugins():
    assert [path.name for path in ROOT.glob("plugins/*/*.py") if sure(path.read_bytes())] == []


def test_damaged_input_never_raises_and_noise_never_hides_a_key():
    chance = random.Random(1)
    samples = [text.encode() if isinstance(text, str) else text for text in KEY_FORMS.values()]
    samples += [RSA.private_bytes(Encoding.DER, PrivateFormat.PKCS8, NoEncryption()), IDENTITY.cert_pem]
    for _ in range(1500):
        data = bytearray(chance.choice(samples))
        for _ in range(chance.randint(1, 4)):
            data[chance.randrange(len(data))] = chance.randrange(256)
        damaged = bytes(data[: chance.randint(1, 2 * len(data))])
        recognise(damaged)
        assert sure(b"text " + damaged + b"\n\n" + PEM.encode()) >= sure(PEM)
