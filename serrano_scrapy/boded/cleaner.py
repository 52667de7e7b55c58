"""What a VAR does to each value that it has found: ``match``, then ``as``, then ``default``."""

import json
from dataclasses import dataclass

from serrano_scrapy.boded.expressions import owner
from serrano_scrapy.cleaning.conversions import CONVERSIONS, Conversion, Origin
from serrano_scrapy.cleaning.literals import Json
from serrano_scrapy.cleaning.locales import Locale
from serrano_scrapy.cleaning.patterns import Pattern
from serrano_scrapy.dom.page import Element, Page
from serrano_scrapy.dom.reading import TreeNode
from serrano_scrapy.dom.xpath_nodes import is_node
from serrano_scrapy.state.branch import Tally


@dataclass(frozen=True)
class Cleaner:
    conversion: Conversion
    pattern: Pattern | None
    default: Json
    locale: Locale | None

    def of_node(self, page: Page, node: TreeNode, tally: Tally) -> Json:
        text = self.conversion.read(page, node)
        if not self.pattern and not self.conversion.parse:
            return text
        return self._of_text(text, page, owner(node) if is_node(node) else None, tally)

    def of_data(self, page: Page, value: Json, tally: Tally) -> Json:
        conversion = self.conversion
        is_number = type(value) in (int, float) and conversion is CONVERSIONS["number"]
        is_ready = not self.pattern and (is_number or not (conversion.parse or conversion.reads_markup))
        if value is None or is_ready:
            return value
        text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
        return self._of_text(conversion.of_markup(page, text) if conversion.reads_markup else text, page, None, tally)

    def _of_text(self, text: str, page: Page, element: Element | None, tally: Tally) -> Json:
        matched = self.pattern.search(text) if self.pattern else text
        parse = self.conversion.parse
        value = parse(matched, Origin(page, element, self.locale)) if parse and matched is not None else matched
        if value is None and text.strip() and self.default is None:
            tally.misses += 1
            tally.missed_text = tally.missed_text or text
        return value

    def or_default(self, value: Json) -> Json:
        return self.default if self.default is not None and value in (None, "", []) else value
