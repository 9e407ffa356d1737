import base64
import copy
import json
import random
import textwrap

import pyrage
import pytest
import yaml
from ansible_collections.sprayguard.core.plugins.module_utils._pki.fingerprint import fingerprint
from ansible_collections.sprayguard.core.plugins.plugin_utils._ansible.output import require_known_version
from ansible_collections.sprayguard.core.plugins.plugin_utils._mask.known import Known
from ansible_collections.sprayguard.core.plugins.plugin_utils._mask.mask import Mask
from ansible_collections.sprayguard.core.plugins.plugin_utils._mask.sources import learn_variables, mask_ssh_reply

from tests.support import pki
from tests.support.secrets import archive, b64, join_token, leaked, text


def samples(rng):
    """(secret, text that holds it)"""
    token, key, word = join_token(rng), text(64, "0123456789abcdef", rng), text(32, rng=rng)
    pem = pki.issue("x").key_pem.decode()
    secret = {"kind": "Secret", "data": {"cloud.conf": b64(word)}}
    return [
        (token[7:], token),
        (token[7:], f"done\n{token}\n"),
        (token[7:], f"kubeadm join 192.0.2.1:6443 --token {token} \\"),
        (key, f"[upload-certs] Using certificate key:\n{key}"),
        (key, f"\t--control-plane --certificate-key {key}"),
        (key, f"  certificateKey: {key}\n"),
        (word, f"keys:\n- name: key\n  secret: {b64(word)}\n"),
        (word, f'[Global]\npassword="{word}"\n'),
        (word, f"https_proxy=http://me:{word}@proxy:3128"),
        (word, f"Authorization: Bearer {word}"),
        (word, json.dumps(secret)),
        (word, yaml.safe_dump(secret)),
        (word, f"kind: Secret\nstringData:\n  conf: |\n    login {word}\n"),
        (pem, pem),
        (pem, pem.replace("\n", "\r\n")),
        (pem, pem[:150]),
        (pem, f"user:\n  client-key-data: {b64(pem)}\n"),
        (pem, f"base64 -d <<< '{archive(pem)}' | tar xz"),
        (pem, base64.encodebytes(pem.encode()).decode()),
    ]


@pytest.mark.parametrize("seed", range(10))
@pytest.mark.parametrize("form", [str, b64])
def test_no_secret_survives_in_a_result_or_a_raw_reply(seed, form):
    for secret, sample in samples(random.Random(seed)):
        result = {"stdout_lines": form(sample).splitlines(), "stdout": form(sample)}
        untouched = copy.deepcopy(result)
        masked = json.dumps(Mask().data(result))
        assert "<masked sha256:" in masked, sample
        assert not leaked(masked, [secret]), sample
        assert result == untouched

        mask, reply = Mask(), f"<cp1> {(0, json.dumps(result).encode(), b'')}"
        assert not leaked(mask.text(mask_ssh_reply(mask, reply)), [secret]), sample


def test_masking_twice_changes_nothing_more():
    for _, sample in samples(random.Random(0)):
        mask = Mask()
        once = mask.text(sample)
        assert mask.text(once) == once


@pytest.mark.parametrize("prefix", ["+", "-", " ", "\x1b[0;32m+"])
def test_a_key_in_a_ready_made_diff(prefix):
    pem = pki.issue("x").key_pem.decode()
    assert not leaked(Mask().text("".join(prefix + line for line in pem.splitlines(True))), [pem])


def test_a_line_of_a_key_is_known_after_the_key():
    mask, pem = Mask(), pki.issue("x").key_pem.decode()
    mask.text(pem)
    for line in pem.splitlines()[1:-1]:
        assert line not in mask.text(f"ok: (item={line})") + mask.text(f"+{line}")


def test_a_token_keeps_its_public_half_and_gets_its_fingerprint():
    token = join_token()
    expected = f"{token[:6]}.<masked {fingerprint(token)}>"
    assert Mask().data({"kubeadm_token": token}) == {"kubeadm_token": expected}
    assert Mask().text(f"token: {token}") == f"token: {expected}"


def test_the_encryption_key_is_learnt_from_its_file():
    mask, key = Mask(), text(32)
    mask.data({"content": b64(f"secret: {b64(key)}\n")})
    assert mask.text(f"is {key} or {b64(key)}") == f"is <masked {fingerprint(key)}> or <masked {fingerprint(key)}>"


@pytest.mark.parametrize(
    "harmless",
    [
        "checksum: sha256:" + "0123456789abcdef" * 4,
        "cannot read kube_encrypt_token: permission denied",
        "kube_encrypt_token: sha256:0123456789ab differs",
        "secretName: registry-tls\nregistry_tls_secret: registry-tls",
        "private_key: /home/deploy/.ssh/id_ed25519",
        "kubeadm_refresh_token: false",
        'password: "{{ vault_password }}"',
        "task path: /srv/kubespray/roles/kubernetes/preinstall/tasks/main.yml:12",
        "-----BEGIN PRIVATE KEY----- is how such a file starts",
        "kind: ConfigMap\ndata:\n  level: verbose\n",
        pki.issue("public").cert_pem.decode(),
        b64(pki.issue("public").cert_pem),
    ],
    ids=range(12),
)
def test_what_is_no_secret_stays_readable(harmless):
    assert Mask().text(harmless) == harmless


def test_variables_are_learnt_by_name_and_through_references():
    mask, values = Mask(), [text(9) + '"é\\' for _ in range(3)]
    variables = {"cinder_password": values[0], "auth": [{"password": "{{ kept.here }}"}], "kept": {"here": values[1]}}
    learn_variables(mask, {**variables, "cluster_name": values[2], "loop_token": "{{ loop_token }}"})
    for form in (str, json.dumps, b64):
        assert ["<masked" in mask.text(form(value)) for value in values] == [True, True, False]


def test_any_text_is_safe_to_mask():
    rng = random.Random(1)
    parts = [sample for _, sample in samples(rng)] + ["\\", "\udc80", '"', "\n", "=", "kind: Secret\ndata:\n", "é"]
    for _ in range(300):
        junk = "".join(part[rng.randrange(len(part)) :][: rng.randrange(1, 200)] for part in rng.choices(parts, k=6))
        token = join_token(rng)
        assert token[7:] not in Mask().text(f"{junk} {token} {junk}")


def test_an_unknown_ansible_core_ends_the_run():
    require_known_version()
    with pytest.raises(SystemExit, match=r"cannot mask secrets under ansible-core 2\.19\.0"):
        require_known_version("2.19.0")


def test_the_name_of_our_rotation_role_hides_no_task_name():
    title = "TASK [sprayguard.core.rotate_encryption_key : Restart each API server]"
    assert Mask().text(title) == title
    assert "Restart" not in Mask().text("encryption_key : Restart")


def secrets_as_text(value):
    secret = {"kind": "Secret", "metadata": {"name": "shown"}, "stringData": {"conf": value}}
    applied = {"kind": "Secret", "metadata": {"name": "shown", "annotations": {"applied": json.dumps(secret) + "\n"}}}
    listed = {"kind": "SecretList", "items": [{"metadata": {"name": "shown"}, "data": {"conf": b64(value)}}]}
    for data in (secret, applied, listed):
        yield data
        yield from (json.dumps(data), json.dumps(data, indent=2), f"got: {json.dumps(json.dumps(data))}", str(data))
        for style in (True, False, None):
            yield yaml.safe_dump(data, default_flow_style=style, width=1000)
        yield textwrap.indent(yaml.safe_dump(data, width=1000), "+")
        yield yaml.safe_dump(data, width=1000).replace("\n", "\r\n")


@pytest.mark.parametrize("value", ["summer", "two words", "a,b}c: d", "x1y2z3!"])
def test_a_secrets_values_are_hidden_in_any_notation_and_its_name_is_not(value):
    for sample in secrets_as_text(value):
        masked = json.dumps(Mask().data({"msg": sample}))
        assert not leaked(masked, [value, b64(value)]), sample
        assert "shown" in masked, sample


@pytest.mark.parametrize("seed", range(5))
def test_a_key_in_base64_that_is_indented_or_wrapped_anew(seed):
    rng, pem = random.Random(seed), pki.issue("x").key_pem.decode()
    for inner in (pem, textwrap.indent(pem, "    "), pem.replace("\n", " ")):
        for gap in ("\n", "\n    ", "\r\n  ", "\\n  ", "\n+  ", "\n-", " "):
            lines = textwrap.wrap(b64(inner), rng.randrange(16, 100))
            before = rng.choice(["key: ", f"{text(rng.randrange(16, 40), rng=rng)}{gap}"])
            masked = Mask().text(before + gap.join(lines) + "\nnext: line")
            assert [line for line in lines[:-1] if line in masked] == [], (gap, len(lines[0]), before)
            assert masked.endswith("\nnext: line")


def test_an_age_key_in_either_case():
    key = str(pyrage.x25519.Identity.generate())
    for written in (key, key.lower(), b64(key)):
        assert "<masked sha256:" in Mask().text(f"cannot read /home/me/{written}" if "-" in written else written)


def test_any_number_of_known_values_is_found_at_any_place():
    rng = random.Random(3)
    for _ in range(200):
        known, values = Known(), [text(rng.randint(6, 40), "abc", rng) for _ in range(rng.randint(1, 20))]
        for value in values:
            known.add(value, "*")
        plain = "".join(rng.choice([text(rng.randint(0, 7), "abcd", rng), rng.choice(values)]) for _ in range(8))
        hidden = {at + i for v in values for at in range(len(plain)) if plain.startswith(v, at) for i in range(len(v))}
        assert known.replace(plain).replace("*", "") == "".join(c for at, c in enumerate(plain) if at not in hidden)


def test_a_small_file_of_aliases_is_walked_once():
    mask, tree = Mask(), [{"password": "Spring26!go"}]
    for _ in range(60):
        tree = [tree, tree]
    learn_variables(mask, {"tree": tree})
    assert mask.knows("Spring26!go")
