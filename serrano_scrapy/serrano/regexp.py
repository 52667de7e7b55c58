"""JavaScript's regular expressions, run by QuickJS under limits of time and memory.

A pattern reaches the engine as data. No code from a wrapper is evaluated.
"""

import json
import threading
from collections.abc import Callable
from functools import lru_cache
from json.encoder import encode_basestring_ascii as quote
from pathlib import Path
from time import thread_time

from serrano_scrapy.errors import SetupError
from serrano_scrapy.serrano.limits import REGEXP_BYTES, REGEXP_SECONDS, Failure
from serrano_scrapy.serrano.values import UNDEFINED, RegExp, Value

# A quicker search than this is ordinary work, and is not held against the limit.
_SLOW = 0.001
# What a pattern that has run away still gets for each text, so that it can serve the page's other records.
_GRACE = 0.01
_GRACE_IN_ALL = 0.5
_raw_decode = json.JSONDecoder().raw_decode


class _Engine:
    def __init__(self) -> None:
        try:
            import quickjs
        except ImportError:  # it has no wheel for Intel Macs, and is left out there
            raise SetupError("regular expressions need `pip install quickjs-ng`, which needs a C compiler") from None
        self.context = quickjs.Context()
        self.context.set_memory_limit(REGEXP_BYTES)
        self.seconds = 0.0
        self.error = quickjs.JSException
        build = self.context.eval(Path(__file__).with_name("regexp.js").read_text(encoding="utf-8"))
        self.compiled: Callable[[str, str, str], Callable[..., str]] = lru_cache(maxsize=512)(
            lambda operation, source, flags: build(operation, quote(source), quote(flags))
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

    def run(self, operation: str, pattern: RegExp, text: str, argument: str | int = 0) -> Value:
        engine = _engines.engine
        if engine is None:
            engine = _engines.engine = _Engine()
        spent = self._pattern_seconds.get(pattern.source, 0.0)
        seconds = self._time_left(pattern, spent) if spent or self.field_seconds else REGEXP_SECONDS
        if seconds != engine.seconds:
            engine.seconds = seconds
            engine.context.set_time_limit(seconds)
        if type(argument) is str:
            argument = quote(argument)
        start = thread_time()
        try:
            search = engine.compiled(operation, pattern.source, pattern.flags)
            is_plain = text.isascii() and "\0" not in text
            found = search(text, argument) if is_plain else search(quote(text), argument, True)
            return found[1:].split("\xff") if found[0] == "\xff" else _decode(found)
        except engine.error as error:
            raise _failure(pattern, str(error).partition("\n")[0]) from None
        finally:
            if (taken := thread_time() - start) > _SLOW:
                self.field_seconds += taken
                self._pattern_seconds[pattern.source] = spent + taken

    def _time_left(self, pattern: RegExp, spent: float) -> float:
        if self.field_seconds >= REGEXP_SECONDS or spent >= REGEXP_SECONDS + _GRACE_IN_ALL:
            raise _too_slow(pattern)
        return max(REGEXP_SECONDS - max(spent, self.field_seconds), _GRACE)


def _decode(text: str) -> Value:
    found = _raw_decode(text)[0]
    # A group that took no part is undefined, which JSON cannot say.
    return [UNDEFINED if group is None else group for group in found] if type(found) is list else found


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
    described = Searcher().run("describe", RegExp(source, flags), "")
    return described["source"], described["flags"]
