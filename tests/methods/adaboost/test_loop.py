import math

import numpy as np
import pandas as pd
import pytest
from book import BOOK
from pytest import approx  # noqa: PT013

import tracer

CONVENTIONS = ["standard", "textbook", "sklearn"]


def run(x, y, **options):
    return tracer.adaboost(pd.DataFrame({"x": x, "y": y}), **options)


def test_the_books_rows_under_standard():
    trace = tracer.adaboost(BOOK)
    assert trace.splits().threshold.tolist() == [4.5, 8.5, 7.5]
    assert trace.summary().error.tolist() == approx([1 / 10, 1 / 6, 1 / 5])
    assert trace.summary().alpha.tolist() == approx([1.098612, 0.804719, 0.693147], abs=1e-6)
    assert trace.predict(BOOK).tolist() == BOOK.Y.tolist()
    assert trace.stop_reason == "rounds"


@pytest.mark.parametrize("convention", CONVENTIONS)
def test_a_perfect_stump(convention):
    data = pd.DataFrame({"x": [2, 4, 6, 8], "y": [0, 0, 1, 1]})
    trace = tracer.adaboost(data, convention=convention, thresholds="midpoint")
    assert (trace.stop_reason, trace.splits().threshold.tolist()) == ("perfect", [5])
    assert trace.summary()[["error", "alpha"]].to_numpy().tolist() == [[0, 1]]
    assert trace.predict(data).tolist() == [0, 0, 1, 1]
    assert np.isfinite(trace.rows().select_dtypes("number")).all(axis=None)
    assert np.isfinite(trace.predict_proba(data)).all()


def test_no_better_than_chance(cli, tmp_path):
    xor = pd.DataFrame({"a": [0, 0, 1, 1], "b": [0, 1, 0, 1], "y": [0, 1, 1, 0]})
    trace = tracer.adaboost(xor)
    assert (trace.stop_reason, len(trace.summary()), len(trace.splits())) == ("chance", 0, 0)
    assert trace.candidates().score.tolist() == [0.5, 0.5]
    xor.to_csv(tmp_path / "xor.csv", index=False)
    assert "--depth 2" in " ".join(cli("adaboost", "xor.csv").stdout.split())
    assert tracer.adaboost(xor, depth=2).stop_reason == "perfect"


def test_chance_in_a_later_round():
    trace = run([1, 1, 1, 2, 2, 2], [1, 1, 0, 0, 0, 1])
    assert trace.stop_reason == "chance"
    assert trace.summary().error.tolist() == approx([1 / 3])
    assert trace.summary().alpha.tolist() == approx([0.346574], abs=1e-6)


def test_underflow_is_said_and_never_taken_for_perfection():
    trace = tracer.adaboost(BOOK, learning_rate=4, rounds=8)
    assert trace.stop_reason == "underflow"
    assert trace.summary().alpha.tolist() == approx([4.394449, 15.3824], abs=1e-4)


@pytest.mark.parametrize(
    ("ties", "winner", "tied"), [("first", ["a", 2.5], ["b", 25]), ("last", ["b", 25], ["a", 2.5])]
)
def test_a_tie_across_columns(ties, winner, tied):
    data = pd.DataFrame({"a": range(1, 6), "b": range(10, 60, 10), "y": [1, 1, 0, 0, 1]})
    found = tracer.adaboost(data, ties=ties).candidates(round=1)
    assert found[found.chosen][["feature", "threshold"]].to_numpy().tolist() == [winner]
    assert found[found.tied][["feature", "threshold"]].to_numpy().tolist() == [tied]
    assert found[found.chosen].score.item() == approx(1 / 5)


def test_a_tie_hidden_by_rounding():
    trace = run(range(1, 7), [1, 1, 1, 0, 1, 1])
    assert trace.splits().threshold.tolist() == [1.5, 3.5, 1.5]
    assert 4.5 in trace.candidates(round=3).query("tied").threshold.tolist()


def test_close_values_stay_apart(capsys):
    trace = run([16777216, 16777217] * 2, [0, 1, 0, 1])
    trace.save("-")
    assert trace.stop_reason == "perfect"
    assert "x ≤ 16777216.5" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("good", "bad"), [("pass", "fail"), (1, 0), (1, -1), ("+1", "−1"), (True, False), ("TRUE", "FALSE")]
)
def test_labels_come_back_as_typed(good, bad, capsys):
    trace = run(range(1, 6), [good, good, bad, bad, good], rounds=1)
    assert trace.splits().threshold.item() == 2.5
    assert trace.summary()[["error", "alpha"]].iloc[0].tolist() == approx([0.2, math.log(2)])
    assert list(map(repr, trace.predict(pd.DataFrame({"x": [1, 5]})).tolist())) == [repr(good), repr(bad)]
    trace.save("-")
    assert f"y = {good} counts as +1" in " ".join(capsys.readouterr().out.split())


def test_the_positive_class_turns_the_score_but_not_the_probabilities():
    usual, turned = tracer.adaboost(BOOK), tracer.adaboost(BOOK, positive=0)
    assert turned.rows().score.tolist() == approx((-usual.rows().score).tolist())
    assert turned.predict_proba(BOOK) == approx(usual.predict_proba(BOOK))


def test_a_row_of_no_weight_is_absent():
    data = pd.DataFrame({"x": [1, 2, 3, 10, 11], "w": [1, 1, 0, 1, 1], "y": [1, 1, 1, 0, 0]})
    assert tracer.adaboost(data, weights="w").splits().threshold.tolist() == [6]


def test_one_class_is_refused():
    with pytest.raises(tracer.TracerError, match="only one value"):
        run([1, 2, 3], [1, 1, 1])


def test_constant_features():
    trace = run([7] * 4, [1, 1, 1, 0])
    assert (trace.stop_reason, len(trace.candidates())) == ("no_split", 0)
    assert {"round", "node", "feature", "threshold", "category", "score", "chosen", "tied"} <= set(trace.candidates())


def test_the_criterion_matters():
    x, y = range(1, 8), [1, 1, 0, 1, 1, 0, 1]
    assert run(x, y, rounds=1).splits().threshold.item() == 5.5
    gini = run(x, y, rounds=1, criterion="gini")
    assert gini.splits().threshold.item() == 2.5
    assert set(gini.rows().prediction) == {1}


@pytest.mark.parametrize(("base", "log"), [("e", math.log), (10, math.log10), ("2", math.log2)])
def test_log_base_and_learning_rate(base, log):
    assert tracer.adaboost(BOOK, log_base=base, learning_rate=0.4).summary().alpha[0] == approx(0.4 * log(9) / 2)


@pytest.mark.parametrize("convention", CONVENTIONS)
@pytest.mark.parametrize("seed", range(15))
def test_properties(convention, seed):
    random = np.random.default_rng(seed)
    data = pd.DataFrame(random.integers(0, 6, (12, 3)), columns=list("abc")).assign(y=random.permutation(12) % 2)
    trace = tracer.adaboost(data, convention=convention, rounds=5)
    for number, rows in trace.rows().groupby("round"):
        found = trace.candidates(round=number)
        assert rows.weight.sum() == approx(1)
        assert rows.normalized_weight.sum() == approx(1)
        assert found.chosen.sum() == 1
        assert (found.chosen | found.tied).tolist() == (found.score <= found.score.min() + 1e-10).tolist()
        assert found.chosen.idxmax() == (found.chosen | found.tied).idxmax()
        if convention != "textbook" and rows.missed.any():
            assert rows.normalized_weight[rows.missed].sum() == approx(0.5)
    shuffled = tracer.adaboost(data.sample(frac=1, random_state=seed), convention=convention, rounds=5)
    pd.testing.assert_frame_equal(shuffled.splits(), trace.splits())


@pytest.mark.parametrize(
    ("convention", "alphas"), [("standard", [math.log(5) / 2, 1 + math.log(5) / 2]), ("sklearn", [math.log(5), 1])]
)
def test_a_perfect_learner_after_round_1(convention, alphas):
    data = pd.DataFrame({"x": [4, 1, 1, 2, 4, 0], "z": [0, 1, 0, 1, 1, 0], "y": [0, 0, 0, 1, 1, 1]})
    trace = tracer.adaboost(data, target="y", convention=convention, depth=2, criterion="gini")
    assert trace.stop_reason == "perfect"
    assert trace.summary().alpha.tolist() == approx(alphas)


def test_the_signs_in_the_tidy_rows():
    rows = tracer.adaboost(BOOK).rows(round=1)
    assert rows.target_sign.tolist() == [1, 1, 1, 1, -1, -1, -1, 1, -1, -1]
    assert rows.prediction_sign.tolist() == [1] * 4 + [-1] * 6
