"""On data without ties, we equal scikit-learn."""

import numpy as np
import pytest
from samples import close, tie_free_table
from sklearn.ensemble import GradientBoostingClassifier, GradientBoostingRegressor
from sklearn.metrics import log_loss, mean_pinball_loss

import tracer

# scikit-learn's staged methods warn about their own inner calls.
pytestmark = pytest.mark.filterwarnings("ignore:X does not have valid feature names")


@pytest.mark.parametrize(("rows", "weighted"), [(300, False), (300, True), (6000, False), (6000, True)])
@pytest.mark.parametrize("shape", [{"depth": 4}, {"leaves": 6}, {"depth": 2, "init": "zero"}], ids=str)
@pytest.mark.parametrize("loss", ["squared", "log", "exponential"])
def test_gradient_boosting(loss, shape, rows, weighted):
    x, y, weights = tie_free_table(1, rows, 0 if loss == "squared" else 2)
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


@pytest.mark.parametrize(("rows", "weighted"), [(300, False), (301, False), (300, True), (6000, True)])
@pytest.mark.parametrize(("loss", "quantile"), [("huber", 0.9), ("huber", 0.6), ("quantile", 0.9), ("quantile", 0.3)])
def test_huber_and_quantile(loss, quantile, rows, weighted):
    x, y, weights = tie_free_table(2, rows, 0)
    weights, role = (weights, {"weights": "w"}) if weighted else (None, {"drop": "w"})
    # The quantile loss's residual has two values, so without weights deeper trees would meet ties.
    depth = 1 if loss == "quantile" and not weighted else 3
    settings = {"n_estimators": 8, "learning_rate": 0.3, "min_samples_leaf": 12, "max_depth": depth}
    model = GradientBoostingRegressor(loss=loss, alpha=quantile, random_state=0, **settings).fit(x, y, weights)
    options = {"rounds": 8, "learning_rate": 0.3, "min_leaf": 12, "depth": depth, **role}
    trace = tracer.gbm(x.assign(w=weights, y=y), loss=loss, quantile=quantile, **options)
    close(trace.rows().prediction, np.concatenate(list(model.staged_predict(x))))
    if loss == "quantile":
        expected = mean_pinball_loss(y, model.predict(x), alpha=quantile, sample_weight=weights)
        close(trace.summary().train_quantile_loss.iloc[-1], expected)


@pytest.mark.parametrize(("classes", "rows"), [(3, 300), (5, 300), (3, 6000)])
def test_softmax(classes, rows):
    x, y, weights = tie_free_table(3, rows, classes)
    settings = {"n_estimators": 6, "learning_rate": 0.3, "min_samples_leaf": 12, "max_depth": 3, "random_state": 0}
    model = GradientBoostingClassifier(**settings).fit(x, y, weights)
    options = {"rounds": 6, "learning_rate": 0.3, "min_leaf": 12, "depth": 3, "weights": "w"}
    trace = tracer.gbm(x.assign(w=weights, y=y), categorical="y", **options)
    close(trace.rows().prediction, np.concatenate([scores.T.ravel() for scores in model.staged_decision_function(x)]))
    close(trace.rows(round=6).probability, model.predict_proba(x).T.ravel())
    close(trace.predict_proba(x), model.predict_proba(x))
    close(trace.predict(x), model.predict(x))
    close(trace.summary().train_log_loss.iloc[-1], log_loss(y, model.predict_proba(x), sample_weight=weights))
