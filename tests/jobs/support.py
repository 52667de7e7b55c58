import asyncio

from serrano_scrapy.jobs.ledger import Entry, Outcome
from serrano_scrapy.jobs.records import MissingBlob


def entry(name, **fields):
    return Entry(name, name.encode(), **fields)


def entries(names):
    return [entry(name) for name in names]


def turns(*names, within=()):
    """Serial turns, each in a group of its own name."""
    return [entry(name, groups=(*within, name), after=names[n - 1] if n else None) for n, name in enumerate(names)]


async def take(ledger, count=100):
    return [each.id for each in await ledger.take(count)]


async def finish(ledger, name, **fields):
    return await ledger.finish(entry(name), Outcome(**fields))


async def items(ledger):
    return [item async for item in ledger.items()]


async def stored(ledger, keys):
    found = []
    for key in keys:
        try:
            await ledger.blob(key)
            found.append(key)
        except MissingBlob:
            pass
    return found


async def eventually_take(ledger):
    while not (names := await take(ledger)):
        await asyncio.sleep(0.01)
    return names


async def drain(ledger, failing=()):
    """Runs all that is left, and returns what could run at the same time."""
    waves = []
    while names := await take(ledger):
        waves.append(names)
        for name in names:
            await finish(ledger, name, failure=name.encode() if name in failing else None)
    return waves


async def kill(ledger):
    """What the server sees of a killed worker: its connections end without a word."""
    await ledger._connection.close()
