"""A site whose login runs out, and whose pages get their content late."""

from collections import Counter

from tests.support.server import Answer

PASSWORD, TOKEN = "open  s3same!", "Tok3n-0f-the-Club"
FORM = "<form id=door method=post action=/in><input name=word type=password><button>Enter</button></form>"
LOGIN = "<LOGIN css='#door'><DO css='[name=word]' type='ONCHANGE' value='{{word}}'/><DO css='button'/></LOGIN>"
# The crawl pauses a poll long before its fourth request, so only a second look sees the answer.
LATE = """<body><script>const page = Math.random(), poll = setInterval(async () => {
    const text = await (await fetch('/news?page=' + page)).text();
    if (text) { clearInterval(poll); document.body.innerHTML = `<p id=out>${text}</p>` }
}, 500)</script>"""


class Club:
    """Each request for a path in `logs_out` ends the session, once."""

    def __init__(self, pages, logs_out=()):
        self.pages, self.logs_out, self.logins = pages | {"/news": self.news}, set(logs_out), 0
        self.polls = Counter()

    def __call__(self, asked):
        if asked.path == "/in" and asked.query["word"] == PASSWORD:
            self.logins += 1
            return Answer("", 303, {"Location": "/", "Set-Cookie": f"visit={TOKEN}{self.logins}"})
        if asked.path in self.logs_out:
            self.logs_out.remove(asked.path)
            self.logins += 1
        if asked.cookies.get("visit") != f"{TOKEN}{self.logins}":
            return FORM
        page = self.pages.get(asked.path)
        return page(asked) if callable(page) else page

    def news(self, asked):
        self.polls[asked.query["page"]] += 1
        return Answer("late" * (self.polls[asked.query["page"]] > 3), type="text/plain")


def with_login(script):
    script.write_text(script.read_text().replace("</BODED>", f"\n{LOGIN}</BODED>"))
