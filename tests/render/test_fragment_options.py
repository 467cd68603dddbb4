import shlex
from pathlib import Path

import pytest
from book import BOOK
from reading import html_table, html_tables

import tracer
from tracer.errors import TracerError

FORMATS = pytest.mark.parametrize("name", ["a.html", "a.md", "a.tex"])
CANDIDATES = {"round": 1, "table": "candidates", "fragment": True}


def test_columns_are_chosen_by_heading(saved):
    html = saved(tracer.adaboost(), "a.html", columns="X,Weighted impurity", **CANDIDATES).read_text("utf-8")
    assert html_tables(html)[0].rows[3][:2] == ["4", "1.667"]
    assert "0.278" not in html
    with pytest.raises(TracerError, match="Weighted impurity"):
        saved(tracer.adaboost(), "a.html", columns="Weighted impurty", **CANDIDATES)


@FORMATS
def test_worked_lines_are_kept_on_request(saved, name):
    plain, worked = (saved(tracer.adaboost(), name, worked=on, **CANDIDATES).read_text("utf-8") for on in (False, True))
    assert ("0.2778" in plain, "0.2778" in worked) == (False, True)


@FORMATS
def test_the_small_print_is_dropped_on_request(saved, name):
    text = saved(tracer.adaboost(), name, no_small_print=True, **CANDIDATES).read_text("utf-8")
    assert ("1.667" in text, "convention" in text) == (True, False)


def test_needless_zeros_are_dropped(saved):
    html = saved(tracer.gbm(example="parr-howard-absolute"), "a.html", fragment=True).read_text("utf-8")
    assert ">1280<" in html
    assert "1280.0" not in html


@pytest.mark.parametrize(
    "words",
    [
        "adaboost",
        "gbm --example li-hang-8-2 --rounds 2 --fractions",
        "adaboost 'my data.csv' --target Y --learning-rate 1/2 --digits 4",
    ],
)
def test_made_with_repeats_the_output(cli, words):
    BOOK[["Y", "X"]].to_csv("my data.csv", index=False)
    cli(*shlex.split(words), "-o", "first.html")
    first = Path("first.html").read_text("utf-8")
    _, *again = shlex.split(dict(html_table(first, "Settings").rows)["Made with"])
    cli(*again, "-o", "again.html")
    rows = [[table.rows for table in html_tables(html)] for html in (first, Path("again.html").read_text("utf-8"))]
    numbers = [[table for table in tables if table[-1][0] != "Made with"] for tables in rows]
    assert numbers[0] == numbers[1]


def test_a_number_may_be_a_fraction(cli):
    half, decimal = (cli("adaboost", "--learning-rate", rate, "-o", "-").stdout for rate in ("1/2", "0.5"))
    assert half == decimal
    assert "'1/0' is not a number" in cli("adaboost", "--learning-rate", "1/0", code=2).stderr


def test_a_pdf_says_how_to_get_the_whole_lesson(cli):
    assert "whole lesson as a PDF" in cli("adaboost", "--figure", "curves", "-o", "a.pdf").stderr
