"""Finds the `-a` arguments that nothing reads, which are mostly misspelt ones."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping

from scrapy.settings import BaseSettings

from serrano_scrapy.errors import unknown

OF_EVERY_CRAWL = ("urls", "storage_state", "allowed_domains")
# Attributes of a spider that Scrapy's own components read.
OF_SCRAPY = ("http_user", "http_pass", "http_auth_domain", "user_agent", "download_delay", "download_timeout")
PLACEHOLDER = re.compile(r"\{\{\s*([^{}.\s]+)")


def named_in(wrapper_texts: Iterable[str], code: Iterable[str] = ()) -> set[str]:
    """JavaScript has many ways to take a name from `vars`, so each of its words counts."""
    return {*PLACEHOLDER.findall(" ".join(wrapper_texts)), *re.findall(r"\w+", " ".join(code))}


def unread(arguments: Mapping[str, object], read: Collection[str], settings: BaseSettings) -> Iterator[str]:
    """A name that starts with an underscore, as Scrapyd's `_job` does, is for someone else."""
    in_feeds = re.findall(r"%\((\w+)\)", " ".join(map(str, settings.getdict("FEEDS"))))
    known = {*read, *OF_EVERY_CRAWL, *OF_SCRAPY, *in_feeds}
    for name in arguments:
        if name not in known and not name.startswith("_"):
            yield "Nothing reads the " + unknown("argument", name, known - arguments.keys())
