"""X and y, as scikit-learn takes them, become one DataFrame. Rows are matched by position, and never by index."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from tracer.data.dataset import Floats
from tracer.data.raw import LARGEST_NUMBER, check_shape, clean_name
from tracer.errors import TracerError, counted, listing

if TYPE_CHECKING:
    import pandas as pd


def is_array(value: object) -> bool:
    """Not a path, and not a name."""
    return isinstance(value, list | tuple) or bool(getattr(value, "shape", ()))


def is_bare(X: object) -> bool:
    """Whether it is an array whose columns have no names."""
    return is_array(X) and not hasattr(X, "columns")


def is_flat(X: Any) -> bool:
    """Whether it is a Series, or an array with one value a row."""
    return is_array(X) and width_of(X) == 1 and np.ndim(X) == 1


def is_sparse(X: object) -> bool:
    """One of SciPy's matrices or arrays."""
    return hasattr(X, "tocsr")


def feature_frame(X: Any, names: Sequence[str] = (), absent: float = 0.0) -> pd.DataFrame:
    """Columns that have no names get these, or else x1, x2 and so on. A flat X is one column.

    `absent` stands for the entries that a sparse matrix leaves out.
    """
    import pandas as pd

    if isinstance(X, pd.DataFrame):
        return X.reset_index(drop=True)
    if isinstance(X, pd.Series) and X.name is not None and not names:
        return X.reset_index(drop=True).to_frame()
    if is_sparse(X):
        X = _dense(X, absent)
    cells = np.asarray(X, dtype=object if isinstance(X, list | tuple) else None)
    if cells.ndim not in (1, 2) or not cells.size or any(map(is_array, cells.flat[:1])):
        raise TracerError("X must be a table: a DataFrame, a 2-D array, or a list of rows of equal length.")
    frame = pd.DataFrame(cells.reshape(len(cells), -1)).infer_objects()
    width = frame.shape[1]
    if names and width != len(names):
        way_out = " For one row, give [[…]]." if cells.ndim == 1 else ""
        raise TracerError(f"X has {counted(width, 'column')}, but {len(names)} are needed: {listing(names)}.{way_out}")
    return frame.set_axis(list(names) or [f"x{number}" for number in range(1, width + 1)], axis=1)


def _dense(X: Any, absent: float) -> Floats:
    """A zero that is stored stays a zero."""
    check_shape("X, with its absent entries,", height_of(X), width_of(X))
    entries = X.tocoo(copy=True)
    entries.sum_duplicates()
    cells = np.full(X.shape, absent)
    cells[entries.coords] = entries.data
    return cells


def height_of(X: Any) -> int:
    return len(X) if isinstance(X, list | tuple) else int(X.shape[0])


def width_of(X: Any) -> int:
    """Of a table, whether or not its rows are of equal length."""
    if not isinstance(X, list | tuple):
        return math.prod(X.shape[1:])
    first = next(iter(X), ())
    return np.size(first) if is_array(first) else 1


def with_column(frame: pd.DataFrame, values: Any, default_name: str, argument: str) -> tuple[pd.DataFrame, str]:
    """The frame with one more column, and that column's name, which is a Series's own unless that is taken."""
    import pandas as pd

    if isinstance(values, pd.DataFrame) and values.shape[1] == 1:
        values = values.iloc[:, 0]
    if not isinstance(values, pd.Series):
        cells = np.asarray(values, dtype=object if isinstance(values, list | tuple) else None)
        if cells.shape[1:] not in ((), (1,)) or not cells.ndim:
            way_out = " To name a column, use target=." if isinstance(values, str) else ""
            raise TracerError(f"{argument} must have one value for each row.{way_out}")
        values = pd.Series(cells.ravel()).infer_objects()
    if len(values) != len(frame):
        raise TracerError(f"X has {counted(len(frame), 'row')}, but {argument} has {len(values):,}.")
    name = clean_name(values.name) or default_name
    taken = {clean_name(own).casefold() for own in frame.columns}
    while name.casefold() in taken:
        name += "_"
    return frame.assign(**{name: values.reset_index(drop=True)}), name


def row_table(row: Any) -> Any:
    """One row, as a table. Values that have names keep them."""
    import pandas as pd

    if isinstance(row, Mapping | pd.Series):
        return pd.DataFrame([dict(row.items())])
    if not is_array(row):
        return [[row]]
    if isinstance(row, list | tuple):
        return row if any(map(is_array, row)) else [row]
    return row if len(row.shape) > 1 else np.reshape(row, (1, -1))


def base_margins(values: Any, scores: int, rows: int, argument: str = "base_margin") -> Floats:
    """The libraries take a row for each row. Ours are shaped as scores are: (rows,), or (classes, rows)."""
    shape = (rows,) if scores == 1 else (rows, scores)
    try:
        margins = np.array(values, dtype=float, ndmin=1)
    except (TypeError, ValueError):
        raise TracerError(f"{argument} must be an array of numbers.") from None
    # One row may be flat. More may not, since the libraries differ on whether that goes by row or by class.
    if np.squeeze(margins).shape != tuple(size for size in shape if size != 1):
        each = "row" if scores == 1 else "row and class"
        raise TracerError(f"{argument} needs a score for each {each}: the shape {shape}, and not {margins.shape}.")
    if not (np.abs(margins) <= LARGEST_NUMBER).all():
        raise TracerError(f"{argument} has a gap, or a score that is infinite. Give every row a finite score.")
    return np.ascontiguousarray(margins.reshape(shape).T)
