"""Whether a service has found anything on its page. A page that gives nothing is a failure."""

from dataclasses import dataclass

from serrano_scrapy.boded.expressions import Selector


@dataclass
class Finds:
    matched: bool | None = None  # whether any VAR has a value; None before the first
    found: bool = False
    _sought_nodes: bool = False
    _sought_link: bool = False
    _computed: bool = False

    @property
    def are_none(self) -> bool:
        """A service whose VARs all compute their values cannot tell an empty page, and neither can one without any."""
        return not self.found and (self._sought_nodes or (self._sought_link and not self._computed))

    @property
    def lack_values(self) -> bool:
        return self.matched is False and self._sought_nodes

    def note_variable(self, matched: bool) -> None:
        """A VAR has looked for nodes or JSON."""
        self.matched = self.matched or matched
        self.note_nodes(matched)

    def note_computed(self, value: object, selector: Selector) -> None:
        self._computed = True
        self.matched = self.matched or value not in (None, "")
        self.found = self.found or (bool(value) and selector.reads_page)

    def note_nodes(self, found: bool) -> None:
        self._sought_nodes = True
        self.found = self.found or found

    def note_link(self, found: bool) -> None:
        self._sought_link = True
        self.found = self.found or found
