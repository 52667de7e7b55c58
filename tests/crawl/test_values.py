"""What a VAR reads, and how it cleans it."""

import json

from tests.support.project import NO_BROWSER
from tests.support.server import Answer, as_json

ROWS, SAVE = "<BODEDLET code='rows'/>", "<BODEDLET code='save'/>"
PRODUCT = """<html lang=de><h1>Pfanne</h1><p class=price>1.299 €<p class=price>ausverkauft
  <p lang=en-US>3/4/2024</p><p id=posted>am <time datetime=2024-03-05T10:00>Dienstag</time>
  <a href=/a data-go="go('b?c')">x</a><textarea>a  b</textarea>
  <script type=application/ld+json>{"@type": "Shop"}</script>
  <script type=application/ld+json>{"sku": "A  1", "price": "1.50"}</script>
  <script type=text/plain>other = {}; state = {sizes: [20, 28,], id: 77}</script>
  <ul><li data-row='{"n": 1}'><b>a</b><i>5</i><li data-row='{"n": 2}'><b>b</b></ul>
  <table><tr><th>Link<tr><td><a href=/1>one</a></table>"""
READS = {
    "css='.price' as='number'": [1299, None],
    "css='.price' as='number' default='0'": [1299, 0],
    "css='.none' default='n/a'": "n/a",
    "css='p[lang]' take='first' as='date'": "2024-03-04",
    "css='#posted' take='first' as='date'": "2024-03-05T10:00:00",
    """css='a::attr(data-go)' match="'(.*)'" take='first' as='url'""": "SITE/b?c",
    "css='textarea'": ["a  b"],
    "xpath='string(//SCRIPT[2])'": '{"sku": "A  1", "price": "1.50"}',
    "css='script' jmespath='sku'": "A  1",
    "css='script' jmespath='price' as='number'": 1.5,
    "css='script' jmespath='sizes'": [20, 28],
    "css='script' jmespath='sku' take='all'": ["A  1"],
    "css='script' jmespath='colour'": None,
    r"css='script' match='id: (\d+)' take='first'": "77",
    "css='li::attr(data-row)' as='json'": [{"n": 1}, {"n": 2}],
    "column='Link' as='url'": ["SITE/1"],
    "jmespath='sku'": None,
}


def test_values_without_a_browser(project, site):
    served = site({"/": PRODUCT, "/list": PRODUCT, "/uneven": as_json([{"a": 1, "b": 2}, {"a": 3}, {"a": 4, "b": 5}])})
    reads = "".join(f"<VAR name='v{n}' {read}/>" for n, read in enumerate(READS))
    listed = "<VAR name='b' css='b'/><VAR name='i' css='i' default='-'/>"
    listed += "<VAR name='n' css='li::attr(data-row)' jmespath='n'/>"
    result = project.run(
        served.url,
        f"<EVENT service='List' url='/list'/><EVENT service='Uneven' url='/uneven'/>{reads}{SAVE}",
        NO_BROWSER,
        List=listed + ROWS,
        Uneven=f"<VAR name='a' jmespath='[].a'/><VAR name='b' jmespath='[].b'/>{ROWS}",
    )
    values = {f"v{n}": value for n, value in enumerate(READS.values())}
    values |= {"v5": f"{served.url}/b?c", "v15": [f"{served.url}/1"]}
    result.expect([values, {"b": "a", "i": "5", "n": 1}, {"b": "b", "i": "-", "n": 2}], status=1)
    result.says("VAR v0 is null for 1 text with no number, such as 'ausverkauft'", "a has 3, b has 2")
    assert "VAR v1 is null" not in result.output


def test_the_scripts_locale_comes_before_the_pages(project, site):
    project.write("wrappers/price.json", {"result": {"price": ["!number", ["$.price"]]}})
    steps = "<VAR name='day' css='p[lang]' take='first' as='date'/><SCRAPE wrapper='price.json'/>"
    result = project.run(site({"/": PRODUCT}).url, steps, NO_BROWSER, root="locale='en-GB'")
    result.expect([{"day": "2024-04-03", "price": 1.299}])


def test_style_sheets_and_closed_roots(project, site):
    styled = "<link rel=stylesheet href=/s.css><p id=out><b class=old>9</b><b>4</b>"
    closed = """<div id=host><template shadowrootmode=closed><p>Sum: <slot></slot></p>
      <button onclick="sum.textContent = 1">a</button><button onclick="sum.textContent = 2">b</button></template>
      <i id=sum>0</i></div>"""
    served = site({"/": styled, "/s.css": Answer(".old {display: none}", type="text/css"), "/closed": closed})
    project.run(
        served.url,
        "<EVENT service='Closed' url='/closed'/>"
        f"<VAR name='b' css='b:visible'/><VAR name='p' css='p' as='shown'/>{SAVE}",
        Closed="<FOREACH css='button'><EVENT service='Sum' xpath='.'/></FOREACH>",
        Sum=f"<VAR name='sum' css='p' take='first'/>{SAVE}",
    ).expect([{"b": ["4"], "p": ["4"]}, {"sum": "Sum: 1"}, {"sum": "Sum: 2"}])


FEED = """<style>i {position: absolute}</style><i style='left: 90px'>7</i><i style='top: 40px'>Size</i><i>Stock</i>
  <i style='left: 90px; top: 40px'>9</i><button style='margin-top: 80px'>0</button><script>let page = 0;
  async function more() { await fetch('/api?page=' + page++); await fetch('/api?cart'); button.textContent = page;
    button.disabled = page > 2 }
  const button = document.querySelector('button'); button.onclick = more; more()</script>"""


def test_replies_and_labels_in_a_crawl_and_in_its_fixture(project, site):
    def api(asked):
        page = int(asked.query.get("page", -1))
        return as_json({"rows": [f"{page}a", f"{page}b"], "next": page < 2 or None} if page >= 0 else {"cart": 0})

    served = site({"/": FEED, "/api": api})
    project.script(
        "<VAR name='stock' label='Stock' take='first'/><VAR name='next' response='/api' jmespath='next'/>"
        f"<VAR name='rows' response='/api' jmespath='rows' take='all'/>{SAVE}<EVENT service='Main' css='button'/>"
    )
    items = [{"stock": "7", "next": n < 2 or None, "rows": [f"{n}a", f"{n}b"]} for n in range(3)]
    project.crawl("test", start=served.url).expect(items)
    project.scrapy("wrappers", "record", "test", "-a", f"start={served.url}").says("Recorded 3 items")
    project.scrapy("wrappers", "test").says("ok wrappers/test.xml")
    recorded = sorted(project.root.glob("wrappers/fixtures/test.xml/0*.json"))
    assert [item for path in recorded for item in json.loads(path.read_text())["items"]] == items
