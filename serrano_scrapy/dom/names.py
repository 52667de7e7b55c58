"""How names and text that XML forbids are held in an lxml tree. dump.js follows the same rules."""

import re
from functools import lru_cache

_LETTERS = "a-z_\u00c0-\u00d6\u00d8-\u00f6\u00f8-\u02ff\u0370-\u037d\u037f-\u1fff\u3001-\ud7ff"
_ODD = re.compile(f"^[^{_LETTERS}]|[^{_LETTERS}0-9.-]|_(?=x[0-9a-f])|^x(?=mlns$)")
_ESCAPE = re.compile("_x([0-9a-f]{1,5}|10[0-9a-f]{4})_")
_FORBIDDEN = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_LOOSE_HYPHEN = re.compile(r"-(?=-|\Z)")
_HYPHEN = "\ufdd0"  # A noncharacter: Unicode reserves it for a program's own use.


@lru_cache(maxsize=4096)
def tree_name(name: str) -> str:
    """The name of an element or attribute in the tree: ``o:P`` is ``o_x3a_p``."""
    return _ODD.sub(lambda odd: f"_x{ord(odd[0]):x}_", name.lower())


def written_name(name: str) -> str:
    """Undoes `tree_name`, apart from the letter case."""
    return _ESCAPE.sub(lambda code: chr(int(code[1], 16)), name) if "_x" in name else name


def storable(text: str) -> str:
    """`text` as lxml lets Python store it. A parsed tree may hold control characters, but none can be assigned."""
    return _FORBIDDEN.sub(lambda odd: " " if odd[0].isspace() else "\ufffd", text)


def tree_comment(text: str) -> str:
    """A comment's text in the tree, where it cannot hold ``--`` or end in ``-``."""
    return _LOOSE_HYPHEN.sub(_HYPHEN, _FORBIDDEN.sub("\ufffd", text))


def written_comment(text: str | None) -> str:
    """Undoes `tree_comment`."""
    return (text or "").replace(_HYPHEN, "-")
