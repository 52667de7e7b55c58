"""What every ledger does alike."""

import asyncio
import random
from dataclasses import replace

import pytest

from serrano_scrapy.errors import SetupError
from serrano_scrapy.jobs.ledger import Blob, Entry, Outcome, Receipt
from serrano_scrapy.jobs.records import MissingBlob
from tests.jobs.support import drain, entries, entry, finish, items, stored, take, turns

ODD = "\x00\ud800é\\n\n\U0001f600"


async def test_entries_come_depth_first(job):
    ledger = await job.open(entries("abc"))
    assert await take(ledger, 0) == []
    assert await take(ledger, 2) == ["a", "b"]
    await finish(ledger, "a", children=entries(["a1", "a2"]))
    await finish(ledger, "b", children=entries(["b1", "b2"]))
    assert await ledger.unfinished() == 5
    assert await drain(ledger) == [["b1", "b2", "a1", "a2", "c"]]
    assert await ledger.unfinished() == 0
    assert await ledger.wins_export()


async def test_an_items_key_goes_to_the_first_entry_that_ends_with_it(job):
    ledger = await job.open(entries("abc"))
    await take(ledger)
    assert await ledger.reserve(["x", "y"], "a") == ["x", "y"]
    assert await ledger.reserve(["z", "y"], "b") is None
    assert await ledger.reserve(["z"], "c") == ["z"]
    await finish(ledger, "a", keys=["x"], memo=b"\xff")
    await finish(ledger, "c", failure=b"why")
    assert await ledger.reserve(["x", "y", "z"], "b") == ["y", "z"]
    assert [memo async for memo in ledger.memos()] == [b"\xff"]
    assert sorted([each.id async for each in ledger.remaining()]) == ["b", "c"]


async def test_a_key_that_was_only_reserved_is_free_in_the_next_run(durable):
    ledger = await durable.open(entries("abc"), lease=0.2)
    await take(ledger)
    await finish(ledger, "a", keys=await ledger.reserve(["x"], "a"))
    await ledger.reserve(["y"], "b")
    ledger = await durable.again()
    while (free := await ledger.reserve(["x", "y"], "c")) is None:
        await asyncio.sleep(0.01)
    assert free == ["y"]


async def test_of_two_workers_that_came_to_hold_one_key_the_second_runs_again(shared):
    slow, quick = [await shared.open(entries("ab")) for _ in range(2)]
    assert [await take(slow, 1), await take(quick, 1)] == [["a"], ["b"]]
    await slow.reserve(["x"], "a")
    shared.server.client.delete(f"boded:{{{shared.name}}}:reserved:x")  # it has run out
    await finish(quick, "b", keys=await quick.reserve(["x"], "b"), items=[b"x"])
    assert not (await finish(slow, "a", keys=["x"], items=[b"x"])).committed
    assert (await items(quick), await take(quick)) == ([b"x"], ["a"])


async def test_a_note_keeps_its_last_value(job):
    ledger = await job.open()
    for value in b"first", b"\xff":
        await ledger.note("a", value)
    ledger = await job.again() if ledger.durable else ledger
    assert [await ledger.noted(name) for name in "ab"] == [b"\xff", None]


async def test_values_come_back_unchanged(job):
    ledger = await job.open([entry("a")])
    await take(ledger)
    child = Entry("é\n", b"\n\xff\x00", ("k",), ODD, ("g", "h"), "none")
    blobs = {"k": Blob(b"\xff", ("empty",)), "empty": Blob(b"")}
    await finish(ledger, "a", children=[child], blobs=blobs, items=[b"\xff", b""], marks=iter([ODD, "m"]))
    assert await ledger.take(5) == [child]
    assert {key: await ledger.blob(key) for key in blobs} == blobs
    assert await ledger.marks() == {ODD, "m"}
    assert await items(ledger) == ([b"\xff", b""] if ledger.durable else [])


@pytest.mark.parametrize("failure", [None, b""])
async def test_a_branch_ends_once(job, failure):
    ledger = await job.open([entry("a")])
    await take(ledger)
    assert await finish(ledger, "a", failure=failure) == Receipt(True)
    assert await finish(ledger, "a", items=[b"x"], children=[entry("b")]) == Receipt(False)
    assert (await ledger.unfinished(), await items(ledger)) == (0, [])
    assert await ledger.failures() == ([] if failure is None else [b""])


async def test_the_heir_is_taken_unless_dropped_or_held(job):
    ledger = await job.open([entry("a", once="key"), entry("b")])
    await take(ledger)
    assert await finish(ledger, "a", children=entries("cd"), heir="d") == Receipt(True, True)
    assert await finish(ledger, "d", children=[entry("e", once="key")], heir="e") == Receipt(True)
    assert await finish(ledger, "b", children=turns("f", "g"), heir="g") == Receipt(True)
    assert await drain(ledger) == [["f", "c"], ["g"]]


async def test_a_key_belongs_to_the_first_to_ask(job):
    ledger = await job.open([entry("a", once="x"), entry("b", once="x")])
    assert await take(ledger) == ["a"]
    assert await ledger.claim("y", "a")
    await finish(ledger, "a", children=[entry("c", once="y"), entry("d", once=ODD), entry("e", once=ODD)])
    assert await take(ledger) == ["d"]
    assert [await ledger.claim(ODD, name) for name in "ded"] == [True, False, True]


async def test_a_turn_waits_for_all_of_the_one_before(job):
    ledger = await job.open(turns("a", "b", "c"))
    assert await take(ledger) == ["a"]
    await finish(ledger, "a", children=turns("a1", "a2", within=["a"]))
    assert await ledger.unfinished() == 4
    assert await drain(ledger, failing=["a1", "b"]) == [["a1"], ["a2"], ["b"], ["c"]]


async def test_order_holds_across_a_dropped_turn(job):
    ledger = await job.open([entry("root", once="key")])
    await take(ledger)
    a, b, c = turns("a", "b", "c")
    await finish(ledger, "root", children=[a, replace(b, once="key"), c])
    assert await drain(ledger) == [["a"], ["c"]]


async def test_blobs_live_while_they_are_needed(job):
    ledger = await job.open([entry("a")])
    await take(ledger)
    blobs = {"x": Blob(b"x"), "y": Blob(b"y", ("x",)), "z": Blob(b"z")}
    await finish(ledger, "a", children=[entry("b", needs=("y",)), entry("c", needs=("x",))], blobs=blobs)
    assert await stored(ledger, "xyz") == ["x", "y"]
    await take(ledger)
    await finish(ledger, "b", children=[entry("d", needs=("y", "y"))], blobs=blobs)
    await take(ledger)
    await finish(ledger, "d")
    assert await stored(ledger, "xyz") == ["x"]
    await finish(ledger, "c", failure=b"")
    assert await stored(ledger, "xyz") == (["x"] if ledger.durable else [])


async def test_an_outcome_with_a_missing_blob_changes_nothing(job):
    ledger = await job.open([entry("a")])
    await take(ledger)
    with pytest.raises(MissingBlob):
        await finish(ledger, "a", items=[b"x"], children=[entry("b", once="key", needs=("gone",))])
    assert await ledger.claim("key", "a")
    assert (await finish(ledger, "a")).committed
    assert (await ledger.unfinished(), await items(ledger)) == (0, [])


async def test_long_chains_and_wide_outcomes(job):
    size = 10_000
    ledger = await job.open(entries(f"seed{n}" for n in range(2500)))
    await take(ledger, 1)
    blobs = {str(n): Blob(b"", (str(n - 1),) if n else ()) for n in range(size)}
    children = [entry("holder", needs=(str(size - 1),)), *entries(f"child{n}" for n in range(size))]
    found = [b"%d" % n for n in range(size)]
    await finish(ledger, "seed0", children=children, blobs=blobs, items=found, heir="holder")
    assert await stored(ledger, "0") == ["0"]
    await finish(ledger, "holder")
    assert await stored(ledger, "0") == []
    assert await take(ledger, 2 * size) == [child.id for child in children[1:]] + [f"seed{n}" for n in range(1, 2500)]
    assert await items(ledger) == (found if ledger.durable else [])


async def test_the_next_run_has_what_was_running_or_failed(durable):
    ledger = await durable.open(entries("abcde"))
    await take(ledger, 4)
    retry = Entry("b", b"later", ("x",))
    await finish(ledger, "a", items=[b"a"], marks=["m"])
    await finish(ledger, "b", failure=b"why", retry=retry, blobs={"x": Blob(b"x")})
    await finish(ledger, "c", failure=b"how")
    assert await ledger.failures() == [b"why", b"how"]
    ledger = await durable.again(seeds=entries("z"))
    assert await ledger.take(9) == [retry, *entries("cde")]
    assert await stored(ledger, "x") == ["x"]
    assert (await ledger.failures(), await items(ledger), await ledger.marks()) == ([], [b"a"], {"m"})


async def test_retried_turns_keep_their_order(durable):
    ledger = await durable.open(turns("a", "b", "c", "d", "e", "f"))
    for name in "abc":
        assert await take(ledger) == [name]
        inner = turns("c1", "c2", "c3", within=["c"]) if name == "c" else []
        await finish(ledger, name, failure=b"" if name == "a" else None, children=inner)
    for name in "c1", "c2", "c3", "d":
        assert await take(ledger) == [name]
        await finish(ledger, name, failure=b"" if name in ("c1", "c3") else None)
    assert await drain(await durable.again(), failing=["a", "f"]) == [["a"], ["c1"], ["c3"], ["e"], ["f"]]
    assert await drain(await durable.again()) == [["a"], ["f"]]


async def test_another_crawl_is_refused_with_what_differs(durable):
    identity = {"script": "one", "argument same": ODD, "argument old": "hunter2"}
    await durable.open(entries("a"), identity)
    with pytest.raises(SetupError) as caught:
        await durable.again(identity={"script": "two", "argument same": ODD, "argument new": "hunter2"})
    assert ": argument new was added, argument old was removed, script has changed." in str(caught.value)
    assert await take(await durable.again(identity=identity)) == ["a"]


async def test_seeding_that_broke_off_is_done_again(durable):
    seeds = entries(map(str, range(2500)))

    def breaking():
        yield from seeds[:1500]
        raise InterruptedError

    with pytest.raises(InterruptedError):
        await durable.open(breaking())
    assert await (await durable.again(seeds=seeds)).take(9999) == seeds


def random_outcome(rng, parent):
    key = f"blob {parent.id}"
    children = []
    serial = rng.random() < 0.4
    for n in range(rng.randrange(5) if parent.id.count(".") < 4 else 0):
        name = f"{parent.id}.{n}"
        children.append(
            entry(
                name,
                needs=tuple(rng.sample([key, *parent.needs], rng.randrange(2))),
                once=str(rng.randrange(20)) if rng.random() < 0.3 else None,
                groups=(*parent.groups, name) if serial else parent.groups,
                after=children[-1].id if serial and children else None,
            )
        )
    blobs = {key: Blob(b"data", tuple(need for need in parent.needs if need != key))}
    if rng.random() < 0.15:
        retry = rng.choice([None, replace(parent, state=b"retry", needs=(key,), after=None)])
        return Outcome(failure=parent.state, retry=retry, blobs=blobs)
    heir = rng.choice(children).id if children and rng.random() < 0.5 else None
    return Outcome([parent.state], children, blobs, [str(rng.randrange(9))], heir)


async def random_crawl(job, seed, restarts):
    rng, log, running, keys = random.Random(seed), [], [], []
    ledger = await job.open(entries("abc"))
    while left := await ledger.unfinished():
        running += await ledger.take(rng.randint(1, 3))
        parent = running.pop(rng.randrange(len(running)))
        outcome = random_outcome(rng, parent)
        receipt = await ledger.finish(parent, outcome)
        running += [child for child in outcome.children if receipt.heir and child.id == outcome.heir]
        keys += outcome.blobs
        log.append((left, parent, receipt, await ledger.claim(str(rng.randrange(40)), parent.id)))
        if restarts:
            log.append(await stored(ledger, keys[-3:]))
            if rng.random() < 0.05 or not await ledger.unfinished():
                ledger, running = await job.again(), []
    if restarts or not ledger.durable:
        assert await stored(ledger, keys) == []
    return log, await ledger.failures(), await ledger.marks(), await items(ledger) if restarts else None


@pytest.mark.parametrize("restarts", [False, True])
@pytest.mark.parametrize("seed", range(5))
async def test_the_ledgers_agree_on_random_crawls(jobs, seed, restarts):
    first, *rest = [
        await random_crawl(job, seed, restarts) for kind, job in jobs.items() if not (restarts and kind == "memory")
    ]
    assert all(other == first for other in rest)
