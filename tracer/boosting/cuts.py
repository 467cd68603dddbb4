"""Where one feature can be cut, in every node of a tree level at once, and what adds up on each side.

Each feature is sorted once. A feature with few values is then summed by `bincount` over (node, value); one with many
takes running sums over its rows in sorted order. Both give exactly the same cuts.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tracer.data.dataset import Bools, Floats, Ints

_SMALL_GRID = 4096


class SortedFeature:
    def __init__(self, column: Floats, categorical: bool) -> None:
        self.categorical = categorical
        self.order = np.argsort(column)
        ranked = column[self.order]
        is_new = np.concatenate(([True], ranked[1:] != ranked[:-1]))
        self.values = ranked[is_new]
        self.ranked_codes = (np.cumsum(is_new) - 1).astype(np.int32)
        self.codes = np.empty(len(column), dtype=np.intp)
        self.codes[self.order] = self.ranked_codes

    @cached_property
    def rank(self) -> NDArray[np.int32]:
        rank = np.empty(len(self.order), dtype=np.int32)
        rank[self.order] = np.arange(len(self.order), dtype=np.int32)
        return rank


class Level:
    """The nodes that are searched together. `slot` gives each row's node, and `count` for a row in none."""

    def __init__(self, slot: Ints, count: int) -> None:
        self.slot = slot
        self.count = count
        self.sizes = np.bincount(slot, minlength=count + 1)[:count]
        self.is_everything = count == 1 and self.sizes[0] == len(slot)

    def sums(self, values: Floats) -> Floats:
        if self.is_everything:
            return np.array([values.sum()])
        return _sums_by(self.slot, values, self.count + 1)[: self.count]

    def spread(self, per_node: Floats, outside: float) -> Floats:
        """Each row's share of a per-node array."""
        return per_node if self.is_everything else np.append(per_node, outside)[self.slot]

    def rows_of(self, wanted: Bools) -> Ints:
        return np.flatnonzero(np.append(wanted, False)[self.slot])


@dataclass(frozen=True)
class CutRule:
    min_leaf: int = 1
    observed: bool = False  # a threshold is the last value on the left, and not a midpoint
    empty_right: bool = False  # the textbook also cuts at the largest value


class Cuts:
    """A feature's candidate cuts, by node and then by threshold. They depend on x alone, and not on the target."""

    feature: SortedFeature
    per_node: Ints  # how many cuts each node has
    left_rows: Floats
    right_rows: Floats

    def sums(self, values: Floats) -> tuple[Floats, Floats]:
        """The sum of the rows' values on the left and on the right of each cut."""
        raise NotImplementedError

    def neighbours(self, which: Ints) -> tuple[Floats, Floats]:
        """The feature's values on either side of some cuts."""
        raise NotImplementedError

    def spread(self, per_node: NDArray[Any]) -> NDArray[Any]:
        return per_node if len(per_node) == 1 else np.repeat(per_node, self.per_node)


def find_cuts(feature: SortedFeature, level: Level, wanted: Bools, rule: CutRule) -> Cuts:
    """The cuts of the nodes that are `wanted`."""
    rows = int(level.sizes[wanted].sum())
    grid = level.count * len(feature.values)
    if feature.categorical or level.is_everything or grid <= max(rows, _SMALL_GRID):
        return _GridCuts(feature, level, wanted, rule)
    return _RunningCuts(feature, level, wanted, rule)


class _GridCuts(Cuts):
    def __init__(self, feature: SortedFeature, level: Level, wanted: Bools, rule: CutRule) -> None:
        self.feature = feature
        self._shape = (level.count, len(feature.values))
        # Picking rows out costs more than counting a few too many.
        mostly_wanted = 2 * level.sizes[wanted].sum() > len(level.slot)
        self._rows = slice(None) if mostly_wanted else level.rows_of(wanted)
        self._cell = feature.codes
        if not level.is_everything:
            self._cell = level.slot[self._rows] * len(feature.values)
            self._cell += feature.codes[self._rows]

        counts = self._grid(None)
        self._present = counts > 0
        left = counts if feature.categorical else counts.cumsum(axis=1)
        right = level.sizes[:, None] - left
        allowed = self._present & wanted[:, None] & (left >= rule.min_leaf)
        several = self._present.sum(axis=1, keepdims=True)
        if feature.categorical:
            # Of two categories, the second against the rest is the same split again.
            allowed &= (right >= rule.min_leaf) & ((several > 2) | (self._present.cumsum(axis=1) == 1))
        else:
            allowed &= (several > 1) if rule.empty_right else (right >= rule.min_leaf)
        self._at = np.flatnonzero(allowed)
        self.per_node = allowed.sum(axis=1)
        self.left_rows = left.ravel()[self._at].astype(float)
        self.right_rows = right.ravel()[self._at].astype(float)

    def _grid(self, values: Floats | None) -> NDArray[Any]:
        nodes, width = self._shape
        cells = np.bincount(self._cell, None if values is None else values[self._rows], minlength=(nodes + 1) * width)
        return cells[: nodes * width].reshape(self._shape)

    def sums(self, values: Floats) -> tuple[Floats, Floats]:
        grid = self._grid(values)
        whole = grid.sum(axis=1) if self.feature.categorical else np.cumsum(grid, axis=1, out=grid)[:, -1]
        left = grid.ravel().take(self._at)
        return left, self.spread(whole) - left

    def neighbours(self, which: Ints) -> tuple[Floats, Floats]:
        width, at = self._shape[1], self._at[which]
        present = np.flatnonzero(self._present)
        following = present[np.minimum(np.searchsorted(present, at) + 1, len(present) - 1)]
        return self.feature.values[at % width], self.feature.values[following % width]


class _RunningCuts(Cuts):
    def __init__(self, feature: SortedFeature, level: Level, wanted: Bools, rule: CutRule) -> None:
        self.feature = feature
        sizes = np.where(wanted, level.sizes, 0)
        self._ends = sizes.cumsum()
        self._starts = self._ends - sizes
        ranks = _ranks_by_node(feature, level, wanted, int(self._ends[-1]))
        self._rows = feature.order.take(ranks)
        self._codes = feature.ranked_codes.take(ranks)

        # allowed[i] is the cut between sorted rows i and i + 1.
        allowed = np.append(self._codes[1:] != self._codes[:-1], False)
        starts, ends = self._starts[wanted], self._ends[wanted]
        allowed[(starts[:, None] + np.arange(rule.min_leaf - 1)).ravel()] = False
        allowed[(ends[:, None] - 1 - np.arange(rule.min_leaf)).ravel()] = False
        if rule.empty_right:
            allowed[ends - 1] = self._codes[starts] != self._codes[ends - 1]
        self._at = np.flatnonzero(allowed)
        self.per_node = np.diff(np.searchsorted(self._at, self._ends), prepend=0)
        self.left_rows = self._at - self.spread(self._starts - 1.0)
        self.right_rows = self.spread(sizes.astype(float)) - self.left_rows

    def sums(self, values: Floats) -> tuple[Floats, Floats]:
        running = np.empty(len(self._rows) + 1)
        running[0] = 0
        np.cumsum(values.take(self._rows), out=running[1:])
        so_far = running[1:].take(self._at)
        return so_far - self.spread(running[self._starts]), self.spread(running[self._ends]) - so_far

    def neighbours(self, which: Ints) -> tuple[Floats, Floats]:
        at = self._at[which]
        following = np.minimum(at + 1, len(self._codes) - 1)
        return self.feature.values[self._codes[at]], self.feature.values[self._codes[following]]


def _ranks_by_node(feature: SortedFeature, level: Level, wanted: Bools, size: int) -> Ints:
    """The wanted rows' ranks, by node and then by value: one integer sort of the two packed together."""
    rank_bits = len(level.slot).bit_length()
    packed_type = np.int32 if rank_bits + level.count.bit_length() < 32 else np.int64
    rows = slice(None) if size == len(level.slot) else level.rows_of(wanted)
    packed: NDArray[Any] = level.slot[rows].astype(packed_type)
    packed <<= rank_bits
    packed |= feature.rank[rows]
    packed.sort()
    packed &= (1 << rank_bits) - 1
    return packed.astype(np.intp)


def thresholds(low: Floats, high: Floats, observed: bool) -> Floats:
    """Midpoints are rounded to 15 digits, so that a point exactly on one goes the same way in a spreadsheet."""
    if observed:
        return low
    size = np.maximum(np.maximum(np.abs(low), np.abs(high)), 1e-280)
    places = 14 - np.floor(np.log10(size))
    up, down = 10.0 ** np.maximum(places, 0), 10.0 ** np.maximum(-places, 0)
    middle = np.round((low + high) / 2 * up / down) * down / up
    return np.where((low <= middle) & (middle < high), middle + 0.0, low)


def _sums_by(group: Ints, values: Floats, groups: int) -> Floats:
    return np.bincount(group, values, minlength=groups).astype(float, copy=False)
