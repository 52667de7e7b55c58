"""Which files a script may read."""

import pytest
from scrapy.settings import Settings

from serrano_scrapy.errors import ScriptError
from serrano_scrapy.project.files import read_script


@pytest.fixture
def first_row(tmp_path):
    for name in "own/a.txt", "own/.env", "given/a.txt", "other.txt":
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(name)
    (tmp_path / "own/link.txt").symlink_to(tmp_path / "other.txt")
    arguments = {"folder": tmp_path / "given", "path": tmp_path / "other.txt", "stem": "a", "nothing": ""}

    def read(file):
        steps = f"<VAR name='text' css='p'/><FOREACH file='{file}'><BODEDLET code='save'/></FOREACH>"
        text = f"<BODED><INIT service='A'/><SERVICE name='A'>{steps}</SERVICE></BODED>"
        [(_, rows)] = read_script(tmp_path / "own/s.xml", Settings(), arguments, text)[0].files
        return next(rows.part(range(1)))[0]

    return read


@pytest.mark.parametrize(
    ("file", "found"),
    [
        ("a.txt", "own/a.txt"),
        ("{{stem}}.txt", "own/a.txt"),
        ("{{path}}", "other.txt"),
        ("{{folder}}/a.txt", "given/a.txt"),
    ],
)
def test_its_own_and_those_that_the_user_names(first_row, file, found):
    assert first_row(file) == found


@pytest.mark.parametrize("file", ["../other.txt", "link.txt", ".env", "{{folder}}/../other.txt", "{{nothing}}{{path}}"])
def test_no_other(first_row, file):
    with pytest.raises(ScriptError, match="hidden or outside"):
        first_row(file)


def test_none_that_a_page_names(first_row):
    with pytest.raises(ScriptError, match="never from a page"):
        first_row("{{text}}.txt")
