"""The rows that come with a model are taken as its library took them."""

import numpy as np
import pandas as pd
import pytest
import xgboost
from lightgbm import LGBMClassifier, LGBMRegressor
from models import KINDS, rows_for
from samples import close
from scipy import sparse
from sklearn import clone, ensemble
from sklearn.tree import DecisionTreeClassifier

import tracer
from tracer.data.columns import word_for

RANDOM = np.random.default_rng(0)
X = pd.DataFrame({"a": RANDOM.normal(size=120).round(2), "b": RANDOM.random(120) < 0.4})
Y = X.a + 2 * X.b + RANDOM.normal(size=120).round(2)


def test_truth_values_are_numbers(cli):
    model = xgboost.XGBRegressor(n_estimators=3).fit(X, Y)
    trace = tracer.from_model(model, X, Y, test=(X, Y))
    assert trace.predict(X) == pytest.approx(model.predict(X), abs=1e-5)
    assert trace.explain(X.iloc[0]).contribution.sum() == pytest.approx(model.predict(X)[0], abs=1e-5)
    model.save_model("model.json")
    X.assign(y=Y).to_csv("rows.csv", index=False)
    cli("model", "model.json", "rows.csv", "-o", "summary.csv")
    close(pd.read_csv("summary.csv").train_mse, trace.summary().train_mse)


@pytest.mark.parametrize(
    "labels",
    [np.float32([0, 1]), np.float32([0, 1, 2]), np.array(["EU", "NA", "AS"]), np.array([" low", " high"])],
    ids=str,
)
def test_the_classes_are_the_models(labels):
    y = labels[np.arange(len(X)) % len(labels)]
    model = ensemble.GradientBoostingClassifier(n_estimators=2).fit(X, y)
    assert tracer.from_model(model, X, y).predict(X).tolist() == model.predict(X).tolist()


def test_a_feature_may_be_all_gaps_if_the_model_takes_gaps(saved):
    x = X.assign(c=np.nan)
    model = xgboost.XGBRegressor(n_estimators=2).fit(x, Y)
    trace = tracer.from_model(model, x, Y)
    assert trace.predict(x) == pytest.approx(model.predict(x), abs=1e-5)
    assert "candidates" in saved(trace, "a.html").read_text()
    with pytest.raises(tracer.TracerError, match="takes no gaps, but some values of 'c' are missing"):
        tracer.from_model(ensemble.GradientBoostingRegressor(n_estimators=2).fit(X.assign(c=0), Y), x, Y)


@pytest.mark.parametrize(
    "model",
    [
        LGBMRegressor(n_estimators=2, verbose=-1),
        ensemble.HistGradientBoostingRegressor(max_iter=2),
        ensemble.GradientBoostingRegressor(n_estimators=2),
    ],
    ids=lambda model: type(model).__name__,
)
def test_rows_of_no_weight_are_still_the_models_rows(model):
    weight = np.arange(len(X)) % 4
    assert list(tracer.from_model(model.fit(X, Y, sample_weight=weight), X, Y, weight).notes) == []


LABELS = np.where(Y > 1.5, "no", "yes")  # the rarer class is the first
_LIGHTGBM = {"n_estimators": 3, "verbose": -1}
WITH_CLASS_WEIGHTS = [
    xgboost.XGBClassifier(n_estimators=3, scale_pos_weight=0.3),
    LGBMClassifier(**_LIGHTGBM, scale_pos_weight=3),
    LGBMClassifier(**_LIGHTGBM, is_unbalance=True),
    LGBMClassifier(**_LIGHTGBM, class_weight="balanced"),
    LGBMClassifier(**_LIGHTGBM, class_weight={"no": 4}, scale_pos_weight=2),
    ensemble.HistGradientBoostingClassifier(max_iter=3, class_weight="balanced"),
    ensemble.HistGradientBoostingClassifier(max_iter=3, class_weight={0: 5, 1: 2}),
]


@pytest.mark.parametrize("weight", [None, 1 + np.arange(len(X)) % 3], ids=["alone", "beside the rows' own"])
@pytest.mark.parametrize("model", WITH_CLASS_WEIGHTS, ids=lambda model: type(model).__name__)
def test_a_models_class_weights_are_followed(model, weight):
    y = (LABELS == "yes").astype(int) if isinstance(model, xgboost.XGBClassifier) else LABELS
    trace = tracer.from_model(model.fit(X, y, sample_weight=weight), X, y, weight)
    assert trace.notes
    assert all(note.startswith("Each row is weighted by its class") for note in trace.notes)
    stored = np.concatenate([own.members[0].grown.stored_gains for own in trace._run.rounds])
    gains = trace.splits().gain.to_numpy()[~np.isnan(stored := stored[stored != 0])]
    assert gains == pytest.approx(stored[~np.isnan(stored)], rel=1e-4, abs=1e-4)


@pytest.mark.parametrize(
    "model", [xgboost.XGBClassifier(n_estimators=2), LGBMClassifier(**_LIGHTGBM)], ids=["xgb", "lgb"]
)
@pytest.mark.parametrize("share", [1, 0.7])
def test_class_weights_count_once_whether_or_not_the_rows_weights_have_them(model, share):
    y, weight = (Y > 1).astype(int), 1 + np.arange(len(X)) % 3
    model = clone(model).set_params(scale_pos_weight=3, subsample=share, random_state=0)
    model.set_params(**{"subsample_freq": 1} if isinstance(model, LGBMClassifier) else {}).fit(
        X, y, sample_weight=weight
    )
    own, both = (tracer.from_model(model, X, y, given) for given in (weight, weight * (1 + 2 * y)))
    assert "weighted by its class" in own.notes[0]
    assert list(both.notes) == list(own.notes)[1:]
    close(own.splits().gain, both.splits().gain)
    close(own.explain(1).contribution, both.explain(1).contribution)


@pytest.mark.parametrize("weight", [None, 1 + np.arange(len(X)) % 3], ids=["alone", "beside the rows' own"])
@pytest.mark.parametrize("class_weight", [{0: 1, 1: 9}, {0: 0, 1: 1}], ids=str)
def test_metrics_and_dependence_leave_class_weights_out(class_weight, weight, tmp_path):
    y = (Y > 1).astype(int)
    model = LGBMClassifier(**_LIGHTGBM, class_weight=class_weight).fit(X, y, sample_weight=weight)
    trace = tracer.from_model(model, X, y, weight)
    close(trace.summary().train_accuracy.iloc[-1], model.score(X, y, weight))
    value, average = trace.dependence(X.columns[0]).iloc[0]
    close(average, np.average(model.predict(X.assign(**{X.columns[0]: value}), raw_score=True), weights=weight))
    trace.save(tmp_path / "page.html")


@pytest.mark.parametrize(
    ("model", "y"),
    [
        (xgboost.XGBRegressor(n_estimators=2, scale_pos_weight=3), Y.round() % 3),
        (LGBMClassifier(**_LIGHTGBM, class_weight={0: 0, 1: 1, 2: 1}), Y.round().astype(int) % 3),
        (
            ensemble.AdaBoostClassifier(DecisionTreeClassifier(max_depth=1, class_weight="balanced")),
            (X.a > 0.5) * (X.index % 3 == 0) * 1,
        ),
    ],
    ids=["a regressor", "a class of no weight", "inside AdaBoost"],
)
def test_a_models_own_rows_are_not_doubted_for_its_class_weights(model, y):
    if getattr(model, "algorithm", "") == "SAMME.R":
        model.set_params(algorithm="SAMME")
    assert not [note for note in tracer.from_model(model.fit(X, y), X, y).notes if "do not look like" in note]


@pytest.mark.parametrize("labels", [("01", "02"), ("-1", "+1"), ("1.0", "2.0"), ("none", "1", "2")], ids=str)
def test_labels_that_look_like_numbers_are_the_models(labels):
    y = np.array(labels)[Y.round().astype(int) % len(labels)]
    model = ensemble.GradientBoostingClassifier(n_estimators=2).fit(X, y)
    assert list(tracer.from_model(model, X, y).predict(X)) == list(model.predict(X))


@pytest.mark.parametrize("y", [Y > 1, Y, Y.round() % 3, LABELS])
def test_another_target_is_told_from_the_models(y):
    model = ensemble.GradientBoostingClassifier(n_estimators=1).fit(X, (Y > 1).astype(int))
    with pytest.raises(tracer.TracerError, match=r"The model's classes are '0', '1', but the target's are '"):
        tracer.from_model(model, X, y)


def test_histogram_boostings_importance_has_the_gains_of_its_splits():
    y = (Y > 1).astype(int)
    model = ensemble.HistGradientBoostingClassifier(max_iter=9, learning_rate=1, min_samples_leaf=3).fit(X, y)
    trace = tracer.from_model(model, X, y)
    assert list(trace.importance().mean_gain) == pytest.approx(list(trace.splits().groupby("feature").gain.mean()))


def test_a_boosters_settings_are_trusted_when_any_was_set():
    trace = tracer.from_model(xgboost.XGBRegressor(n_estimators=2, max_delta_step=0.5).fit(X, Y), X, Y)
    assert list(trace.notes) == []


def test_the_weights_are_not_said_to_be_the_models(saved):
    trace = tracer.from_model(ensemble.AdaBoostRegressor(n_estimators=2, random_state=0).fit(X, Y), X, Y)
    assert "adds up to 1" in saved(trace, "a.md", table="weights").read_text()


def sized(categories):
    """A LightGBM model of an ordered categorical column, with its X and y."""
    codes = np.arange(len(X)) % 3
    x = X.assign(size=pd.Categorical.from_codes(codes, categories, ordered=True))
    y = Y + np.array([0, 9, 3])[codes]
    return LGBMRegressor(n_estimators=5, learning_rate=0.5, min_child_samples=5, verbose=-1).fit(x, y), x, y


@pytest.mark.parametrize("categories", [[10, 20, 30], [2.5, 1.0, 0.0], ["small", "medium", "large"]], ids=str)
def test_lightgbms_ordered_categories_are_cut_in_their_order(categories):
    model, x, y = sized(categories)
    expected = model.predict(x)
    trace = tracer.from_model(model, x, y, test=(x[:30], y[:30]))
    assert trace.notes == []
    # An unseen category counts as the first, so the rule names the other side.
    assert trace.splits().category[0] == "{{{}, {}}}".format(*map(word_for, categories[1:]))
    close(trace.summary().holdout_mse.iloc[-1], ((y - expected)[:30] ** 2).mean())

    plain, codes = x.astype({"size": object}), x.assign(size=x["size"].cat.codes).to_numpy(float)
    for same in (x, x[x.columns[::-1]], plain, codes):
        close(trace.predict(same), expected)
    for row in (
        2,
        x.iloc[1],
        x.iloc[[1]],
        dict(plain.iloc[1]),
        codes[1],
        f"a={x.a[1]},b={x.b[1]},size={categories[1]}",
    ):
        close(trace.explain(row).contribution.sum(), expected[1])
    close(tracer.from_model(model, codes, y).predict(x), expected)

    # The model goes by its own list of categories, and takes any other for a gap.
    others = x.assign(size=x["size"].cat.rename_categories([categories[2], 77, categories[0]]))
    close(trace.predict(others), model.predict(others))
    close(trace.predict(plain.assign(size=77)), model.predict(x.assign(size=pd.Categorical([77] * len(x)))))
    with pytest.raises(tracer.TracerError, match="is not a category's code"):
        trace.predict(codes + 3)


def test_a_files_categories_are_found_by_their_values(cli):
    model, x, y = sized([10, 20, 30])
    model.booster_.save_model("model.txt")
    x.assign(y=y).to_csv("rows.csv", index=False)
    cli("model", "model.txt", "rows.csv", "--table", "rows", "--round", 5, "-o", "out.csv")
    close(pd.read_csv("out.csv").prediction, model.predict(x))
    x.assign(y=y, a=10).to_csv("rows.csv", index=False)
    assert "which columns hold them" in " ".join(cli("model", "model.txt", "rows.csv", code=2).stderr.split())


def test_scikit_learn_has_numbered_categories_as_their_values():
    _, x, y = sized([30, 10, 20])
    model = ensemble.GradientBoostingRegressor(n_estimators=3).fit(x, y)
    close(tracer.from_model(model, x, y).predict(x), model.predict(x))


def test_lightgbm_rounds_an_array_of_whole_numbers_but_not_a_dataframe():
    x = 2**30 + 5 * np.arange(len(X))[:, None]
    y = np.arange(len(X)) // 10
    model = LGBMRegressor(n_estimators=3, min_child_samples=5, verbose=-1).fit(x.astype(float), y)
    for given in (x, pd.DataFrame(x)):
        close(tracer.from_model(model.booster_, given, y).predict(given), model.booster_.predict(given))


def test_an_absent_entry_is_a_gap_to_xgboost():
    x, y = sparse.csr_matrix(np.array([[0, 0, 0, 1, 1, 2, 2, 3, 3, 4.0]]).T), [9, 9, 9, 1, 1, 2, 2, 8, 8, 9]
    model = xgboost.XGBRegressor(n_estimators=2, max_depth=1, learning_rate=1).fit(x, y)
    trace = tracer.from_model(model, x, y)
    stored_zero = sparse.csr_matrix(([0.0], ([0], [0])), shape=(1, 1))
    assert [trace.predict(row)[0] for row in (x[0], stored_zero, [[0]])] == pytest.approx([8.85, 1.8, 1.8], abs=0.005)
    assert "Give the sparse matrix" in tracer.from_model(model, x.toarray(), y).notes[-1]


@pytest.mark.parametrize("form", [sparse.csr_matrix, sparse.csc_matrix])
@pytest.mark.parametrize("kind", ["adaboost", "gradient", "xgboost", "lightgbm"])
def test_a_sparse_matrix_means_what_it_does_to_the_library(kind, form):
    dense, y, _ = rows_for("gradient", 0)
    dense = dense.mask(dense.rank() % 3 == 0, 0).to_numpy()
    x, held_out = form(dense), form(dense[:40])
    model = KINDS[kind][1](**KINDS[kind][2]).fit(x, y)
    expected = model.predict(x)
    trace = tracer.from_model(model, x, y, test=(held_out, y[:40]))
    assert [note for note in trace.notes if "Kept" not in note] == []
    assert trace.predict(x.tocoo()) == pytest.approx(expected, abs=1e-5)
    assert trace.summary().holdout_mse.iloc[-1] == pytest.approx(((y - expected)[:40] ** 2).mean(), rel=1e-5)
    for row in range(5):
        assert trace.explain(x.tocsr()[row]).contribution.sum() == pytest.approx(expected[row], abs=1e-5)
