"""What the branches of one job share."""

from dataclasses import dataclass, field

from scrapy.crawler import Crawler

from serrano_scrapy.crawl.logins import Logins
from serrano_scrapy.crawl.plan import Plan
from serrano_scrapy.crawl.verdict import Verdicts
from serrano_scrapy.jobs.job import Job
from serrano_scrapy.net.network import ScrapyNetwork
from serrano_scrapy.net.proxies import KeptProxies
from serrano_scrapy.replicas.browsing import Browsing


@dataclass
class Crawl:
    crawler: Crawler
    plan: Plan
    job: Job
    browsing: Browsing
    network: ScrapyNetwork
    verdicts: Verdicts
    logins: Logins
    proxies: dict[str, KeptProxies] = field(default_factory=dict)  # by a parent's id; not stored, as they hold logins
