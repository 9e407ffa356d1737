import functools
import http.server
import json
import os
import random
import secrets
import signal
import tarfile
import threading

import pytest
import yaml
from ansible_collections.sprayguard.core.plugins.module_utils._bench import config, runner
from ansible_collections.sprayguard.core.plugins.module_utils._bench.evidence import reduce
from ansible_collections.sprayguard.core.plugins.module_utils._kube.processes import Process
from ansible_collections.sprayguard.core.plugins.plugin_utils._compliance import catalog, release
from ansible_collections.sprayguard.core.plugins.plugin_utils._downloads import DownloadError

from tests.support import bench
from tests.support.bench import RECORDED


@pytest.mark.parametrize(
    ("number", "evidence"),
    [
        ("1.2.2", ["--token-auth-file is not set"]),
        ("1.2.7", ["--authorization-mode=Node,RBAC"]),
        ("2.2", ["ETCD_CLIENT_CERT_AUTH=true"]),
        ("4.1.1", ["permissions=600"]),
        ("4.2.1", ["authentication.anonymous.enabled: false"]),
        ("4.3.1", ["metricsBindAddress: 127.0.0.1:10249"]),
    ],
)
def test_evidence_is_the_setting_in_question(number, evidence):
    assert reduce(RECORDED[number])["evidence"] == evidence


@pytest.mark.parametrize("number", ["1.2.2", "1.2.7", "2.2", "2.3", "4.2.1", "4.2.6", "4.3.1"])
def test_what_else_the_scanner_saw_stays_on_the_node(number):
    secret = secrets.token_hex(12)
    noise = f"root 1 etcdctl --user=root:{secret}\nETCD_PASSWORD={secret}\nheader: {secret}\n"
    result = {
        **RECORDED[number],
        "actual_value": f"{noise}{RECORDED[number]['actual_value']}\n{noise}",
        "reason": f'failed to run: "ps", output: {json.dumps(noise)}, error: exit status 1',
    }
    assert secret not in json.dumps(reduce(result))


def test_a_setting_is_found_in_yaml_as_a_parser_finds_it():
    dice = random.Random(7)

    def tree(depth):
        if not depth or dice.random() < 0.3:
            return dice.choice([f"v{dice.randrange(99)}", [f"v{dice.randrange(99)}", "w"]])
        return {key: tree(depth - 1) for key in dice.sample("abc", dice.randint(1, 3))}

    for _ in range(300):
        value = document = {"a": tree(3), "b": tree(3)}
        keys = []
        while isinstance(value, dict):
            keys.append(dice.choice("abc"))
            value = value.get(keys[-1])
        name = ".".join(keys)
        text = yaml.safe_dump(document, indent=dice.choice([2, 4])).replace("\n", dice.choice(["\n", "\r\n"]))
        shown = ", ".join(value) if isinstance(value, list) else value
        result = {**RECORDED["4.2.1"], "actual_value": text, "expected_result": f"'{{.{name}}}' is present"}
        assert reduce(result)["evidence"] == [f"{name}: {shown}" if value else f"{name} is not set"]


def test_a_path_from_a_process_never_reaches_the_scanners_shell():
    def locate(path):
        return config.locate({}, {"kube-proxy": Process("/proc/7/root", {"config": [path]})})

    assert locate("/var/lib/kube-proxy/config.conf")["proxy_config"] == "/proc/7/root/var/lib/kube-proxy/config.conf"
    for path in ("/a;id", "/a b", "/$(id)", "/a\n"):
        with pytest.raises(config.ScanError, match="unquoted"):
            locate(path)


def test_the_folder_goes_when_the_module_is_terminated(tmp_path):
    bench.archive(tmp_path / "a.tgz", f"kill -TERM {os.getpid()}; sleep 600")
    (tmp_path / "work").mkdir()
    before = signal.getsignal(signal.SIGTERM)
    places = [str(tmp_path / "absent"), str(tmp_path / "work")]
    with (
        pytest.raises(SystemExit),
        runner.exit_on_signals(),
        runner.unpacked(tmp_path / "a.tgz", places) as scanner,
    ):
        scanner.run({}, ["node"], 60)
    assert list((tmp_path / "work").iterdir()) == []
    assert signal.getsignal(signal.SIGTERM) == before


def test_a_mirror_is_asked_once_and_its_credentials_are_not_shown(tmp_path):
    checksum = bench.archive(tmp_path / f"{release.VERSION}-arm64.tgz", "")
    asked = []

    class Handler(http.server.SimpleHTTPRequestHandler):
        def log_request(self, *_):
            asked.append(self.path)

    with http.server.HTTPServer(("127.0.0.1", 0), functools.partial(Handler, directory=tmp_path)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"http://me:hidden@127.0.0.1:{server.server_port}/{{version}}-{{arch}}.tgz?sig=hidden"
        for _ in range(2):
            found = release.obtain(tmp_path, "aarch64", url, f"SHA256:{checksum.upper()}", "")
            with pytest.raises(DownloadError, match="404") as error:
                release.obtain(tmp_path, "x86_64", url, checksum, "")
        server.shutdown()
    assert len(asked) == 2
    assert "hidden" not in f"{found} {error.value}"
    assert [control.id for control in catalog.read(found["path"])] == ["4.1.1", "4.1.9"]


def test_a_scanner_must_be_what_it_is_said_to_be(tmp_path):
    path = tmp_path / "a.tgz"
    bench.archive(path, "")
    for machine, checksum, message in [
        ("x86_64", "", "was not run"),
        ("s390x", "", "is pinned"),
        ("x86_64", "md5:1", "64 hex"),
    ]:
        with pytest.raises(DownloadError, match=message):
            release.obtain(tmp_path, machine, str(path), checksum, "")


def test_an_own_binary_comes_with_its_checks(tmp_path, monkeypatch):
    monkeypatch.setattr(release, "PACKAGED_CFG", tmp_path / "absent")
    bench.archive(tmp_path / "a.tgz", "")
    with tarfile.open(tmp_path / "a.tgz") as tar:
        tar.extractall(tmp_path / "own")
        tar.extract("kube-bench", tmp_path / "bare")
    assert len(catalog.read(release.obtain(tmp_path, "x86_64", "", "", f"{tmp_path}/own/kube-bench")["path"])) == 2
    for name, checksum, message in [
        ("bare", "", "no cfg/cis-1.12"),
        ("own", "0" * 64, "was not run"),
        ("none", "", "no file"),
    ]:
        with pytest.raises(DownloadError, match=message):
            release.obtain(tmp_path, "x86_64", "", checksum, f"{tmp_path}/{name}/kube-bench")


@pytest.mark.parametrize(
    "changes",
    [
        {"actual_value": "/bin/sh: 3: [[: not found\npermissions=600"},
        {"actual_value": "stat: cannot statx 'x': No such file or directory"},
        {"reason": 'failed to run: "x", output: "permissions=600", error: exit status 1'},
    ],
)
def test_a_scanners_error_is_never_evidence(changes):
    result = reduce({**RECORDED["4.1.1"], **changes})
    assert (result["evidence"], "the scanner's command failed" in result["error"]) == ([], True)


def test_an_unread_environment_is_no_evidence_that_a_setting_is_absent():
    result = reduce({**RECORDED["2.3"], "actual_value": "cat: '/proc/7'$'\\n''8/environ': No such file or directory"})
    assert result["evidence"] == []
    assert "exactly one process" in result["error"]
