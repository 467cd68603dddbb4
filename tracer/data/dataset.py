"""A checked table, ready to boost."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]  # always float64; numpy's own annotations are no more exact than this
Ints = NDArray[np.intp]
Bools = NDArray[np.bool_]
Label = str | int | float | bool

UNSEEN = -1.0  # the code of a category that training never met; no rule names it


@dataclass(frozen=True, eq=False)
class Feature:
    name: str
    categories: tuple[str, ...] = ()  # sorted; empty for a number
    filling: float = 0.0  # of a gap in a number: the training median, or NaN where gaps stay gaps
    as_typed: bool = False  # whether NA and its like are categories, and not gaps
    has_gaps: bool = False  # that stay gaps, in the training or the held-out rows
    is_votes: bool = False  # of a given classifier; its categories are then the two classes, in their order
    is_grouped: bool = False  # a fitted model's categories: a split may send several left, and a gap stays NaN
    # By their places in the model, the names of the columns that a fitted pipeline makes of it, if it makes several.
    parts: Mapping[int, str] = field(default_factory=dict)

    def names_of(self, codes: Iterable[int]) -> list[str]:
        return [self.categories[code] for code in sorted(codes)]


def in_braces(names: Sequence[str]) -> str:
    """A group of categories. One alone needs no braces, and one that has a comma is quoted."""
    if len(names) == 1:
        return names[0]
    return "{" + ", ".join(repr(name) if set(name) & set(",{}") else name for name in names) + "}"


@dataclass(frozen=True, eq=False)
class Rows:
    x: Floats  # (features, rows); a category is its position in Feature.categories, and a gap NaN
    y: NDArray[Any]  # a number, or a position in Dataset.classes
    weight: Floats | None
    numbers: Ints  # each row's place among the data rows of its file, from 1
    names: Sequence[str] | None
    unseen: dict[tuple[int, int], str]  # by (feature, row), the words whose code is UNSEEN
    base_margin: Floats | None = None  # where each row's score starts, if not at the model's one start
    weight_without_class: Floats | None = None  # where `weight` has a fitted model's class weights in it

    def __len__(self) -> int:
        return len(self.y)

    def take(self, which: Ints) -> "Rows":
        """Some of them, to be scored: without their weights and names."""
        base_margin = None if self.base_margin is None else self.base_margin[..., which]
        return Rows(self.x[:, which].copy(), self.y[which], None, self.numbers[which], None, {}, base_margin)

    @property
    def metric_weight(self) -> Floats | None:
        """Class weights steer a fit, and are no part of how well it did."""
        return self.weight if self.weight_without_class is None else self.weight_without_class

    @cached_property
    def counted(self) -> Bools | None:
        """Which rows have any weight, or None if all do. A row of no weight is as good as absent."""
        return None if self.weight is None or self.weight.all() else self.weight > 0


@dataclass(frozen=True, eq=False)
class Dataset:
    features: tuple[Feature, ...]
    target: str
    classes: tuple[Label, ...]  # empty for a numeric target; of two, the positive class is second
    sorted_classes: tuple[int, ...]  # positions in `classes`, in sort order
    train: Rows
    held_out: Rows | None
    held_out_from_file: bool
    name_column: str | None
    weight_column: str | None
    source: str
    notes: tuple[str, ...]
    given_classes: tuple[Any, ...] = ()  # the objects that Python gave for `classes`, which are tidied for print

    @property
    def row_sets(self) -> dict[str, Rows]:
        return {"train": self.train} | ({"holdout": self.held_out} if self.held_out else {})

    @property
    def keeps_gaps(self) -> bool:
        return any(np.isnan(feature.filling) for feature in self.features)

    @property
    def has_gaps(self) -> bool:
        return any(feature.has_gaps for feature in self.features)

    @property
    def words(self) -> list[Label]:
        """All the user's text that an output can hold."""
        of_features = [word for feature in self.features for word in (feature.name, *feature.categories)]
        return [self.target, *self.classes, *of_features, *(self.train.names or ())]

    def labels(self, codes: Ints) -> NDArray[Any]:
        """The classes at these positions, as the user gave them, so that they compare equal with y."""
        classes = [own.item() if isinstance(own, np.generic) else own for own in self.given_classes or self.classes]
        are_numbers = {type(label) for label in classes} in ({bool}, {int}, {float})
        return (np.array(classes) if are_numbers else np.fromiter(classes, dtype=object))[codes]
