"""Where the segments of a batch can be cut, and what adds up on each side."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

import numpy as np

from tracer.data.dataset import Bools, Floats, Ints
from tracer.trees.criterion import Sums
from tracer.trees.search.histogram import Batch, Histogram
from tracer.trees.segments import gathered, repeated, running_sums, sizes_of, sums_around, sums_by
from tracer.trees.shape import TreeShape
from tracer.trees.tree import Tree


class Cuts(ABC):
    """In order of segment and then of threshold."""

    def __init__(self, batch: Batch, bounds: Ints) -> None:
        self.batch = batch
        self.bounds = bounds
        self.per_segment = sizes_of(bounds)

    @abstractmethod
    def sides(self, channels: Sequence[Floats], separately: bool) -> tuple[Sums, Sums]:
        """The sums on the left and on the right of each cut, of channels in level order.

        The quick way finds the right side by subtraction, which can lose a small sum beside a large one.
        """

    @abstractmethod
    def neighbours(self, which: Ints) -> tuple[Floats, Floats]:
        """The feature's values on either side of some cuts."""

    def own_cuts(self, tree: Tree, is_own: Bools, shape: TreeShape) -> Ints:
        """For each node of the level, the cut that is its split, or -1. `is_own` says whose split is of this scan."""
        nodes = self.batch.level.nodes
        low, high = self.neighbours(np.arange(self.bounds[-1]))
        slot = self.batch.node.repeat(self.per_segment)
        limit = tree.limit[nodes][slot]
        # A cut that is at a value, and not between two, is known by that value.
        is_at_value = self.batch.is_categorical or not shape.has_midpoints
        is_here = low == limit if is_at_value else (low <= limit) & (limit < high)
        which = np.flatnonzero(is_here & is_own[slot])
        found = np.full(len(nodes), -1)
        found[slot[which]] = which
        return found

    def segment_of(self, which: Ints) -> Ints:
        return self.bounds.searchsorted(which, side="right") - 1


class HistogramCuts(Cuts):
    """A number is cut between neighbouring bins. A category is parted from the rest of its node."""

    def __init__(self, histogram: Histogram, shape: TreeShape) -> None:
        batch = histogram.batch
        left = histogram.counts
        if not batch.is_categorical:
            left = left.cumsum() - repeated(batch.bounds[:-1], histogram.sizes)
        right = repeated(batch.sizes, histogram.sizes) - left
        allowed = np.minimum(left, right) >= shape.min_leaf
        last = histogram.bounds[1:] - 1
        if batch.is_categorical:
            allowed[last[histogram.sizes == 2]] = False  # of two categories, the second makes the same split again
        elif shape.empty_right:
            allowed[last] = histogram.sizes > 1

        self._histogram = histogram
        self._at = np.flatnonzero(allowed)  # the last bin on the left of each cut
        self._left_rows = gathered(left, self._at)
        self._right_rows = gathered(right, self._at)
        super().__init__(batch, self._at.searchsorted(histogram.bounds))

    def sides(self, channels: Sequence[Floats], separately: bool) -> tuple[Sums, Sums]:
        both_sides = self._separately if separately else self._by_subtraction
        left, right = zip(*map(both_sides, self._histogram.sums(channels)), strict=True)
        return Sums(self._left_rows, left), Sums(self._right_rows, right)

    def _by_subtraction(self, sums: Floats) -> tuple[Floats, Floats]:
        bounds = self._histogram.bounds
        if self.batch.is_categorical:
            whole = np.add.reduceat(sums, bounds[:-1])
        else:
            sums = running_sums(sums, bounds)
            whole = sums[bounds[1:] - 1]  # from the same sum, so that no weight comes out negative
        left = gathered(sums, self._at)
        return left, repeated(whole, self.per_segment) - left

    def _separately(self, sums: Floats) -> tuple[Floats, Floats]:
        before, after = sums_around(sums, self._histogram.bounds)
        if self.batch.is_categorical:
            return sums[self._at], (before + after)[self._at]
        return (before + sums)[self._at], after[self._at]

    def neighbours(self, which: Ints) -> tuple[Floats, Floats]:
        batch = self.batch
        segment = self.segment_of(which)
        below = self._at[which]
        above = np.minimum(below + 1, self._histogram.bounds[segment + 1] - 1)
        codes = self._histogram.bins[np.array([below, above])] - batch.bin_bounds[segment]
        low, high = batch.codebook.values(batch.scan[segment], codes)
        return low, high


class ListedCuts(Cuts):
    """Of one segment, at thresholds that are listed beforehand. A side may then be empty."""

    def __init__(self, batch: Batch, values: Floats, thresholds: Floats) -> None:
        super().__init__(batch, np.array([0, len(thresholds)]))
        self._thresholds = thresholds
        self._first_cut_above = np.searchsorted(thresholds, values)
        self._left_rows, self._right_rows = self._both_sides(np.ones(len(values)))

    def sides(self, channels: Sequence[Floats], separately: bool) -> tuple[Sums, Sums]:
        left, right = zip(*map(self._both_sides, channels), strict=True)
        return Sums(self._left_rows, left), Sums(self._right_rows, right)

    def _both_sides(self, values: Floats) -> tuple[Floats, Floats]:
        between = sums_by(self._first_cut_above, values, len(self._thresholds) + 1)
        return between.cumsum()[:-1], between[::-1].cumsum()[::-1][1:]

    def neighbours(self, which: Ints) -> tuple[Floats, Floats]:
        return self._thresholds[which], self._thresholds[which]
