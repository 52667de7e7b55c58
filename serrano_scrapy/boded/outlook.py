"""What steps would find on a page, without running them. Two outlooks say whether an event has had its effect."""

from collections.abc import Iterator, Sequence
from enum import Enum
from typing import Any, Protocol

from lxml import etree

from serrano_scrapy.boded.replica import Impression
from serrano_scrapy.dom.page import Element, Page
from serrano_scrapy.dom.text import text_of
from serrano_scrapy.web.http import digest

type Outlook = dict[str, str]  # a hash of what each step finds, by its role's letter and its number

_LINKS = etree.XPath("descendant-or-self::*/@href | descendant-or-self::*/@src", smart_strings=False)


class Role(Enum):
    VALUE = "v"  # what it selects is read
    LINK = "l"  # is followed
    NEXT = "n"  # leads to the next page of a loop, so its address is new each time


class Peeking(Protocol):
    """A step."""

    number: int

    @property
    def role(self) -> Role | None: ...

    @property
    def ends_outlook(self) -> bool: ...

    @property
    def opening_steps(self) -> Sequence[Peeking]: ...

    @property
    def can_peek(self) -> bool:
        """If not, the page's whole text stands for what it finds."""

    def peek(self, page: Page, node: Any) -> list[Any]:
        """The nodes or values that it would select."""


def seeking(steps: Sequence[Peeking]) -> Iterator[tuple[Peeking, Role]]:
    """Those that would look at the page as it is now."""
    for step in steps:
        if step.ends_outlook:
            yield from ((each, each.role) for each in step.opening_steps if each.role)
            return
        if step.role:
            yield step, step.role


def outlook(steps: Sequence[Peeking], page: Page, node: Any = None) -> Outlook:
    """Leaves out the steps that find nothing."""
    sights = {}
    for step, role in seeking(steps):
        if found := step.peek(page, node):
            seen = "\0".join(_sight(page, each, role) for each in found)
            sights[f"{role.value}{step.number}"] = digest(seen.encode(errors="replace"))[:12]
    return sights


def impression(steps: Sequence[Peeking], now: Outlook, before: Outlook | None) -> Impression:
    """Unfinished: the steps find nothing, or just what they found before. Links count only where nothing is read."""
    roles = {role for _, role in seeking(steps)}
    if Role.VALUE in roles:
        now, before = _values(now), before and _values(before)
    stale = len(_values(now).items() & (before or {}).items())
    first_seen = frozenset(each for each in _values(now).items() if before is not None and each[0] not in before)
    return Impression(bool(roles) and (not now or now == before), stale, first_seen)


def content_mark(steps: Sequence[Peeking], page: Page) -> str | None:
    """Equal for pages with the same text and finds. None if the steps go on to what the page does not show yet."""
    if any(step.ends_outlook for step in steps):
        return None
    pictures = [image.get("src") for image in page.root.iter("img")] if _are_opaque(steps) else []
    return digest(ascii((text_of(page.root), outlook(steps, page), pictures)).encode())


def _are_opaque(steps: Sequence[Peeking]) -> bool:
    return any(not step.can_peek for step, _ in seeking(steps))


def _values(sights: Outlook) -> Outlook:
    return {key: sight for key, sight in sights.items() if key[0] == Role.VALUE.value}


def _sight(page: Page, node: Element | str, role: Role) -> str:
    """Text and addresses, but no classes or styles, which change while a page is still loading."""
    if not etree.iselement(node):
        return "" if role is Role.NEXT else str(node)
    if node.tag in ("input", "textarea", "select"):
        return page.value(node)
    links: Any = [] if role is Role.NEXT else _LINKS(node)
    return " ".join([text_of(node), *links])
