"""Keeps the benchmark working. Nothing here depends on how fast anything is."""

from dataclasses import replace

from benchmarks import report
from benchmarks.__main__ import main
from benchmarks.rows import ROWS
from benchmarks.sites.catalogue import Catalogue


def test_rows_run_and_give_a_table(capsys):
    assert main(["buttons", "rows", "--size", "tiny"]) == 0
    _, _, buttons, rows = capsys.readouterr().out.splitlines()
    assert buttons.startswith("| buttons | 3 buttons | BODED ")
    assert "| scrapy-playwright " in buttons
    assert "| parsel " in rows


def test_wrong_items_fail_the_row(capsys, monkeypatch):
    class Misread(Catalogue):
        def items(self):
            return [{"name": "other"}]

    monkeypatch.setitem(ROWS, "serrano", replace(ROWS["serrano"], make_site=Misread))
    assert main(["serrano", "--size", "tiny"]) == 1
    assert "1 missing items" in capsys.readouterr().err


def test_goals_are_judged_against_the_best_peer():
    large = report.Result(
        "large", "307 pages", {"BODED": 4, "scrapy-playwright": 9, "Crawlee": 7, "bare Playwright": 4}
    )
    first, second = report.lines("spa", ROWS["spa"], large, report.Result("small", "31 pages", {"BODED": 2}))
    assert first.endswith("| 1.75x | at least 2x: **missed** | 2.00x (within 12x: met) |")
    assert second.endswith("| bare Playwright 4 s | 1.00x | within 1.3x: met |  |")
