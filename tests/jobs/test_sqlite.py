import random
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from serrano_scrapy.errors import SetupError
from serrano_scrapy.jobs.ledger import Blob
from tests.jobs.support import entries, entry, finish, items, take, turns

CRAWL = """
import asyncio, pathlib, sys
from serrano_scrapy.jobs.ledger import Entry, Outcome
from serrano_scrapy.jobs.sqlite import SqliteLedger

async def crawl():
    ledger = SqliteLedger(pathlib.Path(sys.argv[1]))
    await ledger.open({}, [Entry("1", b"")])
    while taken := await ledger.take(3):
        for entry in taken:
            n = int(entry.id)
            children = [Entry(str(child), b"") for child in (2 * n, 2 * n + 1) if child < 6000]
            await ledger.finish(entry, Outcome([b"%d" % n], children))
            print(flush=True)

asyncio.run(crawl())
"""


async def test_kills_lose_and_repeat_nothing(local):
    rng, command = random.Random(1), [sys.executable, "-c", CRAWL, local.directory]
    for _ in range(4):
        with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
            process.stdout.read(rng.randrange(1, 500))
            process.kill()
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    assert sorted(map(int, await items(await local.open()))) == list(range(1, 6000))


async def test_a_second_process_is_refused(local):
    ledger = await local.open(entries("a"))
    second = subprocess.run([sys.executable, "-c", CRAWL, local.directory], capture_output=True, text=True)
    assert "is in use by another process" in second.stderr
    assert await take(ledger) == ["a"]


async def test_the_job_is_private_and_holds_no_values(local):
    local.directory.mkdir(mode=0o755)
    await local.open(entries("a"), {"argument password": "hunter2"})
    assert local.directory.stat().st_mode & 0o777 == 0o700
    for path in local.directory.iterdir():
        assert path.stat().st_mode & 0o777 == 0o600
        assert b"hunter2" not in path.read_bytes()


@pytest.mark.parametrize("version", [0, 3])
async def test_another_format_is_refused(local, version):
    await (await local.open()).close()
    with closing(sqlite3.connect(local.directory / "ledger.sqlite3")) as db:
        db.execute(f"PRAGMA user_version = {version}")
    with pytest.raises(SetupError, match=f"has format {version}"):
        await local.open()


@pytest.mark.parametrize(
    "damage", [lambda data: b"text" * 99, lambda data: data[:9000], lambda data: data[:-4096] + bytes(4096)]
)
async def test_a_damaged_file_is_refused(local, damage):
    await (await local.open(entries(map(str, range(500))))).close()
    path = local.directory / "ledger.sqlite3"
    path.write_bytes(damage(path.read_bytes()))
    with pytest.raises(SetupError, match="is damaged"):
        await local.open()


async def test_a_file_is_no_job_directory(local):
    local.directory.write_text("")
    with pytest.raises(SetupError, match="cannot use JOBDIR"):
        await local.open()


async def test_memory_does_not_grow_with_finished_branches(jobs):
    ledger = await jobs["memory"].open(entries("0"))
    await take(ledger)
    sizes = []
    for n in range(2000):
        children = [*turns(f"a{n}", f"b{n}"), entry(str(n + 1), needs=(str(n),))]
        await finish(ledger, str(n), children=children, blobs={str(n): Blob(bytes(500))}, items=[bytes(500)])
        for name in f"a{n}", f"b{n}":
            await take(ledger)
            await finish(ledger, name)
        sizes.append(len(ledger._db.serialize()))
    assert sizes[-1] == sizes[10]
