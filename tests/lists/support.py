import io

from openpyxl import Workbook

from serrano_scrapy.project.lists.columns import FileRows
from serrano_scrapy.project.lists.pages import UrlList


def reader(content):
    return io.BufferedReader(io.BytesIO(content.encode() if isinstance(content, str) else content))


def urls(name, content, column=None):
    found = UrlList(name, column)
    found.add(reader(content), name)
    return [url for _, url in found]


def rows(name, content, *columns, main_column=None):
    found = FileRows(reader(content), name, columns, main_column)
    return list(found.part(range(len(found))))


def workbook(*lines, formats=None, notes=None):
    book, file = Workbook(), io.BytesIO()
    for line in lines:
        book.active.append(line)
    for cell, number_format in (formats or {}).items():
        book.active[cell].number_format = number_format
    if notes:
        book.create_sheet("Notes", 0).append([notes])
    book.save(file)
    return file.getvalue()


def sitemap(*locations, kind="url"):
    root = "urlset" if kind == "url" else "sitemapindex"
    picture = "<i:image><i:loc>http://pictures.example/</i:loc></i:image>"
    entries = "".join(f"<{kind}>{picture}<loc> {each} </loc></{kind}>" for each in locations)
    return f"\n<?xml version='1.0'?><{root} xmlns='urn:map' xmlns:i='urn:pictures'>{entries}</{root}>"
