"""The lecture's story: its screens, what they say, and what they keep back while results are hidden."""

import math

import numpy as np
import pandas as pd
import pytest
from lectures import Shown
from samples import small_table
from sklearn.ensemble import GradientBoostingRegressor
from sklearn.metrics import log_loss, mean_pinball_loss, mean_poisson_deviance, mean_squared_error

import tracer
from tracer.document.arithmetic import Arithmetic
from tracer.document.figures import Cut, Line, Points
from tracer.document.model import Cell

A_ROUND = ("candidates", "learner", "weights", "vote")


@pytest.fixture(scope="module")
def book():
    return Shown(tracer.adaboost())


def test_the_textbooks_story(book):
    rounds = [f"round-{number}/{name}" for number in (1, 2, 3) for name in A_ROUND]
    assert list(book.screens) == [
        "problem",
        "algorithm",
        *rounds,
        "together",
        "final",
        "curves",
        "losses",
        "small-print",
    ]
    assert [book.heading(f"round-1/{name}") for name in A_ROUND] == [
        "X ≤ 4 has the least weighted Gini impurity, 1.667",
        "X ≤ 4 misses 1 of the 10 rows, and earns α₁ = 0.477",
        "The weight of the missed row rises from 0.1 to 0.224",
        "After 1 round, the vote misses 1 of the 10 rows",
    ]
    assert [book.screens[f"round-2/{name}"].line for name in A_ROUND] == [2, 3, 4, 5]
    assert all(screen.notes for screen in book.screens.values())


@pytest.mark.parametrize("name", ["round-1/candidates", "round-1/weights", "round-2/candidates", "round-2/weights"])
def test_the_books_tables_keep_their_columns_and_rows(book, name):
    table = book.screens[name].body.table
    assert [own.heading for own in table.shown if own.heading] == [
        own.heading for own in table.whole.columns if own.heading
    ]
    assert len(table.rows) == 10


@pytest.mark.parametrize(
    ("options", "formula"),
    [
        ({}, "αₜ = ½ log₁₀((1 − εₜ) / εₜ)"),
        ({"convention": "standard"}, "H(x) = sign(Σₜ (αₜ · ŷₜ))"),
        ({"convention": "sklearn"}, "αₜ = ln((1 − εₜ) / εₜ)"),
    ],
)
def test_the_algorithm_is_this_runs(options, formula):
    shown = Shown(tracer.adaboost(**options))
    assert formula in [shown.text(own) for line in shown.screens["algorithm"].listing.lines for own in line.formulas]


def test_only_a_search_of_every_cut_claims_that_no_stump_will_do():
    assert Shown(tracer.adaboost()).heading("problem") == "No single stump gets every row right"
    assert "No single" not in Shown(tracer.adaboost(pd.DataFrame({"x": range(4), "y": list("aabb")}))).heading(
        "problem"
    )
    assert "No single" not in Shown(tracer.adaboost(convention="standard", resample=True)).heading("problem")


def test_a_question_keeps_its_givens_and_hides_its_answer(book):
    assert "= 0.224" in book.asked("round-2/learner")
    assert "0.27" not in book.asked("round-2/learner")
    assert book.headings_of("round-2/candidates", results=False) == ["X", "Y", "Weight", "Rule"]
    assert book.headings_of("round-2/weights", results=True)[:2] == ["Updated weight", "Normalized weight"]
    assert "0.331" not in book.asked("round-2/weights")
    stump = Shown(tracer.gbm(example="li-hang-8-2"))
    assert stump.headings_of("round-1/tree", results=False) == ["Node", "Condition", "Rows", "Sum of residuals"]
    pruned = Shown(tracer.xgboost(gamma=150))
    assert "γ = 150" in pruned.asked("round-1/pruning")
    tree = pruned.screens["round-1/pruning"].body.pictures[0].before.content
    assert tree.text.endswith("gain 120.333")
    assert not any(child.is_pruned for child in tree.children)


@pytest.mark.parametrize("method", [tracer.adaboost, tracer.gbm, tracer.xgboost])
def test_nothing_on_a_hidden_search_points_to_the_winner(method):
    table = small_table(0, 60)
    shown = Shown(method(table.assign(y=(table.c + 0.2 * table.y > 0.5).astype(int)), rounds=1))
    body = shown.screens["round-1/candidates"].body
    assert shown.heading("round-1/candidates").startswith("c ")
    (plot,) = body.pictures[0].before.content
    assert "c" not in (plot.x_label, plot.y_label)
    assert not any(isinstance(layer, Cut) for layer in plot.layers)
    cuts = [body.table.whole.table.cuts[body.table.whole.keys[row]] for row in body.table.rows_asked]
    assert cuts == sorted(cuts)
    assert "Rank" not in shown.headings_of("round-1/candidates", results=False)


def test_a_hidden_long_table_does_not_single_out_the_missed_row():
    x = np.arange(40)
    table = (
        Shown(tracer.adaboost(pd.DataFrame({"x": x, "y": (x < 20) | (x == 33)}))).screens["round-1/weights"].body.table
    )
    assert 33 in table.rows
    assert list(table.rows_asked) == list(range(len(table.rows)))


def test_pruned_branches_look_pruned_and_are_not_counted():
    figure = Shown(tracer.xgboost(gamma=150)).screens["round-1/pruning"].body.pictures[0].figure
    assert [child.is_pruned for child in figure.content.children] == [True, True]
    assert figure.description == "The tree is a single leaf."


def test_axes_hold_still_from_round_to_round():
    shown = Shown(tracer.gbm())
    for name in ("residuals", "tree", "update"):
        ranges = {(plot.x_range, plot.y_range) for plot in (shown.plot(f"round-{n}/{name}") for n in (1, 2, 3))}
        assert len(ranges) == 1
        assert None not in ranges.pop()


def test_a_curve_needs_three_values():
    assert Shown(tracer.adaboost(rounds=2)).plot("curves").x_label == "X"
    assert Shown(tracer.adaboost(rounds=3)).plot("curves").x_label == "round"


def losses_drawn(trace):
    """The rows' heights, once it is checked that they lie on the first curve, and the unit of the axis."""
    plot = Shown(trace).plot("losses")
    curve, rows = plot.layers[0], plot.layers[-1]
    assert isinstance(curve, Line)
    assert isinstance(rows, Points)
    assert np.interp(rows.x, curve.x, curve.y) == pytest.approx(rows.y, abs=0.02)
    return rows.y, float(plot.x_label.partition("units of ")[2] or 1)


@pytest.mark.parametrize("convention", ["standard", "sklearn"])
def test_adaboosts_rows_on_the_exponential_loss_average_to_its_bound(convention):
    trace = tracer.adaboost(convention=convention)
    assert losses_drawn(trace)[0].mean() == pytest.approx(trace.summary().bound.iloc[-1])


def test_the_rows_on_a_losss_curve_average_to_scikit_learns_figure():
    table = small_table(0)
    x, y = table[list("abc")], table.y
    for classes in (2, 3):
        labels = pd.qcut(y, classes, labels=False)
        trace = tracer.gbm(x.assign(y=labels), loss="log" if classes == 2 else "softmax")
        assert losses_drawn(trace)[0].mean() * math.log(2) == pytest.approx(log_loss(labels, trace.predict_proba(x)))
    heights, unit = losses_drawn(trace := tracer.gbm(table.assign(y=100 * y)))
    assert 2 * heights.mean() * unit**2 == pytest.approx(mean_squared_error(100 * y, trace.predict(x)))
    heights, unit = losses_drawn(trace := tracer.gbm(table, loss="quantile"))
    assert heights.mean() * unit == pytest.approx(mean_pinball_loss(y, trace.predict(x), alpha=0.9))
    counts = np.ceil(np.exp(y / 2))
    heights, _ = losses_drawn(trace := tracer.gbm(x.assign(y=counts), loss="poisson"))
    assert 2 * (counts * heights).mean() == pytest.approx(mean_poisson_deviance(counts, trace.predict(x)))


def test_a_draw_comes_before_its_counts_and_gives_its_random_number():
    trace = tracer.adaboost(example="r2-ten-points")
    shown = Shown(trace)
    assert list(shown.screens)[2:4] == ["round-1/draws", "round-1/rows"]
    assert "Random number" in shown.headings_of("round-1/draws", results=False)
    assert ("round1.draws", "number") in Arithmetic(shown.display).of(Cell("round1.draws", "row", 1)).sources
    assert shown.display.evaluator.cell(Cell("round2.median.train", "half", 1)) == pytest.approx(
        trace.summary().alpha[:2].sum() / 2
    )
    assert "Half of Σα" in shown.headings_of("round-2/median", results=True)


def test_each_question_comes_to_a_conclusion():
    trace = tracer.adaboost(convention="standard")
    shown = Shown(trace, compare="rounds=1,3", explain=8, importance=True, margins=True)
    compare, explain, *others = (chapter.screens for chapter in shown.chapters if chapter.was_asked_for)
    answers = [compare[-1], explain[0], *(screens[-1] for screens in others)]  # an explanation opens with its answer
    assert [shown.text(screen.conclusion.prose) for screen in answers] == [
        "With rounds 3, the run ends with the best training accuracy, 1. "
        "Only held-out rows could tell which does best on new ones.",
        "Its score comes to 0.399, so it is called 1, with probability 0.690. That is right.",
        "X matters most, with 100% of the total.",
        "In the final model the least margin is 0.154.",
    ]


def test_a_round_that_ends_the_run_says_why():
    shown = Shown(tracer.adaboost(pd.DataFrame({"x": range(4), "y": list("aabb")})))
    assert shown.text(shown.screens["round-1/vote"].conclusion.prose).startswith("The run ends here. A learner made no")


def test_of_many_classes_a_big_run_details_a_few():
    table = small_table(0, 400)
    trace = tracer.gbm(table.assign(y=pd.qcut(table.y, 8, labels=list("abcdefgh"))), rounds=1)
    for view, count in (({}, 3), ({"max_classes": 8}, 8)):
        shown = Shown(trace, **view)
        assert sum(name.endswith("/tree") for name in shown.screens) == count
        probabilities = [
            own for own in shown.display.document.tables["final.train"].shown if own.group == "Probability of"
        ]
        assert len(probabilities) == count
    assert "first 3" in " ".join(shown.text(own.prose) for own in Shown(trace).screens["small-print"].texts)


def test_each_question_has_the_settings_that_its_answer_needs(book):
    assert "α₂ = 0.270" in book.asked("round-2/weights")
    assert "α₂ = 0.270" in book.asked("round-2/vote")
    assert "Score so far" in book.headings_of("round-2/vote", results=False)
    shown = Shown(tracer.xgboost(reg_lambda=2))
    assert all("λ = 2" in shown.asked(f"round-1/{name}") for name in ("candidates", "tree"))
    assert "η = 0.3" in shown.asked("round-1/update")
    named = pd.DataFrame({"who": list("abcd"), "x": range(4), "y": [0, 1, 0, 0]})
    (plot,) = Shown(tracer.adaboost(named, id="who")).screens["round-1/candidates"].body.pictures[0].before.content
    assert plot.layers[1].names == ["b: 0.25"]


def test_a_deep_nodes_screen_gives_its_whole_path():
    shown = Shown(tracer.gbm(depth=3, rounds=1))
    assert "where x > −0.3598 and x ≤ 0.322." in shown.asked("round-1/candidates-node-6")


def test_a_round_that_was_only_tried_says_so_once():
    assert Shown(tracer.gbm(example="moons")).asked("round-36/residuals").count("is not kept") == 1


def test_a_fitted_models_own_leaf_values_are_not_set_as_a_question():
    table = small_table(0)
    model = GradientBoostingRegressor(n_estimators=1, max_depth=1, subsample=0.5, random_state=0)
    shown = Shown(tracer.from_model(model.fit(table[list("abc")], table.y), table[list("abc")], table.y))
    assert not shown.screens["round-1/tree"].question
    assert "as the model has it" in shown.asked("round-1/tree")


def test_a_lecturers_remark_that_quotes_an_answer_is_hidden_with_it(tmp_path):
    (tmp_path / "a.toml").write_text('[[step]]\nshow = "round-1/learner"\nsay = "It earns {alpha_1}."', "utf-8")
    shown = Shown(tracer.adaboost(), lesson=tmp_path / "a.toml")
    assert "0.477" not in shown.asked("round-1/learner")
    assert shown.text(shown.screens["round-1/learner"].conclusion.prose) == "It earns 0.477."


@pytest.mark.parametrize("options", [{"convention": "r2"}, {}])
def test_a_round_is_staged_without_the_rounds_before_it(options):
    assert list(Shown(tracer.adaboost(**options), round=3, max_rounds=1).screens)[-2].startswith("round-3/")
