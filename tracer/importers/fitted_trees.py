"""A library's trees become ours. A model may have thousands of small ones, so they are all arranged at once."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tracer.data.dataset import Bools, Dataset, Floats, Ints
from tracer.errors import TracerError
from tracer.importers.fitted import Nodes
from tracer.trees.shape import BEYOND
from tracer.trees.tree import Tree

_MOST_DEPTH = 60  # a node's number doubles at each level
_FAR = 1e90  # a threshold past this only parts the gaps from the values


@dataclass(frozen=True, eq=False)
class FittedTree(Tree):
    outputs: NDArray[Any]
    stored_gains: Floats
    mass: Floats
    cover: Floats
    columns: Ints  # of the model, that each split tests. A pipeline may make several of one feature
    extra_lambda: Floats  # what the split above each node added to the penalty on it
    alpha: float
    is_bare: bool = False  # its leaves' values and its α are to be worked out afresh

    def stored(self, name: str, worked_out: object) -> Any:
        if self.is_bare and name in ("outputs", "alpha"):
            return worked_out
        return getattr(self, "stored_gains" if name == "gains" else name)

    def bare(self) -> Tree:
        return replace(self, is_bare=True)


def fitted_trees(stored: Sequence[Nodes], alphas: Sequence[float], data: Dataset) -> list[FittedTree]:
    """Until the last lines, every array has the nodes of one tree after another."""
    nodes = end_to_end(stored)
    order, number, stage = _by_level(nodes, np.array([len(tree.left) for tree in stored]))
    nodes = Nodes._make(None if values is None else values[order] for values in nodes)

    is_split, is_child = nodes.left >= 0, stage > 0
    roots = np.flatnonzero(~is_child)
    position = np.arange(len(order)) - roots[np.cumsum(~is_child) - 1]  # within its own tree

    def of_parent(values: NDArray[Any], of_root: int) -> NDArray[Any]:
        """Children come in pairs, in the order of their parents."""
        found = np.full_like(values, of_root)
        found[is_child] = np.repeat(values[is_split], 2)
        return found

    left = position.copy()
    left[is_split] = position[is_child][::2]
    feature = np.where(is_split, nodes.feature, -1)
    beyond = 2 * np.fmax.reduce(np.abs(data.train.x), axis=1) + BEYOND
    threshold = np.where(np.abs(nodes.threshold) < _FAR, nodes.threshold, np.sign(nodes.threshold) * beyond[feature])
    limit = np.minimum(nodes.limit, np.finfo(float).max)
    threshold = _not_above_a_row_that_goes_right(data, feature, threshold, limit)
    gaps_right = is_split & ~nodes.gaps_left
    spacing = np.maximum(1e-5 * np.abs(threshold), 1e-12)  # prints the digits of a float32
    group = np.full(len(order), None) if nodes.group is None else nodes.group
    arrays: dict[str, NDArray[Any]] = {
        "number": number,
        "parent": of_parent(position, -1),
        "stage": stage,
        "left": left,
        "feature": feature,
        "threshold": threshold,
        "limit": limit,
        "gaps_right": gaps_right,
        "spacing": np.where(_parts_only_gaps(data, feature, limit, gaps_right), np.inf, spacing),
        "categorical": np.not_equal(group, np.array(None)),
        "group": group,
        "candidate_count": is_split * data.train.x.size,  # only a bound, until its nodes are searched
        "outputs": nodes.output,
        "stored_gains": np.where(is_split, nodes.gain, 0.0),
        "mass": nodes.mass,
        "cover": nodes.cover,
        "columns": feature if nodes.column is None else np.where(is_split, nodes.column, -1),
        "extra_lambda": np.zeros(len(order)) if nodes.extra_lambda is None else of_parent(nodes.extra_lambda, 0),
    }
    trees = []
    for alpha, (first, end) in zip(alphas, pairwise([*roots.tolist(), len(order)]), strict=True):
        own: dict[str, Any] = {name: values[first:end] for name, values in arrays.items()}
        trees.append(FittedTree(**own, alpha=alpha))
    return trees


# For an array that only some of a model's trees have, what it would be in another.
_IF_ABSENT: dict[str, Callable[[Nodes], NDArray[Any]]] = {
    "group": lambda tree: np.full(len(tree.left), None),
    "column": lambda tree: tree.feature,
    "extra_lambda": lambda tree: np.zeros(len(tree.left)),
}


def end_to_end(stored: Sequence[Nodes]) -> Nodes:
    """`left` and `right` still count from each tree's own root."""

    def joined(name: str) -> NDArray[Any] | None:
        parts = [getattr(tree, name) for tree in stored]
        if all(part is None for part in parts):
            return None
        pairs = zip(stored, parts, strict=True)
        return np.concatenate([_IF_ABSENT[name](tree) if part is None else part for tree, part in pairs])

    return Nodes._make(map(joined, Nodes._fields))


def _by_level(nodes: Nodes, sizes: Ints) -> tuple[Ints, Ints, Ints]:
    """The nodes that hang from each root, tree by tree and then level by level, with their numbers and depths."""
    roots = sizes.cumsum() - sizes
    tree_of = np.repeat(np.arange(len(sizes)), sizes)
    levels, numbers = [roots], [np.ones(len(roots), dtype=np.intp)]
    reached = np.ones(len(roots), dtype=np.intp)  # in each tree; a circle would reach more nodes than it has
    while (is_split := nodes.left[levels[-1]] >= 0).any():
        parents = levels[-1][is_split]
        trees = tree_of[parents]
        children = np.column_stack([nodes.left[parents], nodes.right[parents]])
        reached += 2 * np.bincount(trees, minlength=len(sizes))
        is_lost = (children < 0) | (children >= sizes[trees, None])
        if len(levels) > _MOST_DEPTH or (reached > sizes).any() or is_lost.any():
            raise TracerError(f"The model has a tree of over {_MOST_DEPTH} levels, or one that is damaged.")
        levels.append((roots[trees, None] + children).ravel())
        numbers.append((2 * numbers[-1][is_split, None] + np.arange(2)).ravel())

    found = np.concatenate(levels)
    depths = np.repeat(np.arange(len(levels)), list(map(len, levels)))
    by_tree = np.argsort(tree_of[found], kind="stable")
    return found[by_tree], np.concatenate(numbers)[by_tree], depths[by_tree]


def _not_above_a_row_that_goes_right(data: Dataset, feature: Ints, threshold: Floats, limit: Floats) -> Floats:
    """A threshold may be a row's own value, rounded up to float32. The rule must still be true of that row."""
    threshold = threshold.copy()
    has_room = (feature >= 0) & (threshold > limit)
    for own in np.flatnonzero(np.bincount(feature[has_room])):
        nodes = np.flatnonzero(has_room & (feature == own))
        values = np.sort(np.append(data.train.x[own], np.inf))  # any gaps come after the ∞
        threshold[nodes] = np.minimum(threshold[nodes], values[np.searchsorted(values, limit[nodes], side="right")])
    return threshold


def _parts_only_gaps(data: Dataset, feature: Ints, limit: Floats, gaps_right: Bools) -> Bools:
    """Which splits have nothing but gaps on one side, so that their rules are put in words."""
    least, greatest = np.fmin.reduce(data.train.x, axis=1), np.fmax.reduce(data.train.x, axis=1)
    has_gaps = np.array([own.has_gaps for own in data.features])
    return np.asarray(has_gaps[feature] & np.where(gaps_right, limit >= greatest[feature], limit < least[feature]))
