"""The training rows' scores, as one of their columns is swept over a grid of values."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from tracer.data.dataset import Bools, Floats, Ints
from tracer.trace.run import AnyRun
from tracer.trees.tree import Tree

_SCORES_A_BATCH = 250_000


class Curves(NamedTuple):
    average: Floats  # (scores, values)
    of_rows: Floats  # (scores, values, rows), for a few rows


def sweep(run: AnyRun, rows_at: Callable[[float], Floats], grid: Floats, few_rows: Ints) -> Curves:
    """`rows_at` gives the rows as the trees see them, if the column has some value in all of them."""
    if shared := _SharedValues.of(rows_at, grid):
        return _by_batches_of_rows(run, shared, few_rows)
    averages, of_rows = [], []
    for value in grid.tolist():
        scores = np.atleast_2d(run.score(rows_at(value)))
        averages.append(np.average(scores, axis=-1, weights=run.data.train.metric_weight))
        of_rows.append(scores[:, few_rows])
    return Curves(np.stack(averages, axis=1), np.stack(of_rows, axis=1))


@dataclass(frozen=True, eq=False)
class _SharedValues:
    """The usual case: a feature that the column changes is the same in every row. After PCA, say, it is not.

    A tree can then tell only a few of the grid's values apart, and the rows need to go down it only once for each.
    """

    x: Floats  # (features, rows), at the grid's first value
    changes: Bools  # by feature
    values: Floats  # (features, values), of the features that change

    @classmethod
    def of(cls, rows_at: Callable[[float], Floats], grid: Floats) -> "_SharedValues | None":
        first = rows_at(float(grid[0]))
        changes, is_shared = np.zeros(len(first), dtype=bool), np.ones(len(first), dtype=bool)
        values = []
        for x in map(rows_at, grid.tolist()):
            changes |= ~_are_same(x, first)
            is_shared &= _are_same(x, x[:, :1])
            values.append(x[:, 0].copy())
        return cls(first, changes, np.column_stack(values)) if is_shared[changes].all() else None

    def leaves(self, tree: Tree, rows: slice) -> Ints:
        """(values, rows)"""
        splits = np.flatnonzero(~tree.is_leaf & self.changes[tree.feature])
        turns = tree.goes_right(self.values[tree.feature[splits]], splits, lambda per_split: per_split[:, None])
        is_new = np.append(True, (turns[:, 1:] != turns[:, :-1]).any(axis=0))  # unlike the value before it

        x = np.repeat(self.x[:, None, rows], is_new.sum(), axis=1)
        x[self.changes] = self.values[self.changes][:, is_new, None]
        leaves = tree.leaves(x.reshape(len(x), -1)).reshape(x.shape[1:])
        return leaves[is_new.cumsum() - 1]  # type: ignore[no-any-return]


def _are_same(x: Floats, other: Floats) -> Bools:
    """By feature. A gap is the same as a gap."""
    return ((x == other) | (np.isnan(x) & np.isnan(other))).all(axis=1)  # type: ignore[no-any-return]


def _by_batches_of_rows(run: AnyRun, shared: _SharedValues, few_rows: Ints) -> Curves:
    train, shape = run.data.train, (run.start.size, shared.values.shape[1])
    weights = np.ones(len(train)) if train.metric_weight is None else train.metric_weight
    average, of_rows = np.zeros(shape), []
    batch = max(_SCORES_A_BATCH // average.size, 1)
    for first in range(0, len(train), batch):
        rows = slice(first, first + batch)
        tally = run.tally(shape[1] * len(weights[rows]))
        for record in run.ensemble:
            for member in record.members:
                tally.add(member, shared.leaves(member.tree, rows).ravel())
        scores = tally.score.reshape(*shape, -1)
        average += scores @ (weights[rows] / weights.sum())
        of_rows.append(scores[..., few_rows[few_rows // batch == first // batch] - first])
    return Curves(average, np.concatenate(of_rows, axis=-1))
