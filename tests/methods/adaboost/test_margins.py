import numpy as np
import pytest
from samples import close, small_table

import tracer

DATA = small_table(2, rows=60, classes=True)


@pytest.mark.parametrize("convention", ["standard", "sklearn"])
def test_the_bound_is_freund_and_schapires(convention):
    summary = tracer.adaboost(DATA, convention=convention, rounds=30).summary()
    close(summary.bound, (2 * np.sqrt(summary.error * (1 - summary.error))).cumprod())


@pytest.mark.parametrize(
    "options",
    [
        {"learning_rate": 0.3},
        {"learning_rate": 2.5},
        {"log_base": 10},
        {"resample": True, "error_scale": "rows"},
        {"depth": 9},
    ],
    ids=str,
)
def test_under_any_rule_it_is_the_exponential_loss_and_so_a_bound(options):
    trace = tracer.adaboost(DATA, rounds=4, **options)
    rows, summary = trace.rows(), trace.summary()
    assert summary.bound.tolist() == pytest.approx(
        np.exp(-rows.target_sign * rows.score).groupby(rows["round"]).mean().tolist()
    )
    assert (1 - summary.train_accuracy <= summary.bound).all()


def test_margins_are_shares_of_the_whole_vote():
    rows = tracer.adaboost(convention="standard").rows()
    assert sorted(rows.query("round == 1").margin) == [-1] + [1] * 9
    alphas = np.log([9, 5, 4]) / 2
    close(rows.query("round == 3 and row == 8").margin, (alphas[1] + alphas[2] - alphas[0]) / alphas.sum())


def test_with_many_classes_a_margin_is_the_lead_and_there_is_no_bound():
    trace = tracer.adaboost([1, 2, 3, 4, 5, 6], list("aabbcc"), rounds=2)
    first, second = trace.summary().alpha
    close(trace.rows(round=2).margin.abs().unique(), [1, (second - first) / (first + second)])
    assert "bound" not in trace.summary()


def test_the_figures(cli):
    trace = tracer.adaboost(DATA, rounds=20)
    close(trace.plot("bound").axes[0].lines[1].get_ydata(), trace.summary().bound)
    last = trace.plot("margins").axes[0].lines[4]
    close(last.get_ydata()[last.get_xdata() <= 0].max(), 1 - trace.summary().train_accuracy.iloc[-1])
    assert "are for a vote on classes" in cli("gbm", "--margins", code=2).stderr
