"""The HTML and a screenshot of the page of a branch that failed or gave nothing."""

import asyncio
from contextlib import suppress
from urllib.parse import quote, quote_plus

from scrapy.http import Response
lazy from playwright.async_api import Error as PlaywrightError

from serrano_scrapy.errors import PageError
from serrano_scrapy.plugin.response import page_of
from serrano_scrapy.replicas.replica import Replica
from serrano_scrapy.trace.model import Evidence
from serrano_scrapy.upkeep.privacy import Privacy
lazy from serrano_scrapy.browser.tab import Tab

PATIENCE = 5  # seconds
MAX_MASKS = 40  # secrets to look for; with more, a page that shows one gets no screenshot
TYPED_INTO = "input:not([type=submit], [type=button], [type=checkbox], [type=radio]), textarea, [contenteditable]"


def as_shown(secret: str) -> set[str]:
    """As it would stand in a page's text, alone or in a URL."""
    return {secret, quote(secret), quote(secret, ""), quote_plus(secret)}


async def note_secrets(replica: Replica, privacy: Privacy) -> None:
    """Those that the branch's page and visitor hold."""
    tab = replica.rendering.tab
    if replica.has_page:
        privacy.note_page(replica.page)
    if not replica.is_rendered:
        privacy.note_visitor(await replica.visitor())
    elif tab and not tab.lost.done():
        with suppress(PageError):
            privacy.note_visitor(await tab.supervise(tab.visitor()))


async def evidence_of(replica: Replica, error_page: Response | None, privacy: Privacy, has_forks: bool) -> Evidence:
    """`has_forks`: the tab may go to a child, so it is to be left as it is."""
    evidence, tab = Evidence(), replica.rendering.tab
    try:
        evidence.page = replica.page if replica.has_page else page_of(error_page) if error_page else None
    except PageError as error:
        evidence.remark = str(error)
    if evidence.page:
        privacy.note_page(evidence.page)
    await note_secrets(replica, privacy)
    if not (replica.rendering.incidents and replica.rendering.incidents.used_browser):
        evidence.remark = "No screenshot: the page was not in a browser."
    elif not tab or tab.lost.done():
        evidence.remark = "No screenshot: the tab hung or was lost."
    elif not has_forks:
        await _photograph(tab, evidence, privacy)
    return evidence


async def _photograph(tab: Tab, evidence: Evidence, privacy: Privacy) -> None:
    tab.state = None  # the masks touch the page, so no other branch may go on from it
    try:
        async with asyncio.timeout(PATIENCE):
            secrets = set(sorted(privacy.values, key=lambda value: value not in privacy.passwords)[:MAX_MASKS])
            texts = {spelt for value in secrets for spelt in as_shown(value)}
            page = tab.window.page
            masks = [frame.get_by_text(text) for frame in page.frames for text in texts]
            masks += [frame.locator(TYPED_INTO) for frame in page.frames if privacy.passwords]
            evidence.screenshot = await page.screenshot(
                type="jpeg", quality=60, scale="css", mask=masks, mask_color="#555"
            )
            evidence.masked = secrets
    except PlaywrightError, TimeoutError:
        tab.lose(PageError("the page did not answer"))
        evidence.remark = "No screenshot: the page did not answer."
