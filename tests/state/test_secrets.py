"""Telling secrets, hiding them from people, and locking what is stored."""

import html
import json
from base64 import b64encode
from urllib.parse import quote, quote_plus

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from serrano_scrapy.jobs.format1 import Format1Vault
from serrano_scrapy.jobs.identity import fingerprint, vault_for
from serrano_scrapy.state.secrets import Secrets
from serrano_scrapy.state.vault import Unreadable

ENCODERS = str, quote, quote_plus, html.escape, json.dumps, lambda text: quote(quote(text, ""), "")
seeded = settings(derandomize=True, max_examples=60, deadline=None, database=None)


def typed(password):
    secrets = Secrets({"word": password})
    secrets.typed_as_password(password)
    return secrets


@seeded
@given(st.text(max_size=6), st.sampled_from([*ENCODERS, lambda text: json.dumps(json.dumps(text))]))
def test_a_secret_is_hidden_in_any_spelling(rest, encode):
    hidden = typed(f"Qx7abc{rest}").hide(f"before {encode(f'Qx7abc{rest}')} after")
    assert "Qx7" not in hidden
    assert hidden.startswith("before ")


@pytest.mark.parametrize("user", ["", "a:", "an:", "ann:"])
def test_a_secret_is_hidden_inside_base64(user):
    hidden = typed("open sesame").hide(b64encode(f"{user}open sesame".encode()).decode())
    assert len(hidden.replace("***", "").rstrip("=")) <= len(user) * 2 + 1


@pytest.mark.parametrize(
    ("name", "value", "shown"),
    [
        *((name, "sesame", "***") for name in ("password", "DB_PASS", "pw2", "apiKey", "userPwd", "access-token")),
        *((name, "sesame", "sesame") for name in ("author", "passenger", "compass", "keyword", "spin")),
        ("accept_cookies", "true", "true"),
        ("max_tokens", "50", "50"),
        ("pin", "123", "***"),
        ("start", "http://ann:s%40same@shop.example/", "http://ann:***@shop.example/"),
    ],
)
def test_an_argument_is_judged_by_its_name(name, value, shown):
    secrets = Secrets()
    secrets.add_argument(name, value)
    assert secrets.hide(value) == shown


def test_a_typed_password_needs_no_name():
    secrets = Secrets()
    secrets.typed_as_password("from a file")
    assert secrets.hide("?p=from+a+file") == "?p=***"


def test_it_takes_the_same_job_and_values_to_read_or_name_anything():
    identity = {"argument password": "one"}
    stored = fingerprint(identity)
    vault, again = (vault_for(stored, identity, Secrets()) for _ in range(2))
    assert [again.unlock(vault.lock(data)) for data in (b"", b"text")] == [b"", b"text"]
    assert again.name(b"text") == vault.name(b"text")
    for job, values in (stored, {"argument password": "two"}), (fingerprint(identity), identity):
        other = vault_for(job, values, Secrets())
        assert other.name(b"text") != vault.name(b"text")
        with pytest.raises(Unreadable):
            other.unlock(vault.lock(b"text"))


def test_text_that_only_looks_like_a_seal_of_format_1_stays():
    vault = Format1Vault([], b"salt", Secrets({"a": "value"}))
    for text in b"~sealed.61.0.0123456789abcdef~", b"~sealed.6.0.0123456789abcdef~", b"~sealed.ff.0.0123456789abcdef~":
        assert vault.unlock(text) == text
