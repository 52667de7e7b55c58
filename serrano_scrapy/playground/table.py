"""Items as the playground's table gets them."""

import json
from collections.abc import Iterable
from typing import Any

from itemadapter import ItemAdapter

from serrano_scrapy.state.secrets import Secrets

MAX_CELL = 500  # characters

type Row = list[tuple[str, str | None]]


def rows(items: Iterable[Any], secrets: Secrets) -> list[Row]:
    """Pairs of name and text, since a JavaScript object would sort names that are numbers."""
    return [[(str(name), _cell(value, secrets)) for name, value in ItemAdapter(item).items()] for item in items]


def _cell(value: Any, secrets: Secrets) -> str | None:
    if value is None:
        return None
    text = secrets.hide(value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str))
    return text if len(text) <= MAX_CELL else text[:MAX_CELL] + "…"
