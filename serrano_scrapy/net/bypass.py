"""The `bypass` list of a Playwright proxy, read as Chromium reads it."""

import re
from fnmatch import fnmatchcase
from ipaddress import ip_address, ip_network
from urllib.parse import urlsplit

RULE = re.compile(r"(?:(?P<scheme>\w+)://)?(?P<host>\[.*\]|[^:]*)(?::(?P<port>\d+))?")


def is_bypassed(url: str, rules: str) -> bool:
    return any(_matches(url, rule) for rule in re.split(r"[,;\s]+", rules.lower()) if rule)


def _matches(url: str, rule: str) -> bool:
    parts = urlsplit(url)
    host, port = parts.hostname or "", parts.port or (443 if parts.scheme == "https" else 80)
    if rule == "<local>":
        return "." not in host and ":" not in host
    try:
        return ip_address(host) in ip_network(rule, strict=False)
    except ValueError:
        match = RULE.fullmatch(rule)
    if not match or match["scheme"] not in (None, parts.scheme) or int(match["port"] or port) != port:
        return False
    pattern = match["host"].strip("[]")
    return fnmatchcase(host, f"*{pattern}" if pattern.startswith(".") else pattern)
