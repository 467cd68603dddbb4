"""What a student has made: a method, its options and a table. It comes from a link or a file, and so is checked."""

import csv
import io
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from functools import cache, cached_property, lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tracer.api.gallery import load_example
from tracer.api.resolve import Result, read_tables, run_method, workbook_options
from tracer.data.raw import RawTable
from tracer.data.target import look_continuous
from tracer.errors import TracerError, quoted, suggestion
from tracer.maths.numbers import plain
from tracer.methods import METHODS
from tracer.trace.options import DATA_OPTIONS, DEFAULT_ROUNDS, HELD_OUT_OPTIONS, ROUNDS_WITH_PATIENCE, Option, checked

# docs/playground.md states these.
MOST_ROWS, MOST_COLUMNS, MOST_BYTES = 2_000, 40, 5_000_000
MOST_WORK = 5_000_000  # rows × columns × rounds
_FOR_READING = ("sheet", "range", "no_header", "encoding")  # spent once the file has become a table
_NAMING_FILES = ("example", "test")
_FEW_ROWS = 30
MAIN_SLIDERS = ("rounds", "learning_rate", "depth")
_ABOUT_THE_TARGET = ("positive", "loss", "quantile", "leaf_step", "init")

Typed = Mapping[str, Any]  # options as on a command line: a text, a list of texts, or True for a flag


@dataclass(frozen=True)
class Sheet:
    """A table as it is typed. Its first row has the columns' names."""

    name: str  # of its file, without the extension
    rows: tuple[tuple[str, ...], ...]
    semicolons: bool = False  # which tells the reader that a comma may be a decimal mark

    @classmethod
    def of(cls, table: RawTable, name: str) -> "Sheet":
        check_size(len(table), len(table.names), name)
        columns = [["" if cell is None else plain(cell) for cell in cells] for cells in table.columns]
        return cls(Path(name).stem, (tuple(table.names), *zip(*columns, strict=True)), table.semicolons)

    @classmethod
    def from_json(cls, given: Any) -> "Sheet":
        rows = given.get("rows") if isinstance(given, dict) else None
        is_grid = isinstance(rows, list) and rows and all(isinstance(row, list) for row in rows)
        if not rows or not is_grid or not all(isinstance(cell, str) for row in rows for cell in row):
            raise TracerError("The table in this link is damaged. Ask for the link again.")
        name = "".join(sign for sign in str(given.get("name")) if sign.isalnum() or sign in " -_")[:60].strip()
        width = max(map(len, rows))
        check_size(len(rows) - 1, width, f"{name or 'data'}.csv")
        padded = tuple((*row, *[""] * (width - len(row))) for row in rows)
        return cls(name or "data", padded, given.get("semicolons") is True)

    @property
    def file_name(self) -> str:
        return f"{self.name}.csv"

    @cached_property
    def content(self) -> bytes:
        text = io.StringIO()
        csv.writer(text, delimiter=";" if self.semicolons else ",", lineterminator="\n").writerows(self.rows)
        return text.getvalue().encode(errors="replace")


@dataclass(frozen=True)
class State:
    method: str
    options: tuple[tuple[str, Any], ...]  # as typed, with tuples for lists
    table: Sheet
    example: str = ""  # that the table came from, whether or not it has been edited since

    @classmethod
    def of(cls, method: Any, options: Any, table: Sheet, example: Any = "") -> "State":
        if not isinstance(method, str) or method not in METHODS:
            raise TracerError(f"There is no method {quoted(method)}. {suggestion(str(method), METHODS)}")
        own = {name: tuple(map(str, value)) if isinstance(value, list) else value for name, value in options.items()}
        own = {name: value if isinstance(value, bool | tuple) else str(value) for name, value in own.items()}
        return cls(method, tuple(sorted(own.items())), table, load_example(str(example)).name if example else "")

    @classmethod
    def from_json(cls, given: Mapping[str, Any]) -> "State":
        return cls.of(given["method"], given["options"], Sheet.from_json(given["table"]), given.get("example"))

    def as_json(self) -> dict[str, Any]:
        return asdict(self) | {"options": self.typed}

    @property
    def typed(self) -> dict[str, Any]:
        return dict(self.options)

    @cached_property
    def is_unedited(self) -> bool:
        return bool(self.example) and self.table.rows == _sheet_of(self.example).rows

    def with_options(self, **changes: Any) -> "State":
        return State.of(self.method, self.typed | changes, self.table, self.example)


def check_size(rows: int, columns: int, name: str) -> None:
    if rows > MOST_ROWS or columns > MOST_COLUMNS:
        raise TracerError(
            f"The playground takes up to {MOST_ROWS:,} rows and {MOST_COLUMNS} columns, and {name} has {rows:,} and "
            f"{columns:,}. Install boost-tracer, and run: tracer gbm {name} -o lecture.html"
        )


def _parsed(method: str, typed: Typed) -> dict[str, Any]:
    known = {option.name: option for option in METHODS[method].options}
    if named := [name for name in _NAMING_FILES if name in typed]:
        raise TracerError(f"The playground has one table, and so does not take --{named[0]} among its options.")
    values = {
        name: known[name].parsed(own) if name in known and isinstance(own, str) else own for name, own in typed.items()
    }
    return checked(values, known.values())


def _as_typed(options: Mapping[str, Any], known: Sequence[Option]) -> dict[str, Any]:
    typed: dict[str, Any] = {}
    for option in (own for own in known if own.name in options and own.name not in _NAMING_FILES + _FOR_READING):
        texts = option.words(option.check(options[option.name]))[1::2]
        typed[option.name] = (
            True if option.kind == "flag" else texts if option.kind in ("names", "rows by round") else texts[0]
        )
    return typed


@lru_cache(maxsize=3)  # this run, the one before it, and a pinned one
def run_of(state: State) -> Result:
    """The command's own run, on the table saved as a file."""
    options, (names, *rows) = _parsed(state.method, state.typed), state.table.rows
    rounds = options.get("rounds", ROUNDS_WITH_PATIENCE if "patience" in options else DEFAULT_ROUNDS)
    if len(rows) * len(names) * rounds > MOST_WORK:
        raise TracerError(
            f"{rounds:,} rounds on this table are too much for the playground. Use fewer, or download the data, "
            f"install boost-tracer and run: tracer {state.method} {state.table.file_name} --rounds {rounds}"
        )
    with TemporaryDirectory() as folder:
        path = Path(folder, state.table.file_name)
        path.write_bytes(state.table.content)
        result = run_method(state.method, str(path), options)
    if not state.is_unedited:
        return result
    return replace(result, story=replace(result.story, source=load_example(state.example).source, as_published=False))


@cache
def _sheet_of(example: str) -> Sheet:
    path = load_example(example).path
    return Sheet.of(read_tables(path, {})[0], Path(path).name)


def of_example(name: str, method: str | None = None, typed: Typed | None = None) -> State:
    """With the example's own options, unless the method is another."""
    example = load_example(name)
    method = method or example.algorithm
    known = METHODS[example.algorithm].options if method == example.algorithm else DATA_OPTIONS
    options = _as_typed(example.options, known) | dict(typed or {})
    if "draws" in options:  # they go when the number of rounds changes, and then the rows are drawn at random
        options["resample"] = True
    return State.of(method, options, _sheet_of(example.name), name)


def of_file(path: str, method: str, typed: Typed) -> State:
    """A workbook of ours brings its method and its settings too."""
    if Path(path).is_file() and Path(path).stat().st_size > MOST_BYTES:
        raise TracerError(
            f"The playground takes files of up to {MOST_BYTES // 10**6} MB. Install boost-tracer, and run: "
            f"tracer {method} {Path(path).name} -o lecture.html"
        )
    table = read_tables(path, _parsed(method, typed))[0]
    sheet = Sheet.of(table, Path(path).name)
    own: dict[str, Any] = {"categorical": sorted(table.categorical)} if table.categorical else {}
    if table.saved_run:
        if table.saved_run.test is not None:
            raise TracerError(
                f"{table.source} has held-out rows from another file, which the playground does not take."
            )
        method = next((name for name in METHODS if table.saved_run.command.startswith(f"tracer {name}")), method)
        own |= table.roles | _as_typed(workbook_options(table, METHODS[method], {})[0], METHODS[method].options)
    given = {name: value for name, value in typed.items() if name not in _FOR_READING}
    return State.of(method, own | given, sheet)


def settled(state: State) -> State:
    """With its learning rate spelt out, so that it never changes by itself."""
    if "learning_rate" in state.typed:
        return state
    return state.with_options(learning_rate=plain(float(run_of(state).run.settings.learning_rate)))


def suited(state: State) -> State:
    """For a method that was picked apart from the table: what it needs, to have anything to show on this one."""
    if state.method == "xgboost" and len(state.table.rows) <= _FEW_ROWS and "min_child_weight" not in state.typed:
        return state.with_options(min_child_weight="0")
    if state.method == "adaboost" and _targets(state) is None:
        for_numbers = state.with_options(convention="r2")
        if (y := _targets(for_numbers)) is not None and look_continuous(np.unique(y), len(y)):
            return for_numbers
    return state


def _targets(state: State) -> NDArray[Any] | None:
    """Of all its rows, or None if it cannot be run."""
    try:
        data = run_of(state).run.data
    except TracerError:
        return None
    return np.concatenate([rows.y for rows in data.row_sets.values()])


def with_method(state: State, method: str, earlier: Typed) -> State:
    """`earlier` has the options with which that method was last used on this table."""
    shared = {option.name for option in (*DATA_OPTIONS, *HELD_OUT_OPTIONS)} | set(MAIN_SLIDERS)
    options = {name: value for name, value in earlier.items() if name not in shared}
    options |= {name: value for name, value in state.options if name in shared}
    if "pool" in options:
        options.pop("depth", None)
    return suited(State.of(method, options, state.table, state.example))


def with_target(state: State, target: str) -> State:
    """The options that were about the old target go, and so does any other use of the new one's column."""
    options = {}
    for name, value in state.options:
        rest = [own for own in value if own != target] if isinstance(value, tuple) else value
        if name not in _ABOUT_THE_TARGET and rest not in ([], target):
            options[name] = rest
    if options.get("convention") == "r2":
        del options["convention"]
    return suited(State.of(state.method, options | {"target": target}, state.table, state.example))


def opening(method: str | None, file: str | None, options: Typed) -> State:
    """What a playground that is built with these arguments opens on."""
    typed = dict(options)
    example = typed.pop("example", None)
    if file and example:
        raise TracerError("Give a data file or --example, but not both.")
    name = method or (load_example(example).algorithm if example else "adaboost")
    if name not in METHODS:
        raise TracerError(f"There is no method {quoted(name)}. {suggestion(name, METHODS)}")
    if file:
        return settled(of_file(file, name, typed))
    return settled(of_example(example or METHODS[name].default_example(_parsed(name, typed)), name, typed))
