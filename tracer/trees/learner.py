"""What a method asks of its weak learner: to fit one, and later to explain one."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any, final

import numpy as np
from numpy.typing import NDArray

from tracer.data.dataset import Bools, Floats, Ints, Rows
from tracer.trees.criterion import Criterion, NodeTotals
from tracer.trees.level import Level
from tracer.trees.routing import leaves_of
from tracer.trees.tree import CutValue, Tree

Candidates = dict[str, NDArray[Any]]
Picker = Callable[[Floats], Ints]  # from the costs of some cuts, the positions of those to report


def cuts_of(found: Candidates) -> list[CutValue]:
    """Only a fitted model's candidates have groups of categories."""
    thresholds = found["threshold"].tolist()
    groups = found.get("group", [None] * len(thresholds))
    return [threshold if group is None else group for threshold, group in zip(thresholds, groups, strict=True)]


def least(most: int, cost: Floats) -> Ints:
    """The positions of the `most` least costs; of equals, the first."""
    if len(cost) <= most:
        return np.arange(len(cost))
    close = np.flatnonzero(cost <= np.partition(cost, most - 1)[most - 1])
    return close[np.argsort(cost[close], kind="stable")[:most]]


@dataclass(frozen=True, eq=False)
class Goal:
    """What a tree is fitted to."""

    criterion: Criterion
    target: NDArray[Any]
    weight: Floats | None

    def totals(self, level: Level) -> NodeTotals:
        weight = None if self.weight is None else level.pick(self.weight)
        return self.criterion.totals(level.pick(self.target), weight, level)


@dataclass(frozen=True, eq=False)
class Draws:
    """The rows that one tree may see, and the features that each of its nodes may use."""

    rows: Bools | None
    feature_count: int
    features_a_split: int
    key: int

    def features(self, node_numbers: Ints) -> Bools:
        """(nodes, features). A hash stands in for a generator, since a live workbook needs nodes not yet grown."""
        if self.features_a_split == self.feature_count:
            return np.ones((len(node_numbers), self.feature_count), dtype=bool)
        nodes = _mix(node_numbers.astype(np.uint64) + np.uint64(self.key))
        lots = _mix(nodes[:, None] + np.arange(self.feature_count, dtype=np.uint64))
        return lots <= np.sort(lots, axis=1)[:, self.features_a_split - 1, None]


def _mix(bits: NDArray[Any]) -> NDArray[np.uint64]:
    """The SplitMix64 finaliser (Steele, Lea and Flood, 2014)."""
    bits = bits * np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))  # type: ignore[no-any-return]


@final
@dataclass(frozen=True, eq=False)
class Fit:
    """A tree, with what it was fitted to."""

    goal: Goal
    draws: Draws | None
    tree: Tree
    leaves: Ints  # of each training row, drawn or not
    seen: Bools | None  # the rows that it was fitted to; None for all

    def node_sums(self, values: Floats | None) -> Floats:
        """By node, over the rows that it was fitted to. Without values, their count."""
        if self.seen is not None:
            values = self.seen * (1.0 if values is None else values)
        return self.tree.gather(np.bincount(self.leaves, values, len(self.tree)))

    def rows_of(self, node: int) -> Bools:
        """Which of the training rows a node was fitted to."""
        tree = self.tree
        is_below = np.arange(len(tree)) == node
        for stage in range(tree.stage[node] + 1, tree.stages + 1):
            is_below |= (tree.stage == stage) & is_below[tree.parent]
        among: Bools = is_below[self.leaves]
        return among if self.seen is None else among & self.seen

    @property
    def gains(self) -> Floats:
        """Of each node's split."""
        return self.tree.gains(self.goal.criterion.node_costs(self.node_sums, self.goal.target, self.goal.weight))

    @property
    def is_mixed(self) -> bool:
        """Whether those rows differ in what was to be predicted."""
        return bool(self.goal.totals(Level.root(len(self.leaves), self.seen)).mixed[0])


class Learner(ABC):
    def __init__(self, rows: Rows) -> None:
        self.rows = rows

    def fit(self, goal: Goal, draws: Draws | None = None) -> Fit:
        return Fit(goal, draws, *self._tree_for(goal, draws), self._seen(draws))

    def _seen(self, draws: Draws | None) -> Bools | None:
        return self.rows.counted if draws is None or draws.rows is None else draws.rows

    @abstractmethod
    def _tree_for(self, goal: Goal, draws: Draws | None) -> tuple[Tree, Ints]:
        """The tree, and each training row's leaf."""

    @abstractmethod
    def candidates(self, fit: Fit, nodes: int | None = None, pick: Picker | None = None) -> Iterator[Candidates]:
        """Every split that the tree's nodes could have made, a few at a time. Its own need not be the best.

        Optionally only for its first `nodes` nodes, and only some cuts of each feature and node besides its own.
        """


class GivenTrees(Learner):
    """Hands out trees that already exist, in order. A method's loop, run with this, replays them."""

    def __init__(self, trees: Iterable[Tree], explainer: Learner) -> None:
        super().__init__(explainer.rows)
        self._routed = leaves_of(trees, self.rows.x)
        self._explainer = explainer

    def _tree_for(self, goal: Goal, draws: Draws | None) -> tuple[Tree, Ints]:
        return next(self._routed)

    def candidates(self, fit: Fit, nodes: int | None = None, pick: Picker | None = None) -> Iterator[Candidates]:
        return self._explainer.candidates(fit, nodes, pick)
