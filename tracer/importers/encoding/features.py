"""The features that readers see, each with the model's columns that are made of it."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, compress, count
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from tracer.data.columns import word_for
from tracer.data.dataset import UNSEEN, Bools, Floats, Ints
from tracer.data.raw import MOST_CATEGORIES, clean_name
from tracer.errors import TracerError, listing, quoted
from tracer.importers.encoding.columns import Fill, ModelColumn, Origin
from tracer.maths.expr import GAP

OTHER, MISSING = -2, -1  # the last two entries of a table of codes
_UNSEEN_VALUE = "\0unseen"


def entries_of(codes: Floats) -> Ints:
    """Some rows' places in such a table."""
    return np.select([np.isnan(codes), codes == UNSEEN], [MISSING, OTHER], codes).astype(np.intp)


@dataclass(frozen=True, eq=False)
class ShownFeature:
    name: str
    columns: Mapping[int, ModelColumn]  # by their places in the model
    zero_is_gap: bool  # the model gets a sparse matrix, and takes what that leaves out for gaps

    @property
    def origin(self) -> Origin:
        return next(iter(self.columns.values())).origin

    @property
    def number_column(self) -> ModelColumn | None:
        return next((column for column in self.columns.values() if column.is_number), None)

    @cached_property
    def is_categorical(self) -> bool:
        has_encoder = any(column.categories is not None for column in self.columns.values())
        return has_encoder or (not self.number_column and any(isinstance(own, str) for own in self.origin.values))

    @cached_property
    def categories(self) -> list[Any]:
        """Those that its encoders know, in their order, and then any others of the training rows."""
        if not self.is_categorical:
            return []
        in_rows = dict.fromkeys(self.origin.values.tolist())
        known = (value for column in self.columns.values() for value in column.categories or ())
        values = np.fromiter(dict.fromkeys([*known, *sorted(in_rows, key=word_for)]), dtype=object)
        values = values[~self._are_gaps(values)]
        categories = [value for value in values if value in in_rows or value not in self.fillings]
        if len(categories) > MOST_CATEGORIES:
            raise TracerError(
                f"The column {quoted(self.name)} has {len(categories):,} categories; the limit is {MOST_CATEGORIES:,}."
            )
        return categories

    @cached_property
    def category_names(self) -> tuple[str, ...]:
        """One that would read as another, or as a gap, is quoted."""
        words = ["None" if value is None else word_for(value) for value in self.categories]
        counts = Counter([*words, GAP, ""])
        return tuple(word if counts[word] == 1 else repr(own) for word, own in zip(words, self.categories, strict=True))

    @cached_property
    def fillings(self) -> list[Any]:
        """What imputers put in its gaps, before any other step."""
        firsts = (column.links[0] for column in self.columns.values() if column.links)
        return list(dict.fromkeys(link.value for link in firsts if isinstance(link, Fill)))

    @cached_property
    def tables(self) -> dict[int, Floats]:
        """For each column that is not a number: its value for each category, then for any other, and for a gap."""
        tables = {}
        for place, column in self.columns.items():
            if not column.is_number:
                table = self._asked(column, [*self.categories, _UNSEEN_VALUE, np.nan])
                tables[place] = np.where(self.zero_is_gap & (table == 0), np.nan, table)
        return tables

    def _asked(self, column: ModelColumn, values: Sequence[Any]) -> Floats:
        """Infinity for what the model refuses."""
        try:
            return column.encode_numbers(np.fromiter(values, dtype=object))
        except (TypeError, ValueError):
            if len(values) == 1:
                return np.array([np.inf])
            parts = (
                [values[:-2], values[-2:]] if len(values) > 2 else [values[:1], values[1:]]
            )  # the last are likeliest
            return np.concatenate([self._asked(column, part) for part in parts])

    def _are_gaps(self, values: NDArray[Any]) -> NDArray[np.bool_]:
        return np.array([self._none_is_gap if value is None else pd.isna(value) for value in values], dtype=bool)

    @cached_property
    def _none_is_gap(self) -> bool:
        """To scikit-learn's encoders, None is a category and NaN another."""
        return all(
            None not in (column.categories or ())
            and np.array_equal(self._asked(column, [None]), self._asked(column, [np.nan]), equal_nan=True)
            for column in self.columns.values()
            if not column.is_number
        )

    def read(self, values: NDArray[Any]) -> Floats:
        """Its origin's values, as a `Dataset` holds them."""
        return self._codes(values) if self.is_categorical else self._numbers(values)

    def differs(self, place: int, x: Floats, encoded: Floats) -> Bools:
        """Which of its values do not stand for what one of its columns really has. The rules would mislead there."""
        if place in self.tables:
            entries = entries_of(x) if self.is_categorical else np.where(np.isnan(x), MISSING, OTHER)
            table = self.tables[place]
            is_another_code = (entries == OTHER) & np.isfinite(encoded) & ~np.isin(encoded, table)
            return np.where(is_another_code, False, ~np.isclose(table[entries], encoded, equal_nan=True))
        (filled,) = self.columns[place].encode_numbers(np.array([np.nan]))
        return np.where(np.isnan(x), ~np.isclose(encoded, filled, equal_nan=True), np.isnan(encoded))

    def _codes(self, values: NDArray[Any]) -> Floats:
        positions = dict.fromkeys(self.fillings, np.nan) | {own: code for code, own in enumerate(self.categories)}
        codes = np.array([positions.get(value, UNSEEN) for value in values.tolist()], dtype=float)
        unknown = np.flatnonzero(codes == UNSEEN)
        codes[unknown[self._are_gaps(values[unknown])]] = np.nan
        is_taken = np.logical_and.reduce([~np.isinf(table) for table in self.tables.values()])
        if (is_refused := ~is_taken[entries_of(codes)] & ~np.isnan(codes)).any():
            raise TracerError(
                f"{quoted(values[is_refused][0])} is not one of the categories of {quoted(self.name)}, "
                f"{listing(list(compress(self.category_names, is_taken)))}, and the model refuses any others."
            )
        return codes

    def _numbers(self, values: NDArray[Any]) -> Floats:
        numbers = as_numbers(self.name, values)
        if column := self.number_column:  # a value that the steps lose is a gap to the trees
            encoded = column.unfilled.encode_numbers(numbers)
            numbers[np.isnan(encoded) | (self.zero_is_gap & (encoded == 0))] = np.nan
        return numbers


def as_numbers(name: str, values: NDArray[Any]) -> Floats:
    try:
        return np.where(pd.isna(values), np.nan, values).astype(float)
    except (TypeError, ValueError) as error:
        raise TracerError(f"The model takes {quoted(name)} as a number: {error}.") from None


def shown_features(columns: Sequence[ModelColumn], taken: Iterable[str], zero_is_gap: bool) -> list[ShownFeature]:
    """In the order of the user's columns. An origin that serves both as a number and as categories is two features."""
    has_categories = {column.origin for column in columns if column.categories is not None}
    grouped: dict[tuple[Origin, bool], dict[int, ModelColumn]] = {}
    for place, column in enumerate(columns):
        is_categorical = column.origin in has_categories and not column.is_number
        grouped.setdefault((column.origin, is_categorical), {})[place] = column
    names = {name.casefold() for name in taken}
    features = []
    for origin, is_categorical in sorted(grouped, key=lambda key: (bool(key[0].made_by), min(key[0].needs))):
        own = grouped[origin, is_categorical]
        name = _free_name(names, origin.name, origin.made_by or ("categories" if is_categorical else "number"))
        names.add(name.casefold())
        features.append(ShownFeature(name, own, zero_is_gap))
    return features


def _free_name(taken: set[str], name: str, kind: str) -> str:
    name = clean_name(name) or kind
    choices = chain([name, f"{name} ({kind})"], (f"{name} ({kind} {number})" for number in count(2)))
    return next(choice for choice in choices if choice.casefold() not in taken)
