"""Each event acts on a replica of its own, and the server sees it once."""

import itertools
import random
import time

import pytest

from tests.crawl.cases import OUT
from tests.support.project import SAVE, click_each, saved
from tests.support.server import Answer, as_json

STORES = """<script>
  const request = r => new Promise(f => r.onsuccess = () => f(r.result));
  async function inDatabase(key) {
    const opening = indexedDB.open('trail');
    opening.onupgradeneeded = () => opening.result.createObjectStore('keys', {autoIncrement: true});
    const store = (await request(opening)).transaction('keys', 'readwrite').objectStore('keys');
    store.add({key, when: new Date(0), bytes: new Uint8Array([7])});
    return (await request(store.getAll())).map(row => row.when.getTime() + row.bytes[0] == 7 && row.key).join('');
  }
  async function note(key) {
    const all = [localStorage.k = (localStorage.k ?? '') + key, sessionStorage.k = (sessionStorage.k ?? '') + key];
    document.cookie = 'k=' + document.cookie.slice(2) + key;
    done([...all, document.cookie.slice(2), await inDatabase(key)].join(' '));
  }
</script>"""


def buttons(then=""):
    return "".join(f"<b onclick=\"note('{key}').then(() => {{ {then} }})\">x</b>" for key in "ab")


def test_storage_of_every_kind_follows_its_branch(project, site):
    pages = {
        "/": OUT + STORES + buttons("location = '/second'"),
        "/second": OUT + STORES + buttons() + "<a href=/third>x</a><script>note('-')</script>",
        "/third": OUT + STORES + "<script>note('!')</script>",
    }
    services = {"Second": click_each("b", "Third"), "Third": click_each("b, a"), "Leaf": SAVE}
    result = project.run(site(pages).url, click_each("b", "Second"), {"CONCURRENT_REQUESTS": 3}, **services)
    result.expect(saved(*(" ".join([f"{a}-{b}{c}"] * 4) for a, b, c in itertools.product("ab", "ab", "ab!"))))


WAYS_TO_LEAVE = {
    "at once": "write(key); leave()",
    "writing afterwards": "leave(); write(key)",
    "from a busy handler": "write('old'); leave(); for (let n = 0; n < 1e9; n++); write(key)",
    "when a frame has answered": "write(key); onmessage = leave; frames[0].postMessage('', '*')",
}


@pytest.mark.parametrize("way", WAYS_TO_LEAVE)
def test_storage_survives_a_trip_to_another_origin(project, site, way):
    home = site({"/back": f"{OUT}<script>done(sessionStorage.k + localStorage.k)</script>"})
    echo = "<script>onmessage = () => setTimeout(() => parent.postMessage('', '*'), 500)</script>"
    away = site({"/": f"<b onclick=\"location = '{home.url}/back'\">x</b>" * 3, "/echo": echo})
    frame = f"<iframe src={away.other_host_url}/echo></iframe>" * ("frame" in way)
    home.pages["/"] = f"""<b onclick="go('a')">x</b><b onclick="go('b')">x</b>{frame}<script>
      const write = key => sessionStorage.k = localStorage.k = key, leave = () => location = '{away.other_host_url}';
      function go(key) {{ {WAYS_TO_LEAVE[way]} }}</script>"""
    project.run(home.url, click_each("b", "Away"), Away=click_each("b"), Leaf=SAVE).expect(saved(*["aa", "bb"] * 3))


def test_a_database_survives_a_trip_to_another_origin(project, site):
    home = site({"/back": OUT + STORES + "<script>inDatabase('!').then(done)</script>"})
    away = site({"/": f"<b onclick=\"location = '{home.url}/back'\">x</b>" * 3})
    home.pages["/"] = OUT + STORES + buttons(f"location = '{away.other_host_url}'")
    project.run(home.url, click_each("b", "Away"), Away=click_each("b"), Leaf=SAVE).expect(saved(*["a!", "b!"] * 3))


def test_a_page_leaves_nothing_in_a_kept_tab(project, site):
    page = f"""{OUT}<script>done([localStorage.length, name, document.cookie].join('|'));
      onpagehide = () => {{ localStorage.left = name = 1; document.cookie = 'left=1';
        navigator.sendBeacon('/bye') }}</script>"""
    served = site({"/": "<a href=/page>x</a>" * 4, "/page": page})
    project.run(served.url, click_each("a"), {"CONCURRENT_REQUESTS": 1}, Leaf=SAVE).expect(saved(*["0||"] * 4))
    assert not served.hits("/bye")


def test_chance_time_and_the_order_of_replies_repeat(project, site):
    page = f"""{OUT}<ul id=list></ul><script>
      const add = text => Object.assign(list.appendChild(document.createElement('li')), {{textContent: text,
        onclick: () => done(text)}});
      [Math.random(), crypto.randomUUID(), crypto.getRandomValues(new Uint32Array(1))[0], Date.now()].forEach(add);
      for (let n = 0; n < 5; n++) fetch(`/word?n=${{n}}&r=${{Math.random()}}`).then(r => r.json()).then(add)</script>"""
    served = site({"/": page, "/word": lambda asked: time.sleep(random.random() / 5) or as_json(random.random())})
    steps = "<FOREACH css='li'><VAR name='read' xpath='string(.)'/><EVENT service='Leaf' xpath='.'/></FOREACH>"
    result = project.run(served.url, steps, Leaf=SAVE)
    assert len(result.items) == 9, result.tail
    assert all(item["read"] == item["out"] for item in result.items)
    assert (served.hits("/"), served.hits("/word")) == (1, 5)


def test_siblings_draw_different_random_numbers(project, site):
    result = project.run(
        site({"/": OUT + "<b onclick='done(crypto.randomUUID())'>x</b>" * 3}).url, click_each("b"), Leaf=SAVE
    )
    assert len({item["out"] for item in result.items}) == 3


def test_a_replica_never_clicks_a_neighbour(project, site):
    # A new file has the real date, so each replica lists other records.
    page = f"""{OUT}<ul id=list></ul><script>for (const n of [1, 2, 3])
      list.innerHTML += `<li>${{new File([], '').lastModified + n}} <b onclick="done(${{n}})">open</b>`</script>"""
    result = project.run(site({"/": page}).url, click_each("b"), Leaf=SAVE)
    result.expect(saved(3), 1).says("test.xml:2", "the replica has no <b>")


def test_posts_and_redirects_reach_the_server_once(project, site):
    pages = {
        "/": (
            "<form method=post action=/order enctype=multipart/form-data><input name=n value=1>"
            "<button>x</button></form>"
        ),
        "/order": Answer(status=303, headers={"Location": "/thanks#top", "Set-Cookie": ["a=1; HttpOnly", "b=2"]}),
        "/thanks": OUT
        + "<b onclick=\"fetch('/pay', {method: 'PUT', body: 'x'}).then(r => r.text()).then(done)\">x</b>"
        + "<i onclick='done(out.textContent + location.hash + document.cookie)'>x</i>" * 3,
        "/pay": lambda asked: "".join(sorted(asked.cookies)),
    }
    served = site(pages)
    project.run(served.url, "<DO css='button'/><DO css='b'/>" + click_each("i"), Leaf=SAVE).expect(
        saved(*["ab#topb=2"] * 3)
    )
    assert [asked.path for asked in served.log] == ["/", "/order", "/thanks", "/pay"]
    assert b'name="n"' in served.log[1].body


@pytest.mark.parametrize("middle", ["", "<script>document.onclick = () => 1</script>"], ids=["static", "mixed"])
@pytest.mark.parametrize("host", ["url", "other_host_url"])
def test_cookies_pass_between_plain_pages_and_the_browser(project, site, middle, host):
    def pick(asked):
        cookies = [f"c={asked.query['c']}; HttpOnly", "old=; Max-Age=0", "elsewhere=1; Path=/other"]
        return Answer(status=302, headers={"Location": "/middle", "Set-Cookie": cookies})

    served = site(
        {
            "/": Answer("<a href=/pick?c=a>x</a><a href=/pick?c=b>x</a>", headers={"Set-Cookie": ["old=1", "kept=1"]}),
            "/pick": pick,
            "/middle": f"<a href=/show>x</a>{middle}",
            "/show": lambda asked: f"<p id=out>{sorted(asked.cookies.items())}",
        }
    )
    result = project.run(getattr(served, host), click_each("a", "Middle"), Middle=click_each("a"), Leaf=SAVE)
    result.expect(saved(*([("c", c), ("kept", "1")] for c in "ab")))


def test_a_listing_costs_one_step_for_each_page(project, site):
    page = f"{OUT}<b onclick='done((+out.textContent || 0) + 1); out.textContent == 150 && this.remove()'>next</b>"
    result = project.run(site({"/": page}).url, SAVE + "<EVENT service='Main' css='b'/>")
    result.expect(saved("early", *range(1, 151)))
    assert "boded/replays" not in result.output


def test_links_that_no_script_watches_need_no_replica(project, site):
    served = site({"/": OUT + "<a href=/end>x</a>" * 3, "/end": lambda asked: f"<p id=out>{asked.headers['Referer']}"})
    result = project.run(served.url, click_each("a"), Leaf=SAVE).expect(saved(*[served.url + "/"] * 3))
    assert "boded/replays" not in result.output


def test_a_do_inside_foreach_has_a_replica_of_its_own(project, site):
    page = """<div id=app></div><script>const opened = [];
      (draw = () => app.innerHTML = [0, 1, 2].map(n =>
        `<section><b onclick="opened.push(${n});
        draw()">open</b>${opened.includes(n) ? `<i>${opened}</i>` : ''}</section>`).join(''))()</script>"""
    steps = (
        "<FOREACH name='Row' css='section'><DO css='b'/><VAR name='out' xpath='string($Row/I)'/>"
        "<BODEDLET code='save'/></FOREACH>"
    )
    after = "<VAR name='out' xpath='string(count(//I))'/><BODEDLET code='save'/>"
    project.run(site({"/": page}).url, steps + after).expect(saved(0, 1, 2, 0))


def test_serial_turns_end_with_their_descendants(project, site):
    place = []
    served = site(
        {
            "/": "".join(f"<a href=/pick?c={c}>x</a>" for c in "abac"),
            "/pick": lambda asked: place.append(asked.query["c"]) or "<a href=/show>x</a>" * 2,
            "/show": lambda asked: f"<p id=out>{place[-1]}",
        },
        latency=0.02,
    )
    steps = "<FOREACH css='a' serial='true'><EVENT service='Picked' xpath='.' once='true'/></FOREACH>"
    project.run(served.url, steps, Picked=click_each("a"), Leaf=SAVE).expect(saved(*"aabbcc"))


@pytest.mark.parametrize("script", ["", "<script>1</script>"], ids=["static", "scripted"])
def test_a_link_that_only_sets_a_cookie(project, site, script):
    served = site(
        {
            "/": f"<a href=/euro>x</a><a id=show href=/show>x</a>{script}",
            "/euro": Answer(status=204, headers={"Set-Cookie": "currency=EUR"}),
            "/show": lambda asked: f"<p id=out>{asked.cookies.get('currency')}",
        }
    )
    project.run(served.url, "<DO css='a'/>" + click_each("#show"), Leaf=SAVE).expect(saved("EUR"))


def test_a_replay_does_not_press_a_button_that_had_been_hidden(project, site):
    page = OUT + "<button onclick='hidden = (window.n = (window.n ?? 0) + 1) > 1; title = n'>x</button>"
    steps = "<DO css='button' repeat='true'/>" + click_each("b")
    project.run(site({"/": page + "<b onclick='done(n)'>x</b>" * 2}).url, steps, Leaf=SAVE).expect(saved(2, 2))
