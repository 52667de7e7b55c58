"""Calls into the page script of a window or a frame."""

import asyncio
import json
from collections.abc import AsyncIterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from playwright.async_api import CDPSession, ElementHandle, Frame, Page
from playwright.async_api import Error as PlaywrightError

from serrano_scrapy.browser.messages import EventOrder
from serrano_scrapy.browser.scripts import API_NAME
from serrano_scrapy.dom.locator import Locator
from serrano_scrapy.errors import PageError
from serrano_scrapy.web.identity import Identity

FRAME_TRIES = 60
GONE = ("navigated or closed", "context was destroyed", "Cannot find context", "Cannot find default", "was detached",
        "Not attached to an active page", "was collected")  # fmt: skip


class DocumentGone(Exception):
    """The document was replaced while it was being asked."""


def _expression(method: str, arguments: tuple[Any, ...]) -> str:
    return f"window.{API_NAME}?.{method}(...JSON.parse({json.dumps(json.dumps(arguments))}))"


class LiveFrame:
    def __init__(self, frame: Frame, holder: tuple[LiveFrame, ElementHandle] | None = None) -> None:
        self.frame = frame
        self.holder = holder  # the document and the element that this frame is in

    async def call(self, method: str, *arguments: Any) -> Any:
        try:
            return await self._evaluate(_expression(method, arguments))
        except PlaywrightError as error:
            if any(words in error.message for words in GONE):
                raise DocumentGone from error
            raise

    async def _evaluate(self, expression: str) -> Any:
        return await self.frame.evaluate(expression)

    async def enter(self, locator: Locator) -> LiveFrame:
        # Playwright learns late of a frame that has moved to a process of its own.
        for _ in range(FRAME_TRIES):
            element = (await self.frame.evaluate_handle(_expression("frameElement", (locator,)))).as_element()
            if element and (frame := await element.content_frame()) and frame.url:
                return LiveFrame(frame, (self, element))
            await asyncio.sleep(0.05)
        raise PageError("the frame is not in the page, or has no document")

    async def is_removed(self, locator: Locator) -> bool:
        """Whether the document around it has taken it out, and put no frame of that locator in its place."""
        if not self.holder or not self.frame.is_detached() or (outer := self.holder[0].frame).is_detached():
            return False
        return not (await outer.evaluate_handle(_expression("frameElement", (locator,)))).as_element()

    async def reveal(self) -> bool:
        """Scrolls the frame into view. Says whether anything moved."""
        if not self.holder:
            return False
        outer, element = self.holder
        moved = await outer.reveal()
        return await element.evaluate(f"element => {API_NAME}.reveal(element)") or moved

    async def scroll_around(self, event: EventOrder) -> bool:
        """On towards the far edge of a frame that is larger than the screen. Says whether anything moved."""
        if not self.holder:
            return False
        outer, element = self.holder
        script = f"(element, event) => {API_NAME}.scrollAround(element, event)"
        return await element.evaluate(script, event) or await outer.scroll_around(event)

    async def in_window(self, point: list[float]) -> list[float]:
        if not self.holder:
            return point
        outer, element = self.holder
        script = f"(element, point) => {API_NAME}.throughFrame(element, point)"
        return await outer.in_window(await element.evaluate(script, point))


@dataclass(eq=False)
class Window(LiveFrame):
    """Spoken to over a DevTools session of its own, which costs a fraction of Playwright's evaluate."""

    page: Page
    session: CDPSession
    target_id: str
    identity: Identity | None = None

    def __post_init__(self) -> None:
        super().__init__(self.page.main_frame)

    @classmethod
    async def of(cls, page: Page) -> Window:
        session = await page.context.new_cdp_session(page)
        return cls(page, session, (await session.send("Target.getTargetInfo"))["targetInfo"]["targetId"])

    async def pose_as(self, identity: Identity) -> None:
        """Playwright sets the user agent alone, and leaves the rest of `navigator` at odds with it."""
        if identity == self.identity or not identity.user_agent:
            return
        self.identity = identity
        brands = identity.brands.items()
        metadata = {
            "brands": [{"brand": brand, "version": version} for brand, version in brands],
            "fullVersionList": [{"brand": brand, "version": f"{version}.0.0.0"} for brand, version in brands],
            "platform": identity.platform.hint,
            "mobile": identity.is_mobile,
        }
        await self.session.send(
            "Emulation.setUserAgentOverride",
            {
                "userAgent": identity.user_agent,
                "acceptLanguage": ",".join(identity.languages),
                "platform": identity.platform.in_navigator,
                "userAgentMetadata": metadata | dict.fromkeys(("platformVersion", "architecture", "model"), ""),
            },
        )

    async def shrink(self) -> None:
        """The page keeps its size in a window of one pixel, so Chromium draws no screenful each time it scrolls."""
        if size := self.page.viewport_size:
            window = await self.session.send("Browser.getWindowForTarget")
            await self.session.send("Browser.setWindowBounds", window | {"bounds": {"width": 1, "height": 1}})
            await self.session.send("Emulation.setVisibleSize", dict(size))

    async def call_as_user(self, method: str, *arguments: Any) -> Any:
        """The page may do what it could after a person's click."""
        return await self._evaluate(_expression(method, arguments), userGesture=True)

    async def _evaluate(self, expression: str, **options: bool) -> Any:
        parameters = {"expression": expression, "awaitPromise": True, "returnByValue": True, **options}
        answer = await self.session.send("Runtime.evaluate", parameters)
        if thrown := answer.get("exceptionDetails"):
            cause = thrown.get("exception", {}).get("description", thrown["text"])
            raise PageError(f"the page could not be read: {cause.splitlines()[0]}")
        return answer["result"].get("value")

    async def frame_ids(self) -> AsyncIterator[str]:
        """Those of the window's own process first, which are mostly all."""
        for each in await _frame_ids(self.session):
            yield each
        for frame in self.page.frames[1:]:
            with suppress(PlaywrightError):  # only a frame in a process of its own has a session
                session = await self.page.context.new_cdp_session(frame)
                for each in await _frame_ids(session):
                    yield each
                await session.detach()


async def _frame_ids(session: CDPSession) -> list[str]:
    trees = [(await session.send("Page.getFrameTree"))["frameTree"]]
    for tree in trees:
        trees += tree.get("childFrames", ())
    return [tree["frame"]["id"] for tree in trees]
