"""Writes clicks into one service of a BODED script."""

from collections.abc import Callable, Iterator
from dataclasses import replace

from serrano_scrapy.boded.markup import Tag, read_markup
from serrano_scrapy.dom.page import Element, Page
from serrano_scrapy.dom.suggest import like
from serrano_scrapy.dom.text import text_of
from serrano_scrapy.playground.errors import Refused
from serrano_scrapy.playground.fields import Column, found_in, holds, records_of, relative, selector_for
from serrano_scrapy.playground.markup_text import element, with_attributes, with_child, without
from serrano_scrapy.playground.naming import name_for, unused

MOST_REPEATS = "20"
_REPEAT = {"repeat": "true", "max": MOST_REPEATS}
_SAVE = element("BODEDLET", {"code": "save"})
_NO_KIND = ("link", "title", "name")  # Names of a link that do not say what kind of page it opens.
_ITSELF = (".", "string(.)")


def first_script(url: str) -> str:
    init = element("INIT", {"url": url, "service": "Start"})
    return element("BODED", {}, init, element("SERVICE", {"name": "Start"}, _SAVE)) + "\n"


class ScriptDraft:
    """Each change gives `text` anew, so tags are looked up again after it."""

    ways = ("each", "follow", "next", "do", "more")

    def __init__(self, text: str, page: Page, service: str) -> None:
        self.text, self._page, self._name = text, page, service
        self.turns: list[str] = []  # The services that now lie between the route's end and the page.

    # Fields

    def names(self) -> list[str]:
        return [_name(tag) for tag in self._tags("VAR")]

    def columns(self) -> list[Column]:
        columns = [self._column(tag, [None]) for tag in self._tail() if tag.name == "VAR" and "css" in tag.attributes]
        if loop := self._loop():
            records = self._records(loop)
            variables = (tag for tag in loop.children if tag.name == "VAR")
            columns += [replace(self._column(tag, [*records]), many=True) for tag in variables]
        return columns

    def write(self, columns: list[Column]) -> None:
        for column in columns:
            if column.many and self._fit_loop(column.elements):
                self._write_in_loop(column)
            else:
                css = selector_for(self._page, column.elements)
                self._put(column, self._service, css, not column.many)
        self._fit_output()

    def rename(self, old: str, new: str) -> None:
        for tag in reversed(self._variables(old)):
            self.text = with_attributes(self.text, tag, {"name": new})

    def remove(self, name: str) -> None:
        for tag in reversed(self._variables(name)):
            self.text = without(self.text, tag)
        self._fit_output()

    # Events

    def enter(self, control: Element, value: str, kind: str = "ONCHANGE") -> None:
        self._do({"css": selector_for(self._page, [control]), "type": kind, "value": value})

    def scroll(self) -> None:
        self._do({"type": "ONSCROLL", **_REPEAT})

    def click(self, control: Element, way: str) -> None:
        if way == "each":
            return self._each(control)
        css = selector_for(self._page, [control], by_text=True)
        if way in ("do", "more"):
            return self._do({"css": css} | (_REPEAT if way == "more" else {}))
        if way == "next":
            self._leave_steps_behind()
        service = self._name if way == "next" else self._new_service(name_for(control, "page"))
        self.text = with_child(self.text, self._service(), element("EVENT", {"service": service, "css": css}))
        return None if way == "next" else self._hand_over_output()

    def _each(self, control: Element) -> None:
        page, columns, had_loop = self._page, self.columns(), self._loop()
        links, name = like(page, [control]), name_for(control, "link")
        records = records_of(links)
        inside = [column for column in columns if column.many and holds(records, column.elements) and not had_loop]
        steps = [
            element("EVENT", {"service": self._new_service("details" if name in _NO_KIND else name), "xpath": "."})
        ]
        if not inside and len(set(map(text_of, links))) > 1:
            steps.insert(0, element("VAR", {"name": unused(name, self.names()), "xpath": "string(.)"}))
        loop = element("FOREACH", {"css": selector_for(page, links)}, *steps)
        paging = next((tag for tag in self._tail() if tag.attributes.get("service") == self._name), None)
        self.text = with_child(self.text, self._service(), loop, paging)
        self.write(inside)
        self._hand_over_output()

    def _do(self, attributes: dict[str, str]) -> None:
        """Single values that have been picked are read before it; lists, after it."""
        later = next((tag for tag in self._tail() if tag.attributes.get("take") != "first"), None)
        self.text = with_child(self.text, self._service(), element("DO", attributes), later)

    def _leave_steps_behind(self) -> None:
        """A loop must not log in or search again on each page, so the last DO becomes the way into a new service."""
        children = self._service().children
        done = [n for n, tag in enumerate(children) if tag.name == "DO" and "repeat" not in tag.attributes]
        if not done or len(children) == done[-1] + 1:
            return
        last, rest = children[done[-1]], children[done[-1] + 1 :]
        steps = [self.text[tag.start : tag.end].replace("\n    ", "\n") for tag in rest]
        name = self._new_service("results", *steps)
        for tag in reversed(rest):  # The new service is further down, so these have not moved.
            self.text = without(self.text, tag)
        self.text = with_attributes(self.text, last, {"service": name, "optional": None}, "EVENT")
        self._name = name
        self.turns.append(name)

    def _new_service(self, hint: str, *steps: str) -> str:
        name = unused(hint.title().replace("_", ""), [_name(tag) for tag in self._tags("SERVICE")])
        self.text = with_child(self.text, self._root(), element("SERVICE", {"name": name}, *steps or [_SAVE]))
        return name

    # Output

    def _lists(self) -> bool:
        return any(tag.name == "VAR" and _is_list(tag) for tag in self._tail())

    def _output(self) -> Tag | None:
        return next((tag for tag in self._tail() if tag.attributes.get("code") in ("save", "rows")), None)

    def _fit_output(self) -> None:
        code = "rows" if self._lists() else "save"
        if output := self._output():
            self.text = with_attributes(self.text, output, {"code": code})
        elif code == "rows" and not any(tag.name in ("BODEDLET", "SCRAPE") for tag in self._tail()):
            self.text = with_child(self.text, self._service(), element("BODEDLET", {"code": code}))

    def _hand_over_output(self) -> None:
        """The next page inherits the values, and emits them with its own."""
        if (output := self._output()) and not self._lists():
            self.text = without(self.text, output)

    # The FOREACH over a list of links

    def _loop(self) -> Tag | None:
        for tag in reversed(self._tail()):
            plain = all("css" in step.attributes or step.attributes.get("xpath") in _ITSELF for step in tag.children)
            if tag.name == "FOREACH" and "css" in tag.attributes and plain:
                return tag
        return None

    def _the_loop(self) -> Tag:
        loop = self._loop()
        assert loop
        return loop

    def _records(self, loop: Tag) -> list[Element]:
        return found_in(self._page, loop.attributes["css"], [None])

    def _fit_loop(self, elements: list[Element]) -> bool:
        """Says whether the values go with the loop's links. If need be, it goes over their whole records instead."""
        if not (loop := self._loop()):
            return False
        nodes = self._records(loop)
        if holds(nodes, elements):
            return True
        records = records_of(nodes)
        if not holds(records, elements):
            return False
        for tag in reversed(loop.children):
            css, _ = relative(self._page, found_in(self._page, tag.attributes.get("css", ""), nodes), records)
            take = {"take": "first"} if tag.name == "VAR" and "xpath" in tag.attributes else {}
            self.text = with_attributes(self.text, tag, {"xpath": None, "css": css} | take)
        self.text = with_attributes(self.text, loop, {"css": selector_for(self._page, records)})
        return True

    def _write_in_loop(self, column: Column) -> None:
        css, several = relative(self._page, column.elements, self._records(self._the_loop()))
        self._put(column, self._the_loop, css, not several)

    # Tags

    def _put(self, column: Column, parent: Callable[[], Tag], css: str, first: bool) -> None:
        attributes = {
            "name": column.name,
            "css": css or None,
            "xpath": None if css else ".",
            "take": "first" if first else None,
            "as": None if column.form == "text" else column.form,
        }
        old = next((tag for tag in _walk(self._service()) if tag.name == "VAR" and _name(tag) == column.name), None)
        if old and old in parent().children:
            self.text = with_attributes(self.text, old, attributes)
            return
        self.text = without(self.text, old) if old else self.text
        later = next((tag for tag in _after_actions(parent()) if tag.name != "VAR"), None)
        self.text = with_child(self.text, parent(), element("VAR", attributes), later)

    def _column(self, tag: Tag, scopes: list[Element | None]) -> Column:
        elements = found_in(self._page, tag.attributes.get("css", ""), scopes, first=not _is_list(tag))
        return Column(_name(tag), elements, tag.attributes.get("as", "text").lower(), _is_list(tag))

    def _root(self) -> Tag:
        return read_markup(self.text, "")

    def _tags(self, kind: str) -> list[Tag]:
        return [tag for tag in _walk(self._root()) if tag.name == kind]

    def _variables(self, name: str) -> list[Tag]:
        if not (found := [tag for tag in self._tags("VAR") if _name(tag) == name]):
            raise Refused(f"No VAR is called {name}.")
        return found

    def _service(self) -> Tag:
        return next(tag for tag in self._tags("SERVICE") if _name(tag) == self._name)

    def _tail(self) -> list[Tag]:
        return _after_actions(self._service())


def _after_actions(parent: Tag) -> list[Tag]:
    """The steps that see the page as it is shown."""
    acts = [n for n, tag in enumerate(parent.children) if tag.name in ("DO", "WAIT")]
    return parent.children[max(acts, default=-1) + 1 :]


def _walk(tag: Tag) -> Iterator[Tag]:
    yield tag
    for child in tag.children:
        yield from _walk(child)


def _name(tag: Tag) -> str:
    return tag.attributes.get("name", "").strip()


def _is_list(variable: Tag) -> bool:
    xpath = variable.attributes.get("xpath", "")
    return variable.attributes.get("take", "").lower() != "first" and "(" not in xpath.partition("[")[0][1:]
