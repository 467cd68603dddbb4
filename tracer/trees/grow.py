"""The one tree grower: a level at a time, or best first."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tracer.data.dataset import Bools, Dataset, Ints
from tracer.trees.learner import Candidates, Draws, Fit, Goal, Learner, Picker
from tracer.trees.level import Level
from tracer.trees.search.listing import Listing
from tracer.trees.search.splitter import Splitter
from tracer.trees.shape import TreeShape
from tracer.trees.tree import Tree, lone_root, with_children


@dataclass(frozen=True, eq=False)
class _Offer:
    """A leaf that best-first growth could split."""

    gain: float
    node: Level
    depth: int


class Grower(Learner):
    def __init__(self, data: Dataset, shape: TreeShape) -> None:
        super().__init__(data.train)
        self.shape = shape
        self._data = data
        self._root = Level.root(len(self.rows), self.rows.counted)  # of every tree, unless rows are drawn

    @cached_property
    def _splitter(self) -> Splitter:
        return Splitter(self._data, self.shape, self._root)

    def _tree_for(self, goal: Goal, draws: Draws | None) -> tuple[Tree, Ints]:
        grow = self._level_by_level if self.shape.leaves is None else self._best_first
        leaves = np.zeros(len(self.rows), dtype=np.intp)
        tree = grow(goal, draws, leaves)
        if (seen := self._seen(draws)) is not None:
            unseen = np.flatnonzero(~seen)
            leaves[unseen] = tree.leaves(self.rows.x.take(unseen, axis=1))
        return tree, leaves

    def _level_by_level(self, goal: Goal, draws: Draws | None, leaves: Ints) -> Tree:
        tree = lone_root()
        level = self._root_level(draws)
        while True:
            self._splitter.best_cuts(goal, level, self._allowed(draws, tree, level)).note_splits(tree)
            has_split = tree.feature[level.nodes] >= 0
            level.only(~has_split).mark(leaves)
            if not has_split.any():
                return tree
            level = level.only(has_split)
            splits = np.sort(level.nodes)
            tree = with_children(tree, splits, first_numbers=2 * tree.number[splits])
            if tree.stages == self.shape.depth:  # no search follows, so the rows need not be regrouped
                level.put(level.spread(tree.left[level.nodes]) + level.goes_right(tree, self.rows.x), leaves)
                return tree
            level = level.children(tree, self.rows.x)

    def _best_first(self, goal: Goal, draws: Draws | None, leaves: Ints) -> Tree:
        tree = lone_root()
        level = self._root_level(draws)
        depth = 0
        tolerance = 0.0  # gains this close are a tie
        waiting: list[_Offer] = []
        while np.count_nonzero(tree.is_leaf) != self.shape.leaves:
            if depth != self.shape.depth:
                search = self._splitter.best_cuts(goal, level, self._allowed(draws, tree, level))
                search.note_splits(tree)
                if depth == 0:
                    tolerance = search.totals.tolerance[0]
                for node, gain in zip(level.nodes, search.gain, strict=True):
                    if tree.feature[node] >= 0:
                        waiting.append(_Offer(gain, level.only(level.nodes == node), depth))
            if not waiting:
                break
            enough = max(offer.gain for offer in waiting) - tolerance
            best = next(offer for offer in waiting if offer.gain >= enough)
            waiting.remove(best)
            tree = with_children(tree, best.node.nodes, first_numbers=np.array([len(tree) + 1]))
            level = best.node.children(tree, self.rows.x)
            level.mark(leaves)
            depth = best.depth + 1
        return tree

    def candidates(self, fit: Fit, nodes: int | None = None, pick: Picker | None = None) -> Iterator[Candidates]:
        tree = fit.tree
        last = len(tree) if nodes is None else nodes
        for level in self._levels(tree, self._root_level(fit.draws), tree.stage[:last][-1]):
            has_candidates = tree.candidate_count[level.nodes] > 0
            if has_candidates.any():
                allowed = self._allowed(fit.draws, tree, level) & has_candidates
                yield from self._level_candidates(fit, level, allowed, last, pick)

    def _level_candidates(
        self, fit: Fit, level: Level, allowed: Bools, last: int, pick: Picker | None
    ) -> Iterator[Candidates]:
        return Listing(self._splitter.all_cuts(fit.goal, level, allowed), fit.tree).candidates(last, pick)

    def _levels(self, tree: Tree, root: Level, last_stage: int) -> Iterator[Level]:
        """The nodes that each stage of a given tree's growth made."""
        levels = [root]
        yield root
        for stage in range(1, last_stage + 1):
            parents = tree.parent[tree.stage == stage]
            home = levels[tree.stage[parents[0]]]  # the nodes that one stage splits were all made at one stage
            levels.append(home.only(np.isin(home.nodes, parents)).children(tree, self.rows.x).in_tree_order())
            yield levels[-1]

    def _root_level(self, draws: Draws | None) -> Level:
        return self._root if draws is None or draws.rows is None else Level.root(len(self.rows), draws.rows)

    def _allowed(self, draws: Draws | None, tree: Tree, level: Level) -> Bools:
        """(features, nodes): which features each node may use."""
        if draws is None:
            return np.ones((len(self._data.features), level.count), dtype=bool)
        return draws.features(tree.number[level.nodes]).T
