import asyncio
import sys

from library import GENRES, titles
from nicegui import ui


@ui.page("/")
def index() -> None:
    async def show(genre: str) -> None:
        listing.content = "\n".join(f"- {title}" for title in await asyncio.to_thread(titles, genre))

    ui.radio(GENRES, on_change=lambda event: show(event.value))
    listing = ui.markdown()


ui.run(host="127.0.0.1", port=int(sys.argv[1]), show=False, reload=False)
