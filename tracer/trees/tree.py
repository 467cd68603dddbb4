"""A tree: how rows travel down it, and how nodes are added to it or pruned from it."""

from collections.abc import Callable
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from tracer.data.dataset import Bools, Floats, Ints

_ROWS_A_NODE = 100  # with more, it is quicker to part the rows node by node than to move them all a level at a time
CutValue = float | frozenset[int]  # a threshold, a category's code, or a group of codes
_Figure = TypeVar("_Figure")
_Spread = Callable[[NDArray[Any]], NDArray[Any]]


@dataclass(frozen=True, eq=False)
class Tree:
    """One array entry a node, in the order they were made. A left child is followed by its sibling."""

    number: Ints  # what readers see: the root is 1, and sibling pairs are 2k and 2k + 1
    parent: Ints  # -1 for the root
    stage: Ints  # the step of growth that made it: its depth, or under best-first growth the count of splits so far
    left: Ints  # a leaf is its own left child
    feature: Ints  # of the best split, whether or not it was made; -1 if there was none
    threshold: Floats  # a category's code, for a categorical feature
    limit: Floats  # the greatest value that goes left
    gaps_right: Bools  # whether a missing value goes right
    spacing: Floats  # between the values on either side of the threshold; infinite if one side has only gaps
    categorical: Bools
    group: NDArray[Any]  # where a fitted model parts categories in two, the set of codes that go left; else None
    candidate_count: Ints  # on big data, only an upper bound

    def __len__(self) -> int:
        return len(self.number)

    @property
    def arrays(self) -> list[NDArray[Any]]:
        """The arguments that would make it again, without any that a subclass adds."""
        return [getattr(self, field.name) for field in fields(Tree)]

    @cached_property
    def is_leaf(self) -> Bools:
        return self.left == np.arange(len(self))  # type: ignore[no-any-return]

    @property
    def stages(self) -> int:
        return int(self.stage[-1])

    def cut(self, node: int) -> CutValue:
        return float(self.threshold[node]) if self.group[node] is None else self.group[node]

    def stored(self, name: str, worked_out: _Figure) -> _Figure:
        """A tree that was fitted elsewhere stores its own figures by name. Ours take those that are worked out."""
        return worked_out

    def gains(self, costs: Floats) -> Floats:
        """By node, how much its split lowers these costs of the nodes. 0 for a leaf."""
        right = np.minimum(self.left + 1, len(self) - 1)
        return np.where(self.is_leaf, 0.0, costs - costs[self.left] - costs[right])

    def leaves(self, x: Floats) -> Ints:
        """The leaf that each column of x, which is (features, rows), ends in."""
        at = np.zeros(x.shape[1], dtype=np.intp)
        if x.shape[1] < _ROWS_A_NODE * len(self):
            for stage in range(1, self.stages + 1):
                at = self.descend(x, at, stage)
            return at
        waiting = [(0, np.arange(x.shape[1]))]
        while waiting:
            node, rows = waiting.pop()
            if self.is_leaf[node]:
                at[rows] = node
            else:
                right = self.goes_right(x[self.feature[node]].take(rows, mode="clip"), np.array([node]))
                waiting += [(self.left[node], rows.compress(~right)), (self.left[node] + 1, rows.compress(right))]
        return at

    def descend(self, x: Floats, at: Ints, stage: int) -> Ints:
        """Moves rows through the splits that were made at one stage."""
        first, end = np.searchsorted(self.stage, (stage, stage + 1))
        splits = self.parent[first:end:2]
        if len(splits) == 1:
            child = first + self.goes_right(x[self.feature[splits[0]]], splits)
            return child if stage == 1 else np.where(at == splits[0], child, at)

        child = np.arange(end)
        child[splits] = self.left[splits]
        values = x.ravel().take((self.feature * x.shape[1]).take(at) + np.arange(x.shape[1]))
        goes_right = self.goes_right(values, np.arange(end), lambda per_node: per_node.take(at))
        moved = child.take(at)
        moved += goes_right & (moved != at)
        return moved

    def goes_right(self, values: Floats, nodes: Ints, by_row: _Spread = lambda per_node: per_node) -> Bools:
        """Of rows with these values of their nodes' features. `by_row` gives each row its node's entry of an array."""
        limit = by_row(self.limit[nodes])
        goes_right = values > limit
        if self.categorical[nodes].any():  # for a category, "greater" becomes "other"
            goes_right |= (values < limit) & by_row(self.categorical[nodes])
            if (is_group := np.not_equal(self.group[nodes], np.array(None))).any():
                goes_right = np.where(by_row(is_group), self._is_outside_group(values, nodes, by_row), goes_right)
        if self.gaps_right[nodes].any():
            goes_right |= np.isnan(values) & by_row(self.gaps_right[nodes])
        return goes_right

    def _is_outside_group(self, values: Floats, nodes: Ints, by_row: _Spread) -> Bools:
        groups = [list(group or ()) for group in self.group[nodes]]
        other = 1 + max(max(group, default=0) for group in groups)  # stands for any code that no group has
        is_outside = np.ones((len(nodes), other + 1), dtype=bool)
        for place, group in enumerate(groups):
            is_outside[place, group] = False
        codes = np.where((values >= 0) & (values < other), values, other).astype(np.intp)
        return is_outside[by_row(np.arange(len(nodes))), codes] & ~np.isnan(values)

    def gather(self, per_leaf: Floats | Ints) -> Floats:
        """Each node's total of an array over itself and the nodes below it."""
        totals = per_leaf.astype(float)
        for stage in range(self.stages, 0, -1):
            children = np.flatnonzero(self.stage == stage)
            np.add.at(totals, self.parent[children], totals[children])
        return totals


def lone_root() -> Tree:
    # The numbers double at each level, and a browser's default integer has only 32 bits.
    return _new_nodes(0, numbers=np.array([1], dtype=np.int64), parents=np.array([-1]), stage=0)


def _new_nodes(first: int, numbers: Ints, parents: Ints, stage: int) -> Tree:
    count = len(numbers)
    return Tree(
        number=numbers,
        parent=parents,
        stage=np.full(count, stage),
        left=np.arange(first, first + count),
        feature=np.full(count, -1),
        threshold=np.full(count, np.inf),
        limit=np.full(count, np.inf),
        gaps_right=np.zeros(count, dtype=bool),
        spacing=np.zeros(count),
        categorical=np.zeros(count, dtype=bool),
        group=np.full(count, None),
        candidate_count=np.zeros(count, dtype=np.intp),
    )


def with_children(tree: Tree, splits: Ints, first_numbers: Ints) -> Tree:
    numbers = (first_numbers[:, None] + np.arange(2)).ravel()
    children = _new_nodes(len(tree), numbers, np.repeat(splits, 2), tree.stages + 1)
    grown = Tree(*(np.concatenate(both) for both in zip(tree.arrays, children.arrays, strict=True)))
    grown.left[splits] = children.left[::2]
    return grown


def surviving_splits(tree: Tree, is_strong: Bools) -> Bools:
    """A split stays if it is strong, or if one below it stays."""
    return tree.gather((is_strong & ~tree.is_leaf).astype(np.intp)) > 0


def pruned(tree: Tree, stays: Bools) -> tuple[Tree, Ints]:
    """The tree with only these splits, and for each of the old nodes the new one that has its rows."""
    remains = stays[tree.parent]
    remains[0] = True
    home = remains.cumsum() - 1
    if remains.all():  # as in every tree of a fitted model
        return Tree(*tree.arrays), home
    for stage in range(1, tree.stages + 1):
        gone = (tree.stage == stage) & ~remains
        home[gone] = home[tree.parent[gone]]

    renumbered = replace(tree, parent=np.append(-1, home[tree.parent[1:]]), left=np.where(stays, home[tree.left], home))
    return Tree(*(array[remains] for array in renumbered.arrays)), home
