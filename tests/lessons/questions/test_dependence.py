import numpy as np
import pandas as pd
import pytest
from models import fitted, partial_dependence
from samples import close, tie_free_table
from sklearn.base import BaseEstimator, RegressorMixin

import tracer
from tracer.lessons.questions import sweep


class AsAnEstimator(RegressorMixin, BaseEstimator):
    def __init__(self, trace):
        self.trace = trace

    def fit(self, X, y):
        return self

    def __sklearn_is_fitted__(self):
        return True

    def predict(self, X):
        return self.trace.predict(X)


def agrees(found, wanted, room=1e-9):
    np.testing.assert_allclose(found.value, np.tile(wanted.grid_values[0], len(wanted.average)), rtol=1e-12)
    np.testing.assert_allclose(found.average, wanted.average.ravel(), atol=room)


@pytest.mark.parametrize("kind", ["adaboost", "gradient", "histogram", "xgboost", "lightgbm"])
def test_it_equals_scikit_learns_brute_method(kind):
    model, x, y, weight = fitted(kind, 0, weighted=True)
    found = tracer.from_model(model, x, y, weights=weight).dependence(x.columns[1])
    assert found.columns.tolist() == ["value", "average"]
    assert found.average.nunique() > 1
    wanted = partial_dependence(model, x, [x.columns[1]], method="brute", sample_weight=weight)
    agrees(found, wanted, 1e-5 if kind == "xgboost" else 1e-9)


@pytest.mark.parametrize("classes", [2, 3])
def test_with_classes_it_is_of_the_raw_scores(classes, monkeypatch):
    monkeypatch.setattr(sweep, "_SCORES_A_BATCH", 7_000)
    model, x, y, _ = fitted("gradient", classes)
    found = tracer.from_model(model, x, y).dependence(x.columns[0])
    agrees(found, partial_dependence(model, x, [0], method="brute", response_method="decision_function"))
    assert classes == 2 or found["class"].tolist() == model.classes_.repeat(100).tolist()


@pytest.mark.parametrize("distinct", [3, 99, 100])
def test_a_feature_with_few_values_keeps_them(distinct):
    x, y, _ = tie_free_table(0, 150, 0)
    x["few"] = np.arange(150.0) % distinct
    trace = tracer.gbm(x, y + x.few)
    agrees(trace.dependence("few"), partial_dependence(AsAnEstimator(trace), x, ["few"]))


def test_categories():
    table = pd.DataFrame({"colour": list("bgrbgrgg"), "size": np.arange(8.0), "y": [1, 5, 2, 3, 9, 2.5, 7, 8]})
    trace, x = tracer.gbm(table), table.drop(columns="y").astype({"colour": object})
    wanted = partial_dependence(AsAnEstimator(trace), x, ["colour"], categorical_features=["colour"])
    found = trace.dependence("Colour")
    assert found.value.tolist() == wanted.grid_values[0].tolist()
    close(found.average, wanted.average[0])


def test_a_gap_gets_the_last_line():
    model, x, y, _ = fitted("lightgbm", 0)
    found, name = tracer.from_model(model, x, y).dependence(x.columns[0]), x.columns[0]
    assert np.isnan(found.value.iloc[-1])
    close(found.value[:-1], partial_dependence(model, x.dropna(subset=name), [name]).grid_values[0])
    close(found.average, [model.predict(x.assign(**{name: value})).mean() for value in found.value])


def test_a_feature_that_nearly_always_has_one_value_is_followed_over_its_range():
    """scikit-learn refuses it, since its two percentiles are the same."""
    x = np.append(np.zeros(3000), np.arange(1, 101))[:, None]
    close(tracer.gbm(x, x[:, 0] + 0.5, rounds=1).dependence("x1").value, np.linspace(0, 100, 100))


def test_the_figure_has_single_rows_behind_the_average(monkeypatch):
    monkeypatch.setattr(sweep, "_SCORES_A_BATCH", 150)
    model, x, y, _ = fitted("gradient", 0)
    trace = tracer.from_model(model, x[:20], y[:20])
    wanted = partial_dependence(model, x[:20], [0], method="brute", kind="both")
    rows, average = trace.plot("dependence", feature=x.columns[0]).axes[0].lines
    close(average.get_ydata(), wanted.average[0])
    close(rows.get_ydata().reshape(20, -1)[:, :-1], wanted.individual[0])
    assert rows.get_zorder() < average.get_zorder()


def test_a_column_that_changes_each_row_in_its_own_way():
    model, x, y, weight = fitted("gradient", 0, weighted=True)
    run, grid = tracer.from_model(model, x, y, weights=weight)._run, np.array([0.5, 1, 2])
    found = sweep.sweep(run, lambda value: value * run.data.train.x, grid, np.array([0, 9]))
    wanted = np.array([model.predict(value * x) for value in grid])
    close(found.average[0], np.average(wanted, axis=1, weights=weight))
    close(found.of_rows[0], wanted[:, [0, 9]])


def test_the_command_line(cli):
    assert "The average score runs from" in cli("xgboost", "--dependence", "dosage").stdout
    for _ in range(2):  # our own file is replaced, and not kept under another name
        assert "Kept" not in cli("xgboost", "--dependence=dosage", "--table=dependence", "-o", "a.csv").stderr
    close(pd.read_csv("a.csv"), tracer.xgboost().dependence("dosage"))
    assert "Did you mean 'dosage'" in cli("xgboost", "--dependence", "dosag", code=2).stderr
    assert "Say which feature" in cli("xgboost", "--figure=dependence", "-o", "a.png", code=2).stderr


@pytest.mark.parametrize("feature", [0, ["dosage"], None])
def test_it_takes_a_name(feature):
    with pytest.raises(tracer.TracerError, match="name of one feature, such as 'dosage'"):
        tracer.xgboost().dependence(feature)
