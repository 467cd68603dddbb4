"""X and y, as scikit-learn takes them, become one DataFrame. Rows are matched by position, and never by index."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from tracer.data.raw import clean_name
from tracer.errors import TracerError, counted, listing

if TYPE_CHECKING:
    import pandas as pd


def is_array(value: object) -> bool:
    """Not a path, and not a name."""
    return isinstance(value, list | tuple) or bool(getattr(value, "shape", ()))


def feature_frame(X: Any, names: Sequence[str] = ()) -> pd.DataFrame:
    """Columns that have no names get these, or else x1, x2 and so on. A flat X is one column."""
    import pandas as pd

    if isinstance(X, pd.DataFrame):
        return X.reset_index(drop=True)
    if isinstance(X, pd.Series) and X.name is not None and not names:
        return X.reset_index(drop=True).to_frame()
    if hasattr(X, "toarray"):
        raise TracerError("X is a sparse matrix. Give X.toarray(), if an absent entry means 0.")
    cells = np.asarray(X, dtype=object if isinstance(X, list | tuple) else None)
    if cells.ndim not in (1, 2) or not cells.size or any(map(is_array, cells.flat[:1])):
        raise TracerError("X must be a table: a DataFrame, a 2-D array, or a list of rows of equal length.")
    frame = pd.DataFrame(cells.reshape(len(cells), -1)).infer_objects()
    width = frame.shape[1]
    if names and width != len(names):
        way_out = " For one row, give [[…]]." if cells.ndim == 1 else ""
        raise TracerError(f"X has {counted(width, 'column')}, but {len(names)} are needed: {listing(names)}.{way_out}")
    return frame.set_axis(list(names) or [f"x{number}" for number in range(1, width + 1)], axis=1)


def width_of(X: Any) -> int:
    """Of a table, whether or not its rows are of equal length."""
    first = next(iter(X), ()) if isinstance(X, list | tuple) else np.empty(X.shape[1:])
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
    name, taken = clean_name(values.name) or default_name, {clean_name(own).casefold() for own in frame.columns}
    while name.casefold() in taken:
        name += "_"
    return frame.assign(**{name: values.reset_index(drop=True)}), name


def row_frame(row: Any, names: Sequence[str]) -> pd.DataFrame:
    """One row: its values by name, or in the order of `names`."""
    import pandas as pd

    if isinstance(row, Mapping | pd.Series):
        return pd.DataFrame([dict(row.items())])
    frame = feature_frame(row if isinstance(row, pd.DataFrame) or np.ndim(row) > 1 else [row], names)
    if len(frame) != 1:
        raise TracerError(f"One row is explained at a time, but {len(frame):,} were given.")
    return frame
