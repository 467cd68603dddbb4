"""What the screens of a lab's model must keep in view, with its large numbers and many categories."""

import lightgbm
import numpy as np
import pandas as pd
import pytest
from lectures import Shown
from passengers import passengers, pipeline, with_categories
from sklearn.ensemble import GradientBoostingClassifier

import tracer
from tracer.document.figures import Bars
from tracer.render.figures.primitives import Text
from tracer.render.figures.scene import lay_out

TOWNS = [f"Edward{letter}" for letter in "abcdefghijklmnopqrst"]


def words_in(screen):
    figure, _, box = screen.body.pictures[0]
    scene = lay_out(figure, box.width, box.height, 0.52)
    return [" ".join(own.lines) for own in scene.primitives() if isinstance(own, Text)]


@pytest.fixture(scope="module")
def houses():
    random = np.random.default_rng(0)
    X = pd.DataFrame({"town": pd.Categorical(random.choice(TOWNS, 900)), "area": random.integers(50, 400, 900)})
    price = 1e6 + 3e3 * X.town.cat.codes.astype(int) + 2e5 * X.town.isin(TOWNS[::2]) + 400 * X.area
    model = lightgbm.LGBMRegressor(n_estimators=8, max_depth=3, min_data_per_group=10, verbose=-1, n_jobs=1)
    return tracer.from_model(model.fit(X, price), X, price)


@pytest.fixture(scope="module")
def one_hot():
    X, _, y = passengers()
    return tracer.from_model(pipeline(GradientBoostingClassifier(n_estimators=2, random_state=0)).fit(X, y), X, y)


def test_a_tree_of_depth_3_shows_its_eight_leaves(one_hot):
    screen = Shown(one_hot).screens["round-1/tree"]
    values = [word for word in words_in(screen) if "value" in word]
    assert len(values) == 8
    assert "23 rows" in values[0]
    assert "-" not in "".join(values)
    assert screen.body.working


def test_every_bar_of_a_waterfall_has_its_number(houses):
    screen = Shown(houses, explain=3).screens["explain"]
    numbers = [name for own in screen.body.pictures[0].figure.content[0].layers for name in getattr(own, "names", ())]
    assert len(numbers) == 2
    assert set(numbers) <= set(words_in(screen))


@pytest.mark.parametrize(("mark", "between"), [("point", ","), ("comma", "\N{NO-BREAK SPACE}")])
def test_a_long_number_has_its_thousands_parted(houses, mark, between):
    shown, gain = Shown(houses, decimal_mark=mark), f"{houses.splits().gain[0]:,.0f}".replace(",", between)
    table = shown.screens["round-1/candidates"].body.table
    assert shown.heading("round-1/candidates").endswith(gain)
    assert gain in table.whole.rows[table.rows[0]]
    assert shown.text(table.whole.worked[-1]).endswith(gain)


def test_a_large_start_does_not_dwarf_the_trees(houses):
    bars = [own for own in Shown(houses, explain=3).plot("explain/trees").layers if isinstance(own, Bars)]
    assert min(own.base.min() for own in bars) > 1e6


def test_a_long_order_keeps_the_models_cut_in_view(houses):
    table = Shown(houses).screens["round-1/order"].body.table
    assert len(table.rows) < len(TOWNS)
    assert {table.whole.rows[row][-1] for row in table.rows} == {"left", "right"}


def test_a_dataframes_path_names_every_category(houses):
    assert sum(town in houses.splits().category[0] for town in TOWNS) == 10
    paths = houses.explain({"town": TOWNS[1], "area": 100}).path
    assert max(sum(town in path for town in TOWNS) for path in paths) > 8


def test_only_an_unseen_category_is_marked(one_hot):
    screen = Shown(one_hot, explain={"sex": "Male", "port": "N", "age": 40, "fare": 9}).screens["explain"]
    assert {"sex = Male (unseen)", "port = N"} <= set(words_in(screen))


def test_a_cut_that_is_not_the_best_is_shown_with_the_reason():
    X, _, y = passengers()
    X = with_categories(X)
    model = lightgbm.LGBMClassifier(n_estimators=1, max_depth=3, min_child_samples=60, max_bin=15, verbose=-1)
    shown = Shown(tracer.from_model(model.fit(X, y), X, y))
    screen = next(own for name, own in shown.screens.items() if ", ranks " in shown.heading(name))
    assert "a leaf must have about 60 rows" in shown.text(screen.conclusion.prose)
    assert "chosen" in [screen.body.table.whole.marks[row] for row in screen.body.table.rows]
    assert screen.body.table.note.startswith("These are the model's cut and the best others")
