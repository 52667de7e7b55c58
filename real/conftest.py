"""Lends the tests' fixtures."""

from tests.conftest import background, project, site  # noqa: F401
from tests.playground.conftest import browser, play, start  # noqa: F401
