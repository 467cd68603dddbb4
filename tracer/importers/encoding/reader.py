"""Reads rows for a model that has a pipeline or categories, in any form that the user gives them."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any, cast

import numpy as np
import pandas as pd

from tracer.data.arrays import is_bare, is_flat, is_sparse
from tracer.data.columns import ColumnReader, Reader, word_for
from tracer.data.dataset import Dataset, Feature, Floats, Rows
from tracer.data.raw import LARGEST_NUMBER, RawTable
from tracer.data.roles import DataOptions
from tracer.errors import TracerError, listing, quoted
from tracer.importers.encoding.candidates import EncodedGrower
from tracer.importers.encoding.groups import Grouping
from tracer.importers.encoding.model import Encoding, Words, category_lists
from tracer.importers.opening import Opened
from tracer.importers.rows import ModelReader, model_data, unplaced_lists_in
from tracer.lessons.questions.dependence import Varied, position_of


@dataclass(frozen=True, eq=False)
class EncodedReader(ModelReader):
    """A DataFrame's values go to the model untouched, since " a" and "a" are different categories to it.

    A file's cells are only text. Each is taken for the training rows' value that is written so.
    """

    @cached_property
    def encoding(self) -> Encoding:
        training = self._as_fitted(self._training_frame, self.X)
        taken = [name for name in self.table.names if name not in self.names]
        return Encoding(self.model, self.names, training, self._lists, taken)

    @property
    def needed(self) -> Sequence[str]:
        return self.encoding.needed

    def opened(self, test: RawTable | None, test_X: Any, options: DataOptions) -> Opened:
        names = [feature.name for feature in self.encoding.features]
        train_x, train_unseen = self.encoding.read(self.encoding.training)
        test_x, test_unseen = self._read(test, test_X, "--test") if test else (train_x, {})
        tables = self._with_features(self.table, train_x), self._with_features(test, test_x) if test else None
        filled = [feature.name for feature in self.encoding.features if feature.fillings]
        data = model_data(self.model, *tables, replace(options, features=names), filled)
        data = replace(
            data,
            features=self.encoding.described(data.features),
            train=_with_unseen(data.train, train_unseen),
            held_out=_with_unseen(data.held_out, test_unseen if test else train_unseen) if data.held_out else None,
        )
        return Opened(self.encoding.rewritten_model(), data, partial(EncodedGrower, self.encoding))

    def features_of(self, rows: Any, features: Sequence[Feature], wanted_by: str) -> Floats:
        x = self._read(self._table_of(rows), rows, wanted_by)[0]
        for feature, values in zip(features, x, strict=True):
            if (np.abs(values) > LARGEST_NUMBER).any():
                raise TracerError(
                    f"{wanted_by}: a value of {quoted(feature.name)} is infinite or beyond {LARGEST_NUMBER:g}."
                )
        return x

    def for_the_model(self, table: RawTable, rows: Rows) -> Any:
        if self.model.categories.arrays_hold_codes and not self.model.steps:
            return self.encoding.codes(rows.x)
        return self._as_fitted(self._frame(table, None, "--test", self.needed).iloc[rows.numbers - 1], None)

    @property
    def why_fit_differs(self) -> str:
        return self.encoding.why_fit_differs

    @property
    def groupings(self) -> Mapping[int, Grouping]:
        return self.encoding.groupings

    def notes(self) -> list[str]:
        return self.encoding.notes()

    def varied(self, name: str, data: Dataset) -> Varied:
        """A column that reaches the trees as more than its own feature is varied before the pipeline."""
        names = list(dict.fromkeys([*self.needed, *(feature.name for feature in data.features)]))
        name = names[position_of(name, names)]
        if name not in self.needed or self.encoding.is_shown_as_it_is(name):
            return super().varied(name, data)
        frame = self._training_frame.iloc[data.train.numbers - 1].copy()
        place = self.names.index(name)
        column = frame.iloc[:, place]
        codes, categories = pd.factorize(column, sort=True)

        def rows_at(value: float) -> Floats:
            if _has_numbers(column):
                frame.isetitem(place, np.full(len(frame), value))
            else:
                frame.isetitem(
                    place, column.iloc[np.full(len(frame), np.argmax(codes == np.nan_to_num(value, nan=-1)))].array
                )
            return self.encoding.read(self._as_fitted(frame, None))[0]

        if _has_numbers(column):
            return Varied(Feature(name), column.to_numpy(float, na_value=np.nan), rows_at)
        return Varied(Feature(name, tuple(map(word_for, categories))), np.where(codes < 0, np.nan, codes), rows_at)

    @cached_property
    def _training_frame(self) -> pd.DataFrame:
        return self._frame(self.table, self.X, "the model", self.names)

    def _with_features(self, table: RawTable, x: Floats) -> RawTable:
        """In place of the user's columns. The target, the weights and the rows' names stay."""
        names = [feature.name for feature in self.encoding.features]
        replaced = {name.casefold() for name in (*self.names, *names)}.difference(
            map(str.casefold, self.encoding.taken)
        )
        kept = [place for place, name in enumerate(table.names) if name.casefold() not in replaced]
        columns = {table.names[place]: table.columns[place] for place in kept} | dict(zip(names, x, strict=True))
        frame = None if table.frame is None else table.frame.iloc[:, kept]  # for the labels as they were given
        table = replace(table, categorical=table.categorical & {table.names[place] for place in kept})
        return replace(table, names=list(columns), columns=list(columns.values()), sheet_columns=(), frame=frame)

    def _read(self, table: RawTable, X: Any, wanted_by: str) -> tuple[Floats, Words]:
        frame = self._frame(self._with_codes(table, X), X, wanted_by, self.needed)
        return self.encoding.read(self._as_fitted(frame, X))

    @cached_property
    def _given(self) -> pd.DataFrame:
        """The training rows as they come, with a column for each of `names`."""
        places = [self.table.find(name, "the model") for name in self.names]
        if self.table.frame is not None:
            return cast(pd.DataFrame, self.table.frame.iloc[:, places])
        reader = Reader(self.table, self.decimal)
        return pd.DataFrame({self.table.names[place]: _from_a_file(reader[place]) for place in places})

    @cached_property
    def _lists(self) -> Mapping[int, Sequence[Any]]:
        if self.model.steps:
            return {}
        lists = category_lists(self.model.categories, self._given)
        if not lists and not is_bare(self.X):
            return unplaced_lists_in(self.table, self.model, self.names, self.decimal)
        return lists

    @cached_property
    def _known(self) -> list["pd.Series[Any]"]:
        """For each column, values of the kind that the model was fitted to."""
        return [
            pd.Series(self._lists[place]) if self._lists.get(place) else self._given.iloc[:, place]
            for place in range(len(self.names))
        ]

    def _frame(self, table: RawTable, X: Any, wanted_by: str, needed: Sequence[str]) -> pd.DataFrame:
        """The model's columns, in its order and with its types."""
        reader = Reader(table, self.decimal)
        has_codes = is_bare(X) and self.model.categories.arrays_hold_codes
        columns = []
        for place, (name, known) in enumerate(zip(self.names, self._known, strict=True)):
            if name not in needed:  # the pipeline drops it
                columns.append(known.iloc[np.zeros(len(table), dtype=int)])
                continue
            cells = reader[table.find(name, wanted_by)]
            given = None if table.frame is None else table.frame.iloc[:, cells.index]
            if has_codes and self._lists.get(place):
                columns.append(_decoded(cells, self._lists[place]))
            elif given is not None and _has_numbers(given) == _has_numbers(known):
                columns.append(given)
            else:
                columns.append(_like(known, cells))
        frame = pd.concat([column.reset_index(drop=True) for column in columns], axis=1)
        return frame.set_axis(list(self.model.feature_names) or self._given.columns, axis=1)

    def _as_fitted(self, frame: pd.DataFrame, X: Any) -> Any:
        """In the form that a pipeline's first step takes."""
        if not self.model.steps:
            return frame
        if is_sparse(X):
            return X
        if X is None and is_sparse(self.X):  # rows of our own making
            return type(self.X)(frame.to_numpy())
        if is_flat(self.X):  # as a vectorizer takes its text
            return frame.iloc[:, 0]
        return frame.to_numpy() if is_bare(self.X) and not self.model.feature_names else frame


def _has_numbers(column: "pd.Series[Any]") -> bool:
    values = column.dtype.categories if isinstance(column.dtype, pd.CategoricalDtype) else column.dropna()
    return pd.api.types.is_numeric_dtype(values.infer_objects().dtype)


def _from_a_file(cells: ColumnReader) -> Any:
    """Text is a pandas category here, since only such a column can have reached a library."""
    if cells.is_numeric or {word.casefold() for word in cells.words} <= {"true", "false", ""}:
        return cells.numbers()
    return pd.Categorical([word or None for word in cells.words])


def _like(known: "pd.Series[Any]", cells: ColumnReader) -> "pd.Series[Any]":
    """Cells of a file, or of another type, as values of the known kind."""
    if _has_numbers(known):
        values = pd.Series(cells.numbers())
    else:
        by_word = {word_for(value): value for value in known.dropna().unique()}
        pairs = zip(cells.words, cells.gaps(), strict=True)
        values = pd.Series([by_word.get(word, np.nan if is_gap else word) for word, is_gap in pairs], dtype=object)
    if isinstance(known.dtype, pd.CategoricalDtype):
        categories = list(dict.fromkeys([*known.dtype.categories, *values.dropna()]))
        return values.astype(pd.CategoricalDtype(categories, known.dtype.ordered))
    with suppress(TypeError, ValueError):  # a gap or a fraction among whole numbers
        same = values.astype(known.dtype)
        if known.dtype.kind not in "iub" or (same == values).all():
            return same
    return values


def _decoded(cells: ColumnReader, categories: Sequence[Any]) -> "pd.Series[Any]":
    codes = cells.numbers()
    is_gap = np.isnan(codes)
    if not (is_known := is_gap | np.isin(codes, np.arange(len(categories)))).all():
        problem = f"is not a category's code. In an array, give 0 to {len(categories) - 1} for {listing(categories)}."
        cells.fail_at(int(is_known.argmin()), problem)
    return pd.Series(pd.Categorical.from_codes(np.where(is_gap, -1, codes).astype(int), pd.Index(categories)))


def _with_unseen(rows: Rows, unseen: Words) -> Rows:
    places = {number - 1: place for place, number in enumerate(rows.numbers.tolist())}
    return replace(rows, unseen={(index, places[row]): word for (index, row), word in unseen.items() if row in places})
