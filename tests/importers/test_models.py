"""A trace of a fitted model is of that very model."""

import lightgbm
import numpy as np
import pandas as pd
import pytest
import xgboost
from matrices import usually
from models import DEEPER, KINDS, AdaBoostClassifier, answers, fitted, rows_for
from samples import close
from sklearn import ensemble
from sklearn.datasets import load_iris
from sklearn.linear_model import LinearRegression, LogisticRegression

import tracer
from tracer.importers.fitted import float32_limit

FOREIGN = "do not look like the ones"


def check_same(trace, model, kind, classes, x):
    new = rows_for(kind, classes, seed=9)[0]
    # Values at the thresholds, and a hair to either side, go where the model sends them.
    splits = trace.splits().head(40)
    edges = [
        new.iloc[[0]].assign(**{s.feature: s.threshold * (1 + hair)})
        for s in splits.itertuples()
        for hair in (0, -3e-8, 3e-8, 2e-7)
    ]
    rows = pd.concat([x, new, *edges, *([new.iloc[:9] * np.nan] if KINDS[kind][3] else [])])
    assert answers(trace, rows, classes) == pytest.approx(
        answers(model, rows, classes), abs=1e-5 if kind == "xgboost" else 1e-9
    )


@pytest.mark.parametrize("weighted", usually([False, True], True))
@pytest.mark.parametrize("classes", usually([0, 2, 3], 0, 2))
@pytest.mark.parametrize("kind", KINDS)
def test_it_predicts_as_the_model_does(kind, classes, weighted):
    model, x, y, weight = fitted(kind, classes, weighted)
    trace = tracer.from_model(model, x, y, sample_weight=weight)
    check_same(trace, model, kind, classes, x)
    assert [note for note in trace.notes if "Kept" not in note] == []
    assert trace.summary()["round"].max() == 5
    if kind in ("adaboost", "gradient"):
        assert set(trace.candidates().query("chosen")["rank"]) == set(trace.splits()["rank"].dropna()) == {1}
        close(trace.importance().importance, model.feature_importances_)


@pytest.mark.parametrize(
    ("kind", "classes", "settings"),
    [
        ("adaboost", 3, {"estimator": DEEPER, "learning_rate": 0.4}),
        ("adaboost", 0, {"loss": "square", "random_state": None}),
        ("gradient", 0, {"loss": "huber", "alpha": 0.7}),
        ("gradient", 0, {"loss": "quantile", "max_leaf_nodes": 5}),
        ("gradient", 0, {"subsample": 0.5, "max_features": 2, "init": "zero"}),
        ("gradient", 2, {"loss": "exponential", "min_samples_leaf": 0.1}),
        ("gradient", 3, {"n_iter_no_change": 2}),
        ("histogram", 2, {"early_stopping": True, "l2_regularization": 2}),
        ("xgboost", 0, {"tree_method": "exact", "gamma": 3, "reg_alpha": 0.5}),
        ("xgboost", 2, {"subsample": 0.6, "colsample_bynode": 0.5, "base_score": 0.5}),
        ("xgboost", 3, {"grow_policy": "lossguide", "max_leaves": 5, "reg_lambda": 0}),
        ("lightgbm", 2, {"subsample": 0.6, "subsample_freq": 1, "reg_alpha": 0.3}),
        ("xgboost", 0, {"monotone_constraints": (1, -1, 1, -1, 1)}),
        ("histogram", 0, {"monotonic_cst": [1, -1, 1, -1, 1]}),
        ("lightgbm", 0, {"monotone_constraints": [1, -1, 1, -1, 1]}),
        ("lightgbm", 0, {"path_smooth": 30}),
        ("lightgbm", 0, {"objective": "huber", "alpha": 0.1, "min_child_samples": 200}),
        ("lightgbm", 0, {"boost_from_average": False, "reg_lambda": 3}),
        ("lightgbm", 0, {"min_child_samples": 200}),  # no tree has a split
    ],
    ids=str,
)
def test_other_settings(kind, classes, settings, saved):
    model, x, y, _ = fitted(kind, classes, **settings)
    trace = tracer.from_model(model, x, y)
    check_same(trace, model, kind, classes, x)
    assert not any(FOREIGN in note for note in trace.notes)
    assert "The trees of a fitted" in saved(trace, "a.html", round=1, max_rows=5, max_candidates=3).read_text("utf-8")
    if kind in ("adaboost", "gradient"):
        close(trace.importance().importance, model.feature_importances_)


def test_importance_is_the_libraries_total_gain():
    for kind, gains in (
        ("xgboost", lambda m: list(m.get_booster().get_score(importance_type="total_gain").values())),
        ("lightgbm", lambda m: m.booster_.feature_importance("gain")),
    ):
        model, x, y, _ = fitted(kind, 0)
        assert tracer.from_model(model, x, y).importance().importance.tolist() == pytest.approx(
            gains(model) / np.sum(gains(model)), abs=1e-5
        )


def test_on_iris_the_models_side_of_a_tie_is_kept(saved):
    x, y = load_iris(return_X_y=True)
    models = (AdaBoostClassifier(n_estimators=4, random_state=seed).fit(x, y) for seed in range(9))
    model = next(model for model in models if model.estimators_[0].tree_.feature[0] == 3)
    trace = tracer.from_model(model, x, y)
    assert (tracer.adaboost(x, y).splits().feature[0], trace.splits().feature[0]) == ("x3", "x4")
    assert trace.candidates(round=1).query("chosen or tied")[["feature", "rank", "chosen"]].to_numpy().tolist() == [
        ["x3", 1, False],
        ["x4", 1, True],
    ]
    close(trace.summary().error, model.estimator_errors_)
    assert "which the model settled in its own way" in saved(trace, "a.html", round=1).read_text("utf-8")


def test_a_cut_that_is_not_the_best_has_its_rank_and_a_reason(saved):
    x = np.arange(12.0)[:, None]
    y = np.array([0, 0, 0, 0, 0, 9, 9, 9, 9, 9, 9, 9.5])
    trace = tracer.from_model(xgboost.XGBRegressor(n_estimators=1, max_depth=1, max_bin=2).fit(x, y), x, y)
    assert trace.splits()[["threshold", "rank"]].to_numpy().tolist() == [[6, 2]]
    assert not trace.candidates().tied.any()
    page = saved(trace, "a.html").read_text("utf-8")
    assert "ranks 2 of 11" in page
    assert "only at the edges of its bins" in page
    assert "★ best" in page


def test_a_formula_is_shown_only_where_it_gives_the_models_figure(saved):
    for subsample, is_shown in ((1, True), (0.5, False)):
        x, y, _ = rows_for("gradient", 0, rows=12)
        model = ensemble.GradientBoostingRegressor(n_estimators=1, subsample=subsample, random_state=0).fit(x, y)
        text = saved(tracer.from_model(model, x, y), "a.md", table="splits", worked=True).read_text("utf-8")
        assert (r"v = \dfrac{\sum r}{n_{j}} =" in text, "as the model has it" in text) == (is_shown, not is_shown)


@pytest.mark.parametrize("classes", [0, 2])
@pytest.mark.parametrize("kind", usually(KINDS, "gradient"))
def test_other_rows_are_noticed_and_still_get_the_models_predictions(kind, classes, saved):
    model, x, y, _ = fitted(kind, classes)
    for rows in ((x, y[::-1]), (x[:14], y[:14])):
        trace = tracer.from_model(model, *rows)
        assert any(FOREIGN in note for note in trace.notes)
        assert answers(trace, x, classes) == pytest.approx(answers(model, x, classes), abs=1e-5)
    assert FOREIGN in saved(trace, "a.html").read_text("utf-8")


@pytest.mark.parametrize(
    ("kind", "settings"),
    [
        ("adaboost", {"random_state": np.random.RandomState(0)}),
        ("gradient", {"subsample": 0.5}),
        ("histogram", {"early_stopping": True, "random_state": 0}),
        ("xgboost", {"subsample": 0.3, "reg_lambda": 300}),
        ("lightgbm", {"subsample": 0.5, "subsample_freq": 1}),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_other_rows_are_noticed_when_the_trees_saw_samples(kind, settings):
    model, x, y, _ = fitted(kind, 0, **settings)
    shuffled = np.random.default_rng(0).permutation(y)
    for target, is_foreign in ((y, False), (shuffled * 100, True), (shuffled, True), (y * 100, True)):
        assert any(FOREIGN in note for note in tracer.from_model(model, x, target).notes) == is_foreign


def test_samples_of_a_few_rows_raise_no_doubt():
    for seed in range(20):
        x, y, _ = rows_for("gradient", 0, seed, rows=12)
        model = ensemble.GradientBoostingRegressor(n_estimators=1, max_depth=1, subsample=0.3, random_state=0).fit(x, y)
        assert not any(FOREIGN in note for note in tracer.from_model(model, x, y).notes)


def test_labels_keep_the_models_order():
    x, y, _ = rows_for("gradient", 3)
    for names in (["9", "10", "8"], ["10", "9", "9"], [True, False, False]):
        labels = np.array(names)[y]
        for model in (ensemble.GradientBoostingClassifier(n_estimators=2), AdaBoostClassifier(n_estimators=3)):
            assert tracer.from_model(model.fit(x, labels), x, labels).predict(x).tolist() == model.predict(x).tolist()


def test_boosters_and_early_stopping():
    x, y, _ = rows_for("xgboost", 0)
    booster = xgboost.train({"eta": 0.5, "lambda": 2}, xgboost.DMatrix(x, y), 3)
    assert tracer.from_model(booster, x, y).predict(x) == pytest.approx(booster.predict(xgboost.DMatrix(x)), abs=1e-5)
    spaced = x.rename(columns={"a": "the a"})
    booster = lightgbm.train({"verbose": -1}, lightgbm.Dataset(spaced, y), 3)
    close(tracer.from_model(booster, spaced, y).predict(spaced), booster.predict(spaced))
    model = xgboost.XGBRegressor(early_stopping_rounds=2, learning_rate=1).fit(
        x[:200], y[:200], eval_set=[(x[200:], y[200:])], verbose=False
    )
    trace = tracer.from_model(model, x[:200], y[:200], test=(x[200:], y[200:]))
    assert trace.summary().query("kept").holdout_mse.iloc[-1] == pytest.approx(model.best_score**2, rel=1e-5)


def test_columns_are_matched_by_name_or_else_by_place():
    model, x, y, _ = fitted("gradient", 0)
    for given in (x[x.columns[::-1]], x.to_numpy(), x.to_numpy().tolist()):
        close(tracer.from_model(model, given, y).predict(x.to_numpy()), model.predict(x))
    faults = {
        "lack 'e'": x.drop(columns="e"),
        "the model has no 'f'": x.assign(f=1),
        "5 are needed": x.to_numpy()[:, :3],
        "missing": x.mask(x > 2),
        "is not a number.* as this .* model had it": x.assign(c=x.c.map("n{}".format)),
    }
    for message, given in faults.items():
        with pytest.raises(tracer.TracerError, match=message):
            tracer.from_model(model, given, y)
    model, x, y, _ = fitted("gradient", 3)
    for labels, listed in ((y % 2, "'0', '1'"), (y + 1, "'1', '2', '3'")):
        with pytest.raises(tracer.TracerError, match=f"classes are '0', '1', '2', but the target's are {listed}"):
            tracer.from_model(model, x, labels)


def test_a_mismatch_is_refused():
    model, x, y, _ = fitted("gradient", 0)
    model.predict = lambda rows, own=model.predict: own(rows) + 1e-7
    with pytest.raises(tracer.TracerError, match="miss its own predictions, by up to 1e-07"):
        tracer.from_model(model, x, y)


def test_what_cannot_be_followed_is_refused():
    x, y, _ = rows_for("gradient", 0)
    quiet = {"n_estimators": 2, "verbose": -1}
    refused = [
        *(("has not been fitted", make()) for kind in KINDS.values() for make in kind[:2]),
        ("has not been trained", xgboost.Booster()),
        ("cannot be opened up", LinearRegression().fit(x, y)),
        (
            "LogisticRegression as its learner",
            AdaBoostClassifier(LogisticRegression(), n_estimators=1).fit(x / 9, y > 1),
        ),
        (
            "a model of its own as its start",
            ensemble.GradientBoostingRegressor(n_estimators=1, init=LinearRegression()).fit(x, y),
        ),
        (
            "the loss 'gamma'",
            ensemble.HistGradientBoostingRegressor(max_iter=1, loss="gamma").fit(x, y.abs() + 1),
        ),
        (
            "the objective 'reg:tweedie'",
            xgboost.XGBRegressor(n_estimators=1, objective="reg:tweedie").fit(x, y.abs()),
        ),
        (
            "several quantiles",
            xgboost.XGBRegressor(n_estimators=1, objective="reg:quantileerror", quantile_alpha=[0.1, 0.9]).fit(x, y),
        ),
        (
            "the objective 'regression_l1 sqrt'",
            lightgbm.LGBMRegressor(objective="l1", reg_sqrt=True, **quiet).fit(x, y),
        ),
        ("a forest", xgboost.XGBRegressor(n_estimators=1, num_parallel_tree=2).fit(x, y)),
        ("the objective 'fair'", lightgbm.LGBMRegressor(objective="fair", **quiet).fit(x, y)),
        ("take 0 for a gap", lightgbm.LGBMRegressor(zero_as_missing=True, **quiet).fit(x, y)),
        ("linear models", lightgbm.LGBMRegressor(linear_tree=True, **quiet).fit(x, y)),
    ]
    for message, model in refused:
        with pytest.raises(tracer.TracerError, match=message):
            tracer.from_model(model, x, y)


def test_a_limit_is_the_last_float_that_rounds_down_to_it():
    greatest = np.random.default_rng(0).normal(size=1_000).astype(np.float32)
    limit = float32_limit(greatest)
    assert (limit.astype(np.float32) == greatest).all()
    assert (np.nextafter(limit, np.inf).astype(np.float32) > greatest).all()
