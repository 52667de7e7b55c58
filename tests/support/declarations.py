"""Writes the page script's messages.d.ts from browser/messages.py."""

from pathlib import Path
from types import NoneType
from typing import Any, TypeAliasType, Union, get_args, get_origin, get_type_hints, is_typeddict

from serrano_scrapy.browser import messages

FILE = Path(messages.__file__).with_name("page") / "messages.d.ts"
HEADING = "// Made from browser/messages.py, which explains each field, by `python -m tests.support.declarations`.\n"
SCALARS = {str: "string", int: "number", float: "number", bool: "boolean", NoneType: "null", Any: "any"}


def declarations():
    found = [each for each in vars(messages).values() if is_typeddict(each)]

    def spell(hint):
        origin, parts = get_origin(hint), [spell(each) for each in get_args(hint)]
        if isinstance(hint, TypeAliasType):
            return spell(hint.__value__)
        if is_typeddict(hint):
            if hint not in found:
                found.append(hint)
            return hint.__name__
        if origin is Union:
            return " | ".join(dict.fromkeys(parts))
        if origin is tuple:
            return f"[{', '.join(parts)}]"
        return f"{ {list: 'Array', dict: 'Record'}[origin] }<{', '.join(parts)}>" if origin else SCALARS[hint]

    blocks = [HEADING]
    for message in found:
        fields = (
            f"  {name}{'?' if name in message.__optional_keys__ else ''}: {spell(hint)};\n"
            for name, hint in get_type_hints(message).items()
        )
        blocks.append(f"export interface {message.__name__} {{\n{''.join(fields)}}}\n")
    return "\n".join(blocks)


if __name__ == "__main__":
    FILE.write_text(declarations())
