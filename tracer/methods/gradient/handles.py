"""The columns of gradient boosting's tables."""

from tracer.document.handles import Handle
from tracer.lessons.cells import tree_key
from tracer.lessons.handles import (
    SETTINGS,
    SUMMARY,
    GoalColumns,
    LearnerColumns,
    NodeColumns,
    SummaryColumns,
    learner_of,
)
from tracer.lessons.row_set import RowSet
from tracer.lessons.tables.predictions import score_cells
from tracer.maths import symbols as sym
from tracer.maths.captions import equation
from tracer.maths.expr import Expr, Ref
from tracer.trace.metrics import PredictionColumns


class FitColumns(SummaryColumns):
    overshot = Handle()  # whether the round raised the training loss


class TargetColumns(GoalColumns):
    y01 = Handle(sym.indicator)


class ResidualColumns(TargetColumns):
    before = Handle(sym.earlier_score)
    p = Handle(sym.probability)  # its inverse link
    remains = Handle(sym.target - sym.earlier_score)
    residual = Handle(sym.residual)
    curvature = Handle()


class GradientNodeColumns(NodeColumns):
    weight = Handle(sym.node_weight)
    sum = Handle()  # of the residuals
    curvature = Handle()
    exception = Handle()  # 1 for a leaf that the usual formula gives no value
    mean = Handle(sym.mean)
    value = Handle(sym.leaf_value)
    step = Handle(sym.step)


class UpdateColumns(PredictionColumns):
    y01 = Handle(sym.indicator)
    before = Handle(sym.earlier_score)
    leaf = Handle("leaf")
    output = Handle(sym.leaf_value)
    step = Handle(sym.step)
    rise = Handle()  # in the row's loss


class StartColumns(LearnerColumns):
    share = Handle(sym.prior)
    start = Handle(sym.start)


FITS = FitColumns(SUMMARY.table)

START = StartColumns(learner_of(0).table, 1)


def update_cells(round_number: int, rows: str, for_class: int | None = None) -> UpdateColumns:
    """One tree's table of new scores. Without a class, the table that has all of a row's scores after the round."""
    return UpdateColumns(tree_key(round_number, for_class, f"update.{rows}"))


def start_of(rows: RowSet, for_class: int | None) -> Ref:
    """A row's score before any tree. A base margin stands in round 0's table of the rows."""
    if rows.rows.base_margin is None:
        return start_cell(for_class)
    return score_cells(rows.context, update_cells(0, rows.name))[for_class or 0]


def start_cell(for_class: int | None) -> Ref:
    return START.start if for_class is None else START[f"start{for_class}"].called(sym.start)


def update_equation(leaf_value: Expr) -> Expr:
    return equation(sym.score, sym.earlier_score + SETTINGS.rate * leaf_value)
