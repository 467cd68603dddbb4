"""What every table of one document shares: the run, the plan, and how names and numbers are written."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from tracer.data.dataset import Dataset, Floats, Ints
from tracer.document.figures import Figure
from tracer.document.model import Column
from tracer.lessons.handles import CLASS_LABELS, FINAL_ROUND, SETTINGS
from tracer.lessons.live.node_slots import NodeSlots
from tracer.lessons.plan import Plan
from tracer.lessons.rule_text import label_cell, visible
from tracer.maths.expr import (
    ALWAYS,
    BLANK,
    OWN_GUARD,
    Expr,
    Leader,
    Operand,
    Value,
    guard,
    join,
)
from tracer.maths.notation import Notation
from tracer.maths.numbers import Precision, places_to_tell_apart, plain, precision_for, without_trailing_zeros
from tracer.maths.writers.text import TextWriter
from tracer.trace.metrics import Metric
from tracer.trace.rounds import StopReason, WorkedRound
from tracer.trace.run import AnyRun
from tracer.trees.shape import TreeShape


@dataclass(frozen=True, eq=False)
class Context:
    run: AnyRun
    plan: Plan
    figures: bool
    digits: int | None
    notation: Notation
    shown_metrics: Sequence[tuple[str, Metric]]  # each with the name of its rows
    why_stopped: Mapping[StopReason, Operand]
    numbers_rows: bool  # whether a round's tables open with each row's number
    candidate_table: Callable[..., Any]  # makes the lesson's kind of CandidateTable

    @property
    def data(self) -> Dataset:
        return self.run.data

    @property
    def live(self) -> bool:
        return self.plan.live

    @property
    def shape(self) -> TreeShape:
        return self.run.settings.shape

    @cached_property
    def nodes(self) -> NodeSlots:
        return NodeSlots(self.shape)

    @cached_property
    def inputs_ok(self) -> Expr:
        return SETTINGS.check.eq("OK") if self.live else ALWAYS

    @cached_property
    def target_name(self) -> str:
        return visible(self.data.target)

    @cached_property
    def labels(self) -> list[Value]:
        return [label_cell(label) for label in self.data.classes]

    @cached_property
    def class_names(self) -> list[str]:
        return [plain(label) for label in self.labels]

    @cached_property
    def classes(self) -> list[Expr]:
        return [CLASS_LABELS.at(key).called(name) for key, name in enumerate(self.class_names, start=1)]

    @cached_property
    def first_round(self) -> WorkedRound:
        """With its row values. It sets the axes of every round's figures."""
        return next(self.run.replay())

    @cached_property
    def final_scores(self) -> dict[str, Floats]:
        """Of each set of rows. Many tables and figures need them, and they take a pass through every tree."""
        return {name: self.run.score(rows.x, None, rows.base_margin) for name, rows in self.data.row_sets.items()}

    @cached_property
    def model_figures(self) -> dict[int | None, Figure]:
        """Those made so far, by round. Several steps show each."""
        return {}

    def text(self, *parts: Operand) -> str:
        """For a heading or a figure's label. Its symbols follow the notation, and go without their subscripts."""
        return TextWriter(self.notation, is_bare=True).write(join(*parts))

    def numbered(self, title: str, step: int | None) -> str:
        """A lecture numbers the lines of its algorithm, and two numberings would confuse."""
        return f"Step {step}. {title}" if step and not self.figures else title

    def number_text(self, number: float) -> str:
        """For text that is not a cell, such as a figure's."""
        if self.digits is not None:
            return Precision(self.digits).text(number)
        text = precision_for([number]).text(number)
        return without_trailing_zeros(text) if math.isclose(float(text), number, abs_tol=1e-12) else text

    @cached_property
    def held_out_places(self) -> int | None:
        """Enough to show that the best round is the best."""
        if self.run.best_round is None:
            return None
        losses = {number: self.run.held_out_loss(number) for number in self.run.metrics_by_round}
        return places_to_tell_apart(losses[self.run.best_round], list(losses.values()))

    def places_of(self, rows: str, metric: Metric) -> int | None:
        return self.held_out_places if rows == "holdout" and metric.key == self.run.main_metric.key else None

    @cached_property
    def detailed_names(self) -> list[str]:
        """Of the classes whose own trees and columns are shown."""
        return self.class_names[: self.plan.classes] if self.run.start.ndim > 1 else self.class_names

    def is_detailed(self, code: int | None) -> bool:
        return code is None or not self.labels or code < len(self.detailed_names)

    def of_class(self, code: int | None, column: Column) -> Column:
        """The column of a class that is not detailed is out of view, but formulas can still read its values."""
        if self.is_detailed(code):
            return column
        return replace(column, working=True, formula=column.formula if column.values is None else None)

    def aside(self, column: Column) -> list[Column]:
        """For a column whose formula is bookkeeping, such as a tolerance. A live workbook shows only its result."""
        if not self.live or column.working:
            return [column]
        twin = replace(column, handle=replace(column.handle, column=f"{column.key}.aside"), working=True, alias="")
        return [*_unpacked(twin), replace(column, formula=twin.handle, guard=OWN_GUARD)]

    def if_in_model(self, number: int, cell: Expr, otherwise: Operand = BLANK) -> Expr:
        """A cell of some round, for the final model. An edit can move the best round, and so leave that one out."""
        if self.live and self.run.settings.returns_to_best:
            return guard(number <= FINAL_ROUND, cell, otherwise)
        return cell

    def label_values(self, codes: Ints) -> list[Value]:
        return [self.labels[code] for code in codes.tolist()]


def _unpacked(column: Column) -> list[Column]:
    """A choice among many classes would repeat its bar for each, and outgrow a formula. So that gets a column."""
    formulas = column.formula.values() if isinstance(column.formula, Mapping) else [column.formula]
    if not all(isinstance(formula, Leader) for formula in formulas):
        return [column]

    def each(change: Callable[[Any], Expr]) -> Expr | Mapping[int, Expr]:
        own = column.formula
        return {key: change(formula) for key, formula in own.items()} if isinstance(own, Mapping) else change(own)

    bar = replace(column.handle, column=f"{column.key}.enough")
    return [
        Column(bar, "Enough to lead", None, each(lambda leader: leader.enough), working=True, guard=column.guard),
        replace(column, formula=each(lambda leader: replace(leader, enough=bar))),
    ]
