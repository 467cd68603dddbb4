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
    observed: bool = False
    empty_right: bool = False
    last_tie_wins: bool = False

    @property
    def is_stump(self) -> bool:
        return self.depth == 1 or self.leaves == 2


class Grower(Learner):
    def __init__(self, data: Dataset, shape: TreeShape) -> None:
        super().__init__(data.train)
        # Freeing one large, untouched block makes glibc keep freed memory, and not fault it in again at every step.
        np.empty(_SPARE_BYTES, dtype=np.uint8)
        self._shape = shape
        self._categorical = np.array([bool(feature.categories) for feature in data.features])
        self._features = [CodedFeature(*pair) for pair in zip(self.rows.x, self._categorical, strict=True)]
        bundle_up(self._features)
        self._cut_rule = CutRule(shape.min_leaf, shape.observed, shape.empty_right)
        self._split_rule = SplitRule(shape.observed, shape.last_tie_wins)
        # Without row sampling every round's root has the same rows, and so the same cuts.
        self._root = _level(self._at_root(), np.zeros(1, dtype=np.intp), self.rows.counted)
        self._root_cuts: dict[int, Cuts] = {}

    def _at_root(self) -> Ints:
        return np.zeros(len(self.rows), dtype=np.intp)

    def _tree_for(self, goal: Goal, draws: Draws | None) -> tuple[Tree, Ints]:
        shape, tree, at = self._shape, lone_root(), self._at_root()
        new, depth, gain = np.array([0]), np.array([0]), np.array([-np.inf])
        tolerance = 0.0
        while shape.leaves is None or len(tree) < 2 * shape.leaves - 1:
            if depth[-1] != shape.depth:
                search = self._search(goal, draws, tree, at, new)
                tree.feature[new], tree.threshold[new], tree.gap[new] = search.feature, search.threshold, search.gap
                tree.categorical[new] = self._categorical[search.feature]
                tree.candidate_count[new], gain[new] = search.candidate_count, search.gain
                if len(tree) == 1:
                    tolerance = search.totals.tolerance[0]

            waiting = np.flatnonzero(tree.is_leaf & (tree.feature >= 0))
            if not len(waiting):
                break
            if shape.leaves is None:
                splits, first_numbers = waiting, 2 * tree.number[waiting]
            else:
                best = waiting[gain[waiting] >= gain[waiting].max() - tolerance]
                splits, first_numbers = best[:1], np.array([len(tree) + 1])
            new = np.arange(len(tree), len(tree) + 2 * len(splits))
            depth = np.append(depth, np.repeat(depth[splits] + 1, 2))
            gain = np.append(gain, np.full(len(new), -np.inf))
            tree = with_children(tree, splits, first_numbers)
            at = tree.descend(self.rows.x, at, tree.stages)
        return tree, at

    def candidates(self, fit: Fit, nodes: int | None = None, pick: Picker | None = None) -> Iterator[Candidates]:
        tree, at = fit.tree, self._at_root()
        last = len(tree) if nodes is None else min(nodes, len(tree))
        for stage in range(tree.stage[last - 1] + 1):
            if stage:
                at = tree.descend(self.rows.x, at, stage)
            new = np.flatnonzero(tree.stage == stage)
            if tree.candidate_count[new].any():
                search = self._search(fit.goal, fit.draws, tree, at, new)
                for found in search.candidates(tree.feature[new], tree.threshold[new], last - new[0], pick):
                    yield {"node": new[found.pop("slot")], **found}

    def _search(self, goal: Goal, draws: Draws | None, tree: Tree, at: Ints, nodes: Ints) -> Search:
        seen = self._seen(draws)
        level = self._root if nodes[0] == 0 and seen is self.rows.counted else _level(at, nodes, seen)
        drawn = np.ones((level.count, len(self._features)), dtype=bool)
        if draws is not None:
            drawn = draws.features(tree.number[nodes])
        drawn &= (level.sizes >= 2 * self._shape.min_leaf)[:, None]
        return Search(goal, level, drawn, partial(self._cuts, level), self._split_rule)

    def _cuts(self, level: Level, feature: int, wanted: Bools) -> Cuts:
        if level is not self._root:
            return find_cuts(self._features[feature], level, wanted, self._cut_rule)
        if feature not in self._root_cuts:
            self._root_cuts[feature] = find_cuts(self._features[feature], level, wanted, self._cut_rule)
        return self._root_cuts[feature]


def _level(at: Ints, nodes: Ints, seen: Bools | None) -> Level:
    """`nodes` are the newest that any row is `at`, and so consecutive."""
    slot_of = np.full(nodes[-1] + 1, len(nodes))
    slot_of[nodes] = np.arange(len(nodes))
    slot = slot_of.take(at)
    return Level(slot if seen is None else np.maximum(slot, ~seen * len(nodes)), len(nodes))
