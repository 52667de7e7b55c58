"""A fixture on disk: fixture.json, and for each branch a JSON file with its snapshots as XML beside it."""

import json
import re
import shutil
from dataclasses import asdict, dataclass, is_dataclass, replace
from pathlib import Path
from types import UnionType
from typing import Any, get_args, get_origin, get_type_hints

from lxml import etree

from serrano_scrapy.dom.page import Dump, Page
from serrano_scrapy.dom.serialize import outer_html
from serrano_scrapy.errors import PageError, SetupError, SourceError
from serrano_scrapy.project.files import read_text, shown
from serrano_scrapy.upkeep.fixture import Damaged, Fixture, Tape

FORMAT = 2
READABLE_FORMATS = (1, 2)
FOLDER = "fixtures"
INDEX = "fixture.json"
OWN_FILE = re.compile(r"fixture\.json|\d+\.json|\d+-\d+\.xml|\..*")
CONTROLS = ("input", "textarea", "option")
_NUMBER_LIST = re.compile(r"\[\n[\d,\s]+\]")


@dataclass
class _State:
    """What a snapshot knows beside its tree."""

    url: str
    base: str
    encoding: str
    is_xml: bool
    values: dict[str, str]
    chosen: list[int]
    hidden: list[int] | None
    prefixes: dict[str, str]
    boxes: list[list[int]] | None = None


def folder_of(wrapper: Path) -> Path:
    return wrapper.parent / FOLDER / wrapper.name


def recorded_in(folder: Path) -> list[Path]:
    """The wrappers that have a fixture, even if they are gone."""
    return sorted(folder / each.name for each in (folder / FOLDER).glob("[!.]*") if _is_fixture(each))


def _is_fixture(folder: Path) -> bool:
    return folder.is_dir() and (folder.suffix.lower() in (".xml", ".json") or (folder / INDEX).exists())


def check_replaceable(wrapper: Path) -> None:
    folder = folder_of(wrapper)
    if folder.exists() and not (folder.is_dir() and all(OWN_FILE.fullmatch(each.name) for each in folder.iterdir())):
        raise SetupError(f"{shown(folder)} holds something that is no part of a fixture; move that away")


def write(fixture: Fixture, wrapper: Path) -> Path:
    """The old fixture stays until the new one is complete."""
    folder = folder_of(wrapper)
    draft = folder.with_name(f".{folder.name}.new")
    files = {INDEX: _json({"format": FORMAT} | asdict(replace(fixture, tapes=[])) | {"tapes": len(fixture.tapes)})}
    for number, tape in enumerate(fixture.tapes, 1):
        states = [asdict(_state(page, tape.layout)) for page in tape.pages]
        files[f"{number:03}.json"] = _json(asdict(replace(tape, pages=[])) | {"pages": states})
        for position, page in enumerate(tape.pages):
            markup = outer_html(page.root) if page.is_xml else etree.tostring(page.root, encoding="unicode")
            files[f"{number:03}-{position}.xml"] = markup
    try:
        shutil.rmtree(draft, ignore_errors=True)
        draft.mkdir(parents=True)
        for name, text in files.items():
            (draft / name).write_bytes(text.encode(errors="backslashreplace"))
        if folder.exists():
            shutil.rmtree(folder)
        draft.rename(folder)
    except OSError as error:
        raise SetupError(f"cannot write {shown(folder)}: {error.strerror or error}") from None
    return folder


def read(wrapper: Path) -> Fixture:
    folder = folder_of(wrapper)
    if not folder.is_dir():
        raise SetupError(f"there is no fixture; make one with: scrapy wrappers record {shown(wrapper)}")
    path = folder / INDEX
    try:
        index = json.loads(read_text(path))
        if (found := index.pop("format")) not in READABLE_FORMATS:
            raise SetupError(
                f"{shown(path)} has format {found}, and this release reads up to format {FORMAT}; "
                "upgrade serrano_scrapy, or record it again"
            )
        fixture: Fixture = _typed(Fixture, index | {"tapes": []})
        for number in range(1, index["tapes"] + 1):
            data = json.loads(read_text(path := folder / f"{number:03}.json"))
            tape: Tape = _typed(Tape, (_from_format_1(data) if found == 1 else data) | {"pages": []})
            if not data["pages"] or any(
                f.tape is not None and not number <= f.tape < index["tapes"] for f in tape.forks
            ):
                raise ValueError("it refers to a page that is not there")
            for position, state in enumerate(_typed(list[_State], data["pages"])):
                tape.pages.append(_page(read_text(path := folder / f"{number:03}-{position}.xml"), state))
            fixture.tapes.append(tape)
        if not any(tape.is_seed for tape in fixture.tapes) or fixture.limit < 1:
            raise ValueError("it has no first page")
    except SourceError as error:
        raise Damaged(error.cause, shown(path)) from None
    except (ValueError, PageError, etree.XMLSyntaxError) as error:
        raise Damaged(str(error), shown(path)) from None
    except AttributeError, LookupError, TypeError, RecursionError:
        raise Damaged("a part is missing or of the wrong kind", shown(path)) from None
    return fixture


def _from_format_1(tape: dict[str, Any]) -> dict[str, Any]:
    for part in (tape, *tape["fetched"]):
        part["calls"] = part.pop("moves")
    return tape


def _json(data: Any) -> str:
    text = json.dumps(data, indent=1, ensure_ascii=False)
    return _NUMBER_LIST.sub(lambda found: "".join(found[0].split()), text) + "\n"


def _state(page: Page, layout: bool) -> _State:
    controls = {page.index(each): each for each in page.root.iter(*CONTROLS)}
    return _State(
        page.url,
        page.base_url,
        page.encoding,
        page.is_xml,
        {str(n): page.value(each) for n, each in controls.items() if each.tag != "option" and page.value(each)},
        [n for n, each in controls.items() if page.checked(each) or page.selected(each)],
        [n for n, each in enumerate(page.elements) if page.hidden(each)] if layout else None,
        {str(page.index(each)): prefix for each, prefix in page.prefixes.items()},
        None if page.boxes is None else [[page.index(each), *box] for each, box in page.boxes.items()],
    )


def _page(markup: str, state: _State) -> Page:
    if state.is_xml:
        page = Page.from_xml(markup.encode(), state.url)
        page.prefixes = {page.elements[int(n)]: prefix for n, prefix in state.prefixes.items()}
        return page
    if not markup.rstrip().endswith(("</html>", "</svg>", "/>")):  # the parser is lenient
        raise ValueError("it is cut short")
    values = [(int(n), value) for n, value in state.values.items()]
    dump = Dump(
        xml=markup,
        encoding=state.encoding,
        base=state.base,
        values=values,
        chosen=state.chosen,
        hidden=state.hidden,
        boxes=state.boxes,
    )
    return Page.from_dump(dump, state.url)


def _typed(kind: Any, value: Any) -> Any:
    """JSON data as the annotated type. Raises TypeError or LookupError if it is none."""
    origin, parts = get_origin(kind), get_args(kind)
    if kind is Any:
        return value
    if origin is UnionType:
        return None if value is None else _typed(parts[0], value)
    stored: Any = dict if is_dataclass(kind) else int | float if kind is float else origin or kind
    if not isinstance(value, stored):
        raise TypeError
    if origin is list:
        return [_typed(parts[0], each) for each in value]
    if origin is dict:
        return {key: _typed(parts[1], each) for key, each in value.items()}
    if isinstance(kind, type) and is_dataclass(kind):
        hints = get_type_hints(kind)
        return kind(**{name: _typed(hints[name], each) for name, each in value.items()})
    return value
