"""Where one feature can be cut, in every node of a tree level at once, and what adds up on each side.

A feature with few values is summed in a grid of (node, value); one with many takes running sums over its rows in
sorted order. Both give exactly the same cuts.
"""

from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tracer.data.dataset import Bools, Floats, Ints
from tracer.trees.coded_features import CodedFeature, radix_order
from tracer.trees.level import Channel, Level, gathered, grid_cells, grid_of, repeated, sums_by
from tracer.trees.shape import TreeShape

_SMALL_GRID = 4096


class Cuts:
    """A feature's candidate cuts, by node and then by threshold. They depend on x alone, and not on the target."""

    feature: CodedFeature
    per_node: Ints  # how many cuts each node has

    @property
    def most_per_node(self) -> Ints:
        """With any that were left out as sure to lose."""
        return self.per_node

    @property
    def rows(self) -> tuple[Floats, Floats]:
        """How many lie on the left and on the right of each cut."""
        raise NotImplementedError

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
        return repeated(per_node, self.per_node)


def find_cuts(feature: CodedFeature, level: Level, wanted: Bools, shape: TreeShape) -> Cuts:
    """The cuts of the nodes that are `wanted`."""
    rows = int(level.sizes[wanted].sum())
    grid = np.count_nonzero(wanted) * len(feature.values)
    if grid <= max(rows // 3, _SMALL_GRID):
        return _GridCuts(feature, level, wanted, shape)
    return (_SortedCategoryCuts if feature.categorical else _RunningCuts)(feature, level, wanted, shape)


class _GridCuts(Cuts):
    def __init__(self, feature: CodedFeature, level: Level, wanted: Bools, shape: TreeShape) -> None:
        self.feature, self._level, self._width = feature, level, len(feature.values)
        self._wanted = slice(None) if wanted.all() else wanted
        sizes, bundle = level.sizes[wanted], feature.bundle
        self._nodes = len(sizes)
        # Counting a few rows too many costs less than a pass over them for each feature of the bundle.
        shares_a_pass = bundle and 2 * sizes.sum() > len(level.rows) > 3 * level.count * bundle.size
        self._bundle = bundle if shares_a_pass else None
        if self._bundle:
            self._cells = (np.arange(len(sizes))[:, None] * self._width + self._bundle.members[feature]).ravel()
        else:
            self._part = level.part(wanted)
            self._cells = grid_cells(sizes, self._width, gathered(feature.codes, self._part.rows))

        counts = self._grid(level.ones)
        self._present = counts > 0
        left = counts if feature.categorical else counts.cumsum(axis=1)
        right = sizes[:, None] - left
        allowed = self._present & (left >= shape.min_leaf)
        if feature.categorical:
            # Of two categories, the second against the rest is the same split again.
            place = self._present.cumsum(axis=1)
            allowed &= (right >= shape.min_leaf) & ((place[:, -1:] > 2) | (place == 1))
        else:
            allowed &= (counts < sizes[:, None]) if shape.empty_right else (right >= shape.min_leaf)
        self._at = np.flatnonzero(allowed)
        self._per_wanted = np.bincount(self._at // self._width, minlength=len(sizes))
        self.per_node = np.zeros(level.count, dtype=np.intp)
        self.per_node[wanted] = self._per_wanted
        self._counts = left, right

    @cached_property
    def rows(self) -> tuple[Floats, Floats]:
        left, right = (side.ravel().take(self._at).astype(float) for side in self._counts)
        return left, right

    def _grid(self, channel: Channel) -> NDArray[Any]:
        """(wanted nodes, values)"""
        values: Floats | None
        if self._bundle:
            values = self._level.bundle_grid(self._bundle, channel)[self._wanted].ravel()
        else:
            values = None if channel.values is None else self._part.of(channel)
        return grid_of(self._cells, self._nodes, self._width, values)

    def sums(self, channel: Channel) -> tuple[Floats, Floats]:
        grid = self._grid(channel)
        whole = grid.sum(axis=1) if self.feature.categorical else np.cumsum(grid, axis=1, out=grid)[:, -1]
        left = grid.ravel()[self._at]
        return left, repeated(whole, self._per_wanted) - left

    def separate_sums(self, channel: Channel) -> tuple[Floats, Floats]:
        grid = self._grid(channel)
        before, after = sums_before(grid), sums_before(grid[:, ::-1])[:, ::-1]
        left, right = (grid, before + after) if self.feature.categorical else (before + grid, after)
        return left.ravel()[self._at], right.ravel()[self._at]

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
        self._part, width = level.part(wanted), len(feature.values)
        codes = gathered(feature.codes, self._part.rows)
        self._order = radix_order(grid_cells(self._part.sizes, width, codes), len(self._part.sizes) * width)
        self._codes = gathered(codes, self._order)

    def _sorted(self, channel: Channel) -> NDArray[Any]:
        return gathered(self._part.of(channel), self._order)

    def _around(self, values: NDArray[Any]) -> tuple[Floats, Floats]:
        """For each sorted row, the sums over its node's rows before it and after it."""
        before, after = np.zeros_like(values), np.zeros_like(values)
        for node in np.flatnonzero(self.per_node):
            own = slice(self._starts[node], self._ends[node])
            before[own], after[own] = sums_before(values[own]), sums_before(values[own][::-1])[::-1]
        return before, after

    def neighbours(self, which: Ints) -> tuple[Floats, Floats]:
        at = self._at[which]
        following = np.minimum(at + 1, len(self._codes) - 1)
        return self.feature.values[self._codes[at]], self.feature.values[self._codes[following]]


class _RunningCuts(_SortedCuts):
    def __init__(self, feature: CodedFeature, level: Level, wanted: Bools, shape: TreeShape) -> None:
        super().__init__(feature, level, wanted)
        # allowed[i] is the cut between sorted rows i and i + 1.
        allowed = np.append(self._codes[1:] != self._codes[:-1], False)
        starts, ends = self._starts[wanted], self._ends[wanted]
        allowed[(starts[:, None] + np.arange(shape.min_leaf - 1)).ravel()] = False
        allowed[(ends[:, None] - 1 - np.arange(shape.min_leaf)).ravel()] = False
        if shape.empty_right:
            allowed[ends - 1] = self._codes[starts] != self._codes[ends - 1]
        self._at = np.flatnonzero(allowed)
        self.per_node = np.searchsorted(self._at, self._ends) - np.searchsorted(self._at, self._starts)

    @cached_property
    def rows(self) -> tuple[Floats, Floats]:
        left = self._at - self.spread(self._starts - 1.0)
        return left, self.spread(self._sizes.astype(float)) - left

    def sums(self, channel: Channel) -> tuple[Floats, Floats]:
        has_rows = self._sizes > 0
        running, whole = running_sums(self._sorted(channel), self._sizes[has_rows])
        left = gathered(running, self._at)
        return left, repeated(whole, self.per_node[has_rows]) - left

    def separate_sums(self, channel: Channel) -> tuple[Floats, Floats]:
        values = self._sorted(channel)
        before, after = self._around(values)
        return before[self._at] + values[self._at], after[self._at]


class _SortedCategoryCuts(_SortedCuts):
    """Each run of equal codes against the rest of its node, where a grid would be huge and mostly empty."""

    def __init__(self, feature: CodedFeature, level: Level, wanted: Bools, shape: TreeShape) -> None:
        super().__init__(feature, level, wanted)
        opens = np.append(True, self._codes[1:] != self._codes[:-1])
        opens[self._starts[wanted]] = True
        self._runs = np.flatnonzero(opens)
        self._node = node = np.searchsorted(self._ends, self._runs, side="right")
        left = np.diff(self._runs, append=len(opens))
        right = self._sizes[node] - left
        is_new = (np.bincount(node)[node] > 2) | (self._runs == self._starts[node])
        self._allowed = np.flatnonzero(is_new & (np.minimum(left, right) >= shape.min_leaf))
        self._at = (self._runs + left - 1)[self._allowed]
        self.per_node = np.bincount(node[self._allowed], minlength=level.count)
        self._rows = left[self._allowed].astype(float), right[self._allowed].astype(float)

    @property
    def rows(self) -> tuple[Floats, Floats]:
        return self._rows

    def sums(self, channel: Channel) -> tuple[Floats, Floats]:
        of_runs = np.add.reduceat(self._sorted(channel), self._runs)
        left = of_runs[self._allowed]
        return left, self.spread(sums_by(self._node, of_runs, len(self._ends))) - left

    def separate_sums(self, channel: Channel) -> tuple[Floats, Floats]:
        values = self._sorted(channel)
        before, after = self._around(values)
        left = np.add.reduceat(values, self._runs)[self._allowed]
        return left, before[self._runs[self._allowed]] + after[self._at]


def running_sums(values: NDArray[Any], sizes: Ints) -> tuple[NDArray[Any], NDArray[Any]]:
    """Within runs of these sizes, in place; and each run's whole sum."""
    starts = sizes.cumsum() - sizes
    whole, first = np.add.reduceat(values, starts), values[starts]
    values[starts[1:]] -= whole[:-1]  # so that one running sum starts afresh in each run
    np.cumsum(values, out=values)
    if len(sizes) > 1:  # the rounding that a large run leaves behind would settle a small one's ties
        values -= np.repeat(values[starts] - first, sizes)
    return values, whole


def sums_before(values: NDArray[Any]) -> NDArray[Any]:
    """Along the last axis, the sum of the values before each."""
    sums = np.zeros_like(values)
    np.cumsum(values[..., :-1], axis=-1, out=sums[..., 1:])
    return sums
