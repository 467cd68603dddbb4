"""A lesson turns a run into a Document. A method supplies its own rounds and wording; the rest is shared."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from tracer.document.figures import Figure
from tracer.document.model import Column, Document, Section, Table
from tracer.errors import TracerError, counted
from tracer.lessons.cells import RoundCells, with_its_verdict
from tracer.lessons.context import Context
from tracer.lessons.figures.rows import data_figure
from tracer.lessons.handles import SETTINGS
from tracer.lessons.live.input_checks import Check
from tracer.lessons.live.size import LiveSize
from tracer.lessons.plan import Plan
from tracer.lessons.row_set import training_rows
from tracer.lessons.rule_text import visible
from tracer.lessons.staging.frame import Frame, framed
from tracer.lessons.tables.candidates import CandidateMaker, CandidateTable
from tracer.lessons.tables.data import MethodInputs, data_section, number_setting
from tracer.lessons.tables.overview import Introduction, overview_section, small_print
from tracer.lessons.tables.splits import split_list
from tracer.maths import symbols as sym
from tracer.maths.expr import Expr, Operand, join
from tracer.maths.notation import PLAIN, Notation
from tracer.trace.metrics import Metric
from tracer.trace.options import Option
from tracer.trace.rounds import StopReason
from tracer.trace.run import AnyRun, Story

_SHARED_NAMES = "n is the number of rows, y the target, x_1 the first feature and rate the learning rate."


class Lesson(ABC):
    def __init__(self, run: AnyRun, options: Sequence[Option]) -> None:
        self.run = run
        self.options = {option.name: option for option in options}  # the method's
        self.candidate_table: CandidateMaker = CandidateTable

    @abstractmethod
    def method_line(self, context: Context) -> Expr:
        """Names the method and its formula. Every output carries it."""

    @abstractmethod
    def introduction(self, context: Context, final: Section) -> Introduction: ...

    @abstractmethod
    def inputs(self, context: Context) -> MethodInputs: ...

    @abstractmethod
    def round_section(self, context: Context, number: int, worked: Any) -> Section:
        """`worked` is the round as the loop yields it, or None if the loop has no such round."""

    @abstractmethod
    def final_section(self, context: Context) -> Section: ...

    @abstractmethod
    def frame(self, context: Context) -> Frame:
        """The lecture's screens before the rounds and after them."""

    @abstractmethod
    def fit_figure(self, context: Context, through: int | None = None) -> Figure | None:
        """The ensemble after a round, or the whole of it."""

    def margin_section(self, context: Context) -> Section:
        raise TracerError(f"Margins and their bound are for a vote on classes, which {self.run.title} does not take.")

    @abstractmethod
    def leaf_text(self, context: Context, member: Any, node: int) -> str: ...

    @abstractmethod
    def names(self) -> str:
        """What the names in its formulas stand for."""

    @abstractmethod
    def what_is_carried(self) -> str:
        """The values that --carry-digits rounds."""

    def rate_setting(self, context: Context, effect: str) -> tuple[Column, Check]:
        note = context.text(sym.rate, f", which {effect}")
        rate = self.run.settings.learning_rate
        return number_setting(SETTINGS.rate, self.options["learning_rate"], rate, "Learning rate", note)

    def notation_remark(self, notation: Notation) -> str:
        return f" The symbols follow {notation.book}." if notation.book else ""

    @property
    def numbers_rows(self) -> bool:
        """Whether a round's tables open with each row's number."""
        return True

    def shown_metrics(self) -> list[tuple[str, Metric]]:
        return self.run.metric_columns

    def why_stopped(self) -> dict[StopReason, Operand]:
        settings = self.run.settings
        too_few = f", or no cut leaves {settings.shape.min_leaf:,} rows a side" if settings.shape.min_leaf > 1 else ""
        reasons: dict[StopReason, Operand] = {
            "rounds": "That is as many as were asked for." if settings.may_stop else "That is all that the model has.",
            "no_split": f"There is no candidate split: every feature is constant{too_few}.",
        }
        if settings.patience:
            margin = f" by more than {settings.tol:g}" if settings.tol else ""
            earlier = counted(settings.patience, "round")
            reasons["early_stopping"] = (
                f"The run stopped early, when the held-out {self.run.main_metric.name} beat none of the previous "
                f"{earlier}{margin}."
            )
        if settings.record.why_stopped:
            reasons["early_stopping"] = visible(settings.record.why_stopped)
        return reasons

    @property
    def live_size(self) -> LiveSize:
        return LiveSize(self.run)

    def context(self, plan: Plan, figures: bool, digits: int | None = None, notation: Notation = PLAIN) -> Context:
        return Context(
            self.run,
            plan,
            figures,
            digits,
            notation,
            self.shown_metrics(),
            self.why_stopped(),
            self.numbers_rows,
            self.candidate_table,
        )

    def document(
        self, story: Story, plan: Plan, figures: bool, digits: int | None = None, notation: Notation = PLAIN
    ) -> Document:
        of_rounds = self.context(plan, figures, digits, notation)
        context = replace(of_rounds, figures=False) if plan.only_rounds else of_rounds
        final = self.final_section(context)
        sections = [
            overview_section(context, story, self.introduction(context, final)),
            data_section(context, story, self.inputs(context)),
        ]
        if plan.listed_rounds is None and not set(self.run.round_numbers) <= set(plan.rounds):
            sections.append(split_list(context, partial(self.leaf_text, context)))
        sections += [*self._round_sections(of_rounds), final]
        frame = self.frame(context) if figures else None
        if frame and context.figures:
            sections = framed(context, frame, sections)
        remarks = self.run.settings.carry.remark(self.what_is_carried()) + self.notation_remark(notation)
        blocks = [block for section in sections for block in section.blocks]
        return Document(
            title=f"{self.run.title}, step by step",
            method=join(self.method_line(context), remarks),
            credit=visible(story.credit),
            sections=sections,
            live=plan.live,
            fixed=_what_is_fixed(context) if plan.live else visible(plan.why_not_live),
            names=f"{_SHARED_NAMES} {self.names()}",
            tables={block.key: block for block in blocks if isinstance(block, Table)},
            rounds={own.key: section.round for section in sections for own in section.blocks if isinstance(own, Table)},
            notation=notation,
            carried_places=self.run.settings.carry.digits,
            source=visible(story.source),
            cover=data_figure(context),
            small_print=small_print(context, story),
            algorithm=frame.algorithm if frame else (),
        )

    def _round_sections(self, context: Context) -> Iterator[Section]:
        replay, looped = self.run.replay(), {record.number for record in self.run.rounds}
        for number in context.plan.rounds:
            worked = next(one for one in replay if one.round.number == number) if number in looped else None
            yield with_its_verdict(
                RoundCells(context, number, training_rows(context)), self.round_section(context, number, worked)
            )


def _what_is_fixed(context: Context) -> str:
    fixed = ["the options under “Made with”, other than those in yellow"]
    if context.plan.why_rows_are_fixed:
        fixed.append("the number and order of the rows")
    if context.labels or any(feature.categories for feature in context.data.features):
        fixed.append("the lists of classes and categories")
    if context.data.held_out:
        fixed.append("which rows are held out")
    if context.data.keeps_gaps:
        fixed.append("which columns may have gaps")
    if context.run.settings.sampling.is_on:
        fixed.append("the rows and features drawn")
    return "; ".join(fixed)
