"""The user's HTTP cache storage, made fit for branches: equal requests may have replies of their own."""

from scrapy import Request, Spider
from scrapy.http import Headers, Response
from scrapy.settings import BaseSettings
from scrapy.utils.misc import load_object

from serrano_scrapy.errors import PageError
from serrano_scrapy.net.secrecy import secrets_of
from serrano_scrapy.net.wire import WIRE
from serrano_scrapy.state.secrets import Secrets
from serrano_scrapy.web.http import BOUNDARY

PROJECT_STORAGE = "SERRANO_PROJECT_HTTPCACHE_STORAGE"
NOT_STORED = ("Cookie", "Authorization", "Proxy-Authorization")


class BranchCacheStorage:
    def __init__(self, settings: BaseSettings) -> None:
        self._storage = load_object(settings[PROJECT_STORAGE])(settings)
        self._secrets = Secrets()

    def open_spider(self, spider: Spider) -> None:
        self._secrets = secrets_of(spider.crawler)
        self._storage.open_spider(spider)

    def close_spider(self, spider: Spider) -> None:
        self._storage.close_spider(spider)

    def retrieve_response(self, spider: Spider, request: Request) -> Response | None:
        response = self._storage.retrieve_response(spider, self._stored(request))
        if response is None:
            return None
        unseal = self._secrets.unseal
        try:
            headers = {name: list(map(unseal, values)) for name, values in response.headers.items()}
            return response.replace(url=request.url, headers=headers, body=unseal(response.body))
        except PageError:
            return None  # it was stored with another password

    def store_response(self, spider: Spider, request: Request, response: Response) -> None:
        stored = self._stored(request)
        sealed = response.replace(
            url=stored.url, headers=self._sealed(response.headers), body=self._secrets.seal(response.body)
        )
        self._storage.store_response(spider, stored, sealed)

    def _stored(self, request: Request) -> Request:
        seal = self._secrets.seal
        headers = self._sealed(request.headers)
        for name in NOT_STORED:
            headers.pop(name, None)
        # Every fingerprinter reads the body, so the lineage goes there.
        lineage = request.meta[WIRE].lineage.encode() if WIRE in request.meta else b""
        url = seal(request.url.encode()).decode()
        url = url if "://" in url else f"http://sealed/{url}"
        return request.replace(url=url, headers=headers, body=seal(BOUNDARY.sub(b"", request.body)) + lineage)

    def _sealed(self, headers: Headers) -> Headers:
        return Headers({name: list(map(self._secrets.seal, values)) for name, values in headers.items()})
