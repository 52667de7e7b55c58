"""Which of a crawl's values are secrets."""

import re
from collections.abc import Mapping
from urllib.parse import unquote

from serrano_scrapy.state.spellings import Mask, forms

MIN_PART = 4  # shorter values turn up everywhere by chance
SECRET_NAME = re.compile(
    r"pass(?:word|wd|phrase|code)|secret|token|(?:api|access|private)[_-]?key|[cx]srf|authorization|credential|cookie|"
    r"session[_-]?(?:id|key)|(?:^|[_-])(?:pass|pwd|pw|pin|otp|auth|jwt|bearer)\d*$|(?<=[a-z])(?-i:Pass|Pwd|Pin)$",
    re.IGNORECASE,
)
URL_PASSWORD = re.compile(r"://[^/\s:@]*:([^/\s]+)@")
# As in accept_cookies=true or max_tokens=50. Hiding these would only garble the log.
_OPTION = re.compile(r"true|false|yes|no|on|off|\d{0,2}", re.IGNORECASE)


class Secrets:
    """`values` holds, by name, all that could be typed: arguments, the environment's, and literals."""

    def __init__(self, values: Mapping[str, str] | None = None) -> None:
        self.values = dict(values or {})
        self.known: frozenset[str] = frozenset()  # the values that are secret
        self._learnt: set[str] = set()
        self._mask: Mask | None = None

    def __bool__(self) -> bool:
        return bool(self.known)

    def add(self, name: str, value: str, secret: bool = False) -> None:
        self.values[name] = value
        if secret:
            self._learn({name})

    def add_argument(self, name: str, value: str) -> None:
        self.add(f"argument {name}", value)
        if SECRET_NAME.search(name) and not _OPTION.fullmatch(value):
            self._know(value)
        self._know(*map(unquote, URL_PASSWORD.findall(value)))

    def typed_as_password(self, typed: str) -> None:
        whole = {name for name, value in self.values.items() if value == typed}
        names = whole or {name for name, value in self.values.items() if len(value) >= MIN_PART and value in typed}
        if names:
            self._learn(names)
        else:  # it came from a page or a file
            self._know(typed)

    def hide(self, text: str) -> str:
        """For people to read."""
        self._mask = self._mask or Mask(form for value in self.known for form in forms(value))
        return self._mask.hide(text)

    def names(self) -> list[str]:
        """Of the values that came from the environment, or went into a password field."""
        return sorted(self._learnt)

    def recall(self, names: list[str]) -> None:
        """Another process, or an earlier one, has learnt that these are secret."""
        self._learn(set(names) & self.values.keys())

    def _learn(self, names: set[str]) -> None:
        self._learnt |= {name for name in names if self.values[name]}
        self._know(*(self.values[name] for name in names))

    def _know(self, *values: str) -> None:
        if new := set(filter(None, values)) - self.known:
            self.known, self._mask = self.known | new, None
