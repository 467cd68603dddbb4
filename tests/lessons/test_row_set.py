import numpy as np
import pandas as pd
import pytest
from book import BOOK
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor

import tracer
from tracer.document.figures import Line, Regions
from tracer.lessons.plan import Plan
from tracer.lessons.row_set import row_sets, training_rows

PORTS = list("CQSTV")


def context_of(trace):
    return trace._result.lesson.context(Plan(()), figures=True)


def ports(values):
    return pd.DataFrame({"port": pd.Categorical(values)})


def with_gaps_among_the_ports(rows=150):
    random = np.random.default_rng(0)
    X = ports(random.choice([*PORTS, None], rows)).assign(age=random.uniform(1, 80, rows).round())
    return X, 2 * X.port.isin(["C", "T"]) + 3 * X.port.isna() - X.age / 40 + random.normal(size=rows) / 2


def final_layers(trace, kind):
    (plot,) = trace._result.lesson.fit_figure(context_of(trace)).content
    return [layer for layer in plot.layers if isinstance(layer, kind)]


def test_a_row_of_no_weight_is_never_missed():
    def missed(weights):
        rows = training_rows(context_of(tracer.adaboost(BOOK.assign(w=weights), target="Y", weights="w")))
        return np.flatnonzero(rows.missed(1)).tolist()

    assert missed(1) == [7]
    assert missed(1 * (BOOK.index != 7)) == []


def test_a_gap_among_a_models_categories_is_shown_as_a_gap_and_its_fit_is_the_librarys():
    X, y = with_gaps_among_the_ports()
    model = HistGradientBoostingRegressor(max_iter=3, min_samples_leaf=2).fit(X[["port"]], y)
    trace = tracer.from_model(model, X[["port"]], y, test=(ports(["Z", None, "Q"]), y[:3]))
    held_out = row_sets(context_of(trace))[1]
    assert held_out.given_columns(held_out.typed, features=True)[1].values == ["Z", "NA", "Q"]
    (staircase,) = final_layers(trace, Line)
    assert np.ptp(staircase.y) > 0
    assert staircase.y[::2] == pytest.approx(model.predict(ports(PORTS)))


def test_the_regions_of_splits_on_groups_are_the_librarys():
    X, y = with_gaps_among_the_ports()
    model = HistGradientBoostingClassifier(max_iter=9, min_samples_leaf=2, learning_rate=0.5).fit(X, y > 0)
    (regions,) = final_layers(tracer.from_model(model, X, y > 0), Regions)
    ages = (regions.y[1:] + regions.y[:-1]) / 2
    grid = ports(PORTS * len(ages)).assign(age=np.repeat(ages, len(PORTS)))
    assert regions.tones.ravel().tolist() == model.predict(grid).tolist()
