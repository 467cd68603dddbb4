"""Reads a returned worksheet by its defined names, so that it may have been renamed, rearranged or saved again."""

import io
import re
import warnings
import zipfile
from contextlib import suppress
from datetime import date, timedelta
from functools import cache, partial
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple
from xml.etree import ElementTree

from openpyxl.utils import column_index_from_string, rows_from_range

from tracer.errors import TracerError
from tracer.exercises.sheets import CODE, STUDENT
from tracer.exercises.typed import number_in
from tracer.render.forms.spreadsheet import ANSWER

_MOST_BYTES, _MOST_CELLS_IN_A_SUM = 20_000_000, 1_000
_DATE_SERIALS, _DAY_ZERO = range(40_000, 60_000), date(1899, 12, 30)
_ODS = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"


class Returned(NamedTuple):
    student: str
    code: str
    answers: dict[str, Any]  # by question; None for an empty cell

    @property
    def filled(self) -> int:
        return sum(answer not in (None, "") for answer in self.answers.values())


def read_returned(path: Path) -> Returned:
    try:
        with zipfile.ZipFile(path) as archive, warnings.catch_warnings():
            warnings.simplefilter("ignore")  # of features that have no bearing on the cells
            if sum(part.file_size for part in archive.infolist()) > _MOST_BYTES:
                raise TracerError("is far too large for a worksheet")
            cells = _ods_cells(path, archive) if "content.xml" in archive.namelist() else _xlsx_cells(path)
    except TracerError:
        raise
    except Exception as error:  # each reader has errors of its own
        raise TracerError(
            f"cannot be read: {getattr(error, 'strerror', None) or 'it is damaged, or not an .xlsx or .ods workbook'}"
        ) from None
    if not cells.get(CODE):
        raise TracerError("is not a worksheet: it has no problem's code")
    answers = {name.removeprefix(ANSWER): value for name, value in cells.items() if name.startswith(ANSWER)}
    return Returned(str(cells.get(STUDENT)), str(cells[CODE]).strip(), answers)


def _xlsx_cells(path: Path) -> dict[str, Any]:
    import openpyxl

    content = path.read_bytes()  # by name, the library would refuse a file that has lost its extension
    stored, typed = (openpyxl.load_workbook(io.BytesIO(content), data_only=values) for values in (True, False))
    places = {
        name.casefold(): place
        for name, own in typed.defined_names.items()
        if "#REF" not in own.value
        for place in own.destinations
    }

    @cache
    def value(sheet: str, address: str) -> Any:
        """A program that cannot calculate saves a formula without its result."""
        found, formula = stored[sheet][address].value, typed[sheet][address].value
        if found is None and isinstance(formula, str) and formula.startswith("="):
            found = number_in(formula, partial(numbers, sheet))
            return formula if found is None else found
        return found

    def numbers(sheet: str, name: str) -> list[float]:
        sheet, address = places.get(name, (sheet, name.upper()))
        addresses = list(islice(chain.from_iterable(rows_from_range(address.replace("$", ""))), _MOST_CELLS_IN_A_SUM))
        return [number for own in addresses for number in readings(value(sheet, own))[:1]]

    return {
        name: value(sheet, address.partition(":")[0])
        for name, (sheet, address) in places.items()
        if name.startswith((ANSWER, "tracer_"))
    }


def _ods_cells(path: Path, archive: zipfile.ZipFile) -> dict[str, Any]:
    from python_calamine import CalamineWorkbook

    book, cells = CalamineWorkbook.from_filelike(io.BytesIO(path.read_bytes())), {}
    rows_of = cache(lambda sheet: book.get_sheet_by_name(sheet).to_python(skip_empty_area=False))
    for named in ElementTree.fromstring(archive.read("content.xml")).iter(f"{_ODS}named-range"):
        if place := re.fullmatch(r"\$?'?(.+?)'?\.\$([A-Z]+)\$(\d+)", named.get(f"{_ODS}cell-range-address", "")):
            with suppress(IndexError):  # past the last cell that has anything in it
                sheet, row, column = place[1], int(place[3]) - 1, column_index_from_string(place[2]) - 1
                cells[named.get(f"{_ODS}name", "").casefold()] = rows_of(sheet)[row][column]
    return cells


def readings(cell: Any) -> list[float]:
    """The numbers that a cell may stand for. A spreadsheet may have made a date of 1/6, either way round."""
    if isinstance(cell, int | float) and not isinstance(cell, bool):
        if cell not in _DATE_SERIALS:
            return [float(cell)]
        return [*readings(_DAY_ZERO + timedelta(cell)), float(cell)]
    if isinstance(cell, date):
        return sorted([cell.month / cell.day, cell.day / cell.month])
    number = number_in(cell) if isinstance(cell, str) else None
    return [] if number is None else [number]
