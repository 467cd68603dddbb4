"""Each published example's exact figures. Its source is named in examples/NAME.toml."""

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import make_moons

import tracer
from tracer.gallery import example_names, load_example

ADABOOST = {
    "li-hang-8-1": [
        ("x", 2.5, 3 / 10, 0.4236489302),
        ("x", 8.5, 3 / 14, 0.6496414921),
        ("x", 5.5, 2 / 11, 0.7520386984),
    ],
    "lmu-adaboost": [
        ("x1", 5, 3 / 10, 0.4236489302),
        ("x2", 15.5, 3 / 14, 0.6496414921),
        ("x1", 17, 3 / 22, 0.9229133452),
    ],
    "raschka-adaboost": [("x", 3, 3 / 10, 0.4236489302)],
    "statquest-adaboost": [
        ("patient_weight", 176, 1 / 8, 0.9729550745),
        ("patient_weight", 161.5, 1 / 7, 0.8958797346),
    ],
}
GBM = {
    "li-hang-8-2": [5.63, 5.63, 5.8183101852, 6.5516435185, 6.8196990741, 6.8196990741, *[8.950162037] * 4],
    "parr-howard-absolute": [1155, 1185, 1455, 1455, 2000],
    "parr-howard-squared": [1195.4166666667, 1195.4166666667, 1349.5833333333, 1349.5833333333, 2000],
    "statquest-classification": [0.9087958456, 0.8350700397, 0.1700953804, 0.2140001354, 0.9087958456, 0.9087958456],
    "statquest-regression": [74.365, 72.085, 68.38, 71.895, 71.895, 68.38],
}


@pytest.mark.parametrize("name", ADABOOST)
def test_adaboost(name):
    trace = tracer.adaboost(example=name)
    found = trace.splits().merge(trace.summary())[["feature", "threshold", "error", "alpha"]]
    assert found.to_numpy().tolist() == [pytest.approx(list(line), abs=1e-9) for line in ADABOOST[name]]


@pytest.mark.parametrize("name", GBM)
def test_gbm(name):
    trace, path = tracer.gbm(example=name), load_example(name).path
    found = trace.predict_proba(path)[:, 1] if "classification" in name else trace.predict(path)
    assert found.tolist() == pytest.approx(GBM[name], abs=1e-9)


def test_microstrongs_three_classes():
    trace = tracer.gbm(example="microstrong-multiclass")
    found = trace.predict_proba(pd.DataFrame({"x": [6, 65, 31, 1, 100]}))
    expected = [
        [0.9585880591, 0.0379300956, 0.0034818453],
        [0.0232327561, 0.2825534822, 0.6942137617],
        [0.0745144842, 0.9062345814, 0.0192509344],
        [0.0407414566, 0.957946157, 0.0013123865],
        [0.0026460767, 0.0321812091, 0.9651727142],
    ]
    assert found == pytest.approx(np.array(expected), abs=1e-9)
    assert trace.predict(pd.DataFrame({"x": [25]})).tolist() == [0]


def test_the_made_up_data_follows_its_recipes():
    random = np.random.RandomState(42)
    x = random.rand(100) - 0.5
    quadratic = np.column_stack([x, 3 * x**2 + 0.05 * random.randn(100)])
    assert pd.read_csv(load_example("quadratic").path).to_numpy() == pytest.approx(quadratic, abs=1e-12)
    moons = np.column_stack(make_moons(500, noise=0.3, random_state=42))
    assert pd.read_csv(load_example("moons").path).to_numpy() == pytest.approx(moons, abs=1e-6)
    assert tracer.gbm(example="moons").stop_reason == "early_stopping"


def test_the_list_names_every_example_and_source(cli):
    listed = " ".join(cli("examples").stdout.split())
    assert set(example_names()) == {*ADABOOST, *GBM, "textbook", "quadratic", "moons", "microstrong-multiclass"}
    for example in map(load_example, example_names()):
        assert f"tracer {example.algorithm} --example {example.name}" in listed
        assert example.source.replace("-", "") in listed.replace("- ", "").replace("-", "")


def test_outputs_credit_the_source_and_say_where_its_print_differs(cli, tmp_path):
    cli("adaboost", "--example", "li-hang-8-1", "--round", 3, "--table", "summary", "--fragment", "-o", "a.md")
    assert "Li Hang" in (text := (tmp_path / "a.md").read_text("utf-8"))
    assert "0.7514" in text


def test_options_override_an_examples_own(cli):
    text = " ".join(cli("adaboost", "--example", "li-hang-8-1", "--rounds", 1, "-o", "-").stdout.split())
    assert "1 round kept" in text
    assert "0.7514" not in text
    assert "The options differ" in text
