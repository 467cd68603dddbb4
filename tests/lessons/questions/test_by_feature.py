import warnings

import lightgbm
import numpy as np
import pandas as pd
import pytest
import xgboost
from models import DEEPER, AdaBoostClassifier, fitted, rows_for
from samples import close, tie_free_table
from sklearn.ensemble import GradientBoostingClassifier, GradientBoostingRegressor

import tracer

with warnings.catch_warnings(action="ignore"):  # its plots use calls that matplotlib is retiring
    import shap

ROWS = range(0, 60, 7)


def ours(trace, rows=ROWS):
    """(rows, scores, 1 + features), with the base value first."""
    frames = [trace.explain(row + 1, by="feature") for row in rows]
    return np.array([frame.contribution.to_numpy().reshape(-1, frame.feature.nunique()) for frame in frames])


def base_first(contributions, features):
    """Of XGBoost's or LightGBM's."""
    return np.roll(contributions.reshape(len(contributions), -1, features + 1), 1, axis=-1)


def of_xgboost(booster, x, rows=ROWS, **options):
    found = booster.predict(xgboost.DMatrix(x, **options), pred_contribs=True)
    return base_first(found[list(rows)], x.shape[1])


def of_shap(model, x):
    explainer = shap.TreeExplainer(model)
    values = explainer.shap_values(x.iloc[list(ROWS)]).reshape(len(ROWS), x.shape[1], -1).transpose(0, 2, 1)
    base = np.broadcast_to(np.reshape(explainer.expected_value, (1, -1, 1)), (*values.shape[:2], 1))
    return np.concatenate([base, values], axis=-1)


def close_in_float32(found, wanted):
    np.testing.assert_allclose(found, wanted, atol=1e-5 * np.abs(wanted).max())


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("classes", [0, 2, 3])
def test_xgboosts_pred_contribs(classes, weighted):
    model, x, y, weight = fitted("xgboost", classes, weighted, max_depth=9, subsample=0.8, min_child_weight=0.1)
    close_in_float32(ours(tracer.from_model(model, x, y, weights=weight)), of_xgboost(model.get_booster(), x))


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("classes", [0, 2, 3])
def test_lightgbms_pred_contrib(classes, weighted):
    model, x, y, weight = fitted("lightgbm", classes, weighted, num_leaves=40, min_child_samples=2)
    wanted = base_first(model.predict(x.iloc[list(ROWS)], pred_contrib=True), x.shape[1])
    close(ours(tracer.from_model(model, x, y, weights=weight)), wanted)


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize(("kind", "classes"), [("gradient", 0), ("gradient", 2), ("histogram", 0), ("histogram", 3)])
def test_the_shap_package_on_scikit_learns_models(kind, classes, weighted):
    model, x, y, weight = fitted(kind, classes, weighted, max_depth=7, min_samples_leaf=3)
    close(ours(tracer.from_model(model, x, y, weights=weight)), of_shap(model, x))


def test_gradient_boosting_of_many_classes_is_the_sum_of_its_trees():
    """The shap package does not take this model whole."""
    model, x, y, _ = fitted("gradient", 3)
    by_class = [sum(of_shap(tree, x)[:, 0] for tree in trees) for trees in model.estimators_.T]
    found = ours(tracer.from_model(model, x, y))
    close(found[..., 1:], model.learning_rate * np.stack(by_class, axis=1)[..., 1:])
    close(found.sum(axis=-1), model.decision_function(x)[list(ROWS)])


@pytest.mark.parametrize("classes", [2, 3])
def test_adaboosts_vote(classes):
    x, y, weight = tie_free_table(0, 900, classes)
    model = AdaBoostClassifier(DEEPER, n_estimators=3).fit(x, y, weight)
    traces = [tracer.from_model(model, x, y, weights=weight)]
    traces.append(tracer.adaboost(x, y, weights=weight, convention="sklearn", depth=3))
    found = list(map(ours, traces))
    for tree in model.estimators_:  # the shap package then explains each tree's vote, and not its class shares
        shares = tree.tree_.value
        shares[:] = shares.argmax(axis=-1, keepdims=True) == np.arange(classes)
    votes = sum(
        alpha * of_shap(tree, x) for alpha, tree in zip(model.estimator_weights_, model.estimators_, strict=True)
    )
    for own in found:
        close(own, np.diff(votes, axis=1) if classes == 2 else votes)


@pytest.mark.parametrize(("classes", "kind"), [(0, GradientBoostingRegressor), (2, GradientBoostingClassifier)])
def test_our_own_gradient_boosting(classes, kind):
    x, y, weight = tie_free_table(0, 900, classes)
    model = kind(n_estimators=3, max_depth=2, learning_rate=0.5).fit(x, y, weight)
    close(ours(tracer.gbm(x, y, weights=weight, learning_rate=0.5)), of_shap(model, x))


def test_our_own_xgboost_with_pruning():
    x, y, _ = tie_free_table(0, 200, 2)
    settings = {"tree_method": "exact", "gamma": 2, "max_depth": 3, "objective": "binary:logistic", "base_score": 0.5}
    booster = xgboost.train(settings, xgboost.DMatrix(x, y), 3)
    trace = tracer.xgboost(x, y, gamma=2, depth=3, init="zero")
    assert trace.candidates().pruned.any()
    close_in_float32(ours(trace), of_xgboost(booster, x))


@pytest.mark.parametrize("classes", [0, 3])
def test_a_base_margin_is_in_the_base_value(classes):
    x, y, _ = rows_for("xgboost", classes)
    margin = np.random.default_rng(0).normal(size=(len(x), classes) if classes else len(x))
    model = (xgboost.XGBClassifier if classes else xgboost.XGBRegressor)(n_estimators=4).fit(x, y, base_margin=margin)
    trace, wanted = (
        tracer.from_model(model, x, y, base_margin=margin),
        of_xgboost(model.get_booster(), x, base_margin=margin),
    )
    close_in_float32(ours(trace), wanted)
    close_in_float32(trace.explain(x.iloc[0], by="feature", base_margin=margin[0]).contribution, wanted[0].ravel())


def test_trees_of_one_leaf():
    model, x, y, _ = fitted("xgboost", 2, n_estimators=30, gamma=6)
    assert model.get_booster().get_dump()[-1].startswith("0:leaf")
    close_in_float32(ours(tracer.from_model(model, x, y)), of_xgboost(model.get_booster(), x))
    assert tracer.xgboost(gamma=999).explain(1, by="feature").contribution[1] == 0
    no_learner = tracer.adaboost([[1], [1]], ["a", "b"])
    assert no_learner.explain(1, by="feature").contribution.tolist() == [0, 0]


def test_a_path_through_forty_different_features():
    x = pd.DataFrame(np.eye(41)[:, :40].repeat(2, axis=0)).add_prefix("f")
    y = 1.6 ** np.arange(41).repeat(2)
    model = lightgbm.LGBMRegressor(n_estimators=1, num_leaves=41, min_child_samples=1, min_data_in_bin=1, verbose=-1)
    assert model.fit(x, y).booster_.trees_to_dataframe().node_depth.max() > 30
    wanted = base_first(model.predict(x.iloc[list(ROWS)], pred_contrib=True), 40)
    np.testing.assert_allclose(ours(tracer.from_model(model, x, y)), wanted, atol=1e-9 * y.max())


def test_only_the_rounds_that_predict_are_explained():
    x, y, _ = tie_free_table(0, 80, 0)
    trace = tracer.gbm(x, y, holdout=0.4, patience=3, depth=4)
    assert len(trace.explain(1)) < len(trace.summary())
    close(ours(trace).sum(axis=(1, 2)), trace.predict(x)[list(ROWS)])


def test_the_table_has_the_rows_values():
    trace = tracer.gbm(example="statquest-classification")
    found = trace.explain({"likes_popcorn": "Yes", "age": 25, "color": "Mauve"}, by="feature")
    assert found.columns.tolist() == ["feature", "value", "contribution"]
    assert found.feature.tolist() == ["the base value", "likes_popcorn", "age", "color"]
    assert found.value[1:].tolist() == ["Yes", 25, "Mauve"]
    for row in ("likes_popcorn=Yes,age=25,color=", {"likes_popcorn": "Yes", "age": 25, "color": np.nan}):
        assert trace.explain(row, by="feature").value[3] == "(missing)"
    assert tracer.xgboost().explain({"dosage": None}, by="feature").value.isna().all()
    of_classes = tracer.gbm([[1], [2], [3]], list("abc")).explain(2, by="feature")
    assert of_classes["class"].tolist() == list("aabbcc")


def test_a_median_has_no_shap_values(cli):
    with pytest.raises(tracer.TracerError, match="weighted median"):
        tracer.adaboost(example="r2-ten-points").explain(1, by="feature")
    text = " ".join(cli("adaboost", "--example=r2-ten-points", "--explain=1", "-o", "-").stdout.split())
    assert "no SHAP values" in text
    assert "The way of row 1" in text
    refused = cli("adaboost", "--example=r2-ten-points", "--explain=1", "--table=shap", "-o", "a.html", code=2)
    assert "weighted median" in refused.stderr


def test_another_way_to_go_by_is_refused():
    with pytest.raises(tracer.TracerError, match='by="feature"'):
        tracer.gbm().explain(1, by="features")
