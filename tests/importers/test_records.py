"""What a library recorded of its fit: the rounds after the best, its curves, and why it stopped."""

import html
import inspect
import re

import lightgbm
import lxml.html
import numpy as np
import pytest
import xgboost
from models import answers, rows_for
from sklearn import ensemble

import tracer

X, Y, _ = rows_for("gradient", 0)
TRAIN, VALID = (X[:200], Y[:200]), (X[200:], Y[200:])
XGBOOST = {"learning_rate": 0.7, "max_depth": 3, "n_jobs": 1}
LIGHTGBM = {"learning_rate": 0.7, "num_leaves": 8, "verbose": -1, "n_jobs": 1}


def text_of(trace, saved, **options):
    page = saved(trace, "a.html", max_rows=3, max_candidates=2, max_nodes=3, **options).read_text("utf-8")
    return html.unescape(re.sub(r"<[^>]*>", "", page))


def stopped_xgboost(**settings):
    model = xgboost.XGBRegressor(**XGBOOST | {"early_stopping_rounds": 4} | settings)
    return model.fit(*TRAIN, eval_set=[TRAIN, VALID], verbose=False)


def stopped_lightgbm(fit=None, **settings):
    stop = [lightgbm.early_stopping(4, verbose=False)]
    # Release 4.7 renames eval_set.
    has_new_names = "eval_X" in inspect.signature(lightgbm.LGBMRegressor.fit).parameters
    valid = {"eval_X": VALID[0], "eval_y": VALID[1]} if has_new_names else {"eval_set": [VALID]}
    return lightgbm.LGBMRegressor(**LIGHTGBM | settings).fit(*TRAIN, callbacks=stop, **valid, **fit or {})


@pytest.mark.parametrize("classes", [0, 3])
def test_xgboosts_later_rounds_are_tried_and_not_kept(classes):
    x, y, _ = rows_for("xgboost", classes)
    kind = xgboost.XGBClassifier if classes else xgboost.XGBRegressor
    model = kind(early_stopping_rounds=4, **XGBOOST).fit(x[:200], y[:200], eval_set=[(x[200:], y[200:])], verbose=False)
    trace, best = tracer.from_model(model, x[:200], y[:200]), model.best_iteration + 1
    assert answers(trace, x, classes) == pytest.approx(answers(model, x, classes), abs=1e-5)
    summary = trace.summary()
    assert summary.kept.tolist() == [True] * (best + 1) + [False] * 4
    ((metric, curve),) = model.evals_result()["validation_0"].items()
    assert summary[f"recorded_validation_0_{metric}"][1:].tolist() == curve
    assert trace.stop_reason == "early_stopping"
    assert set(trace.splits().query("not kept")["round"]) == set(range(best + 1, best + 5))
    assert trace.explain(1)["round"].max() == best
    gains = model.get_booster()[:best].get_score(importance_type="total_gain")
    importance = trace.importance().set_index("feature").importance
    assert importance[list(gains)].tolist() == pytest.approx(np.divide(list(gains.values()), sum(gains.values())))


def test_the_page_says_why_xgboost_stopped(saved):
    model = stopped_xgboost()
    best, trace = model.best_iteration + 1, tracer.from_model(model, *TRAIN, test=(X[150:250], Y[150:250]))
    text = text_of(trace, saved)
    assert f"{best} rounds kept, up to the best, of {best + 4} tried" in text
    assert f"its validation_1 rmse was best at round {best}, and did not improve in the next 4 rounds" in text
    assert f"This round was tried, and is not kept: round {best} does best on the library's validation_1 rmse" in text
    assert "best on the held-out rows" not in text
    recorded = trace.plot("curves").axes[1]
    assert recorded.get_ylabel() == "rmse"
    assert model.evals_result()["validation_1"]["rmse"] in [list(line.get_ydata()) for line in recorded.lines]


def test_a_callback_may_watch_another_curve_and_drop_the_later_trees(saved):
    stop = xgboost.callback.EarlyStopping(rounds=3, metric_name="mae", save_best=True)
    model = stopped_xgboost(early_stopping_rounds=None, callbacks=[stop], eval_metric=["mae", "rmse"])
    trace = tracer.from_model(model, *TRAIN)
    later = trace.summary().query("not kept")
    assert len(later) == 3
    assert later.train_mse.isna().all()
    assert f"its validation_1 mae was best at round {model.best_iteration + 1}" in text_of(trace, saved, max_rounds=2)


def test_a_model_that_ran_out_of_rounds_did_not_stop_early():
    for fit in (stopped_xgboost, stopped_lightgbm):
        best = len(tracer.from_model(fit(), *TRAIN).summary().query("kept")) - 1
        trace = tracer.from_model(fit(n_estimators=best + 2), *TRAIN)
        assert (trace.stop_reason, trace.summary().kept.tolist()[-3:]) == ("rounds", [True, False, False])


def test_a_file_and_a_booster_say_that_they_have_no_curve(tmp_path, saved):
    model = stopped_xgboost()
    model.save_model(tmp_path / "model.json")
    trace = tracer.from_model(tmp_path / "model.json", *TRAIN)
    assert (~trace.summary().kept).sum() == 4
    assert "does not record that score's curve" in text_of(trace, saved, max_rounds=2)
    trace = tracer.from_model(model.get_booster(), *TRAIN)
    assert "kept" not in trace.summary()
    assert "A booster predicts with all its rounds" in text_of(trace, saved, max_rounds=2)
    trace = tracer.from_model(stopped_lightgbm().booster_, *TRAIN)
    assert "does not record its validation curve" in text_of(trace, saved, max_rounds=2)


def test_a_curve_shows_without_early_stopping_and_starts_where_its_fit_did():
    first = xgboost.XGBRegressor(n_estimators=3, **XGBOOST).fit(*TRAIN)
    model = xgboost.XGBRegressor(n_estimators=2, **XGBOOST).fit(
        *TRAIN, eval_set=[VALID], xgb_model=first, verbose=False
    )
    summary = tracer.from_model(model, *TRAIN, test=VALID).summary()
    assert summary.recorded_validation_0_rmse.isna().tolist() == [True] * 4 + [False] * 2
    assert summary.recorded_validation_0_rmse[4:].tolist() == pytest.approx(summary.holdout_mse[4:] ** 0.5, rel=1e-5)


@pytest.mark.parametrize("carries_on", [False, True])
def test_lightgbms_record_runs_past_its_trees(carries_on, saved):
    first = lightgbm.LGBMRegressor(n_estimators=2, **LIGHTGBM).fit(*TRAIN)
    model = stopped_lightgbm({"init_model": first} if carries_on else None)
    trace, best = tracer.from_model(model, *TRAIN, test=VALID), model.best_iteration_
    summary = trace.summary()
    assert summary["round"].tolist() == list(range(best + 5))
    assert summary.kept.tolist() == summary.train_mse.notna().tolist() == [True] * (best + 1) + [False] * 4
    assert summary.recorded_valid_0_l2.dropna().tolist() == model.evals_result_["valid_0"]["l2"]
    assert summary.recorded_valid_0_l2[best] == pytest.approx(summary.holdout_mse[best])
    text = text_of(trace, saved, max_rounds=2)
    assert f"The valid_0 l2 is best at round {best}" in text
    assert "threw away the trees of the last 4 rounds" in text
    if not carries_on:
        for name in ("a.xlsx", "a.pptx"):
            saved(trace, name, max_rounds=1, max_rows=3, max_candidates=2)


@pytest.mark.parametrize(("scoring", "sign"), [("loss", -1), ("r2", 1)])
def test_histogram_boosting_shows_its_scores_and_keeps_every_round(scoring, sign, saved):
    settings = {"early_stopping": True, "n_iter_no_change": 3, "learning_rate": 0.7, "random_state": 0}
    model = ensemble.HistGradientBoostingRegressor(scoring=scoring, **settings).fit(X, Y)
    trace = tracer.from_model(model, X, Y)
    summary = trace.summary()
    assert summary[f"recorded_validation_{scoring}"].tolist() == (sign * model.validation_score_).tolist()
    assert summary[f"recorded_train_{scoring}"].tolist() == (sign * model.train_score_).tolist()
    assert trace.predict(X) == pytest.approx(model.predict(X))
    text = text_of(trace, saved, max_rounds=2)
    assert f"The validation {scoring} is best at round {model.validation_score_.argmax()}" in text
    assert f"never beat that of round {model.n_iter_ - 3}" in text


def test_histogram_boosting_that_was_given_its_validation_rows_set_none_aside():
    model = ensemble.HistGradientBoostingRegressor(early_stopping=True, max_iter=3)
    # Before release 1.7 it takes none, and validation_fraction=None sets none aside.
    takes_rows = "X_val" in inspect.signature(model.fit).parameters
    if takes_rows:
        model.fit(*TRAIN, X_val=VALID[0], y_val=VALID[1])
    else:
        model.set_params(validation_fraction=None).fit(*TRAIN)
    assert not any("which rows each tree saw" in note for note in tracer.from_model(model, *TRAIN).notes)


def test_gradient_boosting_says_that_it_recorded_no_curve(saved):
    model = ensemble.GradientBoostingRegressor(n_iter_no_change=2, learning_rate=0.7, random_state=0).fit(X, Y)
    trace = tracer.from_model(model, X, Y)
    assert trace.stop_reason == "early_stopping"
    assert "scikit-learn does not record that loss" in text_of(trace, saved, max_rounds=2)


@pytest.mark.parametrize("fit", [stopped_xgboost, stopped_lightgbm])
def test_the_screen_on_how_well_it_does_has_the_recorded_curve(fit, saved):
    page = saved(tracer.from_model(fit(), *TRAIN, test=VALID), "a.html", max_rounds=1, max_rows=3, max_candidates=2)
    screen = lxml.html.fromstring(page.read_text("utf-8")).get_element_by_id("curves")
    labels = screen.xpath(".//figure[not(ancestor::*[@class='for-narrow'])]/@aria-label")
    assert any(label.startswith("The recorded") for label in labels)
