"""A method's lesson, told of a model that was fitted elsewhere: its cuts are ranked, and its figures are its own."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

from tracer.document.display import Display
from tracer.document.evaluate import Evaluator, Unavailable
from tracer.document.model import Cell, Column, Document, Step, Table
from tracer.lessons.lesson import Lesson
from tracer.lessons.live.size import LiveSize
from tracer.lessons.plan import Plan
from tracer.lessons.tables.candidates import CandidateMaker
from tracer.maths.expr import join
from tracer.maths.notation import PLAIN, Notation
from tracer.trace.run import Story

# By their table's topic and their own key, the columns whose values are the model's, each with what to call them.
_STORED = {
    ("splits", "value"): "The leaf values",
    ("splits", "vote"): "The leaves' classes",
    ("summary", "alpha"): "The learner's weight",
    ("summary", "start"): "The start",
    ("final", "start"): "The start",
}


_AS_STORED = "as the model has it. The usual formula gives another figure on these rows."


def _what_is_stored(table: Table, column: Column) -> str | None:
    return _STORED.get((table.topic, column.key.rstrip("0123456789")))


def _remark(table: Table, stored: Sequence[Column]) -> str:
    return f"{_what_is_stored(table, stored[-1])}: {_AS_STORED}"


def _without_formulas(table: Table, stored: Sequence[Column]) -> Table:
    """A formula that does not give the model's figure must not stand beside it."""
    if not stored:
        return table
    columns = [replace(own, formula=None) if own in stored else own for own in table.columns]
    sentence = None if table.upright else table.sentence
    return replace(table, columns=columns, method=[_remark(table, stored)], sentence=sentence)


def _as_stored_on_screen(step: Step, remarks: Mapping[str, str]) -> Step:
    """A figure that cannot be worked out is no question for the room. `remarks` go by their tables' keys."""
    remark = next((remarks[own.key] for own in step.blocks if isinstance(own, Table) and own.key in remarks), None)
    if not step.staging or not remark:
        return step
    notes = "Ask what could make the two differ: rows drawn for the tree, weights, or a constraint."
    return step.staged(replace(step.staging, question="", sentence=remark, notes=notes))


class _NeverLive(LiveSize):
    def why_not_live(self) -> str:
        return "its trees are a fitted model's own, and an edit could not fit them again"


class ModelLesson:
    """Stands in for the lesson that it wraps."""

    def __init__(self, lesson: Lesson, candidate_table: CandidateMaker, gives_its_values: bool) -> None:
        lesson.candidate_table = candidate_table
        self.run, self.live_size = lesson.run, _NeverLive(lesson.run)
        self.context, self.margin_section, self.fit_figure = lesson.context, lesson.margin_section, lesson.fit_figure
        self._lesson, self._gives_its_values = lesson, gives_its_values

    def document(
        self, story: Story, plan: Plan, figures: bool, digits: int | None = None, notation: Notation = PLAIN
    ) -> Document:
        document = self._lesson.document(story, plan, figures, digits, notation)
        evaluator = Display(document).evaluator
        stored = {key: self._only_stored(table, evaluator) for key, table in document.tables.items()}
        remarks = {key: _remark(document.tables[key], columns) for key, columns in stored.items() if columns}
        document = document.with_tables(lambda table: _without_formulas(table, stored.get(table.key, ())))
        sections = [
            replace(own, steps=[_as_stored_on_screen(step, remarks) for step in own.steps]) for own in document.sections
        ]
        method = join(f"The trees of a fitted {self.run.title} model. ", document.method)
        title = re.sub("Classifier|Regressor", "", document.title)  # too long a word for a title screen
        return replace(document, title=title, sections=sections, method=method)

    def _only_stored(self, table: Table, evaluator: Evaluator) -> list[Column]:
        """The columns whose formulas do not give the model's own figures."""
        own = [column for column in table.columns if _what_is_stored(table, column) and column.values is not None]
        return [column for column in own if not self._holds(table, column, evaluator)]

    def _holds(self, table: Table, column: Column, evaluator: Evaluator) -> bool:
        values = [evaluator.cell(Cell(table.key, column.key, key)) for key in table.keys]
        room = 1e-4 * max((abs(value) for value in values if not isinstance(value, str)), default=0) + 1e-7
        try:
            found = [
                (value, evaluator.value(formula, key))
                for key, value in zip(table.keys, values, strict=True)
                if value != "" and (formula := column.formula_at(key))
            ]
        except Unavailable:  # a shortened document lacks the rows
            return self._gives_its_values
        except (ArithmeticError, ValueError, IndexError):  # a leaf has none of them
            return False
        return all(
            a == b or (not isinstance(a, str) and not isinstance(b, str) and abs(a - b) <= room) for a, b in found
        )
