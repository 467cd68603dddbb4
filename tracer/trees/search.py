"""The best split of every node in a level, and on request every candidate that it beat."""

from collections.abc import Callable, Iterator, Mapping
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tracer.data.dataset import Bools, Floats, Ints
from tracer.frozen import frozen
from tracer.trees.contest import Contest
from tracer.trees.criterion import Criterion, NodeTotals, Sums
from tracer.trees.cuts import Cuts
from tracer.trees.level import Channel, Level, paired, unpaired
from tracer.trees.scans import Scan
from tracer.trees.shape import BEYOND, TreeShape
from tracer.trees.tree import Tree


@frozen
class Goal:
    """What a tree is fitted to."""

    criterion: Criterion
    target: NDArray[Any]
    weight: Floats | None

    def totals(self, level: Level) -> NodeTotals:
        weight = None if self.weight is None else level.pick(self.weight)
        return self.criterion.totals(level.pick(self.target), weight, level)


Candidates = dict[str, NDArray[Any]]
CutFinder = Callable[[Scan, Bools, Contest], Cuts]  # for some of a level's nodes
Picker = Callable[[Floats], Ints]  # from the costs of some cuts, the positions of those to report


class Search:
    """One tie rule everywhere: of the candidates within a tolerance of the best, the first in the shape's order.

    Its arrays have an entry a node, as a Tree's do. `feature` is -1 for a node that is not to be split.
    """

    def __init__(
        self,
        goal: Goal,
        level: Level,
        wanted: Mapping[Scan, Bools],
        cuts_of: CutFinder,
        shape: TreeShape,
    ) -> None:
        """`wanted` says which nodes each scan is for, in the order that they are to be searched."""
        self._criterion, self._level, self._shape = goal.criterion, level, shape
        self.totals = totals = goal.totals(level)
        self.candidate_count = np.zeros(level.count, dtype=np.intp)

        contest, scored, lowest = Contest(goal.criterion, totals, level), {}, {}
        for scan in wanted:
            if (nodes := wanted[scan] & totals.mixed).any() and (cuts := cuts_of(scan, nodes, contest)).per_node.any():
                cost = goal.criterion.cost(*_sides(cuts, contest.channels, totals.uneven))
                scored[scan], lowest[scan] = (cuts, cost), _lowest(cost, cuts.per_node)
                contest.best = np.minimum(contest.best, lowest[scan])
                self.candidate_count += cuts.most_per_node
        self._scored = {scan: scored[scan] for scan in sorted(scored, key=lambda scan: scan.place)}

        best = contest.best
        self.gain = (totals.cost - best) * totals.unit
        needed = -np.inf if shape.least_gain is None else shape.least_gain + totals.tolerance * totals.unit
        self._ceiling = np.where(self.gain > needed, best + totals.tolerance, -np.inf)  # of the costs that tie
        self._take_winners(lowest)

    def _take_winners(self, lowest: Mapping[Scan, Floats]) -> None:
        count = self._level.count
        self.feature, self.gaps_right = np.full(count, -1), np.zeros(count, dtype=bool)
        low, high, is_category = np.zeros(count), np.zeros(count), np.zeros(count, dtype=bool)
        for scan in list(self._scored)[:: -1 if self._shape.ties == "last" else 1]:
            nodes = np.flatnonzero((lowest[scan] <= self._ceiling) & (self.feature < 0))
            if not len(nodes):
                continue
            cuts = self._scored[scan][0]
            self.feature[nodes], self.gaps_right[nodes] = scan.feature, scan.gaps == "right"
            low[nodes], high[nodes] = cuts.neighbours(self._winning_cuts(scan, nodes))
            is_category[nodes] = cuts.feature.categorical
        below, above = _finite(low, high)
        self.threshold = np.where(is_category, low, self._shape.between(below, above))
        self.spacing = above - below
        self.limit = np.where(is_category, low, self._shape.limits(self.threshold))

    def _winning_cuts(self, scan: Scan, nodes: Ints) -> Ints:
        cuts, cost = self._scored[scan]
        within = np.flatnonzero(cost <= cuts.spread(self._ceiling))
        if self._shape.lowest_wins(scan):
            return within[np.searchsorted(within, _starts(cuts.per_node)[nodes])]
        return within[np.searchsorted(within, cuts.per_node.cumsum()[nodes]) - 1]

    def candidates(self, tree: Tree, last: int, pick: Picker | None) -> Iterator[Candidates]:
        """For the tree's nodes before `last`, a scan at a time, in threshold order.

        Each node's split in the tree is marked `own`, and is kept whatever `pick` says.
        """
        nodes = self._level.nodes
        channels = paired([*self.totals.channels, *self._criterion.extra_channels(self.totals)])
        all_own = {scan: self._own_cuts(scan, tree) for scan in self._scored}
        own_cost = np.full(len(nodes), np.nan)
        for scan, own_cuts in all_own.items():
            own_cost[own_cuts >= 0] = self._scored[scan][1][own_cuts[own_cuts >= 0]]

        for scan, (cuts, cost) in self._scored.items():
            counts, own_cuts = cuts.per_node[: last - nodes[0]], all_own[scan]
            if pick is None:
                which = np.arange(counts.sum())
            else:
                runs = zip(_starts(counts), counts, own_cuts, strict=False)
                which = np.concatenate([_picked(pick, cost, *run) for run in runs])
            slot = np.searchsorted(cuts.per_node.cumsum(), which, side="right")
            left, right = _sides(cuts, channels, separately=True)
            low, high = _finite(*cuts.neighbours(which))
            own, threshold = (
                which == own_cuts[slot],
                low if cuts.feature.categorical else self._shape.between(low, high),
            )
            is_level = cost[which] <= self._ceiling[slot]
            ranks = {}
            if self._shape.ranks_cuts:
                ranks["rank"] = self._ranks(cost[which], slot)
                is_level = (ranks["rank"] == self._ranks(own_cost, np.arange(len(nodes)))[slot]) & (
                    own_cost[slot] < np.inf
                )
            yield {
                "node": nodes[slot],
                "feature": np.full(len(which), scan.feature),
                "gaps": np.full(len(which), scan.gaps, dtype="U5"),
                "threshold": np.where(own, tree.threshold[nodes[slot]], threshold),
                "low": low,
                "high": high,
                "own": own,
                "tied": is_level & ~own,
                "count": self.candidate_count[slot],
                **ranks,
                **self._criterion.working(left.take(which), right.take(which), self.totals, slot),
            }

    @cached_property
    def _sorted_costs(self) -> list[Floats]:
        """Of each node's candidates."""
        by_scan = [np.split(cost, cuts.per_node.cumsum()[:-1]) for cuts, cost in self._scored.values()]
        return [np.sort(np.concatenate(costs)) for costs in zip(*by_scan, strict=True)]

    def _ranks(self, cost: Floats, slot: Ints) -> Ints:
        """1 more than the number of a node's candidates that are clearly better. `slot` is in rising order."""
        runs = np.split(cost - self.totals.tolerance[slot], np.searchsorted(slot, np.arange(1, self._level.count)))
        return 1 + np.concatenate([own.searchsorted(run) for own, run in zip(self._sorted_costs, runs, strict=True)])

    def _own_cuts(self, scan: Scan, tree: Tree) -> Ints:
        """For each node, the cut of this scan that parts its rows as its split in the tree does, or -1."""
        nodes, cuts = self._level.nodes, self._scored[scan][0]
        is_own = tree.feature[nodes] == scan.feature
        other_side = Scan(scan.feature, "left" if scan.gaps == "right" else "right")
        if other_side in self._scored:
            is_only_scan = self._scored[other_side][0].per_node == 0
            is_own &= is_only_scan | (tree.gaps_right[nodes] == (scan.gaps == "right"))
        low, high = cuts.neighbours(np.arange(cuts.per_node.sum()))
        slot = np.repeat(np.arange(len(nodes)), cuts.per_node)
        limit = tree.limit[nodes][slot]
        # A cut that is at a value, and not between two, is known by that value.
        is_here = (
            low == limit
            if cuts.feature.categorical or not self._shape.has_midpoints
            else (low <= limit) & (limit < high)
        )
        found, which = np.full(len(nodes), -1), np.flatnonzero(is_here & is_own[slot])
        found[slot[which]] = which
        return found


def _finite(low: Floats, high: Floats) -> tuple[Floats, Floats]:
    """Beside gaps, a cut's neighbour is infinite. A stand-in puts its midpoint just beyond the values."""
    reach = 2 * (np.minimum(np.abs(low), np.abs(high)) + BEYOND)
    return np.where(np.isinf(low), high - reach, low), np.where(np.isinf(high), low + reach, high)


def _sides(cuts: Cuts, channels: list[Channel], separately: bool) -> tuple[Sums, Sums]:
    left, right = zip(*map(cuts.separate_sums if separately else cuts.sums, channels), strict=True)
    return Sums(lambda: cuts.rows[0], unpaired(left)), Sums(lambda: cuts.rows[1], unpaired(right))


def _starts(counts: Ints) -> Ints:
    return counts.cumsum() - counts  # type: ignore[no-any-return]


def _lowest(cost: Floats, per_node: Ints) -> Floats:
    lowest, has_cuts = np.full(len(per_node), np.inf), per_node > 0
    lowest[has_cuts] = np.minimum.reduceat(cost, _starts(per_node)[has_cuts])
    return lowest


def _picked(pick: Picker, cost: Floats, start: int, count: int, own: int) -> Ints:
    picked = start + pick(cost[start : start + count])
    return np.sort(picked if own < 0 or own in picked else np.append(picked, own))


def least(most: int, cost: Floats) -> Ints:
    """The positions of the `most` least costs; of equals, the first."""
    if len(cost) <= most:
        return np.arange(len(cost))
    close = np.flatnonzero(cost <= np.partition(cost, most - 1)[most - 1])
    return close[np.argsort(cost[close], kind="stable")[:most]]
