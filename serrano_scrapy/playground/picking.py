"""A click on a value."""

from dataclasses import replace

from serrano_scrapy.dom.page import Element
from serrano_scrapy.infer.fields import PickedField, Picks, meant_value
from serrano_scrapy.infer.forms import link_of, type_of
from serrano_scrapy.infer.likeness import like
from serrano_scrapy.playground.errors import Refused
from serrano_scrapy.playground.gestures import Card, Change, Choice, Gesture, counted

_LEAVING = {"keep": "Keep it", "no-value": "Leave out the value", "no-record": "Leave out the record"}
SCOPES = ("", "one", "all", "own", *_LEAVING)
FORMS = ("", "text", "url", "link", "both", "html", "number", "date")


def pick(picks: Picks, element: Element, gesture: Gesture) -> Card:
    """Changes `picks`."""
    if not picks.field_with(element):
        element = meant_value(element)
    known, scope = picks.field_with(element), gesture.scope
    if known and known.in_records and picks.records and scope in ("", *_LEAVING):
        odd, is_of_record = picks.odd_ones(known, element)
        scope = scope or ("keep" if not odd or gesture.form else "no-record" if is_of_record else "no-value")
        if scope != "keep":
            return _leave_out(picks, known, odd or [element], scope)
    twin = None if scope == "own" else known or picks.field_like(element)
    if not twin:
        field = picks.add(element, alone=scope == "one")
    elif scope == "one":
        field = picks.put(replace(twin, elements=[element], in_records=False))
    else:
        field = known or picks.widen(twin, element)
    if scope == "all":
        field = picks.widen(field, element)
    card = _card(picks, field, element, gesture)
    if gesture.form == "both":
        picks.put(replace(picks.in_form(field, "link"), name=picks.new_name("url")))
    elif gesture.form:
        picks.put(picks.in_form(field, gesture.form))
    if scope == "keep":
        card.offer("scope", _LEAVING, scope)
    else:
        _offer_scopes(card, picks, field, element, scope, may_part=scope == "own" or bool(twin and not known))
    return card


def _leave_out(picks: Picks, field: PickedField, values: list[Element], scope: str) -> Card:
    if len(values) == len(field.elements):
        raise Refused("That would leave nothing. The × beside a column's name removes the field.")
    if scope == "no-record":
        picks.leave_out_records(values)
    else:
        picks.leave_out_values(field, values)
    card = Card(f"Left out: {counted(len(values), 'record' if scope == 'no-record' else 'value')}.")
    card.offer("scope", _LEAVING, scope)
    return card


def _card(picks: Picks, field: PickedField, element: Element, gesture: Gesture) -> Card:
    page = picks.pages.of(element)
    values = [each for each in field.elements if picks.pages.of(each) is page]
    records = [each for each in picks.records.boxes if picks.pages.of(each) is page]
    message = counted(len(values), "value") + (f" in {counted(len(records), 'record')}." if field.in_records else ".")
    if len(values) > 1 and not field.in_records:
        message += " They stand outside the records, so each item gets them all."
    card = Card(message, field.name)
    forms = {"url": "URL"} if element.tag == "img" else {"text": "Text"}
    if fitting := type_of(field.elements):
        forms[fitting] = fitting.title()
    if link_of(element) is not None:
        forms |= {"link": "Link", "both": "Both"}
    card.offer("form", forms | {"html": "HTML"}, gesture.form or field.form)
    if (parent := element.getparent()) is not None and parent.tag not in ("body", "html"):
        change: Change = {"position": page.index(parent), "scope": "", "form": "", "name": ""}
        card.choices.append([Choice(f"Enclosing <{parent.tag}>", change)])
    return card


def _offer_scopes(card: Card, picks: Picks, field: PickedField, element: Element, scope: str, may_part: bool) -> None:
    is_single = len(field.elements) == 1 and not field.in_records
    alike = like(picks.pages, [element]) if is_single else field.elements
    count = sum(picks.pages.of(each) is picks.pages.of(element) for each in alike)
    scopes = {"one": "This one"} | ({"all": f"All {count}"} if count > 1 else {})
    if is_single and count > 1:
        card.message += " Click another like it to get them all."
    if may_part:
        scopes["own"] = "A field of its own"
    card.offer("scope", scopes, scope or ("one" if is_single else "all"))
