"""What a trace shows in a notebook, without the notebook. test_jupyterlab.py has a real one."""

import inspect
from urllib.parse import unquote

import lightgbm
import lxml.html
import nh3
import numpy as np
import pytest
from axe_playwright_python.sync_playwright import Axe
from lxml import etree
from matrices import usually
from notebooks import lesson_of, text_of
from playwright.sync_api import expect
from reading import html_table
from samples import AWKWARD
from xgboost import XGBRegressor

import tracer
from tracer.trace.run import Run

MOST_BYTES = 400_000  # as docs/notebooks.md says


def noisy(rows, features):
    random = np.random.default_rng(0)
    X = random.normal(size=(rows, features))
    return X, X[:, 0] + X[:, 1] ** 2 + random.normal(size=rows)


def in_classes(count):
    X, y = noisy(2_000, 12)
    return X, np.digitize(y, np.quantile(y, np.arange(1, count) / count)).astype(str)


RUNS = {
    "textbook": tracer.adaboost,
    "early": lambda: tracer.gbm(example="moons", holdout=0.3, patience=5, depth=3, learning_rate=0.3),
    "large": lambda: tracer.xgboost(*noisy(2_000, 30), rounds=3, depth=6, holdout=0.3),
    "classes": lambda: tracer.gbm(*in_classes(4), loss="softmax", rounds=3, depth=4),
    "r2": lambda: tracer.adaboost(*noisy(600, 3), convention="r2", rounds=3, depth=3),
    "no round": lambda: tracer.adaboost([[0, 0], [0, 1], [1, 0], [1, 1]], list("abba"), convention="standard"),
}


def screens_of(html):
    steps = lxml.html.fromstring(html).xpath("//div[contains(@class, 'step') and h3][not(contains(@class, 'aside'))]")
    return {
        step.get("id"): (
            (step.xpath("h3//*[@class='result']") or step.xpath("h3"))[0].text_content(),
            step.xpath(".//figure[not(ancestor::*[@class='question' or @class='for-narrow'])]/@aria-label"),
        )
        for step in steps
    }


@pytest.mark.parametrize("run", [tracer.adaboost, lambda: tracer.xgboost(example="statquest-xgboost-regression")])
def test_it_has_the_pages_screens_and_pictures(run, saved):
    trace = run()
    screens = screens_of(lesson_of(trace))
    assert screens == screens_of(saved(trace, "a.html").read_text("utf-8"))
    assert next(iter(screens)) == "curves"
    assert sum(len(pictures) for _, pictures in screens.values()) >= 7


def test_the_summary_has_the_best_round_and_says_what_it_leaves_out():
    trace = RUNS["early"]()
    rounds = trace.summary().set_index("round")["holdout_log_loss"]
    assert (rounds.idxmin(), rounds.index[-1]) == (12, 20)
    for html in (trace._repr_html_(), lesson_of(trace)):
        rows = html_table(html, "The rounds").rows
        assert [row[0] for row in rows] == ["0", "1", "2", "3–10 left out", "11", "12", "13", "14–19 left out", "20"]
        assert rows[5][-1] == "★ best"
        assert f"{rounds[12]:.4f}" in rows[5]
        assert not any(rows[3][1:])
    assert "round-12/update" in screens_of(lesson_of(trace))


def stopped_early(library):
    """The trace, and the round that the library found best."""
    X, y = noisy(400, 3)
    if library == "xgboost":
        model = XGBRegressor(max_depth=2, early_stopping_rounds=8, n_jobs=1)
        best = model.fit(X[:200], y[:200], eval_set=[(X[200:], y[200:])], verbose=False).best_iteration + 1
    else:
        model = lightgbm.LGBMRegressor(n_estimators=500, num_leaves=4, verbose=-1, n_jobs=1)
        has_new_names = "eval_X" in inspect.signature(model.fit).parameters  # from release 4.7
        valid = {"eval_X": X[200:], "eval_y": y[200:]} if has_new_names else {"eval_set": [(X[200:], y[200:])]}
        model.fit(X[:200], y[:200], callbacks=[lightgbm.early_stopping(8, verbose=False)], **valid)
        best = model.best_iteration_
    return tracer.from_model(model, X[:200], y[:200], test=(X[200:], y[200:])), best


@pytest.mark.parametrize("library", ["xgboost", "lightgbm"])
def test_the_summary_has_a_librarys_best_round_and_the_last_that_it_tried(library):
    trace, best = stopped_early(library)
    *_, starred, _, gap, last = html_table(trace._repr_html_(), "The rounds").rows
    assert (starred[0], starred[-1]) == (str(best), "★ best")
    assert (gap[0], last[0]) == (f"{best + 2}–{best + 7} left out", str(best + 8))
    (picture,) = screens_of(lesson_of(trace))["curves"][1]
    assert "that the library recorded" in picture


@pytest.mark.parametrize(("is_held_out", "which"), [(True, "on the rows given"), (False, "as the library recorded it")])
def test_of_two_plots_the_summary_keeps_the_one_of_unseen_rows(is_held_out, which):
    X, y = noisy(200, 3)
    train, test = (X[:100], y[:100]), (X[100:], y[100:])
    model = XGBRegressor(n_estimators=20, max_depth=1, n_jobs=1).fit(*train, eval_set=[test], verbose=False)
    trace = tracer.from_model(model, *train, test=test if is_held_out else None)
    (picture,) = screens_of(lesson_of(trace))["curves"][1]
    assert picture.endswith(f"after each round, {which}.")


def test_a_long_run_is_not_replayed_to_its_end(monkeypatch):
    trace = tracer.gbm(*noisy(30, 2), rounds=300, learning_rate=0.01, depth=1)
    replayed, worked_rounds = [], Run.worked_rounds

    def noting(run, learner):
        for worked in worked_rounds(run, learner):
            replayed.append(worked.round.number)
            yield worked

    monkeypatch.setattr(Run, "worked_rounds", noting)
    assert [row[0] for row in html_table(trace._repr_html_(), "The rounds").rows][4:7] == ["4", "5–297 left out", "298"]
    assert max(replayed) == 2


@pytest.mark.parametrize("name", usually(list(RUNS), "large", "no round"))
def test_it_is_small_and_always_the_same(name):
    trace = RUNS[name]()
    html = trace._repr_html_()
    assert len(html.encode()) < MOST_BYTES
    assert html == trace._repr_html_()


@pytest.mark.parametrize("name", usually(list(RUNS), "early"))
def test_every_screen_fits_its_frame(browser, name):
    page = browser.new_page(viewport={"width": 1024, "height": 592}, reduced_motion="reduce")
    lesson = lesson_of(RUNS[name]())
    page.set_content(lesson)
    for screen in screens_of(lesson):
        size = page.evaluate("[document.documentElement.scrollWidth, document.documentElement.scrollHeight]")
        assert (page.locator(".step.current").get_attribute("id"), size) == (screen, [1024, 592])
        page.keyboard.press("ArrowRight")
    page.close()


def test_the_dark_theme_is_readable(browser):
    page = browser.new_page(viewport={"width": 1024, "height": 592})
    page.set_content(lesson_of(RUNS["early"]()).replace("<html ", "<html class='dark' "))
    assert Axe().run(page).response["violations"] == []
    page.close()


def test_a_sanitiser_leaves_the_steps_and_their_pictures(browser):
    """This one strips scripts, style sheets, inline styles and inline SVG."""
    clean = nh3.clean(tracer.adaboost()._repr_html_(), url_schemes={"data"})
    assert len(text_of(clean)) < 10_000  # nothing that was packed has become text
    page = browser.new_page(viewport={"width": 900, "height": 720})
    page.set_content(clean)
    assert page.locator("body > div").bounding_box()["height"] <= 720
    chosen = page.get_by_text("◀ chosen").first
    expect(chosen).to_be_hidden()
    page.get_by_text("Round 1.", exact=True).click()
    page.get_by_text("X ≤ 4 has the least weighted Gini impurity, 1.667").click()
    expect(chosen).to_be_visible()
    page.get_by_text("X ≤ 4 misses 1 of the 10 rows, and earns α₁ = 0.477").click()
    expect(page.locator("img:visible")).to_have_count(2)
    assert page.evaluate("[...document.images].map(image => image.naturalWidth > 0)") == [True] * 9
    page.close()


def test_users_text_stays_text():
    data = AWKWARD.rename(columns={"x_1": "'</script>\"<b>$a$ 5% #1"})
    html = tracer.adaboost(data, features=list(data.columns[:2]), rounds=1)._repr_html_()
    tree = lxml.html.fromstring(html)
    assert (len(tree.findall(".//script")), tree.findall(".//b"), tree.findall(".//i")) == (1, [], [])
    pictures = [etree.fromstring(unquote(address.partition(",")[2])) for address in tree.xpath("//img/@src")]
    assert "'</script>\"<b>$a$ 5% #1" in "".join(text for picture in pictures for text in picture.itertext())
    assert not tree.xpath("//text()[not(parent::script)][contains(substring-after(., '$'), '$')]")


def test_an_exported_notebook_keeps_its_own_styles_and_each_lesson_follows_its_theme(browser):
    page = browser.new_page()
    mine = "<p>Mine</p><table><tr><td>mine</td></tr></table>"
    look = "[...document.querySelectorAll('body > p, body > table td')].map(e => ({...getComputedStyle(e)}))"
    page.set_content(mine)
    before = page.evaluate(look)
    page.set_content(mine + tracer.adaboost()._repr_html_() * 2)
    for frame in (0, 1):
        expect(page.locator("iframe").nth(frame).content_frame.locator(".count")).to_have_text("1 / 19")
    assert page.evaluate(look) == before
    page.evaluate("document.body.style.color = 'white'")
    expect(page.locator("iframe").first.content_frame.locator("html")).to_have_class("dark")
    page.close()
