"""A path, standard input or a DataFrame becomes a RawTable."""

import gzip
import os
import re
import sys
import zlib
from numbers import Real
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

from tracer.data.delimited import read_delimited
from tracer.data.limits import MOST_BYTES, check_bytes, check_shape
from tracer.data.raw import Cells, RawTable, clean_name
from tracer.errors import TracerError, checked_path

if TYPE_CHECKING:
    import pandas as pd

Source: TypeAlias = "str | os.PathLike[str] | pd.DataFrame"
_WORKBOOKS = (".xlsx", ".xlsm")
_OTHER_FORMATS = (".xls", ".xlsb", ".ods", ".numbers", ".parquet", ".json", ".zip", ".pdf", ".html")


def read_table(source: Source, sheet: str | None = None, encoding: str = "utf-8") -> RawTable:
    is_path = isinstance(source, str | os.PathLike)
    if sheet is not None and not (is_path and Path(str(source)).suffix.lower() in _WORKBOOKS):
        raise TracerError("--sheet is only for .xlsx workbooks. Leave it out.")
    if not isinstance(source, str | os.PathLike):
        return _read_frame(source)
    if source == "-":
        content = sys.stdin.buffer.read(MOST_BYTES + 1)
        check_bytes("standard input", len(content))
        return read_delimited("standard input", content, encoding)

    path = Path(checked_path(source))
    suffix = path.suffix.lower()
    if suffix in _OTHER_FORMATS:
        raise TracerError(f"{path}: {suffix} files cannot be read. Save the table as .xlsx or CSV.")
    try:
        check_bytes(str(path), path.stat().st_size)
        with gzip.open(path) if suffix == ".gz" else path.open("rb") as file:
            content = file.read(MOST_BYTES + 1)
    except (gzip.BadGzipFile, EOFError, zlib.error):
        raise TracerError(f"{path} is damaged, or is not a gzip file. Pack it again, or use the plain CSV.") from None
    except OSError as error:
        raise TracerError(f"Cannot read {path}: {error.strerror}. Check the path.") from None
    check_bytes(str(path), len(content))
    if suffix in _WORKBOOKS:
        from tracer.data.sheets import read_sheet

        return read_sheet(path.name, content, sheet)
    return read_delimited(path.name, content, encoding)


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
