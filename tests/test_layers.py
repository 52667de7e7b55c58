"""Imports run down the table in docs/architecture.md."""

import ast
import re
from pathlib import Path

import pytest

REPOSITORY = Path(__file__).parents[1]
PACKAGE = REPOSITORY / "serrano_scrapy"
TOP_LEVEL = "top level"
FRAMEWORKS = {"scrapy", "scrapy_playwright", "playwright", "twisted"}


def read_rows():
    """The row of each folder and module that the table names, from 0 at the top."""
    section = (REPOSITORY / "docs/architecture.md").read_text(encoding="utf-8").partition("## Folders")[2]
    cells = re.findall(r"^\| (.+?) \|", section.partition("\n## ")[0], re.MULTILINE)[2:]
    return {re.sub(r"`|/|\.py", "", name): row for row, cell in enumerate(cells) for name in cell.split(", ")}


ROWS = read_rows()
# The package's own __init__ only hands on the public names, from every row.
PARTS = sorted(
    {path.relative_to(PACKAGE).parts[0].removesuffix(".py") for path in PACKAGE.rglob("*.py")} - {"__init__"}
)


def row_of(part):
    assert part in ROWS or (PACKAGE / f"{part}.py").exists(), f"the table has no row for {part}"
    return ROWS.get(part, ROWS[TOP_LEVEL])


def imports_of(part):
    """Places and dotted names, with those inside functions and those for type checking."""
    for path in [*PACKAGE.glob(f"{part}.py"), *PACKAGE.glob(f"{part}/**/*.py")]:
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import | ast.ImportFrom):
                place = f"{path.relative_to(PACKAGE)}:{node.lineno}"
                assert not getattr(node, "level", 0), f"{place}: a relative import"
                prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
                yield from ((place, prefix + alias.name) for alias in node.names)


@pytest.mark.parametrize("part", PARTS)
def test_nothing_is_imported_from_a_higher_row(part):
    row = row_of(part)
    own = [(place, name) for place, name in imports_of(part) if name.startswith(f"{PACKAGE.name}.")]
    assert [(place, name) for place, name in own if row_of(name.split(".")[1]) < row] == []


@pytest.mark.parametrize("part", [part for part in PARTS if ROWS.get(part, 0) >= ROWS["boded"]])
def test_the_languages_and_all_below_them_know_no_framework(part):
    assert [(place, name) for place, name in imports_of(part) if name.split(".")[0] in FRAMEWORKS] == []
