import re
from collections import Counter

import pytest

from tests.support.project import NO_BROWSER, REPOSITORY
from tests.tuning.stall import Stall

SCRIPT = """<BODED>
  <!-- The stall. -->
  <INIT url="{{start}}" service="List" />
  <SERVICE name="List">
    <FOREACH css=".good">
      <EVENT service="Good" xpath="." />
    </FOREACH>
    NEXT
  </SERVICE>
  <SERVICE name="Good">
    <VAR name="title" css=".title" take="first" />
    <!-- With tax. -->
    <VAR name="cost" css=".cost" take="first" />
    MORE
    <BODEDLET code="save" />
  </SERVICE>
</BODED>
"""
NEXT = '<EVENT service="List" css=".on" />'


def script(next_page="", more=""):
    return re.sub(r"\n +\n", "\n", SCRIPT.replace("NEXT", next_page).replace("MORE", more))


@pytest.fixture
def tune(project):
    def tune(text, start, *words, status=0):
        project.write("wrappers/stall.xml", text)
        result = project.scrapy("wrappers", "tune", "stall", "-a", f"start={start}", *words).says()
        assert result.status == status, result.output
        return result

    return tune


def written(project, name="stall"):
    return (project.root / f"wrappers/{name}.xml").read_bytes().decode()


def test_an_app_becomes_its_json_and_runs_on_another_site(project, site, tune):
    text = "\ufeff" + script(NEXT, '<VAR name="tags" css=".tag" />').replace("\n", "\r\n")
    sample = Stall()
    tune(text, f"{site(sample).url}/app", "--fix").says("6 items from 8 pages (List 2, Good 6)", "x as fast", "now 0.")
    tuned = written(project)
    assert tuned.startswith("\ufeff<BODED>\r\n  <!-- The stall. -->\r\n") and "<!-- With tax. -->" in tuned
    assert not [word for word in ("127.0.0.1", *sample.goods) if word in tuned]

    other = Stall(seed=2, size=11)
    spaced, lacking, *_ = other.goods.values()
    spaced["title"] = "plum jam"
    expected = other.items("title", "cost", "tags")
    spaced["title"] = " plum \n jam"
    del lacking["cost"], expected[1]
    result = project.crawl("stall", start=f"{site(other).url}/app", settings=NO_BROWSER)
    result.expect(expected, status=1).says("the required VAR cost has no value")


def test_a_listing_whose_end_is_not_sampled_keeps_its_page(project, site, tune):
    start = f"{site(Stall(size=8, per_page=2)).url}/app"
    tune(script(NEXT), start, "--pages", "2", "--fix").says(
        "lacks the listing's last page", "kept: the site's JSON for Good"
    )
    other = Stall(seed=2)
    project.crawl("stall", start=f"{site(other).url}/app").expect(other.items("title", "cost"))


def test_a_value_that_a_script_works_out_is_not_read_from_json(project, site, tune):
    text = script(NEXT, '<VAR name="dollars" css=".dollars" take="first" as="number" />')
    tune(text, f"{site(Stall()).url}/app", "--fix").says("no JSON has dollars as the page does")
    other = Stall(seed=2, size=7)
    for good in other.goods.values():
        good["dollars"] = good["cents"] / 100
    project.crawl("stall", start=f"{site(other).url}/app").expect(other.items("title", "cost", "dollars"))
    assert 'shared="true"' in written(project)


def test_one_changed_price_in_seven_keeps_the_browser(project, site, tune):
    result = tune(script(), f"{site(Stall(size=8)).url}/sale", "--output", "wrappers/out.xml")
    result.says("not kept: Good as it is served", 'cost is "', 'in place of "0.01"', "Nothing cheaper")
    assert written(project, "out") == script()


def test_routed_links_are_read_as_served(project, site, tune):
    stall = Stall(size=10)
    start = f"{site(stall).url}/routed"
    project.write("wrappers/stall.xml", script())
    assert project.crawl("stall", start=start).output.endswith("try: scrapy wrappers tune wrappers/stall.xml\n")
    tune(script(), start, "--pages", "4", "--fix").says("4 items from 5 pages", "now 0.")
    result = project.crawl("stall", start=start, settings=NO_BROWSER).expect(stall.items("title", "cost"))
    assert "wrappers tune" not in result.output


@pytest.mark.parametrize("inline", [False, True])
def test_a_loop_is_shared_and_no_post_is_repeated(project, site, tune, inline):
    text = script()
    if inline:
        text = """<BODED><INIT url="{{start}}" service="List" /><SERVICE name="List"><FOREACH css=".good">
            <DO xpath="." /><VAR name="title" xpath="//*[@class='title']" take="first" /><BODEDLET code="save" />
            </FOREACH></SERVICE></BODED>"""
    server = site(Stall(size=8))
    tune(text, f"{server.url}/drawers", "--pages", "6", "--fix").says("kept: a shared loop", "all identical")
    assert list(Counter(asked.body for asked in server.log if asked.method == "POST").values()) == [1] * 6
    other = Stall(seed=2)
    fields = ["title"] if inline else ["title", "cost"]
    project.crawl("stall", start=f"{site(other).url}/drawers").expect(other.items(*fields))
    assert inline or "<!-- With tax. -->" in written(project)


def test_forms_that_are_not_tried_get_a_reason(site, tune):
    text = script(more='<VAR name="seen" css=".title" as="shown" />')
    result = tune(text, f"{site(Stall(size=8)).url}/drawers", "--pages", "2")
    result.says("not kept: Good as it is served: label, ", "not kept: a shared loop: the sample has no two turns")


def test_a_loop_is_not_shared_if_the_date_would_run_ahead(site, tune):
    page = (
        "".join(f"<button class=good>{n}</button>" for n in range(6))
        + """<p id=pane></p><script>
      onclick = ({target: {textContent: n}}) => setTimeout(() => {
        pane.innerHTML = `<b class=title title=${Date.now()}>t${n}</b><i class=cost>${n}</i>`;
      }, 8000)</script>"""
    )
    tune(script(), site({"/": page}).url).says("not kept: a shared loop: the page's date would run ahead")


def test_robots_and_the_delay_hold(project, site, tune):
    server = site(Stall(size=3))
    settings = "-s", "ROBOTSTXT_OBEY=1", "-s", "DOWNLOAD_DELAY=0.3", "-s", "RANDOMIZE_DOWNLOAD_DELAY=0"
    tune(script(), f"{server.url}/filled", *settings).says("not kept: the site's JSON for Good", "Nothing cheaper")
    assert sum(asked.path.startswith("/data/") for asked in server.log) == 3  # by the pages themselves
    times = [asked.at for asked in server.log if asked.path.startswith("/filled")]
    assert times[-1] - times[0] > 0.2 * (len(times) - 1)


def test_the_example_in_the_docs(project, site, tune):
    page = (REPOSITORY / "docs/tuning.md").read_text()
    [text], [console] = (re.findall(rf"```{kind}.*?\n(.*?)```", page, re.DOTALL) for kind in ("xml", "console"))
    output = tune(text, f"{site(Stall(size=4)).url}/filled").output
    assert written(project) == text
    assert re.search(".*".join(map(re.escape, console.partition("\n")[2].split("..."))), output, re.DOTALL), output


@pytest.mark.parametrize(
    ("words", "status", "cause"),
    [
        (["--fix", "--output", "x.xml"], 2, "not both"),
        (["--output", "no/x.xml"], 1, "cannot write no/x.xml"),
        ([], 1, "the sample gave no item to compare; HTTP 404"),
    ],
)
def test_refusals(site, tune, words, status, cause):
    tune(script(), site({}).url, *words, status=status).says(cause)
