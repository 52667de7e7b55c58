"""Where components find a crawl's secrets."""

from scrapy.crawler import Crawler

from serrano_scrapy.state.secrets import Secrets


def secrets_of(crawler: Crawler) -> Secrets:
    """The generic spiders have them as an extension. A user's own spider has none."""
    secrets = crawler.get_extension(Secrets)
    return Secrets() if secrets is None else secrets
