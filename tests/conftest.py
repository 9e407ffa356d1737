import tempfile
from pathlib import Path

import pytest

from tests.support import network
from tests.support.apiserver import ApiServer
from tests.support.controller import Controller
from tests.support.etcd_cluster import EtcdCluster
from tests.support.paths import KUBESPRAY


def pytest_configure(config):
    is_worker = hasattr(config, "workerinput")
    if not is_worker and not network.isolate():
        print("NOTICE: this system gives no network namespace; the tests use its own loopback.")


def pytest_make_parametrize_id(val, argname):
    """Keys are made at run time, and parallel workers must agree on the tests' names."""
    return argname if isinstance(val, str | bytes) and len(val) >= 32 else None


def pytest_runtest_setup(item):
    if item.get_closest_marker("kubespray") and not (KUBESPRAY / "galaxy.yml").exists():
        pytest.skip("NO KUBESPRAY: set KUBESPRAY_SOURCE and run `make setup`")


@pytest.fixture
def controller():
    """Not below `tmp_path`: Mitogen hangs if the path of its socket, in TMPDIR, is longer than 107 bytes."""
    with tempfile.TemporaryDirectory(prefix="sprayguard-", ignore_cleanup_errors=True) as folder:
        yield Controller(Path(folder))


@pytest.fixture(scope="session")
def api(tmp_path_factory):
    """One server for many tests. A test that would disturb the others starts its own."""
    with ApiServer(tmp_path_factory.mktemp("api")) as server:
        yield server


@pytest.fixture(scope="session")
def lone_etcd(tmp_path_factory):
    """One member, for tests that only read it."""
    with EtcdCluster(tmp_path_factory.mktemp("etcd") / "ssl", ["member"]) as cluster:
        yield cluster
