"""A two-level, paged site in which every page is known, and a script that reads it all."""

from tests.support.server import as_json

DRAW = """<div id=app></div><script>
  async function show(path) {
    const view = await (await fetch('/data?path=' + path)).json();
    app.innerHTML = view.rows.map(row => `<li>${row}</li>`).join('')
      + view.links.map(([kind, to]) => `<a class=${kind} onclick="go('${to}')">${kind} ${to}</a>`).join('');
  }
  const go = path => %s;
  show(new URLSearchParams(location.search).get('path') ?? '')</script>"""
STEPS = (
    "<VAR name='out' css='li'/><BODEDLET code='rows'/>"
    "<FOREACH css='.section'><EVENT service='Main' xpath='.'/></FOREACH><EVENT service='Main' css='.next'/>"
)


class Archive:
    """Served as /static (links), /scripted (a script navigates) and /spa (one document)."""

    def __init__(self, sections=6, pages=6, rows=3):
        self.sections, self.pages, self.rows = sections, pages, rows
        self.page_count = 1 + sections * pages
        paths = [f"{section}.{page}" for section in range(sections) for page in range(pages)]
        self.items = [{"out": row} for path in paths for row in self.view(path)["rows"]]

    def view(self, path):
        if not path:
            return {"rows": [], "links": [["section", f"{n}.0"] for n in range(self.sections)]}
        section, page = map(int, path.split("."))
        links = [["next", f"{section}.{page + 1}"]] if page + 1 < self.pages else []
        return {"rows": [f"row {path}.{n}" for n in range(self.rows)], "links": links}

    def __call__(self, asked):
        view = self.view(asked.query.get("path", ""))
        links = "".join(f"<a class={kind} href=?path={to}>x</a>" for kind, to in view["links"])
        return {
            "/data": as_json(view),
            "/static": "".join(f"<li>{row}</li>" for row in view["rows"]) + links,
            "/scripted": DRAW % "location.assign('?path=' + path)",
            "/spa": DRAW % "show(path)",
        }.get(asked.path)


def pages_served(site):
    return site.hits("/data") + site.hits("/static")
