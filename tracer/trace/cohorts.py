"""The running score of a set of rows, kept once for all rows that must share it."""

import numpy as np

from tracer.data.dataset import Floats, Ints, Rows
from tracer.trace.metrics import Scorer
from tracer.trees.coded_features import distinct

_ROWS_A_COHORT = 4  # with fewer, grouping would save too little
_CELLS_A_ROW = 16  # bounds the grid of (cohort, node)


class Cohorts:
    """A cohort is the rows with one target that have met in every leaf so far.

    In the metrics it counts as one row with their weight, which spares AUC from sorting every row in every round.
    When cohorts grow many, each row becomes its own.
    """

    def __init__(self, rows: Rows, start: Floats) -> None:
        """`start` is one row's score, with a last axis of length 1."""
        self._rows, self.score = rows, start
        self._of_row: Ints | None = np.zeros(len(rows), dtype=np.intp)
        y = rows.y
        if y.min() >= 0 and y.max() * _ROWS_A_COHORT < len(y) and (np.rint(y) == y).all():
            targets, self._of_row = distinct(y.astype(np.intp))
            self._regroup(np.zeros_like(targets), targets)
        else:
            self._dissolve()

    def split(self, leaves: Ints, nodes: int) -> Ints:
        """Parts the rows that a tree sends to different leaves, and gives each new cohort's leaf."""
        count, rows = self.score.shape[-1], len(self._rows)
        if self._of_row is not None and (count * _ROWS_A_COHORT > rows or count * nodes > _CELLS_A_ROW * rows):
            self._dissolve()
        if self._of_row is None:
            return leaves
        cells, self._of_row = distinct(self._of_row * nodes + leaves)
        parents, own_leaves = np.divmod(cells, nodes)
        if len(cells) > count:  # else no cohort was parted, and the scorer still fits
            self._regroup(parents, self.scorer.y.take(parents))
        return own_leaves

    def score_by_row(self) -> Floats:
        return self.score if self._of_row is None else self.score.take(self._of_row, axis=-1)

    def _regroup(self, parents: Ints, targets: Ints) -> None:
        assert self._of_row is not None
        self.score = self.score.take(parents, axis=-1)
        self.scorer = Scorer(targets, np.bincount(self._of_row, self._rows.weight).astype(float))

    def _dissolve(self) -> None:
        self.score, self._of_row = self.score_by_row(), None
        self.scorer = Scorer(self._rows.y, self._rows.weight)
