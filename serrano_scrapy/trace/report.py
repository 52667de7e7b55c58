"""A trace as one HTML file. It has no script, loads nothing, and shows what came from pages only as text."""

from base64 import b64encode
from collections import defaultdict
from collections.abc import Iterator, Mapping
from html import escape
from importlib.resources import files

from serrano_scrapy.boded.script import Script, Service
from serrano_scrapy.boded.steps import Step
from serrano_scrapy.dom.serialize import outer_html
from serrano_scrapy.state.branch import Tally
from serrano_scrapy.state.spellings import is_in
from serrano_scrapy.trace.model import MAX_EVIDENCE, Evidence, Trace, TracedBranch
from serrano_scrapy.upkeep.privacy import Privacy
from serrano_scrapy.upkeep.words import counted

POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"
MAX_HTML = 200_000
MAX_TEXT = 500
MAX_INDENT = 12


class Report:
    def __init__(self, trace: Trace, name: str, script: Script | None, privacy: Privacy) -> None:
        self._trace, self._name, self._script, self._privacy = trace, name, script, privacy

    def html(self) -> str:
        counts, title = self._trace.counts, f"Trace of {self._text(self._script.file if self._script else self._name)}"
        style = files(__package__).joinpath("report.css").read_text(encoding="utf-8")
        figures = (
            counted(counts["branches"], "branch", "branches"),
            f"{self._trace.rendered.total():,} in a browser",
            counted(counts["items"], "item"),
            f"{counts['failed']:,} failed",
        )
        parts = [
            f'<!DOCTYPE html><html lang="en"><meta charset="utf-8"><meta http-equiv="Content-Security-Policy" '
            f'content="{POLICY}"><meta name="viewport" content="width=device-width"><title>{title}</title>',
            f'<style>{style}</style><h1>{title}</h1><p class="dim">{" · ".join(figures)}</p>',
            *self._failures(),
            *self._browser_use(),
            *(["<h2>Steps</h2>", self._steps(self._trace.totals, whole=True)] if self._script else []),
            *self._tree(),
        ]
        return "\n".join(parts) + "</html>\n"

    def _text(self, text: str, limit: int = MAX_TEXT) -> str:
        hidden = self._privacy.text(text)
        return escape(hidden[:limit]) + ("…" if len(hidden) > limit else "")

    def _failures(self) -> Iterator[str]:
        failed = [node for node in self._trace.nodes if node.failures]
        if failed:
            yield "<h2>Failures</h2>"
        if (total := self._trace.counts["failed"]) > MAX_EVIDENCE:
            yield f'<p class="dim">{len(failed):,} of {total:,} are listed, {MAX_EVIDENCE} with their pages.</p>'
        for node in failed:
            yield f'<section class="failure" id="failure-{escape(node.id)}">'
            yield from (f"<p>{self._text(failure, 2000)}</p>" for failure in node.failures)
            yield from self._evidence(node.evidence) if node.evidence else ()
            yield "</section>"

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
        trace = self._trace
        yield '<h2>Use of the browser</h2><table><tr><th>Service<th class="n">Branches<th class="n">In a browser<th>'
        for service, pages in trace.pages.items():
            if need := trace.browser_needs.get(service):
                verdict = f"<td>Keep the browser: {self._text(need)}."
            elif trace.rendered[service]:
                how = 'render="never"' if self._script else "-a render=never"
                verdict = (
                    f'<td class="advice">Gave the same items without a browser: <code>{how}</code> would be faster.'
                )
            else:
                verdict = "<td>Ran without a browser."
            name = self._text(service or "All pages")
            yield f'<tr><td>{name}<td class="n">{pages:,}<td class="n">{trace.rendered[service]:,}{verdict}'
        yield "</table>"

    def _steps(self, tallies: Mapping[int, Tally], whole: bool = False) -> str:
        assert self._script
        rows = ['<table><tr><th class="n">Line<th>Step<th class="n">Runs<th class="n">Matches<th class="n">ms']
        for step in self._script.steps if whole else [self._script.steps[number] for number in sorted(tallies)]:
            if isinstance(step, Service):
                rows.append(f'<tr class="service"><td class="n">{step.line}<td colspan="4">{self._text(step.name)}')
                continue
            tally = tallies.get(step.number, Tally())
            searches = any(
                getattr(step, name, None) for name in ("selector", "numbers", "list_file", "response", "wrapper")
            )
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
        return f"{step.tag} {self._text(name)} <code>{self._text(selector.source, 120) if selector else ''}</code>"

    def _tree(self) -> Iterator[str]:
        nodes, total = self._trace.nodes, self._trace.counts["branches"]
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
        facts = [node.event, counted(node.items, "item"), "browser" if node.rendered else "no browser"]
        facts += [f"depth {depth}"] * (depth > MAX_INDENT)
        failed = f' <a href="#failure-{escape(node.id)}">failed</a>' if node.failures else ""
        return (
            f'<details class="branch" data-depth="{depth}" style="margin-left:{min(depth, MAX_INDENT) * 1.3:g}em">'
            f"<summary><b>{self._text(node.service or 'Page')}</b> {self._text(node.url, 200)} "
            f'<span class="dim">{escape(" · ".join(filter(None, facts)))}</span>{failed}</summary>'
            f"{self._steps(node.steps) if node.steps else '<p class=dim>No steps of a script ran here.</p>'}</details>"
        )
