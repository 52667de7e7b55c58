"""The habits of front-end libraries, each on a page without the library."""

from tests.crawl.cases import OUT, TWICE, outputs
from tests.support.project import SAVE, click_each, saved

ROWS = "<VAR name='out' css='.row'/><BODEDLET code='rows'/>"


def numbers(count):
    return sorted(map(str, range(count)))


def recycling(row, draw="list.innerHTML = rows.join('')"):
    """Nine rows, of which five exist at a time. The last is out of view."""
    return f"""{OUT}<div id=e style='height:150px;overflow:auto;overflow-anchor:none'>
      <div id=list style='box-sizing:border-box;height:450px'></div></div><style>#list > * {{height: 50px}}</style>
      <script>(e.onscroll = () => {{
        const first = Math.min(e.scrollTop / 50 | 0, 4), rows = [0, 1, 2, 3, 4].map(n => (n += first, `{row}`));
        list.style.paddingTop = first * 50 + 'px'; {draw} }})();
      list.onclick = event => done(event.target.closest('#list > *').textContent.match(/\\d/))</script>"""


def test_each_row_of_a_recycling_list_is_clicked_once(project, site):
    reuse = "list.innerHTML ||= rows.join(''); rows.forEach((_, n) => list.children[n].firstChild.data = first + n)"
    cases = {
        "wrapped": recycling("<div><div class=go>${n}</div></div>"),
        "alike buttons": recycling("<p>${n} <button class=go>Open</button></p>"),
        "numbered by place": recycling("<div class=go id=slot${n - first}>${n}</div>"),
        "reused elements": recycling("<div class=go>${n}</div>", reuse),
    }
    steps = f"<DO css='#e' type='ONSCROLL' repeat='true'>{click_each('.go')}</DO>"
    texts, _, result = outputs(project, site, cases, steps)
    assert texts == {name: numbers(9) for name in cases}, result.tail


def test_an_element_that_only_looks_disabled_is_tried(project, site):
    page = f"""{OUT}<b class='day is-disabled'>1</b><b class='day zoom-disabled' onclick='done(2)'>2</b>
      <b class='day is-disabled' onclick='out.remove()'>3</b><b class='data-[disabled]:grey'>4</b>"""
    project.run(site({"/": page}).url, click_each("b"), Leaf=SAVE).expect(saved(2, "early"))


def pager(pages, draw="list.innerHTML ="):
    return f"""<p id=out></p><ul id=list></ul><button onclick='turn()'>next</button><script>const pages = {list(pages)};
      function turn() {{ {draw} [...pages.shift()].map(row => '<li class=row>' + row).join('');
        document.querySelector('button').disabled = !pages.length }} turn()</script>"""


def sections(closing):
    button = "<div><button onclick=\"%s; insertAdjacentHTML('afterend', '<p class=row>%d')\">open</button></div>"
    return "<style>.gone {display: none}</style>" + "".join(button % (closing, n) for n in range(3))


def test_rounds_of_clicks(project, site):
    cases = {
        "equal rows on two pages": (pager(["ax", "xb", "b"]), "abbxx"),
        "a growing list with equal rows": (pager(["ax", "xa"], "list.innerHTML +="), "aaxx"),
        "equal records, one to a page": (pager("xxb", "out.textContent = pages.length; list.innerHTML ="), "bxx"),
        "a window that slides": (pager(["abc", "bcd", "cde"]), "abcde"),
        "buttons that a class hides": (sections("className = 'gone'"), "012"),
        "buttons that are disabled": (sections("disabled = true"), "012"),
    }
    pages = {name: page for name, (page, _) in cases.items()}
    texts, _, result = outputs(project, site, pages, f"<DO css='button' repeat='true'>{ROWS}</DO>")
    assert texts == {name: list(rows) for name, (_, rows) in cases.items()}, result.tail


def test_a_loop_ends_where_the_server_repeats_its_last_page(project, site):
    def page(asked):
        number = int(asked.query.get("page", 1))
        return f"<p class=row>{min(number, 2)}</p><a href='/?page={number + 1}'>next</a>"

    served = site({"/": page})
    project.run(served.url, f"<DO css='a' repeat='true' max='9'>{ROWS}</DO>").expect(saved(1, 2))
    assert served.hits("/") == 3


def test_max_says_when_it_cuts_a_loop_short(project, site):
    loops = [f"<DO css='button' repeat='true' max='{count}'/>" for count in (1, 2)]
    result = project.run(site({"/": pager("abcd")}).url, "\n".join(loops) + ROWS)
    result.expect(saved("d")).says('test.xml:2: DO was cut short by max="1"')
    assert 'max="2"' not in result.output


def lazy(hearing):
    return f"""<!doctype html>{"<p class=row style='height:500px'>waiting</p>" * 9}<script>
      const load = () => document.querySelectorAll('p').forEach((row, n) => {{
        const {{top, bottom}} = row.getBoundingClientRect();
        if (bottom > 0 && top < innerHeight) row.textContent = n }});
      let last; load(); {hearing}</script>"""


def test_scrolling_passes_what_is_on_the_way(project, site):
    cases = {
        "at once": lazy("onscroll = load"),
        "debounced": lazy("onscroll = () => { clearTimeout(last); last = setTimeout(load, 200) }"),
        "by the clock": lazy("onscroll = () => Date.now() - last < 300 || load(last = Date.now())"),
    }
    steps = "<FOREACH css='body'><DO type='ONSCROLL'/>%s</FOREACH><DO type='ONSCROLL' repeat='true'/>%s"
    texts, _, result = outputs(project, site, cases, steps % (ROWS, ROWS))
    assert texts == {name: sorted(numbers(9) * 2) for name in cases}, result.tail


def test_scrolling_each_way(project, site):
    page = f"""{OUT}<div id=e style='height:100px;width:100px;overflow:auto'>
      <div style='height:900px;width:900px'></div></div><div id=wheeled>x</div><script>e.scrollTo(400, 400);
      e.onscroll = () => done([e.scrollLeft, e.scrollTop].map(at => at == 400 ? 'stays' : at ? 'end' : 'start'));
      wheeled.onwheel = event => done([event.deltaX, event.deltaY].map(Math.sign))</script>"""
    steps = "".join(
        f"<EVENT service='Leaf' css='{css}' type='ONSCROLL' value='{way}'/>"
        for css in ("#e", "#wheeled")
        for way in ("up", "Left", "right")
    )
    expected = saved("stays,start", "start,stays", "end,stays", "0,-1", "-1,0", "1,0")
    project.run(site({"/": page}).url, steps, Leaf=SAVE).expect(expected)


def test_the_wheel_turns_over_the_named_element_in_a_flat_body(project, site):
    page = """<!doctype html><body onwheel=''><div id=e style='position:absolute;top:90px;height:99px;width:99px'>
      <p class=row id=row style='height:99px;margin:0'>0</p></div>
      <script>row.onwheel = () => row.textContent = Math.min(+row.textContent + 1, 2)</script>"""
    project.run(site({"/": page}).url, f"<DO css='#e' type='ONSCROLL' repeat='true'>{ROWS}</DO>").expect(saved(0, 1, 2))


# It draws a part of its text, selects by its own code, and would close a typed bracket.
EDITOR = """<script>let text = 'old', all = false; const keys = e.firstChild;
  keys.onkeydown = event => !(event.ctrlKey && event.key == 'a' && (all = true));
  keys.onbeforeinput = event => (done(text += event.data + ')'), false);
  keys.onpaste = event => (done(text = (all ? '' : text) + event.clipboardData.getData('text')), false)</script>"""


def test_typing_into_components_and_editors(project, site):
    shadow = "<x-field id=e></x-field><script>e.attachShadow({mode: 'open'}).innerHTML = `%s`</script>"
    cases = {
        "a shadow root": shadow % "<input hidden><input value=old oninput='done(value)'><button>clear</button>",
        "a wrapper": "<div id=e><label>Name</label><input oninput='done(value)'></div>",
        "an editor": f"<div id=e><div contenteditable>ol</div></div>{EDITOR}",
        "an editor's text area": f"<div id=e><textarea style='opacity:0'></textarea></div>{EDITOR}",
        "two fields": "<div id=e><input><input></div>",
    }
    pages = {name: OUT + markup for name, markup in cases.items()}
    texts, _, result = outputs(project, site, pages, "<DO css='#e' type='ONCHANGE' value='f('/>" + TWICE)
    assert texts == {name: [] if name == "two fields" else ["f(", "f("] for name in cases}, result.tail
    result.says("a <div> that holds 2 fields")


def test_drags(project, site):
    knob = "<div id=e style='height:30px;width:30px;margin-top:2000px' %s>x</div>"
    distance = "done([event.clientX - from.clientX, event.clientY - from.clientY].map(Math.round))"
    cases = {
        "pointer": knob % f"onpointerdown='from = event; window.onpointerup = event => {distance}'",
        "after a long press": knob
        % f"onmousedown='from = event; setTimeout(() => window.onmousemove = event => {distance}, 300)'",
        "drag and drop": knob % "draggable=true ondragstart='from = event'"
        + f"<script>ondragover = event => event.preventDefault(); ondrop = event => {distance}</script>",
    }
    pages = {name: OUT + markup for name, markup in cases.items()}
    texts, _, result = outputs(project, site, pages, "<DO css='#e' type='ONDRAG' value='90, -40'/>" + TWICE)
    assert texts == {name: ["90,-40"] * 2 for name in cases}, result.tail
