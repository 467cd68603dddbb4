"""Every candidate can be had, and each equals a plain loop over the rows."""

import numpy as np
import pandas as pd
import pytest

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
