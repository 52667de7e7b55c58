"""What a tuning has come to, and how it is told."""

from collections import Counter
from dataclasses import dataclass, field
from difflib import unified_diff

from serrano_scrapy.tuning.edits import Rewrite
from serrano_scrapy.tuning.survey import Survey
from serrano_scrapy.upkeep.words import counted


@dataclass
class Tuning:
    written: Survey
    best: Survey
    kept: list[Rewrite] = field(default_factory=list)
    _rejected: dict[tuple[int, str], str] = field(default_factory=dict)

    @property
    def text(self) -> str:
        return self.best.script.text

    @property
    def is_changed(self) -> bool:
        return bool(self.kept)

    def keep(self, rewrite: Rewrite, survey: Survey) -> None:
        self.kept.append(rewrite)
        self.best = survey

    def reject(self, step: int, summary: str, cause: str) -> None:
        self._rejected.setdefault((step, summary), cause)

    def place(self, step: int) -> str:
        script = self.written.script
        return script.place(script.steps[step].line)

    def report(self) -> list[str]:
        written, script = self.written, self.written.script
        old, new = script.text.splitlines(), self.text.splitlines()
        lines = list(unified_diff(old, new, script.file, f"{script.file} (tuned)", lineterm=""))
        lines += [f"{self.place(each.step)}: kept: {each.summary}" for each in self.kept]
        lines += [f"{self.place(step)}: not kept: {what}: {cause}" for (step, what), cause in self._rejected.items()]
        services = Counter(visit.service for visit in written.visits.values())
        counts = ", ".join(f"{name} {count}" for name, count in services.items())
        sample = f"{counted(written.item_count, 'item')} from {counted(len(written.visits), 'page')} ({counts})"
        if failures := [cause for visit in written.visits.values() for cause in visit.failures]:
            lines.append(f"As written, the sample has {counted(len(failures), 'failure')}, such as: {failures[0]}")
        if not self.kept:
            reason = "was found to give the same" if written.browser_work else "is needed: no browser was used for the"
            return [*lines, f"Nothing cheaper {reason} {sample}."]
        return [*lines, f"Compared {sample}: all identical.", self._gain()]

    def _gain(self) -> str:
        before, after = self.written, self.best
        rendered = [sum(visit.is_rendered for visit in each.visits.values()) for each in (before, after)]
        return (
            f"The sample took {before.seconds:.2f} s as written and {after.seconds:.2f} s tuned: "
            f"{before.seconds / after.seconds:.1f}x as fast. Pages in the browser: {rendered[0]}, now {rendered[1]}."
        )
