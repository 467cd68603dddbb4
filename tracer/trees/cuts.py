"""Where one feature can be cut, in every node of a tree level at once, and what adds up on each side.

A feature with few values is summed in a grid of (node, value); one with many takes running sums over its rows in
sorted order. Both give exactly the same cuts.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tracer.data.dataset import Bools, Floats, Ints
from tracer.trees.coded_features import CodedFeature
from tracer.trees.level import Channel, Level, sums_by

_SMALL_GRID = 4096


@dataclass(frozen=True)
class CutRule:
    min_leaf: int = 1
    observed: bool = False  # a threshold is the last value on the left, and not a midpoint
    empty_right: bool = False  # the textbook also cuts at the largest value


class Cuts:
    """A feature's candidate cuts, by node and then by threshold. They depend on x alone, and not on the target."""

    feature: CodedFeature
    per_node: Ints  # how many cuts each node has
    left_rows: Floats
    right_rows: Floats

    def sums(self, channel: Channel) -> tuple[Floats, Floats]:
        """The sum of the rows' values on the left and on the right of each cut, the quick way: by differences."""
        raise NotImplementedError

    def separate_sums(self, channel: Channel) -> tuple[Floats, Floats]:
        """The same with each side added up on its own, so that a small sum is not lost beside a large one."""
        raise NotImplementedError

    def neighbours(self, which: Ints) -> tuple[Floats, Floats]:
        """The feature's values on either side of some cuts."""
        raise NotImplementedError

    def spread(self, per_node: NDArray[Any]) -> NDArray[Any]:
        return per_node if len(per_node) == 1 else np.repeat(per_node, self.per_node)


def find_cuts(feature: CodedFeature, level: Level, wanted: Bools, rule: CutRule) -> Cuts:
    """The cuts of the nodes that are `wanted`."""
    rows = int(level.sizes[wanted].sum())
    grid = level.count * len(feature.values)
    if grid <= max(rows // 3, _SMALL_GRID):
        return _GridCuts(feature, level, wanted, rule)
    return (_SortedCategoryCuts if feature.categorical else _RunningCuts)(feature, level, wanted, rule)


class _GridCuts(Cuts):
    def __init__(self, feature: CodedFeature, level: Level, wanted: Bools, rule: CutRule) -> None:
        self.feature, self._level, self._width = feature, level, len(feature.values)
        # Picking rows out costs more than counting a few too many.
        mostly_wanted = 2 * level.sizes[wanted].sum() > len(level.slot)
        self._rows = slice(None) if mostly_wanted else level.rows_of(wanted)
        bundle = feature.bundle
        self._bundle = bundle if bundle and mostly_wanted and 3 * level.count * bundle.size < len(level.slot) else None
        if self._bundle:
            self._cells = (np.arange(level.count)[:, None] * self._width + self._bundle.members[feature]).ravel()
        else:
            self._cells = level.cells(feature.codes, self._width, self._rows)

        counts = self._grid(level.rows)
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

    def _grid(self, channel: Channel) -> NDArray[Any]:
        level, values = self._level, channel.values
        if self._bundle:
            return level.grid(self._cells, self._width, level.bundle_grid(self._bundle, channel).ravel())
        return level.grid(self._cells, self._width, None if values is None else values[self._rows])

    def sums(self, channel: Channel) -> tuple[Floats, Floats]:
        grid = self._grid(channel)
        whole = grid.sum(axis=1) if self.feature.categorical else np.cumsum(grid, axis=1, out=grid)[:, -1]
        left = grid.ravel().take(self._at)
        return left, self.spread(whole) - left

    def separate_sums(self, channel: Channel) -> tuple[Floats, Floats]:
        grid = self._grid(channel)
        before, after = _before(grid), _before(grid[:, ::-1])[:, ::-1]
        left, right = (grid, before + after) if self.feature.categorical else (before + grid, after)
        return left.ravel().take(self._at), right.ravel().take(self._at)

    def neighbours(self, which: Ints) -> tuple[Floats, Floats]:
        width, at = self._width, self._at[which]
        present = np.flatnonzero(self._present)
        following = present[np.minimum(np.searchsorted(present, at) + 1, len(present) - 1)]
        return self.feature.values[at % width], self.feature.values[following % width]


class _SortedCuts(Cuts):
    """The wanted nodes' rows, by node and then by value. `_at` is the last row on the left of each cut."""

    _at: Ints

    def __init__(self, feature: CodedFeature, level: Level, wanted: Bools) -> None:
        self.feature = feature
        self._sizes = np.where(wanted, level.sizes, 0)
        self._ends = self._sizes.cumsum()
        self._starts = self._ends - self._sizes
        ranks = _ranks_by_node(feature, level, wanted, int(self._ends[-1]))
        self._codes = feature.ranked_codes.take(ranks)
        self._rows = feature.order.take(ranks)

    def _sorted(self, channel: Channel) -> NDArray[Any]:
        assert channel.values is not None
        return channel.values.take(self._rows)

    def _around(self, values: NDArray[Any]) -> tuple[Floats, Floats]:
        """For each sorted row, the sums over its node's rows before it and after it."""
        before, after = np.zeros_like(values), np.zeros_like(values)
        for node in np.flatnonzero(self.per_node):
            own = slice(self._starts[node], self._ends[node])
            before[own], after[own] = _before(values[own]), _before(values[own][::-1])[::-1]
        return before, after

    def neighbours(self, which: Ints) -> tuple[Floats, Floats]:
        at = self._at[which]
        following = np.minimum(at + 1, len(self._codes) - 1)
        return self.feature.values[self._codes[at]], self.feature.values[self._codes[following]]


class _RunningCuts(_SortedCuts):
    def __init__(self, feature: CodedFeature, level: Level, wanted: Bools, rule: CutRule) -> None:
        super().__init__(feature, level, wanted)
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
        self.right_rows = self.spread(self._sizes.astype(float)) - self.left_rows

    def sums(self, channel: Channel) -> tuple[Floats, Floats]:
        running = self._sorted(channel)
        _accumulate(running)
        at_ends = np.where(self._ends > 0, running[self._ends - 1], 0.0)
        left = running.take(self._at)
        right = self.spread(at_ends) - left
        if len(at_ends) > 1:
            left -= self.spread(np.append(0.0, at_ends[:-1]))
        return left, right

    def separate_sums(self, channel: Channel) -> tuple[Floats, Floats]:
        values = self._sorted(channel)
        before, after = self._around(values)
        return before.take(self._at) + values.take(self._at), after.take(self._at)


class _SortedCategoryCuts(_SortedCuts):
    """Each run of equal codes against the rest of its node, where a grid would be huge and mostly empty."""

    def __init__(self, feature: CodedFeature, level: Level, wanted: Bools, rule: CutRule) -> None:
        super().__init__(feature, level, wanted)
        opens = np.append(True, self._codes[1:] != self._codes[:-1])
        opens[self._starts[wanted]] = True
        self._runs = np.flatnonzero(opens)
        self._node = node = np.searchsorted(self._ends, self._runs, side="right")
        left = np.diff(self._runs, append=len(opens))
        right = self._sizes[node] - left
        is_new = (np.bincount(node)[node] > 2) | (self._runs == self._starts[node])
        self._allowed = np.flatnonzero(is_new & (np.minimum(left, right) >= rule.min_leaf))
        self._at = (self._runs + left - 1)[self._allowed]
        self.per_node = np.bincount(node[self._allowed], minlength=level.count)
        self.left_rows, self.right_rows = left[self._allowed].astype(float), right[self._allowed].astype(float)

    def sums(self, channel: Channel) -> tuple[Floats, Floats]:
        of_runs = np.add.reduceat(self._sorted(channel), self._runs)
        left = of_runs.take(self._allowed)
        return left, self.spread(sums_by(self._node, of_runs, len(self._ends))) - left

    def separate_sums(self, channel: Channel) -> tuple[Floats, Floats]:
        values = self._sorted(channel)
        before, after = self._around(values)
        left = np.add.reduceat(values, self._runs).take(self._allowed)
        return left, before.take(self._runs[self._allowed]) + after.take(self._at)


def _accumulate(values: NDArray[Any], halvings: int = 2) -> None:
    """Running sums, in place. Each of cumsum's additions waits for the last, so adding pairs first is quicker."""
    if halvings:
        values[1::2] += values[:-1:2]
        _accumulate(values[1::2], halvings - 1)
        values[2::2] += values[1:-1:2]
    else:
        np.cumsum(values, out=values)


def _before(values: NDArray[Any]) -> NDArray[Any]:
    """Along the last axis, the sum of the values before each."""
    sums = np.zeros_like(values)
    np.cumsum(values[..., :-1], axis=-1, out=sums[..., 1:])
    return sums


def _ranks_by_node(feature: CodedFeature, level: Level, wanted: Bools, size: int) -> Ints:
    """The wanted rows' ranks, by node and then by value: a stable sort of the ranked rows' nodes.

    On small integers that is a radix sort. numpy's comparison sort is as quick on some processors, but on AMD Zen 4 it
    is ten times slower.
    """
    slots = level.small_slot.take(feature.order)
    if size == level.sizes.sum() and 2 * size > len(slots):
        return slots.argsort(kind="stable")[:size]
    ranks = np.flatnonzero(np.append(wanted, False).take(slots))
    return ranks.take(slots.take(ranks).argsort(kind="stable"))


def thresholds(low: Floats, high: Floats, observed: bool) -> Floats:
    """Midpoints are rounded to 15 digits, so that a point exactly on one goes the same way in a spreadsheet."""
    if observed:
        return low
    size = np.maximum(np.maximum(np.abs(low), np.abs(high)), 1e-280)
    places = 14 - np.floor(np.log10(size))
    up, down = 10.0 ** np.maximum(places, 0), 10.0 ** np.maximum(-places, 0)
    middle = np.round((low + high) / 2 * up / down) * down / up
    return np.where((low <= middle) & (middle < high), middle + 0.0, low)
