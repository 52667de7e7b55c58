"""The item pipeline that evaluates Serrano queries, so that later pipelines see finished items."""

import logging
from collections import Counter
from functools import cached_property
from operator import is_
from typing import Any, Self

from itemadapter import ItemAdapter, is_item
from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.exceptions import DropItem

from serrano_scrapy.errors import WrapperError
from serrano_scrapy.plugin.queries import PendingItem, Query
from serrano_scrapy.project.settings import mapping
from serrano_scrapy.state.branch import Fault
lazy from serrano_scrapy.serrano import Commands, command_table, compile_unit

logger = logging.getLogger(__name__)


class IncompleteItem(DropItem):
    """A required field is empty."""

    def __init__(self, error: WrapperError, url: str) -> None:
        self.fault = Fault(f"{error.file}:{error.line}", url, error.cause)
        super().__init__(str(self.fault), log_level="ERROR")


class SerranoPipeline:
    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._failures: Counter[tuple[Any, ...]] = Counter()
        self._examples: dict[tuple[Any, ...], str] = {}
        crawler.signals.connect(self._report, signals.engine_stopped)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def process_item(self, item: Any) -> Any:
        if type(item) is PendingItem:
            try:
                return self.finish(item)
            except WrapperError as error:
                raise IncompleteItem(error, item.url) from None
        return self._answered(item) if Query.in_use else item

    def finish_now(self, item: Any) -> Any:
        """For an item that is only shown. None if the pipeline would drop it."""
        try:
            return self.process_item(item)
        except IncompleteItem as dropped:
            logger.error("Dropped: %s", dropped)
            return None

    def _answered(self, value: Any) -> Any:
        """With each query in it replaced, at any depth."""
        if isinstance(value, Query):
            return self._answer(value)
        if type(value) in (list, tuple):
            answered = type(value)(map(self._answered, value))
            return value if all(map(is_, value, answered, strict=False)) else answered
        for name, part in list(ItemAdapter(value).items()) if is_item(value) else ():
            if (answered := self._answered(part)) is not part:
                try:
                    ItemAdapter(value)[name] = answered
                except AttributeError:  # it is frozen, though not yet finished
                    object.__setattr__(value, name, answered)
        return value

    def finish(self, pending: PendingItem) -> Any:
        result = pending.record.fields(lambda error: self._note(error, pending.url))
        fields = {**self.process_item(dict(pending)), **result} if pending else result
        return pending.item_class(**fields) if pending.item_class else fields

    @cached_property
    def _commands(self) -> Commands:
        return command_table(mapping(self._crawler.settings, "SERRANO_COMMANDS"))

    def _answer(self, query: Query) -> Any:
        unit = compile_unit(query.unit, self._commands)
        return unit.scrape(query.page, query.context, {}, lambda error: self._note(error, query.page.url), True)

    def _note(self, error: WrapperError, url: str) -> None:
        field = error.file, error.line, error.cause.partition(":")[0]
        self._failures[field] += 1
        self._examples.setdefault(field, f"{error} (first on {url})")
        self._crawler.stats.inc_value("serrano/field_failures")
        logger.debug("%s on %s", error, url)

    def _report(self) -> None:
        for field, count in self._failures.most_common():
            logger.warning("A field failed %d time(s) and was left null: %s", count, self._examples[field])
