"""A page that gives nothing, or only what it gave before, is waited for or fails by name."""

import re

from tests.crawl.cases import EACH_CASE
from tests.support.project import NO_BROWSER, SAVE, click_each, saved
from tests.support.server import Answer, as_json, as_script

ROWS = "<VAR name='out' css='li'/><BODEDLET code='rows'/>"
NEXT = "<EVENT service='Case' css='.next'/>"


def run_cases(project, site, cases, steps, pages=None, **more):
    """Gives each case's texts, and the causes of the failures by the number of their case."""
    index = "".join(f"<a href=/case/{n}>{name}</a>" for n, name in enumerate(cases))
    served = site({"/": index, **{f"/case/{n}": page for n, page in enumerate(cases.values())}, **(pages or {})})
    result = project.run(served.url, EACH_CASE, {"RETRY_TIMES": 0}, Case=steps, **more)
    texts = {name: sorted(item["out"] for item in result.items if item["case"] == name) for name in cases}
    failed = re.findall(r"Failed: \S+ \S+?/case/(\d+)\S*: (.*)", result.output)
    return texts, {list(cases)[int(number)]: cause for number, cause in failed}


def test_a_page_without_a_find_fails_unless_it_is_rightly_empty(project, site):
    pages = {"/good": "<p id=out>good", "/none": "<p class=none>No hits", "/robot": "<h1>A robot?"}
    served = site(pages | {"/": "".join(f"<a href={path}>x</a>" for path in pages)})
    main = "<FOREACH css='a'><EVENT service='Signed' xpath='.'/><EVENT service='Counting' xpath='.'/></FOREACH>"
    signed = "<VAR name='_where' xpath='url()'/><VAR name='_on' xpath='boolean(//I)'/>" + SAVE
    path = project.script(main, Signed=signed, Counting="<VAR name='n' xpath='count(//I)'/><BODEDLET code='save'/>")
    path.write_text(path.read_text().replace("name='Signed'", "name='Signed' empty='.none'"))
    result = project.crawl("test", settings=NO_BROWSER, start=served.url).expect([*saved("good"), *[{"n": 0}] * 3], 1)
    result.says(f"test.xml:3: {served.url}/robot: the service Signed found nothing", 'empty="true"')
    assert "/none: the" not in result.output


def test_a_wrapper_has_the_same_rule(project, site):
    served = site({"/good": "<h2>good", "/none": "<p class=none>", "/robot": "<h1>A robot?"})
    project.write("urls.txt", "".join(f"{served.url}{path}\n" for path in served.pages))
    project.write("wrappers/unit.json", {"result": {"out": ["=h2"]}, "empty": ".none"})
    result = project.crawl("serrano", wrapper="unit", urls="urls.txt").expect(saved("good"), 1)
    result.says("/robot: the unit found nothing", '"empty": true')


def test_a_resumed_job_fetches_an_empty_page_anew_past_the_cache(project, site):
    answers = iter(["<h1>Slow down", "<p id=out>here"])
    served = site({"/": lambda asked: next(answers)})
    settings = {"JOBDIR": "job", "HTTPCACHE_ENABLED": True}
    project.run(served.url, SAVE, settings).expect([], 1)
    project.run(served.url, SAVE, settings).expect(saved("here"))


def pager(api, counts=False):
    """Three pages from `api`, whose faults the page swallows."""
    return f"""<ul id=list></ul><i id=counter></i><button class=next onclick='show(at + 1)'>next</button><script>
      let at = 0;
      async function show(n) {{
        {"counter.textContent = at = n;" * counts}
        try {{
          list.innerHTML = '<li>' + (await (await fetch(`{api}n=${{n}}`)).json()).row;
          if ((at = n) == 3) document.querySelector('.next').remove();
        }} catch {{}}
      }}
      show(1)</script>"""


def test_a_failed_request_is_never_the_end_of_a_loop(project, site):
    faults = {
        "403": Answer("no", 403),
        "503": Answer("busy", 503),
        "reset": Answer(status=0),
        "login": Answer(status=302, headers={"Location": "/login"}),
        "cors": as_json({"row": 2}),
    }

    def api(asked):
        good = as_json({"row": asked.query["n"]}, headers={"Access-Control-Allow-Origin": "*"})
        return faults.get(asked.query["fault"], good) if asked.query["n"] == "2" else good

    other = site({"/api": api}).other_host_url
    cases = {
        "none": pager("/api?fault=none&"),
        "403": pager("/api?fault=403&"),
        "403 past a counter": pager("/api?fault=403&", counts=True),
        "login": pager("/api?fault=login&"),
        **{name: pager(f"{other}/api?fault={name}&") for name in ("503", "reset", "cors")},
    }
    causes = {"403": "HTTP 403", "403 past a counter": "HTTP 403", "login": "redirected", "503": "HTTP 503"}
    causes |= {"reset": "no reply", "cors": "CORS"}
    for steps in ROWS + NEXT, f"<DO css='.next' repeat='true'>{ROWS}</DO>":
        texts, failed = run_cases(project, site, cases, steps, {"/api": api, "/login": "<h1>Log in"})
        assert texts == {name: ["1", "2", "3"] if name == "none" else ["1"] for name in cases}
        assert failed.keys() == causes.keys()
        assert [name for name, cause in causes.items() if cause not in failed[name]] == []


def test_what_ends_a_loop_and_what_does_not_fail_a_page(project, site):
    def repeats_its_last(asked):
        number = int(asked.query.get("n", 1))
        return f"<li>{min(number, 2)}</li><a class=next href=?n={number + 1}>next</a>"

    def leads_to(answer):
        return lambda asked: answer if asked.query else "<li>1</li><a class=next href=?n=2>next</a>"

    def challenge(asked):
        wall = "<h1>Wait</h1><script>setTimeout(() => { document.cookie = 'ok=1'; location.reload() }, 3000)</script>"
        return "<li>1" if asked.cookies else Answer(wall, 403)

    cases = {
        "repeats its last": repeats_its_last,
        "a marked prefetch": "<li>1</li><script>fetch('/broken', {headers: {Purpose: 'prefetch'}})</script>",
        "a link's prefetch": "<li>1</li><a href=/broken>x</a><script>fetch('/broken?data').catch(() => 0)</script>",
        "a challenge": challenge,
        "a worker": "<script>new Worker('/slow.js').onmessage = e => document.body.innerHTML = e.data</script><body>",
        "a broken fetch": "<li>loading</li><script>fetch('/broken').catch(() => 0)</script>",
        "no content": leads_to(Answer(status=204)),
        "a file": leads_to(Answer("x", type="application/zip")),
        "another scheme": leads_to(Answer(status=302, headers={"Location": "mailto:a@b.example"})),
    }
    pages = {"/broken": Answer("oops", 500), "/slow.js": as_script("setTimeout(postMessage, 3500, '<li>1')")}
    texts, failed = run_cases(project, site, cases, ROWS + NEXT, pages)
    assert texts == {key: ["1"] for key in cases} | {"repeats its last": ["1", "2"], "a broken fetch": []}
    assert "HTTP 500" in failed.pop("a broken fetch")
    assert failed.keys() == {"no content", "a file", "another scheme"}
    assert all("next page was skipped" in cause for cause in failed.values())


def test_once_goes_by_content_where_the_url_stays(project, site):
    page = """<li id=row></li><p id=pager></p><script>function show(n) {
      row.textContent = n;
      pager.innerHTML = [n - 1, n + 1].filter(m => m && m < 5).map(m => `<b onclick=show(${m})>${m}</b>`).join('');
    } show(1)</script>"""
    steps = ROWS + "<FOREACH css='b'><EVENT service='Main' xpath='.' once='true'/></FOREACH>"
    project.run(site({"/": page}).url, steps).expect(saved(1, 2, 3, 4))


def test_if_needed_renders_only_what_lacks_something(project, site):
    pages = {
        "/whole": "<p id=out>served</p><script src=/unused.js></script>",
        "/blank": "<p id=out></p><script>out.textContent = 'filled'</script>",
        "/missing": "<body><script>document.write('<p id=out>written')</script>",
    }
    index = "".join(f"<a href={path}>x</a>" for path in pages) + "<a onclick=\"location = '/whole?by=click'\">x</a>"
    served = site(pages | {"/": index})
    path = project.script(click_each("a"), Leaf=SAVE)
    path.write_text(path.read_text().replace("name='Leaf'", "name='Leaf' render='if-needed'"))
    project.crawl("test", start=served.url).expect(saved("served", "served", "filled", "written"))
    assert [served.hits(path) for path in (*pages, "/unused.js")] == [2, 1, 1, 0]
