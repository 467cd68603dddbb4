"""Exact SHAP values of a sum of trees, as path-dependent TreeSHAP defines them (Lundberg, Erion and Lee, 2018).

Suppose that only some of a row's columns are known. At a split on a known column the row goes its own way. At any
other it goes both ways, each with that child's share of the cover. This gives the trees an expected value for each
subset of the columns, and a column's SHAP value is its Shapley value in that game.

No subset is listed here. Let each column be known with probability t. A leaf is then reached with a chance that is a
product, with a factor for each column on its path:

    t * fits + (1 - t) * share

`fits` is 1 if the row passes all the path's rules on that column, and `share` is the part of the cover that does. A
Shapley value is what knowing the column adds, averaged over t from 0 to 1 (Owen, 1972). That is a polynomial in t, so
a few points of Gauss-Legendre quadrature give its average exactly.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tracer.data.dataset import Bools, Floats, Ints
from tracer.trees.forest import Forest

_NONE = -1  # as a node. Arrays that it indexes have a last entry for it.


@dataclass(frozen=True, eq=False)
class TreeGame:
    """Every array has an entry a node of the forest. What does not depend on the row is worked out once."""

    forest: Forest
    covers: Floats
    columns: Ints  # that each split tests. They are the players.

    @cached_property
    def branch_shares(self) -> Floats:
        """Of its parent's cover. The children of a node that has none share alike."""
        of_parent = self.covers[self.forest.nodes.parent]
        shares: Floats = np.divide(self.covers, of_parent, out=np.full(len(of_parent), 0.5), where=of_parent > 0)
        shares[self.forest.roots] = 1
        return shares

    @cached_property
    def _earlier(self) -> Ints:
        """The nearest node above that a rule on the same column led to, if there is one."""
        parent = self.forest.nodes.parent
        earlier = np.full(len(parent), _NONE)
        seeking = np.flatnonzero(parent != _NONE)
        above = parent[seeking]
        while len(seeking):
            has_rule = parent[above] != _NONE
            is_same = has_rule & (self.columns[parent[above]] == self.columns[parent[seeking]])
            earlier[seeking[is_same]] = above[is_same]
            goes_on = has_rule & ~is_same
            seeking, above = seeking[goes_on], parent[above[goes_on]]
        return earlier

    def _over_its_column(self, by_branch: Floats | Bools) -> Floats:
        """The product over those branches on the way to a node that test the same column as its own."""
        products = np.append(by_branch, 1.0)
        for level in self.forest.levels:
            products[level] *= products[self._earlier[level]]
        return products

    def _down_the_path(self, by_branch: Floats) -> Floats:
        """The product over all the branches on the way to a node."""
        products = by_branch.copy()
        for level in self.forest.levels:
            products[level] *= products[self.forest.nodes.parent[level]]
        return products

    def _below(self, by_node: Floats) -> Floats:
        """The sum over the leaves at or below a node."""
        sums = by_node.copy()
        for level in reversed(self.forest.levels):
            left, right = level[::2], level[1::2]
            sums[self.forest.nodes.parent[left]] = sums[left] + sums[right]
        return sums

    def expected(self, values: Floats) -> Floats:
        """By tree, its expected value when nothing is known. `values` are its leaves'."""
        return self._below(self._down_the_path(self.branch_shares) * values)[self.forest.roots]

    def credits(self, row: Floats, values: Floats) -> Floats:
        """By split. A column's SHAP value is the sum of the credits of the splits that test it."""
        forest, earlier = self.forest, self._earlier
        fits = self._over_its_column(forest.turns(row))
        share = self._over_its_column(self.branch_shares)

        credits = np.zeros(len(forest))
        for t, weight in zip(*_quadrature(degree=len(forest.levels) - 1), strict=True):
            factor = t * fits + (1 - t) * share
            # A column has one factor on a path, so a later rule's takes the place of an earlier one's.
            chance = self._down_the_path(_ratio(factor[:-1], factor[earlier]))
            # Knowing the column turns its factor from `share` into `fits`. Here too, only its last rule counts.
            gain = _ratio(fits - share, factor)
            credits += weight * self._below(chance * values) * (gain[:-1] - gain[earlier])

        left = forest.nodes.left[forest.splits]
        return credits[left] + credits[left + 1]


def _quadrature(degree: int) -> tuple[Floats, Floats]:
    """Points from 0 to 1, and their weights, that average any polynomial of this degree exactly."""
    points, weights = np.polynomial.legendre.leggauss(max(degree, 0) // 2 + 1)
    return (points + 1) / 2, weights / 2


def _ratio(top: Floats, bottom: Floats) -> Floats:
    """A factor of 0 belongs to a branch that nothing reaches."""
    return np.divide(top, bottom, out=np.zeros(len(top)), where=bottom > 0)
