import os
from contextlib import ExitStack
from signal import SIG_DFL, SIGINT, signal

import pytest

# Scrapy's cookie middleware would fetch the public suffix list. The tests stay on loopback.
os.environ["TLDEXTRACT_PUBLIC_SUFFIX_LIST_URLS"] = ""
pytest.register_assert_rewrite("tests.support")

from tests.support.processes import descendants, kill  # noqa: E402
from tests.support.project import Project  # noqa: E402
from tests.support.server import Site  # noqa: E402


@pytest.fixture
def site():
    with ExitStack() as sites:
        yield lambda *arguments, **options: sites.enter_context(Site(*arguments, **options))


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)


@pytest.fixture
def background(project):
    """Starts `scrapy` with its output in a file, and ends what is left of it after the test."""
    started = []

    def start(*words):
        with (project.root / f"output-{len(started)}.log").open("w") as log:
            started.append(project.start(*words, stdout=log, preexec_fn=lambda: signal(SIGINT, SIG_DFL)))
        return started[-1]

    yield start
    for process in started:
        kill([*descendants(process), process])
        process.wait()
