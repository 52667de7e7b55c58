"""The URL from which a service's pages got their JSON, as fixed words and slots."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile
from urllib.parse import unquote, unquote_plus

from serrano_scrapy.tuning.survey import DataReply, Visit, Way
from serrano_scrapy.web.http import origin_of

_SEPARATOR = re.compile(r"([/?&=]|\.json\b)")
_WORD = re.compile(r"[^\d%]{0,24}|v\d")  # what is not may be an id
_PAGING = re.compile(r"limit|size|count|length|rows|per.?page|page.?size|first|take|page|offset|start|skip", re.I)
_PRIVATE = re.compile(r"key|token|secret|auth|sig|session|id$", re.I)


def pieces(url: str) -> list[str]:
    """Of the path and the query: the words at even positions, and what separates them."""
    return _SEPARATOR.split(url.removeprefix(origin_of(url)))


@dataclass
class Endpoint:
    replies: dict[Way, DataReply]

    @cached_property
    def _model(self) -> list[str]:
        return pieces(next(iter(self.replies.values())).url)

    def value(self, way: Way, slot: int) -> str:
        piece = pieces(self.replies[way].url)[slot]
        return unquote_plus(piece) if "?" in self._model[:slot] else unquote(piece)

    def parameter(self, slot: int) -> str:
        """Its name, if the slot is the value of one."""
        return re.sub(r"\W", "", self._model[slot - 2], flags=re.ASCII) if self._model[slot - 1] == "=" else ""

    def slots(self, arguments: Collection[str]) -> list[int]:
        """The positions that vary, and those whose one value may be this sample's alone."""
        given = {unquote(word) for argument in arguments for word in _SEPARATOR.split(argument)[::2]} - {""}
        slots = []
        for slot in range(0, len(self._model), 2):
            values = {self.value(way, slot) for way in self.replies}
            piece, label = self._model[slot], self.parameter(slot)
            is_name = self._model[slot + 1 : slot + 2] == ["="]
            is_fixed = _PAGING.fullmatch(label) or (_WORD.fullmatch(piece) and not (piece and _PRIVATE.search(label)))
            if len(values) > 1 or (not is_name and (values <= given or not is_fixed)):
                slots.append(slot)
        return slots

    def pattern(self) -> str:
        """A regular expression for such URLs, whatever their queries."""
        slots, path = self.slots(()), takewhile(lambda piece: piece != "?", self._model)
        return "".join("[^/?]+" if at in slots else re.escape(piece) for at, piece in enumerate(path)) + r"(?:\?|$)"

    def template(self, names: dict[int, str]) -> str:
        return "".join(f"{{{{{names[at]}}}}}" if at in names else piece for at, piece in enumerate(self._model))


def endpoints(visits: Sequence[Visit]) -> Iterator[Endpoint]:
    """One for each reply of the first visit that has its like in all others."""
    for model in visits[0].replies if visits else ():
        alike = {visit.way: _likest(pieces(model.url), visit.replies) for visit in visits}
        if len(replies := {way: reply for way, reply in alike.items() if reply}) == len(visits):
            yield Endpoint(replies)


def _likest(model: list[str], replies: list[DataReply]) -> DataReply | None:
    def likeness(reply: DataReply) -> int:
        return sum(own == other for own, other in zip(pieces(reply.url), model, strict=True))

    return max((reply for reply in replies if pieces(reply.url)[1::2] == model[1::2]), key=likeness, default=None)
