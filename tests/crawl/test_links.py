"""A link whose click only loads its address needs no replica. Any other keeps one."""

import re

from tests.crawl.cases import outputs
from tests.support.project import click_each

SHOW = """<p id=out>{} {}</p><script>out.append(' ', sessionStorage.kept ?? '-')</script>"""


def links(code, inside=""):
    return f"<a href=/to?n=1>one{inside}</a><a href=/to?n=2>two{inside}</a><script>{code}</script>"


def shown(asked):
    return SHOW.format(asked.query["n"], asked.cookies.get("kept", "-"))


def test_links_that_are_only_watched(project, site):
    cases = {
        "a listener": links("let clicks = 0; onclick = () => document.title = ++clicks"),
        "trusted input": links("onclick = event => event.isTrusted || (document.cookie = 'kept=fake')"),
        "a listener inside": links("document.querySelectorAll('i').forEach(i => i.onclick = () => 0)", "<i>!</i>"),
        "a goodbye": links("onpagehide = () => navigator.sendBeacon('/bye')"),
    }
    texts, _, result = outputs(project, site, cases, click_each("a"), {"/to": shown})
    assert texts == {key: ["1 - -", "2 - -"] for key in cases}
    assert "'boded/links/plain': 8" in result.output
    assert not re.search("boded/(replays|links/handled)", result.output)


def test_links_whose_handlers_matter(project, site):
    cases = {
        "cookie": links("onmousedown = () => document.cookie = 'kept=yes; path=/'"),
        "storage": links("onclick = () => { sessionStorage.kept = 'yes' }"),
        "storage on leaving": links("onpagehide = () => sessionStorage.kept = 'yes'"),
        "another address": links("let n = 0; onmousedown = ({target}) => target.href += ++n"),
        "a request": links("onclick = () => { navigator.sendBeacon('/heard') }"),
    }
    # Plain links come first, or the crawl would soon stop trying any.
    plain = "<a href=/to?n=0>x</a>" * 12 + "<script>onclick = () => {}</script>"
    steps = f"{click_each('a')}<FOREACH css='b'><EVENT service='Case' xpath='@title'/></FOREACH>"
    pages = {"/to": shown, "/heard": "ok", **{f"/matters/{n}": page for n, page in enumerate(cases.values())}}
    first = plain + "".join(f"<b title=/matters/{n}></b>" for n in range(len(cases)))
    texts, served, result = outputs(project, site, {"all": first}, steps, pages)
    with_effects = ["1 yes -", "2 yes -", *["1 - yes", "2 - yes"] * 2, "11 - -", "21 - -", "1 - -", "2 - -"]
    assert texts["all"] == sorted(["0 - -"] * 12 + with_effects)
    assert served.hits("/heard") == 2
    assert "'boded/links/handled': 10" in result.output
