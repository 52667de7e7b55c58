import pytest
from jsonschema import Draft7Validator

from serrano_scrapy.serrano import json_schema
from tests.serrano.support import CASES

VALIDATOR = Draft7Validator(json_schema())
UNIT = {"result": ["=a"]}
# Faults that only the compiler can see.
BEYOND_SCHEMA = {"selector", "selector of a method", "xpath", "required", "depth", "piped directives"}
BEYOND_SCHEMA |= {"a space before a selector", "a space before a command"}


def test_it_is_a_schema():
    Draft7Validator.check_schema(json_schema())


@pytest.mark.parametrize("name", [name for name in CASES if name.startswith(("refusals", "directives", "units"))])
def test_it_agrees_with_the_compiler(name):
    topic, _, title = name.partition(": ")
    unit = CASES[name]["unit"]
    is_valid = VALIDATOR.is_valid(unit if isinstance(unit, dict) else {"result": unit})
    assert is_valid == (topic != "refusals" or title in BEYOND_SCHEMA)


@pytest.mark.parametrize(
    ("wrapper", "expected"),
    [
        ({"$schema": "x", **UNIT}, True),
        ({"scraping": {"a": UNIT}, "actions": {"go": ["$a"]}}, True),
        ({"actions": ["$a"]}, True),
        ([{"domain": "*", "path": "/", "rules": {"scraping": UNIT}}], True),
        ({"domain": "*", "rules": {}}, False),
        ({"domain": "*", "path": "/", "regexp": "a", "rules": {"scraping": UNIT}}, False),
        ({"scraping": {"a": {}}}, False),
        ([UNIT], False),
    ],
)
def test_kinds_of_file(wrapper, expected):
    assert VALIDATOR.is_valid(wrapper) is expected


def test_own_commands_are_in_it():
    validator = Draft7Validator(json_schema({"mine": lambda a: a}))
    assert validator.is_valid({"result": ["!mine", 1]})
    assert not validator.is_valid({"result": ["!mine"]})
