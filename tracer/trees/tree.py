"""A grown tree, and how rows travel down it."""

from dataclasses import dataclass, fields
from functools import cached_property

import numpy as np

from tracer.data.dataset import Bools, Floats, Ints


@dataclass(frozen=True)
class Tree:
    """One array entry a node, in the order they were made. A left child is followed by its sibling."""

    number: Ints  # what readers see: the root is 1, and sibling pairs are 2k and 2k + 1
    parent: Ints  # -1 for the root
    stage: Ints  # the step of growth that made it: its depth, or under best-first growth the count of splits so far
    left: Ints  # a leaf is its own left child
    feature: Ints  # of the best split, whether or not it was made; -1 if there was none
    threshold: Floats  # a category's code, for a categorical feature
    gap: Floats  # between the values on either side of the threshold
    categorical: Bools
    candidate_count: Ints

    def __len__(self) -> int:
        return len(self.number)

    @cached_property
    def is_leaf(self) -> Bools:
        return self.left == np.arange(len(self))  # type: ignore[no-any-return]

    @property
    def stages(self) -> int:
        return int(self.stage[-1])

    def leaves(self, x: Floats) -> Ints:
        """The leaf that each column of x, which is (features, rows), ends in."""
        at = np.zeros(x.shape[1], dtype=np.intp)
        for stage in range(1, self.stages + 1):
            at = self.descend(x, at, stage)
        return at

    def descend(self, x: Floats, at: Ints, stage: int) -> Ints:
        """Moves rows through the splits that were made at one stage."""
        first, end = np.searchsorted(self.stage, (stage, stage + 1))
        splits = self.parent[first:end:2]
        if len(splits) == 1:
            node = splits[0]
            values, threshold = x[self.feature[node]], self.threshold[node]
            child = first + (values != threshold if self.categorical[node] else values > threshold)
            return child if stage == 1 else np.where(at == node, child, at)

        # A node that is not split now keeps its rows: it is its own child, and nothing exceeds its threshold.
        left, threshold, offset = np.arange(end), np.full(end, np.inf), np.zeros(end, dtype=np.intp)
        left[splits] = self.left[splits]
        threshold[splits] = self.threshold[splits]
        offset[splits] = self.feature[splits] * x.shape[1]
        values, limit = x.ravel()[offset[at] + np.arange(x.shape[1])], threshold[at]
        goes_right = values > limit
        if self.categorical[splits].any():  # for a category, "greater" becomes "other"
            goes_right |= (values < limit) & (self.categorical[:end] & np.isfinite(threshold))[at]
        return left[at] + goes_right

    def gather(self, per_leaf: Floats | Ints) -> Floats:
        """Each node's total of an array that is filled in at the leaves."""
        totals = per_leaf.astype(float)
        for stage in range(self.stages, 0, -1):
            children = np.flatnonzero(self.stage == stage)
            np.add.at(totals, self.parent[children], totals[children])
        return totals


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


def with_children(tree: Tree, splits: Ints, first_numbers: Ints) -> Tree:
    numbers = (first_numbers[:, None] + np.arange(2)).ravel()
    children = _new_nodes(len(tree), numbers, np.repeat(splits, 2), tree.stages + 1)
    grown = Tree(*(np.append(getattr(tree, field.name), getattr(children, field.name)) for field in fields(Tree)))
    grown.left[splits] = children.left[::2]
    return grown
