"""Each reader of a stored record, on files that are damaged or oversized."""

import json
import os
import random
import subprocess
import sys
import tracemalloc

import pytest
from ansible_collections.sprayguard.core.plugins.module_utils._approver import approver
from ansible_collections.sprayguard.core.plugins.module_utils._host.errors import NodeError
from ansible_collections.sprayguard.core.plugins.module_utils._rollout.journal import Journal
from ansible_collections.sprayguard.core.plugins.module_utils._scrub import record as scrub_record
from ansible_collections.sprayguard.core.plugins.plugin_utils._cluster import node_files
from ansible_collections.sprayguard.core.plugins.plugin_utils._cluster.survey import Survey
from ansible_collections.sprayguard.core.plugins.plugin_utils._compliance import waivers
from ansible_collections.sprayguard.core.plugins.plugin_utils._keys import key_cache
from ansible_collections.sprayguard.core.plugins.plugin_utils._verdict import RefusalError

DAMAGE = {
    "huge": lambda path: (path.touch(), os.truncate(path, 8 << 30)),
    "nested": lambda path: path.write_text("[" * 100_000),
    "binary": lambda path: path.write_bytes(random.Random(1).randbytes(999)),
    "empty": lambda path: path.touch(),
    "a list": lambda path: path.write_text("[1]"),
    "no fields": lambda path: path.write_text('{"version": 1}'),
    "a pipe": os.mkfifo,
}


def surveyed(path):
    paths = {"record": str(path)}
    files, _ = node_files.read_answer(paths, subprocess.getoutput(node_files.probe_script(paths)))
    return Survey("cp1", paths=paths, files={"record": files["record"].decode("latin-1")}).record(
        "record", 1, stage=int
    )


def approved(path):
    sys.argv[1:], before = [str(path)], sys.argv[1:]
    try:
        assert approver.main() == 1
    finally:
        sys.argv[1:] = before


@pytest.mark.parametrize("damage", DAMAGE)
def test_each_reader_names_the_file_in_little_memory(tmp_path, capsys, damage):
    path = tmp_path / scrub_record.NAME
    DAMAGE[damage](path)
    tracemalloc.start()
    for read in (lambda: Journal(str(path)), lambda: scrub_record.load(str(tmp_path)), lambda: surveyed(path)):
        with pytest.raises((NodeError, scrub_record.RecordError, RefusalError, ValueError)) as raised:
            read()
        assert f"{path} is damaged" in str(raised.value) or f"cannot read {path}" in str(raised.value)
    approved(path)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (peak < 20 << 20, f"{path} is damaged" in capsys.readouterr().err) == (True, True)


def test_a_record_saved_with_a_bom_and_crlf_is_read(tmp_path):
    text = json.dumps({"version": 1, "kept": ["abcdef"], "joined": {}, "minted": {}}, indent=1)
    (tmp_path / scrub_record.NAME).write_text(text, encoding="utf-8-sig", newline="\r\n")
    assert scrub_record.load(str(tmp_path)).kept == {"abcdef"}


def test_an_oversized_key_file_and_too_many_waivers(tmp_path):
    DAMAGE["huge"](tmp_path / "key.creds")
    with pytest.raises(OSError, match="over the limit of 4 MB"):
        key_cache.read(tmp_path / "key.creds")
    waiver = {"id": "1.2.5", "reason": "x"}
    assert len(waivers.for_host([waiver] * waivers.MOST, "cp1", ["cp1"])) == waivers.MOST
    for entries in ([waiver] * (waivers.MOST + 1), [{**waiver, "reason": "x" * (waivers.LONGEST_REASON + 1)}]):
        with pytest.raises(waivers.WaiverError, match="over the limit"):
            waivers.for_host(entries, "cp1", ["cp1"])
