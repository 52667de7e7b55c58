"""The `key` of BODEDLET and SCRAPE: the fields by which two items are the same."""

import json
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any, Self

from itemadapter import ItemAdapter

from serrano_scrapy.errors import PageError, unknown
from serrano_scrapy.state.branch import KeyedItem


@dataclass(frozen=True)
class Key:
    names: tuple[str, ...]

    @classmethod
    def parse(cls, text: str) -> Self:
        names = [name.strip() for name in text.split(",")]
        if not all(names):
            raise ValueError(f'{text!r} is not a list of fields, such as "id" or "shop,number"')
        return cls(tuple(sorted(set(names))))

    def check(self, fields: Collection[str]) -> None:
        """Raises ValueError."""
        for name in self.names:
            if name not in fields:
                raise ValueError(f"key: {unknown('field', name, fields)}")

    def of(self, item: Any, variables: Collection[str]) -> str | None:
        """None if all its fields are empty, since such items need not be alike. One of `variables` may be unset."""
        fields = item if isinstance(item, dict) else ItemAdapter(item)
        for name in self.names:
            if name not in fields and name not in variables:
                raise PageError(f"key: {unknown('field', name, list(fields))}")
        values = [fields.get(name) for name in self.names]
        if all(value in (None, "", []) for value in values):
            return None
        return json.dumps([self.names, values], default=str)


def without_repeats(items: list[Any], keys: Mapping[int, KeyedItem]) -> list[Any]:
    """Within one list. The crawl does the same across branches."""
    first: dict[str | int, Any] = {}
    for position, item in enumerate(items):
        first.setdefault(keys[id(item)].key if id(item) in keys else position, item)
    return list(first.values())
