"""On big data most cuts of a many-valued feature are sure to lose, and fitting need not score them one by one.

The rows are first summed in a grid of (node, bin of neighbouring values). Those sums put a floor under the cost of
every cut in a cell. Only the cells whose floor is low enough are opened, and the winner is that of a full search.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from tracer.data.dataset import Bools, Floats, Ints
from tracer.trees.coded_features import BINS, CodedFeature, radix_order
from tracer.trees.contest import Contest
from tracer.trees.criterion import Sums
from tracer.trees.cuts import Cuts, running_sums, sums_before
from tracer.trees.level import Channel, gathered, grid_cells, grid_of, unpaired
from tracer.trees.shape import TreeShape

_LEAST_ROWS = 8 * BINS  # of a mean node. With fewer, the grid would cost more than it saves


def pays_to_shortlist(feature: CodedFeature, wanted: Bools, contest: Contest) -> bool:
    if len(feature.values) <= _LEAST_ROWS or feature.categorical or not contest.has_floors:
        return False
    return bool(contest.level.sizes[wanted].mean() > _LEAST_ROWS)


class Shortlist(Cuts):
    """The cuts between neighbouring pieces. A piece is a row of an open cell, or the whole of a closed one."""

    def __init__(self, feature: CodedFeature, wanted: Bools, shape: TreeShape, contest: Contest) -> None:
        self.feature, self._wanted, self._min_leaf, self._contest = feature, wanted, shape.min_leaf, contest
        level, width = contest.level, len(feature.values)
        self._part = part = level.part(wanted)
        sizes, rows = part.sizes, part.rows

        # Each cell has two halves: for its rows whose first channel is negative, and for the rest.
        halves = grid_cells(sizes, 2 * BINS, 2 * gathered(feature.bins.of_row, rows) + part.of(contest.is_positive))

        def by_sign(values: NDArray[Any] | None) -> tuple[NDArray[Any], NDArray[Any]]:
            grid = grid_of(halves, len(sizes), 2 * BINS, values)
            return grid[:, ::2], grid[:, 1::2]

        signed = {channel: by_sign(part.of(channel)) for channel in contest.channels}
        self._grids = {channel: np.add(*both) for channel, both in signed.items()}
        counts = np.add(*by_sign(None))
        is_open = self._cells_to_open(counts, *(half.real for half in signed[contest.channels[0]]))
        self._open_rows = np.flatnonzero(gathered(np.repeat(is_open, 2), halves))
        self._closed = np.flatnonzero(counts * ~is_open)

        # The pieces, by node and then by value. A closed cell stands at its bin's first value.
        node, bins = np.divmod(np.append(halves[self._open_rows] // 2, self._closed), BINS)
        closed_bins = bins[len(self._open_rows) :]
        codes = np.append(feature.codes[rows[self._open_rows]], feature.bins.first_code[closed_bins])
        self._order = radix_order(node * width + codes, len(sizes) * width)
        self._codes, node = codes[self._order], node[self._order]
        self._pieces = np.bincount(node)

        left, _ = running_sums(self._of_pieces(np.ones(len(self._open_rows)), counts), self._pieces)
        right = sizes[node] - left
        is_cut = self._codes[:-1] != self._codes[1:]
        self._at = np.flatnonzero(is_cut & (np.minimum(left, right)[:-1] >= shape.min_leaf))
        self._rows, self._node = (left[self._at], right[self._at]), node[self._at]
        self.per_node = np.zeros(level.count, dtype=np.intp)
        self.per_node[wanted] = np.bincount(self._node, minlength=len(sizes))

    def _of_pieces(self, of_open_rows: NDArray[Any], grid: NDArray[Any]) -> NDArray[Any]:
        return gathered(np.append(of_open_rows, grid.ravel()[self._closed]), self._order)

    def _cells_to_open(self, counts: Ints, negative: Floats, positive: Floats) -> Bools:
        """Those on either side of any cut that may win. A bin of one value hides nothing, and so stays closed."""
        at_end, floor = self._costs(counts, negative, positive)
        best = np.minimum(self._contest.best[self._wanted], at_end.min(axis=1))
        ceiling = best + self._contest.totals.tolerance[self._wanted]
        return (floor <= ceiling[:, None]) & ~self.feature.bins.has_one_value  # type: ignore[no-any-return]

    def _costs(self, counts: Ints, negative: Floats, positive: Floats) -> tuple[Floats, Floats]:
        """By cell: the cost of the cut at its end, and a floor under those of the cuts in it and at both its ends.

        The part of a cell that goes left sums to at least its negative terms, and at most its positive ones. A cost is
        least at one of those extremes, and lower still if no side gets the cell's mass.
        """
        within = np.array([counts, *unpaired(list(self._grids.values()))])
        before, after = sums_before(within), sums_before(within[..., ::-1])[..., ::-1]
        at_end = self._cost(before + within, after)
        at_end[np.minimum(before[0] + counts, after[0]) < self._min_leaf] = np.inf

        extremes = np.array(
            [self._cost(before, after, negative, positive), self._cost(before, after, positive, negative)]
        )
        # Beside too little mass a cost is ruled out, or not a number, and says nothing of the cell's real cuts.
        return at_end, np.where(np.isfinite(extremes), extremes, -np.inf).min(axis=0)

    def _cost(self, left: Floats, right: Floats, to_left: Floats | float = 0, to_right: Floats | float = 0) -> Floats:
        """Of sides given as their counts and then their channels' sums, with more terms for their first channels."""
        sides = (
            Sums(lambda: left[0], [left[1] + to_left, *left[2:]]),
            Sums(lambda: right[0], [right[1] + to_right, *right[2:]]),
        )
        with np.errstate(divide="ignore", invalid="ignore"):
            return self._contest.criterion.cost(*sides)

    @property
    def most_per_node(self) -> Ints:
        return self._wanted * (np.minimum(self._contest.level.sizes, len(self.feature.values)) - 1)  # type: ignore[no-any-return]

    @property
    def rows(self) -> tuple[Floats, Floats]:
        return self._rows

    def sums(self, channel: Channel) -> tuple[Floats, Floats]:
        pieces = self._of_pieces(self._part.of(channel)[self._open_rows], self._grids[channel])
        running, whole = running_sums(pieces, self._pieces)
        return running[self._at], whole[self._node] - running[self._at]

    def neighbours(self, which: Ints) -> tuple[Floats, Floats]:
        at = self._at[which]
        return self.feature.values[self._codes[at]], self.feature.values[self._codes[at + 1]]
