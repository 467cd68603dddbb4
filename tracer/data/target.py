"""The target column becomes numbers, or classes in the user's own labels."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from tracer.data.columns import ColumnReader
from tracer.data.dataset import Bools, Dataset, Ints, Label
from tracer.data.numerals import NUMBERS, Form, is_gap_among_words
from tracer.data.raw import MOST_CLASSES, MOST_ROWS_TIMES_CLASSES, clean
from tracer.errors import TracerError, listing, quoted, suggestion

_MOST_NUMBERED_CLASSES = 20


@dataclass(frozen=True, eq=False)
class Task:
    """What a run can predict, and what to tell a user whose target is something else."""

    takes: Literal["classes", "two classes", "number", "either"]
    who: str  # the method or option that asks for this
    otherwise: str = ""  # what to use for any other target
    least: float = -np.inf  # of a number
    keeps_gaps: bool = False  # in numeric features, where otherwise they are filled
    features_vote: bool = False  # each feature holds a given classifier's predictions
    takes_only_numbers: bool = False  # as features, even one that is all gaps
    filled_later: Collection[str] = ()  # features whose gaps are kept for a fitted pipeline to fill
    known_classes: Sequence[str] = ()  # of a model that is already fitted

    def check_suits(self, data: Dataset) -> None:
        """For data that was prepared for another task."""
        classes = len(data.classes)
        suits = {"classes": classes > 0, "two classes": classes == 2, "number": not classes, "either": True}[self.takes]
        if not suits or data.train.y.min() < self.least:
            raise TracerError(f"{self.who} cannot be set beside these runs: it does not take the target as they do.")


@dataclass(frozen=True, eq=False)
class Target:
    name: str
    values: tuple[Any, ...]  # what each class's cells hold once read: numbers or words; empty for a numeric target
    labels: tuple[Label, ...]  # the same as typed
    sorted_classes: tuple[int, ...]
    task: Task
    given: tuple[Any, ...] = ()  # the labels as a DataFrame holds them

    @property
    def as_number(self) -> bool:
        """Whether it has two labels that are fitted as 0 and 1."""
        return bool(self.labels) and self.task.takes == "number"

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(map(str, self.labels))

    def read(self, column: ColumnReader) -> NDArray[Any]:
        if not self.values:
            numbers = column.numbers()
            if (too_low := numbers < self.task.least).any():
                problem = f"is below {self.task.least:g}, the least target that {self.task.who} takes."
                column.fail_at(int(too_low.argmax()), f"{problem} Correct it, or use {self.task.otherwise}.")
            return numbers
        found = np.array(column.words) if isinstance(self.values[0], str) else column.numbers()
        codes = np.full(len(found), -1)
        for code, value in enumerate(self.values):
            codes[found == value] = code
        if (codes < 0).any():
            column.fail_at(int(codes.argmin()), f"is not one of the training labels, {listing(self.labels)}.")
        return codes.astype(float) if self.as_number else codes


def rows_without_target(column: ColumnReader, classes: Sequence[str] = ()) -> Bools:
    """Among words, NA and its like are a class only if they are one of two, or among the `classes` that are known."""
    if column.is_numeric:
        return column.gaps() & ~np.isin(column.words, classes) if classes else column.gaps()
    others = {word for word in set(column.words) if word in classes or not is_gap_among_words(word)}
    return np.array([not word or (len(others) > 1 and word not in others) for word in column.words])


def read_target(column: ColumnReader, task: Task, positive: object, categorical: bool) -> Target:
    name = quoted(column.name)
    numeric = column.is_numeric and not categorical
    is_typed = not isinstance(column.reader.table.columns[column.index], np.ndarray)
    if numeric and is_typed and len(set(column.cells)) == 2:
        numeric = set(column.forms.values()) <= NUMBERS  # any two values are labels, even 0 and "x"
    if numeric:
        found = column.numbers(f" If the values are classes, add --categorical {name}.")
    else:
        column.check_spelling()
        found = np.array(column.words, dtype=object)
        if task.takes == "number" and len(set(column.words)) > 2:
            column.numbers()
        if not categorical and len(set(column.words)) > 2:
            column.check_is_words()
            if errors := column.cells_of(Form.ERROR):
                advice = f"Correct it, or add --categorical {name} if it is a class."
                column.fail(errors[0], f"is a spreadsheet error. {advice}")
    values, first_rows = np.unique(found, return_index=True)
    if len(values) < 2:
        raise TracerError(
            f"The target {name} has only one value, {quoted(column.cells[0])}, so there is nothing to learn. "
            "Add rows with another value, or choose another column with --target."
        )
    if numeric and (task.takes == "number" or (task.takes == "either" and len(values) > 2)):
        if positive is not None:
            raise TracerError(f"--positive is for a target with two classes, but {name} is fitted as a number.")
        if task.takes == "either" and not look_continuous(values, len(found)):
            column.reader.notes.append(
                f"Fitted {name} as a number. If its {len(values)} values are classes, add {task.otherwise}."
            )
        return Target(column.name, (), (), (), task)

    _check_classes(name, values, len(found), numeric, task)
    labels = _as_typed(column, first_rows.tolist(), values.tolist())
    order = list(range(len(values)))
    if not numeric and all(column.forms[column.cells[row]] in (Form.PLAIN, Form.POINT) for row in first_rows):
        order.sort(key=lambda code: float(str(values[code]).replace("−", "-")))
    in_sort_order = list(order)
    if positive is not None and _position(positive, labels, values.tolist()) == order[0]:
        order.reverse()
    return Target(
        column.name,
        tuple(values.tolist()[code] for code in order),
        tuple(labels[code] for code in order),
        tuple(order.index(code) for code in in_sort_order),
        task,
        _as_given(column, first_rows[order]),
    )


def look_continuous(values: NDArray[Any], rows: int) -> bool:
    return bool((values % 1).any()) or len(values) > min(_MOST_NUMBERED_CLASSES, max(3, rows / 2))


def _check_classes(name: str, values: NDArray[Any], rows: int, numeric: bool, task: Task) -> None:
    count = len(values)
    if count == 2:
        return
    if task.takes == "two classes":
        raise TracerError(
            f"{task.who} is for two classes, but the target {name} has {count:,} values "
            f"({listing(values.tolist(), 5)}). Use {task.otherwise}, or choose another --target."
        )
    if numeric and look_continuous(values, rows):
        raise TracerError(
            f"The target {name} looks continuous ({count:,} different numbers), and {task.who} needs classes. Use "
            f"{task.otherwise}, choose another --target, or add --categorical {name} if the numbers are classes."
        )
    if count > MOST_CLASSES:
        raise TracerError(f"The target {name} has {count:,} classes; the limit is {MOST_CLASSES}. Check --target.")
    if count * rows > MOST_ROWS_TIMES_CLASSES:
        raise TracerError(
            f"With the {count} classes of {name}, the limit is {MOST_ROWS_TIMES_CLASSES // count:,} rows. "
            "Trace a sample of the rows, or group the classes."
        )


def _as_typed(column: ColumnReader, rows: list[int], values: list[Any]) -> list[Label]:
    """A label is a number only if that prints as it was typed: 1 is, and +1 stays text."""
    source = column.reader.table.columns[column.index]
    if isinstance(source, np.ndarray):
        return list(source[rows].tolist())
    cells = [column.cells[row] for row in rows]
    if not any(isinstance(cell, str) for cell in cells):
        return cells
    typed: list[Label] = [clean(str(cell)) for cell in cells]
    if isinstance(values[0], str):
        return typed
    numbers: list[Label] = [int(v) if str(int(v)) == text else v for v, text in zip(values, typed, strict=True)]
    return numbers if [str(number) for number in numbers] == typed else typed


def _as_given(column: ColumnReader, rows: Ints) -> tuple[Any, ...]:
    table = column.reader.table
    return () if table.frame is None else tuple(table.frame.iloc[table.lines[rows] - 1, column.index])


def _position(positive: object, labels: list[Label], values: list[Any]) -> int:
    if len(labels) > 2:
        raise TracerError(f"--positive is for a target with two classes, but this one has {len(labels)}.")
    wanted = clean(str(positive)).casefold()
    for code, (label, value) in enumerate(zip(labels, values, strict=True)):
        as_number = [] if isinstance(value, str) else [f"{value:g}", f"{value:+g}", str(value)]
        if wanted == str(label).casefold() or wanted.replace("−", "-") in as_number:
            return code
    raise TracerError(f"--positive: the target has no label {quoted(positive)}. {suggestion(wanted, map(str, labels))}")
