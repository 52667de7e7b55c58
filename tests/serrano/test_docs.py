"""The reference lists what the tables hold, and its examples are true."""

import json
import re

import pytest

from serrano_scrapy.serrano import command_table, scrape
from serrano_scrapy.serrano.members import METHODS, PROPERTIES
from tests.serrano.support import HERE, same

TEXT = (HERE.parents[1] / "docs/serrano.md").read_text(encoding="utf-8")


def blocks(language):
    return re.findall(rf"```{language}\n(.*?)```", TEXT, re.DOTALL)


[HTML] = blocks("html")
EXAMPLES = re.findall(r"`([^`\n]+)` → `([^`\n]+)`", TEXT) + [block.split("// gives") for block in blocks("jsonc")]


@pytest.mark.parametrize(("unit", "expected"), EXAMPLES)
def test_example(unit, expected, caplog):
    assert same(scrape(json.loads(unit), HTML, "https://seeds.example/"), json.loads(expected))
    assert not caplog.text


def test_python_examples():
    exec("\n".join(blocks("python")), {"html": HTML})


def test_every_command_has_its_row():
    for name, each in command_table().items():
        maps = "yes" if each.maps else "if piped" if each.piped else ""
        assert f"| `{name}` | {each.usage} | {maps} | {each.summary} | `" in TEXT


def test_every_member_is_listed():
    for kind in METHODS | PROPERTIES:
        methods, properties = (" ".join(f"`{name}`" for name in table.get(kind, ())) for table in (METHODS, PROPERTIES))
        assert f"| {kind} | {methods} | {properties} |" in TEXT
