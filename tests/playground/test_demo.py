"""From the first click to a mended script, on the demo site."""

import json
import re

from tests.support.project import in_any_order


def papers_of(demo):
    def read(name):
        return json.loads((demo / f"data/{name}.json").read_text())

    return [
        {"category": category, "topic": topic["name"], **{key: str(paper[key]) for key in ("title", "venue", "year")}}
        for category, topics in read("categories").items()
        for topic in topics
        for paper in read(topic["id"])
    ]


def test_a_crawl_is_built_by_clicks_then_recorded_tested_and_mended(demo, project, play):
    papers = papers_of(demo)
    assert len(papers) == 65
    user = play("bib/index.html")
    user.press("Act")
    user.click("a.category")
    user.click("a.topic")
    user.press("Take the list")
    assert user.items == papers[:5]
    assert user.sees("#tally") == "5 items from this page; it leads on to 1 page"
    assert in_any_order(user.preview()) == in_any_order(papers)
    assert user.sees("#tally").startswith("The whole crawl: 65 items")
    assert "scrapy crawl papers -O papers.csv" in user.save("papers")
    script = project.root / "wrappers/papers.xml"
    assert 'url="bib/index.html"' in script.read_text()
    papers = [paper | {"year": int(paper["year"])} for paper in papers]
    project.crawl("papers").expect(papers)

    assert project.scrapy("wrappers", "record", "papers").says("65 items").status == 0
    assert project.scrapy("wrappers", "test").says("1 passed").status == 0

    code = (demo / "site.js").read_text()
    for old, new in {"category": "subject", "topic": "theme", "next": "forward", "paper": "entry"}.items():
        code = code.replace(f"'{old}'", f"'{new}'")
    columns = "{title: 'caption', venue: 'outlet', year: 'published'}"
    (demo / "site.js").write_text(code.replace("'td', field,", f"'td', {columns}[field],"))
    live = project.scrapy("wrappers", "test", "--live").says("FAILED")
    assert live.status == 1
    proposals = re.findall(r"^wrappers/papers.xml:(\d+): (.+) -> (.+)$", live.output, re.MULTILINE)
    assert len(proposals) == 4, live.output
    lines = script.read_text().split("\n")
    for line, old, new in proposals:
        lines[int(line) - 1] = lines[int(line) - 1].replace(f'"{old}"', f'"{new}"')
    script.write_text("\n".join(lines))
    project.crawl("papers").expect(papers)


def test_a_unit_is_built_by_clicks_on_a_file_of_the_wrappers_folder(demo, project, play):
    user = play("bib/index.html")
    user.press("Serrano unit")
    user.press("Act")
    user.click("a.category", 1)
    user.click("a.topic")
    user.press("Pick values")
    user.click("h1.heading")
    user.rename("#card", "heading", "topic")
    user.click("td.title")
    user.click("td.year")
    user.click("td.title", 2)
    assert json.loads(user.text)["each"] == "tr.paper"
    papers = [paper for paper in papers_of(demo) if paper["topic"] == "Crawling"][:5]
    shown = user.items
    assert shown == [{key: paper[key] for key in ("topic", "title", "year")} for paper in papers]
    assert "scrapy crawl serrano -a wrapper=one.json -a url=bib/index.html" in user.save("one")
    project.crawl("serrano", wrapper="one.json", url="bib/index.html").expect(shown)
