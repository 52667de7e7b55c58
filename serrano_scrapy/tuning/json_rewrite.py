"""Rewrites a service, and all that it leads to, to read the site's own JSON in place of pages."""

from collections.abc import Sequence
from contextlib import suppress
from itertools import islice, product

from serrano_scrapy.boded.steps import Bodedlet, EventStep, Foreach, Service, Step, Var
from serrano_scrapy.cleaning.literals import Json
from serrano_scrapy.tuning.edits import INIT, Attributes, Edit, Rewrite, block, is_itself, line, required, spelt
from serrano_scrapy.tuning.endpoints import Endpoint, endpoints
from serrano_scrapy.tuning.evidence import Unproven, check_distinct, names_in, the_source, unused
from serrano_scrapy.tuning.json_paging import Counting, next_page_test
from serrano_scrapy.tuning.json_values import Spot, columns, variable_edit
from serrano_scrapy.tuning.page_values import Need, source_in_page
from serrano_scrapy.tuning.survey import Pass, Survey, Visit, Way

MAX_COMBINATIONS = 20  # of the services' endpoints
IN_TURN = {"xpath": "."}  # where a VAR finds the JSON of a FOREACH's turn
FIRST_PAGES = ("0", "1")


def from_json(top: Service, survey: Survey) -> Rewrite | Unproven:
    names = _reached_from(top)
    summary = f"the site's JSON for {' and '.join(names)}"
    choices = [endpoints(_whole_visits(survey, name)) for name in names]
    first = None
    for chosen in islice(product(*choices), MAX_COMBINATIONS):
        try:
            return Rewrite(top.number, summary, _Conversion(survey, dict(zip(names, chosen, strict=True))).edits())
        except Unproven as unproven:
            first = first or unproven.cause
    return Unproven(first or "not every page fetches JSON from one kind of URL", top.number, summary)


def _whole_visits(survey: Survey, service: str) -> list[Visit]:
    return [each for each in survey.of(service) if each.steps and not each.failures]


def _reached_from(top: Service) -> list[str]:
    services = [top]
    for service in services:
        targets = (step.target for step in service.walk() if isinstance(step, EventStep))
        services += [each for each in dict.fromkeys(targets) if each not in services]
    return [service.name for service in services]


class _Conversion:
    """Raises Unproven. Each slot of an endpoint gets a variable, which the branches below inherit."""

    def __init__(self, survey: Survey, chosen: dict[str, Endpoint]) -> None:
        self._survey, self._script, self._endpoints = survey, survey.script, chosen
        self._taken = names_in(self._script)
        arguments = [str(value) for value in self._script.given.values()]
        self._slots = {
            name: {
                slot: self._name(endpoint.parameter(slot) or self._word_for_part(name))
                for slot in endpoint.slots(arguments)
            }
            for name, endpoint in chosen.items()
        }
        self._counters: set[str] = set()
        self._ways: dict[Pass, Way] = {}  # of the visit that each pass is part of

    def _name(self, word: str) -> str:
        self._taken.add(name := unused(f"_{word}", self._taken))
        return name

    def _word_for_part(self, service: str) -> str:
        return "page" if service in self._script.looping else "id"

    def edits(self) -> list[Edit]:
        edits = []
        for name, endpoint in self._endpoints.items():
            service = self._script.services[name]
            if service.empty:
                raise Unproven(f"{name} may be empty, which only its page shows")
            edits += [Edit(service.number, {"render": "never"}), *self._steps(service.steps, self._spots(endpoint), {})]
        for name, service in self._script.services.items():
            if name not in self._endpoints:
                edits += [edit for step in service.steps for edit in self._entrances(name, step)]
        return edits + (self._start() if self._script.init.service in self._endpoints else [])

    def _spots(self, endpoint: Endpoint) -> list[Spot]:
        spots = []
        for way, reply in endpoint.replies.items():
            seen = self._survey.visits[way].steps
            assert seen
            spots.append(Spot(seen, reply.data))
            self._ways |= dict.fromkeys(seen.walk(), way)
        return spots

    def _entrances(self, service: str, step: Step) -> list[Edit]:
        """In a service that keeps its page. What the page does not hold, the JSON that it fetched may."""
        events = [each for each in step.walk() if isinstance(each, EventStep)]
        try:
            return [self._from_page(each) for each in events if each.service in self._endpoints]
        except Unproven:
            if isinstance(step, Foreach) and all(each.service in self._endpoints for each in events):
                for endpoint in endpoints(_whole_visits(self._survey, service)):
                    with suppress(Unproven):
                        return self._steps([step], self._spots(endpoint), {"response": endpoint.pattern()})
            raise

    def _steps(self, steps: Sequence[Step], spots: list[Spot], source: Attributes) -> list[Edit]:
        edits = []
        for step in steps:
            if isinstance(step, Var):
                edits += [variable_edit(step, spots, source, unused("_whole", self._taken))] if step.role else []
            elif isinstance(step, Foreach) and step.selector and not step.needs_replicas:
                edits += self._loop(step, spots, source)
            elif isinstance(step, EventStep):
                edits.append(self._next_page(step, spots) if step.leads_on else self._from_json(step, spots, source))
            elif not isinstance(step, Bodedlet):
                raise Unproven(f"the {step.tag} on line {step.line} needs the page")
        read = (step for step in steps if isinstance(step, Var) and step.role and not step.response)
        check_distinct({step.name: [spot.seen.values[step.number] for spot in spots] for step in read})
        return edits

    def _loop(self, step: Foreach, spots: list[Spot], source: Attributes) -> list[Edit]:
        turns = [spot.seen.turns.get(step.number, []) for spot in spots]
        found, cause = {}, Unproven(f"no list in the JSON has one entry for each turn of line {step.line}")
        for path, column in columns([spot.data for spot in spots]).items():
            lists = [each for each in column if isinstance(each, list)]
            if list(map(len, lists)) != list(map(len, turns)) or not any(lists):
                continue
            inner = [Spot(*pair) for both in zip(turns, lists, strict=True) for pair in zip(*both, strict=True)]
            try:
                found[path] = self._steps(step.steps, inner, IN_TURN)
            except Unproven as unproven:
                cause = unproven
        if len(found) != 1:
            raise Unproven(f"several lists fit line {step.line}") if found else cause
        [(path, edits)], name = found.items(), self._name("records")
        listing = required(name, {**source, "jmespath": path})
        return [Edit(step.number, {"css": None, "xpath": None, "from": f"${name}"}, [listing]), *edits]

    # The events that lead to JSON

    def _url(self, service: str) -> Attributes:
        url = self._endpoints[service].template(self._slots[service])
        return dict.fromkeys(("css", "xpath", "type", "value")) | {"url": url}

    def _sampled(self, step: EventStep, spots: list[Spot]) -> list[tuple[Spot, Way]]:
        issued = [(spot, spot.seen.issued[step.number].way) for spot in spots if step.number in spot.seen.issued]
        if not (sampled := [pair for pair in issued if pair[1] in self._endpoints[step.service].replies]):
            raise Unproven(f"the sample has no page from line {step.line}")
        return sampled

    def _first_page(self, name: str, values: Sequence[str]) -> str | None:
        is_first = name in self._counters and len(set(values)) == 1 and values[0] in FIRST_PAGES
        return line("VAR", {"name": name, "xpath": values[0]}) if is_first else None

    def _inherited(self, service: str, forks: list[tuple[Spot, Way]], values: list[str]) -> str | None:
        """The variable of a slot in the parent's own URL that has these values."""
        for slot, name in self._slots.get(service, {}).items():
            if [self._endpoints[service].value(self._ways[spot.seen], slot) for spot, _ in forks] == values:
                return name
        return None

    def _from_json(self, step: EventStep, spots: list[Spot], source: Attributes) -> Edit:
        if not all(step.number in spot.seen.issued for spot in spots):
            raise Unproven(f"the JSON does not show when line {step.line} has an element")
        forks, lines = self._sampled(step, spots), []
        for slot, name in self._slots[step.service].items():
            values = [self._endpoints[step.service].value(way, slot) for _, way in forks]
            is_constant = len(set(values)) == 1
            if is_constant and values[0] in FIRST_PAGES and step.service in self._script.looping:
                lines.append(line("VAR", {"name": name, "xpath": values[0]}))
            elif is_constant and (inherited := self._inherited(self._survey.service_of(step), forks, values)):
                lines.append(required(name, {"xpath": f"${inherited}"}))
            else:
                lines.append(required(name, {**source, "jmespath": _path_of(name, forks, values)}))
        return Edit(step.number, self._url(step.service), lines)

    def _next_page(self, step: EventStep, spots: list[Spot]) -> Edit:
        if step.service != self._survey.service_of(step):
            raise Unproven(f"line {step.line} loops through several services")
        endpoint, forks = self._endpoints[step.service], self._sampled(step, spots)
        before, inside, counting = [], [], None
        for slot, name in self._slots[step.service].items():
            values = [endpoint.value(way, slot) for _, way in forks]
            own = [endpoint.value(self._ways[spot.seen], slot) for spot, _ in forks]
            if values == own:
                continue
            is_count = all(each.isdecimal() and str(int(each)) == each for each in values + own)
            strides = {int(new) - int(old) for new, old in zip(values, own, strict=True)} if is_count else set()
            if len(strides) == 1 and (stride := strides.pop()) > 0:
                following = [int(endpoint.value(self._ways[spot.seen], slot)) + stride for spot in spots]
                counting = Counting(name, stride, following)
                self._counters.add(name)
                before.append(line("VAR", {"name": name, "xpath": f"${name} + {stride}"}))
            else:
                inside.append(required(name, {"jmespath": _path_of(name, forks, values)}))
        has_next = [step.number in spot.seen.issued for spot in spots]
        sign, test = next_page_test([spot.data for spot in spots], has_next, counting, self._name)
        return Edit(step.number, self._url(step.service), [sign, *before], condition={"xpath": test}, inside=inside)

    def _slots_from_page(self, service: str, forks: list[tuple[Need, Way]]) -> list[str]:
        lines = []
        for slot, name in self._slots[service].items():
            needs = [need._replace(value=self._endpoints[service].value(way, slot)) for need, way in forks]
            first_page = self._first_page(name, [need.value for need in needs])
            lines.append(first_page or required(name, source_in_page(_in_words(name), needs)))
        return lines

    def _from_page(self, step: EventStep) -> Edit:
        forks = [
            (Need(seen.page, seen.element, self._script.given | issued.variables, ""), issued.way)
            for seen, issued, _ in self._survey.issued(step)
            if issued.way in self._endpoints[step.service].replies
        ]
        if not forks:
            raise Unproven(f"the sample has no page from line {step.line}")
        condition = spelt(step.selector) if step.selector and not is_itself(step.selector) else None
        return Edit(
            step.number, self._url(step.service), condition=condition, inside=self._slots_from_page(step.service, forks)
        )

    def _start(self) -> list[Edit]:
        """The first page still gives the host and the cookies."""
        service, name = self._script.init.service, unused("Start", self._script.services)
        seeds = [visit for visit in self._survey.of(service) if len(visit.way) == 1]
        forks = [
            (Need(visit.served, None, self._script.given, ""), visit.way)
            for visit in seeds
            if visit.served and visit.way in self._endpoints[service].replies
        ]
        if not forks:
            raise Unproven("the first page fetches no such JSON")
        steps = [*self._slots_from_page(service, forks), line("EVENT", {"service": service, **self._url(service)})]
        return [Edit(INIT, {"service": name}, after=block("SERVICE", {"name": name, "render": "never"}, steps))]


def _path_of(name: str, forks: list[tuple[Spot, Way]], values: list[str]) -> str:
    found = columns([spot.data for spot, _ in forks])
    paths = [path for path, column in found.items() if list(map(_in_url, column)) == values]
    return the_source(_in_words(name), values, paths)


def _in_words(slot_name: str) -> str:
    return f"the {slot_name[1:].rstrip('0123456789')} in the JSON's URL"


def _in_url(value: Json) -> str | None:
    return str(value) if type(value) in (str, int) else None
