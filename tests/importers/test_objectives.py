"""Each library's objectives: our gains and leaf values must be those that the model stores."""

import json
from itertools import islice

import numpy as np
import pytest
import xgboost
from documents import check_formulas_against_the_engine, model_display
from matrices import usually
from models import KINDS, rows_for

import tracer
from tracer.methods.gradient.losses import quantile_rules
from tracer.trees.learner import GivenTrees

OBJECTIVES = {
    "gradient absolute": {"loss": "absolute_error"},
    "histogram absolute": {"loss": "absolute_error"},
    "histogram quantile": {"loss": "quantile", "quantile": 0.7},
    "histogram poisson": {"loss": "poisson", "l2_regularization": 2},
    "xgboost absolute": {"objective": "reg:absoluteerror"},
    "xgboost quantile": {"objective": "reg:quantileerror", "quantile_alpha": 0.3, "reg_lambda": 3, "eta": 0.4},
    "xgboost huber": {"objective": "reg:pseudohubererror", "huber_slope": 5.5},
    "xgboost poisson": {"objective": "count:poisson"},
    "xgboost poisson capped": {"objective": "count:poisson", "max_delta_step": 0.2, "reg_alpha": 0.5, "eta": 0.5},
    "xgboost squared capped": {"max_delta_step": 0.9},
    "lightgbm absolute": {"objective": "l1"},
    "lightgbm quantile": {"objective": "quantile", "alpha": 0.7},
    "lightgbm huber": {"objective": "huber", "alpha": 1.5},
    "lightgbm poisson": {"objective": "poisson", "poisson_max_delta_step": 0.4},
    "lightgbm poisson capped": {"objective": "poisson", "max_delta_step": 0.2, "reg_alpha": 2},
}
DOUBTS = ("do not look like", "do not settle")


def fitted(name, weighted=False, whole=False, rows=300, **settings):
    """Whole targets are often tied, with each other and with the scores."""
    kind = name.split()[0]
    x, y, weight = rows_for(kind, 0, rows=rows)
    y = np.abs(y) * 1.37
    y, weight = np.round(y) if whole else y, weight if weighted else None
    _, regressor, usual, _ = KINDS[kind]
    return regressor(**usual | OBJECTIVES[name] | settings).fit(x, y, sample_weight=weight), x, y, weight


def doubts(trace):
    return [note for note in trace.notes if any(doubt in note for doubt in DOUBTS)]


def check_leaves(run, rounds=5):
    trees = [record.members[0].grown for record in run.rounds]
    for place, tree in enumerate(trees[:rounds]):
        replay = run.worked_rounds(GivenTrees([*trees[:place], tree.bare()], run.learner))
        ours = next(islice(replay, place, None)).round.members[0].values
        assert ours[tree.is_leaf] == pytest.approx(tree.outputs[tree.is_leaf], rel=1e-5, abs=1e-5)


def check_gains(run, name, model):
    for worked in run.replay():
        fit = worked.fits[0]
        ours = fit.gains if name.startswith("gradient") else worked.round.members[0].before_pruning.gain.copy()
        stored = fit.tree.stored_gains.copy()
        if name.startswith("histogram") and len(fit.tree) > 1:  # at a root, it does not subtract the similarity
            grown = worked.round.members[0].before_pruning
            ours[0] += run.settings.similarity.of(grown.G, grown.H)[0]
            stored[0] = model._predictors[worked.round.number - 1][0].nodes["gain"][0]
        assert ours == pytest.approx(stored, abs=1e-4 * stored.max() + 1e-9)


@pytest.mark.parametrize("whole", [False, True])
@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("name", OBJECTIVES)
def test_the_gains_the_leaves_and_the_predictions_are_the_models(name, weighted, whole):
    model, x, y, weight = fitted(name, weighted, whole)
    trace = tracer.from_model(model, x, y, sample_weight=weight)
    assert doubts(trace) == []
    assert len(trace._run.rounds[0].members[0].tree) > 1
    new = rows_for(name.split()[0], 0, seed=9)[0]
    assert trace.predict(new) == pytest.approx(model.predict(new), rel=1e-5, abs=1e-5)
    check_leaves(trace._run)
    check_gains(trace._run, name, model)


@pytest.mark.parametrize("name", ["xgboost absolute", "xgboost quantile"])
def test_float32_decides_the_side_of_a_row_that_is_all_but_fitted(name):
    """The library's scores stall a hair short of the targets, though its leaves add up to more."""
    x, y = np.repeat([0.0, 1, 2], 9)[:, None], np.repeat([1.0, 3, 4], 9)
    model = xgboost.XGBRegressor(n_estimators=80, **OBJECTIVES[name]).fit(x, y)
    run = tracer.from_model(model, x, y)._run
    if run.settings.loss.renews_leaves:  # as before release 3.4
        assert next(run.replay(80)).before.tolist() == model.predict(x, iteration_range=(0, 79)).tolist()


@pytest.mark.parametrize("share", [0.1, 0.3, 0.5, 0.7, 0.9])
def test_float32_decides_whether_a_running_weight_reaches_its_share(share):
    x, y, weight = np.zeros((30, 1)), np.arange(30.0), np.full(30, 0.1)
    model = xgboost.XGBRegressor(n_estimators=1, objective="reg:quantileerror", quantile_alpha=share)
    saved = json.loads(model.fit(x, y, sample_weight=weight).get_booster().save_config())
    start = float(saved["learner"]["learner_model_param"]["base_score"].strip("[]"))
    assert quantile_rules.XGBOOST.of(y, weight, share) == pytest.approx(start)


def test_float32_decides_the_side_of_the_row_at_which_lightgbm_starts():
    """0.9 of the way through 21 rows is one of them, but 0.9 in float32 is a hair below it."""
    x, y = np.arange(21.0)[:, None], np.append(np.arange(-18.0, 0) * 9, [0, 1, 2])
    settings = {"objective": "quantile", "n_estimators": 1, "min_child_samples": 1, "min_data_in_bin": 1}
    model = KINDS["lightgbm"][1](**KINDS["lightgbm"][2] | settings).fit(x, y)
    trace = tracer.from_model(model, x, y)
    assert trace.rows(round=1).gradient[18] == pytest.approx(-0.9)
    check_gains(trace._run, "lightgbm quantile", model)


@pytest.mark.parametrize("name", [name for name in OBJECTIVES if "poisson" in name and "xgboost" in name])
def test_the_exact_methods_cuts_rank_first(name):
    model, x, y, _ = fitted(name, tree_method="exact")
    assert set(tracer.from_model(model, x.astype("float32"), y).splits()["rank"].dropna()) == {1}


@pytest.mark.parametrize("name", [name for name in OBJECTIVES if name.startswith(("xgboost", "lightgbm"))])
def test_a_file_gives_what_its_model_does(name, tmp_path):
    model, x, y, weight = fitted(name, weighted=True)
    path = tmp_path / ("model.ubj" if name.startswith("xgboost") else "model.txt")
    getattr(model, "booster_", model).save_model(path)
    sources = [path, xgboost.Booster(model_file=path)] if name.startswith("xgboost") else [path]
    for source in sources:
        trace = tracer.from_model(source, x, y, sample_weight=weight)
        assert doubts(trace) == []
        assert trace.predict(x) == pytest.approx(model.predict(x), rel=1e-5, abs=1e-5)
        check_leaves(trace._run)
        check_gains(trace._run, name, model)


@pytest.mark.parametrize("name", ["xgboost absolute", "xgboost quantile"])
def test_a_model_that_another_release_saved_again_keeps_its_own_rules(name, tmp_path):
    model, x, y, _ = fitted(name)
    saved = json.loads(model.get_booster().save_raw("json"))
    saved["version"] = [3, 4, 0] if saved["version"] < [3, 4] else [3, 3, 0]
    (path := tmp_path / "model.json").write_text(json.dumps(saved))
    check_gains(tracer.from_model(path, x, y)._run, name, model)


@pytest.mark.parametrize("weighted", usually([False, True], False))
@pytest.mark.parametrize("name", OBJECTIVES)
def test_every_formula_holds(name, weighted, saved):
    few = {"gradient": {}, "histogram": {"min_samples_leaf": 3}, "xgboost": {}, "lightgbm": {"min_child_samples": 3}}
    rounds = {"max_iter" if name.startswith("histogram") else "n_estimators": 2}
    model, x, y, weight = fitted(name, weighted, rows=16, **few[name.split()[0]], **rounds)
    trace = tracer.from_model(model, x, y, sample_weight=weight)
    display = model_display(trace)
    tables = display.document.tables
    assert all(tables[f"round{number}.tree"].by_key["value"].formula for number in (1, 2))
    # Before release 3.0, XGBoost starts a Poisson model one Newton step from 0.
    if not (name.startswith("xgboost poisson") and xgboost.__version__ < "3"):
        assert tables["round0.learner"].by_key["start"].formula
    assert check_formulas_against_the_engine(display, within=1e-5) > 100
    if name.split()[1] in ("quantile", "poisson"):
        assert "The trees of a fitted" in saved(trace, "a.html", round=1, max_candidates=3).read_text("utf-8")


@pytest.mark.parametrize("name", usually(OBJECTIVES, "xgboost absolute", "lightgbm quantile", "histogram poisson"))
def test_other_rows_are_still_noticed(name):
    model, x, y, _ = fitted(name)
    assert doubts(tracer.from_model(model, x, y[::-1]))


@pytest.mark.parametrize("weight", [np.ones(300), np.arange(300) % 3], ids=["ones", "some zeros"])
@pytest.mark.parametrize("name", ["histogram absolute", "xgboost absolute", "lightgbm absolute"])
def test_awkward_weights(name, weight):
    model, x, y, _ = fitted(name)
    check_leaves(tracer.from_model(model.fit(x, y, sample_weight=weight), x, y, sample_weight=weight)._run)


def test_the_medians_of_a_small_sample_raise_no_doubt():
    x, y, _ = rows_for("histogram", 0, seed=3, rows=60)
    y = np.round(np.abs(y) * 1.37)
    sample = {"early_stopping": True, "validation_fraction": 0.5, "min_samples_leaf": 5, "random_state": 3}
    model = KINDS["histogram"][1](loss="absolute_error", **KINDS["histogram"][2], **sample).fit(x, y)
    assert doubts(tracer.from_model(model, x, y)) == []


def test_a_poisson_model_with_exposures():
    x, y, _ = rows_for("xgboost", 0)
    y, margin = np.abs(y).round(), np.log(np.linspace(0.5, 2, len(y)))
    model = xgboost.XGBRegressor(objective="count:poisson", n_estimators=3).fit(x, y, base_margin=margin)
    trace = tracer.from_model(model, x, y, base_margin=margin)
    assert doubts(trace) == []
    assert trace.predict(x, base_margin=margin) == pytest.approx(model.predict(x, base_margin=margin), rel=1e-5)


def test_a_poisson_model_refuses_a_target_that_is_no_count():
    model, x, y, _ = fitted("lightgbm poisson")
    with pytest.raises(tracer.TracerError, match="has Poisson loss"):
        tracer.from_model(model, x, y - 5)


def test_a_root_with_too_little_cover_has_the_librarys_value():
    """With a target far from 0, XGBoost's default pseudo-Huber model ends up so."""
    x, y, _ = rows_for("xgboost", 0)
    model = xgboost.XGBRegressor(objective="reg:pseudohubererror", n_estimators=2).fit(x, y + 30)
    run = tracer.from_model(model, x, y + 30)._run
    assert len(run.rounds[0].members[0].tree) == 1
    check_leaves(run)


def test_the_rules_are_the_textbook_ones():
    """Hyndman and Fan's (1996) types 7 and 6."""
    values = np.random.default_rng(0).normal(size=9)
    for share in (0.05, 0.3, 0.5, 0.95):
        assert quantile_rules.SCIKIT_LEARN.of(values, None, share) == pytest.approx(np.quantile(values, share))
        weibull = np.quantile(values, share, method="weibull")
        assert quantile_rules.XGBOOST.of(values, None, share) == pytest.approx(weibull)
    assert quantile_rules.LIGHTGBM_4_0.of(np.arange(4.0), None, 0.5) == 2  # the upper median


def test_a_start_is_called_the_best_only_if_it_is(saved):
    x, y, _ = rows_for("xgboost", 0, rows=12)
    for start, is_best in ((y.mean(), True), (7.5, False)):
        model = xgboost.XGBRegressor(n_estimators=1, max_depth=1, base_score=start).fit(x, y)
        page = saved(tracer.from_model(model, x, y), "a.html").read_text("utf-8")
        assert ("the constant with the least squared loss" in page) == is_best
