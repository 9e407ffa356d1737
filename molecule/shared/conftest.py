"""Fixtures for tests of a deployed cluster. They run as its controller: `lab/run pytest molecule/shared/tests`."""

import pytest

from tests.support.cluster import Cluster
from tests.support.day_two import DayTwo


def pytest_collection_modifyitems(items):
    """Molecule sorts the files by name. The day-two jobs replace the keys that the other tests seek."""
    items.sort(key=lambda item: item.path.parent.name == "day_two")


@pytest.fixture(scope="session")
def cluster():
    return Cluster()


@pytest.fixture(scope="session")
def host_etcd(cluster):
    if cluster.is_stacked:
        pytest.skip("etcd runs in pods")


@pytest.fixture(scope="module")
def jobs(cluster, tmp_path_factory):
    return DayTwo(cluster, tmp_path_factory.mktemp("operator"))
