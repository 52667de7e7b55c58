"""The user's HTTP cache storage, made fit for branches.

Equal requests may have replies of their own, and once the crawl has a secret, what is stored is encrypted.
"""

import json
from collections.abc import Iterable, Iterator
from functools import cached_property

from scrapy import Request, Spider
from scrapy.http import Headers, Response
from scrapy.responsetypes import responsetypes
from scrapy.settings import BaseSettings
from scrapy.utils.misc import load_object
from w3lib.http import headers_dict_to_raw, headers_raw_to_dict

from serrano_scrapy.net.secrecy import secrets_of
from serrano_scrapy.net.wire import WIRE
from serrano_scrapy.state.vault import Vault
from serrano_scrapy.web.http import BOUNDARY

PROJECT_STORAGE = "SERRANO_PROJECT_HTTPCACHE_STORAGE"
NOT_STORED = ("Cookie", "Authorization", "Proxy-Authorization")
ENCRYPTED = "http://encrypted.invalid/"  # what the storage sees in place of a URL
SALT = b"serrano_scrapy HTTP cache 2"


class BranchCacheStorage:
    def __init__(self, settings: BaseSettings) -> None:
        self._storage = load_object(settings[PROJECT_STORAGE])(settings)
        self._vault: Vault | None = None
        self._began_open = False  # the crawl had no secret at first

    def open_spider(self, spider: Spider) -> None:
        self._spider, self._secrets = spider, secrets_of(spider.crawler)
        self._storage.open_spider(spider)

    def close_spider(self, spider: Spider) -> None:
        self._storage.close_spider(spider)

    def retrieve_response(self, spider: Spider, request: Request) -> Response | None:
        plain = _without_login(request)
        for vault in self._vaults_to_try():
            if found := self._storage.retrieve_response(spider, self._stand_in(plain, vault)):
                return _unpacked(vault.unlock(found.body), request.url)
        found = self._storage.retrieve_response(spider, plain) if self._began_open else None
        # Release 0.2 put a seal where a page repeated a secret.
        if found is None or (self._secrets and b"~sealed." in _packed(found)):
            return None
        return found.replace(url=request.url)

    def store_response(self, spider: Spider, request: Request, response: Response) -> None:
        request = _without_login(request)
        if vault := self._present_vault():
            request = self._stand_in(request, vault)
            response = Response(request.url, body=vault.lock(_packed(response)))
        self._storage.store_response(spider, request, response)

    def _stand_in(self, request: Request, vault: Vault) -> Request:
        fingerprint = self._spider.crawler.request_fingerprinter.fingerprint(request)
        return Request(ENCRYPTED + vault.name(fingerprint))

    def _vaults_to_try(self) -> Iterator[Vault]:
        if vault := self._present_vault():
            yield vault
        elif self._foreseen_vault:
            yield self._foreseen_vault

    def _present_vault(self) -> Vault | None:
        """Of the first secrets. A key for each later one would make the entries depend on the order of events."""
        if not self._secrets:
            self._began_open = True
        elif not self._vault:
            self._vault = Vault(self._secrets.known, SALT)
            if self._began_open:
                self._note_names(self._secrets.names())
        return self._vault

    def _note_names(self, names: Iterable[str]) -> None:
        note = Response(ENCRYPTED, body=json.dumps(names).encode())
        self._storage.store_response(self._spider, Request(ENCRYPTED), note)

    @cached_property
    def _foreseen_vault(self) -> Vault | None:
        """Of the values that the last crawl went on to type as passwords. Its other branches may have been slower."""
        note, values = self._storage.retrieve_response(self._spider, Request(ENCRYPTED)), self._secrets.values
        foreseen = {values[name] for name in json.loads(note.body) if name in values} if note else set()
        return Vault(foreseen, SALT) if foreseen else None


def _without_login(request: Request) -> Request:
    headers = request.headers.copy()
    for name in NOT_STORED:
        headers.pop(name, None)
    # Every fingerprinter reads the body, so the lineage goes there.
    lineage = request.meta[WIRE].lineage.encode() if WIRE in request.meta else b""
    return request.replace(headers=headers, body=BOUNDARY.sub(b"", request.body) + lineage)


def _packed(response: Response) -> bytes:
    return b"%d\r\n\r\n%b\r\n\r\n%b" % (response.status, headers_dict_to_raw(response.headers), response.body)


def _unpacked(data: bytes, url: str) -> Response:
    status, head, body = data.split(b"\r\n\r\n", 2)
    headers = Headers(headers_raw_to_dict(head))
    kind = responsetypes.from_args(headers=headers, url=url, body=body)
    return kind(url, status=int(status), headers=headers, body=body)
