"""Runs `scrapy` in a fork of a process that has made the imports, which are half the cost of a short crawl."""

import multiprocessing
import os
import runpy
import sys
from subprocess import TimeoutExpired
from tempfile import NamedTemporaryFile

_forks = multiprocessing.get_context("forkserver")
_forks.set_forkserver_preload(
    [
        __name__,
        "aiohttp.web",
        "scrapy.cmdline",
        "scrapy.core.engine",
        "scrapy.core.downloader.handlers.http11",
        "serrano_scrapy.browser.pool",
        "serrano_scrapy.crawl.runner",
        "serrano_scrapy.serrano",
        "serrano_scrapy.spiders.boded",
    ],
    on_error="fail",
)


def run_scrapy(words, folder, timeout):
    """Its exit status and output."""
    with NamedTemporaryFile("r", errors="replace") as output:
        process = _forks.Process(target=_become_scrapy, args=(words, folder, dict(os.environ), output.name))
        process.start()
        process.join(timeout)
        if process.exitcode is None:
            process.kill()
            raise TimeoutExpired(words, timeout, output.read())
        return process.exitcode, output.read()


def _become_scrapy(words, folder, environment, output):
    os.setsid()
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    file = os.open(output, os.O_WRONLY | os.O_APPEND)
    os.dup2(file, 1)
    os.dup2(file, 2)
    sys.path.insert(0, str(folder))
    sys.argv = ["scrapy", *map(os.fspath, words)]
    runpy.run_module("scrapy", run_name="__main__")
