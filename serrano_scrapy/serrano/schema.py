"""A JSON Schema for wrapper files, made from the tables that the compiler reads.

It is for editors. It cannot check the syntax of a selector or an XPath, or the names in ``required``.
"""

from typing import Any

from serrano_scrapy.serrano.members import METHOD_NAMES
from serrano_scrapy.serrano.own_commands import Overrides, command_table
from serrano_scrapy.serrano.routes import ITEM_KEYS, RULES_KEYS
from serrano_scrapy.serrano.signature import Command, Commands, Parameter
from serrano_scrapy.serrano.unit_reader import DEFAULT_MILLIS, NESTED_KEYS, UNIT_KEYS, WAIT_KEYS

Schema = dict[str, Any]


def _ref(name: str) -> Schema:
    return {"$ref": f"#/definitions/{name}"}


def _text(pattern: str) -> Schema:
    return {"type": "string", "pattern": pattern}


def _array(items: Schema) -> Schema:
    return {"type": "array", "items": items}


def _starts(*heads: Schema) -> Schema:
    return {"type": "array", "minItems": len(heads), "items": list(heads)}


def _named(value: Schema) -> Schema:
    return {"type": "object", "additionalProperties": value}


def _either(test: Schema, then: Schema, otherwise: Schema) -> Schema:
    return {"if": test, "then": then, "else": otherwise}


def _has(*keys: str) -> Schema:
    return {"type": "object", "anyOf": [{"required": [key]} for key in keys]}


def _object(keys: tuple[str, ...], required: list[str], *apart: list[str], **own: Schema) -> Schema:
    return {
        "type": "object",
        "properties": {"$schema": {"type": "string"}} | {key: own.get(key) or _KEYS[key] for key in keys},
        "additionalProperties": False,
        "required": required,
        **({"not": {"anyOf": [{"required": pair} for pair in apart]}} if apart else {}),
    }


_KEYS: dict[str, Schema] = {
    "doc": {"description": "A note. It is ignored."},
    "name": {"type": "string", "description": "The selector to wait for."},
    "millis": {"type": "number", "minimum": 0, "default": DEFAULT_MILLIS, "description": "The limit; 0 is none."},
    "wait": _ref("wait"),
    "waitFor": _ref("wait"),
    "actions": _array(_ref("directive")) | {"description": "Directives that run on the live page."},
    "waitActionsLoop": _array(_either({"type": "object"}, _ref("wait"), _array(_ref("directive")))),
    "each": {"type": "string", "description": "A selector. Each match gives one record."},
    "temp": _named(_ref("directive")) | {"description": "Values to store for getVal."},
    "result": _ref("result"),
    "required": _array({"type": "string"}) | {"description": "Fields that must not be empty."},
    "empty": {
        "type": ["string", "boolean"],
        "description": "The sign of a page that is rightly empty; true allows any.",
    },
    "scraping": _either(_has("result"), _ref("unit"), _named(_ref("unit")) | {"minProperties": 1}),
    "domain": {"type": "string", "description": "A host, which covers its subdomains, or *."},
    "regexp": {"type": "string", "description": "Searched for in the whole URL."},
    "path": {"type": "string", "description": "The URL's whole path."},
    "rules": _ref("rules"),
}


def _argument(parameter: Parameter) -> Schema:
    kinds = {"data": {}, "directive": _ref("directive"), "directives": _array(_ref("directive"))}
    return kinds.get(parameter.kind, _ref("method" if parameter.kind == "method" else "argument"))


def _call(command: Command, piped: bool, skip: int) -> Schema:
    """The arguments of a command that starts at position `skip` of its array."""
    parameters = command.parameters
    schema: Schema = {
        "items": [*[{}] * (skip + 1), *map(_argument, parameters[piped:])],
        "minItems": skip + 1 + command.least - piped,
    }
    if command.most is None:
        return schema | {"additionalItems": _argument(parameters[-1])}
    return schema | {"maxItems": skip + 1 + command.most - piped}


def _commands(table: Commands, skip: int) -> Schema:
    """A command at the start of an array, or a piped one that follows a selector there."""
    forms = {f"!{name}": each for name, each in table.items() if not skip}
    forms |= {f">!{name}": each.piped or each for name, each in table.items()}
    before: list[Schema] = [{}] * skip
    # Editors built on VS Code show enumDescriptions beside each completion.
    names = {"enum": list(forms), "enumDescriptions": [f"({each.usage}) {each.summary}" for each in forms.values()]}
    calls = [
        {"if": _starts(*before, {"const": head}), "then": _call(each, head[0] == ">", skip)}
        for head, each in forms.items()
    ]
    return _starts(*before, names) | {"allOf": calls}


def json_schema(commands: Overrides | Commands | None = None) -> Schema:
    table = command_table(commands)
    selector, command = _text(r"^>?[$~=][\s\S]"), _text(r"^>?![\s\S]")
    loop_and = [["waitActionsLoop", other] for other in ("wait", "waitFor", "actions")]
    named_actions = _either({"type": "object"}, _named(_ref("directive")), _ref("directive"))
    only_actions = _has("actions") | {"not": _has("result")}
    has_each = {"required": ["each"], "properties": {"each": {"type": "string"}}}
    fields_or_each = _either(has_each, _object(NESTED_KEYS, ["result"]), _named(_ref("result")))
    definitions = {
        "looksLikeStep": {
            "anyOf": [_starts(command), _starts(selector) | {"maxItems": 1}, _starts(selector, _text(r"^>[!$~=]."))]
        },
        "step": _either(
            _starts(command),
            _commands(table, 0),
            {"allOf": [_ref("looksLikeStep")], "if": _starts({}, command), "then": _commands(table, 1)},
        ),
        "directive": _either(_starts({"type": "array"}), _array(_ref("step")), _ref("step")),
        "argument": {
            "if": {"anyOf": [_ref("looksLikeStep"), {"type": "array", "contains": _ref("looksLikeStep")}]},
            "then": _ref("directive"),
        },
        "method": _either(
            {"type": "array"}, _ref("directive"), {"anyOf": [{"enum": list(METHOD_NAMES)}, _text(r"\{\{.+\}\}")]}
        ),
        "result": _either({"type": "object"}, fields_or_each, _ref("directive")),
        "wait": _object(WAIT_KEYS, ["name"]),
        "unit": _object(UNIT_KEYS, ["result"], ["wait", "waitFor"], *loop_and),
        "rules": _object(RULES_KEYS, [], actions=named_actions) | _has("scraping", "actions"),
        "item": _object(ITEM_KEYS, ["domain", "rules"], ["regexp", "path"]),
    }
    unit_or_rules = _either({"anyOf": [_has("scraping"), only_actions]}, _ref("rules"), _ref("unit"))
    return {
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "Serrano wrapper",
        **_either(
            {"type": "array"}, _array(_ref("item")), _either(_has("domain", "rules"), _ref("item"), unit_or_rules)
        ),
        "definitions": definitions,
    }
