"""Takes weak splits off a grown tree, from the bottom up."""

from dataclasses import replace

import numpy as np

from tracer.data.dataset import Bools, Ints
from tracer.trees.tree import Tree


def surviving_splits(tree: Tree, is_strong: Bools) -> Bools:
    """A split stays if it is strong, or if one below it stays."""
    return tree.gather((is_strong & ~tree.is_leaf).astype(np.intp)) > 0


def pruned(tree: Tree, stays: Bools) -> tuple[Tree, Ints]:
    """The tree with only these splits, and for each of the old nodes the new one that has its rows."""
    remains = stays[tree.parent]
    remains[0] = True
    home = remains.cumsum() - 1
    for stage in range(1, tree.stages + 1):
        gone = (tree.stage == stage) & ~remains
        home[gone] = home[tree.parent[gone]]

    renumbered = replace(tree, parent=np.append(-1, home[tree.parent[1:]]), left=np.where(stays, home[tree.left], home))
    return Tree(*(array[remains] for array in renumbered.arrays)), home
