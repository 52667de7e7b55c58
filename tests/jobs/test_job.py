"""A job on its ledger."""

from serrano_scrapy.jobs.job import Job
from serrano_scrapy.jobs.sqlite import SqliteLedger
from serrano_scrapy.state.secrets import Secrets


async def test_a_note_is_encrypted_and_passes_on_what_is_secret(tmp_path):
    first, second = (Secrets({"argument code": "sesame"}) for _ in range(2))
    first.typed_as_password("sesame")
    writer, reader = (Job(SqliteLedger(tmp_path), secrets) for secrets in (first, second))
    await writer.open(first.values, [])
    await writer.note("login", b"cookie\ncrumbs")
    await writer.ledger.close()
    assert b"crumbs" not in (tmp_path / "ledger.sqlite3").read_bytes()
    await reader.open(second.values, [])
    assert [await reader.noted(name) for name in ("login", "other")] == [b"cookie\ncrumbs", None]
    await reader.ledger.close()
    assert second.hide("sesame") == "***"
