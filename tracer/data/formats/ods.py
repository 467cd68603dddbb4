"""OpenDocument spreadsheets. calamine reads their values, but not which cells are merged, hidden or errors."""

import io
import zipfile
from collections.abc import Iterator
from itertools import product
from xml.etree import ElementTree

from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from tracer.data.formats.header import Row
from tracer.data.formats.sheets import Book, Sheet, cell_value, opening, table_of
from tracer.data.raw import RawTable, ReadOptions, check_shape

_VALUE_TYPE = "{urn:org:documentfoundation:names:experimental:calc:xmlns:calcext:1.0}value-type"
_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"


def read(source: str, content: bytes, options: ReadOptions) -> RawTable:
    with opening(source, content), zipfile.ZipFile(io.BytesIO(content)) as archive:
        return table_of(_Book(source, content, archive), options)


class _Book(Book):
    def __init__(self, source: str, content: bytes, archive: zipfile.ZipFile) -> None:
        self.source = source
        self._archive = archive
        self._book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        sheets = [sheet for sheet in self._book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
        self.titles = [sheet.name for sheet in sheets]
        self.visible = [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]

    def sheet(self, title: str) -> Sheet:
        page = self._book.get_sheet_by_name(title, load_merged_cells=False)
        check_shape(self.source, page.height, page.width)
        values = page.to_python(skip_empty_area=False)
        merged = []
        hidden: set[int] = set()
        errors: dict[tuple[int, int], str] = {}  # by row and column
        top = 0
        for row in self._row_elements(title):
            bottom = min(top + _count(row, "rows-repeated"), len(values))
            left = 0
            for cell in row:
                columns = range(left, left + _count(cell, "columns-repeated"))
                if (height := _count(cell, "rows-spanned")) > 1:
                    merged.append((left, range(top, top + height)))
                if cell.get(_VALUE_TYPE) == "error":
                    errors |= dict.fromkeys(product(range(top, bottom), columns), "".join(cell.itertext()))
                left = columns.stop
            if row.get(f"{_TABLE}visibility") in ("collapse", "filter"):
                hidden.update(range(top + 1, bottom + 1))
            top = bottom
        rows: list[Row] = [
            [errors.get((line, column), cell_value(cell)) for column, cell in enumerate(row)]
            for line, row in enumerate(values)
        ]
        return Sheet(title, rows, merged, frozenset(hidden))

    def _row_elements(self, title: str) -> Iterator[ElementTree.Element]:
        name = None
        for event, element in ElementTree.iterparse(io.BytesIO(self._archive.read("content.xml")), ("start", "end")):
            if event == "start" and element.tag == f"{_TABLE}table":
                name = element.get(f"{_TABLE}name")
            elif event == "end" and element.tag == f"{_TABLE}table-row":
                if name == title:
                    yield element
                element.clear()


def _count(element: ElementTree.Element, what: str) -> int:
    return int(element.get(f"{_TABLE}number-{what}", 1))
