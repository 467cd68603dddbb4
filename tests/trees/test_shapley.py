from itertools import combinations
from math import factorial

import numpy as np
import pytest
from samples import close

from tracer.trees.forest import Forest
from tracer.trees.shapley import TreeGame
from tracer.trees.tree import lone_root, with_children

COLUMNS = 5


def random_tree(rng, splits, is_a_chain=False):
    """Its rules may contradict each other, and some of its nodes have no cover."""
    tree = lone_root()
    for count in range(1, splits + 1):
        node = len(tree) - rng.integers(1, 3) if is_a_chain and count > 1 else rng.choice(np.flatnonzero(tree.is_leaf))
        tree.feature[node], tree.limit[node] = rng.integers(COLUMNS), rng.integers(3)
        tree.gaps_right[node], tree.categorical[node] = rng.random(2) < 0.3
        tree = with_children(tree, np.array([node]), np.array([2 * count]))
    weights = rng.exponential(size=len(tree)) ** 3 * (rng.random(len(tree)) > 0.15)
    return tree, tree.gather(weights * tree.is_leaf), rng.normal(size=len(tree))


def expected_value(tree, covers, values, row, known, node=0):
    if tree.is_leaf[node]:
        return values[node]
    left, right = (expected_value(tree, covers, values, row, known, tree.left[node] + side) for side in (0, 1))
    if tree.feature[node] in known:
        return right if tree.goes_right(row[[tree.feature[node]]], np.array([node]))[0] else left
    share = covers[tree.left[node]] / covers[node] if covers[node] else 0.5
    return share * left + (1 - share) * right


def by_subsets(grown, row):
    subsets = [frozenset(own) for size in range(COLUMNS + 1) for own in combinations(range(COLUMNS), size)]
    worth = {known: sum(expected_value(*tree, row, known) for tree in grown) for known in subsets}
    values = np.zeros(COLUMNS)
    for known in subsets:
        for column in set(range(COLUMNS)) - known:
            weight = factorial(len(known)) * factorial(COLUMNS - len(known) - 1) / factorial(COLUMNS)
            values[column] += weight * (worth[known | {column}] - worth[known])
    return worth[frozenset()], values


@pytest.mark.parametrize("seed", range(40))
def test_it_equals_the_definition_by_subsets(seed):
    rng = np.random.default_rng(seed)
    most = 60 if seed % 10 == 0 else 1 + seed % 14
    grown = [random_tree(rng, splits, is_a_chain=seed % 2 == 0) for splits in (most, *rng.integers(most, size=2))]
    row = rng.choice([0, 1, 2, 3, np.nan], COLUMNS)
    trees, covers, values = zip(*grown, strict=True)
    forest, values = Forest.of(trees), np.concatenate(values)
    game = TreeGame(forest, np.concatenate(covers), forest.nodes.feature)

    base, wanted = by_subsets(grown, row)
    close(game.expected(values).sum(), base)
    close(np.bincount(forest.nodes.feature[forest.splits], game.credits(row, values), COLUMNS), wanted)
    leaves = np.flatnonzero(forest.reached(row) & forest.nodes.is_leaf) - forest.roots
    assert leaves.tolist() == [tree.leaves(row[:, None])[0] for tree in trees]
