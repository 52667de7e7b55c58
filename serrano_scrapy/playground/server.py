"""The playground's web server. It answers only its own page: on loopback, under its own host name and token."""

import json
import secrets
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import aclosing, asynccontextmanager, suppress
from dataclasses import fields
from importlib.resources import files
from typing import Any

from aiohttp import web

from serrano_scrapy.errors import SetupError, SourceError, Stopped
from serrano_scrapy.playground.acting import WAYS
from serrano_scrapy.playground.errors import Refused
from serrano_scrapy.playground.gestures import KINDS, Gesture
from serrano_scrapy.playground.picking import FORMS, SCOPES
from serrano_scrapy.playground.preview import preview
from serrano_scrapy.playground.session import Session, State
from serrano_scrapy.playground.workspace import SUFFIXES, Exists
from serrano_scrapy.project.files import shown
from serrano_scrapy.tuning.tuner import tune

_TYPES = {"html": "text/html", "js": "text/javascript", "css": "text/css"}
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; "
    "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}
_OPTIONS = {"kind": KINDS, "scope": SCOPES, "form": FORMS, "way": ("", *WAYS)}


@asynccontextmanager
async def serving(session: Session, process: Any, port: int) -> AsyncIterator[str]:
    """Gives the playground's URL."""
    handlers = _Handlers(session, process)
    app = web.Application(middlewares=[handlers.guard], client_max_size=16 << 20)
    app.on_response_prepare.append(_add_headers)
    app.router.add_get("/{token}/", handlers.static)
    app.router.add_get("/{token}/{file}", handlers.static)
    app.router.add_get("/{token}/images/{name}", handlers.image)
    for name in ("begin", "keep", "show", "picture", "save", "preview", "tune"):
        app.router.add_post(f"/{{token}}/{name}", getattr(handlers, name))
    runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.2)
    await runner.setup()
    try:
        try:
            await web.TCPSite(runner, "127.0.0.1", port).start()
        except (OSError, OverflowError) as error:
            raise SetupError(f"the playground cannot listen on port {port}: {error}") from None
        handlers.port = runner.addresses[0][1]
        yield f"http://127.0.0.1:{handlers.port}/{handlers.token}/"
    finally:
        await runner.cleanup()


async def _add_headers(request: web.Request, response: web.StreamResponse) -> None:
    response.headers.update(_HEADERS)


class _Handlers:
    def __init__(self, session: Session, process: Any) -> None:
        self.token, self.port = secrets.token_urlsafe(18), 0
        self._session, self._workspace, self._process = session, session.workspace, process
        self._files = {file.name: file for file in (files("serrano_scrapy.playground") / "static").iterdir()}

    @web.middleware
    async def guard(
        self, request: web.Request, handler: Callable[[web.Request], Awaitable[web.StreamResponse]]
    ) -> web.StreamResponse:
        host, token = request.headers.get("Host"), request.raw_path.partition("/")[2].partition("/")[0]
        if (
            host not in (f"127.0.0.1:{self.port}", f"localhost:{self.port}")
            or request.headers.get("Origin", f"http://{host}") != f"http://{host}"
            or not secrets.compare_digest(token.encode(errors="replace"), self.token.encode())
        ):
            raise web.HTTPForbidden(text="Open the address that `scrapy wrappers play` printed.")
        try:
            return await handler(request)
        except Refused as refusal:
            return web.json_response({"refusal": str(refusal)}, status=409 if isinstance(refusal, Exists) else 400)
        except (SetupError, SourceError) as error:
            return web.json_response({"refusal": str(error)}, status=400)
        except Stopped:
            raise web.HTTPServiceUnavailable from None

    async def static(self, request: web.Request) -> web.Response:
        if not (file := self._files.get(request.match_info.get("file", "index.html"))):
            raise web.HTTPNotFound
        return web.Response(text=file.read_text("utf-8"), content_type=_TYPES[file.name.rpartition(".")[2]])

    async def image(self, request: web.Request) -> web.Response:
        if not (image := self._session.gallery.image(request.match_info["name"])):
            raise web.HTTPNotFound
        return web.Response(body=image, content_type="image/jpeg")

    async def begin(self, request: web.Request) -> web.Response:
        return web.json_response(self._workspace.beginning())

    async def keep(self, request: web.Request) -> web.Response:
        body = await _body(request)
        state = _member(body, "state", dict[str, Any]())
        texts = {kind: _member(_member(state, "texts", {}), kind, "") for kind in SUFFIXES}
        self._workspace.keep(state | {"texts": texts}, _member(body, "name", ""))
        return web.json_response({})

    async def show(self, request: web.Request) -> web.Response:
        body = await _body(request)
        gesture = _gesture(_member(body, "gesture", {})) if body.get("gesture") else None
        return web.json_response(await self._session.show(_state(body), _member(body, "sends", False), gesture))

    async def picture(self, request: web.Request) -> web.Response:
        body = await _body(request)
        try:
            scrolls = [(int(position), int(top)) for position, top in body.get("scrolls", ())]
        except TypeError, ValueError, OverflowError:
            raise Refused("scrolls must be pairs of numbers.") from None
        return web.json_response(await self._session.picture(_member(body, "scene", ""), scrolls))

    async def save(self, request: web.Request) -> web.Response:
        body = await _body(request)
        state = _state(body)
        path = self._workspace.save(
            state.kind, state.text, _member(body, "name", ""), _member(body, "overwrite", False)
        )
        command = self._workspace.command(path, state.text, self._process.spider_loader)
        return web.json_response({"file": shown(path), "command": command})

    async def tune(self, request: web.Request) -> web.Response:
        text, workspace = _state(await _body(request)).text, self._workspace
        tuning = await tune(self._process, workspace.draft_path("script"), workspace.arguments_for(text), text=text)
        report = workspace.passwords.hide("\n".join(tuning.report()))
        return web.json_response({"text": tuning.text if tuning.is_changed else text, "report": report})

    async def preview(self, request: web.Request) -> web.StreamResponse:
        """One line of JSON for each piece of news. The page stops the crawl by hanging up."""
        text = _state(await _body(request)).text
        try:
            self._workspace.load("script", text)
        except SourceError as error:
            raise Refused(f"First put line {error.line} right: {error.cause}") from None
        response = web.StreamResponse(headers={"Content-Type": "application/x-ndjson"})
        await response.prepare(request)
        with suppress(ConnectionError):
            async with aclosing(preview(self._process, self._workspace, text)) as pieces:
                async for news in pieces:
                    await response.write(json.dumps(news).encode() + b"\n")
        return response


async def _body(request: web.Request) -> dict[str, Any]:
    with suppress(ValueError, RecursionError):
        if isinstance(body := await request.json(), dict):
            return body
    raise Refused("The request must be a JSON object.")


def _member[T](body: dict[str, Any], name: str, default: T) -> T:
    value = body.get(name, default)
    if type(value) is not type(default):
        raise Refused(f"{name} must be a {type(default).__name__}.")
    return value


def _state(body: dict[str, Any]) -> State:
    if (kind := _member(body, "kind", "")) not in SUFFIXES:
        raise Refused("kind must be script or unit.")
    # As the readers see it, so that their offsets hold.
    text = _member(body, "text", "").removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    return State(kind, text, [str(turn) for turn in _member(body, "route", list[Any]())])


def _gesture(body: dict[str, Any]) -> Gesture:
    blank = Gesture("")
    options = {each.name: _member(body, each.name, getattr(blank, each.name)) for each in fields(Gesture)}
    for name, valid in _OPTIONS.items():
        if options[name] not in valid:
            raise Refused(f"{name} cannot be {options[name]!r}.")
    return Gesture(**options)
