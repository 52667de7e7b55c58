"""Reads a selector into a tree.

The tokens are cssselect's. Its grammar is not used, because it refuses what jQuery allows: a leading
combinator, ``:not(a, b)``, ``[a=1]`` and ``:contains(any text)``.
"""

import re
from dataclasses import dataclass

import cssselect
from cssselect.parser import Token, parse_series, tokenize, unescape_ident

from serrano_scrapy.dom.names import tree_name
from serrano_scrapy.errors import odd_characters

MAX_NESTING = 20
MAX_TOKENS = 5000
MAX_COMPOUNDS = 32

ITSELF = ""  # in place of a combinator, where ``::text`` stands alone

_PSEUDO_ELEMENT = re.compile(r"\s?::(?:text|attr\([^()]*\))\s*$", re.IGNORECASE)
_TAKES_SELECTORS = ("not", "has", "is", "where")


class SelectorError(ValueError):
    """A selector is not valid."""


@dataclass(frozen=True)
class Attribute:
    name: str
    operator: str = ""
    value: str = ""
    flag: str = ""


@dataclass(frozen=True)
class Pseudo:
    name: str
    argument: str | Group | None = None


@dataclass(frozen=True)
class Compound:
    """The tests on one element, and the combinator that leads to it."""

    combinator: str
    tag: str
    tests: tuple[Attribute | Pseudo, ...]
    part: str = ""  # the XPath from the element to what ``::text`` or ``::attr()`` asks for


Chain = tuple[Compound, ...]
Group = tuple[Chain, ...]


def parse(source: str) -> Group:
    try:
        tokens = list(tokenize(source))
    except cssselect.SelectorError as error:
        raise SelectorError(str(error).lower()) from None
    if len(tokens) > MAX_TOKENS:
        raise SelectorError(f"over the limit of {MAX_TOKENS} tokens")
    parser = _Parser(source, tokens)
    group = parser.group(0)
    if parser.token.type != "EOF":
        raise parser.expected("a selector")
    return group


def pseudo_element_of(source: str) -> str:
    """The ``::text`` or ``::attr()`` that ends a selector, as written. Empty if there is none."""
    found = _PSEUDO_ELEMENT.search(source)
    return found[0].rstrip() if found else ""


def series(text: str) -> tuple[int, int]:
    """The a and b of ``an+b``."""
    try:
        return parse_series([token for token in tokenize(text) if token.type not in ("S", "EOF")])
    except ValueError, cssselect.SelectorError:
        raise SelectorError(f"expected a number or an+b, not {text!r}") from None


class _Parser:
    def __init__(self, source: str, tokens: list[Token]) -> None:
        self.source, self.tokens, self.at = source, tokens, 0

    @property
    def token(self) -> Token:
        return self.tokens[self.at]

    def take(self) -> str:
        self.at += 1
        return self.tokens[self.at - 1].value or ""

    def accept(self, *delimiters: str) -> str:
        return self.take() if self.token.is_delim(*delimiters) else ""

    def require(self, delimiter: str) -> None:
        if not self.accept(delimiter):
            raise self.expected(repr(delimiter))

    def skip_space(self) -> None:
        while self.token.type == "S":
            self.at += 1

    def expected(self, what: str) -> SelectorError:
        place = "the end" if self.token.type == "EOF" else f"column {self.token.pos + 1}"
        return SelectorError(f"expected {what} at {place}")

    def name(self) -> str:
        """A name. Unlike CSS, jQuery lets it start with a digit."""
        start = self.at
        while (
            self.token.type == "IDENT"
            or self.token.is_delim("-")
            or (self.token.type == "NUMBER" and (self.token.value or "").lstrip("-").isdigit())
        ):
            self.at += 1
        if self.at == start:
            raise self.expected("a name")
        return self.plain("".join(token.value or "" for token in self.tokens[start : self.at]))

    def plain(self, word: str) -> str:
        """CSS takes a curly quote or a no-break space for a letter, so the selector would only match nothing."""
        if odd_characters(word) and odd_characters(self.source):
            raise SelectorError(f"{word!r} would match nothing")
        return word

    def group(self, depth: int) -> Group:
        if depth > MAX_NESTING:
            raise SelectorError(f"nested over the limit of {MAX_NESTING} levels")
        chains = [self.chain(depth)]
        while self.accept(","):
            chains.append(self.chain(depth))
        return tuple(chains)

    def chain(self, depth: int) -> Chain:
        compounds: list[Compound] = []
        self.skip_space()
        while len(compounds) < MAX_COMPOUNDS:
            combinator = self.accept(">", "+", "~") or " "
            self.skip_space()
            compounds.append(self.compound(combinator, depth))
            spaced = self.token.type == "S"
            self.skip_space()
            if self.token.type == "EOF" or self.token.is_delim(",", ")"):
                return tuple(compounds)
            if not spaced and not self.token.is_delim(">", "+", "~"):
                raise self.expected("a combinator")
        raise SelectorError(f"over the limit of {MAX_COMPOUNDS} parts")

    def compound(self, combinator: str, depth: int) -> Compound:
        start = self.at
        tag = tree_name(self.plain(self.take())) if self.token.type == "IDENT" else self.accept("*") or "*"
        tests: list[Attribute | Pseudo] = []
        while True:
            if self.token.type == "HASH":
                tests.append(Attribute("id", "=", self.plain(self.take())))
            elif self.accept("."):
                tests.append(Attribute("class", "~=", self.name()))
            elif self.token.type == "NUMBER" and (self.token.value or "").startswith("."):
                tests.append(Attribute("class", "~=", self.digit_class()))
            elif self.accept("["):
                tests.append(self.attribute())
            elif self.token.is_delim(":") and self.tokens[self.at + 1].is_delim(":"):
                is_bare = self.at == start and combinator == " "
                part = self.pseudo_element(depth)
                return (
                    Compound(ITSELF, tag, (), f"descendant-or-self::*/{part}")
                    if is_bare
                    else Compound(combinator, tag, tuple(tests), part)
                )
            elif self.accept(":"):
                tests.append(self.pseudo(depth))
            elif self.at == start:
                raise self.expected("a selector")
            else:
                return Compound(combinator, tag, tuple(tests))

    def digit_class(self) -> str:
        """The name in ``.2col``, whose start is read as the number .2."""
        self.tokens[self.at] = Token("IDENT", (self.token.value or "")[1:], self.token.pos)
        return self.name()

    def attribute(self) -> Attribute:
        self.skip_space()
        name = tree_name(self.name())
        self.skip_space()
        if self.accept("]"):
            return Attribute(name)
        operator = self.accept("~", "|", "^", "$", "*", "!") + "="
        self.require("=")
        self.skip_space()
        value = self.take() if self.token.type == "STRING" else self.bare_value()
        self.skip_space()
        flag = self.take().lower() if self.token.type == "IDENT" and self.token.value in ("i", "I", "s", "S") else ""
        self.skip_space()
        self.require("]")
        return Attribute(name, operator, value, flag)

    def bare_value(self) -> str:
        start = self.token.pos
        while self.token.type not in ("S", "EOF", "STRING") and not self.token.is_delim("[", "]", "="):
            self.at += 1
        if self.token.pos == start:
            raise self.expected("a value")
        return self.plain(unescape_ident(self.source[start : self.token.pos]))

    def pseudo_element(self, depth: int) -> str:
        self.at += 2
        name = self.name().lower()
        if name not in ("text", "attr"):
            raise SelectorError(f"::{name} is not supported, only ::text and ::attr(name)")
        part = "text()[normalize-space()]"
        if name == "attr":
            self.require("(")
            if not (attribute := self.text_argument().strip()):
                raise self.expected("a name")
            part = f"@*[name()='{tree_name(attribute)}']"
            self.require(")")
        self.skip_space()
        if depth or not (self.token.type == "EOF" or self.token.is_delim(",")):
            raise SelectorError(f"::{name} must end the selector")
        return part

    def pseudo(self, depth: int) -> Pseudo:
        name = self.name().lower()
        if not self.accept("("):
            return Pseudo(name)
        argument = self.group(depth + 1) if name in _TAKES_SELECTORS else self.text_argument()
        self.require(")")
        return Pseudo(name, argument)

    def text_argument(self) -> str:
        start, depth = self.at, 0
        while self.token.type != "EOF" and (depth or not self.token.is_delim(")")):
            depth += self.token.is_delim("(") - self.token.is_delim(")")
            self.at += 1
        words = [token for token in self.tokens[start : self.at] if token.type != "S"]
        if len(words) == 1 and words[0].type == "STRING":
            return words[0].value or ""
        text = unescape_ident(self.source[self.tokens[start].pos : self.token.pos])
        self.plain(text[:1])  # Further in, a curly quote may well be the page's own.
        return text
