"""Finds the files that were handed in, in folders and zips, and reads their answers. Nothing is unpacked to disk.

A workbook is read by its defined names, so that it may have been renamed, rearranged or saved again. The message of
an error about one file follows that file's name.
"""

import io
import json
import os
import re
import warnings
import zipfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from datetime import UTC, datetime
from functools import cache, partial
from glob import glob
from itertools import chain, islice
from pathlib import Path, PurePosixPath
from typing import IO, Any, NamedTuple
from xml.etree import ElementTree

import openpyxl
from openpyxl.utils import column_index_from_string, rows_from_range

from tracer.document.form import ANSWER
from tracer.errors import TracerError
from tracer.homework.sheets import CODE, STUDENT
from tracer.homework.typed import is_empty, number_in, readings
from tracer.render.forms.paper import ANSWERS_FORMAT

MOST_BYTES_A_FILE = 20_000_000
MOST_BYTES_UNPACKED = 1_000_000_000  # from one zip
MOST_FILES = 10_000  # in one zip
_MOST_FILES_OF_A_STUDENT = 50  # in a zip of their own, inside the site's
_MOST_CELLS_IN_A_SUM = 1_000
_ODS = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"


class Submission(NamedTuple):
    path: PurePosixPath  # a zip counts as a folder
    read: Callable[[], bytes]


def submissions(paths: Iterable[str]) -> Iterator[Submission]:
    """Each file must be read before the next is asked for."""
    for file in dict.fromkeys(_files(paths)):
        inside = file.relative_to(Path.cwd()) if file.is_relative_to(Path.cwd()) else file
        path = PurePosixPath(inside.as_posix())
        if file.suffix.lower() == ".zip" and zipfile.is_zipfile(file):
            yield from _members(path, file, MOST_FILES)
        else:
            yield Submission(path, partial(_content, partial(io.FileIO, file)))


def _files(paths: Iterable[str]) -> Iterator[Path]:
    """A folder stands for the files in it. Windows leaves a pattern for the program to expand."""
    for given in paths:
        for path in map(Path, [given] if os.path.exists(given) else sorted(glob(given)) or [given]):
            found = (own for own in path.rglob("*") if own.is_file() and not _is_litter(own.relative_to(path).parts))
            yield from sorted(found) if path.is_dir() else [path]


def _is_litter(parts: Iterable[str]) -> bool:
    """Systems and office programs leave files that are no student's work."""
    return any(part.startswith((".", "~$", "__MACOSX")) for part in parts)


def _members(path: PurePosixPath, source: Path | IO[bytes], most_files: int) -> Iterator[Submission]:
    try:
        archive = zipfile.ZipFile(source)
    except (zipfile.BadZipFile, OSError, NotImplementedError):
        raise TracerError(f"{path} is damaged. Download it again.") from None
    with archive:
        members = [own for own in archive.infolist() if not own.is_dir() and not _is_litter(own.filename.split("/"))]
        most_bytes = MOST_BYTES_UNPACKED * most_files // MOST_FILES
        if len(members) > most_files or sum(own.file_size for own in members) > most_bytes:
            limit = f"{most_files:,} files and {most_bytes // 10**6:,} MB unpacked"
            raise TracerError(f"{path} is past the limit of {limit}. Mark it in parts.")
        for member in members:
            found = Submission(path / member.filename.lstrip("/"), partial(_content, partial(archive.open, member)))
            is_packed = found.path.suffix.lower() == ".zip" and most_files == MOST_FILES
            yield from _packed_by_a_student(found) if is_packed else [found]


def _packed_by_a_student(packed: Submission) -> Iterator[Submission]:
    """A student's own zip must not stop the marking. If it will not open, it is reported as any file is."""
    try:
        yield from _members(packed.path, io.BytesIO(packed.read()), _MOST_FILES_OF_A_STUDENT)
    except TracerError:
        yield packed


def _content(opened: Callable[[], IO[bytes]]) -> bytes:
    try:
        with opened() as file:
            content = file.read(MOST_BYTES_A_FILE + 1)
    except Exception as error:  # a zip's member fails in many ways
        reason = getattr(error, "strerror", None) or "it is damaged, or has a password"
        raise TracerError(f"cannot be read: {reason}") from None
    if len(content) > MOST_BYTES_A_FILE:
        raise TracerError("is far too large for a worksheet")
    return content


class Returned(NamedTuple):
    student: str
    code: str
    answers: dict[str, Any]  # by question; None for an empty cell
    saved: str  # the time inside the document, in ISO form; blank if it has none

    @property
    def filled(self) -> int:
        return sum(not is_empty(answer) for answer in self.answers.values())


def read_returned(content: bytes, suffix: str) -> Returned:
    if suffix.lower() in (".docx", ".doc", ".odt", ".tex", ".pdf", ".jpg", ".jpeg", ".png", ".heic"):
        raise TracerError(
            "is for paper, and cannot be marked here. Mark it by hand from its key, and type the score into the "
            "gradebook, which `tracer mark SET` without files starts"
        )
    if suffix.lower() in (".html", ".htm", ".mhtml"):
        raise TracerError("is a web page, which holds no answers. Its “Save answers” button makes the file")
    try:
        cells, saved = _workbook_cells(content) if content.startswith(b"PK") else _typed_cells(content)
    except TracerError:
        raise
    except Exception:  # each reader has errors of its own
        raise TracerError("cannot be read: it is damaged, or is not a workbook or a file of saved answers") from None
    if not cells.get(CODE):
        raise TracerError("is not a worksheet: it has no problem's code")
    answers = {name.removeprefix(ANSWER): value for name, value in cells.items() if name.startswith(ANSWER)}
    return Returned(str(cells.get(STUDENT)), str(cells[CODE]).strip(), answers, _in_utc(saved))


def _in_utc(time: str | None) -> str:
    """A time without a zone is taken as it stands."""
    with suppress(ValueError, OverflowError):
        moment = datetime.fromisoformat(time or "")
        return (moment.astimezone(UTC) if moment.tzinfo else moment).strftime("%Y-%m-%dT%H:%M:%SZ")
    return ""


def _typed_cells(content: bytes) -> tuple[dict[str, Any], str]:
    """An HTML worksheet saves its answers as JSON, under the names that a workbook gives its cells."""
    record = json.loads(content)
    if record["format"] > ANSWERS_FORMAT:
        raise TracerError("was saved from a sheet of a later release. Upgrade boost-tracer")
    return {name: str(text) for name, text in record["cells"].items()}, str(record["saved"])


def _workbook_cells(content: bytes) -> tuple[dict[str, Any], str | None]:
    with zipfile.ZipFile(io.BytesIO(content)) as archive, warnings.catch_warnings():
        warnings.simplefilter("ignore")  # of features that have no bearing on the cells
        if sum(part.file_size for part in archive.infolist()) > MOST_BYTES_A_FILE:
            raise TracerError("is far too large for a worksheet")
        parts = archive.namelist()
        is_ods = "content.xml" in parts
        about, tag = ("meta.xml", "{*}date") if is_ods else ("docProps/core.xml", "{*}modified")
        saved = ElementTree.fromstring(archive.read(about)).findtext(f".//{tag}") if about in parts else None
        return _ods_cells(content, archive) if is_ods else _xlsx_cells(content, archive), saved


def _xlsx_cells(content: bytes, archive: zipfile.ZipFile) -> dict[str, Any]:
    stored = typed = openpyxl.load_workbook(io.BytesIO(content), data_only=True)
    if any(re.search(rb"[<:]f[ >]", archive.read(name)) for name in archive.namelist() if "worksheets/" in name):
        typed = openpyxl.load_workbook(io.BytesIO(content))  # with its formulas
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


def _ods_cells(content: bytes, archive: zipfile.ZipFile) -> dict[str, Any]:
    from python_calamine import CalamineWorkbook

    book = CalamineWorkbook.from_filelike(io.BytesIO(content))
    cells = {}

    @cache
    def rows_of(sheet: str) -> list[list[Any]]:
        return book.get_sheet_by_name(sheet, load_merged_cells=False).to_python(skip_empty_area=False)

    for named in ElementTree.fromstring(archive.read("content.xml")).iter(f"{_ODS}named-range"):
        if place := re.fullmatch(r"\$?'?(.+?)'?\.\$([A-Z]+)\$(\d+)", named.get(f"{_ODS}cell-range-address", "")):
            with suppress(IndexError):  # past the last cell that has anything in it
                row = rows_of(place[1])[int(place[3]) - 1]
                cells[named.get(f"{_ODS}name", "").casefold()] = row[column_index_from_string(place[2]) - 1]
    return cells
