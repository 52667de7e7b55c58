"""Lists of URLs, as people save them."""

import gzip

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from serrano_scrapy.errors import SourceError
from tests.lists.support import sitemap, urls, workbook

A, B, PHOTO = "http://a.example/1", "http://b.example/2,3", "http://c.example/p.png"
LISTS = {
    "comments.txt": f'URL\r\n# shops\r\n{A}  # first\r\n\r\n"{B}"\r\n{A}'.encode("utf-8-sig"),
    "tabs.txt": f"name\turl\r\nAda\t{A}\r\nBo\t{B}\r\n".encode("utf-16"),
    "one column.csv": f"url\n{A}\n{B}",
    "no headings.CSV": f'{A},Ada\n\n"{B}",Bo',
    "declared.csv": f"sep=;\nMy shops\nname;url\nAda;{A};\r\n;;\nBo;{B};",
    "rows without a URL.csv": f'name,url,price\nAda,{A},1\nCy,,2\nBo,"{B}",3\nTotal,,6',
    "decimal commas.csv": f"{A};1,5\n{B};2,5",
    "more commas than semicolons.csv": f"url;price\n{A};Ada, 1,5\n{B};2,5",
    "a URL in the title.csv": f"Taken from http://c.example/\nname;page\nAda;{A}\nBo;{B}",
    "order numbers.csv": f'#,url\n#1001,{A}\n# Cy,http://c.example/\n#1002,"{B}"',
    "an empty first cell.csv": f"URL;photo\n;{PHOTO}\n{A};{PHOTO}\n{B};",
    "book.xlsx": workbook(["Shops"], [], [None, "Name", "Site"], [None, "Ada", A], [None, 7, B], notes="Read me"),
    "items.jsonl": f'{{"n": 1, "page": "{A}"}}\n\n{{"page": "{B}"}}\n{{"page": null}}',
    "array.json": f'[\n"{A}",\n"{B}"\n]',
    "sitemap.xml": sitemap(A, B),
    "sitemap.gz": gzip.compress(sitemap(A, B).encode()),
}


@pytest.mark.parametrize("name", LISTS)
def test_every_kind_gives_the_same(name):
    assert urls(name, LISTS[name]) == [A, B]


@pytest.mark.parametrize("column", ["Product page", "product_PAGE", "2"])
def test_a_column_is_named_by_its_heading_or_number(column):
    assert urls("a.csv", f"photo;Product page\n{PHOTO};{A}\n{PHOTO};{B}", column) == [A, B]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", f"page,photo\n,{PHOTO}\n{A},{PHOTO}", "a.csv: the columns 'photo' and 'page' hold URLs"),
        ("a.csv", f"url,photo\nwww.a.example,{PHOTO}", "a.csv:2: 'www.a.example' is not one URL"),
        ("a.csv", f"name,url\nAda,{A}\nBo,,{A}", "a.csv:3: this row has more cells"),
        ("a.csv", f'name,url\nAda,{A}\n"Bo,{A}\nCy,{A}', "a.csv:3: this row's quotes"),
        ("a.txt", f"{A}\n{A} {B}", "a.txt:2: .* is not one URL"),
        ("a.txt", f"{A}\n{A}é".encode("cp1252"), "a.txt:2: this is not UTF-8"),
        ("a.jsonl", f'"{A}"\n{{url}}', "a.jsonl:2: this is neither"),
        ("a.xml", sitemap(A)[:-5], "a.xml:2: this is not a sitemap"),
        ("a.xml.gz", gzip.compress(sitemap(A).encode())[:-20], "cannot be read"),
        ("a.xlsx", A, "not an .xlsx workbook"),
    ],
)
def test_a_url_is_never_guessed_or_passed_over(name, content, message):
    with pytest.raises(SourceError, match=message):
        urls(name, content)


@settings(derandomize=True, max_examples=200, deadline=None, database=None)
@given(
    st.sampled_from(["a.txt", "a.csv", "a.jsonl", "a.xml"]),
    st.lists(st.sampled_from([A, "HTTPS://", "url", " ", "\n", "\r", "#", '"', "\t", "é", "[", ",", ";", "sep="])),
)
def test_any_text_gives_urls_or_names_the_file(name, pieces):
    try:
        found = urls(name, "".join(pieces))
    except SourceError as error:
        assert error.file == name
    else:
        assert all(url.startswith(("http://", "https://")) and " " not in url for url in found)
