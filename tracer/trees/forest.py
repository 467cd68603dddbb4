"""Many trees in one set of arrays, so that NumPy can follow a row through all of them at once."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import cached_property

import numpy as np

from tracer.data.dataset import Bools, Floats, Ints
from tracer.trees.tree import Tree, lone_root


@dataclass(frozen=True, eq=False)
class Forest:
    nodes: Tree  # of one tree after another. Its `parent` and `left` count from the forest's first node.
    roots: Ints
    tree_of: Ints  # by node, the position of its tree

    @classmethod
    def of(cls, trees: Sequence[Tree]) -> "Forest":
        sizes = np.array([len(tree) for tree in trees], dtype=np.intp)
        roots = sizes.cumsum() - sizes
        tree_of = np.repeat(np.arange(len(trees)), sizes)
        arrays = {}
        for field in fields(Tree):
            parts = [getattr(tree, field.name) for tree in trees]
            arrays[field.name] = np.concatenate(parts or [getattr(lone_root(), field.name)[:0]])
        arrays["left"] += roots[tree_of]
        arrays["parent"] += roots[tree_of]
        arrays["parent"][roots] = -1
        return cls(Tree(**arrays), roots, tree_of)

    def __len__(self) -> int:
        return len(self.nodes)

    @cached_property
    def splits(self) -> Ints:
        return np.flatnonzero(~self.nodes.is_leaf)

    @cached_property
    def levels(self) -> list[Ints]:
        """The nodes below the roots, by their depth. A left child is followed by its sibling."""
        levels, level = [], self.roots
        while len(splits := level[~self.nodes.is_leaf[level]]):
            level = (self.nodes.left[splits, None] + np.arange(2)).ravel()
            levels.append(level)
        return levels

    def turns(self, row: Floats) -> Bools:
        """By node, whether its parent's rule sends the row there. The row need not reach that parent."""
        nodes, splits = self.nodes, self.splits
        is_taken = np.zeros(len(self), dtype=bool)
        is_taken[self.roots] = True
        is_taken[nodes.left[splits] + nodes.goes_right(row[nodes.feature[splits]], splits)] = True
        return is_taken

    def reached(self, row: Floats) -> Bools:
        """By node, whether the row comes to it."""
        is_reached = self.turns(row)
        for level in self.levels:
            is_reached[level] &= is_reached[self.nodes.parent[level]]
        return is_reached
