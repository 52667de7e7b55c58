"""The errors that users see, and the wording that they share."""

from collections.abc import Iterable
from difflib import get_close_matches

CLOSE = 0.7  # the least likeness, from 0 to 1, of a name that may have been meant
FEW = 20
LOOKALIKES = {
    **{quote: f'{quote} is a curly quote: type " instead' for quote in "\u201c\u201d\u201e"},
    **{quote: f"{quote} is a curly quote: type ' instead" for quote in "\u2018\u2019"},
    **{
        space: f"it has a no-break space (U+{ord(space):04X}): type a plain space instead"
        for space in "\xa0\u202f\u2007"
    },
    **{space: f"it has an invisible character (U+{ord(space):04X}): remove it" for space in "\u200b\u2060\ufeff"},
}


class SourceError(Exception):
    """A fault in a file that a user wrote. Prints as ``FILE:LINE: cause``."""

    def __init__(self, cause: str, file: str | None = None, line: int | None = None) -> None:
        super().__init__(cause, file, line)
        self.cause, self.file, self.line = cause, file, line
        self.others: list[SourceError] = []  # found in the same reading

    def __str__(self) -> str:
        place = ":".join(str(part) for part in (self.file, self.line) if part)
        text = f"{place}: {self.cause}" if place else self.cause
        return text.encode(errors="backslashreplace").decode()  # JSON may hold half a surrogate pair


class ScriptError(SourceError):
    """A BODED script is wrong."""


class WrapperError(SourceError):
    """A Serrano wrapper is wrong, or its wait or action failed."""


class PageError(Exception):
    """A page cannot be loaded, read or acted on. It fails one branch."""


class FoundNothing(PageError):
    def __init__(self, reader: str, with_sign: str, with_any: str) -> None:
        super().__init__(
            f"{reader} found nothing on this page. If such a page is rightly empty, name its sign with {with_sign}, "
            f"or allow any with {with_any}"
        )


class Skipped(Exception):
    """A page is not to be visited: robots.txt, allowed domains or its scheme say so. No failure."""


class Stopped(Exception):
    """The crawl is shutting down. The branch is left unfinished."""


class CrawlError(Exception):
    """A crawl that `run` started has failed, in part or whole."""

    SHOWN = 10  # failures in its message

    def __init__(self, failures: list[str]) -> None:
        super().__init__(failures)
        self.failures = failures

    def __str__(self) -> str:
        more = len(self.failures) - self.SHOWN
        return "\n".join(self.failures[: self.SHOWN]) + (f"\nand {more:,} more" if more > 0 else "")


class SetupError(Exception):
    """The crawl cannot go on as it is set up: a setting, an argument, the browser or the job."""


def unknown(kind: str, name: str, valid: Iterable[str]) -> str:
    """Says that `name` is no `kind`. Names the one that is close to it, or else all, if they are few."""
    by_lower = {each.lower(): each for each in valid}
    message = f"unknown {kind} {name!r}{odd_characters(name)}"
    if close := get_close_matches(name.lower(), by_lower, n=1, cutoff=CLOSE):
        return f"{message}; did you mean {by_lower[close[0]]!r}?"
    return f"{message}; the choices are {', '.join(by_lower.values())}" if 0 < len(by_lower) <= FEW else message


def odd_characters(text: str) -> str:
    """A hint to append to a message, if the text has what word processors and web pages put in place of plain signs."""
    odd = next((character for character in text if character in LOOKALIKES), None)
    return f"; {LOOKALIKES[odd]}" if odd else ""
