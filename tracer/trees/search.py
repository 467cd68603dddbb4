"""The best split of every node in a level, and on request every candidate that it beat."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tracer.data.dataset import Bools, Floats, Ints
from tracer.trees.criterion import Criterion, NodeTotals, Sums
from tracer.trees.cuts import Cuts, midpoints
from tracer.trees.level import Channel, Level, paired, unpaired


@dataclass(frozen=True)
class Goal:
    """What a tree is fitted to."""

    criterion: Criterion
    target: NDArray[Any]
    weight: Floats | None

    def totals(self, level: Level) -> NodeTotals:
        weight = None if self.weight is None else level.pick(self.weight)
        return self.criterion.totals(level.pick(self.target), weight, level)


@dataclass(frozen=True)
class SplitRule:
    observed: bool
    last_tie_wins: bool


Candidates = dict[str, NDArray[Any]]
Picker = Callable[[Floats], Ints]  # from the costs of some cuts, the positions of those to report


class Search:
    """One tie rule everywhere: the first candidate within a tolerance of the best, by feature and then by threshold.

    `feature` is -1 for a node that is pure or has no candidate.
    """

    def __init__(
        self, goal: Goal, level: Level, drawn: Bools, cuts_of: Callable[[int, Bools], Cuts], rule: SplitRule
    ) -> None:
        """`drawn` is (nodes, features): which features each node may use."""
        self._criterion, self._rule = goal.criterion, rule
        self.totals = goal.totals(level)
        channels = paired(self.totals.channels)
        self._scored: dict[int, tuple[Cuts, Floats]] = {}
        lowest = np.full(drawn.shape, np.inf)
        self.candidate_count = np.zeros(level.count, dtype=np.intp)
        wanted = np.ascontiguousarray(drawn.T & self.totals.mixed)
        for feature in np.flatnonzero(wanted.any(axis=1)).tolist():
            if len((cuts := cuts_of(feature, wanted[feature])).left_rows):
                cost = goal.criterion.cost(*_sides(cuts, channels, self.totals.uneven))
                has_cuts = cuts.per_node > 0
                lowest[has_cuts, feature] = np.minimum.reduceat(cost, _starts(cuts.per_node)[has_cuts])
                self._scored[feature] = cuts, cost
                self.candidate_count += cuts.per_node

        best = lowest.min(axis=1)
        self.gain = (self.totals.cost - best) * self.totals.unit
        self._limit = best + self.totals.tolerance
        within = lowest <= self._limit[:, None]
        winner = drawn.shape[1] - 1 - within[:, ::-1].argmax(axis=1) if rule.last_tie_wins else within.argmax(axis=1)
        self.feature = np.where(np.isfinite(best), winner, -1)
        low, high, is_exact = np.zeros(level.count), np.zeros(level.count), np.zeros(level.count, dtype=bool)
        for feature in set(self.feature.tolist()) - {-1}:
            nodes, cuts = np.flatnonzero(self.feature == feature), self._scored[feature][0]
            low[nodes], high[nodes] = cuts.neighbours(self._winning_cuts(feature, nodes))
            is_exact[nodes] = self._is_exact(cuts)
        self.threshold = np.where(self.feature < 0, np.inf, np.where(is_exact, low, midpoints(low, high)))
        self.gap = high - low

    def _winning_cuts(self, feature: int, nodes: Ints) -> Ints:
        cuts, cost = self._scored[feature]
        within = np.flatnonzero(cost <= cuts.spread(self._limit))
        if self._rule.last_tie_wins:
            return within[np.searchsorted(within, cuts.per_node.cumsum()[nodes]) - 1]
        return within[np.searchsorted(within, _starts(cuts.per_node)[nodes])]

    def _is_exact(self, cuts: Cuts) -> bool:
        """Whether a threshold is the last value on the left, and not a midpoint."""
        return self._rule.observed or cuts.feature.categorical

    def candidates(self, features: Ints, cut_at: Floats, nodes: int, pick: Picker | None) -> Iterator[Candidates]:
        """For the first `nodes` nodes, a feature at a time, in threshold order; `slot` is a node's place in the level.

        `features` and `cut_at` give each node's own split, which is marked `own` and is kept whatever `pick` says.
        """
        channels = paired([*self.totals.channels, *self._criterion.extra_channels(self.totals)])
        for feature, (cuts, cost) in self._scored.items():
            counts = cuts.per_node[:nodes]
            own_cuts = _positions(cuts, np.where(features == feature, cut_at, -np.inf))
            if pick is None:
                which = np.arange(counts.sum())
            else:
                runs = zip(_starts(counts), counts, own_cuts, strict=False)
                which = np.concatenate([_picked(pick, cost, *run) for run in runs])
            ends = cuts.per_node.cumsum()
            slot = np.searchsorted(ends, which, side="right")
            left, right = _sides(cuts, channels, separately=True)
            low, high = cuts.neighbours(which)
            own = which == own_cuts[slot]
            yield {
                "slot": slot,
                "feature": np.full(len(which), feature),
                "threshold": low if self._is_exact(cuts) else midpoints(low, high),
                "low": low,
                "high": high,
                "own": own,
                "tied": (cost[which] <= self._limit[slot]) & ~own,
                **self._criterion.working(left.take(which), right.take(which), self.totals, slot),
            }


def _sides(cuts: Cuts, channels: list[Channel], separately: bool) -> tuple[Sums, Sums]:
    left, right = zip(*map(cuts.separate_sums if separately else cuts.sums, channels), strict=True)
    return Sums(cuts.left_rows, unpaired(left)), Sums(cuts.right_rows, unpaired(right))


def _starts(counts: Ints) -> Ints:
    return counts.cumsum() - counts  # type: ignore[no-any-return]


def _positions(cuts: Cuts, cut_at: Floats) -> Ints:
    """For each node, the cut that parts its rows as this threshold does, or -1."""
    low, _ = cuts.neighbours(np.arange(cuts.per_node.sum()))
    node = np.repeat(np.arange(len(cut_at)), cuts.per_node)
    passed = np.bincount(node[low <= cut_at[node]], minlength=len(cut_at))
    return np.where(passed > 0, _starts(cuts.per_node) + passed - 1, -1)


def _picked(pick: Picker, cost: Floats, start: int, count: int, own: int) -> Ints:
    picked = start + pick(cost[start : start + count])
    return np.union1d(picked, [own]) if own >= 0 else np.sort(picked)


def least(most: int, cost: Floats) -> Ints:
    """The positions of the `most` least costs; of equals, the first."""
    if len(cost) <= most:
        return np.arange(len(cost))
    close = np.flatnonzero(cost <= np.partition(cost, most - 1)[most - 1])
    return close[np.argsort(cost[close], kind="stable")[:most]]
