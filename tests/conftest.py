from contextlib import ExitStack

import pytest

pytest.register_assert_rewrite("tests.support")

from tests.support.project import Project  # noqa: E402
from tests.support.server import Site  # noqa: E402


@pytest.fixture
def site():
    with ExitStack() as sites:
        yield lambda *arguments, **options: sites.enter_context(Site(*arguments, **options))


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)
