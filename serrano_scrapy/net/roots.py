"""The root certificates that HTTPS is checked against. On Windows and most Macs, OpenSSL by itself has none."""

import ssl
from functools import cache, lru_cache
from typing import Any

import certifi
from OpenSSL import crypto
from scrapy.core.downloader.contextfactory import _get_creator_context, _ScrapyClientContextFactory


class RootedContextFactory(_ScrapyClientContextFactory):
    """Scrapy has no setting for roots, and no public class that keeps its other TLS settings."""

    @lru_cache(maxsize=64)  # noqa: B019 - else each connection reads the roots again
    def creatorForNetloc(self, hostname: bytes, port: int) -> Any:
        creator = super().creatorForNetloc(hostname, port)
        store = _get_creator_context(creator).get_cert_store()
        assert store
        for certificate in _more_roots():
            store.add_cert(certificate)
        return creator


@cache
def _more_roots() -> list[crypto.X509]:
    """Python's, which on Windows are the system's, and Mozilla's."""
    context = ssl.create_default_context()
    context.load_verify_locations(certifi.where())
    return [crypto.load_certificate(crypto.FILETYPE_ASN1, each) for each in context.get_ca_certs(binary_form=True)]
