import os
import threading
import time

import pytest
from ansible.parsing.dataloader import DataLoader
from ansible_collections.sprayguard.core.plugins.plugin_utils._keys import key_cache, secret_choice, secret_source
from ansible_collections.sprayguard.core.plugins.plugin_utils._verdict import RefusalError, Verdict

from tests.support.keyed_nodes import CERT, TOKEN, new_certificate_key, new_token

KEY, OTHER = new_certificate_key(), new_certificate_key()


class Resolver:
    def __init__(self, folder):
        self.folder = folder
        self.verdict = Verdict()

    def file(self, name=CERT, content=None):
        path = self.folder / f"{name}.creds"
        if content is not None:
            self.folder.mkdir(exist_ok=True)
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def choose(self, name=CERT, live="", is_extra=False, is_partial_run=True, **variables):
        variables["credentials_dir"] = str(self.folder)
        configured = secret_source.evaluate(name, variables, DataLoader(), is_extra=is_extra)
        if name == CERT:
            return secret_choice.choose_certificate_key(configured, live, self.verdict, is_partial_run=is_partial_run)
        return secret_choice.choose_encryption_key(configured, live, self.verdict, (16, 24, 32))

    def __call__(self, *args, **kwargs):
        choice = self.choose(*args, **kwargs)
        secret_choice.save(choice, self.verdict)
        return choice.key


@pytest.fixture
def resolve(tmp_path):
    return Resolver(tmp_path / "my credentials")


def test_choosing_writes_nothing_and_saving_writes_stock_format(resolve):
    resolve.choose()
    assert not resolve.folder.exists()
    key = resolve()
    assert resolve.file().read_text().lower() == key + "\n"
    assert [path.stat().st_mode & 0o777 for path in (resolve.folder, *resolve.folder.iterdir())] == [0o700, 0o600]
    assert resolve() == key


@pytest.mark.parametrize("encoding", ["ascii", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("form", ["{}", "{}\r\n", " {} \n\n"])
def test_stored_keys_as_editors_save_them(resolve, form, encoding):
    token = "Ab" + new_token()[2:]
    for name, text, expected in ((CERT, KEY.upper(), KEY), (TOKEN, token, token)):
        path = resolve.file(name, form.format(text).encode(encoding))
        assert resolve(name) == expected
        assert path.read_bytes().rstrip().decode() == text  # as the password lookup reads it
        assert path.stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize(
    ("name", "text"), [(CERT, ""), (CERT, KEY[:63]), (CERT, "x" * 64), (TOKEN, "\n"), (TOKEN, KEY[:16])], ids=range(5)
)
def test_a_damaged_file_is_never_used(resolve, name, text):
    path = resolve.file(name, text)
    with pytest.raises(RefusalError, match=str(path)):
        resolve(name)
    assert path.read_text() == text
    live = OTHER if name == CERT else OTHER[:32]
    assert resolve(name, live) == live
    assert str(path) in resolve.verdict.warnings[0]
    assert path.read_text() == live + "\n"


def test_a_stale_file_is_kept(resolve):
    resolve.file(CERT, KEY)
    assert resolve(live=OTHER) == OTHER
    assert sorted(path.read_text() for path in resolve.folder.glob("*.creds")) == sorted([KEY, OTHER + "\n"])
    assert not any(KEY in text or OTHER in text for text in resolve.verdict.warnings)


def test_the_slower_of_two_runs_takes_the_other_one_s_key(resolve):
    slower = resolve.choose()
    first = resolve()
    assert slower.key != first
    secret_choice.save(slower, resolve.verdict)
    assert slower.key == first == resolve()


@pytest.mark.parametrize("age", [3600, -3600])
def test_a_stale_lock_goes(resolve, monkeypatch, age):
    monkeypatch.setattr(key_cache, "STALE_AFTER", 0.2)
    lock = key_cache.lookup_lock(resolve.file(CERT, KEY))
    lock.touch()
    os.utime(lock, (time.time() - age,) * 2)
    assert resolve() == KEY
    assert not lock.exists()


def test_a_live_lock_is_waited_for(resolve):
    lock = key_cache.lookup_lock(resolve.file(CERT, ""))
    lock.touch()
    stock = threading.Timer(0.3, lambda: (resolve.file(CERT, KEY), lock.unlink()))
    stock.start()
    assert resolve() == KEY
    stock.join()


def test_a_literal_is_never_written_and_loses_to_the_live_key(resolve):
    assert resolve(**{CERT: KEY.upper() + "\n"}) == KEY
    assert resolve(live=OTHER, **{CERT: KEY}) == OTHER
    assert "not the cluster's key" in resolve.verdict.warnings[0]
    assert not resolve.folder.exists()


def test_a_lookup_of_the_operator_s_own(resolve, tmp_path):
    inner = f"{{{{ query('password', '{tmp_path}/own', length=24) | first }}}}"
    key = resolve(TOKEN, **{TOKEN: "{{ inner }}", "inner": inner})
    assert len(key) == 24
    assert (tmp_path / "own").read_text() == key + "\n"


def test_the_seed_of_a_derived_key_is_not_overwritten(resolve, tmp_path):
    derived = {CERT: f"{{{{ lookup('password', '{tmp_path}/seed') | hash('sha256') }}}}"}
    key = resolve(**derived)
    assert resolve(live=OTHER, **derived) == OTHER
    assert resolve(**derived) == key


@pytest.mark.parametrize(
    "value", [secret_source.DEFAULTS[CERT], "{{ inner }}", "{{ 999999999999 | random | hash('sha256') }}"]
)
def test_a_changing_extra_variable_is_unpinnable(resolve, value):
    with pytest.raises(RefusalError, match="unpinnable"):
        resolve(is_extra=True, inner="{{ lookup('env', 'HOME') }}", **{CERT: value})


def test_extra_variables_and_live_keys(resolve):
    assert resolve(live=KEY, is_extra=True, **{CERT: KEY.upper()}) == KEY.upper()
    assert resolve(live=KEY, is_extra=True, is_partial_run=False, **{CERT: OTHER}) == OTHER
    for name, size in ((CERT, 64), (TOKEN, 32)):
        with pytest.raises(RefusalError, match="passed with -e"):
            resolve(name, live=KEY[:size], is_extra=True, **{name: OTHER[:size]})


def test_an_error_gives_its_cause_but_not_the_key(resolve):
    with pytest.raises(RefusalError, match="could not be evaluated") as error:
        resolve(**{CERT: f"{{{{ '{KEY}' | }}}}"})
    assert KEY not in str(error.value)
