"""The actions of `scrapy wrappers` that keep wrappers working, and what they print."""

from argparse import Namespace
from pathlib import Path

from scrapy.exceptions import UsageError
from scrapy.settings import Settings

from serrano_scrapy.commands.wrappers import DEFAULT_PAGES
from serrano_scrapy.errors import SetupError, SourceError
from serrano_scrapy.project.files import shown, wrappers_folder
from serrano_scrapy.project.settings import mapping
from serrano_scrapy.schemas import schema_files
from serrano_scrapy.upkeep import storage
from serrano_scrapy.upkeep.check import faults_in
from serrano_scrapy.upkeep.crawls import run_crawls
from serrano_scrapy.upkeep.difference import differences
from serrano_scrapy.upkeep.files import all_files, find
from serrano_scrapy.upkeep.fixture import Fixture
from serrano_scrapy.upkeep.offline import Offline
from serrano_scrapy.upkeep.recorded_crawl import RecordedCrawl
from serrano_scrapy.upkeep.rewrite import fix_files
from serrano_scrapy.upkeep.shape import compare_shapes
from serrano_scrapy.upkeep.words import counted


def check(settings: Settings, names: list[str], options: Namespace) -> bool:
    paths, faults = [], []
    for name in names or [str(wrappers_folder(settings))]:
        try:
            paths += all_files(Path(name)) if Path(name).is_dir() else [find(name, settings)]
        except SetupError as error:
            faults.append(f"{name}: {error if names else 'there is no such folder'}")
    faults += faults_in(paths, settings)
    print(*faults, f"{counted(len(paths), 'file')} checked, {counted(len(faults), 'fault')}", sep="\n")
    return not faults


def schema(settings: Settings, names: list[str], options: Namespace) -> bool:
    folder = Path(names[0] if names else "schemas")
    if folder.resolve() == wrappers_folder(settings).resolve():
        raise SetupError(f"a schema in {folder} would be read as a wrapper; name another folder")
    for name, text in schema_files(mapping(settings, "SERRANO_COMMANDS")).items():
        try:
            folder.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(text, encoding="utf-8")
        except OSError as error:
            raise SetupError(f"cannot write {folder / name}: {error.strerror}") from None
        print(folder / name)
    return True


def record(settings: Settings, names: list[str], options: Namespace) -> bool:
    pages = DEFAULT_PAGES if options.pages is None else options.pages
    if pages < 1:
        raise UsageError("--pages must be 1 or more")
    path = find(names[0], settings)
    storage.check_replaceable(path)
    crawl = RecordedCrawl(path, options.arguments, pages)
    run_crawls([crawl], settings)
    fixture = crawl.result()
    for failure in fixture.failures:
        print(failure)
    if not fixture.item_count:
        hint = "; try more --pages" if len(fixture.tapes) >= pages else ""
        print(f"{shown(path)}: nothing recorded: {counted(len(fixture.tapes), 'page')} gave no item{hint}")
        return False
    offline = Offline(path, fixture, settings)
    if changed := differences(offline):
        print("Offline, with secrets hidden, the wrapper gives other results. The fixture expects those:")
        print(*changed, sep="\n")
        offline.adopt(crawl.privacy)
    folder = storage.write(fixture, path)
    for service in crawl.unreached:
        print(f"{service} was not reached, so the fixture does not cover it")
    failed = f", with {counted(len(fixture.failures), 'failure')}" if fixture.failures else ""
    print(f"Recorded {_size(fixture)} in {shown(folder)}{failed}")
    return not failed


def test(settings: Settings, names: list[str], options: Namespace) -> bool:
    if not options.live and (options.fix or options.arguments):
        raise UsageError(f"{'--fix' if options.fix else '-a'} needs --live")
    paths = [find(name, settings) for name in names] or storage.recorded_in(wrappers_folder(settings))
    if not paths:
        raise SetupError("there is no fixture to test; make one with: scrapy wrappers record NAME")
    passed, crawls = 0, []
    for path in paths:
        try:
            fixture = storage.read(path)
            if options.live:
                crawls.append(RecordedCrawl(path, fixture.arguments | options.arguments, fixture.limit, fixture))
            else:
                passed += _verdict(path, differences(Offline(path, fixture, settings)), _size(fixture))
        except (SetupError, SourceError) as error:
            _verdict(path, [str(error)])
    run_crawls(crawls, settings)
    for crawl in crawls:
        try:
            passed += _judge_live(crawl, options.fix)
        except (SetupError, SourceError) as error:
            _verdict(crawl.path, [str(error)])
    print(f"{passed} passed, {len(paths) - passed} failed")
    return passed == len(paths)


def _judge_live(crawl: RecordedCrawl, fix: bool) -> bool:
    assert crawl.recorded and crawl.mender
    live, proposals = crawl.result(), crawl.mender.proposals
    faults, notes = compare_shapes(crawl.recorded, live, crawl.places)
    if not proposals:
        return _verdict(crawl.path, faults, _size(live), notes)
    outcome = "still differs:" if faults else "has the recorded shape again."
    lines = [*map(str, proposals), f"With these selectors the site gave {_size(live)}, and {outcome}", *faults]
    _verdict(crawl.path, lines, notes=notes)
    if fix:
        print(*fix_files(proposals), sep="\n")
    else:
        print("Nothing was changed. To write these selectors, add --fix.")
    print("Once they are in place, record the fixture again.")
    return False


def _verdict(path: Path, faults: list[str], size: str = "", notes: list[str] | None = None) -> bool:
    heading = f"FAILED {shown(path)}" if faults else f"ok {shown(path)} ({size})"
    print(heading, *faults, *(f"note: {note}" for note in notes or ()), sep="\n")
    return not faults


def _size(fixture: Fixture) -> str:
    return f"{counted(fixture.item_count, 'item')} from {counted(len(fixture.tapes), 'page')}"
