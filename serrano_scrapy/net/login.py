"""A saved login: Playwright's storage state, as the visitor that a crawl starts with."""

import json
from collections.abc import Mapping
from datetime import datetime
from pathlib import Path
from typing import Any

from scrapy.settings import BaseSettings

from serrano_scrapy.errors import SourceError
from serrano_scrapy.project.files import read_text, shown
from serrano_scrapy.project.settings import default_context
from serrano_scrapy.state.trail import Visitor
from serrano_scrapy.web.cookies import is_valid


def first_visitor(settings: BaseSettings, arguments: Mapping[str, Any]) -> Visitor:
    return saved_visitor(arguments.get("storage_state") or default_context(settings).get("storage_state"))


def saved_visitor(state: str | Path | dict[str, Any] | None) -> Visitor:
    if not state:
        return Visitor()
    file = "storage_state" if isinstance(state, dict) else shown(Path(state))
    try:
        saved = state if isinstance(state, dict) else json.loads(read_text(Path(state)))
        if not {"cookies", "origins"} & set(saved):
            raise KeyError("cookies")
        cookies = [_cookie(**cookie) for cookie in saved.get("cookies", ())]
        return Visitor(
            list(filter(is_valid, cookies)), {each["origin"]: _storage(each) for each in saved.get("origins", ())}
        )
    except json.JSONDecodeError as error:
        raise SourceError(f"this is not JSON: {error.msg}", file, error.lineno) from None
    except AttributeError, KeyError, TypeError, ValueError:
        raise SourceError(
            "this is not a storage state as Playwright saves it, with cookies and origins", file
        ) from None


def _cookie(name: str, value: str, domain: str, path: str = "/", **more: Any) -> dict[str, Any]:
    kept: dict[str, Any] = {key: more[key] for key in ("expires", "httpOnly", "secure", "sameSite") if key in more}
    if kept.get("sameSite") == "None" and not kept.get("secure"):
        del kept["sameSite"]  # Chromium would drop the cookie
    return {"name": name, "value": value, "domain": domain, "path": path, **kept}


def _storage(origin: dict[str, Any]) -> dict[str, Any]:
    local = [[entry["name"], entry["value"]] for entry in origin.get("localStorage", ())]
    databases = [each | {"stores": list(map(_store, each["stores"]))} for each in origin.get("indexedDB", ())]
    return {"local": local, "session": [], "databases": databases}


def _store(store: dict[str, Any]) -> dict[str, Any]:
    def with_key_path(part: dict[str, Any]) -> dict[str, Any]:
        return part | {"keyPath": part.get("keyPathArray", part.get("keyPath"))}

    def column(name: str) -> list[Any]:
        records = store["records"]
        return [
            "Array",
            [_decoded(r[f"{name}Encoded"]) if f"{name}Encoded" in r else _packed(r.get(name)) for r in records],
        ]

    rows = ["Array", [column("key"), column("value")]]
    return with_key_path(store) | {"indexes": list(map(with_key_path, store["indexes"])), "records": None, "rows": rows}


def _packed(value: Any) -> Any:
    """As browser/page/storage.js packs JSON data."""
    if isinstance(value, dict):
        return ["Object", [["Array", [key, _packed(part)]] for key, part in value.items()]]
    return ["Array", list(map(_packed, value))] if isinstance(value, list) else value


def _decoded(value: Any) -> Any:
    """The same, from Playwright's notation for what JSON cannot hold."""
    if not isinstance(value, dict):
        return value
    if "o" in value:
        return ["Object", [["Array", [entry["k"], _decoded(entry["v"])]] for entry in value["o"]]]
    if "a" in value:
        return ["Array", list(map(_decoded, value["a"]))]
    if "d" in value:
        return ["Date", datetime.fromisoformat(value["d"]).timestamp() * 1000]
    return ["undefined"] if value.get("v") == "undefined" else None
