"""Picks the ledger that the settings ask for."""

from importlib.util import find_spec
from pathlib import Path

from scrapy.settings import BaseSettings

from serrano_scrapy.errors import SetupError
from serrano_scrapy.jobs.ledger import Ledger
from serrano_scrapy.jobs.sqlite import SqliteLedger
from serrano_scrapy.project.settings import seconds
lazy from serrano_scrapy.jobs.redis import RedisLedger


def ledger_for(settings: BaseSettings) -> Ledger:
    """Checks the settings. Nothing is read, written or connected to until the ledger is opened."""
    directory, url, job = settings.get("JOBDIR"), settings.get("BODED_REDIS_URL"), settings.get("BODED_JOB")
    lease = seconds(settings, "BODED_LEASE", 60, 1)
    job = "" if job is None else str(job)
    if not url:
        if job:
            raise SetupError(f"BODED_JOB is {job!r}, but BODED_REDIS_URL, which says where that job is, is not set")
        return SqliteLedger(Path(directory) if directory else None)
    if not job:
        raise SetupError("BODED_REDIS_URL is set, but BODED_JOB, the name that the workers of a job share, is not")
    if directory:
        raise SetupError(f"JOBDIR is {str(directory)!r} and BODED_REDIS_URL is set too; a job is kept in one place")
    if find_spec("redis") is None:
        raise SetupError("BODED_REDIS_URL needs the redis extra of this package: pip install redis")
    return RedisLedger(str(url), job, lease)
