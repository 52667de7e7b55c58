"""What the server does to a session reaches every branch."""

from threading import Lock

from serrano_scrapy.state.sessions import Renewals
from tests.redis_server import RedisServer
from tests.support.project import NO_BROWSER, SAVE, click_each, saved
from tests.support.server import Answer

LOGIN = "<LOGIN css='#in'><DO css='input' type='ONCHANGE' value='{{password}}'/><DO css='#in button'/></LOGIN>"
FORM = "<form id=in method=post action=/login><input type=password name=p><button>in</button></form>"


def cookie(value, expires):
    return {"name": "s", "value": value, "domain": "a.example", "path": "/", "expires": expires}


def test_renewals_extend_a_cookie_and_follow_its_replacements():
    renewals, later = Renewals(), 2**32
    renewals.note({"s": "a"}, [cookie("a", later)])
    assert renewals.extended(cookie("a", 5)) == cookie("a", later)
    for sent, given in ("a", "b"), ("b", "c"), ("a", "guest"):
        renewals.note({"s": sent}, [cookie(given, later)])
    assert renewals.replaced(cookie("a", 5)) == cookie("c", later)
    assert renewals.extended(cookie("a", 5))["value"] == "a"
    assert renewals.replaced(cookie("unknown", 5)) == cookie("unknown", -1)


def test_a_branch_that_finds_nothing_is_tried_with_the_newer_cookie(project, site):
    def item(asked):
        if asked.query["n"] == "0":
            return Answer("0", headers={"Set-Cookie": "s=new; Path=/"})
        return asked.query["n"] if asked.cookies["s"] == "new" else Answer("", 401)

    show = "async n => out.textContent = await fetch('/item?n=' + n).then(r => r.ok ? r.text() : '')"
    page = (
        f"<b onclick=show(0)>0</b><b onclick=show(1)>1</b><a href=/page>2</a><script>show = {show}</script><p id=out>"
    )
    pages = {"/": Answer(page, headers={"Set-Cookie": "s=old; Path=/"}), "/item": item}
    served = site(pages | {"/page": lambda asked: "<p id=out>2" if asked.cookies["s"] == "new" else "<h1>Who?"})
    steps = "<FOREACH css='a, b' serial='true'><EVENT service='Leaf' xpath='.'/></FOREACH>"
    project.run(served.url, steps, Leaf=SAVE).expect(saved(0, 1, 2))


def test_a_resumed_job_takes_up_a_renewed_storage_state(project, site):
    def order(asked):
        return "<p id=out>order" if asked.cookies["s"] == "new" else Answer("expired", 401)

    served = site({"/": "<a href=/order>x</a>", "/order": order})
    for value, items, status in ("old", [], 1), ("new", saved("order"), 0):
        project.write("login.json", {"cookies": [{"name": "s", "value": value, "domain": "127.0.0.1"}]})
        arguments = {"storage_state": "login.json"}
        project.run(served.url, click_each("a"), NO_BROWSER | {"JOBDIR": "job"}, arguments, Leaf=SAVE).expect(
            items, status
        )


class Members:
    """Each login is good for six of the fifteen orders."""

    def __init__(self):
        self.uses, self._lock = [], Lock()

    def __call__(self, asked):
        with self._lock:
            if asked.method == "POST" and asked.query["p"] == "sesame":
                self.uses.append(0)
                return Answer("<h1>Welcome", headers={"Set-Cookie": f"s={len(self.uses) - 1}; Path=/"})
            if "s" not in asked.cookies or self.uses[int(asked.cookies["s"])] == 6:
                return Answer(FORM, 403 if asked.query.get("n") == "7" else 200)
            if asked.path == "/":
                return "".join(f"<a href=/order?n={n}>x</a>" for n in range(15))
            self.uses[int(asked.cookies["s"])] += 1
            return f"<p id=out>{asked.query['n']}"


def write_script(project):
    path = project.script(click_each("a"), Leaf=SAVE)
    path.write_text(path.read_text().replace("</BODED>", f"{LOGIN}</BODED>"))


def test_one_worker_logs_in_for_all(project, site, background, tmp_path):
    members = Members()
    served = site(members, latency=0.1)
    write_script(project)
    with RedisServer(tmp_path) as redis:
        settings = {"BODED_REDIS_URL": redis.url, "BODED_JOB": "j", "CONCURRENT_REQUESTS_PER_DOMAIN": 2}
        words = project.words("test", settings=settings, start=served.url, password="sesame")
        workers = [background(*words) for _ in "ab"]
        assert [worker.wait(90) for worker in workers] == [0, 0]
    assert sorted(int(item["out"]) for item in project.items()) == list(range(15))
    assert len(members.uses) == 3


def test_two_useless_logins_end_the_crawl(project, site):
    served = site(Members())
    write_script(project)
    result = project.crawl("test", start=served.url, password="wrong one")
    result.expect([], 1).says("test.xml:3: 2 logins in a row have helped no branch")
    assert sum(asked.method == "POST" for asked in served.log) == 2
