"""Which of a level's lanes are searched in one pass, and in what way."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence

import numpy as np

from tracer.data.dataset import Bools
from tracer.frozen import frozen
from tracer.trees.coded_features import Bundle, Codebook
from tracer.trees.contest import Contest
from tracer.trees.cuts import Cuts, cuts_among
from tracer.trees.lanes import Lanes
from tracer.trees.level import Level
from tracer.trees.pieces import BundledHistogram, Histogram, Pieces, SortedRows
from tracer.trees.shape import TreeShape
from tracer.trees.shortlist import BinnedRows, Shortlist, pays_to_shortlist

_MOST_ROWS = 150_000  # of a pass of several scans. Longer arrays fall out of the processor's cache
_CELLS_A_ROW = 0.5  # with more, a histogram is mostly empty, and sorting is quicker
_SMALL_HISTOGRAM = 4096
_Way = Callable[[Lanes], Pieces]


@frozen
class _Plan:
    """The part of a level's search that does not depend on the target."""

    in_full: Bools
    shortlisted: Bools
    cuts: Sequence[Cuts]
    binned: Sequence[BinnedRows]


class CutFinder:
    """A choice of lanes, such as `wanted`, is (scans, nodes)."""

    def __init__(self, codebook: Codebook, shape: TreeShape, root: Level) -> None:
        """A root that many rounds share is planned only once."""
        self.codebook, self.shape, self._root = codebook, shape, root
        self._root_plan: _Plan | None = None

    def all_cuts(self, wanted: Bools, contest: Contest) -> Iterator[Cuts]:
        """For listing: a scan at a time."""
        for scan in np.flatnonzero(wanted.any(axis=1)).tolist():
            yield self.cuts_of_scan(self._lanes(contest.level, [scan], wanted))

    def cuts_of_scan(self, lanes: Lanes) -> Cuts:
        return cuts_among(_way(lanes.bounds[-1], lanes.cell_bounds[-1])(lanes), self.shape)

    def contenders(self, wanted: Bools, contest: Contest) -> Iterator[Cuts]:
        """For fitting: in few passes. Shortlists come last, when the others have left them a cost to beat."""
        shortlisted = wanted & pays_to_shortlist(self.codebook, contest)
        plan = self._plan(contest.level, wanted & ~shortlisted, shortlisted)
        yield from plan.cuts
        for binned in plan.binned:
            yield cuts_among(Shortlist(binned, contest, self.shape.min_leaf), self.shape)

    def _plan(self, level: Level, in_full: Bools, shortlisted: Bools) -> _Plan:
        plan = self._root_plan if level is self._root else None
        if plan and (plan.in_full == in_full).all() and (plan.shortlisted == shortlisted).all():
            return plan
        cuts = [cuts_among(pieces, self.shape) for pieces in self._pieces(level, in_full)]
        rows = (shortlisted @ level.sizes).tolist()
        scans = [scan for scan, own in enumerate(rows) if own]
        binned = [BinnedRows(self._lanes(level, few, shortlisted)) for few in _passes(scans, rows)]
        plan = _Plan(in_full, shortlisted, cuts, binned)
        if level is self._root:
            self._root_plan = plan
        return plan

    def _pieces(self, level: Level, wanted: Bools) -> Iterator[Pieces]:
        codebook = self.codebook
        rows, cells = (wanted @ level.sizes).tolist(), (wanted.sum(axis=1) * codebook.widths).tolist()
        bundled = defaultdict[Bundle | None, list[int]](list)
        for scan, feature in enumerate(codebook.features):
            if rows[scan]:
                bundled[feature.bundle].append(scan)

        alike = defaultdict[tuple[_Way, bool], list[int]](list)
        for bundle, scans in bundled.items():
            # Summing a few rows too many costs less than a pass over them for each feature of the bundle.
            if bundle and sum(rows[scan] for scan in scans) > 1.5 * len(level.rows) > 4 * level.count * bundle.size:
                yield BundledHistogram(self._lanes(level, scans, wanted))
                continue
            for scan in scans:
                alike[_way(rows[scan], cells[scan]), codebook.is_categorical[scan]].append(scan)
        for (way, _), scans in alike.items():
            for few in _passes(scans, rows):
                yield way(self._lanes(level, few, wanted))

    def _lanes(self, level: Level, scans: list[int], wanted: Bools) -> Lanes:
        own = np.zeros(wanted.shape, dtype=bool)
        own[scans] = wanted[scans]
        return Lanes(level, self.codebook, own)


def _way(rows: int, cells: int) -> _Way:
    return Histogram if cells <= max(rows * _CELLS_A_ROW, _SMALL_HISTOGRAM) else SortedRows


def _passes(scans: list[int], rows: list[int]) -> list[list[int]]:
    """The scans, a few at a time. `rows` is by scan."""
    passes, room = list[list[int]](), 0
    for scan in scans:
        if rows[scan] > room:
            passes.append([])
            room = _MOST_ROWS
        passes[-1].append(scan)
        room -= rows[scan]
    return passes
