"""JavaScript's Date, with UTC as the local time."""

import math
import re
import time
from dataclasses import dataclass
from datetime import datetime, timedelta

from serrano_scrapy.cleaning.dates import FROZEN_TIME

DAY = 86_400_000
MINUTE = 60_000
MONTHS = "january february march april may june july august september october november december".split()  # noqa: SIM905
WEEKDAYS = ["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"]

_EPOCH = datetime(1970, 1, 1)
# The calendar repeats after 400 years, which lets datetime serve for years outside its own range.
_CYCLE = 146_097 * DAY
_ISO = re.compile(
    r"(?P<year>\d{4}|[+-]\d{6})(?:-(?P<month>\d\d)(?:-(?P<day>\d\d))?)?"
    r"(?:[T ](?P<hour>\d\d):(?P<minute>\d\d)(?::(?P<second>\d\d)(?:\.(?P<fraction>\d+))?)?"
    r"(?:Z|(?P<sign>[+-])(?P<zone_hour>[01]\d|2[0-3]):?(?P<zone_minute>[0-5]\d))?|Z)?",
    re.ASCII | re.IGNORECASE,
)
_WORDS = re.compile(
    r"(?P<name>[a-z]{3,9})\.? (?P<day>\d\d?),? (?P<year>\d{4})"
    r"(?:,? (?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d))?(?: ?(?P<half>[ap])m)?)?",
    re.ASCII | re.IGNORECASE,
)


@dataclass(frozen=True, eq=False)
class Date:
    """Milliseconds since 1970, or NaN for an invalid date."""

    time: float

    @classmethod
    def at(cls, time: float) -> Date:
        return cls(float(math.trunc(time)) if abs(time) <= 8.64e15 else math.nan)

    @property
    def valid(self) -> bool:
        return self.time == self.time

    def parts(self) -> tuple[int, datetime]:
        """The year, and a datetime that is right in all but the year."""
        cycles, rest = divmod(int(self.time), _CYCLE)
        moment = _EPOCH + timedelta(milliseconds=rest)
        return moment.year + 400 * cycles, moment

    def iso(self) -> str:
        year, moment = self.parts()
        return (f"{year:04}" if 0 <= year <= 9999 else f"{year:+07}") + moment.isoformat("T", "milliseconds")[4:] + "Z"

    def day_text(self) -> str:
        if not self.valid:
            return "Invalid Date"
        year, moment = self.parts()
        return f"{WEEKDAYS[moment.weekday()]} {MONTHS[moment.month - 1][:3].title()} {moment.day:02} {year:04}"

    def text(self) -> str:
        if not self.valid:
            return "Invalid Date"
        return f"{self.day_text()} {self.parts()[1]:%H:%M:%S} GMT+0000 (Coordinated Universal Time)"


INVALID = Date(math.nan)


def now() -> Date:
    return Date.at(FROZEN_TIME.get(time.time()) * 1000)


def parse_date(text: str) -> Date:
    text = " ".join(text.split())
    found = _ISO.fullmatch(text) or _WORDS.fullmatch(text)
    if not found:
        return INVALID
    part = {name: value for name, value in found.groupdict().items() if value}
    hour, minute, second = (int(part.get(name, 0)) for name in ("hour", "minute", "second"))
    month, day = int(part.get("month", 1)), int(part.get("day", 1))
    if "name" in part:
        month = next((n for n, name in enumerate(MONTHS, 1) if name.startswith(part["name"].lower())), 0)
    if "half" in part:
        if hour > 12:
            return INVALID
        hour = hour % 12 + 12 * (part["half"] in "pP")
    clock = ((hour * 60 + minute) * 60 + second) * 1000 + int(part.get("fraction", "")[:3].ljust(3, "0"))
    if not (1 <= month <= 12 and 1 <= day <= 31 and minute < 60 and second < 60 and clock <= DAY):
        return INVALID
    cycles, year = divmod(int(part["year"]) - 2000, 400)
    # As in Chromium, February 30 runs on into March.
    days = (datetime(2000 + year, month, 1) - _EPOCH).days + day - 1
    zone = (int(part.get("zone_hour", 0)) * 60 + int(part.get("zone_minute", 0))) * MINUTE
    return Date.at(cycles * _CYCLE + days * DAY + clock + (zone if part.get("sign") == "-" else -zone))
