"""OpenDocument spreadsheets. calamine reads their values, but not which cells are merged or hidden."""

import io
import zipfile
from dataclasses import replace
from xml.etree import ElementTree

from tracer.data.raw import RawTable
from tracer.data.reading import ReadOptions
from tracer.data.sheets import Sheet, opening, table_of
from tracer.data.xls import CalamineBook

_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"


def read(source: str, content: bytes, options: ReadOptions) -> RawTable:
    with opening(source, content), zipfile.ZipFile(io.BytesIO(content)) as archive:
        return table_of(_Book(source, content, archive), options)


class _Book(CalamineBook):
    def __init__(self, source: str, content: bytes, archive: zipfile.ZipFile) -> None:
        super().__init__(source, content)
        self._archive = archive

    def sheet(self, title: str) -> Sheet:
        sheet, merged, hidden, top = super().sheet(title), [], set[int](), 0
        for _, element in ElementTree.iterparse(io.BytesIO(self._archive.read("content.xml"))):
            if element.tag == f"{_TABLE}table-row":
                column, bottom = 0, min(top + _count(element, "rows-repeated"), len(sheet.rows))
                for cell in element:
                    if (rows := _count(cell, "rows-spanned")) > 1:
                        merged.append((column, range(top, top + rows)))
                    column += _count(cell, "columns-repeated")
                if element.get(f"{_TABLE}visibility") in ("collapse", "filter"):
                    hidden.update(range(top + 1, bottom + 1))
                top = bottom
                element.clear()
            elif element.tag == f"{_TABLE}table":
                if element.get(f"{_TABLE}name") == title:
                    break
                merged, hidden, top = [], set(), 0
        return replace(sheet, merged=merged, hidden_lines=frozenset(hidden))


def _count(element: ElementTree.Element, what: str) -> int:
    return int(element.get(f"{_TABLE}number-{what}", 1))
