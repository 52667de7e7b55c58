import pytest

from tests.frameworks.bundle import bundled


@pytest.fixture(scope="session")
def bundles():
    return bundled()
