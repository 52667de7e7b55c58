"""Channels, as the page script names them: "socket URL", "stream URL", "poll URL", "worker" or "pending work"."""

from collections.abc import Iterable
from urllib.parse import parse_qsl, urlsplit

MIN_TOKEN_LENGTH = 6


def connections(channels: Iterable[str]) -> list[str]:
    """The URLs of those that go to a server."""
    return [channel.partition(" ")[2] for channel in channels if "://" in channel]


def sort_of(channel: str) -> str:
    """The same for each page's own connection to one server."""
    kind, _, url = channel.partition(" ")
    return f"{kind} {urlsplit(url).netloc}" if "://" in url else channel


def is_transport(url: str, channels: Iterable[str]) -> bool:
    """Whether a request to `url` is a part of one of these connections: a poll, a message or a handshake."""
    asked = urlsplit(url)
    for connection in map(urlsplit, connections(channels)):
        path = connection.path.rstrip("/")
        if path and asked.netloc == connection.netloc and f"{asked.path}/".startswith(f"{path}/"):
            return True
    return False


def may_name_session(channels: Iterable[str]) -> bool:
    return any(urlsplit(url).query or any(map(str.isdigit, urlsplit(url).path)) for url in connections(channels))


def tokens(channels: Iterable[str]) -> list[str]:
    parts = map(urlsplit, connections(channels))
    values = (value for url in parts for value in (*url.path.split("/"), *dict(parse_qsl(url.query)).values()))
    return [value for value in values if len(value) >= MIN_TOKEN_LENGTH and not value.isalpha()]
