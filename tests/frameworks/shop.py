"""The server side of the apps: their shell, their bundles and one JSON API."""

import json
import random
from mimetypes import guess_type
from pathlib import Path

from tests.support.server import Answer, Asked, as_json

WORDS = ["amber", "birch", "cedar", "Émile", "R&D", "<b>", "索引"]
PAGE_SIZE = 10
LOGIN = {"user": "ada", "password": "correct horse"}
ORDERS = {"A1": 12, "B2": 34, "C3": 56}


class Shop:
    def __init__(self, bundles: Path, app: str, count: int, seed: int = 1) -> None:
        self.bundles, self.app, rng = bundles, app, random.Random(seed)
        self.products = [
            {
                "id": number,
                "name": f"{' '.join(rng.sample(WORDS, 2))} {number}",
                "kind": rng.choice(["tool", "toy"]),
                "price": f"{rng.uniform(1, 500):.2f}",
                "stock": rng.randrange(1, 100),
            }
            for number in range(count)
        ]

    def search(self, text: str, kind: str = "") -> list[dict]:
        return [each for each in self.products if text in each["name"] and kind in ("", each["kind"])]

    def __call__(self, asked: Asked) -> Answer | None:
        match asked.path.split("/")[1:]:
            case ["assets", *parts]:
                content, kind = self.bundles.joinpath(*parts).read_bytes(), guess_type(asked.path)[0]
                return Answer(content, type=str(kind), headers={"Cache-Control": "max-age=3600"})
            case ["api", *parts]:
                return self._api(asked, parts)
        main = f"/assets/{self.app}/main"
        return Answer(
            f"<!doctype html><title>Shop</title><link rel=stylesheet href={main}.css>"
            f"<script type=module src={main}.js></script><div id=app></div>"
        )

    def _api(self, asked: Asked, parts: list[str]) -> Answer:
        match parts:
            case ["products"]:
                page = int(asked.query["page"])
                rest = self.products[(page - 1) * PAGE_SIZE :]
                return as_json({"page": page, "products": rest[:PAGE_SIZE], "more": len(rest) > PAGE_SIZE})
            case ["search"]:
                return as_json(self.search(asked.query["q"], asked.query.get("kind", "")))
            case ["product", number]:
                return as_json(self.products[int(number)])
            case ["stock", number]:
                return as_json(self.products[int(number)]["stock"])
            case ["login"] if json.loads(asked.body) == LOGIN:
                return as_json({"token": "t0ken"}, headers={"Set-Cookie": "visitor=ada; Path=/; HttpOnly"})
            case ["orders"] if _logged_in(asked):
                return as_json(list(ORDERS))
            case ["order", name] if _logged_in(asked):
                return as_json(ORDERS[name])
        return as_json(None, status=403)


def _logged_in(asked: Asked) -> bool:
    """A replica must have both: the cookie, and the token that lives only in the page's memory."""
    return asked.cookies.get("visitor") == "ada" and asked.headers.get("Authorization") == "t0ken"
