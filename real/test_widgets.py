"""Front-end libraries from npm, each with the script that a user would write first."""

import json
from pathlib import Path

import pytest

from real.building import bundled
from tests.support.project import SAVE, click_each, saved
from tests.support.server import Answer, as_json, as_script

BOOKS = [{"id": n, "title": f"Book {n}", "genre": "verse" if n % 4 else "prose"} for n in range(40)]
TITLES = [book["title"] for book in BOOKS]
PAGE = """<!doctype html><link rel=stylesheet href=/widget.css><script type=module src=/widget.js></script>
  <div id=widget></div><p id=out style='position: fixed; top: 0; right: 0; margin: 0'></p>"""


@pytest.fixture(scope="module")
def bundles():
    return bundled(Path(__file__).with_name("widgets"))


@pytest.fixture
def widget(site, bundles):
    def serve(name):
        styles = bundles / f"{name}.css"
        pages = {
            "/": PAGE,
            "/widget.js": as_script((bundles / f"{name}.js").read_bytes()),
            "/widget.css": Answer(styles.read_bytes() if styles.exists() else "", type="text/css"),
            "/books": lambda asked: as_json(BOOKS[int(asked.query["from"]) :][: int(asked.query["count"])]),
            "/shelf": lambda asked: as_json(TITLES[int(asked.query["id"])]),
            "/upload": lambda asked: str(b"first,second" in asked.body),
        }
        return site(pages, latency=0.02)

    return serve


def rows(css):
    return f"<VAR name='out' css='{css}'/><BODEDLET code='rows'/>"


def scrolling(steps, css="#widget"):
    return f"<DO css='{css}' type='ONSCROLL' repeat='true'>{steps}</DO>"


# What opens the list, what scrolls, a row's title, and what to click if that is something else.
RECYCLING = {
    "react-window": ("", "#widget", ".title", ""),
    "tanstack-virtual": ("", "html", ".title", "button"),
    "vue-virtual-scroller": ("", "#widget", ".title", ""),
    "lit-virtualizer": ("", "#widget", ".title", ""),
    "vaadin-grid": ("", "#widget", ".title", ""),
    "tabulator": ("", "#widget", ".tabulator-cell.title", ".tabulator-row"),
    "handsontable": ("", "#widget", "td.title", ""),
    "element-select": ("<DO css='.el-select'/>", ".el-select-dropdown", "[role=option]", ""),
    "vaadin-combo-box": ("<DO css='#widget input'/>", "vaadin-combo-box-scroller", "vaadin-combo-box-item", ""),
}


@pytest.mark.parametrize("name", RECYCLING)
def test_each_row_is_read_once(project, widget, name):
    opening, pane, title, _ = RECYCLING[name]
    project.run(widget(name).url, opening + scrolling(rows(title), pane)).expect(saved(*TITLES))


@pytest.mark.parametrize("name", RECYCLING)
def test_each_row_is_clicked_once(project, widget, name):
    (opening, pane, title, target), served = RECYCLING[name], widget(name)
    project.run(served.url, opening + scrolling(click_each(target or title), pane), Leaf=SAVE).expect(saved(*TITLES))
    assert served.hits("/shelf") == len(BOOKS)


TO_THE_END = "<DO type='ONSCROLL' repeat='true'/>"
NEXT_PAGE = "<DO css='[aria-label=Next]' repeat='true'>"
OTHERS = {
    "tom-select": ("<DO css='.ts-control'/>" + click_each(".option"), TITLES),
    "choices": ("<DO css='.choices'/>" + click_each(".choices__item--choice:contains(Book)"), TITLES),
    "leaflet": (click_each(".leaflet-marker-icon"), TITLES),
    "sideways": (f"<DO css='#widget' type='ONSCROLL' value='right' repeat='true'>{click_each('.title')}</DO>", TITLES),
    "gridjs": (f"{NEXT_PAGE}{rows('td:nth-child(2)')}</DO>", [book["genre"] for book in BOOKS]),
    "perfect-scrollbar": (scrolling("") + rows(".title"), TITLES),
    "infinite-scroll": (TO_THE_END + rows(".title"), TITLES),
    "lazyload": (
        "<DO type='ONSCROLL'/><VAR name='out' xpath='//IMG/@src'/><BODEDLET code='rows'/>",
        [f"/cover?id={book['id']}" for book in BOOKS],
    ),
    "nouislider": ("<EVENT service='Leaf' css='.noUi-handle' type='ONDRAG' value='200,0'/>", [60]),
    "sortable": ("<EVENT service='Leaf' css='#widget div' type='ONDRAG' value='0,110'/>", ["bcad"]),
    "filepond": ("<EVENT service='Leaf' css='#widget' type='ONCHANGE' value='list.csv'/>", [True]),
}


@pytest.mark.parametrize("name", OTHERS)
def test_other_widgets(project, widget, name):
    steps, texts = OTHERS[name]
    project.write("wrappers/list.csv", "first,second")
    project.run(widget(name).url, steps, Leaf=SAVE).expect(saved(*texts))


@pytest.mark.parametrize("name", ["material-web", "codemirror", "monaco", "ace", "quill", "tiptap"])
def test_an_editor_gets_the_text_as_it_is(project, widget, name):
    text = 'if (a) {\nsay("b")\n}'
    steps = "<DO css='#widget' type='ONCHANGE' value='{{text}}'/>"
    steps += "<EVENT service='Leaf' type='ONKEYPRESS' value='Shift'/>" * 2
    project.run(widget(name).url, steps, arguments={"text": text}, Leaf=SAVE).expect(saved(*[json.dumps(text)] * 2))
