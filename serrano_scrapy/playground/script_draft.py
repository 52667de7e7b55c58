"""A BODED script's text, with one of its services in hand."""

from collections.abc import Mapping

from serrano_scrapy.boded.markup import Tag, read_markup
from serrano_scrapy.infer.naming import unused
from serrano_scrapy.playground.errors import Refused
from serrano_scrapy.playground.markup_text import element, source_of, walk, with_attributes, with_child, without

SAVE = element("BODEDLET", {"code": "save"})
_LOOP_STEPS = ("VAR", "EVENT", "BODEDLET", "SCRAPE")

type Attributes = Mapping[str, str | None]


def first_script(url: str) -> str:
    init = element("INIT", {"url": url, "service": "Start"})
    return element("BODED", {}, init, element("SERVICE", {"name": "Start"}, SAVE)) + "\n"


class ScriptDraft:
    """Each change gives `text` anew, so tags must be looked up again after it."""

    def __init__(self, text: str, service: str) -> None:
        self.text, self.name = text, service

    # Looking

    def steps(self) -> list[Tag]:
        """All, each at the place of its number in the loaded script."""
        return [tag for service in self._services() for tag in walk(service)]

    def service(self) -> Tag:
        return next(tag for tag in self._services() if name_of(tag) == self.name)

    def block(self) -> Tag:
        """What holds the steps that read the page: the service, or a repeating DO that reads on its way."""
        actions = [tag for tag in self.service().children if tag.name == "DO"]
        return actions[-1] if actions and actions[-1].children else self.service()

    def tail(self) -> list[Tag]:
        """The steps that see the page as it is shown."""
        children = self.block().children
        acts = [n for n, tag in enumerate(children) if tag.name in ("DO", "WAIT")]
        return children[max(acts, default=-1) + 1 :]

    def loop(self) -> Tag | None:
        """The FOREACH over the page's records."""
        loops = (tag for tag in reversed(self.tail()) if tag.name == "FOREACH")
        plain = (tag for tag in loops if all(step.name in _LOOP_STEPS for step in tag.children))
        return next((tag for tag in plain if tag.attributes.keys() & {"css", "xpath", "from"}), None)

    def _services(self) -> list[Tag]:
        return [tag for tag in read_markup(self.text, "").children if tag.name == "SERVICE"]

    def _leads_elsewhere(self, tag: Tag) -> bool:
        return tag.name == "EVENT" and _target(tag) != self.name.lower()

    # Tags

    def add(self, parent: Tag, markup: str, before: Tag | None = None) -> None:
        self.text = with_child(self.text, parent, markup, before)

    def change(self, tag: Tag, attributes: Attributes) -> None:
        self.text = with_attributes(self.text, tag, attributes)

    def delete(self, *tags: Tag) -> None:
        for tag in sorted(tags, key=lambda tag: -tag.start):
            self.text = without(self.text, tag)

    # Variables

    def names(self) -> list[str]:
        return [name_of(tag) for tag in self.steps() if tag.name == "VAR"]

    def add_variable(self, attributes: Attributes, in_loop: bool = False) -> None:
        parent = self.loop() if in_loop else self.block()
        assert parent
        later = next((tag for tag in (parent.children if in_loop else self.tail()) if tag.name != "VAR"), None)
        self.add(parent, element("VAR", attributes), later)

    def rename(self, old: str, new: str) -> None:
        for tag in reversed(self._variables(old)):
            self.change(tag, {"name": new})

    def remove(self, name: str) -> None:
        self.delete(*self._variables(name))
        self.tidy()

    def _variables(self, name: str) -> list[Tag]:
        if not (found := [tag for tag in self.steps() if tag.name == "VAR" and name_of(tag) == name]):
            raise Refused(f"No VAR is called {name}.")
        return found

    # Output

    def add_loop(self, css: str) -> None:
        """It takes over the service's output."""
        self.delete(*filter(is_output, self.tail()))
        events = (tag for tag in self.tail() if tag.name == "EVENT")
        self.add(self.block(), element("FOREACH", {"css": css}, SAVE), next(events, None))

    def tidy(self) -> None:
        """After something has gone: no loop that reads nothing, and no values that go nowhere."""
        if (loop := self.loop()) and all(map(is_output, loop.children)):
            self.delete(loop)
        block = self.loop() or self.block()
        if not any(tag.name in ("BODEDLET", "SCRAPE") or self._leads_elsewhere(tag) for tag in walk(block)):
            self.add(block, SAVE, next((tag for tag in block.children if tag.name == "EVENT"), None))

    # Events

    def add_do(self, attributes: Attributes) -> None:
        """Single values that have been picked are read before it; lists, after it."""
        later = next((tag for tag in self.tail() if tag.attributes.get("take") != "first"), None)
        block, service = self.block(), self.service()
        self.add(service, element("DO", attributes), later if block.name == "SERVICE" else block)

    def enclose_in_do(self, attributes: Attributes) -> None:
        """The steps that read the page then run in each of its rounds."""
        steps = self.tail()
        markup = element("DO", attributes, *(source_of(self.text, tag) for tag in steps))
        self.delete(*steps)
        self.add(self.service(), markup)

    def last_do(self) -> Tag:
        return [tag for tag in self.service().children if tag.name == "DO" and not tag.children][-1]

    def add_event(self, hint: str, attributes: Attributes, in_loop: bool = False, frame: str = "") -> str:
        """Into a new service, whose name it gives. That inherits the values, and emits them with its own."""
        name = self._new_service(hint, SAVE)
        block = self.loop() if in_loop else self.block()
        assert block
        self.delete(*(tag for tag in block.children if tag.attributes.get("code") == "save"))
        event = element("EVENT", {"service": name, **attributes})
        block = self.loop() if in_loop else self.block()
        assert block
        self.add(block, element("FRAME", {"css": frame}, event) if frame else event)
        return name

    def service_of_frame(self, css: str) -> str | None:
        frames = (tag for tag in self.tail() if tag.name == "FRAME" and tag.attributes.get("css") == css)
        events = (step for tag in frames for step in tag.children if step.name == "EVENT")
        return next((event.attributes["service"] for event in events), None)

    def drop_event(self, number: int) -> None:
        """With the services that only it led to, and a FOREACH or FRAME that did nothing else."""
        steps, reached = self.steps(), self._reached()
        if not 0 <= number < len(steps) or steps[number].name != "EVENT":
            raise Refused("The script has changed. Choose again.")
        event = steps[number]
        block = next(tag for tag in steps if any(child is event for child in tag.children))
        only_leads = all(tag is event or tag.attributes.get("xpath") == "string(.)" for tag in block.children)
        self.delete(block if only_leads and block.name != "SERVICE" else event)
        lost = reached - self._reached()
        self.delete(*(tag for tag in self._services() if name_of(tag).lower() in lost))
        self.tidy()

    def _reached(self) -> set[str]:
        root = read_markup(self.text, "")
        services = {name_of(tag).lower(): tag for tag in root.children if tag.name == "SERVICE"}
        names = [_target(tag) for tag in root.children if tag.name == "INIT"]
        for name in names:
            names += {_target(tag) for tag in walk(services[name]) if tag.name == "EVENT"}.difference(names)
        return set(names)

    def last_clicks(self) -> list[str]:
        """The selectors of the clicks that end the service's DOs, which each page of a listing may need."""
        clicks: list[str] = []
        for tag in self._one_off_steps():
            clicks = [*clicks, tag.attributes["css"]] if tag.attributes.keys() == {"css"} else []
        return clicks

    def add_paging(self, attributes: Attributes, clicks: int) -> list[str]:
        """Gives the services that now lie on the way to this page.

        A loop must not log in or search again on each page. So but for the last `clicks`, the DOs stay behind, and the
        last of them leads into a new service.
        """
        way_in = self._one_off_steps()[: -clicks or None]
        if way_in:
            rest = [tag for tag in self.service().children if tag.start > way_in[-1].start]
            name = self._new_service("results", *(source_of(self.text, tag) for tag in rest))
            self.delete(*rest)  # The new service is further down, so these have not moved.
            self.text = with_attributes(self.text, way_in[-1], {"service": name}, "EVENT")
            self.name = name
        self.add(self.service(), element("EVENT", {"service": self.name, **attributes}))
        return [self.name] if way_in else []

    def _one_off_steps(self) -> list[Tag]:
        steps = (tag for tag in self.service().children if tag.name == "DO")
        return [tag for tag in steps if not tag.attributes.keys() & {"repeat", "optional"}]

    def _new_service(self, hint: str, *steps: str) -> str:
        name = unused(hint.title().replace("_", ""), list(map(name_of, self._services())))
        self.add(read_markup(self.text, ""), element("SERVICE", {"name": name}, *steps))
        return name


def name_of(tag: Tag) -> str:
    return tag.attributes.get("name", "").strip()


def is_output(tag: Tag) -> bool:
    return tag.name == "BODEDLET" and tag.attributes.get("code", "").lower() in ("save", "rows")


def _target(tag: Tag) -> str:
    return tag.attributes.get("service", "").strip().lower()
