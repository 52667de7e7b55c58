"""The rows of the benchmark."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal

from benchmarks import sides
from benchmarks.goals import LINEAR, Goal, faster, over_by, within
from benchmarks.measure import Metric
from benchmarks.sides import Side
from benchmarks.sites.archive import Archive
from benchmarks.sites.base import Site
from benchmarks.sites.buttons import Buttons
from benchmarks.sites.catalogue import Catalogue
from benchmarks.sites.endless import Endless
from benchmarks.sites.heavy import Heavy
from benchmarks.sites.react import ReactShop
from benchmarks.sites.table import Table

SIZES = ("tiny", "small", "large")
ARCHIVE_SHAPES = (2, 1, 2), (3, 3, 3), (6, 5, 10)
SCRIPTED = partial(Archive, build="scripted")


@dataclass(frozen=True)
class Versus:
    """The product is compared with the best of `peers`."""

    peers: list[Side]
    goal: Goal | None = None
    small_only: bool = False  # they would take minutes at the large size
    product: Side | None = None  # in place of the row's


@dataclass(frozen=True)
class Row:
    make_site: Callable[..., Site]
    shapes: tuple[Any, ...]  # the site's argument or arguments, for each of SIZES
    product: Side
    versus: tuple[Versus, ...] = ()
    growth: Goal | None = LINEAR
    metric: Metric = Metric.SECONDS
    latency: float = 0  # this and `runs` are defaults for the command line
    runs: int = 1
    by_default: bool = True

    def site(self, seed: int, size: str) -> Site:
        shape = self.shapes[SIZES.index(size)]
        return self.make_site(seed, *shape if isinstance(shape, tuple) else (shape,))


def _browsers(plan: str, times: float) -> Versus:
    return Versus([sides.scrapy_playwright(plan), sides.crawlee(plan)], faster(times))


def _archive(build: str, plan: str, times: float) -> Row:
    limit = sides.scrapy("archive") if build == "static" else sides.bare_playwright(plan)
    versus = _browsers(plan, times), Versus([limit], within(1.3))
    return Row(partial(Archive, build=build), ARCHIVE_SHAPES, sides.boded("archive"), versus)


def _heavy(build: Literal["served", "fetched", "dialog"], times: float) -> Row:
    playwright, tuned = sides.playwright("dialogs" if build == "dialog" else "links"), sides.tuned("details")
    others = [] if build == "dialog" else [sides.LIGHTPANDA, sides.ADAPTIVE_CRAWLEE]
    versus = (
        Versus([playwright], faster(times)),
        Versus([playwright, *others], faster(8), product=tuned),
        Versus([sides.scrapy("linked" if build == "served" else "api")], product=tuned),
    )
    return Row(partial(Heavy, build=build), (1, 1, 10), sides.boded("details"), versus)


def _buttons(*shapes: tuple[int, int], small_only: bool = False, by_default: bool = True) -> Row:
    reloading = Versus([sides.scrapy_playwright("buttons")], faster(2), small_only)
    return Row(Buttons, shapes, sides.boded("details"), (reloading,), by_default=by_default)


def _endless(name: str) -> Row:
    site = partial(Endless, by_scrolling=name == "scroll")
    return Row(site, (150, 500, 5000), sides.boded(name), (_browsers(name, 2),))


def _table(name: str) -> Row:
    parsel = Versus([sides.in_process("parsel")], faster(2))
    return Row(Table, (20, 1000, 10_000), sides.in_process(name), (parsel,), metric=Metric.PRINTED_SECONDS)


def _links(metric: Metric) -> Row:
    return Row(Catalogue, (5, 1000, 10_000), sides.boded("details"), metric=metric)


ROWS = {
    "served": _heavy("served", 2),
    "fetched": _heavy("fetched", 2),
    "dialog": _heavy("dialog", 1),
    "static": _archive("static", "static", 10),
    "scripted": _archive("scripted", "scripted", 2.5),
    "spa": _archive("spa", "spa", 2),
    "slow": _archive("slow", "spa", 4),
    "react": Row(ReactShop, (11, 20, 200), sides.boded("react"), (_browsers("react", 2),)),
    "buttons": _buttons((1, 3), (1, 20), (1, 200)),
    "listing": _buttons((2, 2), (3, 20), (30, 20), small_only=True),
    "listing-200": _buttons((2, 3), (3, 200), (30, 200), small_only=True, by_default=False),
    "load-more": _endless("load-more"),
    "scroll": _endless("scroll"),
    "serrano": Row(Catalogue, (5, 300, 3000), sides.SERRANO, (Versus([sides.SCRAPY_RECORDS], faster(1)),)),
    "scrape": _table("scrape"),
    "rows": _table("rows"),
    "one-page": Row(
        Catalogue, (1, 1, 1), sides.boded("record"), (Versus([sides.SCRAPY_RECORDS], over_by(0.3)),), runs=5
    ),
    "memory": Row(
        SCRIPTED,
        ARCHIVE_SHAPES,
        sides.boded("archive"),
        (Versus([sides.scrapy_playwright("scripted")], within(1)),),
        growth=None,
        metric=Metric.MEGABYTES,
    ),
    "memory-growth": Row(
        SCRIPTED,
        (ARCHIVE_SHAPES[0], ARCHIVE_SHAPES[2], (6, 50, 10)),
        sides.boded("archive"),
        growth=within(1.25),
        metric=Metric.MEGABYTES,
    ),
    "foreach": _links(Metric.SECONDS),
    "foreach-memory": _links(Metric.MEGABYTES),
    "jobdir": Row(
        SCRIPTED,
        ARCHIVE_SHAPES,
        sides.with_jobdir("archive"),
        (Versus([sides.boded("archive", "without")], within(1.1)),),
    ),
    "workers": Row(
        Catalogue,
        (5, 40, 400),
        sides.workers("details", 4),
        (Versus([sides.workers("details", 2)]), Versus([sides.workers("details", 1)])),
        latency=0.3,
    ),
}
