"""Metrics and held-out rows equal scikit-learn's."""

import numpy as np
import pytest
from samples import close, tie_free_table
from sklearn import metrics
from sklearn.model_selection import train_test_split

import tracer

# scikit-learn's staged methods warn about their own inner calls.
pytestmark = pytest.mark.filterwarnings("ignore:X does not have valid feature names")


@pytest.mark.parametrize("run", [tracer.adaboost, tracer.gbm])
def test_held_out_rows_and_metrics(run):
    x, y, weights = tie_free_table(2, 203, 2)
    data = x.assign(w=weights, y=y)
    trace = run(data, weights="w", holdout=0.3, seed=42, rounds=5)
    for name, rows in zip(("train", "holdout"), train_test_split(data, test_size=0.3, random_state=42), strict=True):
        last, chance = trace.summary().iloc[-1], trace.predict_proba(rows)[:, 1]
        close(last[f"{name}_auc"], metrics.roc_auc_score(rows.y, chance, sample_weight=rows.w))
        close(last[f"{name}_log_loss"], metrics.log_loss(rows.y, chance, sample_weight=rows.w))
        close(last[f"{name}_accuracy"], metrics.accuracy_score(rows.y, trace.predict(rows), sample_weight=rows.w))


def test_squared_loss_on_a_zero_one_target_has_an_auc():
    x, y, _ = tie_free_table(3, 200, 2)
    trace = tracer.gbm(x.assign(y=y), loss="squared")
    expected = [score(y, trace.predict(x)) for score in (metrics.roc_auc_score, metrics.mean_absolute_error)]
    close(trace.summary()[["train_auc", "train_mae"]].iloc[-1], expected)


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize(("run", "classes"), [(tracer.adaboost, 2), (tracer.adaboost, 3), (tracer.gbm, 2)])
def test_metrics_hold_in_every_round_as_rows_that_shared_a_score_part_ways(run, classes, weighted):
    x, y, weights = tie_free_table(4, 3000, classes)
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
