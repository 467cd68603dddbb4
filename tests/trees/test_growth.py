"""Which rows a tree sees, how far it grows, and where new rows end up."""

import numpy as np
import pandas as pd
import pytest

import tracer


@pytest.mark.parametrize(("share", "rows"), [(0.29, 29), (0.57, 57), (0.555, 55), (0.001, 1)])
def test_the_rows_drawn_of_100(share, rows):
    """In floats, 0.29 · 100 is 28.999999999999996."""
    data = pd.DataFrame({"x": range(100), "y": range(100)})
    assert tracer.gbm(data, subsample=share, rounds=1).rows().sampled.sum() == rows


def test_depth_also_limits_best_first_growth():
    data = pd.DataFrame({"x": range(16), "y": range(16)})
    assert sorted(tracer.gbm(data, leaves=8, depth=2, rounds=1).splits().threshold) == [3.5, 7.5, 11.5]


def test_a_row_stays_in_an_early_leaf_while_others_go_on_by_category():
    """The rows of group p are all alike, so that theirs is a leaf two levels above the others."""
    lines = [("p", "u", "s", 1000), ("p", "v", "t", 1000)]
    lines += [("q", "u", "s", 0), ("q", "u", "t", 1), ("q", "v", "s", 10), ("q", "v", "t", 11)]
    data = pd.DataFrame(lines, columns=["group", "a", "b", "y"])
    assert tracer.gbm(data, depth=3, rounds=1).predict(data).tolist() == pytest.approx(data.y.tolist(), abs=1e-9)


def test_a_tie_in_a_small_node_is_not_settled_by_its_large_neighbours_rounding():
    """The two last rows are a node of their own, which every feature parts alike."""
    random = np.random.default_rng(0)
    x, y = random.normal(size=(5000, 8)), 1000 + random.normal(size=5000)
    x[-2:, 0], y[-2:] = [10, 11], [0.1, 0.8]
    splits = tracer.xgboost(x, y, init=0, reg_lambda=0, rounds=1, depth=2).splits()
    assert splits.feature[splits.node == 3].tolist() == ["x1"]


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("seed", range(3))
def test_a_class_that_one_side_lacks_does_not_settle_a_tie(seed, classes):
    """Its weight there is 0. A trace of it, left by rounding, is magnified by the entropy's logarithm."""
    random = np.random.default_rng(seed)
    a = random.normal(size=5000)
    data = pd.DataFrame({"a": a, "twin": -a, "y": ((a < 0.5) & (random.random(5000) < 0.7)).astype(int)})
    data.loc[a < -2, "y"] = classes - 1
    assert set(tracer.adaboost(data, criterion="entropy", rounds=3, depth=3).splits().feature) == {"a"}
