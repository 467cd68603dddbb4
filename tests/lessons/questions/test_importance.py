import warnings

import lightgbm
import numpy as np
import pandas as pd
import pytest
import xgboost
from lectures import Shown
from models import DEEPER, AdaBoostClassifier, fitted, rows_for
from samples import close, tie_free_table
from sklearn.ensemble import AdaBoostRegressor, GradientBoostingClassifier

import tracer


@pytest.mark.parametrize(
    ("method", "classes", "options", "model"),
    [
        ("adaboost", 2, {"convention": "sklearn"}, AdaBoostClassifier(n_estimators=3)),
        ("adaboost", 3, {"depth": 3}, AdaBoostClassifier(DEEPER, n_estimators=3)),
        ("adaboost", 0, {"convention": "r2"}, AdaBoostRegressor(n_estimators=3, random_state=0)),
        ("gbm", 3, {"loss": "softmax"}, GradientBoostingClassifier(n_estimators=3, max_depth=2, learning_rate=1)),
    ],
)
def test_our_own_runs_agree_with_scikit_learn(method, classes, options, model):
    x, y, weight = tie_free_table(0, 900, classes)
    found = getattr(tracer, method)(x, y, weights=weight, **options).importance()
    assert found.feature.tolist() == list(x.columns)
    close(found.importance, model.fit(x, y, weight).feature_importances_)


def test_only_the_splits_that_pruning_leaves_count():
    x, y, _ = tie_free_table(0, 200, 0)
    booster = xgboost.train({"tree_method": "exact", "gamma": 4, "max_depth": 3}, xgboost.DMatrix(x, y), 3)
    gains = pd.Series(booster.get_score(importance_type="total_gain")).reindex(x.columns, fill_value=0)
    trace = tracer.xgboost(x, y, gamma=4, depth=3)
    assert trace.candidates().pruned.any()
    assert trace.importance().importance.tolist() == pytest.approx((gains / gains.sum()).tolist(), abs=1e-5)


def test_a_model_without_splits_has_no_importance(cli):
    assert tracer.xgboost(gamma=999).importance().importance.tolist() == [0]
    assert "No split has any say" in cli("xgboost", "--gamma=999", "--importance").stdout


def test_documents_have_it_only_when_asked(cli):
    assert "mportance" not in cli("adaboost", "--example=lmu-adaboost", "-o", "-").stdout
    assert "x1 matters most, with 67%" in cli("adaboost", "--example=lmu-adaboost", "--importance", "-o", "-").stdout
    assert "would not follow an edit" in cli("adaboost", "--importance").stderr


def is_its_own(found, model):
    return found.own_share.tolist() == pytest.approx(
        model.feature_importances_ / model.feature_importances_.sum(), abs=1e-5
    )


@pytest.mark.parametrize(
    ("kind", "settings", "measure"),
    [
        ("adaboost", {}, "total gain"),
        ("gradient", {}, "total gain"),
        ("lightgbm", {}, "count of splits"),
        ("lightgbm", {"importance_type": "gain"}, "total gain"),
        ("xgboost", {}, "mean gain"),
        ("xgboost", {"importance_type": "weight"}, "count of splits"),
        ("xgboost", {"importance_type": "total_gain"}, "total gain"),
        ("xgboost", {"importance_type": "cover"}, "mean cover"),
        ("xgboost", {"importance_type": "total_cover"}, "total cover"),
    ],
)
@pytest.mark.parametrize("classes", [0, 3])
def test_it_says_what_the_models_own_importances_measure(kind, settings, measure, classes):
    model, x, y, _ = fitted(kind, classes, **settings)
    found = tracer.from_model(model, x, y).importance()
    assert set(found.own_measure) == {measure}
    assert is_its_own(found, model)
    column = {"total gain": found.importance, "mean gain": found.mean_gain, "count of splits": found.splits}.get(
        measure
    )
    if column is not None:
        close(found.own_share, column / column.sum())


def test_splits_and_mean_gain_are_xgboosts_weight_and_gain():
    model, x, y, _ = fitted("xgboost", 2)
    found = tracer.from_model(model.get_booster(), x, y).importance().set_index("feature")
    assert found.columns.tolist() == ["importance", "splits", "mean_gain"]
    for column, kind in {"splits": "weight", "mean_gain": "gain"}.items():
        theirs = dict.fromkeys(x.columns, 0) | model.get_booster().get_score(importance_type=kind)
        assert found[column].to_dict() == pytest.approx(theirs, rel=1e-5)


def test_a_model_that_has_none_of_its_own():
    model, x, y, _ = fitted("histogram", 2)
    assert not hasattr(model, "feature_importances_")
    assert "own_measure" not in tracer.from_model(model, x, y).importance()


def test_the_table_explains_a_different_ranking(saved):
    x = pd.DataFrame({"once": np.arange(200) % 2, "often": np.arange(200) // 2})
    y = 1.5 * x.once + 2 * np.sin(x.often / 5)
    model = xgboost.XGBRegressor(n_estimators=3, max_depth=4).fit(x, y)
    text = saved(tracer.from_model(model, x, y), "a.md", table="importance").read_text("utf-8")
    assert model.feature_importances_.argmax() == 0
    assert "use the mean gain" in text
    assert "often matters most" in text
    assert "the mean gain, once comes first" in text


@pytest.mark.parametrize("kind", ["xgboost", "lightgbm"])
def test_after_early_stopping(kind):
    """XGBoost's own count the rounds after its best, and LightGBM drops those."""
    x, y, _ = rows_for(kind, 0)
    held_out = {"eval_set": [(x[200:], y[200:])]}
    if kind == "xgboost":
        model = xgboost.XGBRegressor(early_stopping_rounds=4, importance_type="total_gain")
        model.fit(x[:200], y[:200], verbose=False, **held_out)
    else:
        model = lightgbm.LGBMRegressor(learning_rate=0.8, early_stopping_round=4, min_child_samples=2, verbose=-1)
        with warnings.catch_warnings(action="ignore"):  # later releases rename eval_set
            model.fit(x[:200], y[:200], **held_out)
    trace = tracer.from_model(model, x[:200], y[:200])
    assert is_its_own(trace.importance(), model)
    sentence = Shown(trace, importance=True).asked("importance")
    assert ("also count the 4 rounds after its best" in sentence) == (kind == "xgboost")
