"""Gradient boosting's lesson: its wording and settings, and which tables show its rounds."""

from tracer.document.figures import Figure
from tracer.document.model import Column, Section
from tracer.lessons.context import Context
from tracer.lessons.figures.model import model_figure
from tracer.lessons.handles import SETTINGS
from tracer.lessons.lesson import Lesson
from tracer.lessons.live.size import LiveSize
from tracer.lessons.row_set import training_rows
from tracer.lessons.staging.frame import Frame
from tracer.lessons.tables.data import MethodInputs, number_setting, values_of
from tracer.lessons.tables.overview import Introduction
from tracer.maths.expr import Expr, Operand, join, lift, listed
from tracer.maths.functions import largest_size
from tracer.methods.gradient.figures import prediction_scale
from tracer.methods.gradient.handles import update_equation
from tracer.methods.gradient.leaves import LeafCells
from tracer.methods.gradient.loop import ValuedTree, WorkedGradientRound
from tracer.methods.gradient.losses import parameters_of
from tracer.methods.gradient.run import GradientRun
from tracer.methods.gradient.staging import GradientRoundStaging, frame, gradient_loop, loss_settings
from tracer.methods.gradient.tables.classes import ClassFinalTables, ClassRoundTables
from tracer.methods.gradient.tables.round import GradientRoundTables, overshoot_column, overshoot_verdict
from tracer.methods.gradient.tables.scores import GradientFinalTables, GradientPoint
from tracer.methods.gradient.tables.start import start_section
from tracer.methods.gradient.tables.tree import leaf_text
from tracer.trace.rounds import StopReason
from tracer.trees.squared_error import NOISE


class GradientLesson(Lesson):
    run: GradientRun
    round_tables, final_tables = GradientRoundTables, GradientFinalTables
    round_staging = GradientRoundStaging

    def round_section(self, context: Context, number: int, worked: WorkedGradientRound | None) -> Section:
        if number not in self.run.settings.numbers:
            return start_section(context, self.run)
        tables = self.round_tables(context, self.run, number, worked)
        return self.round_staging(tables, worked).staged() if context.figures and worked else tables.section()

    def frame(self, context: Context) -> Frame:
        idea = "Each tree is fitted to what the last ones left unexplained"
        return frame(context, self.run, gradient_loop(context, self.run), idea)

    def final_section(self, context: Context) -> Section:
        return self.final_tables(context, self.run).section(self.fit_figure(context), GradientPoint(context, self.run))

    def fit_figure(self, context: Context, through: int | None = None) -> Figure | None:
        return model_figure(context, through, prediction_scale(context, self.run.settings.loss))

    def leaf_text(self, context: Context, member: ValuedTree, node: int) -> str:
        return leaf_text(context, member, node)

    def method_line(self, context: Context) -> Expr:
        loss, leaf = self.run.settings.loss, LeafCells.any_leaf(context)
        equations = [*loss.residual_equations(leaf.row), *loss.leaf_equations(leaf), update_equation(leaf.node.value)]
        settings = [SETTINGS.rate, *loss_settings(loss)]
        opening = f"Gradient boosting, {loss.name} loss: "
        return join(opening, listed(equations, "; "), ", with ", values_of(settings), ".", self.coding(context))

    def coding(self, context: Context) -> str:
        return f" {context.target_name} = {context.class_names[1]} counts as 1." if context.labels else ""

    def introduction(self, context: Context, final: Section) -> Introduction:
        learners = "stumps" if context.shape.is_stump else "trees"
        return Introduction(
            f"Gradient boosting adds up small {learners}, each fitted to what the ones before it left unexplained.",
            columns=[overshoot_column(context, self.run)],
            verdict=overshoot_verdict(self.run),
        )

    def inputs(self, context: Context) -> MethodInputs:
        loss, (rate, rate_check) = self.run.settings.loss, self.rate_setting(context, "shrinks every tree")
        size = lift(1) if context.labels else largest_size(training_rows(context).given.y.span())
        noise = Column(SETTINGS.noise, "Rounding noise", [loss.noise], size * NOISE, working=True, alias="noise")
        columns, checks = [rate], [rate_check]
        for option in parameters_of(loss.name):
            cell = loss.parameter(option.name)
            heading = context.text(option.name.capitalize().replace("_", " "), " ", cell)
            column, check = number_setting(cell, option, getattr(loss, option.name), heading, "Of the loss")
            columns.append(column)
            checks.append(check)
        return MethodInputs([*columns, noise], checks, "Counts as 1", loss.least_target)

    def why_stopped(self) -> dict[StopReason, Operand]:
        return super().why_stopped() | {
            "perfect": "The model fits every training row exactly.",
            "underflow": "The step would take a score too far to compute with. Lower the learning rate.",
        }

    @property
    def live_size(self) -> LiveSize:
        return LiveSize(self.run, self.run.settings.loss.columns_a_leaf)

    def what_is_carried(self) -> str:
        return f"the start, {self.run.settings.loss.carried_text}each leaf value, and each step"

    def names(self) -> str:
        return (
            "F_0 is the start. For round 2, r_2 is the residuals, node1_2 each row's node after one split, and "
            "leaf_value_2 the leaves' values."
        )


class ClassLesson(GradientLesson):
    round_tables, final_tables = ClassRoundTables, ClassFinalTables

    def coding(self, context: Context) -> str:
        return " Each class has its own score and its own tree."
