import re

import pytest

from tests.upkeep.shop import RENAMED, SCRIPT, UNIT, Shop


def proposals(result):
    return re.findall(r"^wrappers/(\S+): (.*) -> (.*)$", result.output, re.MULTILINE)


def test_new_content_passes(wrappers, shop):
    for changed in (Shop(season=1, sections=5, cards=9, pages=3), Shop(season=2, cards=2, pages=1, has_sales=False)):
        shop.pages = changed
        wrappers("test", "--live").says("1 passed")


def test_other_shapes_fail(wrappers, shop):
    for changed, message in [
        (Shop(price="Log in"), 'shop.xml:14: field price is text, such as "Log in"; recorded: a number in text'),
        (Shop(price=""), "field price is filled in 0 of 30 items"),
        (Shop(cards=1), "shop.xml:9: List gives 1 item a page; recorded: 5"),
        (Shop(cards=0), "shop.xml:10: FOREACH (.card) matches on none of 6 pages"),
        ({}, "HTTP 404"),
    ]:
        shop.pages = changed
        assert not proposals(wrappers("test", "--live", status=1).says(message))


@pytest.mark.parametrize("more", [{}, {"season": 1, "cards": 7, "sections": 4, "wrap": "<div><div>{}</div></div>"}])
def test_one_run_mends_every_level(project, wrappers, shop, more):
    shop.pages = Shop(**more)
    expected = project.crawl("shop", start=f"{shop.url}/").items
    shop.pages = Shop(names=RENAMED, **more)
    result = wrappers("test", "--live", status=1).says("has the recorded shape again")
    assert [place for place, _, _ in proposals(result)] == [f"shop.xml:{n}" for n in (4, 10, 11, 12, 13, 14, 15, 18)]
    assert (project.root / "wrappers/shop.xml").read_text() == SCRIPT
    wrappers("test", "--live", "--fix", status=1).says("Wrote 8 selectors")
    project.crawl("shop", start=f"{shop.url}/").expect(expected)
    wrappers("test", "--live").says("1 passed")


def test_units_are_mended_alone_and_in_a_script(project, site, wrappers):
    server = site(Shop())
    project.write("wrappers/cards.json", UNIT)
    project.script("<SCRAPE wrapper='cards'/>")
    wrappers("record", "cards", "-a", f"url={server.url}/?s=1")
    wrappers("record", "test", "-a", f"start={server.url}/?s=2")
    server.pages = Shop(names=RENAMED, season=1)
    result = wrappers("test", "--live", status=1).says("0 passed, 2 failed")
    assert [each[:2] for each in proposals(result)] == [
        ("cards.json:2", ".card"),
        ("cards.json:4", ".name"),
        ("cards.json:5", ".price::text"),
    ] * 2
    wrappers("test", "cards", "--live", "--fix", status=1)
    assert proposals(result)[2][2].endswith("::text")
    assert "// a comment" in (project.root / "wrappers/cards.json").read_text()
    item = project.crawl("serrano", wrapper="cards", url=f"{server.url}/?s=1").items[0]
    assert (item["name"], item["price"]) == ("Duneish lamp 1015", "$1015.50")


def test_swapped_columns_are_told_by_their_values(project, site, wrappers):
    rows = [("Dune", "Herbert"), ("Emma", "Austen"), ("Ulysses", "Joyce")]
    server = site(lambda asked: "<table>" + "".join(f"<tr><td>{a}<td>{b}" for a, b in rows))
    project.script("<VAR name='a' xpath='//TR/TD[1]'/>\n<VAR name='b' xpath='//TR/TD[2]'/><BODEDLET code='rows'/>")
    wrappers("record", "test", "-a", f"start={server.url}/")
    expected = [{"a": a, "b": b} for a, b in rows]
    rows = [row[::-1] for row in rows]
    wrappers("test", "--live", "--fix", status=1).says("Wrote 2 selectors")
    project.crawl("test", start=f"{server.url}/").expect(expected)


def test_events_waits_and_actions_are_mended(project, site, wrappers):
    page = """<button class=tab-a onclick="t.innerHTML='<i class=tab-c>ready</i>'">Open</button><p id=t></p>
    <button class=tab-b onclick="u.innerHTML='<b class=tab-d>42</b>'">Details</button><p id=u></p>"""
    server = site({"/": page})
    action = [["$.tab-b"], [">!call", "click"]]
    project.write(
        "wrappers/u.json", {"waitActionsLoop": [[action], {"name": ".tab-d", "millis": 200}], "result": ["=#u"]}
    )
    project.script("<DO css='.tab-a'/>\n<WAIT css='.tab-c' timeout='0.2'/>\n<SCRAPE wrapper='u'/>")
    wrappers("record", "test", "-a", f"start={server.url}/")
    server.pages = {"/": page.replace("tab-", "pane-")}
    wrappers("test", "--live", "--fix", status=1).says("recorded shape again")
    project.crawl("test", start=f"{server.url}/").expect([{"result": "42"}])
