"""`scrapy wrappers play`."""

import asyncio
import webbrowser
from argparse import Namespace
from threading import Thread

from scrapy.crawler import AsyncCrawlerProcess
from scrapy.settings import Settings

from serrano_scrapy.playground.server import serving
from serrano_scrapy.playground.session import Session
from serrano_scrapy.playground.spider import run_session


def run(settings: Settings, words: list[str], options: Namespace) -> bool:
    async def serve(session: Session, process: AsyncCrawlerProcess) -> None:
        async with serving(session, process, options.port or 0) as address:
            print(f"The playground is at {address}\nPress Ctrl-C to end it.", flush=True)
            if not options.no_open:
                Thread(target=webbrowser.open, args=(address,), daemon=True).start()
            await asyncio.Future()  # Scrapy cancels this when it closes the spider.

    settings.set("BODED_IMAGES", True, "cmdline")
    return run_session(settings, words[0].strip(), options.arguments, serve)
