"""A workbook that we wrote is valid input, in this release and every later one."""

import openpyxl
import pandas as pd
import pytest
from book import BOOK
from openpyxl.utils import range_boundaries
from programs import ROOT
from spreadsheets import edit

import tracer

STORED = pd.DataFrame(
    {
        "name": [f"plot {number}" for number in range(1, 9)],
        "size": [1.5, 2, 3, 4, 5.25, 6, 7, 8],
        "code": ["007", "12", "007", "=1+1", "12", "007", "=1+1", "12"],
        "weight": [1, 2, 1, 0.5, 1, 3, 1, 1],
        "sold": ["no", "yes", "no", "no", "yes", "yes", "no", "yes"],
    }
)
ROLES = {"id": "name", "weights": "weight", "categorical": "code", "positive": "no"}


def assert_same_run(found, expected):
    pd.testing.assert_frame_equal(found.rows(), expected.rows())
    pd.testing.assert_frame_equal(found.candidates(), expected.candidates())


def test_format_1_opens_whole():
    """Never rewrite this file: it stands for what users saved. It holds STORED, with ROLES and holdout=0.25."""
    assert_same_run(tracer.adaboost(ROOT / "tests/stored/format-1.xlsx"), tracer.adaboost(STORED, **ROLES))


def test_format_2_opens_whole():
    """Never rewrite this file. It holds STORED with ROLES, edited in LibreOffice: empty lines, then one more row."""
    added = pd.DataFrame([["plot 9", 9.5, "007", 2, "yes"]], columns=STORED.columns)
    assert_same_run(
        tracer.adaboost(ROOT / "tests/stored/format-2.xlsx"), tracer.adaboost(pd.concat([STORED, added]), **ROLES)
    )


@pytest.mark.parametrize("values_only", [False, True])
@pytest.mark.parametrize("run", [tracer.adaboost, tracer.gbm])
def test_todays_workbook_opens_whole(run, values_only, tmp_path):
    trace = run(STORED, **ROLES, holdout=0.25)
    trace.save(tmp_path / "saved.xlsx", values_only=values_only)
    again = run(tmp_path / "saved.xlsx", holdout=0.25)
    assert_same_run(again, trace)
    assert "--holdout 0.25" in again.notes[0]


def test_a_students_edits_are_traced_again(tmp_path):
    tracer.adaboost(BOOK).save(tmp_path / "book.xlsx")
    edit(tmp_path / "book.xlsx", tmp_path / "edited.xlsx", BOOK.assign(Y=[1, 1, 1, 1, 0, 1, 0, 0, 0, 0]))
    assert tracer.adaboost(tmp_path / "edited.xlsx").splits().threshold.tolist() == [4.5, 6.5, 5.5]


def test_rows_typed_below_the_table_count_even_if_all_zero(tmp_path):
    tracer.adaboost(BOOK).save(tmp_path / "book.xlsx")
    book = openpyxl.load_workbook(tmp_path / "book.xlsx")
    left, _, _, last = range_boundaries(next(book.defined_names["tracer_data"].destinations)[1])
    book["Data"].cell(last + 1, left + 1, 0)
    book["Data"].cell(last + 1, left + 2, 0)
    book.save(tmp_path / "book.xlsx")
    assert_same_run(tracer.adaboost(tmp_path / "book.xlsx"), tracer.adaboost(pd.concat([BOOK, BOOK[:1] * 0])))


@pytest.mark.parametrize("view", [{"max_rows": 4}, {"round": 1}, {"table": "summary"}], ids=str)
def test_a_workbook_without_all_its_data_is_refused(view, tmp_path):
    tracer.adaboost(BOOK).save(tmp_path / "part.xlsx", **view)
    with pytest.raises(tracer.TracerError, match="original file"):
        tracer.adaboost(tmp_path / "part.xlsx")
