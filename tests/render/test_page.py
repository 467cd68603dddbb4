"""The page, in a real browser."""

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect, sync_playwright
from programs import program
from samples import AWKWARD

import tracer

QUIET = ["--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking", "--disable-sync"]
RUNS = {
    "textbook": tracer.adaboost,
    "quadratic": lambda: tracer.gbm(rounds=1),
    "moons": lambda: tracer.gbm(example="moons", rounds=2),
    "awkward": lambda: tracer.adaboost(AWKWARD, rounds=1),
}


@pytest.fixture(scope="module")
def browser():
    executable = program("chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=executable, args=[*QUIET, "--disable-component-update"])


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("pages")


@pytest.fixture
def visit(browser, folder):
    """Opens a run's page. Any console message, script error or request for another file fails the test."""
    problems, pages = [], []

    def open_page(name, step="", **settings):
        path = folder / f"{name}.html"
        if not path.exists():
            RUNS[name]().save(path)
        pages.append(page := browser.new_page(**settings))
        page.on("console", lambda message: problems.append(message.text))
        page.on("pageerror", problems.append)
        page.on("request", lambda request: request.url.startswith(path.as_uri()) or problems.append(request.url))
        page.goto(f"{path.as_uri()}#{step}")
        return page

    yield open_page
    for page in pages:
        page.close()
    assert problems == []


def showing(page):
    return page.locator("h2:visible")


def test_stepping(visit):
    page = visit("textbook")
    expect(showing(page)).to_have_text(["Overview"])
    page.get_by_role("button", name="Next").click()
    expect(showing(page)).to_have_text(["Data"])
    page.keyboard.press("ArrowRight")
    expect(showing(page)).to_have_text(["Round 1"])
    page.get_by_role("link", name="Round 3").click()
    expect(showing(page)).to_have_text(["Round 3"])
    page.keyboard.press("ArrowLeft")
    expect(showing(page)).to_have_text(["Round 2"])
    page.go_back()
    expect(showing(page)).to_have_text(["Round 3"])
    page.get_by_role("button", name="Show all").click()
    expect(showing(page)).to_have_count(6)
    expect(showing(visit("textbook", "round-2"))).to_have_text(["Round 2"])


def test_a_selected_cell_shows_its_arithmetic_and_sources(visit):
    page = visit("textbook", "round-1")
    page.locator("[id='round1.learner'] td").last.click()
    expect(page.locator("#working")).to_contain_text("½ · log₁₀((1 − 0.1) / 0.1) = 0.477")
    expect(page.locator(".source:visible")).to_have_text(["0.100"])
    page.locator("[id='round1.rows'] .missed td").nth(8).click()
    expect(page.locator("#working")).to_contain_text("0.1 · exp(−0.477 · (−1) · 1) = 0.161")
    expect(page.locator(".source")).to_have_text(["0.477", "1", "0.100", "-1"])
    page.keyboard.press("ArrowRight")
    expect(page.locator("#working")).to_contain_text("0.161 / 0.72 = 0.224")
    expect(showing(page)).to_have_text(["Round 1"])
    page.keyboard.press("Escape")
    expect(page.locator("#arithmetic")).to_be_hidden()


def test_a_cell_can_be_reached_by_keyboard_alone(visit):
    page = visit("textbook", "round-1")
    page.get_by_role("button", name="Next").focus()
    for key in ("Tab", *["ArrowRight"] * 10):
        page.keyboard.press(key)
    expect(page.locator("#working")).to_contain_text("4 · 0 + 6 · 0.2778 = 1.667")


def test_without_scripts_and_in_print_the_whole_trace_shows(visit):
    page = visit("textbook", java_script_enabled=False)
    assert showing(page).count() == 6
    assert page.locator("button:visible").count() == 0
    page = visit("textbook")
    page.emulate_media(media="print")
    assert showing(page).count() == 6


@pytest.mark.parametrize(
    ("name", "figures"),
    [
        ("textbook", ["by round", "scores", "the tree", "weighted rows", "the fit", "Each row's weight"]),
        ("quadratic", ["the residuals and the tree"]),
        ("moons", ["decision boundary", "is best at round 2"]),
        ("awkward", ["scores"]),
    ],
)
@pytest.mark.parametrize("width", [1280, 375])
def test_accessible_and_within_the_screen(visit, name, figures, width):
    page = visit(name, "round-1", viewport={"width": width, "height": 800})
    captions = " ".join(page.locator("figure:has(svg) figcaption").all_text_contents())
    assert all(figure in captions for figure in figures)
    page.locator("td.computed:visible").first.click()
    page.evaluate("document.body.classList.remove('stepping')")
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    violations = Axe().run(page).response["violations"]
    assert [(found["id"], found["nodes"][0]["html"]) for found in violations] == []


def test_two_fragments_share_a_page(browser):
    page = browser.new_page()
    page.set_content("<p>Mine</p><table><tr><td>mine</td></tr></table>")
    look = "[...document.querySelectorAll('body > p, body > table td')].map(e => ({...getComputedStyle(e)}))"
    before = page.evaluate(look)
    fragments = tracer.adaboost()._repr_html_() + tracer.gbm(example="li-hang-8-2")._repr_html_()
    page.evaluate("html => document.body.insertAdjacentHTML('beforeend', html)", fragments)
    assert page.evaluate(look) == before
    assert page.get_by_text("◀ chosen").count() == 3 + 6
    page.close()
