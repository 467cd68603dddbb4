import numpy as np
import pytest

import tracer
from tracer.errors import TracerError
from tracer.importers.fitted import Nodes
from tracer.importers.fitted_trees import fitted_trees


def stored(left, right, **more):
    """Each node's output is its place in the library's own order."""
    count = len(left)
    zeros = np.zeros(count)
    splits = np.array(left), np.array(right), np.zeros(count, dtype=int), zeros, zeros, zeros == 0
    return Nodes(*splits, np.arange(count) * 1.0, zeros, zeros, zeros, **more)


STUMP, LEAF = stored([1, -1, -1], [2, -1, -1]), stored([-1], [-1])


def arranged(*trees):
    return fitted_trees(trees, [1] * len(trees), tracer.adaboost()._run.data)


def test_each_tree_is_arranged_as_if_it_were_alone():
    # Its right child comes first, and node 3 hangs from nothing, as after XGBoost's pruning.
    ragged = stored([2, 5, -1, -1, -1, -1], [1, 4, -1, -1, -1, -1], extra_lambda=np.array([0.0, 10, 0, 0, 0, 0]))
    stump, leaf, tree, last = arranged(STUMP, LEAF, ragged, STUMP)
    assert tree.outputs.tolist() == [0, 2, 1, 5, 4]
    assert tree.number.tolist() == [1, 2, 3, 6, 7]
    assert tree.parent.tolist() == [-1, 0, 0, 2, 2]
    assert tree.left.tolist() == [1, 1, 3, 3, 4]
    assert tree.stage.tolist() == [0, 1, 1, 2, 2]
    assert tree.extra_lambda.tolist() == [0, 0, 0, 10, 10]
    assert [own.left.tolist() for own in (stump, leaf, last)] == [[1, 1, 2], [0], [1, 1, 2]]


@pytest.mark.parametrize("right", [0, 3, -1], ids=["a circle", "in the next tree", "in the tree before"])
def test_a_damaged_tree_is_refused(right):
    with pytest.raises(TracerError, match="damaged"):
        arranged(STUMP, stored([1, -1, -1], [right, -1, -1]), LEAF)
