"""A notebook that has been run, opened in a real JupyterLab: once trusted, and once as if someone else had sent it."""

import json
import os
import secrets
import subprocess
import sys
import time

import nbformat
import pytest
from axe_playwright_python.sync_playwright import Axe
from nbformat.v4 import new_code_cell, new_notebook, new_output
from playwright.sync_api import expect

import tracer

SCREEN = {"width": 1280, "height": 720}
ROOM = 600  # px, that JupyterLab leaves a notebook on that screen
PATIENCE = 60_000  # ms
SETTINGS = {"@jupyterlab/apputils-extension:notification": {"fetchNews": "false", "checkForUpdates": False}}


def notebook_of(traces, **metadata):
    outputs = [new_output("execute_result", {"text/html": own._repr_html_()}, execution_count=1) for own in traces]
    cells = [new_code_cell("trace", outputs=[output], execution_count=1) for output in outputs]
    # It names no kernel, and none is started.
    return new_notebook(cells=cells, metadata=metadata)


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    """Its address. It listens only on this machine, and reads none of the user's own settings."""
    folder = tmp_path_factory.mktemp("lab")
    places = ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "JUPYTERLAB_WORKSPACES_DIR")
    environment = os.environ | {name: str(folder / name) for name in places}
    for name, settings in SETTINGS.items():
        path = folder / "JUPYTER_CONFIG_DIR/lab/user-settings" / f"{name.replace(':', '/')}.jupyterlab-settings"
        path.parent.mkdir(parents=True)
        path.write_text(json.dumps(settings))

    early = tracer.gbm(example="moons", holdout=0.3, patience=5, depth=3, learning_rate=0.3)
    for name in ("trusted", "untrusted"):
        nbformat.write(notebook_of([early, tracer.adaboost()], title=name), folder / f"{name}.ipynb")
    sign = [sys.executable, "-c", "from nbformat.sign import TrustNotebookApp as app; app.launch_instance()"]
    subprocess.run([*sign, "trusted.ipynb"], cwd=folder, env=environment, check=True, capture_output=True)

    token = secrets.token_hex()
    options = ["--no-browser", "--allow-root", "--ip=127.0.0.1", "--port=0", f"--IdentityProvider.token={token}"]
    options += ["--LabApp.expose_app_in_browser=True", "--LabApp.extension_manager=readonly"]
    options += ["--LabApp.notebook_starts_kernel=False"]
    log = folder / "log"
    with log.open("w") as file:
        process = subprocess.Popen(
            [sys.executable, "-m", "jupyterlab", *options], cwd=folder, env=environment, stderr=file
        )
    try:
        deadline = time.monotonic() + PATIENCE / 1000
        while "/lab?token=" not in log.read_text():
            assert process.poll() is None, log.read_text()
            assert time.monotonic() < deadline, log.read_text()
            time.sleep(0.1)
        (record,) = (folder / "JUPYTER_RUNTIME_DIR").glob("jpserver-*.json")
        yield f"{json.loads(record.read_text())['url']}lab/tree/{{}}.ipynb?token={token}&reset"
    finally:
        process.terminate()
        process.wait()


@pytest.fixture
def lab(browser, server):
    page = browser.new_page(viewport=SCREEN)
    page.set_default_timeout(PATIENCE)

    def opened(name):
        page.goto(server.format(name))
        page.locator(".jp-OutputArea-output").first.wait_for()
        page.locator("#jupyterlab-splash").wait_for(state="detached")
        return page

    yield opened
    page.close()


def change_theme(page, theme):
    page.evaluate("theme => jupyterapp.commands.execute('apputils:change-theme', { theme })", f"JupyterLab {theme}")
    page.locator(f"body[data-jp-theme-name='JupyterLab {theme}']").wait_for(state="attached")
    page.locator("#jupyterlab-splash").wait_for(state="detached")


def click_in(frame, selector):
    """With the real mouse. Playwright's own click does not allow for the frame's scale."""
    frame.scroll_into_view_if_needed()
    outer = frame.bounding_box()
    inner = frame.content_frame.locator(selector).evaluate("own => own.getBoundingClientRect().toJSON()")
    scale = outer["width"] / frame.evaluate("own => own.offsetWidth")
    across, down = inner["x"] + inner["width"] / 2, inner["y"] + inner["height"] / 2
    frame.page.mouse.click(outer["x"] + scale * across, outer["y"] + scale * down)


def test_a_trusted_notebook_steps_through_each_lesson(lab):
    page = lab("trusted")
    frames = [page.locator(".jp-Cell").nth(place).locator("iframe") for place in (0, 1)]
    first, second = (frame.content_frame for frame in frames)
    expect(first.locator(".excerpt").get_by_text("★ best")).to_be_in_viewport(ratio=1, timeout=PATIENCE)
    assert page.locator(".jp-OutputArea-output").first.bounding_box()["height"] <= ROOM
    history = page.evaluate("history.length")

    click_in(frames[0], ".tabs a[href='#round-1']")
    expect(first.locator(".step.current")).to_have_id("round-1/residuals")
    scrolled = frames[0].bounding_box()["y"]
    page.keyboard.press("ArrowRight")
    expect(first.locator(".step.current")).to_have_id("round-1/candidates")
    expect(first.locator(".step:visible")).to_have_count(1)
    expect(first.locator(".plot:visible")).to_have_count(1)
    expect(second.locator(".step.current")).to_have_id("curves")
    assert (frames[0].bounding_box()["y"], page.evaluate("history.length")) == (scrolled, history)

    # JupyterLab would delete the cell, and add another.
    page.keyboard.type("ddb")
    click_in(frames[1], "[data-does='next']")
    expect(second.locator(".step.current")).to_have_id("problem")
    expect(page.locator(".jp-Cell")).to_have_count(2)

    # Esc hands the keys back, at the lesson's own cell.
    page.keyboard.press("Escape")
    expect(page.locator(".jp-Cell").nth(1)).to_contain_class("jp-mod-active")
    page.keyboard.press("k")
    expect(page.locator(".jp-Cell").nth(0)).to_contain_class("jp-mod-active")
    expect(second.locator(".step.current")).to_have_id("problem")

    for theme, paper in (("Dark", "rgb(21, 27, 35)"), ("Light", "rgb(255, 255, 255)")):
        change_theme(page, theme)
        expect(first.locator(".lecture")).to_have_css("background-color", paper)

    # Shift and Enter moves on, here to a new last cell.
    click_in(frames[1], "[data-does='next']")
    expect(second.locator(".step.current")).to_have_id("algorithm")
    page.keyboard.press("Shift+Enter")
    expect(page.locator(".jp-Cell")).to_have_count(3)


def test_a_theme_that_changes_while_the_notebook_is_hidden_is_followed(browser):
    page = browser.new_page(viewport=SCREEN)
    page.set_content(tracer.adaboost()._repr_html_())
    lecture = page.locator("iframe").content_frame.locator(".lecture.started")
    expect(lecture).to_have_css("background-color", "rgb(255, 255, 255)")
    page.wait_for_timeout(300)  # for the first layout to settle, which would carry the change too
    page.evaluate("""() => {
        Object.assign(document.body.style, { display: "none", color: "white" });
        document.body.getBoundingClientRect();
        document.body.style.display = "";
    }""")
    expect(lecture).to_have_css("background-color", "rgb(21, 27, 35)")
    page.close()


def test_an_untrusted_notebook_has_the_static_view(lab):
    page = lab("untrusted")
    output = page.locator(".jp-OutputArea-output").first
    expect(output.get_by_text("This is the static view")).to_be_visible()
    expect(page.locator(".jp-Cell iframe")).to_have_count(0)
    expect(output.get_by_text("★ best")).to_be_in_viewport(ratio=1)
    assert output.bounding_box()["height"] <= ROOM

    output.get_by_text("Round 1.", exact=True).click()
    expect(output.locator("img:visible")).to_have_count(2)
    assert all(output.locator("img").evaluate_all("images => images.map(own => own.naturalWidth > 0)"))
    for theme in ("Dark", "Light"):
        change_theme(page, theme)
        found = Axe().run(page, ".jp-OutputArea-output", {"runOnly": ["color-contrast"]})
        assert found.response["violations"] == []
