"""Reads rows as the model's library reads them, and matches their columns and classes with the model's."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from tracer.data.arrays import base_margins, feature_frame, height_of, is_array, is_bare, is_flat, is_sparse, width_of
from tracer.data.columns import ColumnReader, Reader, word_for
from tracer.data.dataset import Dataset, Feature, Floats, Rows
from tracer.data.numerals import is_gap_among_words
from tracer.data.prepare import new_rows, prepare
from tracer.data.raw import RawTable, ReadOptions, clean_name
from tracer.data.roles import DataOptions, find_all
from tracer.data.sources import read_table
from tracer.data.target import Task
from tracer.errors import TracerError, counted, listing
from tracer.importers.fitted import FittedModel
from tracer.importers.opening import Opened, class_order
from tracer.lessons.questions.dependence import Varied, varied_feature

if TYPE_CHECKING:
    import pandas as pd

    from tracer.importers.encoding.groups import Grouping


class GivenRows(NamedTuple):
    """What Python gave, before any conversion."""

    X: Any = None  # not an array, where the rows are in a file
    base_margin: Any = None


def model_frame(model: FittedModel, X: Any, names: Sequence[str] = ()) -> "pd.DataFrame":
    """An array's columns get these names, or else the model's. A table of Arrow's or Polars's keeps its own."""
    own_names = list(getattr(X, "column_names", getattr(X, "columns", ())))
    if model.steps and is_bare(X) and not is_flat(X) and model.feature_count not in (None, width_of(X)):
        raise TracerError(
            f"The pipeline takes {counted(model.feature_count or 0, 'column')}, but X has {width_of(X)}. "
            "Give the raw rows, as they were before its first step."
        )
    frame = feature_frame(X, own_names or names or model.feature_names, 0.0 if model.steps else model.absent)
    if model.rounds_whole_numbers and is_bare(X) and not is_sparse(X) and np.asarray(X).dtype.kind in "iu":
        return frame.astype(np.float32)
    return frame


@dataclass(frozen=True, eq=False)
class ModelReader:
    """For a model whose trees split the user's own numbers."""

    model: FittedModel
    names: Sequence[str]  # of the user's columns, in the model's order
    reading: ReadOptions
    decimal: str | None
    table: RawTable  # of the training rows
    X: Any  # that it was made from, unless that was a file

    @property
    def needed(self) -> Sequence[str]:
        """The columns that a new row must have."""
        return self.names

    def opened(self, test: RawTable | None, test_X: Any, options: DataOptions) -> Opened:
        test = self._with_codes(test, test_X) if test else None
        return Opened(self.model, model_data(self.model, self.table, test, options))

    def features_of(self, rows: Any, features: Sequence[Feature], wanted_by: str) -> Floats:
        """Of new rows: (features, rows)."""
        x = new_rows(self._with_codes(self._table_of(rows), rows), features, self.decimal, wanted_by)
        _refuse_gaps(self.model, features, x)
        return x

    def for_the_model(self, table: RawTable, rows: Rows) -> Any:
        """Rows that came from a file, as something that its library can predict."""
        return np.ascontiguousarray(rows.x.T)

    @property
    def groupings(self) -> "Mapping[int, Grouping]":
        return {}

    @property
    def why_fit_differs(self) -> str:
        """Why even the training rows do not now reach the leaves that they were fitted in, if they do not."""
        return ""

    def varied(self, name: str, data: Dataset) -> Varied:
        return varied_feature(data, name)

    def notes(self) -> list[str]:
        return []

    def _table_of(self, rows: Any) -> RawTable:
        return read_table(model_frame(self.model, rows, self.names) if is_array(rows) else rows, self.reading)

    def _with_codes(self, table: RawTable, X: Any) -> RawTable:
        """Where the training rows were an array of LightGBM's codes, a table's categories become codes too."""
        if is_bare(X) or not is_bare(self.X) or self.model.steps:
            return table
        reader = Reader(table, self.decimal)
        columns = list(table.columns)
        lists = unplaced_lists_in(table, self.model, self.names, self.decimal)
        for place, categories in lists.items():
            index = table.find(self.names[place], "the model")
            columns[index] = _codes(reader[index], categories)
        return replace(table, columns=columns, frame=None) if lists else table


def unplaced_lists_in(
    table: RawTable, model: FittedModel, names: Sequence[str], decimal: str | None
) -> dict[int, Sequence[Any]]:
    """LightGBM records lists of categories, but not whose they are. pandas marks those columns; a file cannot."""
    lists = model.categories.unplaced_lists
    if not lists:
        return {}
    reader = Reader(table, decimal)
    columns = [reader[table.find(name, "the model")] for name in names]
    marked = [place for place, column in enumerate(columns) if column.name in table.categorical]
    if len(marked) == len(lists):
        return dict(zip(marked, lists, strict=True))
    lists = [own for own in lists if list(own) != list(range(len(own)))]  # these are their own codes
    fitting = [place for place, column in enumerate(columns) if any(_holds(column, own) for own in lists)]
    if len(fitting) != len(lists) or not all(map(_holds, map(columns.__getitem__, fitting), lists)):
        raise TracerError(
            f"This {model.name} model was fitted to pandas categories, such as {listing(lists[0])}, and "
            f"{table.source} does not show which columns hold them. In Python, give a DataFrame with the dtypes "
            "that its fit had."
        )
    return dict(zip(fitting, lists, strict=True))


def _codes(column: ColumnReader, categories: Sequence[Any]) -> Floats:
    """Each cell's position among the categories, or NaN."""
    are_numbers = column.is_numeric and all(type(own) in (int, float) for own in categories)
    cells = column.numbers().tolist() if are_numbers else column.words
    positions = {own if are_numbers else word_for(own): code for code, own in enumerate(categories)}
    return np.array([positions.get(cell, np.nan) for cell in cells], dtype=float)


def _holds(column: ColumnReader, categories: Sequence[Any]) -> bool:
    is_category = ~np.isnan(_codes(column, categories))
    return bool(is_category.any() and (is_category | column.gaps()).all())


def with_base_margins(
    model: FittedModel, data: Dataset, order: list[int], train: GivenRows, test: GivenRows
) -> Dataset:
    """`order` has, for each of our classes, its place among the model's."""
    if train.base_margin is None and test.base_margin is None:
        return data
    if not model.base_margin_name:
        raise TracerError(f"{model.name} takes no base_margin. It is for XGBoost and LightGBM.")
    if train.base_margin is None or (data.held_out and test.base_margin is None):
        raise TracerError(
            "The training and the held-out rows both need a base margin. Give base_margin=, and test=(X, y, theirs)."
        )

    def started(rows: Rows, given: GivenRows, argument: str) -> Rows:
        margins = base_margins(given.base_margin, len(model.rounds[0]), height_of(given.X), argument)
        margins = margins[order] if margins.ndim > 1 else margins
        return replace(rows, base_margin=margins[..., rows.numbers - 1])  # a row without a target has been left out

    held_out = started(data.held_out, test, "The held-out base margin") if data.held_out else None
    return replace(data, train=started(data.train, train, "base_margin"), held_out=held_out)


def model_options(model: FittedModel, table: RawTable, options: DataOptions) -> DataOptions:
    """They name the target, and the features in the model's order."""
    target = options.target or _target(model, table, options)
    _check_labels(model, Reader(table, options.decimal)[table.find(target, "--target")])
    options = replace(options, target=target)
    return replace(
        options,
        features=_features(model, table, options),
        drop=(),
        categorical=[target] if model.classes > 2 or any(isinstance(own, str) for own in model.labels) else (),
        positive=word_for(model.labels[1]) if len(model.labels) == 2 else None,
    )


def _check_labels(model: FittedModel, target: ColumnReader) -> None:
    """Before the target is read, since that would advise options which a fitted model has settled."""
    if not (theirs := list(map(word_for, model.labels))):
        return
    ours = {word for word in target.words if word in theirs or not is_gap_among_words(word)}
    if target.is_numeric and ours != set(theirs):  # 1.0 in a file is the label 1
        ours = set(map(word_for, target.numbers()[~target.gaps()]))
    if ours != set(theirs):
        raise TracerError(
            f"The model's classes are {listing(theirs)}, but the target's are {listing(sorted(ours), 6)}. "
            "Give the target that it was fitted to."
        )


def model_data(
    model: FittedModel, table: RawTable, test: RawTable | None, options: DataOptions, filled_later: Collection[str] = ()
) -> Dataset:
    task = Task(
        "classes" if model.classes else "number",
        f"this {model.name} model",
        "the model's own target",
        keeps_gaps=True,
        takes_only_numbers=True,
        filled_later=filled_later,
        known_classes=list(map(word_for, model.labels)),
    )

    data = prepare(table, test, options, task)
    _refuse_gaps(model, data.features, data.train.x)
    if len(data.classes) != model.classes:
        raise TracerError(
            f"The model has {model.classes} classes, but the target has {len(data.classes)}: {listing(data.classes)}."
        )
    if model.labels:
        return replace(data, given_classes=tuple(model.labels[place] for place in class_order(model, data)))
    return data


def _refuse_gaps(model: FittedModel, features: Sequence[Feature], x: Floats) -> None:
    gappy = [feature.name for feature, values in zip(features, x, strict=True) if np.isnan(values).any()]
    if gappy and not (model.takes_gaps or model.steps):
        raise TracerError(
            f"This {model.name} model takes no gaps, but some values of {listing(gappy)} are missing. "
            "Fill them in as they were for its fit."
        )


def _free_columns(table: RawTable, options: DataOptions) -> list[str]:
    """An unnamed column is an index."""
    roles = {"--target": options.target, "--id": options.id, "--weights": options.weights}
    taken = [table.find(name, flag) for flag, name in roles.items() if name is not None]
    taken += find_all(table, options.drop, "--drop")
    return [name for index, name in enumerate(table.names) if name and index not in taken]


def _target(model: FittedModel, table: RawTable, options: DataOptions) -> str:
    """The last column that is not one of the model's."""
    known = set(map(clean_name, model.feature_names))
    others = [name for name in _free_columns(table, options) if model.spelt(name) not in known]
    if not others:
        raise TracerError(f"{table.source} has no column besides the model's features. Add the target.")
    return others[-1]


def _features(model: FittedModel, table: RawTable, options: DataOptions) -> list[str]:
    """In the model's order."""
    free = _free_columns(table, options)
    if not model.feature_names:
        if model.feature_count not in (None, len(free)):
            raise TracerError(
                f"The model has {counted(model.feature_count or 0, 'feature')}, but {len(free)} were given: "
                f"{listing(free)}. {_advice_on_columns(table)}"
            )
        return free
    wanted = list(map(clean_name, model.feature_names))
    by_spelling = {model.spelt(name): name for name in free}
    faults = []
    if absent := [name for name in wanted if name not in by_spelling]:
        faults.append(f"the rows lack {listing(absent)}")
    if extra := [name for name in free if model.spelt(name) not in wanted]:
        faults.append(f"the model has no {listing(extra)}")
    if faults:
        raise TracerError(f"The columns differ from the model's: {', and '.join(faults)}. {_advice_on_columns(table)}")
    return [by_spelling[name] for name in wanted]


def _advice_on_columns(table: RawTable) -> str:
    if table.frame is None:
        return "Give just those that it was fitted to; --drop leaves out any others."
    return "Give just those that it was fitted to. For a pipeline, give the whole of it, with the raw X."
