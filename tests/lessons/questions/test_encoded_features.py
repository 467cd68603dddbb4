"""The questions, asked of pipelines and of models that split on categories."""

import lightgbm
import numpy as np
import pandas as pd
import pytest
import xgboost
from lectures import Shown
from models import partial_dependence
from passengers import passengers, pipeline, with_categories
from sklearn.ensemble import GradientBoostingRegressor, HistGradientBoostingRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

import tracer

ROWS = range(0, 40, 3)


@pytest.fixture(scope="module")
def one_hot():
    X, y, _ = passengers()
    model = pipeline(xgboost.XGBRegressor(n_estimators=8, max_depth=4, n_jobs=1)).fit(X, y)
    return model, X, tracer.from_model(model, X, y)


def by_feature(model, of_columns):
    """The model's columns are called words__port_C and so on."""
    features = [name.split("_")[2] for name in model[0].get_feature_names_out()]
    return pd.Series(of_columns).groupby(features).sum().to_dict()


def test_an_encoded_features_value_is_the_sum_of_its_parts(one_hot):
    model, X, trace = one_hot
    X = pd.concat([X[:40:3], X[:1].assign(port="Z")])
    wanted = model[-1].get_booster().predict(xgboost.DMatrix(model[0].transform(X)), pred_contribs=True)
    for row, of_columns in enumerate(wanted):
        found = trace.explain(X.iloc[[row]], by="feature").set_index("feature")
        assert found.contribution[1:].to_dict() == pytest.approx(by_feature(model, of_columns[:-1]), abs=1e-5)
    assert found.value["port"] == "Z"


def test_the_page_says_so_and_works_the_parts_by_hand():
    X, _, _ = passengers(gaps=False)
    y = 2.0 * (X.port == "C") + (X.port == "V")
    model = pipeline(xgboost.XGBRegressor(n_estimators=1, max_depth=2)).fit(X, y)
    shown = Shown(tracer.from_model(model, X, y), explain=1)
    assert "the sum of its parts'" in shown.text(shown.screens["explain"].texts[0].prose)
    names = shown.display.document.tables["shap1.totals"].by_key["feature"].values
    assert [name[-1] for name in names] == ["C", "V"]


def test_its_own_importances_are_those_of_its_parts(one_hot):
    model, _, trace = one_hot
    found = trace.importance().set_index("feature").own_share.to_dict()
    assert found == pytest.approx(by_feature(model, model[-1].feature_importances_), abs=1e-5)
    assert "each part of an encoded feature" in Shown(trace, importance=True).asked("importance")


@pytest.mark.parametrize("feature", ["fare", "sex"])
def test_dependence_is_on_the_raw_column(one_hot, feature):
    model, X, trace = one_hot
    found = trace.dependence(feature)
    wanted = partial_dependence(model, X.astype({"sex": object}), [feature], categorical_features=["sex"])
    assert found.value.tolist() == pytest.approx(wanted.grid_values[0].tolist())
    np.testing.assert_allclose(found.average, wanted.average[0], atol=1e-5)


@pytest.mark.parametrize("library", ["xgboost", "lightgbm"])
def test_splits_on_groups_of_categories(library):
    X, y, _ = passengers()
    X = with_categories(X)
    if library == "xgboost":
        model = xgboost.XGBRegressor(n_estimators=5, enable_categorical=True).fit(X, y)
        wanted = model.get_booster().predict(xgboost.DMatrix(X, enable_categorical=True), pred_contribs=True)
    else:
        model = lightgbm.LGBMRegressor(n_estimators=5, min_data_per_group=5, verbose=-1).fit(X, y)
        wanted = model.predict(X, pred_contrib=True)
    trace = tracer.from_model(model, X, y)
    assert X.port[list(ROWS)].isna().any()
    found = [trace.explain(row + 1, by="feature").contribution for row in ROWS]
    np.testing.assert_allclose(found, np.roll(wanted[list(ROWS)], 1, axis=1), atol=1e-5)

    found = trace.dependence("port")
    assert found.value[:-1].tolist() == X.port.cat.categories.tolist()
    of_port = [X.assign(port=pd.Categorical([port] * len(X), X.port.cat.categories)) for port in found.value]
    np.testing.assert_allclose(found.average, [model.predict(rows).mean() for rows in of_port], atol=1e-5)


def test_a_path_puts_the_conditions_on_one_features_categories_together():
    X = pd.DataFrame({"port": list("CQSV") * 5})
    y = X.port.map({"C": 3, "Q": 0, "S": 0, "V": 10})
    model = make_pipeline(OneHotEncoder(handle_unknown="ignore"), GradientBoostingRegressor(n_estimators=1)).fit(X, y)
    trace = tracer.from_model(model, X, y)
    assert [trace.explain({"port": port}).path[1] for port in "VCQZ"] == [
        "port = V",
        "port = C",
        "port not in {C, V}",
        "port not in {C, V}",
    ]


@pytest.mark.parametrize(
    "model",
    [
        GradientBoostingRegressor(n_estimators=4, max_depth=4),
        xgboost.XGBRegressor(n_estimators=4, max_depth=4, tree_method="exact"),
        lightgbm.LGBMRegressor(n_estimators=4, min_child_samples=2, verbose=-1),
    ],
)
@pytest.mark.filterwarnings("ignore:X does not have valid feature names")
def test_a_row_on_a_threshold_meets_its_path_as_printed(model):
    X = pd.DataFrame({"age": np.arange(1, 140, 2) / 10})
    y = np.random.default_rng(0).normal(size=len(X))
    trace = tracer.from_model(make_pipeline(StandardScaler(), model).fit(X, y), X, y)
    paths = [(age, path) for age in np.arange(2, 139, 2) / 10 for path in trace.explain([age]).path[1:]]
    for age, path in paths:
        assert eval(path.replace("≤", "<=").replace("≥", ">="), {"age": age}), (age, path)
    assert sum(len(path) < 30 for _, path in paths) > len(paths) / 2  # the digits come only where they are needed


@pytest.mark.parametrize(
    ("model", "cover"),
    [
        (GradientBoostingRegressor(n_estimators=1, max_depth=1), "total weight"),
        (HistGradientBoostingRegressor(max_iter=1, max_depth=1), "count"),
        (lightgbm.LGBMRegressor(n_estimators=1, max_depth=1, verbose=-1), "count"),
        (xgboost.XGBRegressor(n_estimators=1, max_depth=1), "sum of the hessians"),
    ],
)
def test_a_tree_by_hand_says_what_its_library_takes_for_a_cover(model, cover):
    X, y, _ = passengers(gaps=False)
    shown = Shown(tracer.from_model(model.fit(X[["age"]], y), X[["age"]], y), explain=1)
    assert f"cover is the {cover} of its rows" in shown.text(shown.screens["explain/tree-1/nodes"].texts[0].prose)
