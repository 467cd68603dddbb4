"""Sends rows down many trees. With few rows, NumPy's calls cost more than their work, so many trees share each call."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from tracer.data.dataset import Floats, Ints
from tracer.trees.forest import Forest
from tracer.trees.tree import Tree

_BATCH_SIZE = 20_000  # in rows and nodes, over all its trees; its arrays then stay in the processor's cache
_LEAST_TREES = 8  # fewer go more quickly one by one


def leaves_of(trees: Iterable[Tree], x: Floats) -> Iterator[tuple[Tree, Ints]]:
    """Each tree, with the leaf that each column of x ends in. It reads only a batch ahead of its caller."""
    for batch in _batches(trees, rows=x.shape[1]):
        if len(batch) < _LEAST_TREES:
            yield from ((tree, tree.leaves(x)) for tree in batch)
        else:
            yield from zip(batch, _leaves_at_once(batch, x), strict=True)


def _batches(trees: Iterable[Tree], rows: int) -> Iterator[list[Tree]]:
    batch, size = [], 0
    for tree in trees:
        batch.append(tree)
        size += rows + len(tree)
        if size >= _BATCH_SIZE:
            yield batch
            batch, size = [], 0
    yield batch


def _leaves_at_once(trees: Sequence[Tree], x: Floats) -> Ints:
    """(trees, rows)."""
    forest = Forest.of(trees)
    nodes, every_node = forest.nodes, np.arange(len(forest))
    is_split = ~nodes.is_leaf
    cells, rows = x.ravel(), np.arange(x.shape[1])
    first_cell = nodes.feature * len(rows)  # of the feature that each node tests

    def descend(at: Ints) -> Ints:
        values = cells.take(first_cell.take(at) + rows)
        goes_right = nodes.goes_right(values, every_node, lambda per_node: per_node.take(at))
        return nodes.left.take(at) + (goes_right & is_split.take(at))

    at = np.repeat(forest.roots[:, None], len(rows), axis=1)
    for _ in forest.levels:
        at = descend(at)
    return at - forest.roots[:, None]
