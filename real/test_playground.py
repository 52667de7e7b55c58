"""The playground on the output of real software, from the clicks to the saved file's crawl."""

import subprocess
from pathlib import Path

import pytest

from real.building import bundled, interpreter, running
from tests.support.server import Answer, as_json, as_script

LISTINGS = Path(__file__).with_name("listings")
GOODS = [
    {"name": f"Jar {n}", "price": f"${n}.50" if n % 4 else None, "days": n % 3 + 2}
    | {"isNew": n in (8, 13), "isReduced": n in (10, 15)}
    for n in range(1, 19)
]
SHOP = (
    "<!doctype html><link rel=stylesheet href=/shop.css><script type=module src=/shop.js></script><div id=shop></div>"
)
DOCS = "site_name: Notes\ntheme: {name: material, font: false}\nplugins: [blog]\n"


@pytest.fixture(scope="module")
def python():
    return interpreter(LISTINGS)


def test_djangos_admin(project, play, python):
    with running([python, LISTINGS / "admin.py", project.root]) as url:
        user = play(f"{url}/auth/user/")
        user.press("Act")
        user.enter("input", "member000")
        user.enter("input", "parsnip soup", 1)
        user.act(("input", 2))
        user.pick("td.field-email", ("td.field-email", 1), "th.field-username")
        user.act(("a", -5))
        assert "page after page" in user.sees("#card")
        user.save("members")
        result = project.crawl("members", password="parsnip soup")
    result.expect([{"email_address": f"member{n:03}@shop.example", "username": f"member{n:03}"} for n in range(130)])


def test_a_blog_of_mkdocs_material(project, play, python):
    project.write("notes/mkdocs.yml", DOCS)
    project.write("notes/docs/index.md", "# Notes")
    for n in range(1, 26):
        project.write(f"notes/docs/blog/posts/{n}.md", f"---\ndate: 2024-03-{n:02}\n---\n# Note {n}\n\nAbout day {n}.")
    subprocess.run([python, "-m", "mkdocs", "build", "-qd", "../built"], cwd=project.root / "notes", check=True)
    with running([python, "-m", "http.server", "-b", "127.0.0.1", "-d", project.root / "built"]) as url:
        user = play(f"{url}/blog/")
        user.press("Take the list")
        user.save("notes")
        result = project.crawl("notes")
    assert result.status == 0, result.tail
    found = sorted((item["date"][:10], item["title"], item["text"]) for item in result.items)
    assert found == [(f"2024-03-{n:02}", f"Note {n}", f"About day {n}.") for n in range(1, 26)]


def test_a_shop_of_styled_components_behind_a_consent_dialog(site, project, play):
    files = bundled(LISTINGS)
    pages = {
        "/": SHOP,
        "/shop.js": as_script((files / "shop.js").read_bytes()),
        "/shop.css": Answer((files / "shop.css").read_bytes(), type="text/css"),
        "/goods": as_json(GOODS),
    }
    user = play(site(pages).url)
    user.act("button.cm__btn")
    assert 'optional="true"' in user.text
    user.press("Take the list")
    user.save("jars")
    result = project.crawl("jars")
    assert result.status == 0, result.tail
    found = [(item["text"], item["price"]) for item in result.items]
    assert sorted(found) == sorted((good["name"], good["price"] and float(good["price"][1:])) for good in GOODS)
