"""A trace as one HTML file. It has no script, loads nothing, and shows what came from pages only as text."""

from base64 import b64encode
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from heapq import nlargest
from html import escape
from importlib.resources import files

from serrano_scrapy.boded.script import Script, Service
from serrano_scrapy.boded.steps import Foreach, Scrape, Step, Var
from serrano_scrapy.dom.serialize import outer_html
from serrano_scrapy.state.branch import Tally
from serrano_scrapy.state.incidents import Incident
from serrano_scrapy.state.spellings import is_in
from serrano_scrapy.trace.model import MAX_EVIDENCE, BrowserUse, Evidence, Trace, TracedBranch
from serrano_scrapy.trace.names import BranchNames
from serrano_scrapy.upkeep.privacy import Privacy
from serrano_scrapy.upkeep.words import counted

POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"
MAX_HTML = 200_000
MAX_INDENT = 12
MAX_TROUBLES = 20  # different ones of a kind
TROUBLES = {Incident.SCRIPT_ERROR: "Uncaught script errors", Incident.FAILED_REQUEST: "Failed requests"}
PLURALS = {
    Incident.SECOND_TRY: "second tries",
    Incident.OWN_SESSION: "live sessions loaded anew",
    Incident.TRIED_LINK: "links tried",
}


class Report:
    def __init__(self, trace: Trace, name: str, script: Script | None, privacy: Privacy) -> None:
        self._trace, self._name, self._script, self._privacy = trace, name, script, privacy
        self._names = BranchNames(trace, privacy)
        self._text = self._names.text

    def html(self) -> str:
        title = f"Trace of {self._text(self._script.file if self._script else self._name)}"
        style = files(__package__).joinpath("report.css").read_text(encoding="utf-8")
        parts = [
            f'<!DOCTYPE html><html lang="en"><meta charset="utf-8"><meta http-equiv="Content-Security-Policy" '
            f'content="{POLICY}"><meta name="viewport" content="width=device-width"><title>{title}</title>',
            f"<style>{style}</style><h1>{title}</h1>",
            *self._summary(),
            *self._pages("failed", "Failures", "failure"),
            *self._pages("empty", "Pages that gave nothing", "empty"),
            *self._troubles(),
            *self._browser_use(),
            *(["<h2>Steps</h2>", self._steps(self._trace.totals, whole=True)] if self._script else []),
            *self._tree(),
        ]
        return "\n".join(parts) + "</html>\n"

    def _summary(self) -> Iterator[str]:
        trace = self._trace
        took = counted((trace.ended - trace.began).total_seconds(), "second")
        yield f"<p>Ran for {took} from <time>{trace.began.isoformat(' ', 'seconds')}</time>."
        if trace.stop:
            yield f'<b class="bad">Stopped early ({self._text(trace.stop)}): unfinished branches are not shown.</b>'
        else:
            yield "The crawl came to its end."
        figures = (
            counted(trace.outcomes.total(), "branch", "branches"),
            f"{sum(use.in_browser for use in trace.browser_use.values()):,} in a browser",
            counted(trace.items, "item"),
            f"{trace.outcomes['failed']:,} failed",
            f"{trace.outcomes['empty']:,} gave nothing",
            *_incident_counts(trace.incidents),
        )
        yield f'</p><p class="dim">{" · ".join(figures)}</p>'

    def _pages(self, outcome: str, heading: str, style: str) -> Iterator[str]:
        nodes = [node for node in self._trace.nodes if node.outcome == outcome]
        if nodes:
            yield f"<h2>{heading}</h2>"
        if (total := self._trace.outcomes[outcome]) > MAX_EVIDENCE:
            yield f'<p class="dim">{len(nodes):,} of {total:,} are listed, {MAX_EVIDENCE} with their pages.</p>'
        for node in nodes:
            yield f'<section class="{style}" id="page-{escape(node.id)}"><div>{self._names.name(node)}</div>'
            yield from (f"<p>{self._text(cause, 2000)}</p>" for cause in node.failures or [node.emptiness])
            yield self._incidents(node)
            yield from self._evidence(node.evidence) if node.evidence else ()
            yield "</section>"

    def _incidents(self, node: TracedBranch) -> str:
        lines = []
        for kind, texts in node.incidents.texts.items():
            lines += [f"{kind.value}: {self._text(text)}{f' ({n:,} times)' * (n > 1)}" for text, n in texts.items()]
            if rest := node.incidents.counts[kind] - texts.total():
                lines.append(f"{kind.value}: {rest:,} more")
        return f"<ul><li>{'<li>'.join(lines)}</ul>" if lines else ""

    def _troubles(self) -> Iterator[str]:
        for kind, heading in TROUBLES.items():
            met: defaultdict[str, list[TracedBranch]] = defaultdict(list)
            for node in self._trace.nodes:
                for text in node.incidents.texts.get(kind, ()):
                    met[text].append(node)
            if not met:
                continue
            yield f'<h2>{heading}</h2><table><tr><th class="n">Branches<th>What<th>First in'
            for text, nodes in nlargest(MAX_TROUBLES, met.items(), key=lambda pair: len(pair[1])):
                yield f'<tr><td class="n">{len(nodes):,}<td>{self._text(text)}<td>{self._names.name(nodes[0])}'
            yield "</table>"
            if len(met) > MAX_TROUBLES:
                yield f'<p class="dim">These are the commonest of {len(met):,}. Each branch below has its own.</p>'

    def _evidence(self, evidence: Evidence) -> Iterator[str]:
        remark, markup = evidence.remark, outer_html(evidence.page.root) if evidence.page else ""
        if evidence.screenshot:
            controls = evidence.page.root.iter("input", "textarea") if evidence.page else ()
            shown = " ".join([markup, *(evidence.page.value(each) for each in controls if evidence.page)])
            if any(is_in(value, shown) for value in self._privacy.values - evidence.masked):
                remark = "No screenshot: it may show a secret."
            else:
                yield f'<img alt="The page" src="data:image/jpeg;base64,{b64encode(evidence.screenshot).decode()}">'
        if remark:
            yield f'<p class="dim">{self._text(remark)}</p>'
        if evidence.page:
            markup = self._text(outer_html(self._privacy.page(evidence.page).root), MAX_HTML)
            yield f"<details><summary>HTML of {self._text(evidence.page.url)}</summary><pre>{markup}</pre></details>"

    def _browser_use(self) -> Iterator[str]:
        yield '<h2>Use of the browser</h2><table><tr><th>Service<th class="n">Branches<th class="n">In a browser<th>'
        for service, use in self._trace.browser_use.items():
            name = self._text(service or "All pages")
            yield f'<tr><td>{name}<td class="n">{use.branches:,}<td class="n">{use.in_browser:,}{self._advice(use)}'
        yield "</table>"
        if self._script and any(use.in_browser for use in self._trace.browser_use.values()):
            yield '<p class="dim"><code>scrapy wrappers tune</code> tries faster forms of these steps.</p>'

    def _advice(self, use: BrowserUse) -> str:
        if use.spared and not use.harm:
            how = 'render="if-needed"' if self._script else "-a render=if-needed"
            pages = counted(use.spared, "page")
            return f'<td class="advice"><code>{how}</code> would have given the same with no browser on {pages}.'
        if cause := use.harm or use.need:
            return f"<td>Keep the browser: {self._text(cause)}."
        return "<td>" if use.in_browser else "<td>Ran without a browser."

    def _steps(self, tallies: Mapping[int, Tally], whole: bool = False) -> str:
        assert self._script
        rows = ['<table><tr><th class="n">Line<th>Step<th class="n">Runs<th class="n">Matches<th class="n">ms']
        of_login = set(self._script.login.walk()) if self._script.login else set()
        for step in self._script.steps if whole else [self._script.steps[number] for number in sorted(tallies)]:
            if step in of_login:  # no branch counts these
                continue
            if isinstance(step, Service):
                rows.append(f'<tr class="service"><td class="n">{step.line}<td colspan="4">{self._text(step.name)}')
                continue
            tally = tallies.get(step.number, Tally())
            searches = isinstance(step, Var | Foreach | Scrape) or bool(getattr(step, "selector", None))
            rows.append(
                f'<tr class="{"unmatched" * (searches and not tally.matches)}"><td class="n">{step.line}'
                f'<td>{self._step(step)}<td class="n">{tally.runs:,}'
                f'<td class="n">{f"{tally.matches:,}" if searches else ""}<td class="n">{tally.seconds * 1000:,.1f}'
            )
        return "".join(rows) + "</table>"

    def _step(self, step: Step) -> str:
        name = next(
            filter(None, (getattr(step, each, "") for each in ("name", "into", "service", "code", "file", "type"))), ""
        )
        selector = next(
            filter(None, (getattr(step, each, None) for each in ("selector", "numbers", "list_file"))), None
        )
        sought = [selector and selector.source, getattr(step, "column", None), getattr(step, "label", None)]
        return f"{step.tag} {self._text(name)} <code>{self._text(' '.join(filter(None, sought)), 120)}</code>"

    def _tree(self) -> Iterator[str]:
        nodes, total = self._trace.nodes, self._trace.outcomes.total()
        yield "<h2>Branches</h2>"
        if len(nodes) < total:
            yield f'<p class="dim">{len(nodes):,} of {total:,} are shown. The tables above count them all.</p>'
        known, children = {node.id for node in nodes}, defaultdict(list)
        for node in nodes:
            children[node.parent if node.parent in known else None].append(node)
        stack = [(node, 0) for node in reversed(children[None])]
        while stack:
            node, depth = stack.pop()
            yield self._branch(node, depth)
            stack += [(child, depth + 1) for child in reversed(children[node.id])]

    def _branch(self, node: TracedBranch, depth: int) -> str:
        where = "browser" if node.incidents.used_browser else "no browser" if node.has_page else "no page"
        facts = [counted(node.items, "item"), where, *_incident_counts(node.incidents.counts)]
        facts += [f"depth {depth}"] * (depth > MAX_INDENT)
        style, word = ("bad", "failed") if node.failures else ("odd", "gave nothing")
        mark = f' <a class="{style}" href="#page-{escape(node.id)}">{word}</a>' * (node.outcome != "fine")
        variables = f"<p>{self._names.variables(node.variables)}</p>" if node.variables else ""
        steps = self._steps(node.steps) if node.steps else f'<p class="dim">{self._why_no_steps(node)}</p>'
        return (
            f'<details class="branch" data-depth="{depth}" style="margin-left:{min(depth, MAX_INDENT) * 1.3:g}em">'
            f'<summary>{self._names.name(node)} <span class="dim">· {" · ".join(facts)}</span>{mark}</summary>'
            f"{variables}{self._incidents(node)}{steps}</details>"
        )

    def _why_no_steps(self, node: TracedBranch) -> str:
        if node.failures or not self._script:
            return "No steps of a script ran here."
        if not node.has_page:
            return "No steps ran: the page was skipped, was optional and missing, or is to be read only once."
        return "No steps ran: the service has had this page already."


def _incident_counts(counts: Counter[Incident]) -> list[str]:
    return [counted(counts[kind], kind.value, PLURALS.get(kind, "")) for kind in Incident if counts[kind]]
