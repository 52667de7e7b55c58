"""An event: one thing that a user does to a page."""

from dataclasses import dataclass, field, fields
from typing import Any, Self, TypedDict

from serrano_scrapy.dom.locator import Locator
from serrano_scrapy.dom.page import Element
from serrano_scrapy.web.http import digest

type EventValue = str | float | list[str] | None


class Upload(TypedDict):
    """It travels with its event, so that any worker can replay it."""

    name: str
    type: str
    modified: int  # milliseconds since 1970
    body: str  # base64


class CodeInput(TypedDict):
    variables: dict[str, Any]
    reads: bool  # the result is wanted


@dataclass(frozen=True)
class Event:
    """A step gives it an `element`. A replica pins it down as plain data, with a `target` that any replica can find.

    Its type is one of BODED's, or VISIT (a page load that needs no replica), EDIT (a Serrano action's change),
    CODE (its value runs in the page), PASS (real time passes) or SETTLE (nothing happens, and the page comes to rest).
    """

    type: str
    value: EventValue = None
    element: Element | None = field(default=None, compare=False, repr=False)
    target: Locator | None = None
    frames: list[Locator] = field(default_factory=list)  # from the window down to the target's document
    secret: bool = False  # the value goes into a password field
    sight: str = ""  # a hash of the page's text, if a channel could still have changed it
    repeats: bool = False
    stepwise: bool = False  # the page is read between the repeats
    referrer_policy: str = ""  # of a VISIT: that of its link or page
    file: Upload | None = None
    code: CodeInput | None = None
    others: tuple[Element, ...] = field(default=(), compare=False, repr=False)  # to take if `element` is hidden

    @property
    def is_wait(self) -> bool:
        return self.type in ("PASS", "SETTLE")

    @property
    def visits(self) -> str | None:
        return str(self.value) if self.type == "VISIT" else None

    def after(self, lineage: str) -> str:
        """A hash of what was done and not of where the script says it, so that the HTTP cache outlives an edit."""
        paths = [locator["path"] for locator in (*self.frames, self.target) if locator]
        given = [self.file["body"]] if self.file else [self.code["variables"]] if self.code else []
        return digest(ascii((lineage, self.type, paths, None if self.secret else self.value, *given)).encode())

    def dump(self) -> dict[str, Any]:
        stored = {name: value for name, value in vars(self).items() if name not in ("element", "others") and value}
        return stored | {"value": self.value}

    @classmethod
    def load(cls, stored: dict[str, Any]) -> Self:
        return cls(**{name: stored[name] for name in STORED_FIELDS if name in stored})


STORED_FIELDS = [each.name for each in fields(Event)]


def visit(url: str, referrer_policy: str = "") -> Event:
    return Event("VISIT", url, referrer_policy=referrer_policy)
