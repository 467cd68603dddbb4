"""How each library parts a node's categories in two. None tries every way, since k categories have 2^(k − 1) − 1."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from tracer.data.dataset import Bools, Floats, Ints
from tracer.maths.expr import Expr, guard
from tracer.methods.xgboost.similarity import Similarity


class CategorySums(NamedTuple):
    """Of one node, with an entry for each of the library's codes, in rising order. The last is for the gaps."""

    code: Floats
    rows: Floats
    G: Floats
    H: Floats

    @property
    def is_gap(self) -> Bools:
        return np.isnan(self.code)

    @property
    def support(self) -> Floats:
        """Each category's rows, as its share of the hessians suggests."""
        return self.H * self.rows.sum() / self.H.sum()  # type: ignore[no-any-return]


class CategorySearch(ABC):
    extra_lambda = 0.0  # added to the cover of each side

    @property
    def remark(self) -> str:
        """Beside its candidates."""
        return ""

    def for_a_column_of(self, categories: int) -> "CategorySearch":
        """The search that the library makes where there are this many."""
        return self

    @abstractmethod
    def groups(self, sums: CategorySums, similarity: Similarity) -> list[Ints]:
        """For each cut that the library scores, the entries on one side of it."""


@dataclass(frozen=True)
class OneAgainstTheRest(CategorySearch):
    library: str
    max_cat_to_onehot: int
    binned: frozenset[int] | None = None  # the codes that it tries, if not all
    tries_gaps_on_both_sides: bool = False

    @property
    def remark(self) -> str:
        return (
            f"With under {self.max_cat_to_onehot} categories (max_cat_to_onehot), {self.library} tries each against "
            "the rest."
        )

    def groups(self, sums: CategorySums, similarity: Similarity) -> list[Ints]:
        is_tried = ~sums.is_gap if self.binned is None else np.isin(sums.code, list(self.binned))
        alone = list(np.flatnonzero(is_tried)[:, None])
        with_gaps = [np.append(own, np.flatnonzero(sums.is_gap)) for own in alone]
        return alone + with_gaps * self.tries_gaps_on_both_sides


class OrderedSearch(CategorySearch):
    """It sorts the categories by a ratio, and cuts that order as it would a number (Fisher, 1958)."""

    smoothing: float

    @property
    @abstractmethod
    def method(self) -> str:
        """Which cuts of the order it tries."""

    def ratio(self, sums: CategorySums, similarity: Similarity) -> Floats:
        return sums.G / (sums.H + self.smoothing)

    def ratio_formula(self, G: Expr, H: Expr, similarity: Similarity) -> Expr:
        return G / (H + self.smoothing)

    @abstractmethod
    def takes_part(self, sums: CategorySums) -> Bools:
        """Which entries have a place in the order."""

    def order(self, sums: CategorySums, similarity: Similarity) -> Ints:
        entries = np.flatnonzero(self.takes_part(sums))
        return entries[np.argsort(self.ratio(sums, similarity)[entries], kind="stable")]


@dataclass(frozen=True)
class HistogramBoostingSearch(OrderedSearch):
    """After `_find_best_bin_to_split_category`, in scikit-learn's splitting.pyx."""

    smoothing = 10.0

    @property
    def method(self) -> str:
        return (
            "scikit-learn tries the first few of this order against the rest, and then the last few. A category with "
            "less cover than 10 average rows has no ratio, and stays with the rest."
        )

    def takes_part(self, sums: CategorySums) -> Bools:
        return sums.support >= self.smoothing

    def groups(self, sums: CategorySums, similarity: Similarity) -> list[Ints]:
        order = self.order(sums, similarity)
        middle = (len(order) + 1) // 2 if len(order) > 1 else 0
        return [order[:size] for size in range(1, middle + 1)] + [order[-size:] for size in range(1, middle)]


@dataclass(frozen=True)
class XGBoostSearch(OrderedSearch):
    """After `EnumeratePart`, in XGBoost's evaluate_splits.h."""

    max_cat_to_onehot: int
    max_cat_threshold: int

    @property
    def method(self) -> str:
        return (
            "The ratio is the value that a leaf of that category would get. XGBoost tries each cut of this order, with "
            "any gaps on each side in turn."
        )

    def for_a_column_of(self, categories: int) -> CategorySearch:
        if categories >= self.max_cat_to_onehot:
            return self
        return OneAgainstTheRest("XGBoost", self.max_cat_to_onehot, tries_gaps_on_both_sides=True)

    def ratio(self, sums: CategorySums, similarity: Similarity) -> Floats:
        return similarity.leaf_values(sums.G, similarity.some_cover(sums.H))

    def ratio_formula(self, G: Expr, H: Expr, similarity: Similarity) -> Expr:
        return guard(similarity.has_cover_formula(H), similarity.leaf_formula(G, H), 0)

    def takes_part(self, sums: CategorySums) -> Bools:
        return ~sums.is_gap

    def groups(self, sums: CategorySums, similarity: Similarity) -> list[Ints]:
        order = self.order(sums, similarity)
        sizes = range(1, min(self.max_cat_threshold, len(order)))
        return [order[:size] for size in sizes] + [order[-size:] for size in sizes]


@dataclass(frozen=True, kw_only=True)
class LightGBMSearch(OrderedSearch):
    """After `FindBestThresholdCategoricalInner`, in LightGBM's feature_histogram.cpp."""

    binned: frozenset[int]  # the rarest categories have no bin of their own
    smoothing: float  # cat_smooth
    cat_l2: float
    max_cat_to_onehot: int
    max_cat_threshold: int
    min_data_in_leaf: int
    min_data_per_group: int

    @property
    def remark(self) -> str:
        return f"For a group of categories, LightGBM adds cat_l2 = {self.cat_l2:g} to each side's cover." * bool(
            self.cat_l2
        )

    @property
    def method(self) -> str:
        return (
            "LightGBM tries the first few of this order against the rest, and then the last few. Each cut must add "
            f"about {self.min_data_per_group:,} rows (min_data_per_group), and leave as many. Gaps, and categories of "
            f"under about {self.smoothing:g} rows, stay with the rest."
        )

    @property
    def extra_lambda(self) -> float:  # type: ignore[override]
        return self.cat_l2

    def for_a_column_of(self, categories: int) -> CategorySearch:
        if len(self.binned) >= self.max_cat_to_onehot:  # the rest have a bin too, which it counts
            return self
        return OneAgainstTheRest("LightGBM", self.max_cat_to_onehot, self.binned)

    def takes_part(self, sums: CategorySums) -> Bools:
        return np.isin(sums.code, list(self.binned)) & (_rounded(sums.support) >= self.smoothing)

    def groups(self, sums: CategorySums, similarity: Similarity) -> list[Ints]:
        order = self.order(sums, similarity)
        most = min(self.max_cat_threshold, (len(order) + 1) // 2)
        rows = _rounded(sums.support)
        groups = []
        for scanned in (order[:most], order[::-1][:most]):
            at_last_cut = 0
            for size, left in enumerate(rows[scanned].cumsum(), start=1):
                right = sums.rows.sum() - left
                has_grown = left - at_last_cut >= self.min_data_per_group
                if has_grown and right >= self.min_data_per_group and min(left, right) >= self.min_data_in_leaf:
                    groups.append(scanned[:size])
                    at_last_cut = left
        return groups


def _rounded(numbers: Floats) -> Floats:
    return np.floor(numbers + 0.5)  # type: ignore[no-any-return]
