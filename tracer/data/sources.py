"""A path, standard input or a DataFrame becomes a RawTable."""

import gzip
import io
import os
import re
import sys
import zlib
from importlib import import_module
from numbers import Real
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO, TypeAlias

import numpy as np

from tracer.data.raw import MOST_BYTES, Cells, RawTable, ReadOptions, check_bytes, check_shape, clean_name
from tracer.errors import TracerError, checked_path

if TYPE_CHECKING:
    import pandas as pd

Source: TypeAlias = "str | os.PathLike[str] | pd.DataFrame"
# By extension, the module that reads it; anything else is delimited text. They are imported late, being slow to load.
_WORKBOOKS = {".xlsx": "xlsx", ".xlsm": "xlsx", ".xls": "xls", ".ods": "ods"}
_FORMATS = _WORKBOOKS | {".arff": "weka"}
_UNREAD = (".xlsb", ".numbers", ".parquet", ".json", ".zip", ".pdf", ".html")


def read_table(source: "Source | RawTable", options: ReadOptions) -> RawTable:
    if isinstance(source, RawTable):
        return source
    suffix = Path(source).suffix.lower() if isinstance(source, str | os.PathLike) else ""
    for flag, value in (("--sheet", options.sheet), ("--range", options.range)):
        if value is not None and suffix not in _WORKBOOKS:
            raise TracerError(f"{flag} is only for workbooks, such as .xlsx. Leave it out.")
    if not isinstance(source, str | os.PathLike):
        return _read_frame(source)
    name, content = ("standard input", _standard_input()) if source == "-" else _file(source)
    check_bytes(name, len(content))
    kind = _FORMATS.get(Path(name.lower().removesuffix(".gz")).suffix, "delimited")
    table: RawTable = import_module(f"tracer.data.formats.{kind}").read(name, content, options)
    return table


def _standard_input() -> bytes:
    if sys.stdin is None:
        raise TracerError("Standard input is closed. Name a file, or pipe the table in.")
    return _up_to_the_limit(sys.stdin.buffer)


def _file(source: "str | os.PathLike[str]") -> tuple[str, bytes]:
    path = Path(checked_path(source))
    suffix = path.suffix.lower()
    if suffix in _UNREAD:
        raise TracerError(f"{path}: {suffix} files cannot be read. Save the table as .xlsx or CSV.")
    try:
        check_bytes(str(path), path.stat().st_size)
        with gzip.open(path) if suffix == ".gz" else path.open("rb") as file:
            return path.name, _up_to_the_limit(file)
    except (gzip.BadGzipFile, EOFError, zlib.error):
        raise TracerError(f"{path} is damaged, or is not a gzip file. Pack it again, or use the plain CSV.") from None
    except OSError as error:
        raise TracerError(f"Cannot read {path}: {error.strerror}. Check the path.") from None


def _up_to_the_limit(file: BinaryIO | gzip.GzipFile) -> bytes:
    """In pieces, since one read reserves all that it asks for, and a browser never gives that memory back."""
    content = io.BytesIO()
    while content.tell() <= MOST_BYTES and (piece := file.read(2**20)):
        content.write(piece)
    return content.getvalue()


def _read_frame(frame: object) -> RawTable:
    import pandas as pd

    if not isinstance(frame, pd.DataFrame):
        raise TracerError(f"The data must be a path or a pandas DataFrame, not {type(frame).__name__}.")
    check_shape("The DataFrame", *frame.shape)
    if not len(frame.columns):
        raise TracerError("The DataFrame has no columns.")
    names = [clean_name(name) for name in frame.columns]
    series = [frame.iloc[:, index] for index in range(len(names))]
    return RawTable(
        "the DataFrame",
        ["" if index == 0 and re.fullmatch(r"Unnamed: 0", name) else name for index, name in enumerate(names)],
        [_frame_cells(column) for column in series],
        np.arange(1, len(frame) + 1),
        line_word="row",
        categorical=frozenset(name for name, c in zip(names, series, strict=True) if c.dtype.name == "category"),
        frame=frame,
    )


def _frame_cells(column: "pd.Series[Any]") -> Cells:
    if isinstance(column.dtype, np.dtype) and column.dtype.kind in "iufb":
        return column.to_numpy()
    cells = [None if missing else _frame_cell(cell) for cell, missing in zip(column, column.isna(), strict=True)]
    if all(isinstance(cell, bool | None) for cell in cells):
        return np.array(cells, dtype=object)  # true and false with gaps, whose labels come back as they were
    return [str(cell) if isinstance(cell, bool) else cell for cell in cells]


def _frame_cell(cell: object) -> object:
    if isinstance(cell, bool | np.bool_):
        return bool(cell)
    if isinstance(cell, Real):
        return cell.item() if isinstance(cell, np.generic) else cell
    return str(cell)
