"""Every candidate can be had, and each equals a plain loop over the rows."""

import numpy as np
import pandas as pd
import pytest
from samples import close, tie_free_table
from sklearn.ensemble import GradientBoostingRegressor

import tracer


def rows_in(data, splits, node):
    inside = np.ones(len(data), dtype=bool)
    while node > 1:
        split = splits.loc[node // 2]
        values = data[split.feature]
        left = values == split.category if isinstance(split.category, str) else values <= split.threshold
        inside &= left != bool(node % 2)
        node //= 2
    return inside


@pytest.mark.parametrize(("rows", "subsample"), [(30, 1), (30, 0.7), (5000, 1), (5000, 0.4)])
def test_against_a_plain_loop(rows, subsample):
    random = np.random.default_rng(rows)
    data = pd.DataFrame({"fine": random.normal(size=rows), "colour": random.choice(["red", "green", "blue"], rows)})
    data = data.assign(few=random.integers(0, 5, rows), more=random.integers(-9, 9, rows))
    data["y"] = data.fine * data.few + (data.colour == "red") + random.normal(size=rows)
    trace = tracer.gbm(data, depth=3, min_leaf=2, rounds=2, subsample=subsample)
    fitted, splits = trace.rows(round=2), trace.splits(round=2).set_index("node")
    residual, drawn = fitted.residual.to_numpy(), np.asarray(fitted.get("sampled", True))
    found = trace.candidates(round=2)
    assert found[found.chosen].node.sort_values().tolist() == sorted(splits.index)
    for (node, feature), own in found.groupby(["node", "feature"]):
        inside = rows_in(data, splits, node) & drawn
        values, target = data[feature].to_numpy()[inside], residual[inside]
        if feature == "colour":
            sides = [values == category for category in own.category]
        else:
            distinct = np.unique(values)
            cuts = [cut for cut in (distinct[1:] + distinct[:-1]) / 2 if 2 <= (values <= cut).sum() <= len(values) - 2]
            assert own.threshold.tolist() == pytest.approx(cuts)
            sides = [values <= cut for cut in cuts]
        errors = [sum(target[side].var() * side.sum() for side in (left, ~left)) for left in sides]
        assert own.score.tolist() == pytest.approx(errors)
        assert own.left_rows.tolist() == [left.sum() for left in sides]
        assert own.right_mean.tolist() == pytest.approx([target[~left].mean() for left in sides], abs=1e-9)


@pytest.mark.parametrize(("rows", "categories"), [(12, 3), (3000, 900)], ids=["grids", "sorted rows"])
@pytest.mark.parametrize("trouble", ["none", "uneven weights", "one node dwarfs the others"])
def test_small_sums_are_not_lost_beside_large_ones(rows, categories, trouble):
    random = np.random.default_rng(rows)
    data = pd.DataFrame({"x": random.normal(size=rows), "c": random.integers(0, categories, rows).astype(str)})
    data["w"] = random.choice([1e-9, 1e9], rows) if trouble == "uneven weights" else 1.0
    data["y"] = 9 * np.sin(3 * data.x) + random.normal(size=rows)
    if trouble == "one node dwarfs the others":
        data["y"] = data.y.where(data.x > 0, 1e7 * (data.y - 99))
    trace = tracer.gbm(data, weights="w", categorical="c", depth=4, min_leaf=2, rounds=1, init="zero")
    splits, (w, y) = trace.splits().set_index("node"), data[["w", "y"]].to_numpy().T
    for node, found in trace.candidates().groupby("node"):
        inside = rows_in(data, splits, node)
        counts = data.c[inside].value_counts()
        if len(counts) > 2:
            assert set(found.category.dropna()) == set(counts.index[counts.between(2, inside.sum() - 2)])
        whole = np.cov(y[inside], aweights=w[inside], ddof=0) * w[inside].sum()
        assert found[found.chosen].score.item() <= found.score.min() + 1e-6 * whole
        for own in found[found.chosen | (np.arange(len(found)) % (1 + len(found) // 20) == 0)].itertuples():
            left = (data.x <= own.threshold if own.feature == "x" else data.c == own.category).to_numpy()
            sides = [inside & left, inside & ~left]
            assert [own.left_weight, own.right_weight] == pytest.approx([w[side].sum() for side in sides], abs=0)
            assert [own.left_mean, own.right_mean] == pytest.approx([np.average(y[s], weights=w[s]) for s in sides])
            error = sum(np.cov(y[side], aweights=w[side], ddof=0) * w[side].sum() for side in sides)
            assert own.score == pytest.approx(error, abs=1e-9 * whole)


def test_a_light_sides_class_shares_are_exact():
    data = pd.DataFrame({"x": [1, 2, 3, 4], "w": [1e9, 1e9, 1e-9, 3e-9], "y": [1, 0, 1, 0]})
    found = tracer.adaboost(data, weights="w", criterion="gini", rounds=1).candidates()
    assert found.right_share.tolist() == pytest.approx([0, 0.25, 0])


def test_a_level_of_more_nodes_than_a_byte_can_number():
    x, _, _ = tie_free_table(5, 8000, 0)
    y = x.a + x.b + np.random.default_rng(5).normal(0, 0.1, len(x))  # a plane, so that the tree is balanced
    trace = tracer.gbm(x[["a", "b"]].assign(y=y), rounds=1, depth=10, min_leaf=4)
    model = GradientBoostingRegressor(n_estimators=1, learning_rate=1, max_depth=10, min_samples_leaf=4)
    assert (trace.splits().node >= 512).sum() > 256
    close(trace.predict(x), model.fit(x[["a", "b"]], y).predict(x[["a", "b"]]))


def test_a_node_with_two_categories_has_one_cut():
    data = pd.DataFrame({"c": list("ppqqrr"), "y": [0, 0, 1, 1, 9, 9]})
    found = tracer.gbm(data, depth=2, rounds=1).candidates()
    assert found.groupby("node").category.agg("".join).to_dict() == {1: "pqr", 3: "p"}
