"""The names of downloaded files."""

from hypothesis import given, settings
from hypothesis import strategies as st

from serrano_scrapy.crawl.files import safe_name
from serrano_scrapy.web.documents import Download

seeded = settings(derandomize=True, max_examples=100, deadline=None, database=None)


@seeded
@given(st.text("./\\:\0 aé%~"))
def test_any_file_name_stays_in_its_folder(name):
    safe = safe_name(Download(name, "text/csv", b""))
    assert not set(safe) & set("/\\:\0 ")
    assert not safe.startswith(".")
