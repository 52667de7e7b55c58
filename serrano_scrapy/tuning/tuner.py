"""Tries each rewrite on top of those that were kept. It stays if it gives the same items for less browser work."""

import re
from collections.abc import Callable, Mapping
from pathlib import Path
from tempfile import TemporaryDirectory

from scrapy.crawler import AsyncCrawlerRunner

from serrano_scrapy.errors import SetupError, SourceError
from serrano_scrapy.project.files import read_script, read_text, shown
from serrano_scrapy.tuning import shared_loops
from serrano_scrapy.tuning.edits import Rewrite, variant
from serrano_scrapy.tuning.evidence import Unproven
from serrano_scrapy.tuning.report import Tuning
from serrano_scrapy.tuning.rewrites import proposals
from serrano_scrapy.tuning.surveyor import Surveyor
from serrano_scrapy.upkeep.words import counted


async def tune(
    runner: AsyncCrawlerRunner,
    path: Path,
    arguments: Mapping[str, str],
    pages: int = 30,
    text: str | None = None,
    say: Callable[[str], object] = lambda progress: None,
) -> Tuning:
    """Writes nothing. `text` stands in for what the file holds. Raises SetupError or SourceError."""
    text = re.sub("\r\n?", "\n", read_text(path) if text is None else text).removeprefix("\ufeff")
    read_script(path, runner.settings, arguments, text)
    with TemporaryDirectory() as scratch:
        surveyor = Surveyor(runner, path, arguments, pages, Path(scratch))
        say(f"Running {shown(path)} as written, on up to {counted(pages, 'page')} of each step")
        written = await surveyor.survey(variant(text, []))
        if not written.item_count:
            failures = [f"; {cause}" for visit in written.visits.values() for cause in visit.failures]
            raise SetupError(f"{shown(path)}: the sample gave no item to compare{''.join(failures[:1])}")
        tuning = Tuning(written, written)
        await _search(tuning, surveyor, say)
        if tuning.kept:
            say("Running the result on the site")
            await _confirm(tuning, surveyor)
        return tuning


async def _search(tuning: Tuning, surveyor: Surveyor, say: Callable[[str], object]) -> None:
    """Goes round again after a gain, since one rewrite makes way for another."""
    tried: set[tuple[int, str]] = set()
    before = None
    while tuning.best is not before and tuning.best.browser_work:
        before = tuning.best
        for rewrite in proposals(tuning.written, lambda: tuning.best):
            if isinstance(rewrite, Unproven):
                tuning.reject(rewrite.step, rewrite.summary, rewrite.cause)
            elif (rewrite.step, rewrite.summary) not in tried and not any(map(rewrite.clashes_with, tuning.kept)):
                tried.add((rewrite.step, rewrite.summary))
                say(f"Trying {tuning.place(rewrite.step)}: {rewrite.summary}")
                if cause := await _attempt(rewrite, tuning, surveyor):
                    tuning.reject(rewrite.step, rewrite.summary, cause)


async def _attempt(rewrite: Rewrite, tuning: Tuning, surveyor: Surveyor) -> str:
    """Keeps it, or says why not."""
    candidate = variant(tuning.written.script.text, [*tuning.kept, rewrite])
    try:
        read_script(surveyor.path, surveyor.runner.settings, surveyor.arguments, candidate.text)
    except SourceError as error:
        return error.cause
    survey = await surveyor.survey(candidate)
    if survey.difference or survey.browser_work >= tuning.best.browser_work:
        return survey.difference or "it leaves the browser as much to do"
    if survey.runs_ahead and rewrite.summary == shared_loops.SUMMARY:
        return "the page's date would run ahead, and the events of a long crawl would have to wait for it"
    tuning.keep(rewrite, survey)
    return ""


async def _confirm(tuning: Tuning, surveyor: Surveyor) -> None:
    """Recorded replies come at once, so only a run on the site measures the gain."""
    written = tuning.written
    tuning.best = live = await surveyor.survey(variant(written.script.text, tuning.kept), is_live=True)
    if live.difference:
        for rewrite in tuning.kept:
            tuning.reject(rewrite.step, rewrite.summary, f"on the site again, {live.difference}")
        tuning.kept, tuning.best = [], written
