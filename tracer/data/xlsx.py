"""Excel workbooks: anyone's sheet, or the data in one that we wrote."""

import io
import re
import warnings
from collections import defaultdict
from collections.abc import Container
from itertools import accumulate, takewhile
from typing import Any
from xml.etree import ElementTree

import numpy as np
import openpyxl
from openpyxl.utils import range_boundaries

from tracer.data import saved
from tracer.data.header import Row
from tracer.data.limits import check_shape
from tracer.data.raw import RawTable, clean_name, column_letters, is_empty
from tracer.data.reading import ReadOptions
from tracer.data.sheets import Book, Sheet, cell_value, opening, table_of
from tracer.errors import TracerError

# openpyxl leaves these escapes in. It has already undone _x005F_, so that any others were typed.
_CONTROL_CHARACTER = re.compile("_x(00[01][0-9A-F])_")
_TRUTH_FORMAT = '"TRUE";"TRUE";"FALSE"'  # LibreOffice may save a truth value as a number in this format


def read(source: str, content: bytes, options: ReadOptions) -> RawTable:
    with opening(source, content), warnings.catch_warnings():
        warnings.simplefilter("ignore")  # about styles and extensions that we do not read
        book = _Book(source, content)
        return book.own_data() if book.is_ours(options.sheet) and not options.range else table_of(book, options)


class _Book(Book):
    def __init__(self, source: str, content: bytes) -> None:
        self.source, self._content = source, content
        self._book = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True)
        self.titles = [page.title for page in self._book.worksheets]
        self.visible = [page.title for page in self._book.worksheets if page.sheet_state == "visible"]
        self._valueless: dict[str, set[tuple[int, int]]] = defaultdict(set)

    def is_ours(self, sheet: str | None) -> bool:
        marks = [
            name for name in (saved.AREAS[saved.DATA], saved.DATA, saved.SHORTENED) if name in self._book.defined_names
        ]
        return bool(marks) and (sheet is None or sheet.casefold() == self._range(marks[0])[0].casefold())

    def sheet(self, title: str) -> Sheet:
        rows, merged, hidden = self._rows(title), [], set()
        page: Any = self._book[title]
        with page._get_source() as xml:  # in its quick mode, openpyxl reports neither of these
            for _, element in ElementTree.iterparse(xml):
                if element.tag.endswith("}row"):
                    if element.get("hidden") in ("1", "true"):
                        hidden.add(int(element.get("r", 0)))
                    element.clear()
                elif element.tag.endswith("}mergeCell"):
                    left, top, _, bottom = (end or 1 for end in range_boundaries(element.attrib["ref"]))
                    merged.append((left - 1, range(top - 1, bottom)))
        return Sheet(title, rows, merged, frozenset(hidden))

    def own_data(self) -> RawTable:
        if saved.DATA not in self._book.defined_names:
            raise TracerError(f"{self.source} does not hold all of its data's rows. Trace the original file instead.")
        has_areas = saved.AREAS[saved.DATA] in self._book.defined_names
        title, (left, top, right, _) = self._range(saved.AREAS[saved.DATA] if has_areas else saved.DATA)
        sheet = self._rows(title)

        def row_at(line: int) -> Row:
            return (*sheet[line - 1], *[None] * right)[left - 1 : right]

        def is_filled(line: int) -> bool:
            return not all(map(is_empty, row_at(line)[1:]))

        lines: list[int] = []
        tables = [name for name in (saved.DATA, saved.HELD_OUT) if name in self._book.defined_names]
        for name in tables:
            _, first, _, last = self._range(saved.AREAS[name] if has_areas else name)[1]
            lines += range(first + 2, min(last, len(sheet)) + 1)
            if not has_areas:  # rows typed directly under the table count
                lines += takewhile(is_filled, range(last + 1, len(sheet) + 1))
        self.check_values(title, set(lines), range(left - 1, right))
        lines = list(filter(is_filled, lines))
        if len(tables) > 1 or not has_areas:  # held-out rows go back to their places
            lines.sort(key=lambda line: number if isinstance(number := row_at(line)[0], int | float) else np.inf)

        groups: list[object] = list(accumulate(row_at(top)[1:], lambda last, group: group or last))
        names = [clean_name(name) for name in row_at(top + 1)[1:]]
        columns = list(zip(*(row_at(line)[1:] for line in lines), strict=True))
        roles = {role: names[groups.index(group)] for role, group in saved.ROLES.items() if group in groups}
        if saved.POSITIVE in self._book.defined_names:
            roles["positive"] = str(self._named_value(saved.POSITIVE, sheet))
        options = self._named_value(saved.OPTIONS, sheet) if saved.OPTIONS in self._book.defined_names else None
        return RawTable(
            self.source,
            names,
            columns,
            np.array(lines, dtype=np.intp),
            line_word="row",
            sheet_columns=range(left, right),
            categorical=frozenset(
                name
                for name, cells in zip(names, columns, strict=False)
                if all(isinstance(c, str | None) for c in cells)
            ),
            roles=roles,
            notes=[f"Read the workbook's data, but not its settings. It was made with: {options}"] if options else [],
        )

    def _range(self, name: str) -> tuple[str, tuple[Any, Any, Any, Any]]:
        title, cells = next(self._book.defined_names[name].destinations)
        return title, range_boundaries(cells)

    def _named_value(self, name: str, sheet: list[Row]) -> object:
        column, line, _, _ = self._range(name)[1]
        return sheet[line - 1][column - 1]

    def _rows(self, title: str) -> list[Row]:
        page: Any = self._book[title]
        page.reset_dimensions()  # some programs record the wrong size
        rows: list[Row] = []
        for line, cells in enumerate(page.iter_rows(), start=1):
            values = [_cell_value(cell) for cell in cells]
            # A formula that gave "" is marked as text; one never calculated looks like any empty cell.
            self._valueless[title].update(
                (line, cell.column)
                for cell in cells
                if cell.value is None and cell.data_type == "n" and hasattr(cell, "column")
            )
            while values and values[-1] is None:
                values.pop()
            rows.append(values)
            check_shape(self.source, line if values else 0, len(values) - values.count(None))
        return rows

    def check_values(self, title: str, lines: Container[int], columns: Container[int]) -> None:
        suspects = {
            (line, column) for line, column in self._valueless[title] if line in lines and column - 1 in columns
        }
        if not suspects:
            return
        page: Any = openpyxl.load_workbook(io.BytesIO(self._content), read_only=True)[title]
        page.reset_dimensions()
        for cells in page.iter_rows():
            for cell in cells:
                if cell.data_type == "f" and (cell.row, cell.column) in suspects:
                    raise TracerError(
                        f"{self.source}, cell {column_letters(cell.column - 1)}{cell.row} holds a formula with no "
                        "stored value. Open the workbook in a spreadsheet program and save it, to calculate it."
                    )


def _cell_value(cell: Any) -> object:
    value = cell.value
    if value in (0, 1) and cell.number_format == _TRUTH_FORMAT:
        value = bool(value)
    elif isinstance(value, str):
        value = _CONTROL_CHARACTER.sub(lambda escape: chr(int(escape[1], 16)), value)
    return cell_value(value)
