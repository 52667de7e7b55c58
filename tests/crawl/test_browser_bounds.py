"""A browser takes bounded memory, and leaves nothing behind."""

import os
import signal
import tempfile

from serrano_scrapy.browser.scratch import ScratchFolder
from tests.crawl.cases import OUT
from tests.support.processes import wait_until
from tests.support.project import SAVE, click_each, saved


def test_a_page_that_allocates_without_end_fails_alone(project, site):
    greedy = "<b onclick='for (const kept = []; ; ) kept.push(new Uint8Array(1e6).fill(1))'>x</b>"
    served = site({"/": f"{OUT}<b onclick=done()>x</b>{greedy}<b onclick=done()>x</b>"})
    result = project.run(served.url, click_each("b"), {"BODED_MEMORY_LIMIT_MB": 400}, Leaf=SAVE)
    result.expect(saved("ready", "ready"), 1).says("more than 400 MB of memory (BODED_MEMORY_LIMIT_MB)")
    assert "browser/retries" not in result.output


def test_a_killed_crawl_leaves_no_temporary_folder(project, site, background, monkeypatch):
    with tempfile.TemporaryDirectory() as folder:
        monkeypatch.setenv("TMPDIR", folder)
        served = site({"/": "<script>fetch('/running').then(() => { for (;;); })</script>", "/running": ""})
        project.script(SAVE)
        crawl = background(*project.words("test", start=served.url))
        wait_until(lambda: served.hits("/running"))
        assert os.listdir(folder)
        os.killpg(crawl.pid, signal.SIGKILL)
        wait_until(lambda: not os.listdir(folder))


def test_the_next_browser_removes_what_outlived_its_janitor(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    (tmp_path / "serrano-of-someone-else").mkdir()
    (tmp_path / "serrano-abandoned").mkdir()
    (tmp_path / "serrano-abandoned" / "locked").touch()
    first, second = ScratchFolder(), ScratchFolder()
    assert set(tmp_path.iterdir()) == {tmp_path / "serrano-of-someone-else", first.path, second.path}
    first.remove()
    second.remove()
    assert os.listdir(tmp_path) == ["serrano-of-someone-else"]
