"""XGBoost's lesson: its wording and settings. Its rounds are laid out as gradient boosting's are."""

from dataclasses import replace

from tracer.document.model import Column, Kind, Section
from tracer.lessons.cells import TreeCells
from tracer.lessons.context import Context
from tracer.lessons.handles import SETTINGS, table_key
from tracer.lessons.live.size import LiveSize
from tracer.lessons.staging.frame import Frame
from tracer.lessons.tables.data import MethodInputs, number_setting, values_of
from tracer.lessons.tables.overview import Introduction
from tracer.maths import symbols as sym
from tracer.maths.expr import Expr, guard, join, listed
from tracer.methods.gradient.handles import update_equation
from tracer.methods.gradient.lesson import ClassLesson, GradientLesson
from tracer.methods.gradient.staging import frame, loss_settings
from tracer.methods.gradient.tables.classes import ClassFinalTables, ClassRoundTables
from tracer.methods.gradient.tables.round import GradientRoundTables
from tracer.methods.gradient.tables.tree import TreeTables
from tracer.methods.xgboost.given_tables import RenewedTreeTables, UnprunedTreeTables
from tracer.methods.xgboost.run import XGBoostRun
from tracer.methods.xgboost.similarity import PENALTY, SimilarityNodeColumns
from tracer.methods.xgboost.staging import XGBoostRoundStaging, equations, xgboost_loop
from tracer.methods.xgboost.tree_tables import XGBoostTreeTables
from tracer.trees.learner import Draws, Fit


class XGBoostRoundTables(GradientRoundTables):
    run: XGBoostRun

    def tree_tables(self, fit: Fit | None, draws: Draws | None, for_class: int | None) -> TreeTables:
        cells = TreeCells(self.round, self.run.settings.similarity, fit, draws, for_class)
        if self.loss.renews_leaves:
            return RenewedTreeTables(self.run, cells, self.worked)
        if self.run.settings.gamma is None:
            return UnprunedTreeTables(self.run, cells, self.worked)
        return XGBoostTreeTables(self.run, replace(cells, prefix="grown_"), self.worked)


class ClassXGBoostRoundTables(XGBoostRoundTables, ClassRoundTables):
    pass


class XGBoostLesson(GradientLesson):
    run: XGBoostRun
    round_tables = XGBoostRoundTables
    round_staging = XGBoostRoundStaging

    def frame(self, context: Context) -> Frame:
        idea = f"{self.run.title} grows each tree on the loss's slope and curvature"
        return frame(context, self.run, xgboost_loop(context, self.run), idea)

    def method_line(self, context: Context) -> Expr:
        settings, name = self.run.settings, self.run.settings.loss.name
        formulas = [*equations(context, self.run), update_equation(SimilarityNodeColumns(table_key(1, "tree")).value)]
        values = [SETTINGS.rate, PENALTY.reg_lambda, PENALTY.least_gain, PENALTY.least_cover]
        opening = f"XGBoost, {name} loss: "
        if settings.gamma is None:  # the trees may be another library's
            opening = f"{name[0].upper()}{name[1:]} loss: "
            del values[2]
        values += [*loss_settings(settings.loss), *(own.cell for own in settings.similarity.constants)]
        alpha = guard(PENALTY.reg_alpha > 0, join(", ", values_of([PENALTY.reg_alpha])))
        return join(opening, listed(formulas, "; "), ", with ", values_of(values), alpha, ".", self.coding(context))

    def introduction(self, context: Context, final: Section) -> Introduction:
        idea = f"{self.run.title} adds up small trees, grown on the loss's first two derivatives under penalties."
        return replace(super().introduction(context, final), idea=idea)

    def inputs(self, context: Context) -> MethodInputs:
        inputs, settings, similarity = super().inputs(context), self.run.settings, self.run.settings.similarity
        text = context.text
        cells = {
            "reg_lambda": (PENALTY.reg_lambda, text("Penalty ", sym.reg_lambda), "Is added to every cover"),
            "reg_alpha": (PENALTY.reg_alpha, text("Penalty ", sym.reg_alpha), "Moves every sum of gradients toward 0"),
            "gamma": (PENALTY.least_gain, text("Least gain ", sym.least_gain), "Splits that gain less are pruned"),
            "min_child_weight": (PENALTY.least_cover, "Least cover", "Of each side of a cut"),
        }
        values = similarity.reg_lambda, similarity.reg_alpha, settings.gamma, similarity.least_cover
        penalties = [
            number_setting(cell, self.options[name], value, heading, note)
            for (name, (cell, heading, note)), value in zip(cells.items(), values, strict=True)
            if value is not None
        ]
        columns, checks = zip(*penalties, strict=True)
        constants = [
            Column(own.cell, text(own.heading), [own.value], kind=Kind.VALUE, note=own.note)
            for own in settings.constants
        ]
        return replace(inputs, columns=[*inputs.columns, *columns, *constants], checks=[*inputs.checks, *checks])

    @property
    def live_size(self) -> LiveSize:
        return LiveSize(self.run, columns_a_round=len(self.run.tree_classes) * (self.run.settings.shape.depth or 1))

    def names(self) -> str:
        return (
            "F_0 is the start. For round 2, grad_2 is the gradients, hess_2 the hessians, "
            "grown_node1_2 each row's node after one split, and leaf_value_2 the leaves' values."
        )


class ClassXGBoostLesson(XGBoostLesson, ClassLesson):
    round_tables, final_tables = ClassXGBoostRoundTables, ClassFinalTables
