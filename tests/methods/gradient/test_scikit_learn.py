"""On data without ties, we equal scikit-learn."""

import numpy as np
import pytest
from samples import close, tie_free_table
from sklearn.ensemble import GradientBoostingClassifier, GradientBoostingRegressor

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
