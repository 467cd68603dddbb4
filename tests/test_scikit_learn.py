"""On data without ties, we equal scikit-learn."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn import metrics
from sklearn.ensemble import AdaBoostClassifier, GradientBoostingClassifier, GradientBoostingRegressor
from sklearn.model_selection import train_test_split
from sklearn.tree import DecisionTreeClassifier

import tracer

# scikit-learn's staged methods warn about their own inner calls.
pytestmark = pytest.mark.filterwarnings("ignore:X does not have valid feature names")


def close(found, expected):
    assert_allclose(found, expected, atol=1e-9, rtol=0)


def table(seed, rows, classes):
    """Values are exact in float32, which scikit-learn's trees use. 6,000 rows reach every way of summing cuts."""
    random = np.random.default_rng(seed)
    x = pd.DataFrame({name: random.permutation(4 * rows)[:rows] / 64 for name in "ab"})
    x = x.assign(c=random.integers(0, 4, rows), d=random.integers(0, 9, rows), e=random.integers(0, 400, rows))
    y = np.sin(6 * x.a / x.a.max()) + x.b / x.b.max() * x.c / 2 + x.d / 9 + x.e / 400 + random.normal(0, 0.7, rows)
    y = pd.qcut(y, classes, labels=False) if classes else y
    return x, y, random.uniform(0.5, 2, rows)


@pytest.mark.parametrize("rows", [300, 6000])
@pytest.mark.parametrize(
    ("classes", "depth", "rate", "criterion"),
    [(2, 1, 1, "gini"), (2, 3, 0.5, "gini"), (3, 1, 1, "gini"), (4, 2, 0.7, "gini"), (3, 2, 1, "entropy")],
)
def test_adaboost(rows, classes, depth, rate, criterion):
    x, y, weights = table(depth, rows, classes)
    learner = DecisionTreeClassifier(max_depth=depth, criterion=criterion, min_samples_leaf=12)
    model = AdaBoostClassifier(learner, n_estimators=10, learning_rate=rate, random_state=0).fit(x, y, weights)
    options = {"depth": depth, "learning_rate": rate, "criterion": criterion, "min_leaf": 12, "rounds": 10}
    trace = tracer.adaboost(x.assign(w=weights, y=y), weights="w", convention="sklearn", **options)
    close(trace.summary().error, model.estimator_errors_)
    close(trace.summary().alpha, model.estimator_weights_)
    close(trace.summary().train_accuracy, list(model.staged_score(x, y, weights)))
    close(trace.rows().ensemble_prediction, np.concatenate(list(model.staged_predict(x))))
    close(trace.predict(x), model.predict(x))
    close(trace.predict_proba(x), model.predict_proba(x))


def test_three_classes_choose_samme_with_a_note():
    x, y, _ = table(0, 200, 3)
    trace = tracer.adaboost(x.assign(y=y))
    close(trace.summary().alpha, AdaBoostClassifier(n_estimators=3).fit(x, y).estimator_weights_)
    assert "SAMME" in trace.notes[0]


@pytest.mark.parametrize(("rows", "weighted"), [(300, False), (300, True), (6000, False), (6000, True)])
@pytest.mark.parametrize("shape", [{"depth": 4}, {"leaves": 6}, {"depth": 2, "init": "zero"}], ids=str)
@pytest.mark.parametrize("loss", ["squared", "log", "exponential"])
def test_gradient_boosting(loss, shape, rows, weighted):
    x, y, weights = table(1, rows, 0 if loss == "squared" else 2)
    if not weighted and loss != "squared":
        weights = 1 + (weights - 1) * 1e-3  # equal weights and two classes would tie
    weights = weights if weighted or loss != "squared" else None
    settings = {"max_depth": shape.get("depth"), "max_leaf_nodes": shape.get("leaves"), "init": shape.get("init")}
    settings |= {"n_estimators": 6, "learning_rate": 0.3, "min_samples_leaf": 12, "random_state": 0}
    if loss == "squared":
        staged = GradientBoostingRegressor(**settings).fit(x, y, weights).staged_predict(x)
    else:
        model = GradientBoostingClassifier(loss=loss.replace("log", "log_loss"), **settings)
        staged = model.fit(x, y, weights).staged_decision_function(x)
    data, role = (x, {}) if weights is None else (x.assign(w=weights), {"weights": "w"})
    trace = tracer.gbm(data.assign(y=y), loss=loss, rounds=6, learning_rate=0.3, min_leaf=12, **shape, **role)
    close(trace.rows().prediction, np.concatenate(list(staged)).ravel())
    if loss != "squared":
        close(trace.predict_proba(x), model.predict_proba(x))


@pytest.mark.parametrize("run", [tracer.adaboost, tracer.gbm])
def test_held_out_rows_and_metrics(run):
    x, y, weights = table(2, 203, 2)
    data = x.assign(w=weights, y=y)
    trace = run(data, weights="w", holdout=0.3, seed=42, rounds=5)
    for name, rows in zip(("train", "holdout"), train_test_split(data, test_size=0.3, random_state=42), strict=True):
        last, chance = trace.summary().iloc[-1], trace.predict_proba(rows)[:, 1]
        close(last[f"{name}_auc"], metrics.roc_auc_score(rows.y, chance, sample_weight=rows.w))
        close(last[f"{name}_log_loss"], metrics.log_loss(rows.y, chance, sample_weight=rows.w))
        close(last[f"{name}_accuracy"], metrics.accuracy_score(rows.y, trace.predict(rows), sample_weight=rows.w))


def test_squared_loss_on_a_zero_one_target_has_an_auc():
    x, y, _ = table(3, 200, 2)
    trace = tracer.gbm(x.assign(y=y), loss="squared")
    expected = [score(y, trace.predict(x)) for score in (metrics.roc_auc_score, metrics.mean_absolute_error)]
    close(trace.summary()[["train_auc", "train_mae"]].iloc[-1], expected)


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize(("run", "classes"), [(tracer.adaboost, 2), (tracer.adaboost, 3), (tracer.gbm, 2)])
def test_metrics_hold_in_every_round_as_rows_that_shared_a_score_part_ways(run, classes, weighted):
    x, y, weights = table(4, 3000, classes)
    data = x.assign(w=np.where(weights > 0.7, weights, 0) if weighted else 1.0, y=y)
    options = {"weights": "w"} if weighted else {"drop": ["w"]}
    options |= {"depth": 3, "holdout": 0.3, "seed": 42}
    summary = run(data, rounds=14, **options).summary().set_index("round")
    sets = dict(zip(("train", "holdout"), train_test_split(data, test_size=0.3, random_state=42), strict=True))
    for number in (1, 2, 4, 7, 14):
        trace, found = run(data, rounds=number, **options), summary.loc[number]
        for name, rows in sets.items():
            chances, labels = trace.predict_proba(rows), trace.predict(rows)
            close(found[f"{name}_log_loss"], metrics.log_loss(rows.y, chances, sample_weight=rows.w))
            close(found[f"{name}_accuracy"], metrics.accuracy_score(rows.y, labels, sample_weight=rows.w))
            if classes == 2:
                close(found[f"{name}_auc"], metrics.roc_auc_score(rows.y, chances[:, 1], sample_weight=rows.w))


def test_a_level_of_more_nodes_than_a_byte_can_number():
    x, _, _ = table(5, 8000, 0)
    y = x.a + x.b + np.random.default_rng(5).normal(0, 0.1, len(x))  # a plane, so that the tree is balanced
    trace = tracer.gbm(x[["a", "b"]].assign(y=y), rounds=1, depth=10, min_leaf=4)
    model = GradientBoostingRegressor(n_estimators=1, learning_rate=1, max_depth=10, min_samples_leaf=4)
    assert (trace.splits().node >= 512).sum() > 256
    close(trace.predict(x), model.fit(x[["a", "b"]], y).predict(x[["a", "b"]]))
