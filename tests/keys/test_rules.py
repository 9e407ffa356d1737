import os
import random
import subprocess

import pytest
from ansible_collections.sprayguard.core.plugins.plugin_utils._cluster import node_files
from ansible_collections.sprayguard.core.plugins.plugin_utils._keys import node_keys, rules
from ansible_collections.sprayguard.core.plugins.plugin_utils._keys.node_keys import Encryption, Node
from ansible_collections.sprayguard.core.plugins.plugin_utils._keys.rules import Wanted
from ansible_collections.sprayguard.core.plugins.plugin_utils._verdict import RefusalError

from tests.support.keyed_nodes import encryption_file, new_certificate_key, new_token, provider

A, B = new_token(), new_token()
PATH = "/ssl/secrets_encryption.yaml"
ON = Wanted(encrypt=True)


def live(name, key=A, resources=("secrets",), **fields):
    fields = {"api_server_reads": PATH, "has_manifest": True, **fields}
    return Node(name, PATH, existing=True, encryption=Encryption("secretbox", key, list(resources)), **fields)


def new(name, **fields):
    return Node(name, PATH, **fields)


def dead(name):
    return Node(name, silent="timed out")


def judge(nodes, want=ON):
    return rules.judge(nodes, {node.name: want for node in nodes})


@pytest.mark.parametrize(
    ("nodes", "want", "words"),
    [
        ([live("a"), live("b", B)], ON, "different encryption keys"),
        ([live("a")], Wanted(), "kube_encrypt_secret_data: true"),
        ([live("a", api_server_reads="", has_manifest=False)], Wanted(), "kube_encrypt_secret_data: true"),
        ([live("a")], Wanted(True, "aescbc"), "kube_encryption_algorithm: secretbox"),
        ([new("a")], Wanted(True, "rot13"), "Set it to one of"),
        ([live("a", resources=["secrets", "configmaps"])], ON, "encrypts configmaps"),
        ([live("a", resources=["*.*"])], Wanted(True, resources=["*."]), "encrypts *.*"),
        ([live("a"), new("b", encryption_fault="cannot be parsed")], ON, f"b: {PATH} cannot be parsed"),
        ([live("a"), new("b", fault="cannot read x")], ON, "b: cannot read x"),
        ([dead("a"), new("b")], ON, "No existing control plane answered"),
        ([dead("a"), new("b")], Wanted(), "No existing control plane answered"),
        ([dead("a"), new("b", existing=True)], ON, "No existing control plane answered"),
        ([new("a", existing=True, api_server_reads=PATH)], ON, "no control plane has that file"),
        ([new("a", existing=True, api_server_reads="/old/secrets_encryption.yaml")], ON, "Correct kube_cert_dir"),
        ([live("a", api_server_reads="/kms.yaml")], ON, "reads /kms.yaml"),
        ([live("a")], Wanted(True, own_config="/kms.yaml"), "Keep only the one"),
    ],
)
def test_refused(nodes, want, words):
    text = " ".join(judge(nodes, want).refusals)
    assert words in text
    assert A not in text and B not in text


@pytest.mark.parametrize(
    ("nodes", "want", "key", "warning"),
    [
        ([new("a"), new("b")], ON, "", ""),
        ([new("a"), live("b")], ON, A, ""),
        ([dead("a"), live("b"), new("c")], ON, A, "a did not answer"),
        ([new("a", existing=True), dead("b")], Wanted(), "", "b did not answer"),
        ([new("a", existing=True)], ON, "", ""),
        ([new("a", existing=True, api_server_reads=PATH), live("b")], ON, A, "a has lost"),
        ([live("a")], Wanted(True, resources=["configmaps", "*."]), A, ""),
        ([live("a", api_server_reads="/pki/secrets_encryption.yaml")], ON, A, ""),
        ([live("a", api_server_reads="")], Wanted(), A, ""),
        ([new("a", existing=True, api_server_reads="/kms.yaml")], Wanted(own_config="/kms.yaml"), "", ""),
        ([live("a", certificate_key="1"), live("b", certificate_key="2")], ON, A, "That of a is used"),
    ],
)
def test_accepted(nodes, want, key, warning):
    verdict = judge(nodes, want)
    assert verdict.refusals == []
    assert rules.live_encryption_key(nodes) == key
    assert [warning in text for text in verdict.warnings] == ([True] if warning else [])


def test_settings_must_be_the_same_on_all():
    verdict = rules.judge([new("a"), new("b")], {"a": ON, "b": Wanted()})
    assert "kube_encrypt_secret_data differs between a and b" in verdict.refusals[0]


def test_etcd_that_outlived_its_control_planes_gets_no_new_key():
    rules.refuse_new_key_for_old_data([new("a", existing=True, has_etcd_data=True)])
    with pytest.raises(RefusalError, match="etcd on e1 holds data"):
        rules.refuse_new_key_for_old_data([new("a"), new("e1", has_etcd_data=True)])


def test_whatever_passes_keeps_every_live_key():
    rng = random.Random(1)
    kinds = [live, live, lambda name: live(name, B), new, dead]
    passed = 0
    for _ in range(500):
        nodes = [rng.choice(kinds)(f"n{index}") for index in range(rng.randint(1, 5))]
        want = Wanted(rng.random() < 0.8, rng.choice(["secretbox", "secretbox", "aescbc"]))
        if not judge(nodes, want).refusals:
            passed += 1
            key = rules.live_encryption_key(nodes)
            assert all(node.encryption.key == key for node in nodes if node.encryption)
            assert not key or (want.encrypt and want.algorithm == "secretbox")
            assert key or not any(node.silent for node in nodes)
    assert passed > 50


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (encryption_file(provider(B, A, names=("key2", "key"))), "2 keys"),
        (encryption_file(provider(A), provider(A, algorithm="aescbc")), "2 keys"),
        (encryption_file(provider(A, names=["key2"])), "not named `key`"),
        (encryption_file({"kms": {"name": "x"}}, provider(A)), "kms"),
        (encryption_file(), "no key"),
        (encryption_file(provider(A[:20])), "20 bytes"),
        ("", "cannot be parsed"),
        (f"resources: [{A}", "cannot be parsed"),
    ],
    ids=range(8),
)
def test_files_that_kubespray_would_damage(text, words):
    with pytest.raises(ValueError, match=words) as error:
        node_keys.parse_encryption(text.encode())
    assert A not in str(error.value)


def test_a_cut_file_gives_the_whole_key_or_an_error():
    content = ("\ufeff" + encryption_file(provider(A)).replace("\n", "\r\n")).encode()
    assert node_keys.parse_encryption(content).key == A
    for length in range(len(content)):
        try:
            assert node_keys.parse_encryption(content[:length]).key == A
        except ValueError as error:
            assert type(error) is ValueError


def probe(folder):
    paths = {name: str(folder / name) for name in ("encryption", "kubeadm", "manifest", "etcd")}
    output = subprocess.check_output(["sh", "-c", node_files.probe_script(paths)], text=True)
    return node_keys.parse_answer("a", paths, "Welcome!\r\n" + output.replace("\n", "\r\n"))


def test_probe(tmp_path):
    folder = tmp_path / "it's $(odd) *"
    assert probe(folder) == Node("a", str(folder / "encryption"))
    key = new_certificate_key()
    (folder / "etcd").mkdir(parents=True)
    (folder / "encryption").write_text(encryption_file(provider(A)))
    (folder / "kubeadm").write_text(f'certificateKey: "{key.upper()}"\n  - name: {node_keys.FLAG}\n    value: "/x"\n')
    node = probe(folder)
    assert (node.encryption.key, node.certificate_key, node.api_server_reads) == (A, key, "/x")
    assert node.existing and node.has_etcd_data
    (folder / "manifest").write_text(f"- kube-apiserver\n# - --{node_keys.FLAG}=/z\n- --{node_keys.FLAG}=/y\n")
    assert probe(folder).api_server_reads == "/y"


@pytest.mark.parametrize("make", [os.mkdir, os.mkfifo, lambda path: os.symlink("gone", path)])
def test_what_is_not_a_file_is_not_absent(tmp_path, make):
    make(tmp_path / "encryption")
    assert probe(tmp_path).fault == f"cannot read {tmp_path}/encryption"


@pytest.mark.skipif(os.getuid() == 0, reason="root can search any folder")
def test_a_closed_folder_is_not_a_new_node(tmp_path):
    (tmp_path / "closed").mkdir(mode=0)
    assert "cannot read" in probe(tmp_path / "closed" / "ssl").fault


def test_kubespray_gets_no_empty_first_host_beside_a_running_cluster():
    member = new("e2", has_etcd_data=True)
    for planes, members, refused in (([new("a"), live("b")], [], "a"), ([live("a")], [new("e1"), member], "e1")):
        with pytest.raises(RefusalError, match=f"{refused} is the first .* replace_control_plane.yml"):
            rules.refuse_empty_first(planes, members)
    rules.refuse_empty_first([new("a"), new("b")], [new("e1"), member])
    rules.refuse_empty_first([dead("a"), live("b"), new("c")], [member, new("e3")])
