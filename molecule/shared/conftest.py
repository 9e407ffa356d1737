"""Fixtures for tests of a deployed cluster. They run as its controller: `lab/run pytest molecule/shared/tests`."""

import pytest

from tests.support.cluster import Cluster


@pytest.fixture(scope="session")
def cluster():
    return Cluster()
