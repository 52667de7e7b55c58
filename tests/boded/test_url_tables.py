import pytest

from serrano_scrapy.errors import SourceError
from serrano_scrapy.project.urls import read_urls

A, B = "http://a.example/1", "http://b.example/2"
TABLES = {
    "rows without a URL": f"name,url,price\nAda,{A},1\nCy,,2\nBo,{B},3\nTotal,,6",
    "decimal commas": f"{A};1,5\n{B};2,5",
    "more commas than semicolons": f"url;price\n{A};Ada, 1,5\n{B};2,5",
    "a URL in the title": f"Taken from http://c.example/\nname;url\nAda;{A}\nBo;{B}",
    "order numbers": f"#,url\n#1001,{A}\n# Cy,http://c.example/\n#1002,{B}",
}


@pytest.mark.parametrize("name", TABLES)
def test_tables(name):
    assert [url for _, url in read_urls(TABLES[name], "shops.csv")] == [A, B]


@pytest.mark.parametrize(
    ("text", "line"), [(f"name,url\nAda,www.a.example\nBo,{B}", 2), (f"name,url\nAda,{A}\nBo,,{B}", 3)]
)
def test_a_url_is_never_passed_over(text, line):
    with pytest.raises(SourceError, match="is not one URL") as raised:
        list(read_urls(text, "shops.csv"))
    assert raised.value.line == line
