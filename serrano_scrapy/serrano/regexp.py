"""JavaScript's regular expressions, run by QuickJS under limits of time and memory.

A pattern reaches the engine as data. No code from a wrapper is evaluated.
"""

import json
import threading
from collections.abc import Callable
from functools import lru_cache
from json.encoder import encode_basestring_ascii as quote
from pathlib import Path
from time import perf_counter

from serrano_scrapy.serrano.limits import REGEXP_BYTES, REGEXP_SECONDS, Failure
from serrano_scrapy.serrano.values import RegExp, Value

# A quicker search than this is ordinary work, and is not held against the limit.
_SLOW = 0.001
# What a pattern that has run away still gets for each text, so that it can serve the page's other records.
_GRACE = 0.01
_GRACE_IN_ALL = 0.5
_decode = json.JSONDecoder().raw_decode


class _Engine:
    def __init__(self) -> None:
        import quickjs

        self.context = quickjs.Context()
        self.context.set_memory_limit(REGEXP_BYTES)
        self.error = quickjs.JSException
        build = self.context.eval(Path(__file__).with_name("regexp.js").read_text(encoding="utf-8"))
        self.compiled: Callable[[str, str], Callable[..., str]] = lru_cache(maxsize=512)(
            lambda source, flags: build(quote(source), quote(flags))
        )


class _Engines(threading.local):
    """QuickJS crashes if two threads use one runtime."""

    engine: _Engine | None = None


_engines = _Engines()


class Searcher:
    """Runs searches for one page, and keeps the time that each pattern and the current field have taken."""

    def __init__(self) -> None:
        self.field_seconds = 0.0
        self._pattern_seconds: dict[str, float] = {}

    def __call__(self, operation: str, pattern: RegExp, text: str, argument: str | int = 0) -> Value:
        engine = _engines.engine
        if engine is None:
            engine = _engines.engine = _Engine()
        spent = self._pattern_seconds.get(pattern.source, 0.0)
        if self.field_seconds >= REGEXP_SECONDS or spent >= REGEXP_SECONDS + _GRACE_IN_ALL:
            raise _too_slow(pattern)
        engine.context.set_time_limit(max(REGEXP_SECONDS - max(spent, self.field_seconds), _GRACE))
        start = perf_counter()
        try:
            search = engine.compiled(pattern.source, pattern.flags)
            return _decode(search(operation, quote(text), quote(argument) if type(argument) is str else argument))[0]
        except engine.error as error:
            raise _failure(pattern, str(error).partition("\n")[0]) from None
        finally:
            if (taken := perf_counter() - start) > _SLOW:
                self.field_seconds += taken
                self._pattern_seconds[pattern.source] = spent + taken


def _too_slow(pattern: RegExp) -> Failure:
    return Failure(f"/{pattern.source[:200]}/ ran over the limit of {REGEXP_SECONDS:g} seconds")


def _failure(pattern: RegExp, message: str) -> Failure:
    if "interrupted" in message:
        return _too_slow(pattern)
    if message.startswith("SyntaxError"):
        return Failure(f"bad regular expression /{pattern.source[:200]}/{pattern.flags}:{message.partition(':')[2]}")
    return Failure(f"/{pattern.source[:200]}/ ran over the limit of {REGEXP_BYTES >> 20} MiB")


def checked(source: str, flags: str = "") -> RegExp:
    """``new RegExp(source, flags)``."""
    describe = _described if len(source) < 10_000 else _described.__wrapped__
    return RegExp(*describe(source, flags))


@lru_cache(maxsize=1024)
def _described(source: str, flags: str) -> tuple[str, str]:
    source, flags = Searcher()("describe", RegExp(source, flags), "")
    return source, flags
