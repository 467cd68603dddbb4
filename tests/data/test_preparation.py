"""What is learnt from the training rows, and what a test file brings with it."""

import pandas as pd
import pytest
from sklearn.model_selection import train_test_split

import tracer


def test_the_median_of_an_even_count_lies_between_the_middle_two():
    trace = tracer.adaboost(pd.DataFrame({"x": [1, 2, None, 6, 20], "y": list("aabbb")}))
    assert trace.notes[0].endswith("the training median, 4.")
    assert trace.candidates(round=1).threshold.tolist() == [1.5, 3, 5, 13]


def test_held_out_rows_have_no_say_in_the_median_or_the_categories():
    training, held_out = train_test_split(range(8), test_size=0.25, random_state=1)
    data = pd.DataFrame(
        {"x": [1, 2, 3, 4, 5, None, 100, 200], "c": list("pqpqpqzz"), "y": list("aabbabab")}, index=training + held_out
    )
    filled, *others = tracer.adaboost(data.sort_index(), holdout=0.25, seed=1).notes
    assert filled.endswith("the training median, 3.")
    assert others == ["Held-out rows have 2 cells of a category that training never met."]


def test_a_test_files_weights_count_in_its_metrics():
    data = pd.DataFrame({"x": [1, 2], "w": [1, 1], "y": [0.0, 10.0]})
    test = data.assign(w=[3, 1], y=[1.0, 15.0])
    summary = tracer.gbm(data, test=test, weights="w", loss="squared", rounds=1).summary(round=1)
    assert summary.holdout_mse.item() == pytest.approx((3 * 1**2 + 1 * 5**2) / 4)


def test_numbered_classes_are_in_order_of_size():
    data = pd.DataFrame({"x": range(6), "y": [2, 2, 10, 10, 33, 33]})
    chances = tracer.gbm(data, categorical="y").predict_proba(data)
    assert chances.argmax(axis=1).tolist() == [0, 0, 1, 1, 2, 2]
