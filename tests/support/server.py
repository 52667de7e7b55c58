"""A real HTTP server on loopback, with a log of what it was asked."""

import json
import threading
import time
from dataclasses import dataclass, field
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit


@dataclass
class Asked:
    method: str
    path: str
    query: dict  # with the fields of a posted form
    headers: Message
    body: bytes
    at: float = field(default_factory=time.monotonic)

    @property
    def cookies(self):
        return dict(pair.strip().partition("=")[::2] for pair in self.headers.get("Cookie", "").split(";") if pair)


@dataclass
class Answer:
    """`body` may be a generator of bytes, which is streamed. Status 0 drops the connection."""

    body: object = ""
    status: int = 200
    headers: dict = field(default_factory=dict)
    type: str = "text/html; charset=utf-8"


def as_json(value, **more):
    return Answer(json.dumps(value), type="application/json", **more)


def as_script(code, **more):
    return Answer(code, type="text/javascript", **more)


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def respond(self):
        url, body = urlsplit(self.path), self.rfile.read(int(self.headers.get("Content-Length") or 0))
        form = body.decode(errors="replace") if "urlencoded" in self.headers.get("Content-Type", "") else ""
        asked = Asked(self.command, url.path, dict(parse_qsl(f"{url.query}&{form}")), self.headers, body)
        answer = self.server.answer(asked)
        self.close_connection |= not answer.status
        if not answer.status:
            return
        self.send_response(answer.status)
        for name, values in {"Content-Type": answer.type or [], **answer.headers}.items():
            for value in values if isinstance(values, list) else [values]:
                self.send_header(name, str(value))
        content = answer.body.encode() if isinstance(answer.body, str) else answer.body
        if isinstance(content, bytes):
            self.send_header("Content-Length", str(len(content)))
            content = [content]
        else:
            self.send_header("Connection", "close")
        self.end_headers()
        for chunk in content if self.command != "HEAD" else ():
            self.wfile.write(chunk)

    do_GET = do_POST = do_PUT = do_DELETE = do_OPTIONS = do_HEAD = respond

    def log_message(self, *arguments):
        pass


class Site(ThreadingHTTPServer):
    """`pages` is a function of the request, or a dict from paths to HTML, an Answer or such a function."""

    request_queue_size = 512

    def __init__(self, pages, latency=0, tls=None):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.pages, self.latency, self.log = pages, latency, []
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True, do_handshake_on_connect=False)
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self.server_port}"
        self.other_host_url = self.url.replace("127.0.0.1", "localhost")
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def answer(self, asked):
        self.log.append(asked)
        time.sleep(self.latency)
        page = self.pages if callable(self.pages) else self.pages.get(asked.path)
        page = page(asked) if callable(page) else page
        return Answer("missing", 404) if page is None else page if isinstance(page, Answer) else Answer(page)

    def hits(self, path):
        return sum(asked.path == path for asked in self.log)

    def handle_error(self, request, client_address):
        """A crawl that stops drops its connections."""

    def __exit__(self, *exception):
        self.shutdown()
        self.server_close()
