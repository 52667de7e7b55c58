"""Counts to `total` through a ledger, one item a branch, and kills itself after exporting item `die`."""

import json
import os
import signal

from scrapy import Spider, signals
from scrapy.exceptions import CloseSpider

from serrano_scrapy.errors import SetupError
from serrano_scrapy.feeds.durable import configure_feeds, prepare_feeds
from serrano_scrapy.jobs.choice import ledger_for
from serrano_scrapy.jobs.ledger import Entry, Outcome


def item(n):
    return {"n": str(n), "text": "x" * 500} | ({"late": "yes"} if n == 45 else {})


class Counting(Spider):
    name = "counting"
    total, die, stop = 60, -1, -1

    @classmethod
    def from_crawler(cls, crawler, **arguments):
        configure_feeds(crawler.settings)
        return super().from_crawler(crawler, **arguments)

    async def start(self):
        ledger = ledger_for(self.settings)
        try:
            await ledger.open({"total": str(self.total)}, (Entry(str(n), b"") for n in range(int(self.total))))
            await self.count(ledger)
        except SetupError as error:
            self.logger.error(error)
            raise CloseSpider(error=True) from None
        finally:
            await ledger.close()
        return
        yield

    async def count(self, ledger):
        feeds = prepare_feeds(self.crawler, ledger, ["n"])
        stored = (json.loads(each) async for each in ledger.items())
        if ledger.durable and not ledger.shared:
            await feeds.replay(stored)
        while taken := await ledger.take(1):
            n = int(taken[0].id)
            await self.crawler.signals.send_catch_log_async(signals.item_scraped, item=item(n), spider=self)
            if n == int(self.die):
                os.kill(os.getpid(), signal.SIGKILL)
            if n == int(self.stop):
                return
            await ledger.finish(taken[0], Outcome([json.dumps(item(n)).encode()]))
        if ledger.shared and await ledger.wins_export():
            await feeds.replay(stored)
