"""The conditions that a row met on its way to a leaf, in words."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from tracer.data.dataset import Feature, Floats
from tracer.lessons.rule_text import (
    IS_MISSING,
    IS_NOT_MISSING,
    group_cell,
    parts_gaps,
    rule_value_for,
    rules_of_cut,
    visible,
)
from tracer.trace.run import AnyRun
from tracer.trees.tree import CutValue, Tree


def path_of(run: AnyRun, tree: Tree, leaf: int, x: Floats, in_full: bool) -> str:
    """`x` is the row. Its turns on one feature are put together, and those that others imply are left out."""
    nodes = [leaf]
    while tree.parent[nodes[0]] >= 0:
        nodes.insert(0, tree.parent[nodes[0]])
    turns: dict[int, list[tuple[int, bool]]] = {}
    for node, child in pairwise(nodes):
        turns.setdefault(tree.feature[node], []).append((node, bool(child != tree.left[node])))

    conditions = []
    for index, own in turns.items():
        feature = run.data.features[index]
        if np.isnan(x[index]):
            conditions.append(visible(feature.name) + IS_MISSING)
        elif feature.categories:
            conditions.append(_of_categories(run, tree, feature, own, in_full))
        else:
            deepest = {is_right: node for node, is_right in own}  # of two bounds on one side, it is the tighter
            conditions += [_bound(run, tree, node, is_right, x[index]) for is_right, node in deepest.items()]
    return " and ".join(conditions) or "the tree is one leaf"


def _of_categories(run: AnyRun, tree: Tree, feature: Feature, turns: Sequence[tuple[int, bool]], in_full: bool) -> str:
    inside = [_group(tree.cut(node)) for node, is_right in turns if not is_right]
    outside = frozenset[int]().union(*(_group(tree.cut(node)) for node, is_right in turns if is_right))
    codes = frozenset.intersection(*inside) - outside if inside else outside
    if not codes:
        return visible(feature.name) + IS_NOT_MISSING
    is_in, is_not_in = rules_of_cut(feature, group_cell(feature, codes, in_full), "", run.settings.shape)
    return is_in if inside else is_not_in


def _group(cut: CutValue) -> frozenset[int]:
    return cut if isinstance(cut, frozenset) else frozenset([int(cut)])


def _bound(run: AnyRun, tree: Tree, node: int, is_right: bool, value: float) -> str:
    feature = run.data.features[tree.feature[node]]
    if not parts_gaps(tree, node):
        return rules_of_cut(feature, rule_value_for(run, tree, node, value), "", run.settings.shape)[is_right]
    if is_right == tree.gaps_right[node]:  # a value far beyond all that the tree has seen goes the way of the gaps
        return f"{visible(feature.name)} is {'above' if is_right else 'below'} all the node's values"
    return visible(feature.name) + IS_NOT_MISSING
