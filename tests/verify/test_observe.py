import base64
import os
import random
import socket
import struct
import threading

import pytest
from ansible_collections.sprayguard.core.plugins.module_utils._kube import processes
from ansible_collections.sprayguard.core.plugins.module_utils._kube.api_server import encryption_config, own_address
from ansible_collections.sprayguard.core.plugins.module_utils._pki.certificates import in_files
from ansible_collections.sprayguard.core.plugins.module_utils._verify import ask_api, ask_dns
from ansible_collections.sprayguard.core.plugins.plugin_utils._verify.certificates import validity

from tests.support import pki


def test_flags_in_every_spelling_and_no_secret():
    secret = os.urandom(8).hex()
    flags = processes.parse_flags(["--a=1=2", "--b", "x", "--a=", "--c", f"--my-token={secret}", "--d"])
    assert flags.pop("my-token")[0].startswith("sha256:")
    assert flags == {"a": ["1=2", ""], "b": ["x"], "c": ["true"], "d": ["true"]}


def test_only_the_nodes_own_and_youngest_process_counts(tmp_path):
    table = {
        "self": ("host", 0, "python"),
        "1": ("host", 10, "kube-apiserver\0--ca=/k/ca\0--v=old"),
        "2": ("host", 20, "/bin/kube-apiserver\0--ca=/k/ca\0--v=new"),
        "3": ("pod", 30, "kube-apiserver\0--ca=/k/ca\0--v=hosted"),
        "4": ("host", 40, "kube-apiserver\0--ca=/k2/ca\0--v=other"),
        "5": ("host", 50, ""),
    }
    for pid, (network, start, command) in table.items():
        (tmp_path / pid / "ns").mkdir(parents=True)
        (tmp_path / pid / "ns/net").symlink_to(network)
        (tmp_path / pid / "cmdline").write_text(command + "\0")
        (tmp_path / pid / "stat").write_text(f"{pid} (a) b) {'0 ' * 19}{start} 0")
    own = processes.Process(f"{tmp_path}/2/root", {"ca": ["/k/ca"], "v": ["new"]})
    assert processes.running(folders=["/k"], proc=str(tmp_path)) == {"kube-apiserver": own}
    assert processes.running(proc=str(tmp_path))["kube-apiserver"].flag("v") == "other"


@pytest.mark.parametrize(
    ("flags", "address"),
    [
        ({}, "127.0.0.1:6443"),
        ({"bind-address": ["::"], "advertise-address": ["192.0.2.1"], "secure-port": ["8443"]}, "192.0.2.1:8443"),
        ({"bind-address": ["2001:db8::1"], "advertise-address": ["192.0.2.1"]}, "[2001:db8::1]:6443"),
    ],
)
def test_own_address(flags, address):
    assert own_address(flags, 6443) == f"https://{address}"


def test_a_sample_has_no_repeats_and_both_ends():
    for size in range(1, 400):
        sample = ask_api.spread(range(size), 100)
        assert (len(set(sample)), sample[0], sample[-1]) == (min(size, 100), 0, size - 1)


def test_certificates_come_without_their_keys(tmp_path):
    identity = pki.issue("kubelet", days=3)
    folder = tmp_path / "odd[name]"
    folder.mkdir()
    (folder / "both.crt").write_bytes(
        (pki.issue("ca").cert_pem + identity.key_pem + identity.cert_pem).replace(b"\n", b"\r\n")
    )
    (folder / "empty.crt").touch()
    (folder / "a.conf").write_bytes(b'{"client-certificate-data": "%s"}' % base64.b64encode(identity.cert_pem))
    (folder / "b.conf").write_text("client-certificate: /elsewhere")
    found = in_files([f"{folder}/{name}" for name in ("*.crt", "a.conf", "b.conf", "absent.pem")])
    assert "KEY-----" not in str(found)
    until = identity.cert.not_valid_after_utc.timestamp()
    ends = {os.path.basename(path): validity(file).get("until") for path, file in found.items()}
    assert ends == {"both.crt": until, "a.conf": until, "empty.crt": None}


def test_an_encryption_config_keeps_its_meaning_however_it_is_saved(tmp_path):
    def meaning(text):
        (tmp_path / "config").write_bytes(text.encode())
        return encryption_config(str(tmp_path / "config"))["meaning"]

    key = os.urandom(8).hex()
    plain = meaning(f"keys:\n- secret: {key}\n")
    assert meaning(f'\ufeff---\r\n# ours\r\nkeys:\r\n  - secret: "{key}"  # old\r\n') == plain
    assert meaning(f"keys:\n- secret: {key}x\n") != plain


def reply_to(question, code=0):
    alias = b"\xc0\x0c" + struct.pack("!HHIH", 5, 1, 5, 2) + b"\xc0\x0c"
    address = b"\x01k\x00" + struct.pack("!HHIH", 1, 1, 5, 4) + bytes([10, 0, 0, 1])
    return question[:2] + struct.pack("!5H", 0x8180 | code, 1, 2, 0, 0) + question[12:] + alias + address


@pytest.mark.parametrize(("code", "answer"), [(0, {"value": ["10.0.0.1"]}), (3, {"error": "NXDOMAIN"})])
def test_a_lookup(code, answer):
    def serve():
        question, client = server.recvfrom(512)
        server.sendto(reply_to(question, code), client)

    with socket.socket(type=socket.SOCK_DGRAM) as server:
        server.bind(("127.0.0.1", 0))
        port = server.getsockname()[1]
        threading.Thread(target=serve, daemon=True).start()
        assert ask_dns.lookup("127.0.0.1", "k.svc", "10.0.0.1", 60, port) == answer
    assert "error" in ask_dns.lookup("127.0.0.1", "k.svc", "10.0.0.1", 0.3, port)


def test_a_damaged_reply_never_raises():
    generator = random.Random(4)
    question = bytes(12) + b"\x01k\x00\x00\x01\x00\x01"
    whole = reply_to(question)
    for size in range(len(whole)):
        assert "error" in ask_dns.parse_reply(question, whole[:size])
    for _ in range(2000):
        reply = bytearray(whole)
        reply[generator.randrange(len(reply))] = generator.randrange(256)
        assert set(ask_dns.parse_reply(question, bytes(reply))) in ({"value"}, {"error"})
