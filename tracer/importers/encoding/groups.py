"""The ways in which a model could part one feature's categories, or its gaps from its values."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import cast

import numpy as np

from tracer.data.dataset import UNSEEN, Bools, Floats, Ints
from tracer.importers.category_search import CategorySearch, CategorySums
from tracer.importers.encoding.features import MISSING, OTHER, ShownFeature, entries_of
from tracer.importers.encoding.splits import with_unseen_placed
from tracer.methods.xgboost.similarity import Similarity
from tracer.trees.learner import Goal
from tracer.trees.segments import sums_by
from tracer.trees.tree import Tree


@dataclass(frozen=True, eq=False)
class Grouping:
    """An entry is a category, or else any other value, or else a gap. A cut says which entries go left."""

    feature: ShownFeature

    searches: Mapping[int, CategorySearch]  # by the model's column

    @property
    def size(self) -> int:
        return len(self.feature.categories) + 2

    def entries(self, x: Floats) -> Ints:
        """Of some rows, from their values of the feature."""
        codes = x if self.feature.is_categorical else np.where(np.isnan(x), np.nan, UNSEEN)
        return entries_of(codes) % self.size

    @cached_property
    def _searched_column(self) -> int | None:
        return min(self.feature.tables.keys() & self.searches.keys(), default=None)

    @property
    def search(self) -> CategorySearch | None:
        """The library's own, if it takes these as categories."""
        return None if self._searched_column is None else self.searches[self._searched_column]

    @property
    def extra_lambda(self) -> float:
        return self.search.extra_lambda if self.search else 0.0

    @cached_property
    def _codes(self) -> tuple[Floats, Ints]:
        """The library's codes, and each entry's place among them. Rare categories may share one."""
        assert self._searched_column is not None
        table = self.feature.tables[self._searched_column]
        codes = np.unique(np.append(table[:OTHER][table[:OTHER] >= 0], np.nan))
        return codes, np.where(np.isin(table, codes), codes.searchsorted(table), len(codes) - 1)

    def sums(self, x: Floats, goal: Goal, rows: Ints) -> CategorySums:
        assert goal.weight is not None
        codes, place = self._codes
        of_rows = place[self.entries(x[rows])]
        by_row = np.ones(len(rows)), goal.target[rows], goal.weight[rows]
        return CategorySums(codes, *(sums_by(of_rows, values, len(codes)) for values in by_row))

    def entries_with(self, places: Ints) -> Bools:
        """Which entries have the codes at these places."""
        has_code = np.isin(self._codes[1], places)
        has_code[OTHER] = False
        return has_code

    def cuts(self, x: Floats, goal: Goal, rows: Ints) -> Bools:
        """(cuts, entries), of a node that has these rows."""
        if not self.search or not len(rows):
            return self._fixed_cuts
        groups = self.search.groups(self.sums(x, goal, rows), cast(Similarity, goal.criterion))
        return np.vstack([self._fixed_cuts, *map(self.entries_with, groups)])

    @cached_property
    def _fixed_cuts(self) -> Bools:
        """Of the columns that the trees take for numbers, such as a one-hot code's. Each has a cut at each value."""
        cuts = [np.zeros((0, self.size), dtype=bool)]
        for place, table in self.feature.tables.items():
            if place not in self.searches:
                table = with_unseen_placed(table)
                is_gap = np.isnan(table)
                at_most = table <= np.unique(table[np.isfinite(table)])[:, None]
                cuts += [at_most, at_most | is_gap] if is_gap.any() else [at_most]
        lines = np.vstack(cuts)
        return lines ^ lines[:, [OTHER]]  # type: ignore[no-any-return]

    def sides_of(self, tree: Tree, node: int) -> Bools | None:
        """A split as a cut, unless it is at a threshold."""
        if tree.group[node] is None and tree.limit[node] > -np.inf:
            return None
        sides = np.isin(np.arange(self.size), list(tree.group[node] or ()))
        sides[MISSING] = not tree.gaps_right[node]
        return sides
