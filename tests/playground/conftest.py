import re
import shutil

import pytest
from playwright.sync_api import sync_playwright

from serrano_scrapy.browser.launch import ON_PATH
from tests.playground.user import User
from tests.support.processes import wait_until
from tests.support.project import REPOSITORY


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=next(filter(None, map(shutil.which, ON_PATH)), None))
        yield browser
        browser.close()


@pytest.fixture
def demo(project):
    return shutil.copytree(REPOSITORY / "wrappers/bib", project.root / "wrappers/bib")


@pytest.fixture
def start(project, background):
    """Starts a playground. Gives its process and its address."""

    def start(url, *words):
        log = project.root / f"output-{len(list(project.root.glob('output-*.log')))}.log"
        process = background("wrappers", "play", url, "--no-open", *words)
        wait_until(lambda: "Ctrl-C" in log.read_text() or process.poll() is not None)
        assert process.poll() is None, log.read_text()
        return process, re.search(r"http://\S+", log.read_text())[0]

    yield start
    assert not [log.read_text() for log in project.root.glob("output-*.log") if "Traceback" in log.read_text()]


@pytest.fixture
def play(start, browser):
    page = browser.new_page(viewport={"width": 1440, "height": 860}, reduced_motion="reduce")
    page.set_default_timeout(60_000)
    errors = []
    page.on("pageerror", lambda error: errors.append(error))
    page.on(
        "console",
        lambda message: message.type == "error" and "status of 40" not in message.text and errors.append(message.text),
    )
    yield lambda *words: User(page, *start(*words))
    page.close()
    assert not errors
