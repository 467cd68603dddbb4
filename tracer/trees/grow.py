"""The one tree grower: a level at a time, or best first."""

from collections.abc import Iterator
from dataclasses import dataclass, fields, replace
from functools import partial

import numpy as np

from tracer.data.dataset import Bools, Dataset, Floats, Ints
from tracer.trees.coded_features import CodedFeature, bundle_up
from tracer.trees.cuts import CutRule, Cuts, find_cuts
from tracer.trees.level import Level
from tracer.trees.sampling import Draws
from tracer.trees.search import Goal, Search, SplitRule
from tracer.trees.tree import Tree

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


@dataclass(frozen=True)
class Stage:
    """The tree after one step of growth."""

    tree: Tree
    at: Ints  # each training row's node, sampled or not
    searched: Ints  # the new nodes that `search` covers
    search: Search | None


class Grower:
    def __init__(self, data: Dataset, shape: TreeShape) -> None:
        # Freeing one large, untouched block makes glibc keep freed memory, and not fault it in again at every step.
        np.empty(_SPARE_BYTES, dtype=np.uint8)
        self.shape = shape
        self._x = data.train.x
        self._categorical = np.array([bool(feature.categories) for feature in data.features])
        self._features = [CodedFeature(*pair) for pair in zip(self._x, self._categorical, strict=True)]
        bundle_up(self._features)
        self._cut_rule = CutRule(shape.min_leaf, shape.observed, shape.empty_right)
        self._split_rule = SplitRule(shape.observed, shape.last_tie_wins)
        weight = data.train.weight
        self.counted = None if weight is None or weight.all() else weight > 0  # a row of no weight is absent
        # Without row sampling every round's root has the same rows, and so the same cuts.
        self._root = self._level(np.zeros(len(data.train), dtype=np.intp), np.zeros(1, dtype=np.intp), self.counted)
        self._root_cuts: dict[int, Cuts] = {}

    def grow(self, goal: Goal, draws: Draws | None = None) -> tuple[Tree, Ints]:
        """The tree, and each training row's leaf."""
        for stage in self.stages(goal, draws):
            tree, at = stage.tree, stage.at
        return tree, at

    def rows_fitted(self, draws: Draws | None) -> Bools | None:
        return self.counted if draws is None or draws.rows is None else draws.rows

    def stages(self, goal: Goal, draws: Draws | None = None) -> Iterator[Stage]:
        """Grows the tree step by step. Running this again is how a round's candidates are had after the fit."""
        shape, fitted = self.shape, self.rows_fitted(draws)
        tree = lone_root()
        at = np.zeros(self._x.shape[1], dtype=np.intp)
        new, depth, gain = np.array([0]), np.array([0]), np.array([-np.inf])
        tolerance = 0.0
        while True:
            search = None
            is_full = shape.leaves is not None and len(tree) == 2 * shape.leaves - 1
            if not is_full and depth[-1] != shape.depth:
                level = self._root if len(tree) == 1 and fitted is self.counted else self._level(at, new, fitted)
                search = self._search(goal, level, tree.number[new], draws)
                tree.feature[new], tree.threshold[new], tree.gap[new] = search.feature, search.threshold, search.gap
                tree.categorical[new] = self._categorical[search.feature]
                tree.candidate_count[new], gain[new] = search.candidate_count, search.gain
                if len(tree) == 1:
                    tolerance = search.totals.tolerance[0]
            yield Stage(tree, at, new, search)

            waiting = np.flatnonzero(tree.is_leaf & (tree.feature >= 0))
            if is_full or not len(waiting):
                return
            if shape.leaves is None:
                splits, first_numbers = waiting, 2 * tree.number[waiting]
            else:
                splits = waiting[gain[waiting] >= gain[waiting].max() - tolerance][:1]
                first_numbers = np.array([len(tree) + 1])
            new = np.arange(len(tree), len(tree) + 2 * len(splits))
            depth = np.append(depth, np.repeat(depth[splits] + 1, 2))
            gain = np.append(gain, np.full(len(new), -np.inf))
            tree = _with_children(tree, splits, first_numbers)
            at = tree.descend(self._x, at, tree.stage[-1])

    @staticmethod
    def _level(at: Ints, nodes: Ints, fitted: Bools | None) -> Level:
        """`nodes` are the newest of the tree, and so consecutive."""
        slot_of = np.full(nodes[-1] + 1, len(nodes))
        slot_of[nodes] = np.arange(len(nodes))
        slot = slot_of.take(at)
        return Level(slot if fitted is None else np.maximum(slot, ~fitted * len(nodes)), len(nodes))

    def _search(self, goal: Goal, level: Level, numbers: Ints, draws: Draws | None) -> Search:
        drawn = np.ones((level.count, len(self._features)), dtype=bool) if draws is None else draws.features(numbers)
        drawn &= (level.sizes >= 2 * self.shape.min_leaf)[:, None]
        return Search(goal, level, drawn, partial(self._cuts, level), self._split_rule)

    def _cuts(self, level: Level, feature: int, wanted: Bools) -> Cuts:
        if level is not self._root:
            return find_cuts(self._features[feature], level, wanted, self._cut_rule)
        if feature not in self._root_cuts:
            self._root_cuts[feature] = find_cuts(self._features[feature], level, wanted, self._cut_rule)
        return self._root_cuts[feature]

    def distinct_values(self, feature: int) -> Floats:
        return self._features[feature].values


def lone_root() -> Tree:
    return _new_nodes(0, numbers=np.array([1]), parents=np.array([-1]), stage=0)


def _new_nodes(first: int, numbers: Ints, parents: Ints, stage: int) -> Tree:
    count = len(numbers)
    return Tree(
        number=numbers,
        parent=parents,
        stage=np.full(count, stage),
        left=np.arange(first, first + count),
        feature=np.full(count, -1),
        threshold=np.full(count, np.inf),
        gap=np.zeros(count),
        categorical=np.zeros(count, dtype=bool),
        candidate_count=np.zeros(count, dtype=np.intp),
    )


def _with_children(tree: Tree, splits: Ints, first_numbers: Ints) -> Tree:
    numbers = (first_numbers[:, None] + np.arange(2)).ravel()
    children = _new_nodes(len(tree), numbers, np.repeat(splits, 2), tree.stage[-1] + 1)
    grown = replace(tree, **{f.name: np.append(getattr(tree, f.name), getattr(children, f.name)) for f in fields(Tree)})
    grown.left[splits] = children.left[::2]
    return grown
