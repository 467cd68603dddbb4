"""The final prediction, laid out as a sum over the rounds."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Sequence

import numpy as np

from tracer.data.dataset import Floats
from tracer.document.figures import Figure
from tracer.document.handles import Handle
from tracer.document.model import Column, Kind, Section, Step, Table, facts, step
from tracer.lessons.context import Context
from tracer.lessons.handles import FINAL_ROUND
from tracer.lessons.live.try_a_point import TryAPoint
from tracer.lessons.row_set import SET_NAMES, RowSet, row_sets
from tracer.lessons.rule_text import visible
from tracer.maths import symbols as sym
from tracer.maths.expr import Expr, Operand, Ref, join, lift, listed, total, when
from tracer.maths.functions import SUM
from tracer.maths.printed import InRound
from tracer.trace.metrics import PredictionColumns
from tracer.trace.run import leaves_by_member

MOST_ROUND_COLUMNS = 6
StepCell = Callable[[int], Ref]  # from a round's number, what it adds to a row's score


class FinalColumns(PredictionColumns):
    score = Handle(sym.final_score)


class FinalTables(ABC):
    headline = "Each row's prediction, as the sum of its parts."  # of a number

    def __init__(self, context: Context) -> None:
        run, self.context = context.run, context
        self.numbers = list(run.settings.numbers) if context.live else [record.number for record in run.ensemble]
        self.sets = [
            rows.limited(context.plan.rows, run.misfit(rows.y, rows.score()), "worst fitted of the rest")
            for rows in row_sets(context)
        ]

    @abstractmethod
    def columns(self, rows: RowSet, own: PredictionColumns, score: Floats) -> list[Column]:
        """The parts of each row's score, their sum, and the answer. `score` is that of the rows shown."""

    @abstractmethod
    def sentence(self) -> Operand: ...

    @abstractmethod
    def method(self, rows: RowSet, own: PredictionColumns) -> list[Operand]: ...

    def section(self, figure: Figure | None, point: TryAPoint, *more: Step) -> Section:
        """`figure` shows the whole ensemble."""
        context, (training, *held_out) = self.context, map(self._table, self.sets)
        headline = lift(self.headline)
        counts = [self._missed_table(rows) for rows in row_sets(context)] if context.labels else []
        if counts:
            headline = join(
                "The ensemble misses ", listed(filter(None, (own.sentence for own in counts)), ", and "), "."
            )
        steps = [step("final", training, *held_out, *counts, figure), *more]
        if context.live:
            steps.insert(0, point.step())
        return Section("final", "Final prediction", steps, when(context.inputs_ok, headline, ""))

    def _which_rounds(self) -> Expr:
        if not self.context.run.settings.returns_to_best:
            return lift("")
        return join(
            " The model ends with round ", FINAL_ROUND, f", which does best on {visible(self.context.run.best_by)}."
        )

    def _missed_table(self, rows: RowSet) -> Table:
        """Its sentence is a part of the headline."""
        count = np.count_nonzero(rows.missed())
        formula = total(None, PredictionColumns(f"final.{rows.name}").mark.span().eq("missed"))
        cell = Ref(f"missed.{rows.name}", "missed", 1)
        out_of = rows.count if self.context.live else f"{len(rows.rows):,}"
        sentence = join(cell, " of the ", out_of, f" {SET_NAMES[rows.name].lower()} rows")
        column = Column(cell, "Rows missed", [count], formula, Kind.COUNT, working=True)
        return facts(cell.table, f"{SET_NAMES[rows.name]} rows missed", [column], sentence=sentence)

    def _table(self, rows: RowSet) -> Table:
        own = FinalColumns(f"final.{rows.name}")
        columns = self.columns(rows, own, rows.score())
        return rows.table(
            own.table,
            "The final prediction" if rows.is_training else "The final prediction on the held-out rows",
            [*rows.copied_columns(own.table), *columns],
            guard=self.context.inputs_ok,
            sentence=join(self.sentence(), self._which_rounds()),
            method=self.method(rows, own),
            worked=[own.score.at(1)] if rows.is_training and self.context.run.start.ndim == 1 else (),
            topic="final",
        )

    @property
    def shown_singly(self) -> list[int]:
        """The rounds that get a column each. The rest share one."""
        return self.numbers if len(self.numbers) <= MOST_ROUND_COLUMNS else self.numbers[: MOST_ROUND_COLUMNS - 1]

    def sum_formula(self, cell: StepCell, numbers: Sequence[int] | None = None, *first: Expr) -> Expr | None:
        """Over these rounds, or all. None where some rounds' cells are left out.

        SUM passes over the blanks of rounds that did not run.
        """
        if not set(self.numbers) <= set(self.context.plan.rounds):
            return None
        terms = [*first, *(self.context.if_in_model(number, cell(number), 0) for number in numbers or self.numbers)]
        return SUM(*terms) if terms else lift(0)

    def part_columns(self, rows: RowSet, own: PredictionColumns, word: str, group: str, cell: StepCell) -> list[Column]:
        """What the rounds add to a single score."""
        kept = {record.number for record in self.context.run.ensemble}
        columns = []
        for number in self.shown_singly:
            values = self._added_by([number], rows) if number in kept else None
            formula: Expr | None = self.context.if_in_model(number, cell(number))
            handle = own[f"part{number}"].called(InRound(cell(number), number))
            columns.append(Column(handle, f"{word} {number}", values, formula, group=group))
        if together := self.numbers[len(self.shown_singly) :]:
            heading, formula = f"{word}s {together[0]}–{together[-1]}", self.sum_formula(cell, together)
            values = self._added_by(set(together), rows)
            columns.append(Column(own["parts"].called(heading.lower()), heading, values, formula, group=group))
        return columns

    def _added_by(self, numbers: Collection[int], rows: RowSet) -> Floats:
        added = np.zeros(len(rows.index))
        rounds = (record for record in self.context.run.ensemble if record.number in numbers)
        for member, leaves in leaves_by_member(rounds, rows.x):
            member.add_to(added, leaves)
        return added

    def left_out(self, shown: Collection[int]) -> str:
        others = [number for number in self.numbers if number not in shown]
        if not others:
            return ""
        return f" Rounds {others[0]}–{others[-1]} have no column here; --table rows -o rows.csv has them all."
