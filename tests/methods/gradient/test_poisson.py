import math

import numpy as np
import openpyxl
import pandas as pd
import pytest
from reading import sheet_fact
from samples import close, tie_free_table
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.metrics import mean_poisson_deviance
from spreadsheets import ENGINES, edit

import tracer

COUNTS = pd.DataFrame({"x": [1, 2, 3, 4], "y": [0, 8, 20, 28]})


def test_a_round_by_hand(tmp_path):
    trace = tracer.gbm(COUNTS, loss="poisson", rounds=1, depth=1)
    close(trace.rows().tree_output, [-20 / 28, -20 / 28, 20 / 28, 20 / 28])
    close(trace.predict(COUNTS), 14 * np.exp([-5 / 7, -5 / 7, 5 / 7, 5 / 7]))
    trace.save(tmp_path / "a.xlsx")
    start = sheet_fact(openpyxl.load_workbook(tmp_path / "a.xlsx", data_only=True)["Round 0"], "Initial prediction F₀")
    assert start == pytest.approx(math.log(14))


def test_against_scikit_learns_newton_boosting():
    """It picks splits by another gain, so the one feature has two values. It keeps gradients in float32."""
    x, y, _ = tie_free_table(0, 200, 0)
    x, y = x[["c"]] // 2, np.random.default_rng(0).poisson(np.exp(y / 2))
    model = HistGradientBoostingRegressor(loss="poisson", max_iter=5, learning_rate=0.3).fit(x, y)
    trace = tracer.gbm(x.assign(y=y), loss="poisson", rounds=5, learning_rate=0.3)
    assert trace.predict(x) == pytest.approx(model.predict(x), rel=1e-6)
    close(trace.summary().train_deviance.iloc[-1], mean_poisson_deviance(y, trace.predict(x)))


@pytest.mark.parametrize("where", ["data", "test"])
def test_a_negative_count_is_refused(where):
    tables = {"data": COUNTS, "test": COUNTS} | {where: COUNTS.assign(y=[0, 8, -2, 28])}
    with pytest.raises(tracer.TracerError, match=r"row 3, column 'y': '-2' is below 0.*--loss poisson"):
        tracer.gbm(**tables, loss="poisson")


@ENGINES
def test_a_negative_count_typed_into_the_workbook_is_refused(engine, tmp_path):
    tracer.gbm(COUNTS, loss="poisson").save(tmp_path / "a.xlsx")
    (value_at,) = engine([edit(tmp_path / "a.xlsx", tmp_path / "b.xlsx", COUNTS.assign(y=[0, 8, -2, 28]))])
    assert "must be 0 or more" in value_at("Overview", 2, 1)
