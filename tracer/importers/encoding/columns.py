"""A column that a model's trees split, and how it is made from something that readers can be shown."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from tracer.data.dataset import Floats

Link = Callable[[NDArray[Any]], NDArray[Any]]  # what one step does to a column's values


@dataclass(frozen=True, eq=False)
class Origin:
    """One of the user's columns, or an output of a step that cannot be undone."""

    name: str
    values: NDArray[Any]
    needs: frozenset[int]  # the user's columns that it depends on
    made_by: str = ""  # that step


@dataclass(frozen=True, eq=False)
class Fill:
    """An imputer's link."""

    value: Any

    def __call__(self, values: NDArray[Any]) -> NDArray[Any]:
        filled = values.copy()
        filled[[value is not None for value in values] & pd.isna(values)] = self.value  # None is no gap to an imputer
        return filled


@dataclass(frozen=True, eq=False)
class Lookup:
    """The link by which a library gives categories their codes."""

    codes: Mapping[Any, float]
    unseen: float | None  # None if it refuses them

    def __call__(self, values: NDArray[Any]) -> NDArray[Any]:
        codes = [self.codes.get(value, np.nan if pd.isna(value) else self.unseen) for value in values]
        if None in codes:
            raise ValueError("a category is unseen")
        return np.array(codes, dtype=float)


@dataclass(frozen=True, eq=False)
class ModelColumn:
    """Of a number, the links keep the values' order. Of categories, they may give each any value."""

    origin: Origin
    name: str
    links: tuple[Link, ...] = ()
    categories: Sequence[Any] | None = None  # those that its encoder knows
    is_cross_fitted: bool = False  # the model was fitted to other values of it than it predicts from
    marks_gaps: bool = False  # it says only whether the origin is missing

    @property
    def is_number(self) -> bool:
        return self.categories is None and not self.marks_gaps

    @property
    def keeps_values(self) -> bool:
        """Whether all that it does is to fill gaps."""
        return all(isinstance(link, Fill) for link in self.links)

    @property
    def unfilled(self) -> "ModelColumn":
        """Without its imputers, which would hide a value that an earlier step loses, as a logarithm does."""
        return replace(self, links=tuple(link for link in self.links if not isinstance(link, Fill)))

    def then(self, link: Link, **changes: Any) -> "ModelColumn":
        return replace(self, links=(*self.links, link), **changes)

    def encode(self, values: NDArray[Any]) -> NDArray[Any]:
        for link in self.links:
            values = link(values)
        return values

    def encode_numbers(self, values: Floats) -> Floats:
        with np.errstate(all="ignore"):  # a logarithm may be asked for a negative number
            return np.asarray(self.encode(values), dtype=float)
