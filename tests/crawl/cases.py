"""Many small pages in one crawl: each case is a page, and gives the text of its #out."""

from tests.support.project import SAVE

OUT = "<!doctype html><p id=out>early</p><script>function done(text = 'ready') { out.textContent = text }</script>"
EACH_CASE = "<FOREACH css='a'><VAR name='case' xpath='string(.)'/><EVENT service='Case' xpath='@href'/></FOREACH>"
# Two replicas of the page, of which at most one has the live tab. They must agree.
TWICE = "<EVENT service='Leaf' type='ONKEYPRESS' value='Shift'/>" * 2


def outputs(project, site, cases, steps, pages=None, settings=None):
    """Runs `steps` on each case. Gives each case's texts, and the site."""
    index = "".join(f"<a href=/case/{n}>{name}</a>" for n, name in enumerate(cases))
    served = site({"/": index, **{f"/case/{n}": page for n, page in enumerate(cases.values())}, **(pages or {})})
    result = project.run(served.url, EACH_CASE, settings, Case=steps, Leaf=SAVE)
    texts = {name: sorted(item["out"] for item in result.items if item["case"] == name) for name in cases}
    return texts, served, result
