"""The commands that do what a BODED VAR's attributes do."""

from collections.abc import Callable, Sequence

from serrano_scrapy.cleaning.conversions import CONVERSIONS, Conversion, Origin
from serrano_scrapy.cleaning.json_paths import json_path
from serrano_scrapy.cleaning.literals import data_in, data_of, page_data
from serrano_scrapy.cleaning.locales import SCRIPT_LOCALE, Locale, named_locale
from serrano_scrapy.dom.labels import labelled
from serrano_scrapy.dom.page import Element, Page
from serrano_scrapy.dom.reading import TreeNode, unconcealed_text
from serrano_scrapy.dom.tables import column_cells
from serrano_scrapy.errors import PageError
from serrano_scrapy.serrano.convert import from_python, to_json
from serrano_scrapy.serrano.limits import Failure
from serrano_scrapy.serrano.run import Run
from serrano_scrapy.serrano.selections import as_selection
from serrano_scrapy.serrano.signature import Command
from serrano_scrapy.serrano.values import DOCUMENT, Selection, Value, as_text, is_list, is_nothing, is_number, to_string


def _failing_the_field(function: Callable[..., Value]) -> Callable[..., Value]:
    def guarded(run: Run, *arguments: Value) -> Value:
        try:
            return function(run, *arguments)
        except (PageError, ValueError) as error:
            raise Failure(str(error)) from None

    return guarded


def _converting(conversion: Conversion) -> Command:
    def convert(run: Run, value: Value, locale: Value = None) -> Value:
        if type(value) is Selection:
            value = value[0] if value else None
        if is_nothing(value):
            return None
        if is_number(value) and conversion is CONVERSIONS["number"]:
            return value
        element: Element | None
        if isinstance(value, Element):
            page, element = run.page_of(value), value
            text = conversion.read(page, value)
        else:
            page, element = run.page, run.scope
            text = to_string(value) if is_number(value) else as_text(value)
            text = conversion.of_markup(page, text) if conversion.reads_markup else text
        origin = Origin(page, element, _locale(run, locale))
        return from_python(conversion.parse(text, origin)) if conversion.parse else text

    signature = "x [locale]" if conversion.takes_locale else "x"
    function = _failing_the_field(convert)
    return Command(signature, function, conversion.summary, maps=True, needs_layout=conversion.needs_layout)


def _locale(run: Run, tag: Value) -> Locale | None:
    if not is_nothing(tag):
        return named_locale(as_text(tag))
    return of_script if isinstance(of_script := run.context.get(SCRIPT_LOCALE), Locale) else None


def _jmespath(run: Run, *arguments: Value) -> Value:
    *given, expression = arguments
    source = given[0] if given else Selection(page_data(run.page))
    if type(source) is str:
        candidates = data_in(source)
    elif isinstance(source, Element | Selection):
        candidates = [data for each in as_selection(source) for data in data_of(run.page_of(each), each)]
    else:
        candidates = [to_json(run, source)]
    return from_python(json_path(as_text(expression)).first_in(candidates))


def _texts(find: Callable[[Page, Element, str], Sequence[TreeNode]]) -> Callable[..., Value]:
    def texts(run: Run, *arguments: Value) -> list[str]:
        *given, name = arguments
        within = given[0] if given else DOCUMENT if run.scope is None else run.scope
        starts = [run.page.root] if within is DOCUMENT else as_selection(within)
        pages = map(run.page_of, starts)
        return [
            unconcealed_text(page, node)
            for page, start in zip(pages, starts, strict=True)
            for node in find(page, start, to_string(name))
        ]

    return _failing_the_field(texts)


def _default(run: Run, value: Value, fallback: Value) -> Value:
    return fallback if is_nothing(value) or value == "" or (is_list(value) and not value) else value


SHARED = {
    **{each.command: _converting(each) for each in CONVERSIONS.values() if each.command},
    "default": Command("x fallback", _default, 'The fallback, if x is null, undefined, `""` or an empty list.'),
    "jmespath": Command(
        "[x] expression:jmespath",
        _failing_the_field(_jmespath),
        "What a JMESPath finds in data, or in a text's data.",
        searches=True,
    ),
    "column": Command(
        "[within] heading",
        _texts(lambda page, start, name: [cell.element for cell in column_cells(page, start, name)]),
        "The texts of a table's column, by its heading or number.",
        searches=True,
        maps=True,
    ),
    "label": Command(
        "[within] label",
        _texts(lambda page, start, name: [each.value for each in labelled(page, start, name)]),
        "The texts that belong to a label.",
        searches=True,
        maps=True,
        needs_layout=True,
    ),
}
