"""What the documents show of one row."""

import zipfile

import numpy as np
import pandas as pd
import pytest
from documents import check_formulas_against_the_engine
from lectures import Shown
from models import fitted
from samples import close, small_table, tie_free_table

import tracer
from tracer.document.model import Cell


def column(shown, table, key):
    keys = shown.display.document.tables[table].keys
    return [shown.display.evaluator.cell(Cell(table, key, own)) for own in keys]


def screens_of(shown):
    return [name for name in shown.screens if name.startswith("explain")]


def test_the_four_rows_by_hand():
    trace = tracer.gbm([[0, 0], [0, 1], [1, 0], [1, 1]], [0, 0, 1, 2], rounds=1, depth=2, init="zero")
    close(trace.explain(1, by="feature").contribution, [0.75, -0.625, -0.125])
    shown = Shown(trace, explain=1)
    assert column(shown, "shap1.subsets", "known") == ["no feature", "x1", "x2", "x1, x2"]
    assert column(shown, "shap1.subsets", "expected") == [0.75, 0, 0.5, 0]
    assert column(shown, "shap1.differences", "difference") == [-0.75, -0.5, -0.25, 0]
    assert column(shown, "shap1.differences", "weighted") == [-0.375, -0.25, -0.125, 0]
    conclusion = shown.text(shown.screens["explain/tree-1/differences"].conclusion.prose)
    assert conclusion.endswith("x1 gets −0.625, x2 gets −0.125.")
    assert "0.75" not in shown.asked("explain/tree-1/subsets")


@pytest.mark.parametrize("classes", [0, 2, 3])
@pytest.mark.parametrize("method", ["adaboost", "gbm", "xgboost"])
def test_the_trees_by_hand_add_up_to_the_shap_values(method, classes):
    x, y, weight = tie_free_table(1, 60, classes or 2 * (method == "adaboost"))
    trace = getattr(tracer, method)(x.iloc[:, :3], [f"c{own}" for own in y] if classes else y, weights=weight, depth=3)
    shown = Shown(trace, explain=7)
    totals = dict.fromkeys(x.columns[:3], 0)
    for table in ("shap1.totals", "shap2.totals", "shap3.totals"):
        for feature, value in zip(column(shown, table, "feature"), column(shown, table, "value"), strict=True):
            totals[feature] += value
    found = trace.explain(7, by="feature")
    if classes > 2:
        found = found[found["class"] == trace.predict(x.iloc[[6], :3])[0]]
    close(list(totals.values()), found.contribution[1:])


@pytest.mark.parametrize(
    ("method", "classes", "options"),
    [
        ("adaboost", 2, {"convention": "standard"}),
        ("adaboost", 2, {"convention": "sklearn"}),
        ("adaboost", 3, {}),
        ("gbm", 2, {"loss": "exponential"}),
        ("gbm", 2, {"carry_digits": 1}),
        ("gbm", 0, {"loss": "poisson"}),
        ("xgboost", 3, {"loss": "softmax"}),
    ],
)
def test_the_step_from_the_score_to_the_prediction(method, classes, options):
    x, y, _ = tie_free_table(0, 12, classes)
    trace = getattr(tracer, method)(x, y if classes else np.abs(y), rounds=2, **options)
    shown = Shown(trace, explain=2)
    assert screens_of(shown)[:3] == ["explain", "explain/link", "explain/trees"]
    wanted = trace.predict_proba(x)[1, 1 if classes == 2 else 0 :] if classes else trace.predict(x)[1:2]
    close(column(shown, "link", "result"), wanted)
    assert check_formulas_against_the_engine(shown.display)


def test_a_score_that_is_the_prediction_has_no_such_step():
    assert screens_of(Shown(tracer.gbm(), explain=1))[:2] == ["explain", "explain/trees"]


def test_a_hundred_trees_open_with_the_row_and_its_label():
    model, x, y, _ = fitted("gradient", 2, n_estimators=100)
    trace = tracer.from_model(model, x, y)
    shown = Shown(trace, explain=3, round=1)
    assert shown.heading("explain").endswith(f"row 3, whose true y is {y[2]}")
    assert shown.plot("explain").y_names[1:-1]

    trees, by_tree = shown.screens["explain/trees"].body.table, trace.explain(3)
    assert "Contribution" in [own.heading for own in trees.shown]
    largest = by_tree.contribution[1:].abs().nlargest(len(trees.rows)).index
    assert sorted(trees.rows) == sorted(largest)


def test_a_wrong_prediction_is_called_wrong_and_a_new_row_neither():
    trace = tracer.adaboost(rounds=1)

    def verdict(row):
        shown = Shown(trace, explain=row)
        return shown.text(shown.screens["explain"].conclusion.prose)

    assert verdict(8).endswith("That is wrong.")
    assert "That is" not in verdict("X=8")


def test_the_waterfall_by_feature_leads_from_the_base_value_to_the_score():
    x = pd.DataFrame(np.random.default_rng(0).normal(size=(80, 12))).add_prefix("f")
    trace = tracer.gbm(x, x.sum(axis=1), rounds=8)
    found, axes = trace.explain(5, by="feature"), trace.plot("shap", row=5).axes[0]
    leading = found[1:].sort_values("contribution", key=abs, ascending=False)
    bars = sorted(axes.patches, key=lambda bar: -bar.get_y())
    close([bar.get_width() for bar in bars], [*leading.contribution[:7], leading.contribution[7:].sum()])
    close([bars[0].get_x(), bars[-1].get_x() + bars[-1].get_width()], [found.contribution[0], trace.predict(x)[4]])
    names = [label.get_text() for label in axes.get_yticklabels()]
    assert names[1] == "5 other features"
    assert names[-2] == f"{leading.feature.iloc[0]} = {leading.value.iloc[0]:.6g}"
    assert len(axes.texts) == len(bars)


def test_round_picks_the_trees_that_are_worked_by_hand():
    trace = tracer.gbm(small_table(0), rounds=5)
    assert {name.split("/")[1] for name in screens_of(Shown(trace, explain=1))[2:]} == {"tree-1"}
    assert {name.split("/")[1] for name in screens_of(Shown(trace, explain=1, round="2,5"))[2:]} == {"tree-2", "tree-5"}


def test_a_fitted_model_is_not_replayed_for_its_questions():
    model, x, y, _ = fitted("xgboost", 2)
    trace = tracer.from_model(model, x, y)
    trace.explain(1), trace.explain(1, by="feature"), trace.importance(), trace.dependence(x.columns[0])
    assert "_result" not in vars(trace)


def test_the_values_by_feature_as_csv(cli):
    for _ in range(2):
        assert "Kept" not in cli("xgboost", "--explain=2", "--table=shap", "-o", "a.csv").stderr
    close(pd.read_csv("a.csv").contribution, tracer.xgboost().explain(2, by="feature").contribution)


@pytest.mark.parametrize("name", ["a.xlsx", "a.docx", "a.pptx", "a.tex", "a.svg"])
def test_a_row_of_numbers_and_words_reaches_every_format(name, saved):
    trace = tracer.gbm(example="statquest-classification", rounds=1)
    path = saved(trace, name, explain=1, dependence="color", round=1)
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            text = "".join(archive.read(part).decode() for part in archive.namelist() if part.endswith(".xml"))
    else:
        text = path.read_text("utf-8")
    assert "What each feature does for row 1" in text
    assert "on color" in text


def test_a_long_adaboost_run_whose_last_round_is_not_shown():
    x, y, _ = tie_free_table(0, 400, 2)
    trace = tracer.adaboost(x, y, convention="sklearn", rounds=12)
    shown = Shown(trace, explain=1, round=2)
    assert f"{trace.predict_proba(x)[0, 1]:.3f}" in shown.asked("explain/link")
