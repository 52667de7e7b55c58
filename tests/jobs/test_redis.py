"""What only a shared job does: several workers, deaths and restarts."""

import asyncio

import pytest

from serrano_scrapy.errors import SetupError
from serrano_scrapy.jobs.ledger import Blob, Outcome, Receipt
from serrano_scrapy.jobs.records import MissingBlob
from tests.jobs.support import drain, entries, entry, eventually_take, finish, items, kill, take
from tests.redis_server import RedisServer

SHORT = 0.2


async def test_workers_that_start_together_seed_once(shared):
    seeds = entries(map(str, range(3500)))
    workers = await asyncio.gather(*(shared.open(seeds, {"script": "s"}) for _ in range(3)))
    assert [each for worker in workers for each in await worker.take(1500)] == seeds


async def test_a_dead_workers_branch_is_reclaimed_with_its_heir(shared):
    first, second = await shared.open(entries("a")), await shared.open(lease=SHORT)
    await take(first)
    await finish(first, "a", children=entries("b"), heir="b")
    await kill(first)
    assert await eventually_take(second) == ["b"]


async def test_leases_are_renewed(shared):
    first, second = await shared.open(entries("a"), lease=SHORT), await shared.open()
    await take(first)
    stream = f"boded:{{{shared.name}}}:running"
    [pending] = shared.server.client.xpending_range(stream, "workers", "-", "+", 1)
    shared.server.client.xclaim(stream, "workers", pending["consumer"], 0, [pending["message_id"]], idle=99_000)
    while shared.server.client.xpending_range(stream, "workers", "-", "+", 1, idle=60_000):
        await asyncio.sleep(0.01)
    assert await take(second) == []


@pytest.mark.parametrize("order", [1, -1])
async def test_only_one_of_two_holders_commits(shared, order):
    slow, quick = await shared.open(entries("a")), await shared.open(lease=0.05)
    await take(slow)
    await eventually_take(quick)
    receipts = [await finish(worker, "a", items=[b"a"]) for worker in (slow, quick)[::order]]
    assert receipts == [Receipt(True), Receipt(False)]
    assert await items(slow) == [b"a"]


async def test_a_call_whose_reply_was_lost_is_repeated_safely(shared):
    losing = False

    async def relay(client_reader, client_writer):
        async def pump(reader, writer, lossy):
            nonlocal losing
            while data := await reader.read(65536):
                if lossy and losing:
                    losing = False
                    break
                writer.write(data)
            writer.close()

        reader, writer = await asyncio.open_connection("127.0.0.1", shared.server.port)
        await asyncio.gather(pump(client_reader, writer, False), pump(reader, client_writer, True))

    async with await asyncio.start_server(relay, "127.0.0.1", 0) as proxy:
        ledger = await shared.open(entries("ab"), url=f"redis://127.0.0.1:{proxy.sockets[0].getsockname()[1]}")
        ledger._renewing.cancel()
        losing = True
        assert await take(ledger, 1) == ["a"]
        losing = True
        assert await finish(ledger, "a", items=[b"a"], children=entries("cd"), heir="c") == Receipt(True, True)
        assert not losing
        assert (await finish(ledger, "c")).committed
        assert (await take(ledger), await items(ledger)) == (["d", "b"], [b"a"])
        await ledger.close()


async def test_a_late_joiner_leaves_failed_branches_alone(shared):
    first = await shared.open(entries("ab"))
    await take(first, 1)
    await finish(first, "a", failure=b"why")
    late = await shared.open()
    assert (await take(late), await late.failures()) == (["b"], [b"why"])


async def test_a_run_after_all_were_killed_retries(shared):
    first = await shared.open(entries("ab"), lease=SHORT)
    await take(first)
    await finish(first, "a", failure=b"why")
    await kill(first)
    assert await take(await shared.open()) == ["a", "b"]


async def test_one_worker_of_each_run_wins_the_export(shared):
    winner, loser, slow = [await shared.open(entries("a")) for _ in range(3)]
    await drain(loser)
    assert [await worker.wins_export() for worker in (winner, loser, winner)] == [True, None, True]
    late = await shared.open()
    await winner.note_exported()
    await winner.close()
    assert [await worker.wins_export() for worker in (late, loser)] == [False, False]
    again = await shared.open()
    assert [await worker.wins_export() for worker in (slow, again)] == [False, True]


async def test_a_worker_stands_in_for_a_winner_that_gives_up_or_dies(shared):
    first, second, third = [await shared.open(lease=lease) for lease in (60, SHORT, 60)]
    assert await first.wins_export()
    await first.close()
    assert await second.wins_export()
    await kill(second)
    while (wins := await third.wins_export()) is None:
        await asyncio.sleep(0.01)
    assert wins


async def test_the_next_run_stands_in_for_a_dead_winner(shared):
    winner = await shared.open(lease=SHORT)
    assert await winner.wins_export()
    await kill(winner)
    assert await (await shared.open()).wins_export()


async def test_calls_wait_for_a_restart(fragile):
    ledger = await fragile.open(entries("a"))
    await take(ledger)
    fragile.server.client.save()
    fragile.server.kill()
    finishing = asyncio.create_task(finish(ledger, "a", items=[b"a"]))
    await asyncio.to_thread(fragile.server.start)
    assert (await finishing).committed
    assert await items(ledger) == [b"a"]


async def test_older_data_makes_branches_run_again(fragile):
    ledger = await fragile.open(entries("a"), lease=SHORT)
    [seed] = await ledger.take(1)
    fragile.server.client.save()
    outcome = Outcome([b"a"], [entry("b", needs=("x",))], {"x": Blob(b"x")}, heir="b")
    await ledger.finish(seed, outcome)
    fragile.server.restart()
    with pytest.raises(MissingBlob):
        await ledger.blob("x")
    assert not await ledger.claim("key", "b")
    assert await eventually_take(ledger) == ["a"]
    assert await ledger.finish(seed, outcome) == Receipt(True, heir=False)
    assert await take(ledger) == []  # the void copy of b still runs
    assert await finish(ledger, "b", failure=b"no blob") == Receipt(False)
    assert await take(ledger) == ["b"]
    assert await ledger.claim("key", "b")
    await finish(ledger, "b", items=[b"b"])
    assert (await ledger.unfinished(), await items(ledger), await ledger.failures()) == (0, [b"a", b"b"], [])


async def test_a_forgotten_claim_is_not_granted_twice(fragile):
    ledger = await fragile.open(entries("ab"))
    await take(ledger)
    fragile.server.client.save()
    assert await ledger.claim("key", "a")
    fragile.server.restart()
    assert await ledger.claim("key", "b")
    assert [(await finish(ledger, name)).committed for name in "ab"] == [False, True]
    assert await take(ledger) == ["a"]


@pytest.mark.parametrize("won", [False, True])
async def test_older_data_at_the_end_gives_no_short_feed(fragile, won):
    ledger = await fragile.open(entries("a"))
    fragile.server.client.save()
    await drain(ledger)
    assert not won or await ledger.wins_export()
    fragile.server.restart()
    with pytest.raises(SetupError, match="has lost data"):
        await (items(ledger) if won else ledger.wins_export())


async def test_an_empty_server_is_no_finished_job(fragile):
    ledger = await fragile.open(entries("a"))
    fragile.server.restart()
    with pytest.raises(SetupError, match="has lost data"):
        await ledger.unfinished()
    await fragile.open(entries("a"))
    with pytest.raises(SetupError, match="has lost data"):
        await ledger.take(1)


async def test_a_server_that_stays_away_is_named_without_the_password(fragile, caplog):
    ledger = await fragile.open(patience=0.1)
    fragile.server.kill()
    for attempt in ledger.take(1), fragile.open(url=fragile.server.url.replace("//", "//:hunter2@"), patience=0.1):
        with pytest.raises(SetupError, match=f"cannot reach Redis at 127.0.0.1:{fragile.server.port}") as caught:
            await attempt
        assert "hunter2" not in str(caught.value) + caplog.text


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--requirepass", "other"], "refused"),
        (["--requirepass", "hunter2", "--maxmemory", "1gb", "--maxmemory-policy", "allkeys-lru"], "noeviction"),
    ],
)
async def test_an_unfit_server_is_refused(shared, tmp_path, options, message):
    with RedisServer(tmp_path, *options) as server, pytest.raises(SetupError, match=message) as caught:
        await shared.open(url=server.url.replace("//", "//:hunter2@"))
    assert "hunter2" not in str(caught.value)


async def test_another_format_is_refused(shared):
    await shared.open()
    shared.server.client.hset(f"boded:{{{shared.name}}}:job", "format", 3)
    with pytest.raises(SetupError, match="has format 3"):
        await shared.open()
