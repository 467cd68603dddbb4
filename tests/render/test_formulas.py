"""A student who selects a cell should find the textbook's rule."""

import re
from statistics import mean, median

import openpyxl
import pytest

import tracer

RUNS = {"adaboost": {"convention": "standard"}, "gbm": {"example": "statquest-regression"}}
EXCEL_2010 = """ABS AND COUNT COUNTA EXP FIXED FREQUENCY IF IFERROR INDEX INT ISLOGICAL ISNUMBER ISTEXT LARGE LEN LN
LOG LOG10 MATCH MAX MEDIAN MIN OR PERCENTILE ROUND ROW ROWS SIGN SMALL SQRT SUBSTITUTE SUM SUMPRODUCT TRIM"""


def saved(folder, method, **options):
    getattr(tracer, method)(**options).save(folder / "a.xlsx")
    return openpyxl.load_workbook(folder / "a.xlsx")


def formulas(book, sheets=""):
    cells = (cell for sheet in book if sheet.title.startswith(sheets) for row in sheet.iter_rows() for cell in row)
    return [cell.value for cell in cells if cell.data_type == "f"]


@pytest.mark.parametrize("method", RUNS)
def test_a_rounds_formulas_are_short_and_free_of_bookkeeping(method, tmp_path):
    found = formulas(saved(tmp_path, method, **RUNS[method]), "Round")
    assert median(map(len, found)) <= 40
    assert mean("Workings" in formula for formula in found) <= 0.25
    assert [formula for formula in found if re.search(r"\dE-\d", formula)] == []


def test_the_textbooks_symbols_are_names(tmp_path):
    book = saved(tmp_path, "adaboost", **RUNS["adaboost"])
    assert any(re.search(r"\$E\$\d+\*EXP\(-alpha_2\*\$G\$\d+\*\$D\$\d+\)", own) for own in formulas(book, "Round 2"))
    assert any("rate*(0.5*LOG((1-error_2)/error_2,log_base))" in own for own in formulas(book, "Round 2"))
    values = openpyxl.load_workbook(tmp_path / "a.xlsx", data_only=True)

    def named(name):
        sheet, cells = next(values.defined_names[name].destinations)
        return values[sheet][cells]

    assert (named("rate").value, named("error_2").value) == (1, pytest.approx(1 / 6))
    assert named("alpha_2").value == pytest.approx(0.8047189562)
    assert [cell.value for (cell,) in named("w_2")[6:8]] == pytest.approx([1 / 18, 1 / 2])


@pytest.mark.parametrize("loss", ["quantile", "huber", "absolute", "poisson"])
def test_only_functions_that_excel_2010_has(loss, tmp_path):
    text = re.sub(r'"[^"]*"', "", " ".join(formulas(saved(tmp_path, "gbm", example="parr-howard-absolute", loss=loss))))
    assert set(re.findall(r"([A-Z][A-Z\d.]*)\(", text)) <= set(EXCEL_2010.split())
