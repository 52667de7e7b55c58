import io
from datetime import date

import pytest
from scrapy import Field, Item
from scrapy.exporters import JsonItemExporter, JsonLinesItemExporter

from serrano_scrapy.feeds.json import JsonExporter, JsonLinesExporter


class Priced(Item):
    price = Field(serializer=lambda price: f"${price}")


ITEMS = [
    {"name": "Žižkov", "price": 1.5, "count": 2, "sold": True, "note": None},
    {"name": [Priced(price=1)], "day": date(2020, 1, 2)},
    Priced(price=3),
    {},
]


def written(exporter_class, options):
    exporter = exporter_class(file := io.BytesIO(), **options)
    exporter.start_exporting()
    for item in ITEMS:
        exporter.export_item(item)
    exporter.finish_exporting()
    return file.getvalue()


@pytest.mark.parametrize(
    ("ours", "scrapys"), [(JsonExporter, JsonItemExporter), (JsonLinesExporter, JsonLinesItemExporter)]
)
@pytest.mark.parametrize(
    "options",
    [{}, {"encoding": "utf-8", "indent": 2}, {"fields_to_export": {"price": "P"}}, {"export_empty_fields": True}],
)
def test_the_output_is_scrapy_s(ours, scrapys, options):
    assert written(ours, options) == written(scrapys, options)
