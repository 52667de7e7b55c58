"""A CSV exporter that has a column for every field, whichever item brings it."""

import codecs
import csv
import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from io import TextIOWrapper
from itertools import islice
from tempfile import TemporaryFile
from typing import IO, Any, Self

from scrapy.crawler import Crawler
from scrapy.exporters import BaseItemExporter

from serrano_scrapy.feeds.cells import cell, defuse, flatten
from serrano_scrapy.feeds.files import Replacement, local_path


class CsvExporter(BaseItemExporter):
    """Rows stream to a local file, which is rewritten at the end if its header has become too short.

    Other targets cannot be rewritten, so their rows wait in a temporary file unless the columns are fixed.
    """

    @classmethod
    def from_crawler(cls, crawler: Crawler, file: IO[bytes], **options: Any) -> Self:
        return cls(file, tempdir=crawler.settings["FEED_TEMPDIR"], **options)

    def __init__(
        self,
        file: IO[bytes],
        columns: Iterable[str] = (),
        tempdir: str | None = None,
        include_headers_line: bool = True,
        join_multivalued: str | None = None,
        errors: str | None = None,
        **options: Any,
    ) -> None:
        chosen = options.pop("fields_to_export", None) or {}
        super().__init__(dont_fail=True, **options)
        self._dialect = self._kwargs
        self._encoding, self._errors = self.encoding or "utf-8", errors or "backslashreplace"
        self._headed, self._joiner = include_headers_line, join_multivalued
        self._chosen = dict(chosen) if isinstance(chosen, Mapping) else {name: name for name in chosen}
        self._declared = list(self._chosen.values() or columns)
        self._file, self._path, self._tempdir = file, local_path(file), tempdir
        self._header: list[str] = []
        self._places: dict[str, int] = {}
        self._untaken: dict[str, int] = {}  # the places of an existing header that no field has asked for yet
        self._width: int | None = None  # of the header in the file, once there is one
        self._earlier_rows = 0

    def start_exporting(self) -> None:
        spooled = self._path is None and not self._chosen
        self._sink = TemporaryFile(dir=self._tempdir) if spooled else self._file  # noqa: SIM115
        self._text = self._wrap(self._sink, self._errors)
        self._writer = csv.writer(self._text, **self._dialect)
        if self._path and self._path.stat().st_size:
            with self._path.open("rb") as earlier:
                self._continue(earlier)
        for name in self._declared:
            self._place(name)

    def export_item(self, item: Any) -> None:
        values = flatten(self.get_serialized_fields(item), self._chosen)
        if self._chosen:
            values = {title: values.get(name) for name, title in self._chosen.items()}
        if not values.keys() <= self._places.keys():
            for name in values:
                self._place(name)
        self._write_header()
        row = [""] * len(self._header)
        for name, value in values.items():
            if self._joiner is not None and isinstance(value, list) and all(isinstance(v, str) for v in value):
                value = self._joiner.join(value)
            row[self._places[name]] = cell(value)
        self._writer.writerow(row)

    def finish_exporting(self) -> None:
        if self._header:
            self._write_header()
        self._text.detach()
        if self._sink is not self._file:
            with self._sink:
                self._sink.seek(0)
                self._copy(self._sink, self._file)
        elif self._path and len(self._header) > (self._width or 0):
            with Replacement(self._file, self._path) as new, self._path.open("rb") as old:
                self._copy(old, new.file, new)

    def _place(self, name: str) -> None:
        if name not in self._places:
            title = defuse(name).encode(self._encoding, self._errors).decode(self._encoding, "surrogateescape")
            self._places[name] = self._untaken.pop(title, len(self._header))
            if self._places[name] == len(self._header):
                self._header.append(title)

    def _write_header(self) -> None:
        if self._width is None:
            self._width = len(self._header)
            if self._headed:
                self._writer.writerow(self._header)

    def _continue(self, earlier: IO[bytes]) -> None:
        """Takes over the columns of the file that is appended to."""
        widest = 0
        with self._read(earlier) as (rows, _):
            for row in rows:
                if self._headed and not self._earlier_rows:
                    self._header = row
                self._earlier_rows += 1
                widest = max(widest, len(row))
        self._width = len(self._header) if self._headed else widest
        self._untaken = {defuse(title): place for place, title in reversed(list(enumerate(self._header)))}
        if self._headed:
            self._header += [""] * (widest - self._width)  # a killed crawl leaves its late columns without names
        earlier.seek(max(earlier.seek(0, os.SEEK_END) - 4, 0))
        if not earlier.read().rstrip(b"\0").endswith((b"\n", b"\r")):  # UTF-16 pads with zeros
            self._text.write(self._writer.dialect.lineterminator)

    def _copy(self, source: IO[bytes], target: IO[bytes], replacement: Replacement | None = None) -> None:
        """Copies the table with the whole header, and with every row as wide as that."""
        with self._read(source) as (rows, has_bom):
            text = self._wrap(target, "surrogateescape", "utf-8-sig" if has_bom else None)
            writer = csv.writer(text, **self._dialect)
            table = (
                self._header if self._headed and not number else row + [""] * (len(self._header) - len(row))
                for number, row in enumerate(rows)
            )
            writer.writerows(islice(table, self._earlier_rows))
            if replacement:
                replacement.end_of_earlier_content()
            writer.writerows(table)
            text.detach()

    def _wrap(self, file: Any, errors: str, encoding: str | None = None) -> TextIOWrapper:
        return TextIOWrapper(file, encoding or self._encoding, errors, newline="", write_through=True)

    @contextmanager
    def _read(self, file: IO[bytes]) -> Iterator[tuple[Iterator[list[str]], bool]]:
        has_bom = file.read(3) == codecs.BOM_UTF8
        file.seek(0)
        text = self._wrap(file, "surrogateescape", "utf-8-sig" if has_bom else None)
        limit = csv.field_size_limit(2**31 - 1)
        try:
            yield csv.reader(text, **self._dialect), has_bom
        finally:
            csv.field_size_limit(limit)
            text.detach()
