"""The page with a screen reader, on a phone, on paper and without scripts; and a fragment in another page."""

import pytest
from axe_playwright_python.sync_playwright import Axe
from matrices import usually
from playwright.sync_api import expect
from programs import pdf_text

import tracer

ALL_SHOW = "all => all.length > 20 && all.every(own => own.checkVisibility({visibilityProperty: true}))"


def test_without_scripts_under_show_all_and_in_print_every_table_shows_whole(visit):
    page = visit("textbook", java_script_enabled=False)
    assert page.locator(".step:visible").count() == page.locator(".step").count() > 30
    assert page.locator("table:visible").count() == page.locator("table").count() > 25
    assert page.locator("button:visible, .question:visible").count() == 0
    page = visit("textbook", "round-1/candidates")
    page.emulate_media(media="print")
    assert page.locator(".step, .in-full > *, .in-full td").evaluate_all(ALL_SHOW)
    expect(page.locator(".excerpt table")).to_be_hidden()
    page.emulate_media(media="screen")
    page.get_by_role("button", name="Show all").click()
    assert page.locator(".step, .in-full > *, td").evaluate_all(ALL_SHOW)


def test_a_wide_table_prints_whole_and_under_its_heading(visit, tmp_path):
    visit("wide").pdf(path=tmp_path / "a.pdf")
    pages = pdf_text(tmp_path / "a.pdf").split("\f")
    (data,) = (text for text in pages if "Training rows" in text)
    assert data.count("12001.5") >= 8
    assert all("chosen" in text for text in pages if "Candidate splits\n" in text)


def test_a_selected_cell_prints_like_any_other(visit):
    page = visit("standard", "round-1/candidates")
    page.get_by_role("button", name="Show all").click()
    page.locator("[id='round1.node1'] tbody tr").first.locator("td.pinned").first.click()
    page.emulate_media(media="print")
    for cell in ("td.selected", "td.source"):
        expect(page.locator(cell).first).to_have_css("background-color", "rgba(0, 0, 0, 0)")
        expect(page.locator(cell).first).to_have_css("outline-style", "none")
    expect(page.locator(".followed, .arithmetic").locator("visible=true")).to_have_count(0)
    expect(page.locator("[id='round-1/candidates'] .result path.cut")).to_have_css("visibility", "visible")


@pytest.mark.parametrize("name", usually(["textbook", "statquest-regression", "awkward"], "awkward"))
@pytest.mark.parametrize("width", [1280, 375])
def test_accessible_and_within_the_screen(visit, name, width):
    def check():
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        violations = Axe().run(page).response["violations"]
        assert [(found["id"], found["nodes"][0]["html"]) for found in violations] == []

    page = visit(name, "", width, reduced_motion="reduce")
    check()
    page.goto(f"{page.url}round-1/candidates")
    page.locator("td.computed:visible").first.click()
    check()
    page.get_by_role("button", name="Hide results").click()
    check()
    page.get_by_role("button", name="Hide results").click()
    page.get_by_role("button", name="Show all").click()
    check()


@pytest.mark.parametrize("width", [1280, 375])
@pytest.mark.parametrize("name", usually(["standard", "quadratic"], "standard"))
def test_the_chosen_candidate_is_in_view_with_the_errors_that_add_up(visit, name, width):
    page = visit(name, "round-1/candidates", width)
    chosen = page.locator(".excerpt .chosen td")
    expect(chosen.last).to_have_text("◀ chosen")
    expect(chosen.last).to_be_in_viewport(ratio=0.98)  # all but a pixel
    expect(page.locator(".excerpt .groups th")).to_have_text(["Left node", "Right node"])
    headings = page.locator(".excerpt thead tr").last.locator("th").all_inner_texts()
    left, right, both = (chosen.nth(at) for at, heading in enumerate(headings) if "error" in heading)
    assert float(left.inner_text()) + float(right.inner_text()) == pytest.approx(float(both.inner_text()), abs=0.002)
    for cell in (left, right, both):
        expect(cell).to_be_in_viewport(ratio=0.98)


def test_a_broad_figure_is_laid_out_again_for_a_phone(visit):
    page = visit("textbook", "together", 375)
    assert page.locator(".plot:visible text").first.bounding_box()["height"] >= 14


def test_two_fragments_share_a_page(browser, saved):
    page = browser.new_page()
    page.set_content("<p>Mine</p><table><tr><td>mine</td></tr></table>")
    look = "[...document.querySelectorAll('body > p, body > table td')].map(e => ({...getComputedStyle(e)}))"
    before = page.evaluate(look)
    traces = tracer.adaboost(), tracer.gbm(example="li-hang-8-2")
    fragments = "".join(saved(trace, "a.html", fragment=True).read_text("utf-8") for trace in traces)
    page.evaluate("html => document.body.insertAdjacentHTML('beforeend', html)", fragments)
    assert page.evaluate(look) == before
    assert page.get_by_text("◀ chosen").count() == 3 + 6
    page.close()


def test_a_fragment_is_readable_on_a_dark_site(browser, saved):
    page = browser.new_page()
    dark = "<style>body, td { background: #111 } body, td, strong { color: #eee }</style>"
    page.set_content(dark + saved(tracer.adaboost(), "a.html", fragment=True).read_text("utf-8"))
    assert Axe().run(page, options={"runOnly": ["color-contrast"]}).response["violations"] == []
    page.close()
