"""Times the product beside hand-written peers, on sites made from a seed, and prints a Markdown table.

Exits with 1 if a run fails or gives other items than its site holds.
"""

import shlex
import signal
import statistics
import sys
from argparse import ArgumentParser, Namespace
from contextlib import suppress

from benchmarks import report
from benchmarks.measure import ROOT, RunFailed, measure, new_trial
from benchmarks.report import Result
from benchmarks.rows import ROWS, SIZES, Row
from benchmarks.server import serve
from benchmarks.sites.base import Site


def parse(words: list[str] | None) -> Namespace:
    parser = ArgumentParser("python -m benchmarks", description=__doc__)
    on_request = ", ".join(name for name, row in ROWS.items() if not row.by_default)
    parser.add_argument("rows", nargs="*", metavar="ROW", help=f"{', '.join(ROWS)} (default: all but {on_request})")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--runs", type=int, help="of each side, for the median (default: 1, more for short rows)")
    parser.add_argument("--latency", type=float, help="seconds added to each reply (default: none, but for workers)")
    parser.add_argument("--size", choices=[*SIZES, "both"], default="both", help="both is small and large")
    parser.add_argument("--only-product", action="store_true", help="skip the peers")
    parser.add_argument("--command", action="store_true", help="serve one row's site and print the product's command")
    options = parser.parse_args(words)
    if unknown := [name for name in options.rows if name not in ROWS]:
        parser.error(f"there is no row {unknown[0]}; choose from {', '.join(ROWS)}")
    if options.command and len(options.rows) != 1:
        parser.error("--command needs one row")
    if options.runs is not None and options.runs < 1:
        parser.error("--runs must be at least 1")
    return options


def sizes(row: Row, options: Namespace) -> list[str]:
    if options.size != "both":
        return [options.size]
    return ["large"] if row.shapes[1] == row.shapes[2] else ["small", "large"]


def latency(row: Row, options: Namespace) -> float:
    return row.latency if options.latency is None else options.latency


def run(row: Row, site: Site, size: str, options: Namespace) -> Result:
    versus = [] if options.only_product else [each for each in row.versus if not (each.small_only and size == "large")]
    ours = [row.product, *(each.product for each in row.versus if each.product)]
    sides = list(dict.fromkeys([*ours, *(peer for each in versus for peer in each.peers)]))
    costs: dict[str, list[float]] = {side.name: [] for side in sides}
    with serve(site, latency(row, options)) as url:
        for side in sides * (options.runs or row.runs):  # in turns, so that other load falls on all alike
            costs[side.name].append(measure(side, row.metric, site, url))
    return Result(size, site.label, {name: statistics.median(runs) for name, runs in costs.items()})


def print_row(name: str, options: Namespace) -> bool:
    row, small = ROWS[name], None
    for size in sizes(row, options):
        site = row.site(options.seed, size)
        try:
            result = run(row, site, size, options)
        except RunFailed as error:
            print(f"{name}: {error}", file=sys.stderr)
            print(report.failure(name, site.label), flush=True)
            return False
        print(*report.lines(name, row, result, small), sep="\n", flush=True)
        small = result
    return True


def print_command(row: Row, options: Namespace) -> None:
    site = row.site(options.seed, sizes(row, options)[-1])
    with serve(site, latency(row, options)) as url, new_trial(site, url) as trial, suppress(KeyboardInterrupt):
        print(f"Serving {site.label} until Ctrl-C. Run this in {ROOT}:", file=sys.stderr)
        print(*map(shlex.join, row.product.commands(trial)), sep=" &\n", flush=True)
        signal.pause()


def main(words: list[str] | None = None) -> int:
    options = parse(words)
    if options.command:
        print_command(ROWS[options.rows[0]], options)
        return 0
    print(report.header(), flush=True)
    passed = [print_row(name, options) for name in options.rows or [name for name in ROWS if ROWS[name].by_default]]
    return 0 if all(passed) else 1


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the server and the crawls end too
    sys.exit(main())
