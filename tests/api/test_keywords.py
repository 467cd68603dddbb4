"""A reader who is in Python is told of keywords and calls, and never of flags."""

import re

import numpy as np
import pandas as pd
import pytest
from notebooks import lesson_of, text_of

import tracer
from tracer.api.keywords import Keywords


@pytest.mark.parametrize(
    ("flags", "keywords"),
    [
        ("Try --depth 2.", "Try depth=2."),
        ("Try a greater --depth.", "Try a greater depth=N."),
        ("--target picks another.", "target=… picks another."),
        ("--pick furthest would use it.", "pick='furthest' would use it."),
        ("Use --loss huber, or --loss linear.", "Use loss='huber', or loss='linear'."),
        ("add --decimal point.", "add decimal='point'."),
        ("--learning-rate 0.5 is safer.", "learning_rate=0.5 is safer."),
        ("Add --no-header, which names them.", "Add no_header=True, which names them."),
        ("""--drop "it's --id" leaves it out.""", """drop="it's --id" leaves it out."""),
        ("--rounds 5 or --round N", "rounds=5 or trace.save('lesson.html', round=N)"),
        ("--round 2 --table rows -o rows.csv writes.", "trace.save('rows.csv', round=2, table='rows') writes."),
        ("The model's '--depth 2' and a--depth and --deep.", "The model's '--depth 2' and a--depth and --deep."),
    ],
)
def test_flags_become_keywords(flags, keywords):
    assert Keywords([]).in_text(flags) == keywords


def many_rows(classes):
    random = np.random.default_rng(0)
    columns = {"Order": np.arange(120), "a": random.normal(size=120).round(2), "b": random.integers(0, 9, 120)}
    return pd.DataFrame(columns | {"kind": random.choice(list("uvwxyz"[:classes]), 120)})


RUNS = {
    "classes": lambda: tracer.gbm(many_rows(6), rounds=6, depth=2),
    "draws": lambda: tracer.adaboost(many_rows(2), rounds=2, resample=True, holdout=0.2),
    "chance": lambda: tracer.adaboost([[0, 0], [0, 1], [1, 0], [1, 1]], list("abba"), convention="standard"),
    "cover": lambda: tracer.xgboost(example="statquest-xgboost-classification", min_child_weight=1),
}


@pytest.mark.parametrize("name", RUNS)
def test_a_notebook_names_no_flag(name):
    trace = RUNS[name]()
    text = " ".join([text_of(lesson_of(trace)), text_of(trace._repr_html_()), *trace.notes])
    assert re.findall(r".{20}(?:--[a-z]| -o ).{20}", text) == []
    assert re.search(r"[a-z]=", text)


def test_every_call_that_it_advises_works(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    text = text_of(lesson_of(RUNS["classes"]()))
    calls = set(re.findall(r"trace\.save\([^)]*\)", text))
    assert len(calls) >= 6
    for call in calls:
        eval(call, {"trace": tracer.gbm(example="li-hang-8-2", rounds=6), "N": 1})


@pytest.mark.parametrize(
    "options",
    [
        {"rounds": 2, "learning_rate": 0.5, "drop": ["Order", "b"], "init": 0.25},
        {"rounds": 1, "features": ["a"], "test": many_rows(2)[:30], "ties": "last"},
    ],
)
def test_the_small_prints_call_repeats_the_run(options):
    data = many_rows(2)
    trace = tracer.gbm(data, **options)
    call = re.search(r"Made with\. (tracer\.gbm\(.*\))", text_of(lesson_of(trace)))[1]
    again = eval(call, {"tracer": tracer, "data": data, "test": options.get("test")})
    pd.testing.assert_frame_equal(again.summary(), trace.summary())


def test_users_text_that_looks_like_a_flag_stays_as_it_is():
    data = pd.DataFrame({"--depth 2": ["--seed", "--id"] * 3, "--target": [0, 1] * 3})
    text = text_of(lesson_of(tracer.adaboost(data)))
    assert "predict --target from --depth 2" in text
    assert not re.search("depth=|seed=|id=", text)
