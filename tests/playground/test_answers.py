"""What the app asks of Python, answered here without a browser."""

import json
import shlex

import openpyxl
import pandas as pd
import pytest
from click.testing import CliRunner
from matrices import A_FEW_EXAMPLES, usually
from samples import WORDS

import tracer
from tracer.api.gallery import example_names, load_example
from tracer.cli.app import main
from tracer.playground.answers import answer
from tracer.playground.challenges import CHALLENGES
from tracer.playground.state import State, with_method


def ask(do, content=None, **request):
    text, file = answer(json.dumps({"do": do, **request}), content)
    return json.loads(text) | ({"content": file} if file else {})


def example(name, **options):
    state = ask("open", example=name)["state"]
    return state | {"options": state["options"] | options}


def read(text, name="mine.csv", method="adaboost"):
    return ask("read", text if isinstance(text, bytes) else text.encode(), name=name, method=method)


def edited(state, line, column, text):
    rows = [list(row) for row in state["table"]["rows"]]
    rows[line][column] = text
    return state | {"table": state["table"] | {"rows": rows}}


@pytest.mark.parametrize("name", example_names())
def test_an_example_gives_the_packages_own_numbers(name):
    expected = getattr(tracer, load_example(name).algorithm)(example=name).summary()
    found = pd.DataFrame(ask("numbers", example=name)["summary"])
    pd.testing.assert_frame_equal(found.astype(expected.dtypes), expected, check_exact=True)


@pytest.mark.parametrize("name", usually(example_names(), *A_FEW_EXAMPLES))
def test_next_goes_through_the_lecture_pages_own_steps(name):
    state, wanted, seen = example(name, rounds="2") if name == "moons" else example(name), "data", []
    while wanted:
        step = ask("step", state=state, step=wanted)
        seen.append(step["name"])
        assert ask("arithmetic", state=state, step=step["name"])["notes"]
        wanted = step["html"].partition("</section>")[2].partition('id="')[2].partition('"')[0]
    page = ask("file", state=state, kind="html")["content"].decode()
    screens = [part.split('"')[2] for part in page.split('<div class="step')[1:] if "aside" not in part.split('"')[0]]
    assert seen == screens[1 : screens.index("small-print")]


def test_a_step_that_the_run_lacks_leads_to_the_nearest():
    state = example("textbook")
    names = [
        ask("step", state=state, step=own)["name"] for own in ("round-9/vote", "round-2/none", "round-2/last", "?")
    ]
    assert names == ["round-3/vote", "round-2/candidates", "round-2/vote", "problem"]


def test_the_learning_rate_never_changes_by_itself():
    rare = "x,y\n" + "".join(f"{x},{int(x in (7, 91))}\n" for x in range(100))
    state = read(rare, method="gbm")["state"]
    assert float(state["options"]["learning_rate"]) < 1  # the command's own choice, now on the slider
    view = ask("view", state=state | {"options": {"learning_rate": "1"}})
    assert "--learning-rate 1" in view["command"]
    assert not view["notes"]


def test_the_command_repeats_the_run_on_the_downloaded_data(tmp_path, monkeypatch):
    state = edited(example("statquest-regression", rounds="4", holdout="0.2"), 2, -1, "90")
    data, workbook = (ask("file", state=state, kind=kind) for kind in ("csv", "xlsx"))
    monkeypatch.chdir(tmp_path)
    (tmp_path / data["name"]).write_bytes(data["content"])
    assert (
        CliRunner().invoke(main, [*shlex.split(ask("view", state=state)["command"])[1:], "-o", "a.xlsx"]).exit_code == 0
    )
    assert (tmp_path / "a.xlsx").read_bytes() == workbook["content"]


def test_a_downloaded_workbook_opens_as_the_same_run():
    state = example("statquest-xgboost-regression", gamma="130")
    again = read(ask("file", state=state, kind="xlsx")["content"], "mine.xlsx")["state"]
    assert again["method"] == "xgboost"
    assert ask("view", state=again)["summary"] == ask("view", state=state)["summary"]


def test_a_table_reads_alike_however_it_comes(tmp_path):
    frame = pd.DataFrame({"dose": [0.5, 1.25, 2, 3.5], "well": ["no", "yes", "no", "yes"]})
    frame.to_excel(tmp_path / "a.xlsx", index=False)
    states = [
        read(frame.to_csv(index=False)),
        read("\ufeff" + frame.to_csv(index=False, sep=";", decimal=",", lineterminator="\r\n")),
        read(frame.to_csv(index=False, sep="\t"), "pasted.txt"),
        read(frame.to_csv(index=False, sep="\t", decimal=","), "pasted.txt"),
        read((tmp_path / "a.xlsx").read_bytes(), "a.xlsx"),
    ]
    summaries = {ask("view", state=own["state"]).get("summary") for own in states}
    assert len(summaries) == 1
    assert "dose ≤ 0.875" in summaries.pop()


def test_a_handle_names_its_line_even_after_blank_and_unused_rows():
    state = read("x,y\n1,a\n2,a\n3,b\n4,b\n5,a\n")["state"]
    state = edited(edited(edited(state, 2, 0, ""), 2, 1, ""), 3, 1, "")
    assert [point[:2] for point in ask("view", state=state)["handles"]["points"]] == [[1, 1], [4, 4], [5, 5]]


def test_the_axes_hold_still_under_a_dragged_point():
    state = example("quadratic")
    ranges = [axis["range"] for axis in ask("view", state=state)["handles"]["axes"]]
    moved = edited(state, 1, 0, str(ranges[0][1] - 0.001))
    assert [
        axis["range"] for axis in ask("view", state=moved, ranges=ranges, only_board=True)["handles"]["axes"]
    ] == ranges
    assert ask("view", state=moved, ranges=ranges)["handles"]["axes"][0]["range"][1] > ranges[0][1]


def test_adaboost_turns_to_numbers_only_for_a_continuous_target():
    def options(targets, **earlier):
        text = "x,y\n" + "".join(f"{x},{y}\n" for x, y in enumerate(targets))
        state = State.from_json(read(text, method="gbm")["state"])
        return with_method(state, "adaboost", earlier).typed

    assert options([0.5, 1.5, 2.5, 2.5])["convention"] == "r2"
    assert "convention" not in options([0.5, 0.5, 1.5, 1.5])
    assert options([0, 0, 1, 1, 2, 2], convention="textbook")["convention"] == "textbook"


def test_another_method_keeps_the_table_and_suits_itself_to_it():
    state = ask("switch", state=example("quadratic"), method="adaboost")["state"]
    assert state["options"] == {"convention": "r2", "learning_rate": "1"}
    state = ask("switch", state=example("textbook"), method="xgboost")["state"]
    assert "X &lt; 4.5" in ask("view", state=state)["summary"]


def test_the_sliders_stay_when_the_method_or_the_target_changes():
    pool = example("mit-6034-2012", learning_rate="0.5")
    away = ask("switch", state=pool, method="gbm")["state"]
    assert away["options"]["learning_rate"] == "0.5"
    assert ask("switch", state=away, method="adaboost", earlier=pool["options"])["state"] == pool
    state = ask("switch", state=example("moons", depth="1"), target="x1")["state"]
    assert (state["options"]["learning_rate"], state["options"]["depth"]) == ("0.3", "1")
    assert "Training MSE" in ask("view", state=state)["summary"]


@pytest.mark.parametrize(
    ("state", "words"),
    [
        (lambda: edited(example("quadratic"), 3, 0, "abc"), "line 4, column 'x': 'abc' is not a number"),
        (lambda: example("textbook", rounds="many"), "--rounds must be a whole number"),
        (lambda: example("textbook", round="2"), "no option 'round'"),
        (lambda: example("textbook", test="/etc/passwd"), "does not take --test"),
        (lambda: example("textbook") | {"method": "forest"}, "no method 'forest'"),
        (lambda: example("textbook") | {"table": {"rows": [[1]]}}, "damaged"),
        (lambda: example("moons", rounds="10000"), "run: tracer gbm moons.csv --rounds 10000"),
    ],
)
def test_a_mistake_gets_a_message(state, words):
    assert words in ask("view", state=state())["message"]


def test_a_file_that_will_not_do_is_refused_by_its_own_name():
    assert "run: tracer gbm big.csv" in read("x,y\n" + "1,2\n" * 2001, "big.csv")["message"]
    assert "run: tracer adaboost big.csv" in read(b"1" * 5_000_001, "big.csv")["message"]
    assert read(b"%PDF", "notes.pdf")["message"].startswith("notes.pdf: .pdf files cannot be read")


def test_a_students_text_stays_text(tmp_path):
    rows = [["<b>x</b>", "<i>y"], *([word, ["<script>", "=1+1"][at % 2]] for at, word in enumerate(WORDS * 2))]
    state = ask("open", method="adaboost", options={}, table={"name": "../<u>", "rows": rows})["state"]
    view, step = ask("view", state=state), ask("step", state=state, step="round-1/weights")
    sources = ask("arithmetic", state=state, step="round-1/weights")["sources"]
    html = "".join([view["board"], view["curves"], view["summary"], step["html"], sources])
    assert not any(tag in html for tag in ("<b>x", "<i>", "<script>", "<u>", "<r>"))
    workbook = ask("file", state=state, kind="xlsx")
    assert workbook["name"] == "u-adaboost.xlsx"
    (tmp_path / "a.xlsx").write_bytes(workbook["content"])
    cells = [cell for row in openpyxl.load_workbook(tmp_path / "a.xlsx")["Data"].rows for cell in row]
    assert {cell.data_type for cell in cells if cell.value == "=1+1"} == {"s"}


SOLUTIONS = {
    "all-ten": lambda state: state | {"options": {"convention": "standard"}},
    "half": lambda state: edited(edited(state, 8, -1, "-1"), 9, -1, "-1"),
    "stumped": lambda state: edited(state, 4, -1, "no"),
    "parabola": lambda state: state | {"options": state["options"] | {"rounds": "100"}},
    "overfit": lambda state: state | {"options": state["options"] | {"rounds": "100", "depth": "5"}},
    "prune": lambda state: state | {"options": state["options"] | {"gamma": "100", "reg_lambda": "1"}},
}


@pytest.mark.parametrize("name", [challenge.name for challenge in CHALLENGES])
def test_a_challenge_starts_unmet_and_can_be_met(name):
    state = ask("open", challenge=name)["state"]
    assert ask("view", state=state, trying=name)["met"] is None
    assert ask("view", state=SOLUTIONS[name](state), trying=name)["met"] == name
    assert ask("view", state=SOLUTIONS[name](state))["met"] is None


def test_a_challenge_is_not_met_by_changing_the_question():
    cheats = [
        edited(example("textbook"), 8, -1, "0"),
        example("textbook", depth="3"),
        example("quadratic", depth="1", rounds="100", holdout="0.9"),
        example("statquest-xgboost-regression", gamma="1000"),
        example("statquest-xgboost-regression", min_child_weight="100"),
        read("x,y\n1,a\n1,b\n2,a\n2,b\n")["state"],
    ]
    assert not any(
        ask("view", state=state, trying=name)["met"] for state in cheats for name in SOLUTIONS if name != "half"
    )
