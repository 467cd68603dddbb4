import numpy as np
import openpyxl
import pandas as pd
import pytest
from book import BOOK
from documents import live_display
from matrices import usually
from office import shared_office
from samples import random_table
from spreadsheets import ENGINES, POINT_ROW, edit

import tracer
from tracer.render.workbook.book import workbook
from tracer.render.workbook.layout import Layout

RUNS = [
    ("adaboost", {"convention": "standard"}),
    ("adaboost", {"convention": "sklearn", "classes": 3, "depth": 2}),
    ("gbm", {"loss": "squared", "leaves": 4, "learning_rate": 0.5}),
    ("gbm", {"loss": "poisson", "depth": 3}),
    ("gbm", {"loss": "log", "init": "tree", "learning_rate": 0.5}),
    ("gbm", {"loss": "softmax", "classes": 3}),
]


def tried(path, method, data, options, point):
    display = live_display(method, data, options)
    path.write_bytes(workbook(display))
    return Layout(display).places, edit(path, path, point=point)


def column(value_at, place):
    values = (value_at(place.sheet, place.row + 1 + at, place.column + 1) for at in range(len(place.keys)))
    return [value for value in values if value not in ("", None)]


@ENGINES
@pytest.mark.parametrize("seed", usually(range(len(RUNS)), 0, 2))
def test_the_prediction_is_the_engines(engine, seed, tmp_path):
    point = {"a": 2.25, "b": -0.3, "c": "a*"}
    method, variant = RUNS[seed]
    data = random_table(np.random.default_rng(seed), variant, words=True)
    options = {name: value for name, value in variant.items() if name != "classes"}
    trace = getattr(tracer, method)(data, **options)
    places, path = tried(tmp_path / "a.xlsx", method, data, options, point.values())
    (value_at,) = engine([path])
    answer = {key: column(value_at, place)[0] for (table, key), place in places.items() if table == "point.answer"}
    (expected,) = trace.predict(new := pd.DataFrame([point]))
    if "predicts" not in answer:
        assert answer.get("prediction", answer["score"]) == pytest.approx(expected)
        return
    assert answer["predicts"] == expected
    chances = [answer[key] for key in ("prediction", "p0", "p1", "p2") if key in answer]
    if chances:
        assert chances == pytest.approx(trace.predict_proba(new)[0][-len(chances) :].tolist())


@ENGINES
def test_each_rounds_rule_vote_and_running_sum(engine, tmp_path):
    places, path = tried(tmp_path / "a.xlsx", "adaboost", BOOK, {}, [7.7])
    _, text = tried(tmp_path / "b.xlsx", "adaboost", BOOK, {}, ["seven"])
    value_at, of_text = engine([path, text])
    assert column(value_at, places["point.way", "rule"]) == ["X > 4.5", "X ≤ 8.5", "X > 7.5"]
    assert column(value_at, places["point.way", "says"]) == [0, 1, 1]
    assert column(value_at, places["point.way", "score"]) == pytest.approx(np.log([1 / 9, 5 / 9, 20 / 9]) / 2)
    assert column(of_text, places["point.answer", "predicts"]) == []
    assert remark(of_text) == "The point's X must be a number."


# Each category's target is its own, so a prediction says which leaf a cell has led to.
SHOPS = ["1", "2.5", "007", "3.0", "True", "New  York", None, "other"]
PASTED = [(1, 0), ("1.0", 0), (2.5, 1), (7, 2), (3, 3), (True, 4), (" new york\u00a0", 5), ("NA", 6), (" other ", 7)]


def shops(names):
    return pd.DataFrame({"shop": names, "y": 2.0 ** np.arange(len(names))})


def pasted(tmp_path, data, options, cells):
    """Copies of a workbook, each with one of the cells in the point and in the first held-out row."""
    display = live_display("gbm", data, {"test": data[-1:], "rounds": 1, "leaves": len(data)} | options)
    (tmp_path / "a.xlsx").write_bytes(workbook(display))
    places, paths = Layout(display).places, [tmp_path / f"{index}.xlsx" for index in range(len(cells))]
    book = openpyxl.load_workbook(tmp_path / "a.xlsx")
    for cell, path in zip(cells, paths, strict=True):
        for place in places["point", "x0"], places["data.holdout", "x0"]:
            target = book[place.sheet].cell(place.row + 1, place.column + 1, cell)
            target.number_format = "General"  # a paste brings its own format
        book.save(path)
    return places, paths


def remark(value_at):
    return value_at("Final prediction", POINT_ROW - 1, 1)


@ENGINES
def test_a_pasted_cell_finds_its_category(engine, tmp_path):
    cells, rows = zip(*PASTED, strict=True)
    data = shops([*SHOPS, "b", "c", "d"])  # mostly words, so that the gap is read as a gap
    places, paths = pasted(tmp_path, data, {"learning_rate": 1}, cells)
    for cell, row, value_at in zip(cells, rows, engine(paths), strict=True):
        assert column(value_at, places["point.answer", "score"]) == pytest.approx([2**row]), cell
        assert column(value_at, places["final.holdout", "score"]) == pytest.approx([2**row]), cell
        assert remark(value_at).startswith("Each tree"), cell


@ENGINES
def test_a_category_s_own_name_comes_first_and_an_unknown_one_is_remarked_on(engine, tmp_path):
    data, options = shops(["007", "7", "a b", "a  b", "NA", "x"]), {"categorical": "shop", "learning_rate": 1}
    places, paths = pasted(tmp_path, data, options, [7, "a  b", 9, "#N/A"])
    seven, spaced, nine, error = engine(paths)
    assert column(seven, places["point.answer", "score"]) == pytest.approx([2])
    assert column(spaced, places["point.answer", "score"]) == pytest.approx([8])
    unseen = tracer.gbm(data, rounds=1, leaves=6, **options).predict(pd.DataFrame({"shop": [9]}))
    assert column(nine, places["point.answer", "score"]) == pytest.approx(unseen)
    assert remark(nine).startswith("No training row has this shop")
    assert column(error, places["point.answer", "score"]) == []
    assert remark(error) == "The point's shop must be one of its categories."


def test_numbers_put_among_the_training_rows_of_a_running_spreadsheet(tmp_path):
    data = pd.DataFrame({"shop": [1, 2, 3, 1, 2, 3], "y": [10, 20, 60, 10, 20, 60]})
    display = live_display("gbm", data, {"categorical": "shop", "rounds": 1, "learning_rate": 1})
    (tmp_path / "a.xlsx").write_bytes(workbook(display))
    office, places = shared_office(), Layout(display).places
    office.open(tmp_path / "a.xlsx")
    first, point, answer = places["data.train", "x0"], places["point", "x0"], places["point.answer", "score"]
    office.type("Data", first.row, first.column, [3, 30])
    for shop, expected in [(1, 10), (2, 20), (3, 50)]:
        office.type(point.sheet, point.row, point.column, [shop])
        assert office.value(answer.sheet, answer.row, answer.column) == pytest.approx(expected)
    office.type("Data", first.row, first.column, [4])
    assert "every shop must be picked from its cell's list" in office.value("Overview", 1, 0)
