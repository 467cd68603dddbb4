"""On data without ties, we equal scikit-learn."""

import numpy as np
import pytest
from samples import close, tie_free_table
from sklearn.ensemble import AdaBoostClassifier
from sklearn.tree import DecisionTreeClassifier

import tracer

# scikit-learn's staged methods warn about their own inner calls.
pytestmark = pytest.mark.filterwarnings("ignore:X does not have valid feature names")


@pytest.mark.parametrize("rows", [300, 6000])
@pytest.mark.parametrize(
    ("classes", "depth", "rate", "criterion"),
    [(2, 1, 1, "gini"), (2, 3, 0.5, "gini"), (3, 1, 1, "gini"), (4, 2, 0.7, "gini"), (3, 2, 1, "entropy")],
)
def test_adaboost(rows, classes, depth, rate, criterion):
    x, y, weights = tie_free_table(depth, rows, classes)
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
    x, y, _ = tie_free_table(0, 200, 3)
    trace = tracer.adaboost(x.assign(y=y))
    close(trace.summary().alpha, AdaBoostClassifier(n_estimators=3).fit(x, y).estimator_weights_)
    assert "SAMME" in trace.notes[0]
