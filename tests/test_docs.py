"""The examples in the docs and in the example project do what they say."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from serrano_scrapy.crawl.folder import FolderServer
from tests.support.project import REPOSITORY, Result
from tests.support.shop import shop

BLOCK = re.compile(r'^```(\w+)(?: title="(.*?)")?\n(.*?)^```', re.DOTALL | re.MULTILINE)


def examples(page):
    """Each command, with the files that were shown before it and the items that are shown after."""
    blocks, files = BLOCK.findall((REPOSITORY / "docs" / page).read_text()), {}
    for (kind, title, text), (next_kind, _, next_text) in zip(blocks, [*blocks[1:], ("", "", "")], strict=True):
        if title:
            files[title] = text
        elif kind == "sh":
            items = list(map(json.loads, next_text.splitlines())) if next_kind == "jsonl" else []
            yield pytest.param(dict(files), text, items, id=list(files)[-1])


@pytest.mark.parametrize(
    ("files", "command", "items"), [*examples("cookbook.md"), *examples("tutorial.md"), *examples("api.md")]
)
def test_an_example(project, site, files, command, items):
    served = site(shop(files.get("list.html")))

    def here(text):
        return text.replace("https://shop.example", served.url).replace("shop.example", "127.0.0.1")

    for name, text in files.items():
        project.write(name, here(text))
    if re.fullmatch(r"scrapy [\w .:/=-]*\n", command):  # it needs no shell
        project.scrapy(*here(command).split()[1:]).expect(items)
        return
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    done = subprocess.run(
        here(command), shell=True, cwd=project.root, env=environment, capture_output=True, text=True, timeout=90
    )
    Result(done.returncode, done.stderr, project.items()).expect(items)


def test_the_readme_shows_the_demos_script():
    assert (REPOSITORY / "wrappers/bib.xml").read_text() in (REPOSITORY / "README.md").read_text()


def test_the_readmes_data_frame():
    [code] = [text for kind, _, text in BLOCK.findall((REPOSITORY / "README.md").read_text()) if "pandas" in text]
    command = [sys.executable, "-c", code + "print(*papers.columns, len(papers) > 5)"]
    done = subprocess.run(command, cwd=REPOSITORY, capture_output=True, text=True, timeout=90)
    assert done.stdout == "Category Topic Title Venue Year True\n", done.stderr


def test_every_setting_is_documented():
    source = "".join(path.read_text() for path in (REPOSITORY / "serrano_scrapy").rglob("*.py"))
    names = set(re.findall(r'"((?:BODED|SERRANO)_(?!ARG_|PROJECT_)[A-Z_]+)"', source))
    assert names == set(re.findall(r"`((?:BODED|SERRANO)_[A-Z_]+)`", (REPOSITORY / "docs/settings.md").read_text()))


def test_the_example_project(project):
    project.root.joinpath("scrapy.cfg").write_text((REPOSITORY / "scrapy.cfg").read_text())
    project.root.joinpath("spiders").symlink_to(REPOSITORY / "spiders")
    settings = {"SERRANO_WRAPPERS_DIR": REPOSITORY / "wrappers"}
    papers = project.crawl("bib-clean", settings=settings).items
    assert len(papers) > 5
    assert all(paper["topic"] == "Query processing" and paper["year"] > 1990 for paper in papers)
    server = FolderServer(REPOSITORY / "wrappers", stable=False)
    try:
        result = project.crawl("topics", settings=settings, site=server.url)
    finally:
        server.close()
    result.expect([{"topic": name} for name in ("Query processing", "Indexing", "Transactions")])
