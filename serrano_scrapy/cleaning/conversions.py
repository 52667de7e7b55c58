"""The table of forms that a value can be given: BODED's ``as``, and Serrano's commands. A new one is one entry here."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from serrano_scrapy.cleaning.dates import first_date
from serrano_scrapy.cleaning.literals import Json, data_in
from serrano_scrapy.cleaning.locales import Locale, language_of, lenient_locale
from serrano_scrapy.cleaning.markdown import markdown
from serrano_scrapy.cleaning.numbers import first_number
from serrano_scrapy.dom.page import Element, Page
from serrano_scrapy.dom.reading import TreeNode, link, markup, plain_text, shown_text, source_text, unconcealed_text
from serrano_scrapy.dom.text import squash


class Origin(NamedTuple):
    """Where a text comes from."""

    page: Page
    element: Element | None = None
    chosen_locale: Locale | None = None

    def locale(self) -> Locale:
        return self.chosen_locale or lenient_locale(language_of(self.page, self.element))


@dataclass(frozen=True)
class Conversion:
    summary: str
    read: Callable[[Page, TreeNode], str] = plain_text
    parse: Callable[[str, Origin], Json] | None = None  # gives None if the text has no such value
    reads_markup: bool = False  # a string from JSON is HTML to it
    needs_layout: bool = False
    takes_locale: bool = False
    command: str = ""  # its name in Serrano, if that has no other way to say it

    def of_markup(self, page: Page, html: str) -> str:
        """Of HTML that stands in a string on `page`."""
        inner = Page.from_html(f"<body>{html}", page.base_url)
        return self.read(inner, inner.root[-1])


def _date_text(page: Page, node: TreeNode) -> str:
    """A ``<time>`` says exactly what its words may say roughly."""
    if not isinstance(node, str):
        for element in (node, *node.iterdescendants("time")):
            if exact := element.get("datetime"):
                return exact
    return unconcealed_text(page, node)


def _first_data(text: str, origin: Origin) -> Json:
    return next(iter(data_in(text)), None)


CONVERSIONS = {
    "text": Conversion("The text."),
    "plain": Conversion("As text with its white space collapsed, also of JSON.", parse=lambda text, _: squash(text)),
    "html": Conversion("The outer HTML.", markup),
    "url": Conversion("The link, made absolute.", link, lambda text, origin: text and origin.page.absolute(text)),
    "number": Conversion(
        "The first number in a text, or null.",
        unconcealed_text,
        lambda text, origin: first_number(text, origin.locale),
        takes_locale=True,
        command="number",
    ),
    "date": Conversion(
        "The first date in a text, as ISO 8601, or null.",
        _date_text,
        lambda text, origin: first_date(text, origin.locale),
        takes_locale=True,
        command="isoDate",
    ),
    "json": Conversion("A text's JSON or first JavaScript literal, or null.", source_text, _first_data, command="json"),
    "shown": Conversion(
        "The text that a person sees.", shown_text, reads_markup=True, needs_layout=True, command="shown"
    ),
    "markdown": Conversion("As Markdown, with absolute links.", markdown, reads_markup=True, command="markdown"),
}
