import pandas as pd
import pytest
from models import fitted
from samples import close, small_table

import tracer


def test_the_textbooks_row_8():
    found = tracer.adaboost(convention="standard").explain(8)
    assert found.path.tolist() == ["the start", "X > 4.5", "X ≤ 8.5", "X > 7.5"]
    close(found.contribution, [0, -1.0986122887, 0.8047189562, 0.6931471806])
    close(found.score, found.contribution.cumsum())


@pytest.mark.parametrize("classes", [0, 2, 3])
@pytest.mark.parametrize("kind", ["gradient", "histogram"])
def test_contributions_add_up_to_the_models_raw_score(kind, classes):
    model, x, y, _ = fitted(kind, classes)
    trace, raw = tracer.from_model(model, x, y), (model.decision_function if classes else model.predict)(x)
    for row in (5, x.iloc[4], x.iloc[[4]], x.iloc[4].to_dict(), x.iloc[4].tolist(), x.to_numpy()[4], x.to_numpy()[4:5]):
        found = trace.explain(row)
        close(found.groupby("class").contribution.sum() if classes > 2 else found.contribution.sum(), raw[4])


def test_a_vote_on_many_classes_and_a_median():
    model, x, y, _ = fitted("adaboost", 3)
    votes = tracer.from_model(model, x, y).explain(1).groupby("class").contribution.sum()
    close(votes.sum(), model.estimator_weights_.sum())
    assert votes.idxmax() == model.predict(x)[0]
    model, x, y, _ = fitted("adaboost", 0)
    close(tracer.from_model(model, x, y).explain(1).score[1:], [staged[0] for staged in model.staged_predict(x)])


def test_rows_by_name_held_out_or_with_a_gap():
    pool = tracer.adaboost(example="mit-6034-2012")
    pd.testing.assert_frame_equal(pool.explain("C"), pool.explain(3))
    data = small_table(0)
    trace = tracer.gbm(data, holdout=0.5)
    close([trace.explain(row).score.iloc[-1] for row in range(1, 41)], trace.predict(data))
    assert tracer.xgboost().explain({"dosage": None}).path[1] == "dosage is missing"


@pytest.mark.parametrize(
    ("row", "message"),
    [
        (0, "Rows count from 1, here to 10"),
        ("Z=1", "no feature 'Z'"),
        ([1, 2], "1 are needed"),
        ([[1], [2]], "One row"),
    ],
)
def test_a_row_that_is_not_there(row, message):
    with pytest.raises(tracer.TracerError, match=message):
        tracer.adaboost().explain(row)


def test_the_command_line(cli):
    assert "\nIt is predicted to be -2.65." in cli("xgboost", "--explain", "dosage=3").stdout
    cli(
        "gbm",
        "--example=statquest-classification",
        "--explain",
        "likes_popcorn=Yes,age=25,color=Green",
        "--table=explain",
        "-o",
        "a.csv",
    )
    assert pd.read_csv("a.csv").score.iloc[-1] == pytest.approx(2.299, abs=1e-3)
    assert "Say which row" in cli("gbm", "--figure", "waterfall", "-o", "a.png", code=2).stderr


def test_a_path_keeps_only_the_tightest_bound_on_each_side():
    trace = tracer.gbm([[1], [2], [3], [4], [5]], [0, 1, 4, 16, 64], rounds=1, depth=4)
    assert [trace.explain(row).path[1] for row in (1, 3)] == ["x1 ≤ 1.5", "x1 ≤ 3.5 and x1 > 2.5"]


def test_the_waterfalls_bars_join_end_to_end():
    trace = tracer.gbm(example="statquest-regression")
    bars = sorted(trace.plot("waterfall", row=2).axes[0].patches, key=lambda bar: bar.get_x())
    close([bar.get_height() for bar in bars], trace.explain(2).contribution[1:])
    close([bar.get_y() for bar in bars], trace.explain(2).score[:-1])


def test_many_rounds_share_a_bar():
    trace = tracer.gbm(example="quadratic", rounds=103, depth=1)
    bars = sorted(trace.plot("waterfall", row=2).axes[0].patches, key=lambda bar: bar.get_x())
    assert {round(bar.get_width(), 9) for bar in bars} == {4}
    close([bar.get_y() + bar.get_height() for bar in bars], trace.explain(2).score[[*range(5, 101, 5), 103]])


def test_an_answer_stays_whichever_round_is_picked(cli):
    assert "the start" in cli("adaboost", "--explain", 1, "--round", 2, "-o", "-").stdout
    assert "--table explain" in cli("adaboost", "--explain", 1, "-o", "a.csv").stderr


@pytest.mark.parametrize(
    ("row", "message"),
    [("a=1,b=2,zz=4", "no feature 'zz'"), ("a=1", "needs a value of 'b'"), (2, "left out"), (9, "here to 5")],
)
def test_a_row_that_cannot_be_found_gets_the_reason(row, message):
    table = pd.DataFrame({"a": [1, None, 3, 4, 5], "b": [2, 1, 2, 1, 2], "y": [1.5, 2, 4, 3, 7]})
    with pytest.raises(tracer.TracerError, match=message):
        tracer.gbm(table, missing="drop").explain(row)


def test_the_path_of_a_row_with_a_value_says_nothing_of_gaps():
    trace = tracer.xgboost([[1], [2], [None], [8], [9]], [0, 0, 9.5, 9, 9], rounds=1, depth=1)
    assert [trace.explain(row).path[1] for row in (1, 3, 4)] == ["x1 < 5", "x1 is missing", "x1 ≥ 5"]
