"""All that lies between the user's rows and a model's trees."""

import warnings
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from tracer.data.arrays import is_sparse
from tracer.data.columns import word_for
from tracer.data.dataset import UNSEEN, Feature, Floats
from tracer.errors import TracerError, first_line, listing, quoted
from tracer.importers.category_search import CategorySearch
from tracer.importers.encoding.columns import Fill, Link, Lookup, ModelColumn, Origin
from tracer.importers.encoding.features import ShownFeature, as_numbers, entries_of, shown_features
from tracer.importers.encoding.groups import Grouping
from tracer.importers.encoding.splits import rewritten
from tracer.importers.encoding.steps import each_column, through
from tracer.importers.fitted import Categories, FittedModel

Words = dict[tuple[int, int], str]  # by feature and row
_NOT_SPARSE = "XGBoost takes the zeros of a sparse matrix for gaps. Fit the pipeline with sparse_threshold=0."


@dataclass(frozen=True, eq=False)
class Encoding:
    model: FittedModel
    names: Sequence[str]  # of the user's columns
    training: Any  # the rows, in the form that the model takes
    lists: Mapping[int, Sequence[Any]]  # by the column of a bare model, the values that it takes as 0, 1, 2 and so on
    taken: Sequence[str]  # names that no feature may have

    @cached_property
    def _training_output(self) -> tuple[Any, list[ModelColumn]]:
        return self._through_the_steps(self.training)

    @cached_property
    def features(self) -> list[ShownFeature]:
        columns = self._as_the_trees_get(*self._training_output)
        return shown_features(columns, self.taken, self._zero_is_gap)

    @cached_property
    def needed(self) -> list[str]:
        """The user's columns that reach the trees."""
        places = frozenset[int]().union(*(feature.origin.needs for feature in self.features))
        return [self.names[place] for place in sorted(places)]

    def is_shown_as_it_is(self, name: str) -> bool:
        """Whether one of the user's columns makes only one feature, which has its values."""
        first, *others = (own for own in self.features if self.names.index(name) in own.origin.needs)
        return not (others or first.origin.made_by or (self._zero_is_gap and first.number_column))

    def read(self, data: Any) -> tuple[Floats, Words]:
        """(features, rows), and the categories that the model never met."""
        output = self._training_output if data is self.training else self._through_the_steps(data)
        if self.model.steps and np.isnan(self.model.absent) and is_sparse(output[0]) != self._zero_is_gap:
            raise TracerError(
                f"{self.model.name} reads zeros otherwise in a sparse matrix. Give rows as its fit had them."
            )
        columns = self._as_the_trees_get(*output)
        values = [columns[min(feature.columns)].origin.values for feature in self.features]
        x = np.array([feature.read(own) for feature, own in zip(self.features, values, strict=True)])
        self._check(x, output[0], values)
        is_unseen = (x == UNSEEN) & np.array([[feature.is_categorical] for feature in self.features])
        return x, {(index, row): word_for(values[index][row]) for index, row in np.argwhere(is_unseen).tolist()}

    def _check(self, x: Floats, output: Any, values: Sequence[NDArray[Any]]) -> None:
        """A feature has one value in a row, from which all its columns follow. The steps' real output must agree."""
        feature_at = {place: index for index, feature in enumerate(self.features) for place in feature.columns}
        for place, real in enumerate(each_column(output, self.model.absent)):
            index = feature_at[place]
            feature = self.features[index]
            coded = self._coded(place, ModelColumn(Origin(feature.name, real, frozenset()), feature.name))
            encoded = as_numbers(feature.name, coded.encode(real))
            if not self.model.takes_gaps and np.isnan(encoded).any():
                raise TracerError(
                    f"This {self.model.name} model takes no gaps, and the pipeline leaves one in "
                    f"{quoted(feature.name)}, in row {np.isnan(encoded).argmax() + 1:,}. Give that row a value."
                )
            if (differs := feature.differs(place, x[index], encoded)).any():
                advice = _NOT_SPARSE if self._zero_is_gap else "Give a gap as NaN, or give another value."
                raise TracerError(
                    f"Row {differs.argmax() + 1:,} cannot be traced. Its {quoted(feature.name)} is "
                    f"{quoted(values[index][differs.argmax()])}, which is a gap to one part of the model and a value "
                    f"to another. {advice}"
                )

    def codes(self, x: Floats) -> Floats:
        """Of a bare model: (rows, columns), with each category as the model's own code."""
        columns = {place: x[index] for index, feature in enumerate(self.features) for place in feature.columns}
        for feature in self.features:
            for place, table in feature.tables.items():
                columns[place] = table[entries_of(columns[place])]
        return np.column_stack([columns[place] for place in sorted(columns)])

    def described(self, features: Iterable[Feature]) -> tuple[Feature, ...]:
        """The features that were read from the codes, with what those stand for."""
        described = []
        for feature, own in zip(features, self.features, strict=True):
            parts = {place: column.name for place, column in own.columns.items()} if len(own.columns) > 1 else {}
            described.append(
                replace(feature, categories=own.category_names, is_grouped=own.is_categorical, parts=parts)
            )
        return tuple(described)

    @cached_property
    def _searches(self) -> dict[int, CategorySearch]:
        """By each column that the model splits into groups."""
        searches = {}
        for feature in self.features:
            for place in feature.columns.keys() & self.model.categories.searches.keys():
                codes = feature.tables[place]
                count = 1 + int(codes[np.isfinite(codes)].max(initial=0))
                searches[place] = self.model.categories.searches[place].for_a_column_of(count)
        return searches

    @cached_property
    def groupings(self) -> dict[int, Grouping]:
        """By each feature that has categories, or a column to mark its gaps."""
        return {index: Grouping(own, self._searches) for index, own in enumerate(self.features) if own.tables}

    def rewritten_model(self) -> FittedModel:
        extra_lambdas = np.zeros(sum(len(feature.columns) for feature in self.features))
        for place, search in self._searches.items():
            extra_lambdas[place] = search.extra_lambda
        return rewritten(self.model, self.features, extra_lambdas)

    def notes(self) -> list[str]:
        notes = []
        if dropped := [name for name in self.names if name not in self.needed]:
            notes.append(f"The pipeline leaves out {listing(dropped)}.")
        for step in dict.fromkeys(own.origin.made_by for own in self.features if own.origin.made_by):
            outputs = listing([own.name for own in self.features if own.origin.made_by == step])
            notes.append(
                f"The pipeline's {step} cannot be undone, so rules are in its outputs and their units: {outputs}."
            )
        filled = [own for own in self.features if own.fillings and np.isnan(own.read(own.origin.values)).any()]
        if filled:
            fills = _some([f"{quoted(own.name)} with {_briefly(own.fillings[0])}" for own in filled])
            notes.append(f"The pipeline fills the gaps in {fills}. Each gap goes the way of that value.")
        if self._zero_is_gap and (numbers := [own.name for own in self.features if own.number_column]):
            notes.append(
                f"The pipeline gives {self.model.name} a sparse matrix, in which a 0 is a missing value. So in "
                f"{listing(numbers)}, what becomes 0 is shown as a gap, and a gap that is filled is shown filled."
            )
        return notes

    @property
    def why_fit_differs(self) -> str:
        if not any(column.is_cross_fitted for column in self._training_output[1]):
            return ""
        return "in its fit, TargetEncoder gave each fold of the rows other values than it now predicts with"

    @property
    def _zero_is_gap(self) -> bool:
        return bool(self.model.steps and np.isnan(self.model.absent) and is_sparse(self._training_output[0]))

    def _through_the_steps(self, data: Any) -> tuple[Any, list[ModelColumn]]:
        pairs = enumerate(zip(self.names, each_column(data), strict=True))
        columns = [ModelColumn(Origin(name, values, frozenset([place])), name) for place, (name, values) in pairs]
        for step in self.model.steps:
            try:
                with warnings.catch_warnings(action="ignore"):  # such as that a category is unknown
                    data, columns = through(step, data, columns)
            except TracerError:
                raise
            except Exception as error:  # a step may be anyone's
                raise TracerError(
                    f"The pipeline's {type(step).__name__} cannot transform these rows. It says: {first_line(error)}"
                ) from error
        return data, columns

    def _as_the_trees_get(self, output: Any, columns: Sequence[ModelColumn]) -> list[ModelColumn]:
        """With what the library itself does to them."""
        columns = [self._coded(place, column) for place, column in enumerate(columns)]
        return [_filled(column) if self._zero_is_gap and column.is_number else column for column in columns]

    @cached_property
    def _lists(self) -> Mapping[int, Sequence[Any]]:
        if not self.model.steps:
            return self.lists
        output = self._training_output[0]
        return category_lists(self.model.categories, output if isinstance(output, pd.DataFrame) else pd.DataFrame())

    def _coded(self, place: int, column: ModelColumn) -> ModelColumn:
        categories = self.model.categories
        if known := self._lists.get(place):
            link: Link = Lookup({value: code for code, value in enumerate(known)}, categories.unseen)
        elif place in categories.searches:  # its values are their own codes, less any fraction
            known = self._codes_in_groups.get(place, [])
            link = _whole_numbers
            if not column.links:
                values = np.trunc(as_numbers(column.name, column.origin.values))
                column = replace(column, origin=replace(column.origin, values=values))
        else:
            return column
        if not column.is_number:
            return column.then(link)
        return column.then(link, categories=known if column.keeps_values else ())

    @cached_property
    def _codes_in_groups(self) -> dict[int, list[int]]:
        """By column. The rows that are given need not have them all."""
        codes: dict[int, set[int]] = {}
        for nodes in chain.from_iterable(self.model.rounds):
            for place, group in zip(nodes.feature.tolist(), () if nodes.group is None else nodes.group, strict=False):
                codes.setdefault(place, set()).update(group or ())
        return {place: sorted(own) for place, own in codes.items()}


def category_lists(categories: Categories, frame: pd.DataFrame) -> dict[int, Sequence[Any]]:
    """By column. Where a model does not record whose a list is, or what is in it, the dtypes of its rows say."""
    marked = {
        place: kind.categories.tolist()
        for place, kind in enumerate(frame.dtypes)
        if isinstance(kind, pd.CategoricalDtype)
    }
    if len(marked) == len(categories.unplaced_lists) > 0:
        return dict(zip(marked, categories.unplaced_lists, strict=True))
    return {place: known or marked.get(place, []) for place, known in categories.lists.items()}


def _whole_numbers(values: NDArray[Any]) -> NDArray[Any]:
    return np.trunc([-1 if isinstance(value, str) else value for value in values.tolist()], dtype=float)


def _filled(column: ModelColumn) -> ModelColumn:
    """A feature has only one kind of gap. Where that is a zero, any that an imputer fills are shown filled."""
    count = max((place for place, link in enumerate(column.links, start=1) if isinstance(link, Fill)), default=0)
    if not count:
        return column
    filling = replace(column, links=column.links[:count])
    made_by = column.origin.made_by if filling.keeps_values else "SimpleImputer"
    origin = replace(
        column.origin, values=filling.encode(as_numbers(column.name, column.origin.values)), made_by=made_by
    )
    return replace(column, origin=origin, links=column.links[count:])


def _briefly(value: Any) -> str:
    return f"{value:.6g}" if isinstance(value, float) else quoted(value)


def _some(phrases: Sequence[str], most: int = 6) -> str:
    rest = f", and {len(phrases) - most:,} more" if len(phrases) > most else ""
    return ", ".join(phrases[:most]) + rest
