"""A file as people really save it gives the clean file's result, or a message that names the cause."""

import csv
import datetime
import gzip
import io
import unicodedata

import openpyxl
import pandas as pd
import pytest

import tracer

CLEAN = """größe,café,名前,sick
1.5,crème,あ,yes
2.25,noir,い,no
3,crème,い,no
4.5,thé,あ,yes
5,noir,あ,no
6.5,thé,い,yes
"""
ROWS = list(csv.reader(io.StringIO(CLEAN)))
SAVED = {
    "semicolons and decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "quoted decimal commas": "\n".join(",".join(f'"{cell.replace(".", ",")}"' for cell in row) for row in ROWS),
    "tabs": CLEAN.replace(",", "\t"),
    "byte-order mark": "\ufeff" + CLEAN,
    "Windows line ends": CLEAN.replace("\n", "\r\n"),
    "old Mac line ends": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.strip(),
    "quotes": "\n".join(",".join(f'"{cell}"' for cell in row) for row in ROWS),
    "spaces": CLEAN.replace(",", " , ").replace("\n", "\u00a0\n "),
    "empty rows": "\n" + CLEAN.replace("\n3", "\n\n,,,\n3") + "\n,,,\n",
    "trailing separators": CLEAN.replace("\n", ",,\n"),
    "a title": "Patients, 2024\n\n" + CLEAN,
    "a padded title": "Patients,,,\n,,,\n" + CLEAN,
    "a sep line": "sep=;\n" + CLEAN.replace(",", ";"),
    "decomposed accents": CLEAN.replace("é", "e\u0301", 2).replace("è", "e\u0300", 1),
    "an index column": "\n".join(",".join([str(index or ""), *row]) for index, row in enumerate(ROWS)),
    "an empty column": "\n".join(",".join([*row, "" if index else "remarks"]) for index, row in enumerate(ROWS)),
    "an unnamed column of names": "\n".join(",".join([f"p{i}" * bool(i), *row]) for i, row in enumerate(ROWS)),
    "a column of names": "\n".join(",".join([f"patient {index}", *row]) for index, row in enumerate(ROWS)),
    "a row without a target": CLEAN + "9,thé,あ,\n",
}
AMBIGUOUS = {
    "x,y\n1,a\n2,b\nthree,a\n4,b\n": "line 4, column 'x': 'three' is not a number",
    "x,y\n1,a\n#DIV/0!,b\n3,a\n": "line 3.*spreadsheet error",
    "x,z,y\ncm,kg,label\n1,2,a\n2,3,b\n3,3,a\n": "line 2.*units",
    "x,y\n1,Yes\n2,no\n3,yes\n": "line 4.*'yes' differs from 'Yes'",
    "c,y\nRed,1\nred,0\nblue,1\nblue,0\n": "line 3.*letter case",
    "x,x,y\n1,2,a\n2,1,b\n": "2 columns named 'x'",
    "1,2,0\n2,3,1\n3,4,0\n": "no header",
    "1,a\n2,b\n3,a\n": "no header",
    "x,z,y\n1,2,a\n2,b\n3,4,a\n": "line 3: 2 values",
    "x,y\n1,a\n2,b,extra\n": "line 3: 3 values",
    "x,y\n1,a\ninf,b\n": "line 3.*infinite",
    "day,y\n2024-01-02,a\n2024-01-03,b\n2024-01-03,b\n": "line 2.*date",
    'x,y\n"1,200",a\n"13,500",b\n900,a\n': "line 2.*thousands",
    "x;y\n1.200;a\n13.500;b\n900;a\n": "line 2.*thousands",
    "x;z;y\n1.200;0,5;a\n13.500;1,5;b\n": "line 2.*thousands",
    'x,y\n"1,200.5",a\n2,b\n': "line 2.*thousands",
    "x,y\n5%,a\n7%,b\n7%,a\n": "line 2.*unit",
    'x,y\n1,a\n2,"b\n3,a\n': "line 3.*quote",
    "x,y\n1,4\n2,5\nTotal,9\n": "line 4.*totals",
    'x,y\n1,"£1,000"\n2,£900\n3,£800\n': "line 2.*unit",
    "5.1,NA,1\n4.9,3,0\n4.7,3.2,1\n": "no header",
    "Ann,23,170,1\nBo,31,182,0\nCy,45,165,0\n": "no header",
    "Patients,2024 survey\nx,y\n1,a\n2,b\n3,a\n": "line 2.*title",
    "x,y\n5%,a\n10%,b\nunknown,a\n5%,b\n": "line 2.*unit",
    "x,y\n$100,a\n-,b\n$20,a\n-,b\n": "line 2.*unit",
    "x,y\n1.5,a\n-,b\n-,a\n2.5,b\n-,a\n-,b\n": "line 3.*'-' is not a number",
    "x,y\n2020-01,a\n2020-02,b\n2020-02,b\n": "line 2.*date",
    "x,y\nJan-20,a\nSeptember 2020,b\nJan-20,b\n": "line 2.*date",
    "x,y\n1,yes\n2,no\n3,#N/A\n4,no\n": "line 4.*spreadsheet error",
    "": "is empty",
    "x,y\n": "no rows",
    "y\n1\n0\n": "no feature",
    "x,y\n1,0.5\n2,1.7\n3,2.2\n4,0.1\n": "continuous.*tracer gbm",
}


def traced(source, **options):
    return tracer.adaboost(source, **options).candidates()


def written(path, text, encoding="utf-8"):
    path.write_bytes(text.encode(encoding))
    return path


@pytest.fixture(scope="module")
def expected():
    found = traced(pd.read_csv(io.StringIO(CLEAN)))
    assert set(found.feature) == {"größe", "café", "名前"}
    return found


@pytest.mark.parametrize("way", SAVED)
def test_the_same_table_saved_another_way(way, expected, tmp_path):
    pd.testing.assert_frame_equal(traced(written(tmp_path / "DATA.CSV", SAVED[way])), expected)


@pytest.mark.parametrize("text", AMBIGUOUS)
def test_an_ambiguous_file_names_the_cause(text, tmp_path):
    with pytest.raises(tracer.TracerError, match=f"(?s)(bad.csv.*|^The target .*){AMBIGUOUS[text]}"):
        tracer.adaboost(written(tmp_path / "bad.csv", text))


def test_gzip_standard_input_and_names_in_any_case(cli, expected, tmp_path):
    (tmp_path / "data.csv.gz").write_bytes(gzip.compress(CLEAN.encode()))
    names = ["GRÖSSE", unicodedata.normalize("NFD", " Café"), "名前"]
    pd.testing.assert_frame_equal(traced("data.csv.gz", target="SICK", features=names), expected)
    cli("adaboost", "-", "--table", "candidates", "-o", "out.csv", stdin=CLEAN.encode())
    assert list(map(float, pd.read_csv("out.csv", dtype=str).score)) == expected.score.tolist()


def test_another_encoding_must_be_named(expected, tmp_path):
    path = written(tmp_path / "data.txt", CLEAN.replace(",", "\t"), "utf-16")
    with pytest.raises(tracer.TracerError, match="--encoding"):
        tracer.adaboost(path)
    pd.testing.assert_frame_equal(traced(path, encoding="utf-16"), expected)


@pytest.mark.parametrize("text", ["x,y\n1.200,a\n13.500,b\n", "x;z;y\n1.200;0,5;a\n13.5;0,5;b\n"])
def test_points_are_decimal_marks_where_they_cannot_mark_thousands(text, tmp_path):
    (tmp_path / "a.csv").write_text(text, "utf-8")
    assert tracer.adaboost(tmp_path / "a.csv").splits().threshold.tolist() == [7.35]


def test_the_decimal_option_settles_thousands(tmp_path):
    path = written(tmp_path / "data.csv", 'x,y\n"1,200",a\n"13,500",b\n900,a\n')
    assert tracer.adaboost(path, decimal="point").splits().threshold.tolist() == [7350]


def workbook_with(path, changes=None):
    book = openpyxl.Workbook()
    book.active["A1"] = "A cover sheet"
    sheet = book.create_sheet("Patients")
    sheet["B2"] = "A title"
    for down, row in enumerate(ROWS):
        for across, cell in enumerate(row):
            sheet.cell(4 + down, 3 + across, float(cell) if down and not across else cell)
    for address, value in (changes or {}).items():
        sheet[address] = value
    book.save(path)
    return path


@pytest.mark.parametrize("sheet", [None, "patients", 2])
def test_a_table_anywhere_in_a_workbook(sheet, expected, tmp_path):
    pd.testing.assert_frame_equal(traced(workbook_with(tmp_path / "data.xlsx"), sheet=sheet), expected)


@pytest.mark.parametrize(
    ("value", "message"),
    [("=1+1", "no stored value"), ("#REF!", "spreadsheet error"), (datetime.date(2024, 1, 2), "is not a number")],
)
def test_a_bad_cell_in_a_workbook_is_named(value, message, tmp_path):
    with pytest.raises(tracer.TracerError, match=f"cell C6.*{message}"):
        tracer.adaboost(workbook_with(tmp_path / "data.xlsx", {"C6": value}))


def test_gaps_are_filled_from_training_and_reported(cli, tmp_path):
    written(tmp_path / "gaps.csv", "x,c,y\n1,p,a\n,q,b\n3,,a\n10,q,b\nNA,p,a\n7,p,\n")
    trace = tracer.adaboost("gaps.csv", rounds=1)
    assert trace.notes == [
        "Left out 1 row of gaps.csv with no 'y'.",
        "Filled 2 gaps in 'x' of gaps.csv with the training median, 3.",
        "Filled 1 gap in 'c' of gaps.csv with the category (missing).",
    ]
    assert "(missing)" in trace.candidates().category.tolist()
    result = cli("adaboost", "gaps.csv", "-o", "-")
    assert all(note in result.stderr and note in " ".join(result.stdout.split()) for note in trace.notes)
    assert tracer.adaboost("gaps.csv", missing="drop").rows(round=1).row.tolist() == [1, 4]
    assert "line 7" in cli("adaboost", "gaps.csv", "--missing", "error", code=2).stderr


def test_categories_split_in_the_users_words_and_an_unseen_one_takes_the_rest():
    data = pd.DataFrame(
        {"colour": ["Blue", "Red", "Green", "Blue"], "big": [True, True, False, False], "y": list("abba")}
    )
    trace = tracer.adaboost(data)
    assert trace.splits()[["feature", "category"]].to_numpy().tolist() == [["colour", "Blue"]]
    assert "colour = Blue" in trace._repr_html_()
    assert trace.predict(pd.DataFrame({"big": [False, True], "colour": ["Mauve", "Blue"]})).tolist() == ["b", "a"]


@pytest.mark.parametrize(
    ("text", "features"),
    [
        (",colour,age,sick\nAnn,red,NA,yes\nBo,blue,3,no\nCy,red,5,yes\n", {"colour", "age"}),
        ("land,2019,2021,rich\np,1,2,yes\nq,3,4,no\np,5,1,no\n", {"land", "2019", "2021"}),
        ("group,1,2,passed\np,1,2,yes\nq,3,4,no\np,5,1,no\n", {"group", "1", "2"}),
        ("drive,tag,y\n4wd,#fff,a\nfwd,Market-20,b\n4wd,Market-20,b\n", {"drive", "tag"}),
    ],
)
def test_unusual_headers_and_words_are_taken_as_they_are(text, features, tmp_path):
    assert set(traced(written(tmp_path / "data.csv", text)).feature) == features


@pytest.mark.parametrize(("word", "rows"), [("NA", 4), ("n/a", 4), ("NULL", 4), ("None", 5), ("Na", 5)])
def test_a_third_label_is_a_gap_only_if_it_can_be_nothing_else(word, rows, tmp_path):
    trace = tracer.adaboost(written(tmp_path / "data.csv", f"x,y\n1,K\n2,Ca\n3,{word}\n4,Ca\n5,K\n"))
    assert len(trace.rows(round=1)) == rows


@pytest.mark.parametrize(("trained", "new"), [("1", "1.0"), ("1.0", "1")])
def test_codes_match_with_or_without_a_decimal_point(trained, new, tmp_path):
    data = written(tmp_path / "data.csv", f"code,y\n{trained},a\n2,b\n3,b\n")
    found = tracer.adaboost(data, categorical="code").predict(written(tmp_path / "new.csv", f"code\n{new}\n9\n"))
    assert found.tolist() == ["a", "b"]


@pytest.mark.parametrize("kind", ["boolean", object])
def test_true_and_false_with_gaps_come_back_as_they_were(kind):
    flags = pd.Series([True, True, False, None, False], dtype=kind)
    data = pd.DataFrame({"flag": flags, "y": flags})
    assert tracer.adaboost(data).predict(data[1:3]).tolist() == [True, False]
