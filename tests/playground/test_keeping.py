"""No work is lost."""

import shutil
from signal import SIGINT

from tests.playground.user import User
from tests.support.project import REPOSITORY


def test_a_saved_script_is_opened_changed_and_saved(demo, project, play):
    for name in ("bib-clean.xml", "bib-paper.json"):
        shutil.copy(REPOSITORY / "wrappers" / name, project.root / "wrappers")
    script = project.root / "wrappers/bib-clean.xml"
    user = play("bib-clean.xml")
    assert user.text == script.read_text()
    user.act("a.topic")
    before = user.items
    user.pick("td.venue", ("td.venue", 1))
    assert [{key: item[key] for key in before[0]} for item in user.items] == before
    assert user.items[0]["venue2"] == "Sample Journal of Computing"
    assert "Saved" in user.save("bib-clean")
    assert script.read_text() == user.text

    script.write_text("changed in an editor")
    assert "has been changed elsewhere" in user.save("bib-clean")
    assert script.read_text() == "changed in an editor"


def test_undo_redo_and_a_restart(site, start, play):
    shop = site({"/": "<h1>Fruit</h1><p>Figs</p><form><input name=user><input name=word type=password></form>"})
    user = play(shop.url)
    texts = [user.text]
    user.pick("h1")
    texts.append(user.text)
    user.write(user.text + "<!-- mine -->")
    texts.append(user.text)
    user.pick("p")
    texts.append(user.text)
    for text in texts[-2::-1]:
        user.press("Undo")
        assert user.text == text
    for text in texts[1:]:
        user.page.get_by_label("Editor").press("Control+Shift+Z")
        user.wait()
        assert user.text == text

    user.page.locator("thead").get_by_label("Name of the field text").fill("kind")
    user.pick("h1")
    assert user.items == [{"title": "Fruit", "kind": "Figs"}]

    user.press("Act")
    user.enter("input", "same")
    user.enter("input", "same", 1)
    assert "Saved" in user.save("fruit")

    with user.page.expect_response("**/keep"):
        user.write(draft := user.text + "<!-- unsaved -->")
    user.page.goto("about:blank")
    user.process.send_signal(SIGINT)
    assert user.process.wait(30) == 0
    again = User(user.page, *start(shop.url, "-a", "password=same"))
    assert again.text == draft
    assert "where you left off" in again.sees("#card")
    again.press("Undo")
    assert again.text == texts[0]
