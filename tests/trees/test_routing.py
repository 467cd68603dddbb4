from itertools import repeat

import numpy as np
import pandas as pd
import pytest
from lightgbm import LGBMRegressor
from sklearn.ensemble import GradientBoostingRegressor

import tracer
from tracer.trees.routing import leaves_of
from tracer.trees.tree import lone_root


def table(rows):
    random = np.random.default_rng(0)
    X = pd.DataFrame({"a": random.normal(size=rows), "b": random.integers(0, 5, rows) * 1.0})
    X["port"] = pd.Categorical(random.choice(list("CQSTV"), rows))
    y = X.a * X.b + 2 * X.port.isin(["C", "T"]) + random.normal(size=rows)
    return X.assign(b=X.b.mask(random.random(rows) < 0.2)), y


def trees_of(trace):
    return [member.tree for record in trace._run.rounds for member in record.members]


def with_groups(X, y):
    X = X.assign(port=X.port.cat.codes)
    model = LGBMRegressor(n_estimators=30, min_child_samples=5, min_data_per_group=5, max_cat_to_onehot=2, verbose=-1)
    trace = tracer.from_model(model.fit(X, y, categorical_feature=["port"]), X, y)
    assert any(tree.categorical.any() for tree in trees_of(trace))
    return trace


TRACES = {
    "best first": lambda X, y: tracer.gbm(X, y, rounds=30, leaves=6, learning_rate=0.1),
    "pruned, with gaps": lambda X, y: tracer.xgboost(X, y, rounds=30, depth=4, gamma=8),
    "groups": with_groups,
}


@pytest.mark.parametrize("name", TRACES)
def test_many_trees_at_once_lead_where_each_does_alone(name):
    trace = TRACES[name](*table(200))
    trees = [lone_root(), *trees_of(trace)]
    for rows in 0, 1, 200, 1_000, 4_000:  # one batch, several, and one tree at a time
        x = trace._run.data.train.x[:, np.arange(rows) % 200]
        routed = list(leaves_of(trees, x))
        assert [tree for tree, _ in routed] == trees
        assert [leaves.tolist() for _, leaves in routed] == [tree.leaves(x).tolist() for tree in trees]


def test_it_does_not_read_every_tree_first():
    _, leaves = next(leaves_of(repeat(lone_root()), np.zeros((1, 300))))
    assert not leaves.any()


@pytest.mark.parametrize("loss", ["squared_error", "huber"])
def test_a_long_models_every_round_is_the_librarys(loss):
    X, y = table(300)
    X = X[["a", "b"]].fillna(0)
    model = GradientBoostingRegressor(loss=loss, n_estimators=150, random_state=0).fit(X, y)
    errors = [np.mean((y - predicted) ** 2) for predicted in model.staged_predict(X)]
    assert tracer.from_model(model, X, y).summary().train_mse[1:].tolist() == pytest.approx(errors, rel=1e-12)
