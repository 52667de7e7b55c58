"""How a report writes what came from pages: as text, without secrets, and short."""

from html import escape

from serrano_scrapy.trace.model import Trace, TracedBranch
from serrano_scrapy.upkeep.privacy import Privacy

MAX_TEXT = 500
MAX_CAPTION = 60
MAX_NAMING_VARIABLES = 4


class BranchNames:
    """Each method gives HTML."""

    def __init__(self, trace: Trace, privacy: Privacy) -> None:
        self._by_id, self._privacy = {node.id: node for node in trace.nodes}, privacy

    def text(self, text: str, limit: int = MAX_TEXT) -> str:
        hidden = self._privacy.text(text)
        return escape(hidden[:limit]) + ("…" if len(hidden) > limit else "")

    def variables(self, variables: dict[str, str], limit: int = MAX_TEXT) -> str:
        return " ".join(
            f"<code>{self.text(name)}={self.text(value, limit)}</code>" for name, value in variables.items()
        )

    def name(self, node: TracedBranch) -> str:
        """By what tells it from its siblings: the event, the variables that its parent has set, and the link."""
        parent = self._by_id.get(node.parent or "")
        own = [pair for pair in node.variables.items() if not parent or parent.variables.get(pair[0]) != pair[1]]
        own.sort(key=lambda pair: pair[1].startswith("["))  # a list is of the whole page
        element, turn = node.caption["element"], node.caption["turn"]
        parts = [f"<b>{self.text(node.service or 'Page')}</b>", self.text(node.event)]
        if element:
            parts.append(self._quoted(element))
        if turn and turn != element:
            parts.append(f"for {self._quoted(turn)}")
        parts.append(self.variables(dict(own[:MAX_NAMING_VARIABLES]), MAX_CAPTION))
        parts.append(f'<span class="dim">{self._addresses(node, parent)}</span>')
        return " ".join(filter(None, parts))

    def _addresses(self, node: TracedBranch, parent: TracedBranch | None) -> str:
        if not node.link and parent and parent.url == node.url:
            return ""
        return " → ".join(self.text(url, 200) for url in dict.fromkeys((node.link, node.url)) if url)

    def _quoted(self, words: str) -> str:
        return f"“{self.text(words, MAX_CAPTION)}”"
