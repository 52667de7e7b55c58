"""Many small sites in one playground, whose saved scripts then run as one crawl."""

import re
from collections.abc import Callable
from typing import NamedTuple

from serrano_scrapy.playground.script_draft import first_script
from tests.support.project import in_any_order


class Case(NamedTuple):
    page: str | Callable  # Served at /NAME.
    clicks: Callable  # Gets the user.
    truth: list


def check_cases(cases, site, project, play, pages=None, **arguments):
    """Clicks through each case and saves it. In the truth, {url} is the site's."""
    served = site({**{f"/{name}": case.page for name, case in cases.items()}, **(pages or {})})
    user = play(f"{served.url}/{next(iter(cases))}")
    for name, case in cases.items():
        user.start_afresh(first_script(f"{served.url}/{name}"))
        case.clicks(user)
        assert "Saved" in user.save(name), name
    scripts = {name: (project.root / f"wrappers/{name}.xml").read_text() for name in cases}
    project.write("wrappers/all.xml", _joined(scripts))
    result = project.crawl("all", **arguments)
    for name, case in cases.items():
        items = [{key: item[key] for key in item if key != "case"} for item in result.items if item["case"] == name]
        truth = [line.replace("{url}", served.url) for line in in_any_order(case.truth)]
        assert in_any_order(items) == truth, f"{scripts[name]}\n{result.tail}"
    assert result.status == 0, result.tail
    return served


def _joined(scripts):
    """One script that starts each, with its services under a prefix."""
    starts, services = [], []
    for name, script in scripts.items():
        script = re.sub(r'(<SERVICE name="| service=")', rf"\1{name}_", script)
        start = re.search(r"<INIT (.*?)/>", script)
        starts.append(f"""<VAR name="case" xpath="'{name}'"/><EVENT {start[1]}/>""")
        services.append(script[start.end() : script.index("</BODED>")])
    return f'<BODED><INIT service="All"/><SERVICE name="All">{"".join(starts)}</SERVICE>{"".join(services)}</BODED>'
