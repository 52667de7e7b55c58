"""JMESPath, checked when a file is loaded."""

import re
from collections.abc import Iterable
from functools import lru_cache

lazy import jmespath

from serrano_scrapy.cleaning.literals import Json
from serrano_scrapy.errors import PageError, odd_characters

_LAST_KEY = re.compile(r"(?:(.+)\.)?(\w+)")


class JsonPath:
    def __init__(self, source: str) -> None:
        """Raises ValueError."""
        self.source = source
        try:
            self._compiled = jmespath.compile(source)
        except (ValueError, RecursionError) as error:
            cause = str(error).partition(":")[0] + odd_characters(source)
            raise ValueError(f"bad JMESPath {source!r}: {cause}") from None

    def search(self, data: Json) -> Json:
        try:
            found: Json = self._compiled.search(data)
        except (ValueError, TypeError, RecursionError) as error:
            raise PageError(f"jmespath: {error}") from None
        return found

    def first_in(self, candidates: Iterable[Json]) -> Json:
        """A script may hold several literals."""
        return next((value for data in candidates if (value := self.search(data)) is not None), None)

    def is_null_in(self, data: Json) -> bool:
        """Whether the data has the path's last key, and says null there. `search` gives null for a missing key too."""
        if not (last := _LAST_KEY.fullmatch(self.source.strip())):
            return False
        try:
            holder = json_path(last[1]).search(data) if last[1] else data
        except ValueError, PageError:
            return False
        return isinstance(holder, dict) and holder.get(last[2], "") is None


@lru_cache(maxsize=1024)
def json_path(source: str) -> JsonPath:
    """Raises ValueError."""
    return JsonPath(source)
