import json
from pathlib import Path

from serrano_scrapy.dom.page import Page

HERE = Path(__file__).parent
URL = "https://books.example/new/?q=1#top"
HTML = (HERE / "pages/library.html").read_text(encoding="utf-8")
CASES = {
    f"{path.stem}: {case['name']}": case
    for path in sorted(HERE.glob("cases/*.json"))
    for case in json.loads(path.read_text(encoding="utf-8"))
}


def page(html=HTML):
    return Page.from_html(html, URL)


def evaluate(records):
    """The records' values, and the errors of their failed fields."""
    errors = []
    return [record.evaluate(errors.append) for record in records], errors


def same(a, b):
    """Unlike ==, it tells true from 1, 2.0 from 2, and one order of keys from another."""
    return json.dumps(a) == json.dumps(b)
