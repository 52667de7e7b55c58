"""Uploads, screenshots and `js`."""

import struct
import zlib

import pytest

from serrano_scrapy.boded.script import Script
from serrano_scrapy.errors import ScriptError
from tests.crawl.cases import OUT, TWICE, outputs
from tests.support.project import NO_BROWSER, SAVE, saved
from tests.support.server import Answer, as_json

CONTENT = bytes(range(256)) * 300


def test_an_upload_reaches_the_server_once_and_whole(project, site):
    def take(asked):
        is_whole = CONTENT in asked.body and (b'filename="list.png"' in asked.body or asked.body == CONTENT)
        return f"<p id=out>{is_whole}" if asked.query else str(is_whole)

    post = "onchange=\"fetch('/take', {method: 'POST', body: %s}).then(reply => reply.text()).then(done)\""
    cases = {
        "a form": "<form action=/take?page=1 method=post enctype=multipart/form-data>"
        "<input id=e type=file name=f onchange='form.submit()'></form>",
        "a label": f"<label id=e for=f>Choose</label><input id=f type=file hidden {post % 'files[0]'}>",
        "a drop zone": f"<form id=e>Drop it <input type=file name=f hidden {post % 'new FormData(form)'}></form>",
    }
    project.write("wrappers/list.png", CONTENT)
    pages = {name: OUT + markup for name, markup in cases.items()}
    steps = "<DO css='#e' type='ONCHANGE' value='list.png'/>" + TWICE
    texts, served, result = outputs(project, site, pages, steps, {"/take": take})
    assert texts == {name: ["True", "True"] for name in cases}, result.tail
    assert served.hits("/take") == len(cases)


def test_only_the_user_names_the_file_to_upload(project, site):
    private = project.write("private.txt", "private")
    page = f"{OUT}<i>{private}</i><input type=file onchange='files[0].text().then(done)'>"
    values = ("{{_read}}", "../private.txt", "absent.txt", "{{given}}")
    turn = "<FOREACH css='body'><EVENT service='Leaf' css='input' type='ONCHANGE' value='%s'/></FOREACH>"
    steps = "<VAR name='_read' css='i'/>" + "".join(turn % value for value in values)
    result = project.run(site({"/": page}).url, steps, arguments={"given": private}, Leaf=SAVE)
    result.expect(saved("private"), 1).says("never from a page", "outside the script's folder", "no file 'absent.txt'")


def test_code_is_awaited_replayed_and_gets_its_variables_as_data(project, site):
    page = Answer(
        f"{OUT}<b title=t>x</b><script>const shop = {{pages: 0, stock: new Map([['pan', new Set([1])]])}}</script>",
        headers={"Content-Security-Policy": "script-src 'unsafe-inline'"},
    )
    steps = """<DO js="await new Promise(go => setTimeout(go, 3000)); shop.n = await (await fetch('/n')).json();"/>
      <DO js="shop.pages < 3 && done(++shop.pages)" repeat="true"/>
      <VAR name="stock" js="shop.stock;"/><VAR name="word" js="const {text} = vars; return text + shop.n"/>
      <FOREACH css="b"><VAR name="title" js="this.title"/>%s</FOREACH>
      <FOREACH css="b"><DO js="shop.absent()"/></FOREACH>"""
    served = site({"/": page, "/n": as_json(7)})
    result = project.run(served.url, steps % TWICE, arguments={"text": "'\"`); ${x}"}, Leaf=SAVE)
    item = {"stock": {"pan": [1]}, "word": "'\"`); ${x}7", "title": "t", "out": "3"}
    result.expect([item, item], 1).says("test.xml:6", "js: TypeError: shop.absent is not a function")
    assert served.hits("/n") == 1
    assert "-a text" not in result.output


def test_code_that_never_finishes_fails_by_name(project, site):
    steps = "<DO js='new Promise(() => {})'/>" + SAVE
    project.run(site({"/": OUT}).url, steps, {"BODED_TIMEOUT": 4}).expect([], 1).says("js did not finish in 4 s")


def test_a_url_that_is_null_does_nothing(project, site):
    steps = "<VAR name='_next' css='a' take='first'/><DO url='/{{_next}}'/><DO xpath='$_next'/>"
    steps += "<EVENT service='Main' url='{{_next}}'/>" + SAVE
    project.run(site({"/": "<p id=out>last"}).url, steps, NO_BROWSER).expect(saved("last"))


def test_a_screenshot_shows_the_whole_page_and_a_fixture_keeps_it_and_codes_result(project, site):
    page = "<!doctype html><body style='margin:0;height:2000px;background:#102030'>"
    steps = "<VAR name='picture' xpath='screenshot()'/><VAR name='width' js='innerWidth'/><BODEDLET code='save'/>"
    url, store = site({"/": page}).url, project.root / "files"
    (item,) = project.run(url, steps, {"FILES_STORE": store}).items
    png = (store / item["picture"]).read_bytes()
    assert struct.unpack(">II", png[16:24]) == (item["width"], 2000)
    assert zlib.decompressobj().decompress(png[png.index(b"IDAT") + 4 :], 4)[1:] == bytes.fromhex("102030")
    project.scrapy("wrappers", "record", "test", "-a", f"start={url}", "-s", f"FILES_STORE={store}").says("1 item")
    project.scrapy("wrappers", "test").says("ok wrappers/test.xml")


@pytest.mark.parametrize(
    ("step", "cause"),
    [
        ("<DO css='b' type='ONDRAG' value='left'/>", "pixels to the right and down"),
        ("<DO css='b' type='ONDRAG'/>", "pixels to the right and down"),
        ("<DO type='ONSCROLL' value='top'/>", "way to scroll"),
        ("<DO css='b' value='{{word}}'/>", "value needs one of the types"),
        ("<DO css='b' js='1'/>", "js goes with no xpath"),
        ("<DO js='find({{word}})'/>", "write vars.word"),
    ],
)
def test_wrong_events_are_refused(step, cause):
    with pytest.raises(ScriptError, match=cause):
        Script(f"<BODED><INIT url='a' service='A'/><SERVICE name='A'>{step}{SAVE}</SERVICE></BODED>", "test.xml")
