"""The page script's build, and its parts that need no crawl."""

import json
import re
import shutil
import struct
from graphlib import CycleError

import pytest
from cryptography.hazmat.primitives.ciphers import Cipher
from cryptography.hazmat.primitives.ciphers.algorithms import ChaCha20
from hypothesis import given, settings
from hypothesis import strategies as st
from playwright.sync_api import sync_playwright

from serrano_scrapy.browser.linker import link
from serrano_scrapy.browser.options import BrowserOptions
from serrano_scrapy.browser.scripts import init_script, read_module
from tests.browser.unawaited import UNAWAITED
from tests.support import declarations

PAGE = declarations.FILE.parent
FOLDERS = ["moves", "input", "state", "work", "tree", "time", "core"]


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium-headless-shell"))
        yield browser
        browser.close()


def open_page(browser, script=""):
    page = browser.new_page()
    page.add_init_script(script)
    page.route("**", lambda route: route.fulfill(body="", content_type="text/html"))
    page.goto("http://localhost/")
    return page


@pytest.fixture(scope="module")
def plain(browser):
    return open_page(browser)


def test_the_declared_messages_are_those_of_python():
    assert declarations.FILE.read_text() == declarations.declarations(), "run python -m tests.support.declarations"


def test_folders_import_only_from_below():
    for module in PAGE.glob("*/*.js"):
        imported = set(re.findall(r"(?:from|^import) '\.\./(\w+)/", module.read_text(), re.MULTILINE))
        assert imported <= set(FOLDERS[FOLDERS.index(module.parent.name) + 1 :]), module


def test_every_module_is_linked():
    read = set()
    link("browser/page/main.js", lambda path: read.add(path) or ("" if "settings" in path else read_module(path)))
    assert {f"browser/page/{module.relative_to(PAGE).as_posix()}" for module in PAGE.rglob("*.js")} <= read


def test_modules_that_import_each_other_are_refused():
    with pytest.raises(CycleError, match=r"b\.js"):
        link("a.js", {"a.js": "import './b.js';", "b.js": "import './a.js';"}.get)


@st.composite
def programs(draw):
    """Modules that all use the same private name, and log when they run and what they were given."""
    modules = {}
    for number in range(draw(st.integers(1, 5))):
        path = draw(st.sampled_from(["", "deep/", "deep/er/"])) + f"m{number}.js"
        used = draw(st.lists(st.sampled_from(list(modules)), unique=True)) if modules else []
        gap = draw(st.sampled_from(["", "\n  ", "\r\n  "]))
        lines = [
            f"import {{{gap}value as v{n},{gap}}} from './{'../' * path.count('/')}{other}';"
            for n, other in enumerate(used)
        ]
        result = f"[own, {', '.join(f'v{n}()' for n in range(len(used)))}]"
        lines += [
            "// export const commented = 1;",
            "/**\n * @type {string}\n */",
            f"const own = '{number} // /** ' + typeof (function () {{ return this }})();",
            draw(st.sampled_from(["export const value = () => %s;", "export function value() { return %s }"])) % result,
        ]
        modules[path] = "\n".join(lines)
    return modules


@settings(derandomize=True, max_examples=30, deadline=None)
@given(programs())
def test_linked_modules_give_what_the_browser_gives(plain, modules):
    entry, folder = list(modules)[-1], f"/{abs(hash(json.dumps(modules)))}/"

    def answer(route):
        route.fulfill(body=modules[route.request.url.partition(folder)[2]], content_type="text/javascript")

    with plain.route(f"**{folder}**", answer):
        native = plain.evaluate("async url => (await import(url)).value()", folder + entry)
    assert plain.evaluate(f"{link(entry, modules.get)}.value()") == native


@settings(derandomize=True, max_examples=20, deadline=None)
@given(st.binary(min_size=32, max_size=32), st.binary(min_size=16, max_size=16))
def test_the_cipher_is_chacha20(plain, key, position):
    block = link("browser/page/time/chacha.js", read_module) + ".chachaBlock"
    words = [list(struct.unpack(f"<{len(each) // 4}i", each)) for each in (key, position)]
    ours = plain.evaluate(f"([key, position]) => [...{block}(Int32Array.from(key), position)]", words)
    assert struct.pack("<16i", *ours) == Cipher(ChaCha20(key, position), None).encryptor().update(bytes(64))


# Called on the wrong object, a function that gives promises rejects, and any other throws.
ASYNCHRONOUS = """() => {
  const found = [], language = ['Array', 'AsyncDisposableStack', 'Function', 'Object', 'Promise'];
  for (const name of Object.getOwnPropertyNames(window)) {
    if (!/^[A-Z]/.test(name) || language.includes(name)) continue;
    for (const path of [name, name + '.prototype']) {
      const owner = eval(path);
      for (const [key, {value}] of Object.entries(Object.getOwnPropertyDescriptors(Object(owner)))) {
        try {
          const result = key != 'constructor' && value.call({});
          if (result instanceof Promise) found.push(path + '.' + key) && result.catch(() => {});
        } catch {}
      }
    }
  }
  return found;
}"""
# A function that the script has wrapped no longer prints its own name.
UNWRAPPED = """paths => {
  for (const owner of [navigator, crypto, document]) for (const key in owner) owner[key];
  caches, cookieStore;
  return paths.filter(path => String(eval(path)).startsWith(`function ${path.split('.').pop()}() { [native`));
}"""


def test_each_asynchronous_function_of_the_browser_is_waited_for_or_has_a_reason(browser):
    found = open_page(browser).evaluate(ASYNCHRONOUS)
    assert "Permissions.prototype.query" in found
    unwrapped = open_page(browser, init_script(BrowserOptions())).evaluate(UNWRAPPED, found)
    assert "Observable.prototype.first" in unwrapped
    excused = {name for names in UNAWAITED.values() for name in names.split()}
    names = [path.replace(".prototype", "") for path in unwrapped]
    assert [name for name in names if not {name, name.partition(".")[0]} & excused] == []
