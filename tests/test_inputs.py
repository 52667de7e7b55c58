"""The small parsers: URL lists and file names."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from serrano_scrapy.crawl.files import safe_name
from serrano_scrapy.errors import SourceError
from serrano_scrapy.project.urls import read_urls
from serrano_scrapy.web.documents import Download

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
@given(st.text("./\\:\0 aé%~"))
def test_any_file_name_stays_in_its_folder(name):
    safe = safe_name(Download(name, "text/csv", b""))
    assert not set(safe) & set("/\\:\0 ")
    assert not safe.startswith(".")


@pytest.mark.parametrize(
    "text",
    [
        'http://a.example/1,Ada\n\n"http://a.example/2,3",Bo',
        "sep=;\nMy shops\nname;url\nAda;http://a.example/1;\r\n;;\nBo;http://a.example/2,3;",
    ],
)
def test_a_table_gives_its_column_of_urls(text):
    assert [url for _, url in read_urls(text, "shops.CSV")] == ["http://a.example/1", "http://a.example/2,3"]
