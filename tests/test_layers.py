"""Imports run down the table in docs/architecture.md, and never in a circle."""

import ast
import re
from collections import Counter
from graphlib import TopologicalSorter
from pathlib import Path

import pytest

REPOSITORY = Path(__file__).parents[1]
PACKAGE = REPOSITORY / "serrano_scrapy"
FRAMEWORKS = {"scrapy", "scrapy_playwright", "playwright", "twisted"}


def read_rows():
    """The row of each folder and module that the table names, from 0 at the top."""
    section = (REPOSITORY / "docs/architecture.md").read_text(encoding="utf-8").partition("## Folders")[2]
    cells = re.findall(r"^\| (.+?) \|", section.partition("\n## ")[0], re.MULTILINE)[2:]
    return {re.sub(r"`|/|\.py", "", name): row for row, cell in enumerate(cells) for name in cell.split(", ")}


def module_name(path):
    return ".".join(path.relative_to(REPOSITORY).with_suffix("").parts).removesuffix(".__init__")


# The package's own __init__ only hands on the public names, from every row.
TREES = {
    module_name(path): ast.parse(path.read_bytes()) for path in PACKAGE.rglob("*.py") if path != PACKAGE / "__init__.py"
}
ROWS = read_rows()


def part_of(module):
    return module.split(".")[1]


def imports_of(module):
    """The modules that it imports, with those inside functions and those for type checking."""
    for node in ast.walk(TREES[module]):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, f"{module}:{node.lineno}: a relative import"
            names = (f"{node.module}.{alias.name}" for alias in node.names)
            yield from (name if name in TREES else node.module for name in names)


def own_imports_of(module):
    return {name for name in imports_of(module) if name.partition(".")[0] == PACKAGE.name}


def test_the_table_names_every_folder():
    assert set(ROWS) == set(map(part_of, TREES))


@pytest.mark.parametrize("part", ROWS)
def test_a_folder_imports_only_from_lower_rows(part):
    found = [(module, name) for module in TREES if part_of(module) == part for name in own_imports_of(module)]
    assert [
        (module, name) for module, name in found if part_of(name) != part and ROWS[part_of(name)] <= ROWS[part]
    ] == []


def test_no_modules_import_each_other():
    order = TopologicalSorter({module: own_imports_of(module) for module in TREES}).static_order()
    assert set(order) == set(TREES)


def test_the_languages_and_all_below_them_know_no_framework():
    low = [module for module in TREES if ROWS[part_of(module)] >= ROWS["boded"]]
    assert [(module, name) for module in low for name in imports_of(module) if name.split(".")[0] in FRAMEWORKS] == []


def test_no_name_means_two_classes():
    classes = Counter(node.name for tree in TREES.values() for node in tree.body if isinstance(node, ast.ClassDef))
    del classes["Command"]  # Scrapy asks for this name in each command's module
    assert [name for name, count in classes.items() if count > 1 and not name.startswith("_")] == []
