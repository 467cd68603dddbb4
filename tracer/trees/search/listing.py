"""Every candidate of a level's search, with its working, for tables."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from tracer.data.dataset import Floats, Ints
from tracer.trees.learner import Candidates, Picker
from tracer.trees.search.scoring import Search
from tracer.trees.segments import bounds_of
from tracer.trees.shape import Scan, finite
from tracer.trees.tree import Tree


class Listing:
    """A slot is a node's position in the level."""

    def __init__(self, search: Search, tree: Tree) -> None:
        """The search left out no cut, and took the scans one by one. The tree's own splits need not be its winners."""
        self._search = search
        self._tree = tree
        self._nodes = search.level.nodes
        self._cuts = {search.codebook.scans[cuts.batch.scan[0]]: cuts for cuts, _ in search.scored}
        self._costs = {search.codebook.scans[cuts.batch.scan[0]]: cost for cuts, cost in search.scored}

    def candidates(self, last: int, pick: Picker | None) -> Iterator[Candidates]:
        """For the tree's nodes before `last`, a scan at a time, in threshold order.

        Each node's split in the tree is marked `own`, and is kept whatever `pick` says.
        """
        search = self._search
        nodes = self._nodes
        ceiling = search.ceiling
        channels = [*search.totals.channels, *search.criterion.extra_channels(search.totals)]
        own_cuts = {scan: self._own_cuts(scan) for scan in self._cuts}
        own_cost = np.full(len(nodes), np.nan)
        for scan, found in own_cuts.items():
            own_cost[found >= 0] = self._costs[scan][found[found >= 0]]

        for scan, cuts in self._cuts.items():
            which = _to_report(self._costs[scan], self._per_node(scan)[: last - nodes[0]], own_cuts[scan], pick)
            if not len(which):
                continue
            cost = self._costs[scan][which]

            slot = cuts.batch.node[cuts.segment_of(which)]
            left, right = cuts.sides(channels, separately=True)
            neighbours = cuts.neighbours(which)
            low, high = finite(*neighbours)
            threshold = low if cuts.batch.is_categorical else search.shape.between(low, high)
            is_own = which == own_cuts[scan][slot]
            is_level = cost <= ceiling[slot]
            ranks = {}
            if search.shape.ranks_cuts:
                ranks["rank"] = self._ranks(cost, slot)
                own_rank = self._ranks(own_cost, np.arange(len(nodes)))
                is_level = (ranks["rank"] == own_rank[slot]) & (own_cost[slot] < np.inf)
            yield {
                "node": nodes[slot],
                "feature": np.full(len(which), scan.feature),
                "gaps": np.full(len(which), scan.gaps, dtype="U5"),
                "threshold": np.where(is_own, self._tree.threshold[nodes[slot]], threshold),
                "low": low,
                "high": high,
                "spacing": np.where(is_own, self._tree.spacing[nodes[slot]], neighbours[1] - neighbours[0]),
                "own": is_own,
                "tied": is_level & ~is_own,
                "count": search.candidate_count[slot],
                **ranks,
                **search.criterion.working(left.take(which), right.take(which), search.totals, slot),
            }

    def _per_node(self, scan: Scan) -> Ints:
        """How many cuts a scan has in each node."""
        cuts = self._cuts[scan]
        return np.bincount(cuts.batch.node, cuts.per_segment, len(self._nodes)).astype(np.intp)

    @cached_property
    def _sorted_costs(self) -> list[Floats]:
        """Of each node's candidates."""
        by_scan = [np.split(cost, self._per_node(scan).cumsum()[:-1]) for scan, cost in self._costs.items()]
        return [np.sort(np.concatenate(costs)) for costs in zip(*by_scan, strict=True)]

    def _ranks(self, cost: Floats, slot: Ints) -> Ints:
        """1 more than the number of a node's candidates that are clearly better. `slot` is in rising order."""
        to_beat = cost - self._search.totals.tolerance[slot]
        by_node = np.split(to_beat, slot.searchsorted(np.arange(1, len(self._nodes))))
        better = [costs.searchsorted(own) for costs, own in zip(self._sorted_costs, by_node, strict=True)]
        return 1 + np.concatenate(better)

    def _own_cuts(self, scan: Scan) -> Ints:
        """For each node, the cut of this scan that parts its rows as its split in the tree does, or -1."""
        is_own = self._tree.feature[self._nodes] == scan.feature
        other_side = Scan(scan.feature, "left" if scan.gaps == "right" else "right")
        if other_side in self._cuts:
            is_only_scan = self._per_node(other_side) == 0
            is_own &= is_only_scan | (self._tree.gaps_right[self._nodes] == (scan.gaps == "right"))
        return self._cuts[scan].own_cuts(self._tree, is_own, self._search.shape)


def _to_report(cost: Floats, per_node: Ints, own_cuts: Ints, pick: Picker | None) -> Ints:
    if pick is None:
        return np.arange(per_node.sum())
    reported = []
    for start, count, own in zip(bounds_of(per_node), per_node, own_cuts, strict=False):
        picked = start + pick(cost[start : start + count])
        reported.append(np.sort(picked if own < 0 or own in picked else np.append(picked, own)))
    return np.concatenate(reported)
