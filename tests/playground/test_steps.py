"""Act mode, from the clicks to the saved file's crawl."""

from tests.playground.cases import Case, check_cases


def rows(page):
    return "<ol>" + "".join(f"<li><b>Row {n}</b> of stock" for n in (2 * page - 1, 2 * page)) + "</ol>"


def truth(pages):
    return [{"text": f"Row {n}"} for n in range(1, 2 * pages + 1)]


def listing(pager, body=rows):
    def page(asked):
        number = int(asked.query.get("p", 1))
        return f"<h1>Stock</h1>{body(number)}<div class=pager>{pager(number)}</div>"

    return page


def link(page, words, name="on"):
    return f"<a class={name} href=?p={page}>{words}</a> "


def window(page):
    """Of seven pages: the first, the last, and the neighbours."""
    near = (n for n in range(1, 8) if abs(n - page) < 2 or n in (1, 7))
    return "".join(f"<em>{n}</em> " if n == page else link(n, n) for n in near) + link("1&all", "Everything", "all")


def marked(page):
    return "".join(f"<span class='{'active' * (n == page)}'>{link(n, n)}</span>" for n in (1, 2, 3))


def arrows(page):
    icon = "<svg width=20 height=20><path d='{}'/></svg>".format
    return link(page - 1, "<i>◂</i>") * (page > 1) + link(page + 1, icon("M0 0L20 10L0 20z")) * (page < 3)


def worded(page):
    return link(page - 1, "Back") * (page > 1) + link(page + 1, "Next") * (page < 3)


def paged(*controls):
    def clicks(user):
        user.pick("b", ("b", 1))
        user.act(*controls)

    return clicks


def then_picked(*controls):
    def clicks(user):
        user.act(*controls)
        user.pick("b", ("b", 1))

    return clicks


ROWS_IN_JS = "const rows = p => [2 * p - 1, 2 * p].map(n => `<li><b>Row ${n}</b> of stock`).join('');"
BUTTONS = f"""<ol id=list></ol><p id=pager></p><script>{ROWS_IN_JS} function go(p) {{ list.innerHTML = rows(p);
pager.innerHTML = [1, 2, 3].map(
    n => `<button onclick=go(${{n}}) ${{n == p ? 'disabled' : ''}}>${{n}}</button>`).join('')
}} go(1)</script>"""
GROWING = f"""<ol id=list></ol><a id=more rel=next href=?p=2>Further</a><script>{ROWS_IN_JS} let p = 0;
more.onclick = () => {{ list.innerHTML += rows(++p); more.hidden = p == 23; return false }}; more.click()</script>"""
RECYCLED = """<div style=height:6000px><ol id=list style=position:fixed></ol></div>
<script>(onscroll = () => list.innerHTML =
[1, 2, 3, 4].map(n => `<li><b>Row ${n + 4 * Math.floor(scrollY / 2500)}</b> <i>${n}</i>`).join(''))()</script>"""
PANE = """<div id=pane style=height:200px;overflow:auto><div style=height:700px><ol id=list style=position:sticky;top:0>
</ol></div></div><script>(pane.onscroll = () => list.innerHTML = [1, 2, 3, 4].map(
    n => `<li><b class=text>Row ${n + 4 * Math.floor(pane.scrollTop / 200)}</b>`).join(''))()</script>"""
SHEET = """<div id=sheet style='position:fixed;inset:0;background:#0008'><button style='margin:40px;padding:30px'
onclick='document.cookie="agreed=1";sheet.remove()'>Agree</button></div>"""
UNDER_SHEET = "<p style='position:absolute;top:50px;left:40px;z-index:0'>" + "<a href=/nowhere>x</a>" * 30 + "</p>"
FORM = """<form action=/echo><p><label>Town <input name=town></label><p><span><input name=road></span>
<p><select name=rooms><option value=0>1<option value=1>2<option value=2>3</select><button>Ask</button></form>"""


def consent(asked):
    return listing(worded)(asked) + (UNDER_SHEET + SHEET) * ("agreed" not in asked.cookies)


def framed(page):
    """The first page has a dialog in a frame, which takes itself out."""
    dialog = "<iframe srcdoc='<button onclick=frameElement.remove()>Agree</button>'></iframe>"
    return rows(page) + dialog * (page == 1)


def folded(page):
    return f"""<button onclick="box.innerHTML = '{rows(page)}'">Unfold</button><div id=box></div>"""


def load_all(user):
    paged("a")(user)
    assert "max=" not in user.text
    assert "a crawl repeats further" in user.sees("#tally")


def scroll(user):
    user.pick("b", ("b", 1))
    user.press("Act")
    user.press("Scroll to the end")


def fill_in(user):
    user.press("Act")
    user.enter("label", "Ely")
    user.enter("input", "Mill Lane", 1)
    user.enter("select", "2", button="Choose")
    user.act("button")
    user.pick("h1")


def wrong_way(user):
    user.act("a.help")
    user.press("Start")
    user.press("Remove the step to Help")
    assert "Help" not in user.text
    then_picked("a.shelf")(user)


CASES = {
    "window": Case(listing(window), paged("a.on"), truth(7)),
    "marked": Case(listing(marked), then_picked(("a.on", 1)), truth(3)),
    "buttons": Case(BUTTONS, paged(("button", 1)), truth(3)),
    "arrows": Case(listing(arrows), paged("svg"), truth(3)),
    "titles": Case(
        listing(worded, lambda page: "<p><a class=on href=/nowhere>Next year</a></p>" * (page == 2) + rows(page)),
        paged("a.on"),
        truth(3),
    ),
    "growing": Case(GROWING, load_all, truth(23)),
    "recycled": Case(RECYCLED, scroll, truth(6)),
    "pane": Case(PANE, lambda user: user.press("Take the list"), truth(6)),
    "consent": Case(consent, then_picked("button", "a.on"), truth(3)),
    "framed": Case(listing(worded, framed), then_picked("iframe", "button", "a.on"), truth(3)),
    "folded": Case(listing(worded, folded), then_picked("button", "a.on"), truth(3)),
    "form": Case(FORM, fill_in, [{"title": "Ely, Mill Lane, 1"}]),
    "menu": Case(
        "<nav><a href=/nowhere>Start</a> <a href=/shelf?p=1>Shelf</a> <a href=/nowhere>Sign out</a></nav>",
        then_picked(("a", 1)),
        truth(1),
    ),
    "wrong": Case(
        "<p><a class=shelf href=/shelf?p=1>Same</a><p><a class=shelf href=/shelf?p=2>Same</a>"
        "<footer><a class=help href=/echo>Advice</a></footer>",
        wrong_way,
        truth(2),
    ),
}


def test_the_saved_script_does_what_was_meant(site, project, play):
    pages = {"/echo": lambda asked: f"<h1>{', '.join(asked.query.values())}</h1>", "/shelf": listing(lambda page: "")}
    assert check_cases(CASES, site, project, play, pages).hits("/nowhere") == 0
