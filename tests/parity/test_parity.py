"""Each of the pages shows the same in a crawl as in plain Playwright."""

import shutil
from dataclasses import replace

from playwright.sync_api import sync_playwright

from tests.crawl.cases import EACH_CASE
from tests.parity.pages import HELPERS, LOGIN, OVER_HTTP, OVER_HTTPS, WAITING
from tests.support.project import SAVE
from tests.support.tunnel import Tunnel, self_signed

CASES = OVER_HTTP | OVER_HTTPS
HAS_ENDED = f"() => (document.querySelector('#out')?.textContent ?? '{WAITING}') !== '{WAITING}'"


def answer(asked):
    if asked.path in HELPERS:
        return HELPERS[asked.path](asked)
    if not asked.path.startswith("/case/"):
        return None
    page = list(CASES.values())[int(asked.path.removeprefix("/case/"))]
    port = asked.headers["Host"].partition(":")[2]
    return replace(page, body=page.body.replace("PORT", port)) if isinstance(page.body, str) else page


def in_playwright(urls, context):
    texts = {}
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium-headless-shell")).new_page(**context)
        for name, url in urls.items():
            page.context.clear_cookies()
            page.goto(url)
            if page.query_selector("#go"):
                with page.expect_navigation():
                    page.click("#go", force=True)
            page.wait_for_function(HAS_ENDED, polling=10)
            texts[name] = " ".join(page.text_content("#out").split())
    return texts


def test_pages_show_the_same_as_in_plain_playwright(project, site, tmp_path):
    served = site(answer)
    urls = {
        name: f"{'https://shop.test' if name in OVER_HTTPS else served.url}/case/{n}?private"
        for n, name in enumerate(CASES)
    }
    index = site({"/": "".join(f'<a href="{url}">{name}</a>' for name, url in urls.items())})
    with Tunnel(site(answer, tls=self_signed(tmp_path))) as tunnel:
        context = {
            "locale": "de-DE",
            "http_credentials": LOGIN,
            "ignore_https_errors": True,
            "proxy": {"server": tunnel.url, "bypass": "127.0.0.1, localhost"},
        }
        expected = in_playwright(urls, context)
        assert all(expected.values())
        served.log.clear()
        # A stream counts as open after a third of the time-out.
        settings = {"PLAYWRIGHT_CONTEXTS": {"default": context}, "DOWNLOAD_TIMEOUT": 15}
        result = project.run(index.url, EACH_CASE, settings, Case=f"<IF css='#go'><DO css='#go'/></IF>{SAVE}")
    shown = {item["case"]: item["out"] for item in result.items}
    differences = {name: (shown.get(name), text) for name, text in expected.items() if shown.get(name) != text}
    assert not differences, f"{differences}\n{result.tail}"
    assert [asked.body for asked in served.log if asked.method == "POST"] == [b"once"]
    assert "Traceback" not in result.output, result.tail
