"""`scrapy wrappers play`: a web page on loopback for writing scripts and wrappers by pointing and clicking."""

from typing import Any

__all__ = ["play"]


def play(process: Any, url: str, arguments: dict[str, str], port: int = 0, open_browser: bool = True) -> int:
    """Runs the playground in a crawler process until that is stopped. Gives the exit status."""
    from serrano_scrapy.playground.spider import Launch, PlaygroundSpider

    attributes = {"launch": Launch(process, url.strip(), port, open_browser)}
    crawler = process.create_crawler(type("PlaygroundSpider", (PlaygroundSpider,), attributes))
    process.crawl(crawler, **arguments)
    process.start()
    return int(bool(process.bootstrap_failed or crawler.stats.get_value("finish_reason_error")))
