"""Follows each column through a fitted pipeline's steps.

Only which input makes which output is read from a step. What it makes of a value is found by asking the step itself.
"""

import warnings
from collections.abc import Callable, Iterator, Sequence
from copy import deepcopy
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from tracer.data.arrays import is_sparse
from tracer.data.raw import check_shape
from tracer.importers.encoding.columns import Fill, ModelColumn, Origin

_RISING = (np.log, np.log1p, np.log2, np.log10, np.sqrt, np.cbrt, np.arcsinh)
_LARGEST = 1e30  # a step refuses infinity, which a larger number could become in float32


def through(step: Any, data: Any, columns: Sequence[ModelColumn]) -> tuple[Any, list[ModelColumn]]:
    """What a step makes of some data, and of the columns that describe it."""
    if step is None or isinstance(step, str):  # "passthrough"
        return data, list(columns)
    kind = type(step).__name__ if type(step).__module__.startswith("sklearn.") else ""  # a subclass may do anything
    if kind == "Pipeline":
        for _, inner in step.steps:
            data, columns = through(inner, data, columns)
        return data, list(columns)
    output = step.transform(deepcopy(data))  # a step may change its input
    made = _FOLLOWERS.get(kind, _selected)(step, data, columns)
    return output, made or _outputs(step, output, columns)


def each_column(data: Any, absent: float = 0.0) -> Iterator[NDArray[Any]]:
    """`absent` stands for what a sparse matrix leaves out. Such a matrix may be too large to fill in at once."""
    if isinstance(data, pd.DataFrame):
        yield from (_values(column) for _, column in data.items())
    elif is_sparse(data):
        matrix = data.tocsc()
        for first, end in pairwise(matrix.indptr):
            values = np.full(matrix.shape[0], absent, np.result_type(matrix.dtype, np.float32))
            values[matrix.indices[first:end]] = matrix.data[first:end]
            yield values
    else:
        yield from np.reshape(data, (len(data), -1)).T


def _values(column: "pd.Series[Any]") -> NDArray[Any]:
    return column.to_numpy() if isinstance(column.dtype, np.dtype) else column.to_numpy(object, na_value=np.nan)


def _outputs(step: Any, output: Any, columns: Sequence[ModelColumn]) -> list[ModelColumn]:
    """Of a step that cannot be undone. Each output is shown as it is, under its own name."""
    kind = type(step).__name__
    check_shape(f"The output of the pipeline's {kind}", np.shape(output)[0], int(np.prod(np.shape(output)[1:])))
    values = list(each_column(output))
    names = _output_names(step, output, columns) or [f"{kind.lower()}{index}" for index in range(len(values))]
    needs = frozenset[int]().union(*(column.origin.needs for column in columns))
    return [ModelColumn(Origin(name, own, needs, kind), name) for name, own in zip(names, values, strict=True)]


def _output_names(step: Any, output: Any, columns: Sequence[ModelColumn]) -> list[str]:
    if isinstance(output, pd.DataFrame):
        return list(map(str, output.columns))
    try:
        names = getattr(step, "feature_names_in_", [column.name for column in columns])
        return list(map(str, step.get_feature_names_out(names)))
    except (AttributeError, TypeError, ValueError):  # a step need not name its outputs
        return []


@dataclass(frozen=True, eq=False)
class _Probe:
    """Asks a step what it makes of some values of one input. The other inputs are those of a real row."""

    step: Any
    row: NDArray[Any]  # (1, inputs)
    position: int
    _asked: dict[tuple[Any, ...], NDArray[Any]] = field(default_factory=dict)

    def outputs(self, values: NDArray[Any]) -> NDArray[Any]:
        from sklearn import config_context

        rows = self.row.repeat(len(values), axis=0)
        rows[:, self.position] = values
        # It may warn that an array has no names, or that a category is unknown. A power may overflow on the way.
        with warnings.catch_warnings(action="ignore"), config_context(assume_finite=True):
            output = self.step.transform(rows)
        return np.asarray(output.toarray() if is_sparse(output) else output)

    def scaled(self, values: NDArray[Any]) -> NDArray[Any]:
        least = 1 / _LARGEST if getattr(self.step, "method", "") == "box-cox" else -_LARGEST
        return self.outputs(np.clip(values.astype(float), least, _LARGEST))[:, self.position]

    def encoded(self, output: int, values: NDArray[Any]) -> NDArray[Any]:
        """Every column of a one-hot code asks the same."""
        if (key := tuple(values)) not in self._asked:
            self._asked[key] = self.outputs(values)
        return self._asked[key][:, output]


def _first_row(data: Any) -> NDArray[Any]:
    return data.tocsr()[:1].toarray() if is_sparse(data) else np.asarray(data[:1])


def _float_type(data: Any) -> type:
    """The steps work in float32 if they are given it, and so round differently."""
    return np.float32 if _first_row(data).dtype == np.float32 else np.float64


def _scaled(step: Any, data: Any, columns: Sequence[ModelColumn]) -> list[ModelColumn]:
    row: NDArray[Any] = pd.DataFrame(_first_row(data)).to_numpy(_float_type(data), na_value=np.nan)
    return [column.then(_Probe(step, row, position).scaled) for position, column in enumerate(columns)]


def _function(step: Any, data: Any, columns: Sequence[ModelColumn]) -> list[ModelColumn]:
    if step.func is None:
        return list(columns)
    if not any(step.func is own for own in _RISING):
        return []
    kinds = [own.dtype if own.dtype.kind == "f" else float for own in each_column(data)]
    return [own.then(partial(_applied, step.func, kind)) for own, kind in zip(columns, kinds, strict=True)]


def _applied(function: np.ufunc, kind: Any, values: NDArray[Any]) -> NDArray[Any]:
    return np.asarray(function(values.astype(kind)))


def _encoded(step: Any, data: Any, columns: Sequence[ModelColumn], widths: Sequence[int]) -> list[ModelColumn]:
    """`widths` has how many outputs each input makes."""
    row = np.array([[own[0] for own in each_column(data[:1])]], dtype=object)
    names = _output_names(step, None, columns)
    made: list[ModelColumn] = []
    for position, (column, width) in enumerate(zip(columns, widths, strict=True)):
        if column.is_number:
            known = step.categories_[position].tolist() if column.keeps_values else ()
            column = replace(column, categories=known)
        probe = _Probe(step, row, position)
        for output in range(len(made), len(made) + width):
            made.append(column.then(partial(probe.encoded, output), name=names[output]))
    return made


def _one_hot(step: Any, data: Any, columns: Sequence[ModelColumn]) -> list[ModelColumn]:
    return _encoded(step, data, columns, step._n_features_outs)


def _ordinal(step: Any, data: Any, columns: Sequence[ModelColumn]) -> list[ModelColumn]:
    return _encoded(step, data, columns, [1] * len(columns))


def _target_encoded(step: Any, data: Any, columns: Sequence[ModelColumn]) -> list[ModelColumn]:
    made = _encoded(step, data, columns, [len(step.encodings_) // len(columns)] * len(columns))
    return [replace(column, is_cross_fitted=True) for column in made]


def _imputed(step: Any, data: Any, columns: Sequence[ModelColumn]) -> list[ModelColumn]:
    """It drops a column that was empty, and may add one to mark the gaps of each."""
    columns = _with_gaps_for(step.missing_values, columns)
    if not columns:
        return []
    pairs = zip(columns, step.statistics_.tolist(), strict=True)
    filled = [column.then(Fill(value)) for column, value in pairs if not pd.isna(value)]
    return filled + [_gap_marker(columns[place]) for place in (step.indicator_.features_ if step.add_indicator else ())]


def _indicated(step: Any, data: Any, columns: Sequence[ModelColumn]) -> list[ModelColumn]:
    columns = _with_gaps_for(step.missing_values, columns)
    return [_gap_marker(columns[place]) for place in step.features_] if columns else []


def _gap_marker(column: ModelColumn) -> ModelColumn:
    name = f"missingindicator_{column.name}"
    if column.is_number:
        return ModelColumn(column.origin, name, (pd.isna,), marks_gaps=True)
    return column.then(pd.isna, name=name)


def _with_gaps_for(marker: Any, columns: Sequence[ModelColumn]) -> Sequence[ModelColumn]:
    """Where a value such as 0 or "?" stands for a gap, it is shown as one. Nothing, if a step has changed it."""
    if marker is not None and pd.isna(marker):
        return columns
    if any(column.links for column in columns):
        return []
    origins = [column.origin for column in columns]
    values = [np.array([np.nan if value == marker else value for value in own.values], object) for own in origins]
    return [ModelColumn(replace(origin, values=own), origin.name) for origin, own in zip(origins, values, strict=True)]


def _selected(step: Any, data: Any, columns: Sequence[ModelColumn]) -> list[ModelColumn]:
    is_selector = any(kind.__name__ == "SelectorMixin" for kind in type(step).__mro__)
    return [columns[place] for place in step.get_support(indices=True)] if is_selector else []


def _by_column(step: Any, data: Any, columns: Sequence[ModelColumn]) -> list[ModelColumn]:
    cells = data.iloc if isinstance(data, pd.DataFrame) else data.tocsr() if is_sparse(data) else data

    made: list[ModelColumn] = []
    for name, part, chosen in step.transformers_:
        places = step._transformer_to_input_indices[name]
        outputs = step.output_indices_[name]
        if outputs.stop > outputs.start:
            own = cells[:, places[0] if np.isscalar(chosen) else places]  # a vectorizer takes its text flat
            made += through(part, own, [columns[place] for place in places])[1]
    return [] if step.transformer_weights else made


def _side_by_side(step: Any, data: Any, columns: Sequence[ModelColumn]) -> list[ModelColumn]:
    parts = [part for _, part in step.transformer_list if part != "drop"]
    return [] if step.transformer_weights else [own for part in parts for own in through(part, data, columns)[1]]


# By a step's class. Each gives the step's columns, or none if it cannot be undone.
_FOLLOWERS: dict[str, Callable[[Any, Any, Sequence[ModelColumn]], list[ModelColumn]]] = {
    "ColumnTransformer": _by_column,
    "FeatureUnion": _side_by_side,
    "FunctionTransformer": _function,
    "SimpleImputer": _imputed,
    "MissingIndicator": _indicated,
    "OneHotEncoder": _one_hot,
    "OrdinalEncoder": _ordinal,
    "TargetEncoder": _target_encoded,
    "StandardScaler": _scaled,
    "MinMaxScaler": _scaled,
    "MaxAbsScaler": _scaled,
    "RobustScaler": _scaled,
    "PowerTransformer": _scaled,
    "QuantileTransformer": _scaled,
}
