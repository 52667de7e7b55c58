"""Serves a script's folder on loopback, for an INIT with a relative URL."""

import zlib
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from mimetypes import MimeTypes
from pathlib import Path
from threading import Thread
from typing import Any

from serrano_scrapy.web.http import origin_of

_BUILT_IN_TYPES = MimeTypes().types_map[True]


class _Handler(SimpleHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    # Python's own table. Windows' registry may call a script text/plain, and a browser then refuses a module.
    extensions_map = _BUILT_IN_TYPES

    def send_head(self) -> Any:
        folder, path = Path(self.directory), Path(self.translate_path(self.path))
        path = (path / "index.html" if path.is_dir() else path).resolve()
        inside = path.is_relative_to(folder) and not any(part[0] == "." for part in path.relative_to(folder).parts)
        if not inside or not path.is_file() or not self._is_own_origin():
            return self.send_error(404)
        return super().send_head()

    def _is_own_origin(self) -> bool:
        host = self.headers.get("Host", "")
        askers = filter(None, map(self.headers.get, ("Origin", "Referer")))
        return host.startswith("127.0.0.1:") and all(origin_of(asker) == f"http://{host}" for asker in askers)

    def end_headers(self) -> None:
        self.send_header("Referrer-Policy", "same-origin")
        self.send_header("Cross-Origin-Resource-Policy", "same-origin")
        super().end_headers()

    def log_message(self, format: str, *args: Any) -> None:
        pass


class _Server(ThreadingHTTPServer):
    allow_reuse_port = True  # workers on one machine serve the same folder
    request_queue_size = 128

    def handle_error(self, request: Any, client_address: Any) -> None:
        """A connection that the crawl drops is no news."""


class FolderServer:
    """With `stable`, the port follows from the folder, so that stored jobs and cached pages keep their URLs."""

    def __init__(self, folder: Path, stable: bool) -> None:
        folder = folder.resolve()
        port = 10000 + zlib.crc32(bytes(folder)) % 20000 if stable else 0
        self._server = _Server(("127.0.0.1", port), partial(_Handler, directory=str(folder)))
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        Thread(target=self._server.serve_forever, args=(0.05,), daemon=True).start()

    def close(self) -> None:
        self._server.shutdown()
        self._server.server_close()
