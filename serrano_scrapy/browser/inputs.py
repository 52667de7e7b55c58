"""The trusted input that the page script asks for when it has readied an event."""

import asyncio
from typing import Any

from playwright.async_api import Error as PlaywrightError

from serrano_scrapy.browser.frames import LiveFrame, Window
from serrano_scrapy.browser.messages import Readied
from serrano_scrapy.errors import PageError

MAX_TYPED = 200  # longer text is pasted, but for its last letter
DRAG_STAGES = (0.25, 0.5, 0.75, 1, 1)  # of the way. Some pages act on a move only when the next one comes.


async def send_input(window: Window, document: LiveFrame, wanted: Readied) -> None:
    keyboard = window.page.keyboard
    if "wheel" in wanted:
        x, y = await document.in_window(wanted["point"])
        right, down = wanted["wheel"]
        wheel = {"type": "mouseWheel", "x": x, "y": y, "deltaX": right, "deltaY": down}
        await window.session.send("Input.dispatchMouseEvent", wheel)
    elif "drag" in wanted:
        await _drag(window, document, await document.in_window(wanted["point"]), wanted["drag"])
    elif "point" in wanted:
        await _point(
            window, await document.in_window(wanted["point"]), wanted["clicks"], wanted["move"], wanted["away"]
        )
    elif text := wanted.get("text"):
        if len(text) > MAX_TYPED or "\n" in text:  # a typed line break would send a form
            await keyboard.insert_text(text[:-1])
            text = text[-1]
        await (keyboard.insert_text(text) if text == "\n" else keyboard.type(text))
    elif key := wanted.get("key"):
        try:
            await keyboard.press(key)
        except PlaywrightError as error:
            if "Unknown key" not in error.message:
                raise
            if len(key) > 1:
                raise PageError(f"unknown key {key!r}") from None
            await keyboard.type(key)


async def leave_page(window: Window) -> None:
    await window.session.send("Input.dispatchMouseEvent", {"type": "mouseMoved", "x": -1, "y": -1})


async def _drag(window: Window, document: LiveFrame, point: list[float], distance: list[float]) -> None:
    """By Playwright's mouse, which also carries the browser's own drag and drop. It rests before it lets go."""
    mouse, (x, y), (right, down) = window.page.mouse, point, distance
    await mouse.move(x, y)
    await mouse.down()
    try:
        await document.call("pause")
        for share in DRAG_STAGES:
            await mouse.move(x + right * share, y + down * share)
            await document.call("pause")
    finally:
        await mouse.up()


async def _point(window: Window, point: list[float], clicks: int, move: bool, away: bool) -> None:
    """`away`: the pointer first leaves the page, so that it is seen to enter."""
    x, y = point
    if away:
        await leave_page(window)
    events: list[dict[str, Any]] = [{"type": "mouseMoved"}] if move else []
    for count in range(1, clicks + 1):
        press = {"button": "left", "clickCount": count}
        events += [{"type": "mousePressed", "buttons": 1, **press}, {"type": "mouseReleased", **press}]
    # Sent together: a move alone is answered only at the next frame.
    await asyncio.gather(*(window.session.send("Input.dispatchMouseEvent", {"x": x, "y": y, **e}) for e in events))
