"""The one tree grower: a level at a time, or best first."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np

from tracer.data.dataset import Bools, Dataset, Ints
from tracer.trees.coded_features import CodedFeature, bundle_up
from tracer.trees.cuts import CutRule, Cuts, find_cuts
from tracer.trees.learner import Fit, Learner
from tracer.trees.level import Level
from tracer.trees.sampling import Draws
from tracer.trees.search import Candidates, Goal, Picker, Search, SplitRule
from tracer.trees.tree import Tree, lone_root, with_children

_SPARE_BYTES = 30_000_000


@dataclass(frozen=True)
class TreeShape:
    depth: int | None = 1
    leaves: int | None = None  # grows best first
    min_leaf: int = 1
    observed: bool = False  # a threshold is the last value on the left, and not a midpoint
    empty_right: bool = False
    last_tie_wins: bool = False

    @property
    def is_stump(self) -> bool:
        return self.depth == 1 or self.leaves == 2


@dataclass(frozen=True, eq=False)
class _Offer:
    """A leaf that best-first growth could split."""

    gain: float
    node: Level
    depth: int


class Grower(Learner):
    def __init__(self, data: Dataset, shape: TreeShape) -> None:
        super().__init__(data.train)
        # Freeing one large, untouched block makes glibc keep freed memory, and not fault it in again at every step.
        np.empty(_SPARE_BYTES, dtype=np.uint8)
        self._shape = shape
        self._categorical = np.array([bool(feature.categories) for feature in data.features])
        self._features = [CodedFeature(*pair) for pair in zip(self.rows.x, self._categorical, strict=True)]
        bundle_up(self._features)
        self._cut_rule = CutRule(shape.min_leaf, shape.empty_right)
        self._split_rule = SplitRule(shape.observed, shape.last_tie_wins)
        # Without row sampling every round's root has the same rows, and so the same cuts.
        self._root = Level.root(len(self.rows), self.rows.counted)
        self._root_cuts: dict[int, Cuts] = {}

    def _tree_for(self, goal: Goal, draws: Draws | None) -> tuple[Tree, Ints]:
        grow = self._level_by_level if self._shape.leaves is None else self._best_first
        leaves, seen = np.zeros(len(self.rows), dtype=np.intp), self._seen(draws)
        tree = grow(goal, draws, leaves)
        if seen is not None:
            unseen = np.flatnonzero(~seen)
            leaves[unseen] = tree.leaves(self.rows.x.take(unseen, axis=1))
        return tree, leaves

    def _level_by_level(self, goal: Goal, draws: Draws | None, leaves: Ints) -> Tree:
        tree, level = lone_root(), self._root_level(draws)
        while True:
            has_split = self._choose_splits(goal, draws, tree, level).feature >= 0
            level.only(~has_split).mark(leaves)
            if not has_split.any():
                return tree
            level, splits = level.only(has_split), np.sort(level.nodes[has_split])
            tree = with_children(tree, splits, first_numbers=2 * tree.number[splits])
            if tree.stages == self._shape.depth:  # no search follows, so the rows need not be regrouped
                level.put(level.spread(tree.left[level.nodes]) + level.goes_right(tree, self.rows.x), leaves)
                return tree
            level = level.children(tree, self.rows.x)

    def _best_first(self, goal: Goal, draws: Draws | None, leaves: Ints) -> Tree:
        tree, level, depth, tolerance = lone_root(), self._root_level(draws), 0, 0.0
        waiting: list[_Offer] = []
        while np.count_nonzero(tree.is_leaf) != self._shape.leaves:
            if depth != self._shape.depth:
                search = self._choose_splits(goal, draws, tree, level)
                tolerance = search.totals.tolerance[0] if depth == 0 else tolerance
                for slot in np.flatnonzero(search.feature >= 0):
                    waiting.append(_Offer(search.gain[slot], level.only(level.nodes == level.nodes[slot]), depth))
            if not waiting:
                break
            enough = max(offer.gain for offer in waiting) - tolerance
            best = next(offer for offer in waiting if offer.gain >= enough)
            waiting.remove(best)
            tree = with_children(tree, best.node.nodes, first_numbers=np.array([len(tree) + 1]))
            level, depth = best.node.children(tree, self.rows.x), best.depth + 1
            level.mark(leaves)
        return tree

    def _choose_splits(self, goal: Goal, draws: Draws | None, tree: Tree, level: Level) -> Search:
        """Notes in the tree each node's best split, which may or may not be made."""
        search, nodes = self._search(goal, draws, tree, level), level.nodes
        tree.feature[nodes], tree.threshold[nodes], tree.gap[nodes] = search.feature, search.threshold, search.gap
        tree.categorical[nodes], tree.candidate_count[nodes] = self._categorical[search.feature], search.candidate_count
        return search

    def candidates(self, fit: Fit, nodes: int | None = None, pick: Picker | None = None) -> Iterator[Candidates]:
        tree, last = fit.tree, len(fit.tree) if nodes is None else nodes
        for level in self._levels(tree, self._root_level(fit.draws), tree.stage[:last][-1]):
            if tree.candidate_count[level.nodes].any():
                search, own = self._search(fit.goal, fit.draws, tree, level), level.nodes
                for found in search.candidates(tree.feature[own], tree.threshold[own], last - own[0], pick):
                    yield {"node": own[found.pop("slot")], **found}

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

    def _search(self, goal: Goal, draws: Draws | None, tree: Tree, level: Level) -> Search:
        drawn = np.ones((level.count, len(self._features)), dtype=bool)
        if draws is not None:
            drawn = draws.features(tree.number[level.nodes])
        drawn &= (level.sizes >= 2 * self._shape.min_leaf)[:, None]
        return Search(goal, level, drawn, partial(self._cuts, level), self._split_rule)

    def _cuts(self, level: Level, feature: int, wanted: Bools) -> Cuts:
        if level is not self._root:
            return find_cuts(self._features[feature], level, wanted, self._cut_rule)
        if feature not in self._root_cuts:
            self._root_cuts[feature] = find_cuts(self._features[feature], level, wanted, self._cut_rule)
        return self._root_cuts[feature]
