"""Pipelines and searches, against what they themselves predict and transform."""

import lightgbm
import numpy as np
import pandas as pd
import pytest
import xgboost
from documents import check_formulas_against_the_engine, model_display
from matrices import usually
from models import KINDS
from passengers import NUMBERS, WORDS, passengers, pipeline, usual_steps
from scipy import sparse
from sklearn import preprocessing as scale
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.compose import ColumnTransformer, TransformedTargetRegressor, make_column_selector, make_column_transformer
from sklearn.decomposition import PCA
from sklearn.ensemble import GradientBoostingRegressor, HistGradientBoostingRegressor
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.feature_selection import SelectKBest, f_regression
from sklearn.impute import KNNImputer, MissingIndicator, SimpleImputer
from sklearn.inspection import partial_dependence
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import GridSearchCV, RandomizedSearchCV
from sklearn.pipeline import Pipeline, make_pipeline, make_union
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, OrdinalEncoder, StandardScaler

import tracer

pytestmark = pytest.mark.filterwarnings("ignore:Found unknown categories", "ignore:X does not have valid feature names")

X, Y, CLASS = passengers(300)
FULL, FULL_Y, _ = passengers(300, gaps=False)


def new_rows():
    """With unseen categories, new kinds of gap, and every age that lies midway between two others."""
    rows = passengers(280, seed=1)[0].assign(age=np.arange(280) / 4)
    rows.loc[::9, "age"] = rows.loc[1::11, "fare"] = rows.loc[2::13, "sex"] = np.nan
    rows.loc[3::7, "port"] = "Z"
    rows.loc[4::17, "deck"] = 9
    rows["port"] = rows.port.astype(object).where(rows.index % 19 != 5, None)  # to an encoder, None is not NaN
    return rows


def regressor(kind="gradient"):
    _, make, settings, _ = KINDS[kind]
    return make(**settings | {"max_iter" if kind == "histogram" else "n_estimators": 12})


def close(found, expected):
    assert found == pytest.approx(expected, abs=2e-5)


def by_column(numbers, words, **options):
    return make_column_transformer((numbers, NUMBERS), (words, WORDS), **options)


def one_hot(**options):
    return OneHotEncoder(**{"handle_unknown": "ignore"} | options)


def ordinal(unknown=-1, **options):
    return OrdinalEncoder(handle_unknown="use_encoded_value", unknown_value=unknown, **options)


def filled(*steps, **options):
    return make_pipeline(SimpleImputer(**options), *steps)


# Each can be undone.
STEPS = {
    "usual": usual_steps,
    "sparse": lambda: usual_steps(sparse_threshold=1),
    "sparse zeros": lambda: make_column_transformer(
        (filled(), NUMBERS), ("passthrough", ["deck"]), (one_hot(), WORDS), sparse_threshold=1
    ),
    "ordinal": lambda: by_column(filled(scale.MinMaxScaler()), ordinal(encoded_missing_value=9)),
    "indicators": lambda: by_column(
        filled(scale.RobustScaler(), add_indicator=True),
        filled(one_hot(drop="first"), strategy="constant", add_indicator=True),
    ),
    "constant": lambda: by_column(filled(scale.MaxAbsScaler(), strategy="constant", fill_value=-9), one_hot()),
    "infrequent": lambda: by_column(
        filled(FunctionTransformer(np.log1p)), one_hot(max_categories=4, handle_unknown="infrequent_if_exist")
    ),
    "scaled last": lambda: make_pipeline(
        make_column_transformer((one_hot(sparse_output=False), [*WORDS, "deck"]), ("passthrough", NUMBERS)),
        scale.PowerTransformer(),
        SimpleImputer(),
        SelectKBest(f_regression, k=9),
    ),
    "nested, in pandas": lambda: ColumnTransformer(
        [
            ("inner", by_column(filled(StandardScaler()), one_hot(sparse_output=False)), [*NUMBERS, *WORDS]),
            ("no", "drop", ["ticket"]),
            ("none", StandardScaler(), []),
        ],
        remainder="passthrough",
    ).set_output(transform="pandas"),
    "union": lambda: make_column_transformer(
        (make_union(filled(scale.QuantileTransformer(n_quantiles=20)), MissingIndicator(error_on_new=False)), NUMBERS),
        (one_hot(), make_column_selector("^sex|^port")),
    ),
}
CASES = [(steps, kind) for steps in STEPS for kind in KINDS if not (kind == "histogram" and "sparse" in steps)]
A_FEW = [("usual", "adaboost"), ("sparse zeros", "xgboost"), ("indicators", "gradient"), ("ordinal", "histogram")]
A_FEW += [("nested, in pandas", "lightgbm"), ("scaled last", "xgboost"), ("constant", "gradient")]


@pytest.mark.parametrize(("steps", "kind"), usually(CASES, *A_FEW))
def test_a_pipeline_reads_in_the_users_columns_and_predicts_raw_rows(steps, kind):
    model = pipeline(regressor(kind), STEPS[steps]()).fit(X, Y)
    new = new_rows()
    trace = tracer.from_model(model, X, Y, test=(new, np.arange(len(new))))
    close(trace.predict(new), model.predict(new))
    assert not any("do not look like" in note or "undone" in note for note in trace.notes)

    splits = trace.splits()
    assert {"sex", "port", "age"} <= set(splits.feature) <= set(trace.importance().feature) <= set(X.columns)
    assert splits.query("feature == 'fare'").threshold.between(X.fare.min(), X.fare.max()).all()
    assert splits["rank"].notna().all()
    if kind == "gradient":  # it tries every cut
        assert (splits["rank"] == 1).all()


def test_rules_have_the_categories_and_years(saved):
    model = pipeline(GradientBoostingRegressor(n_estimators=30, max_depth=1, learning_rate=0.5)).fit(FULL, FULL_Y)
    trace = tracer.from_model(model, FULL, FULL_Y)
    paths = set(trace.explain({"sex": "male", "age": 40, "port": "V", "fare": 9}).path)
    assert {"age > 28.5", "port = V", "port ≠ Q"} <= paths
    assert paths & {"sex = male", "sex ≠ female"}
    assert "The pipeline leaves out 'ticket', 'deck'." in trace.notes
    assert "age ≤ 28.5" in saved(trace, "a.md", max_rounds=1).read_text("utf-8")


def test_a_gap_goes_where_its_filling_does():
    model = pipeline(regressor()).fit(X, Y)
    trace = tracer.from_model(model, X, Y)
    ages = trace.splits().query("feature == 'age'")
    assert set(ages.gaps) == {"left", "right"}
    assert ((ages.gaps == "left") == (ages.threshold >= X.age.median())).all()
    assert f"'age' with {X.age.median():g}" in " ".join(trace.notes)


def test_a_marked_gap_is_a_rule_of_its_own(saved):
    model = pipeline(regressor(), STEPS["indicators"]()).fit(X, Y + 9 * X.age.isna())
    trace = tracer.from_model(model, X, Y + 9 * X.age.isna())
    assert "age is missing" in saved(trace, "a.md", round=1, table="splits").read_text("utf-8")
    assert trace.explain(X.dropna().iloc[0]).path[1].startswith("age is not missing")


@pytest.mark.parametrize("steps", usually(STEPS, "indicators"))
def test_the_candidates_are_those_of_the_transformed_rows(steps):
    """Cuts that part the rows alike count once."""
    model = pipeline(GradientBoostingRegressor(n_estimators=1, max_depth=1), STEPS[steps]()).fit(X, Y)
    Z = model[:-1].transform(X)
    bare = tracer.from_model(model[-1], Z, Y).candidates()
    assert set(tracer.from_model(model, X, Y).candidates().score.round(7)) == set(bare.score.round(7))


@pytest.mark.parametrize("kind", usually(KINDS, "xgboost"))
def test_every_formula_gives_the_engines_value(kind):
    x, y = X[:30], Y[:30]
    model = regressor(kind).set_params(**{"max_iter" if kind == "histogram" else "n_estimators": 1})
    model.set_params(**{name: 2 for name in ("min_samples_leaf", "min_child_samples") if name in model.get_params()})
    model = pipeline(model, STEPS["indicators"]()).fit(x, y)
    trace = tracer.from_model(model, x, y, test=(new_rows()[:12], Y[:12]))
    assert check_formulas_against_the_engine(model_display(trace), within=1e-5) > 300


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("kind", usually(["xgboost", "lightgbm", "histogram", "gradient"], "xgboost", "histogram"))
def test_a_row_next_to_a_threshold_goes_as_the_pipeline_sends_it(kind, dtype):
    x = FULL[NUMBERS].to_numpy(dtype)
    model = make_pipeline(StandardScaler(), regressor(kind)).fit(x, FULL_Y)
    trace = tracer.from_model(model, x, FULL_Y)
    splits = trace.splits()
    at = splits.threshold.to_numpy(dtype)
    for values in (at, np.nextafter(at, dtype(np.inf)), np.nextafter(at, dtype(0))):
        for row in x[:8]:
            new = np.where(splits.feature.to_numpy()[:, None] == ["x1", "x2"], values[:, None], row)
            close(trace.predict(new), model.predict(new))


def test_a_step_that_cannot_be_undone_gives_its_output_names():
    steps = by_column(filled(StandardScaler(), PCA(2), scale.MinMaxScaler()), one_hot())
    model = pipeline(regressor(), steps).fit(X, Y)
    trace = tracer.from_model(model, X, Y)
    assert list(trace.importance().feature) == ["sex", "port", "pca0", "pca1"]
    assert any("PCA cannot be undone" in note and "'pca0', 'pca1'" in note for note in trace.notes)
    close(trace.predict(new_rows()), model.predict(new_rows()))


class FareAYear(TransformerMixin, BaseEstimator):
    def fit(self, X, y=None):
        self.is_fitted_ = True
        return self

    def transform(self, X):
        return X.assign(rate=X.fare / X.age, deck=X.deck.map("ABCDEFGHIJ".__getitem__))


def test_steps_after_a_students_own_are_still_undone():
    steps = make_column_transformer(
        (make_pipeline(KNNImputer(), StandardScaler()), ["age", "rate"]), (one_hot(), ["deck"])
    )
    model = make_pipeline(FareAYear(), steps, regressor()).fit(X, Y)
    trace = tracer.from_model(model, X, Y)
    splits = trace.splits()
    assert set(splits.feature) == {"age", "rate", "deck"}
    assert splits.query("feature == 'age'").threshold.between(1, 70).all()
    close(trace.predict(new_rows()[1:].query("age > 0")), model.predict(new_rows()[1:].query("age > 0")))


def test_a_column_that_is_used_in_two_ways_is_two_features():
    steps = make_column_transformer(
        ("passthrough", ["deck"]), (one_hot(), ["deck"]), (scale.PolynomialFeatures(), ["deck"])
    )
    model = pipeline(regressor(), steps).fit(X, Y)
    trace = tracer.from_model(model, X, Y)
    assert list(trace.importance().feature) == ["deck", "deck (categories)", "1", "deck (PolynomialFeatures)", "deck^2"]
    close(trace.predict(new_rows()), model.predict(new_rows()))


@pytest.mark.parametrize(("column", "marker"), [("age", 0), ("port", "?"), ("port", None)])
def test_an_imputers_own_mark_of_a_gap_is_shown_as_one(column, marker):
    x = pd.DataFrame(
        {column: np.where(X[column].isna(), marker, X[column])}, dtype=object if column == "port" else float
    )
    last = StandardScaler() if column == "age" else one_hot()
    model = make_pipeline(SimpleImputer(missing_values=marker, strategy="most_frequent"), last, regressor()).fit(x, Y)
    trace = tracer.from_model(model, x, Y)
    assert f"The pipeline fills the gaps in '{column}'" in trace.notes[0]
    assert pd.isna(trace.explain(int(X[column].isna().argmax()) + 1, by="feature").value[1])


def test_categories_that_only_the_encoder_tells_apart_stay_apart():
    words = np.array(["a", "a ", "A", "NA", "", None, np.nan, "x, y"], dtype=object)
    x, y = pd.DataFrame({"word": np.tile(words, 9)}, dtype=object), np.tile(np.arange(8.0) ** 2, 9)
    model = make_pipeline(one_hot(), GradientBoostingRegressor(max_depth=8, n_estimators=2)).fit(x, y)
    trace = tracer.from_model(model, x, y)
    assert len(set(trace.predict(x).round(9))) == 8
    assert check_formulas_against_the_engine(model_display(trace)) > 300


def test_text_goes_through_a_vectorizer():
    text = FULL.sex + " from port" + FULL.port
    model = make_pipeline(CountVectorizer(), regressor()).fit(text, FULL_Y)
    trace = tracer.from_model(model, text, FULL_Y)
    assert "portv" in set(trace.splits().feature)
    close(trace.predict(["male from portq"]), model.predict(["male from portq"]))


def test_arrays_and_sparse_matrices_may_go_into_a_pipeline():
    cells = X[["port", "age"]].to_numpy()
    steps = make_column_transformer((one_hot(), [0]), (filled(StandardScaler()), [1]))
    model = pipeline(regressor(), steps).fit(cells, Y)
    close(tracer.from_model(model, cells, Y).predict([["Z", 3], ["C", 50]]), model.predict([["Z", 3], ["C", 50]]))

    matrix = sparse.csr_array(FULL[["deck", "age"]].to_numpy())
    model = make_pipeline(scale.MaxAbsScaler(), regressor("xgboost")).fit(matrix, FULL_Y)
    trace = tracer.from_model(model, matrix, FULL_Y)
    close(trace.predict(matrix[:9]), model.predict(matrix[:9]))
    with pytest.raises(tracer.TracerError, match="sparse matrix"):
        trace.predict(matrix.toarray())


@pytest.mark.parametrize("library", ["histogram", "lightgbm", "xgboost"])
def test_an_encoders_codes_may_be_split_as_categories(library):
    steps = by_column("passthrough", ordinal(np.nan), verbose_feature_names_out=False).set_output(transform="pandas")
    model = {
        "histogram": HistGradientBoostingRegressor(max_iter=4, categorical_features=WORDS),
        "lightgbm": lightgbm.LGBMRegressor(n_estimators=4, min_data_per_group=9, verbose=-1),
        "xgboost": xgboost.XGBRegressor(n_estimators=4, enable_categorical=True, feature_types=list("qqcc")),
    }[library]
    options = {"model__categorical_feature": WORDS} if library == "lightgbm" else {}
    model = pipeline(model, steps.set_output(transform="default") if library == "xgboost" else steps).fit(
        X, Y, **options
    )
    trace = tracer.from_model(model, X, Y)
    assert trace.splits().category.str.contains("{C, T, V}|{C, N, T, V}|{L, Q, S}|{L, N, Q, S}").any()
    close(trace.predict(new_rows()), model.predict(new_rows()))


def test_a_target_encoder_orders_the_categories():
    np.random.seed(0)  # its folds; the releases differ on how else to seed them
    model = pipeline(regressor(), by_column(filled(), scale.TargetEncoder())).fit(X, Y)
    trace = tracer.from_model(model, X, Y)
    by_mean = list(Y.groupby(X.port).mean().sort_values().index)
    cuts = [set(side) for size in range(1, 7) for side in (by_mean[:size], by_mean[size:])]
    assert set(trace.splits().category[0].strip("{}").split(", ")) in cuts
    assert "TargetEncoder gave each fold" in trace.notes[-1]
    close(trace.predict(new_rows()), model.predict(new_rows()))


@pytest.mark.parametrize("search", [GridSearchCV, RandomizedSearchCV])
def test_a_search_gives_its_best_model(search):
    options = {"n_iter": 2} if search is RandomizedSearchCV else {}
    inner = pipeline(KINDS["gradient"][0](n_estimators=3))
    labels = CLASS.map({0: "lost", 1: "saved"})
    model = search(inner, {"model__max_depth": [1, 3]}, cv=2, **options).fit(X, labels)
    trace = tracer.from_model(model, X, labels)
    close(trace.predict_proba(new_rows()), model.predict_proba(new_rows()))
    assert (trace.predict(new_rows()) == model.predict(new_rows())).all()
    assert f"This is the best model of the {search.__name__}, with model__max_depth=3." in trace.notes


def test_new_rows_may_come_in_any_form(tmp_path):
    x = X.assign(port=" " + X.port)  # as in the census files
    model = pipeline(regressor()).fit(x, Y)
    x.assign(y=Y).to_csv(path := tmp_path / "rows.csv", index=False)
    trace = tracer.from_model(model, x, Y, test=path)
    expected = model.predict(x)
    for same in (x[x.columns[::-1]], x.drop(columns=["ticket", "deck"]), x.to_numpy(), path):
        close(trace.predict(same), expected)
    at = int(np.flatnonzero(x.age.isna() & x.port.notna())[0])
    row = x.iloc[at]
    for same in (at + 1, row, dict(row), list(row), f"sex={row.sex},age=,port={row.port.strip()},fare={row.fare}"):
        close(trace.explain(same).contribution.sum(), expected[at])


@pytest.mark.parametrize("labels", [CLASS, CLASS > 0, CLASS.map({0: "lost", 1: "saved"})])
def test_a_classifier_may_have_more_features_than_its_rows_have_columns(labels):
    x = FULL[NUMBERS]
    model = make_pipeline(scale.PolynomialFeatures(3), KINDS["gradient"][0](n_estimators=3)).fit(x, labels)
    assert list(tracer.from_model(model, x, labels).predict(x)) == list(model.predict(x))


def double_the_age(rows):
    rows["age"] *= 2
    return rows


@pytest.mark.parametrize("step", [FunctionTransformer(double_the_age), StandardScaler(copy=False)])
def test_a_step_that_works_in_place_changes_nothing_of_the_users(step):
    x = FULL[NUMBERS].copy()
    model = make_pipeline(step, regressor()).fit(x.copy(), FULL_Y)
    trace = tracer.from_model(model, x, FULL_Y)
    found = trace.dependence("fare")
    assert x.equals(FULL[NUMBERS])
    close(list(found.average), [model.predict(x.assign(fare=fare)).mean() for fare in found.value])


def test_a_value_that_a_logarithm_loses_is_filled_as_a_gap_is():
    x = FULL[NUMBERS].assign(age=FULL.age - 9.5)
    with np.errstate(invalid="ignore"):
        model = make_pipeline(FunctionTransformer(np.log1p), SimpleImputer(), regressor()).fit(x, FULL_Y)
        expected = model.predict(x)
    close(tracer.from_model(model, x, FULL_Y).predict(x), expected)


def test_a_high_power_may_be_undone():
    x = pd.DataFrame({"mark": 100 - FULL.fare / 10})
    model = make_pipeline(scale.PowerTransformer(), regressor()).fit(x, FULL_Y)
    assert model[0].lambdas_[0] > 11  # which overflows at the far end of the search for a threshold
    assert tracer.from_model(model, x, FULL_Y).splits().threshold.between(x.mark.min(), 100).all()


def test_none_among_numbered_categories_goes_as_the_pipeline_sends_it():
    x = pd.DataFrame({"deck": X.deck.mask(X.age.isna())})
    model = make_pipeline(one_hot(), regressor()).fit(x, Y)
    new = pd.DataFrame({"deck": [1, None, np.nan]}, dtype=object)
    close(tracer.from_model(model, x, Y).predict(new), model.predict(new))


def test_a_row_that_the_rules_would_misdescribe_is_refused():
    model = pipeline(regressor(), STEPS["indicators"]()).fit(X, Y)
    with pytest.raises(tracer.TracerError, match=r"Row 2 cannot be traced. Its 'port' is 'missing_value', which is"):
        tracer.from_model(model, X, Y).predict(X[:2].assign(port=["C", "missing_value"]))


@pytest.mark.parametrize("steps", [[], [StandardScaler()]])
def test_a_gap_that_the_model_would_refuse_gets_no_prediction(steps):
    x = FULL[NUMBERS]
    trace = tracer.from_model(make_pipeline(*steps, regressor()).fit(x, FULL_Y), x, FULL_Y)
    with pytest.raises(tracer.TracerError, match=r"takes no gaps.*'age'"):
        trace.predict(X[NUMBERS])


def test_a_pipeline_with_predictions_of_its_own_is_refused():
    class Doubled(Pipeline):
        def predict(self, X):
            return 2 * super().predict(X)

    with pytest.raises(tracer.TracerError, match="Doubled model has a predict method of its own"):
        tracer.from_model(Doubled(pipeline(regressor()).steps).fit(X, Y), X, Y)


def test_a_trace_outlasts_another_fit_of_its_pipeline():
    x = FULL[NUMBERS]
    model = make_pipeline(PCA(), regressor()).fit(x, FULL_Y)
    trace, expected = tracer.from_model(model, x, FULL_Y), model.predict(x)
    model.fit(2 * x[:50], FULL_Y[:50])
    close(trace.predict(x), expected)


def test_a_pipeline_may_leave_out_a_column_of_pandass_categories():
    x = X.assign(band=pd.cut(X.fare, 3, labels=list("abc")))
    model = pipeline(regressor()).fit(x, Y)
    close(tracer.from_model(model, x, Y).predict(x), model.predict(x))


def test_what_a_pipeline_cannot_do_is_said():
    strict = pipeline(regressor(), by_column(filled(), OneHotEncoder())).fit(X, Y)
    trace = tracer.from_model(strict, X, Y)
    for message, rows in {
        "cannot transform these rows. It says: Found unknown categories": new_rows(),
        "has no column 'port'": X.drop(columns="port"),
        "row 1, column 'age': 'old' is not a number": X.assign(age=["old"] * len(X)),
    }.items():
        with pytest.raises(tracer.TracerError, match=message):
            trace.predict(rows)
    for message, model in {
        "has not been fitted": pipeline(regressor()),
        "This GridSearchCV has not been fitted": GridSearchCV(strict, {}),
        "refit=False": GridSearchCV(pipeline(regressor()), {}, cv=2, refit=False).fit(X, Y),
        "Give its regressor_": TransformedTargetRegressor(strict).fit(X, Y),
        "GradientBoostingRegressor is a class": GradientBoostingRegressor,
        "For a pipeline, give the whole of it": strict[-1],
        "A LinearRegression cannot be opened up": pipeline(LinearRegression()).fit(X, Y),
    }.items():
        with pytest.raises(tracer.TracerError, match=message):
            tracer.from_model(model, X, Y)
    with pytest.raises(tracer.TracerError, match=r"takes 6 columns, but X has 12. Give the raw rows"):
        tracer.from_model(strict, strict[:-1].transform(X), Y)


@pytest.mark.parametrize("kind", usually(["gradient", "xgboost", "lightgbm"], "xgboost"))
def test_a_features_shap_value_is_the_sum_of_its_columns(kind):
    model = pipeline(regressor(kind), STEPS["indicators"]()).fit(X, Y)
    trace = tracer.from_model(model, X, Y)
    new = new_rows()[:12]
    Z = model[:-1].transform(new)
    if kind == "gradient":
        of_columns = pytest.importorskip("shap").TreeExplainer(model[-1]).shap_values(Z)
    elif kind == "xgboost":
        of_columns = model[-1].get_booster().predict(xgboost.DMatrix(Z), pred_contribs=True)[:, :-1]
    else:
        of_columns = model[-1].predict(Z, pred_contrib=True)[:, :-1]
    names = pd.Series(model[:-1].get_feature_names_out()).str.extract("(sex|age|port|fare)")[0]
    for row in range(len(new)):
        found = trace.explain(new.iloc[row], by="feature").set_index("feature").contribution
        expected = pd.Series(of_columns[row]).groupby(names).sum()
        close(found[expected.index].to_numpy(), expected.to_numpy())


@pytest.mark.parametrize(
    ("steps", "feature"),
    usually(
        [(steps, feature) for steps in ("usual", "sparse zeros", "PCA", "own") for feature in ("age", "port")],
        ("PCA", "age"),
        ("usual", "port"),
        ("own", "port"),
    ),
)
def test_dependence_is_scikit_learns_on_the_raw_column(steps, feature):
    makers = STEPS | {
        "PCA": lambda: by_column(filled(StandardScaler(), PCA(2)), one_hot()),
        "own": lambda: make_pipeline(FareAYear(), usual_steps()),
    }
    x = FULL.assign(age=FULL.age // 9 * 9 + (steps == "own"))
    model = pipeline(regressor("xgboost"), makers[steps]()).fit(x, FULL_Y)
    expected = partial_dependence(model, x, [feature], method="brute", categorical_features=["port"])
    found = tracer.from_model(model, x, FULL_Y).dependence(feature)
    assert list(found.value) == list(expected.grid_values[0])
    close(found.average.to_numpy(), expected.average[0])
