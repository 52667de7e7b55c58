import sys

import pytest
from scrapy.settings import Settings

from serrano_scrapy.errors import SetupError
from serrano_scrapy.jobs.choice import ledger_for

# Never connected to: choosing a ledger does not open it.
REDIS = {"BODED_REDIS_URL": "redis://:hunter2@127.0.0.1", "BODED_JOB": "job"}


@pytest.mark.parametrize(
    ("settings", "durable", "shared"), [({}, False, False), ({"JOBDIR": "job"}, True, False), (REDIS, True, True)]
)
def test_settings_choose_the_ledger(settings, durable, shared):
    ledger = ledger_for(Settings(settings))
    assert (ledger.durable, ledger.shared) == (durable, shared)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"BODED_JOB": "job"}, "but BODED_REDIS_URL"),
        (REDIS | {"BODED_JOB": ""}, "but BODED_JOB"),
        (REDIS | {"JOBDIR": "job"}, "one place"),
        *[(REDIS | {"BODED_LEASE": lease}, f"BODED_LEASE is '{lease}'.* 1 to 86400") for lease in ("0", "x", "nan")],
        *[
            (REDIS | {"BODED_REDIS_URL": url}, "BODED_REDIS_URL is not valid")
            for url in (
                "hunter2",
                "redis://:hunter2/x@127.0.0.1",
                "redis://hunter2#@127.0.0.1",
                "redis://127.0.0.1?x=1",
            )
        ],
    ],
)
def test_bad_settings_are_named(settings, message):
    with pytest.raises(SetupError, match=message) as caught:
        ledger_for(Settings(settings))
    assert "hunter2" not in str(caught.value)


def test_the_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "redis", None)
    with pytest.raises(SetupError, match=r"redis extra"):
        ledger_for(Settings(REDIS))
