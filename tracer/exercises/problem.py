"""One student's problem: its rows, the lesson that they give, and the questions that are asked of it."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from hashlib import sha256
from typing import Any, NamedTuple

from tracer.data.dataset import Dataset
from tracer.document.display import Display
from tracer.document.model import Cell, Document, Table
from tracer.exercises.topics import TOPICS, Ask, Topic
from tracer.frozen import frozen
from tracer.methods import METHODS
from tracer.sheets.handles import table_key
from tracer.sheets.plan import Plan
from tracer.trace.options import Options
from tracer.trace.run import AnyRun
from tracer.trace.story import Story


@dataclass(frozen=True)
class Assignment:
    """What all the problems of a set share."""

    method: str
    options: Options  # the method's
    steps: Sequence[str]

    @property
    def topic(self) -> Topic:
        return TOPICS[self.method]

    def run(self, data: Dataset) -> AnyRun:
        """Ready to fit."""
        return METHODS[self.method].run(data, {**self.options, "depth": 1})


class Question(NamedTuple):
    name: str  # as in error_1, or weight_2_7 for row 7 in round 2
    prompt: str
    round: int
    cell: Cell
    ask: Ask

    @property
    def is_split(self) -> bool:
        return self.ask.step == "split"


@frozen
class Problem:
    assignment: Assignment
    student: str
    data: Dataset

    @cached_property
    def run(self) -> AnyRun:
        return self.assignment.run(self.data).fit(lambda done, rounds: None)

    @cached_property
    def document(self) -> Document:
        lesson = METHODS[self.assignment.method].lesson(self.run)
        return lesson.document(Story((), ""), Plan(tuple(self.run.round_numbers)), figures=False)

    @cached_property
    def display(self) -> Display:
        return Display(self.document)

    @cached_property
    def questions(self) -> list[Question]:
        """Each after those that it depends on."""
        return [
            question
            for number in self.run.settings.numbers
            for ask in self.assignment.topic.asks(self.run, number)
            if ask.step in self.assignment.steps
            for question in self._questions_of(ask, number)
        ]

    def _questions_of(self, ask: Ask, number: int) -> Iterator[Question]:
        table, column, row = ask.cell.table, ask.cell.column, ask.cell.row
        if row and ask.step == "start":
            yield Question(ask.name, ask.heading, number, Cell(table, column, row), ask)
        elif row:
            yield Question(
                f"{ask.name}_{number}", f"Round {number}: {ask.heading}", number, Cell(table, column, row), ask
            )
        else:
            for key in range(1, len(self.data.train) + 1):
                prompt = f"Round {number}, row {key}: {ask.heading}"
                yield Question(f"{ask.name}_{number}_{key}", prompt, number, Cell(table, column, key), ask)

    @cached_property
    def answers(self) -> dict[str, Any]:
        return {question.name: self.display.evaluator.cell(question.cell) for question in self.questions}

    def candidates(self, number: int) -> Table:
        return self.document.tables[table_key(number, "node1")]

    @cached_property
    def code(self) -> str:
        """Tells this problem from any other, and gives nothing away."""
        assignment, rows = self.assignment, self.data.train
        text = json.dumps(
            [assignment.method, assignment.options, assignment.steps, self.student, rows.x.tolist(), rows.y.tolist()],
            sort_keys=True,
        )
        return "P" + sha256(text.encode()).hexdigest()[:10].upper()
