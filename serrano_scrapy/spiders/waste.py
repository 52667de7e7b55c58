"""Tells whether most of a crawl's pages cost more than they had to, which `scrapy wrappers tune` may mend."""

from collections import Counter

from scrapy.statscollectors import StatsCollector

from serrano_scrapy.boded.outlook import outlook
from serrano_scrapy.boded.steps import Service
from serrano_scrapy.replicas.replica import Replica
from serrano_scrapy.web import documents

PROBES = 3  # pages of each service that are read a second time, as they were served
MIN_PAGES = 10


class Waste:
    def __init__(self) -> None:
        self._loads: Counter[str] = Counter()  # in the browser, by service
        self._changed: set[str] = set()

    def note_load(self, service: Service, replica: Replica) -> None:
        """Before the service runs."""
        if not (replica.is_rendered and (sent := replica.first_document)) or service.name in self._changed:
            return
        self._loads[service.name] += 1
        if self._loads[service.name] <= PROBES:
            can_tell = not any(step.ends_outlook or (step.role and not step.can_peek) for step in service.steps)
            found = outlook(service.steps, replica.page) if can_tell and not service.needs_layout else None
            if not found or found != outlook(service.steps, documents.read(sent.reply)):
                self._changed.add(service.name)

    def advice(self, stats: StatsCollector, file: str) -> str:
        pages, replays = stats.get_value("boded/pages/rendered", 0), stats.get_value("boded/replays", 0)
        unchanged = sum(count for service, count in self._loads.items() if service not in self._changed)
        if pages < MIN_PAGES or 2 * (replays + unchanged) <= pages:
            return ""
        cause = "replays" if replays > unchanged else "pages that were whole as served"
        return f"Most of the browser's work went into {cause}. For a faster script, try: scrapy wrappers tune {file}"
