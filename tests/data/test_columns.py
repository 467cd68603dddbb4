"""What is guessed about columns, and what the user is told."""

import re
import shlex
from pathlib import Path

import openpyxl
import pandas as pd
import pytest
from programs import converted_to

import tracer


def run(cli, text, *words, method="adaboost", code=0):
    Path("a.csv").write_text(text)
    return cli(method, "a.csv", *words, "--table", "candidates", "-o", "out.csv", code=code)


def test_a_guessed_target_is_named_with_the_likelier_ones(cli):
    text = "survived,age,port\n0,20,S\n1,30,C\n1,40,Q\n0,50,S\n"
    result = run(cli, text)
    assert "Predicting 'port'" in result.stdout
    assert re.search("Guessed .*'port'.*--target .*'survived'", result.stderr)
    assert run(cli, text, "--target", "survived").stderr == ""


def test_a_number_that_may_be_classes(cli):
    assert "--loss softmax" in run(cli, "x,species\n1,0\n2,0\n3,1\n4,1\n5,2\n6,2\n", method="gbm").stderr
    assert run(cli, "x,y\n1,0\n2,4\n3,1\n4,7\n5,2\n6,2\n", method="gbm").stderr == ""


def test_gaps_among_words(cli):
    text = "soil,y\nsand,0\nNA,1\n?,1\n,1\nloam,0\nNone,0\nsand,0\n"

    def categories():
        return set(pd.read_csv("out.csv", keep_default_na=False).category)

    assert re.search("Filled 3 gaps .*'NA'.*'\\?'", run(cli, text).stderr)
    assert categories() == {"sand", "loam", "None", "(missing)"}
    assert tracer.adaboost("a.csv").predict(pd.DataFrame({"soil": ["NA", "peat"]})).tolist() == [1, 0]
    run(cli, text, "--categorical", "soil")
    assert categories() == {"sand", "loam", "None", "(missing)", "NA", "?"}
    assert "line 3" in run(cli, text, "--missing", "error", code=2).stderr


def test_a_row_with_two_gaps_is_left_out_once(cli):
    notes = run(cli, "a,b,y\n,,0\n1,,1\n2,3,0\n3,4,1\n", "--missing", "drop").stderr
    assert re.findall(r"Left out (\d) row", notes) == ["1", "1"]


def test_one_message_settles_every_column(cli):
    text = "kids,car doors,day,y\n0,2,2024-01-01,a\n1,4,2024-01-02,b\n2,5more,2024-01-03,a\n3+,2,2024-01-04,b\n"
    message = run(cli, text, code=2).stderr
    assert all(cell in message for cell in ("'3+'", "'5more'", "'2024-01-01'"))
    run(cli, text, *shlex.split(message.partition("add: ")[2]))
    assert set(pd.read_csv("out.csv").feature) == {"kids", "car doors"}


@pytest.mark.parametrize(
    ("text", "words", "advice"),
    [
        ("a,b,y\n7,-0.11,no\n3,0.5,yes\n", ["--pool"], ""),  # no option makes these votes
        ("a,b,h,y\n7,-0.11,1,no\n3,0.5,-1,yes\n", ["--pool"], "--drop a --drop b"),
        ('a,b,y\n"1,200","2,500",no\n900,800,yes\n', [], "--decimal point (or comma)"),
        ('a,b,y\n"1,200","2,500.5",no\n900,800,yes\n', [], "--decimal point"),
        ('a,b,y\n"1.200,5","2,500.5",no\n900,800,yes\n', [], "--categorical a --decimal point"),
        ('a,b,c,y\n"1.200,5","2.500,5",0.5,no\n900,800,1.5,yes\n', [], "--categorical a --categorical b"),
        ("a,b,c,y\n2024-01-01,2024-01-02,1,no\n2024-01-03,2024-01-04,2,yes\n", ["--features", "a,b,c"], ""),
    ],
)
def test_options_are_advised_only_if_they_work(text, words, advice, cli):
    message = run(cli, text, *words, code=2).stderr
    assert "2 columns have problems" in message
    assert message.partition("To settle them all, add: ")[2].strip() == advice
    if advice:
        run(cli, text, *words, *shlex.split(advice.removesuffix("(or comma)")))


def test_only_a_column_that_is_named_like_an_identifier_and_counts_is_left_out():
    def features(name, values, **options):
        data = pd.DataFrame({name: values, "z": [1, 2, 1, 2], "y": [0, 0, 1, 1]})
        return set(tracer.adaboost(data, **options).candidates().feature)

    assert features("PassengerId", [2, 1, 3, 4]) == {"z"}
    assert features("PassengerId", [1, 2, 3, 4], features="PassengerId") == {"PassengerId"}
    assert features("acid", [1, 2, 3, 4]) == {"acid", "z"}
    assert features("store id", [1, 1, 3, 4]) == {"store id", "z"}


def test_true_and_false_after_libreoffice_saves_our_workbook(tmp_path):
    """A label that is typed again becomes a truth value, while the others are still text."""
    trace = tracer.adaboost(pd.DataFrame({"x": [1, 2, 3, 4, 5], "y": [False, True, False, True, True]}), positive=False)
    trace.save(tmp_path / "a.xlsx")
    book = openpyxl.load_workbook(tmp_path / "a.xlsx")
    _, cells = next(book.defined_names["tracer_data"].destinations)
    label = book["Data"][cells][2][-1]
    label.value, label.number_format = False, '"TRUE";"TRUE";"FALSE"'  # as LibreOffice formats a truth value
    book.save(tmp_path / "a.xlsx")
    again = tracer.adaboost(converted_to(tmp_path / "a.xlsx", "xlsx"))
    assert again.rows().score.tolist() == trace.rows().score.tolist()


def test_codes_that_are_mostly_numbers_may_be_categories_or_be_dropped(cli):
    text = "ticket,age,y\n1138,20,0\n3734,30,1\nPC 175,40,1\n3308,50,0\n"
    ways_out = re.findall(r"(--\w+) 'ticket'", run(cli, text, code=2).stderr)
    assert ways_out == ["--categorical", "--drop"]
    for option in ways_out:
        run(cli, text, option, "ticket")
        assert ("ticket" in set(pd.read_csv("out.csv").feature)) == (option == "--categorical")


def test_a_feature_that_only_counts_the_rows_gets_a_note(cli):
    def notes(values, **options):
        return tracer.adaboost(pd.DataFrame({"Order": values, "z": [1, 2, 1, 2], "y": [0, 0, 1, 1]}), **options).notes

    assert "'Order' only counts the rows" in run(cli, "Order,z,y\n1,5,a\n2,3,a\n3,5,b\n4,3,b\n").stderr
    assert "Order" in set(pd.read_csv("out.csv").feature)
    assert "drop='Order'" in notes([0.0, 1.0, 2.0, 3.0])[0]
    assert notes([1, 2, 3, 5]) == notes([2, 1, 4, 3]) == notes([1, 2, 3, 4], features="Order,z") == []
    assert run(cli, "x,y\n1,a\n2,a\n3,b\n4,b\n").stderr == ""
