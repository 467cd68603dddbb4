"""Reads rows as the model's library reads them, and matches their columns and classes with the model's."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from tracer.data.arrays import base_margins, feature_frame, height_of, is_array, is_bare, is_sparse
from tracer.data.columns import ColumnReader, Reader, word_for
from tracer.data.dataset import Dataset, Feature, Floats, Rows
from tracer.data.prepare import new_rows, prepare
from tracer.data.raw import RawTable, ReadOptions, clean_name
from tracer.data.roles import DataOptions, find_all
from tracer.data.sources import read_table
from tracer.data.target import Task
from tracer.errors import TracerError, counted, listing, quoted
from tracer.importers.fitted import FittedModel

if TYPE_CHECKING:
    import pandas as pd

_CATEGORIES_NOTED = 4


class GivenRows(NamedTuple):
    """What Python gave, before any conversion."""

    X: Any = None  # not an array, where the rows are in a file
    base_margin: Any = None


def model_frame(model: FittedModel, X: Any, names: Sequence[str] = ()) -> "pd.DataFrame":
    """An array's columns get these names, or else the model's. A table of Arrow's or Polars's keeps its own."""
    own_names = list(getattr(X, "column_names", getattr(X, "columns", ())))
    frame = feature_frame(X, own_names or names or model.feature_names, model.absent)
    if model.rounds_whole_numbers and is_bare(X) and not is_sparse(X) and np.asarray(X).dtype.kind in "iu":
        return frame.astype(np.float32)
    return frame


@dataclass(frozen=True, eq=False)
class ModelReader:
    model: FittedModel
    names: Sequence[str]  # of the features, in the model's order
    reading: ReadOptions
    decimal: str | None
    categories: Mapping[str, Sequence[Any]] | None = None  # by feature, once some table has shown whose they are

    def taught_by(self, table: RawTable, X: Any) -> "ModelReader":
        """With the categories settled by the training rows, unless they are in an array."""
        return self if is_bare(X) else replace(self, categories=self._categories_in(table))

    def features_of(self, rows: Any, features: Sequence[Feature], wanted_by: str) -> Floats:
        """Of new rows: (features, rows)."""
        source = model_frame(self.model, rows, self.names) if is_array(rows) else rows
        table = self.coded(read_table(source, self.reading), rows, wanted_by)
        return new_rows(table, features, self.decimal, wanted_by)

    def coded(self, table: RawTable, X: Any, wanted_by: str) -> RawTable:
        """The table that was made from X, with each category as its code. An array holds the codes already."""
        if is_bare(X):
            return table
        reader = Reader(table, self.decimal)
        columns = list(table.columns)
        for name, categories in (self.categories or self._categories_in(table)).items():
            column = reader[table.find(name, wanted_by)]
            codes = _codes(column, categories)
            # To the library, a category that it never met is a gap. In a plain column it is likelier to be a slip.
            if column.name not in table.categorical and (unknown := np.isnan(codes) & ~column.gaps()).any():
                column.fail_at(int(unknown.argmax()), f"is not one of the model's categories, {listing(categories)}.")
            columns[column.index] = codes
        return replace(table, columns=columns)

    def _categories_in(self, table: RawTable) -> dict[str, Sequence[Any]]:
        """The model records lists of categories, but not whose they are. pandas marks those columns; a file cannot."""
        lists = self.model.categories.unplaced_lists
        if not lists:
            return {}
        reader = Reader(table, self.decimal)
        columns = {name: reader[table.find(name, "the model")] for name in self.names}
        marked = [name for name, column in columns.items() if column.name in table.categorical]
        if len(marked) == len(lists):
            return dict(zip(marked, lists, strict=True))
        lists = [own for own in lists if list(own) != list(range(len(own)))]  # these are their own codes
        fitting = [name for name, column in columns.items() if any(_holds(column, own) for own in lists)]
        if len(fitting) != len(lists) or not all(map(_holds, map(columns.__getitem__, fitting), lists)):
            raise TracerError(
                f"This {self.model.name} model was fitted to pandas categories, such as {listing(lists[0])}, and "
                f"{table.source} does not show which columns hold them. In Python, give a DataFrame with the dtypes "
                "that its fit had."
            )
        return dict(zip(fitting, lists, strict=True))

    def notes(self) -> list[str]:
        notes = []
        for name, categories in (self.categories or {}).items():
            codes = [f"{quoted(own)} is {code}" for code, own in enumerate(categories[:_CATEGORIES_NOTED])]
            rest = ", and so on" if len(categories) > _CATEGORIES_NOTED else ""
            notes.append(f"{quoted(name)} is shown by its codes, as the model has it: {', '.join(codes)}{rest}.")
        return notes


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
    options = replace(options, target=options.target or _target(model, table, options))
    return replace(
        options,
        features=_features(model, table, options),
        drop=(),
        categorical=[options.target or ""] if model.classes > 2 else (),
        positive=word_for(model.labels[1]) if len(model.labels) == 2 else None,
    )


def model_data(model: FittedModel, table: RawTable, test: RawTable | None, options: DataOptions) -> Dataset:
    task = Task(
        "classes" if model.classes else "number",
        f"this {model.name} model",
        "the model's own target",
        keeps_gaps=True,
        takes_only_numbers=True,
        known_classes=list(map(word_for, model.labels)),
    )
    data = prepare(table, test, options, task)
    if not model.takes_gaps and (gappy := [feature.name for feature in data.features if feature.has_gaps]):
        raise TracerError(
            f"This {model.name} model takes no gaps, but some values of {listing(gappy)} are missing. "
            "Fill them in as they were for its fit."
        )
    if len(data.classes) != model.classes:
        raise TracerError(
            f"The model has {model.classes} classes, but the target has {len(data.classes)}: {listing(data.classes)}."
        )
    if model.labels:
        return replace(data, given_classes=tuple(model.labels[place] for place in class_order(model, data)))
    return data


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
        if len(free) != model.feature_count:
            raise TracerError(
                f"The model has {counted(model.feature_count, 'feature')}, but {len(free)} were given: {listing(free)}."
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
        raise TracerError(
            f"The columns differ from the model's: {', and '.join(faults)}. Give just those that it was fitted to."
        )
    return [by_spelling[name] for name in wanted]


def class_order(model: FittedModel, data: Dataset) -> list[int]:
    """For each of our classes, its place among the model's. A booster's are in sort order, as ours are."""
    theirs, ours = [word_for(label) for label in model.labels], [word_for(label) for label in data.classes]
    if not theirs:
        return list(range(model.classes))
    if set(theirs) != set(ours):
        raise TracerError(f"The model's classes are {listing(theirs)}, but the target's are {listing(ours)}.")
    return [theirs.index(label) for label in ours]
