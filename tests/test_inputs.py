"""The small parsers: URL lists, sealed secrets and file names."""

from hypothesis import given, settings
from hypothesis import strategies as st

from serrano_scrapy.crawl.files import safe_name
from serrano_scrapy.errors import SourceError
from serrano_scrapy.replay.documents import Download
from serrano_scrapy.replay.secrets import SPELLINGS, Secrets
from serrano_scrapy.spiders.urls import read_urls

seeded = settings(derandomize=True, max_examples=100, deadline=None, database=None)


@seeded
@given(st.lists(st.sampled_from(["http://a.example/", "HTTPS://", " ", "\n", "\r\n", "#", '"', "\t", "é", "[", ":"])))
def test_any_url_list_gives_urls_or_names_a_line(pieces):
    try:
        urls = list(read_urls("".join(pieces), "urls.txt"))
    except SourceError as error:
        assert error.line >= 1
    else:
        assert all(url.startswith(("http://", "https://")) and " " not in url for _, url in urls)


@seeded
@given(st.text(max_size=6).map(lambda text: f"Qx7{text}"), st.sampled_from(SPELLINGS), st.binary(max_size=20))
def test_a_sealed_secret_is_gone_and_comes_back(secret, spell, around):
    secrets = Secrets({"pw": secret})
    secrets.typed_as_password(secret)
    data = around + spell(secret).encode() + b"\n"
    assert b"Qx7" not in secrets.seal(data)
    assert Secrets({"pw": secret}).unseal(secrets.seal(data)) == data


@seeded
@given(st.text("./\\:\0 aé%~"))
def test_any_file_name_stays_in_its_folder(name):
    safe = safe_name(Download(name, "text/csv", b""))
    assert not set(safe) & set("/\\:\0 ")
    assert not safe.startswith(".")
