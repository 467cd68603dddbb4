"""Splits on groups of categories, against the libraries' predictions and the gains that they store."""

import lightgbm
import numpy as np
import pandas as pd
import pytest
import xgboost
from documents import check_formulas_against_the_engine, model_display
from matrices import usually
from passengers import passengers, with_categories
from reading import html_table
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor

import tracer

RAW, Y, CLASS = passengers(500)
X = with_categories(RAW)
LIBRARIES = ("histogram", "lightgbm", "xgboost")
RECORDS_CATEGORIES = tuple(map(int, xgboost.__version__.split(".")[:2])) >= (3, 1)


def model_of(library, classifies=False, rounds=3, **settings):
    if library == "histogram":
        make = HistGradientBoostingClassifier if classifies else HistGradientBoostingRegressor
        usual = {"max_iter": rounds, "max_depth": 3, "categorical_features": "from_dtype", "min_samples_leaf": 5}
    elif library == "lightgbm":
        make = lightgbm.LGBMClassifier if classifies else lightgbm.LGBMRegressor
        usual = {
            "n_estimators": rounds,
            "num_leaves": 6,
            "min_data_per_group": 25,
            "min_child_samples": 5,
            "verbose": -1,
        }
    else:
        make = xgboost.XGBClassifier if classifies else xgboost.XGBRegressor
        usual = {"n_estimators": rounds, "max_depth": 3, "enable_categorical": True}
    return make(**usual | settings)


def close(found, expected):
    assert found == pytest.approx(expected, abs=2e-5)


def only_categories(seed, classes):
    """Columns of 2 to 40 categories, some of them rare, with gaps in two."""
    random = np.random.default_rng(seed)
    x, score = {}, random.normal(size=700)
    for count in (2, 3, 4, 9, 40):
        codes = random.choice(count, 700, p=random.dirichlet(np.full(count, 2.0)))
        codes[(random.random(700) < 0.1) & (count in (3, 9))] = -1
        score += random.normal(size=count + 1)[codes]
        x[f"of{count}"] = pd.Categorical.from_codes(codes, [f"c{code:02}" for code in range(count)])
    return pd.DataFrame(x), pd.qcut(score, classes, labels=False) if classes else score


SEARCHES = [(library, classes, seed) for library in LIBRARIES for classes in (0, 2, 3) for seed in range(4)]


@pytest.mark.parametrize(("library", "classes", "seed"), usually(SEARCHES, *((library, 2, 0) for library in LIBRARIES)))
def test_each_librarys_cut_is_the_best_of_those_listed_and_has_its_stored_gain(library, classes, seed):
    x, y = only_categories(seed, classes)
    trace = tracer.from_model(model_of(library, classes).fit(x, y), x, y)
    assert not any("do not look like" in note for note in trace.notes)
    splits = trace.splits()
    stored = [m.grown.stored_gains[~m.grown.is_leaf] for own in trace._run.rounds for m in own.members]
    is_comparable = (splits.node > 1) | (library != "histogram")  # at a root, it does not subtract the node's own score
    assert splits.gain[is_comparable].to_numpy() == pytest.approx(
        np.concatenate(stored)[is_comparable], rel=1e-4, abs=1e-4
    )
    candidates = trace.candidates()
    assert candidates.query("chosen").gain.sum() == pytest.approx(splits.gain.sum())
    assert splits.category.str.startswith("{").any()
    for _, split in splits[splits["rank"] != 1].iterrows():
        # LightGBM gives up a feature below a node in which it had no useful cut.
        place = [name for name in ("round", "class") if name in splits]
        of_tree = candidates[(candidates[place] == split[place]).all(axis=1)]
        better = set(of_tree[(of_tree.node == split.node) & (of_tree["rank"] < split["rank"])].feature)
        useful_above = (
            set(of_tree[(of_tree.node == split.node >> up) & (of_tree.gain > 0)].feature)
            for up in range(1, split.node.bit_length())
        )
        assert library == "lightgbm"
        assert better
        assert not better.intersection(*useful_above)


@pytest.mark.parametrize("gaps", [True, False])
@pytest.mark.parametrize("library", LIBRARIES)
def test_gaps_and_unseen_categories_go_where_the_library_sends_them(library, gaps):
    raw, y, _ = passengers(500, gaps=gaps)
    x = with_categories(raw)
    model = model_of(library, rounds=6).fit(x, y)
    trace = tracer.from_model(model, x, y)
    with_gaps = x.assign(port=x.port.mask(x.index % 3 == 0), sex=x.sex.mask(x.index % 4 == 0))
    close(trace.predict(with_gaps), model.predict(with_gaps))
    unseen = x.assign(port=pd.Categorical(raw.port.mask(x.index % 3 == 0, "Z"), [*x.port.cat.categories, "Z"]))
    if library == "xgboost" and RECORDS_CATEGORIES:
        with pytest.raises(xgboost.core.XGBoostError):
            model.predict(unseen)
        with pytest.raises(tracer.TracerError, match="'Z' is not one of the categories of 'port'"):
            trace.predict(unseen)
    else:
        close(trace.predict(unseen), model.predict(unseen))


@pytest.mark.skipif(not RECORDS_CATEGORIES, reason="it records no categories")
def test_a_mistyped_category_in_the_training_file_is_named(cli):
    model_of("xgboost").fit(X, Y).save_model("a.ubj")
    X.assign(sex=["Male", *X.sex[1:]], y=Y).to_csv("a.csv", index=False)
    assert (
        "'Male' is not one of the categories of 'sex', 'female', 'male',"
        in cli("model", "a.ubj", "a.csv", code=2).stderr
    )


@pytest.mark.parametrize("library", LIBRARIES)
def test_numbers_in_an_array_may_be_categories(library):
    x = np.column_stack([X.age, X.port.cat.codes.replace(-1, np.nan) + 0.0])
    settings = {"histogram": {"categorical_features": [1]}, "xgboost": {"feature_types": ["q", "c"]}}.get(library, {})
    model = model_of(library, **settings).fit(x, Y, **({"categorical_feature": [1]} if library == "lightgbm" else {}))
    trace = tracer.from_model(model, x, Y)
    assert trace.splits().category[0] in ("{0, 2, 5, 6}", "{0, 5, 6}", "{1, 3, 4}", "{1, 2, 3, 4}")
    new = np.array([[30, value] for value in (0, 1, 8, 999, -1, np.nan, 5.5, 1.5)])
    close(trace.predict(new), model.predict(new))


@pytest.mark.parametrize(("library", "name"), [("lightgbm", "a.txt"), ("xgboost", "a.json")])
def test_a_files_categories_are_read_with_a_csv(library, name, cli):
    raw = RAW.assign(sex=RAW.sex.map({"female": "féminin", "male": "masculin"}))
    x = with_categories(raw)
    model = model_of(library).fit(x, Y)
    getattr(model, "booster_", model).save_model(name)
    x.assign(y=Y).to_csv("rows.csv", index=False)
    cli("model", name, "rows.csv", "--test", "rows.csv", "--table", "rows", "--round", 3, "-o", "out.csv")
    close(pd.read_csv("out.csv").prediction.to_numpy(), model.predict(x))
    cli("model", name, "rows.csv", "--table", "splits", "-o", "splits.csv")
    assert set(pd.read_csv("splits.csv").query("feature == 'sex'").category) <= {"féminin", "masculin"}


@pytest.mark.parametrize("library", usually(LIBRARIES, "lightgbm"))
def test_every_formula_gives_the_engines_value(library):
    x, y = X[["sex", "port"]][:110], Y[:110]
    settings = {"min_data_per_group": 5, "cat_smooth": 4} if library == "lightgbm" else {}
    trace = tracer.from_model(model_of(library, rounds=1, **settings).fit(x, y), x, y, test=(x[:9], y[:9]))
    display = model_display(trace)
    assert check_formulas_against_the_engine(display, within=1e-5) > 500
    assert "as the model has it" not in str([table.method for table in display.document.tables.values()])


@pytest.mark.parametrize("library", LIBRARIES)
def test_the_page_shows_the_categories_in_the_librarys_order(library, saved):
    x = X[["port"]].dropna()
    y = Y[x.index]
    trace = tracer.from_model(model_of(library, rounds=1).fit(x, y), x, y)
    page = saved(trace, "a.html").read_text("utf-8")
    sums = (y.mean() - y).groupby(x.port, observed=True).agg(["sum", "count"])
    ratios = -sums["sum"] / (sums["count"] + 1) if library == "xgboost" else sums["sum"] / (sums["count"] + 10)
    table = html_table(page, "The categories of node 1")
    assert table.column("port") == list(ratios.sort_values().index)
    assert [float(own.replace("−", "-")) for own in table.column("Ratio")] == pytest.approx(sorted(ratios), abs=1e-3)
    assert "port in {" in page
    gains = [float(cell) for row in table.rows[-7:] for cell in row[5:-1] if cell]
    assert sorted(gains) == pytest.approx(sorted(trace.candidates().query("node == 1").gain), abs=1e-3)


def test_a_few_categories_are_each_tried_against_the_rest(saved):
    x = RAW[["deck"]].astype("category")
    trace = tracer.from_model(model_of("xgboost", rounds=1).fit(x, Y), x, Y)
    assert list(trace.candidates().query("node == 1").category) == ["0", "1", "2"]
    page = saved(trace, "a.html").read_text("utf-8")
    assert "XGBoost tries each against the rest" in page
    assert "The categories of node" not in page
