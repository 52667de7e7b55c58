"""Serrano wrappers through each way in."""

import csv
import json

import pytest

from tests.crawl.cases import OUT
from tests.support.project import NO_BROWSER, SAVE, click_each, saved
from tests.support.server import Answer, as_json

CARDS = "<h1>Shop</h1>" + "".join(f"<div class=card><h2>{name}</h2><b>{n}</b></div>" for n, name in enumerate("ab"))
UNIT = {"each": ".card", "result": {"name": ["=h2"], "price": {"net": ["!+", ["=b"], 0]}}}
ITEMS = [{"name": "a", "price": {"net": 0}}, {"name": "b", "price": {"net": 1}}]
TITLE = {"result": {"title": ["=h1"]}}
SPIDER = """
import dataclasses, attrs, scrapy
from serrano_scrapy import apply_wrappers, query

class Plain(scrapy.Item):
    title = scrapy.Field()

@dataclasses.dataclass
class Data:
    title: str

@attrs.define
class Attrs:
    title: str

class Own(scrapy.Spider):
    name = "own"

    async def start(self):
%s

    def parse(self, response):
%s
"""


def own_spider(project, start, parse, **more):
    project.write(
        "own/spider.py",
        SPIDER % tuple("\n".join(" " * 8 + line for line in code.splitlines()) for code in (start, parse)),
    )
    return project.crawl("own", **more)


def routed(unit, **more):
    return {"domain": "127.0.0.1", "rules": {"scraping": unit}, **more}


def test_a_list_of_urls(project, site):
    served = site({"/1": CARDS, "/2": CARDS})
    project.write("wrappers/cards.json", UNIT)
    project.write(
        "urls.txt",
        f'\ufeffURL\r\n# shops\r\n{served.url}/1  # first\r\n\r\n"{served.url}/2"\r\n{served.url}/1\r\n{served.url}/3',
    )
    project.crawl("serrano", wrapper="cards", urls="urls.txt", settings=NO_BROWSER).expect(ITEMS * 2, 1).says(
        "urls.txt:7", "404"
    )
    project.write("urls.txt", f"{served.url}/1\nshop.example/2")
    assert project.crawl("serrano", wrapper="cards", urls="urls.txt").says("urls.txt:2", "http://").status == 1
    assert served.hits("/1") == 1


def test_csv_has_dotted_columns(project, site):
    project.write("wrappers/cards.json", UNIT)
    project.crawl("serrano", feed="items.csv", wrapper="cards.json", url=site({"/": CARDS}).url)
    rows = list(csv.reader((project.root / "items.csv").read_text("utf-8-sig").splitlines()))
    assert rows == [["name", "price.net"], ["a", "0"], ["b", "1"]]


def test_named_units_and_actions_in_the_real_page(project, site):
    page = f"""{OUT}<input id=q><select><option>a<option>b</select><i class=ad>ad</i>
        <script>setTimeout(() => document.body.insertAdjacentHTML('beforeend',
      `<button onclick="fetch('/data').then(r => r.json()).then(t =>
        done(t + q.value + document.querySelector('select').value))">x</button>`), 900)</script>"""
    actions = [
        [["$#q"], [">!apply", "val", ["!concat", "{{word}}"]]],
        [["$select"], [">!apply", "val", ["b"]]],
        ["!remove", ["$.ad"]],
        [["$button"], [">!call", "click"]],
    ]
    unit = {"wait": {"name": "button"}, "actions": actions, "result": {"out": ["=#out"], "ads": ["!len", ["$.ad"]]}}
    rules = {
        "scraping": {"title": TITLE, "live": unit},
        "actions": {"mark": [["$#q"], [">!apply", "addClass", ["ad"]]]},
    }
    project.write("wrappers/rules.json", rules)
    url = site({"/": page, "/data": as_json("got ")}).url
    project.crawl("serrano", wrapper="rules", url=url, unit="live", word="w").expect([{"out": "got wb", "ads": 0}])
    assert project.crawl("serrano", wrapper="rules", url=url, unit="liv").says("'live'").status == 1
    project.write("wrappers/wait.json", {"wait": {"name": ".never", "millis": 200}, **TITLE})
    project.crawl("serrano", wrapper="wait", url=url).expect([], 1).says("wait.json:1", ".never")


def test_failing_and_required_fields(project, site):
    url = site({"/": CARDS}).url
    project.write("wrappers/w.json", '{"each": ".card", "result": {\n"name": ["=h2"],\n"bad": ["!lower", 1]}}')
    result = project.crawl("serrano", wrapper="w", url=url).expect([{"name": name, "bad": None} for name in "ab"])
    assert all(words in result.output.splitlines()[-1] for words in ("2 time", "w.json:3", "bad"))
    project.write("wrappers/w.json", {"each": ".card", "required": ["b"], "result": {"b": ["=b:contains(1)"]}})
    project.crawl("serrano", wrapper="w", url=url).expect([{"b": "1"}], 1).says("w.json:1", "required", url)


def test_layout_decides_what_is_hidden_on_a_rendered_page(project, site):
    project.write("wrappers/w.json", {"result": {"out": ["=p:visible"]}})
    page = "<style>.off { display: none }</style><p class=off>no</p><p>yes</p>"
    served = site({"/": page, "/plain": "<p hidden>no</p><p>plain</p>"})
    project.crawl("serrano", wrapper="w", url=served.url).expect(saved("yes"))
    project.crawl("serrano", wrapper="w", url=served.url + "/plain", settings=NO_BROWSER).expect(saved("plain"))


def test_scrape_in_a_script(project, site):
    project.write("wrappers/card.json", {"result": {"name": ["=h2"], "label": ["!concat", "{{shop}} {{word}}"]}})
    project.write("secret.json", TITLE)
    url = site({"/": CARDS}).url
    steps = "<VAR name='shop' xpath='string(//H1)'/><FOREACH css='.card'><SCRAPE wrapper='%s'/></FOREACH>"
    result = project.run(url, steps % "card.json", arguments={"word": "w"})
    result.expect([{"shop": "Shop", "name": name, "label": ["Shop w"]} for name in "ab"])
    assert project.run(url, steps % "../secret.json").says("test.xml:2", "outside").status == 1


def test_own_commands(project, site):
    project.write("own/commands.py", "def shout(text):\n    return text.upper() + '!'")
    project.write("wrappers/w.json", {"result": {"out": [["=h1"], [">!shout"]]}})
    settings = {"SERRANO_COMMANDS": {"shout": "own.commands.shout"}}
    project.crawl("serrano", wrapper="w", url=site({"/": CARDS}).url, settings=settings).expect(saved("SHOP!"))


def test_a_document_from_a_url_is_refreshed_and_the_last_good_one_kept(project, site):
    def version(text):
        return json.dumps([routed({"result": {"out": ["!constant", text]}})])

    documents = iter([version("first"), version("second")])
    served = site(lambda asked: next(documents, "{broken") if asked.path == "/doc" else CARDS, latency=0.1)
    project.write("urls.txt", "\n".join(f"{served.url}/{n}" for n in range(12)))
    settings = {"SERRANO_REFRESH_INTERVAL": 0.35, "CONCURRENT_REQUESTS": 1}
    result = project.crawl("serrano", wrapper=served.url + "/doc", urls="urls.txt", settings=settings).says("last good")
    assert (len(result.items), result.items[0], result.items[-1], result.status) == (12, *saved("first", "second"), 0)


def test_the_folder_is_routed_and_a_broken_file_stops_nothing(project, site):
    served = site({"/list": CARDS, "/about": "<h1></h1><script>document.querySelector('h1').append('About')</script>"})
    project.write("wrappers/any.json", routed(TITLE))
    project.write("wrappers/list.json", routed(UNIT, path="/list"))
    project.write("wrappers/broken.json", "{")
    project.write("wrappers/broken.xml", "<BODED>")
    project.write("urls.txt", f"{served.url}/list\n{served.url}/about")
    expected = [*ITEMS, {"title": "About"}]
    project.crawl("serrano", urls="urls.txt").expect(expected).says("broken.json:1")
    start = f"for path in '/list', '/about': yield scrapy.Request('{served.url}' + path)"
    own_spider(project, start, "yield from apply_wrappers(response)", settings={"JOBDIR": "job"}).expect(expected)
    assert project.scrapy("list").output.split() == ["boded", "broken", "own", "serrano"]


def test_items_of_every_kind_are_finished_before_later_pipelines(project, site):
    project.write("wrappers/any.json", routed(TITLE))
    project.write(
        "own/pipes.py",
        "from itemadapter import ItemAdapter\nclass Describe:\n"
        "    def process_item(self, item):\n        return {'out': type(item).__name__ + ItemAdapter(item)['title']}",
    )
    parse = "for kind in dict, Plain, Data, Attrs:\n  yield kind(title=query(response, ['=h1']))\n"
    parse += "  yield from apply_wrappers(response, item_class=kind)"
    result = own_spider(
        project,
        f"yield scrapy.Request('{site({'/': CARDS}).url}')",
        parse,
        settings={"ITEM_PIPELINES": {"own.pipes.Describe": 300}},
    )
    result.expect(saved(*(kind + "Shop" for kind in ("dict", "Plain", "Data", "Attrs"))) * 2)


def test_one_meta_key_renders_a_spiders_own_request(project, site):
    page = (
        f"{OUT}<a href=x><div>kept</div></a><script>document.cookie = 'js=1'; "
        f"fetch('/data').then(r => r.json()).then(t => setTimeout(done, 5000, t))</script>"
    )
    served = site(
        {
            "/": Answer(page, headers={"Set-Cookie": "a=1"}),
            "/data": lambda asked: as_json(f"{asked.cookies} {asked.headers['X-Own']}"),
            "/next": lambda asked: f"{OUT}<a><div>{sorted(asked.cookies)}</div></a><script>done()</script>",
        }
    )
    start = f"yield scrapy.Request('{served.url}', meta={{'serrano_render': True}}, headers={{'X-Own': 'h'}})"
    parse = "yield {'out': response.css('#out::text').get() + response.css('a > div::text').get()}\n"
    parse += "yield response.follow('/next')"
    own_spider(project, start, parse).expect(saved("{'a': '1', 'js': '1'} hkept", "early['a', 'js']"))
    assert served.hits("/") == 1


@pytest.mark.parametrize("spider", ["own", "test"])
def test_a_project_that_uses_scrapy_playwright_keeps_working(project, site, spider):
    from shutil import which

    from serrano_scrapy.browser.launch import ON_PATH

    url = site({"/": f"{OUT}<b onclick='done()'>x</b><script>done()</script>"}).url
    handler = "scrapy_playwright.handler.ScrapyPlaywrightDownloadHandler"
    launch = {"executable_path": next(filter(None, map(which, ON_PATH)), None)}
    settings = {"DOWNLOAD_HANDLERS": {"http": handler}, "PLAYWRIGHT_LAUNCH_OPTIONS": launch}
    if spider == "own":
        start = f"yield scrapy.Request('{url}', meta={{'playwright': True}})"
        result = own_spider(project, start, "yield {'out': response.css('#out::text').get()}", settings=settings)
    else:
        result = project.run(url, click_each("b"), settings, Leaf=SAVE)
    result.expect(saved("ready"))


def test_a_rendered_requests_headers_stay_with_its_origin(project, site):
    other = site({"/": OUT})
    served = site({"/": f"<script>location = '{other.other_host_url}'</script>"})
    start = f"yield scrapy.Request('{served.url}', meta={{'serrano_render': True}}, headers={{'Authorization': 'key'}})"
    own_spider(project, start, "yield {'out': response.url}").expect(saved(other.other_host_url + "/"))
    assert [asked.headers["Authorization"] for asked in served.log + other.log] == ["key", None]


def test_the_actions_of_a_scrape_in_foreach_stay_in_their_element(project, site):
    page = "".join(
        f"<p><button onclick='document.title = nextSibling.textContent = {n}'>x</button><b></b></p>" for n in (1, 2)
    )
    page += (
        "<script>onclick = () => document.querySelectorAll('b').forEach(b => b.textContent = document.title)</script>"
    )
    project.write("wrappers/w.json", {"actions": [[["$button"], [">!call", "click"]]], "result": {"out": ["=b"]}})
    project.run(site({"/": page}).url, "<FOREACH css='p'><SCRAPE wrapper='w.json'/></FOREACH>").expect(saved(1, 2))


def test_a_routed_unit_acts_after_a_script_redirect_and_a_cached_retry(project, site):
    served = site(
        {
            "/": "<script>location = '/form'</script>",
            "/form": f"{OUT}<input onchange=\"fetch('/data').then(() => done(value))\">",
            "/data": lambda asked: Answer(status=503 if served.hits("/data") == 1 else 200),
        }
    )
    unit = {"actions": [[["$input"], [">!apply", "val", ["!concat", "{{word}}"]]]], "result": {"out": ["=#out"]}}
    project.write("wrappers/w.json", [routed(TITLE), routed(unit, path="/form")])
    start = f"yield scrapy.Request('{served.url}', meta={{'serrano_context': {{'word': 'w'}}}})"
    parse = "yield from apply_wrappers(response)\nyield {'in': [{'out': query(response, ['=#out'])}]}"
    for _ in range(2):
        result = own_spider(project, start, parse, settings={"HTTPCACHE_ENABLED": True})
        result.expect([*saved("w"), {"in": saved("w")}])
    assert served.hits("/data") == 2


def test_a_spiders_own_requests_are_routed_by_a_document_at_a_url(project, site):
    served = site({"/": CARDS, "/doc": as_json([routed(TITLE)])})
    start, parse = f"yield scrapy.Request('{served.url}')", "yield from apply_wrappers(response)"
    own_spider(project, start, parse, settings={"SERRANO_DOCUMENT_URL": served.url + "/doc"}).expect(
        [{"title": "Shop"}]
    )
    assert (
        own_spider(project, start, parse, settings={"SERRANO_DOCUMENT_URL": served.url + "/gone"}).says("404").status
        == 1
    )
