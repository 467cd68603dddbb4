"""Round 0 of gradient boosting when the initial model is a constant, and how it was found."""

import numpy as np

from tracer.document.expr import Const, Ref, guard, join, lift, total, weighted
from tracer.document.model import Block, Column, Kind, Section, Table
from tracer.methods.gradient.leaf_cells import median_of
from tracer.methods.gradient.loop import GbmRun
from tracer.methods.gradient.round_tables import predictions_in, target_columns
from tracer.sheets.context import Context, RowSet, fact, facts
from tracer.sheets.metric_table import fit_table
from tracer.sheets.prediction_columns import verdict_columns
from tracer.sheets.round_cells import KEPT, table_key

_LEARNER = table_key(0, "learner")
START = fact(_LEARNER, "start")


def start_section(context: Context, run: GbmRun) -> Section:
    sets = [rows.limited(context.plan.rows) for rows in context.sets]
    predictions = [predictions_in(run, rows, table_key(0, f"update.{rows.name}")) for rows in sets]
    blocks: list[Block] = [
        *_constant(context, run, sets[0]),
        *(_rows(context, run, rows) for rows in sets),
        fit_table(context, 0, "The fit at the start", run.start_metrics, predictions, context.inputs_ok, []),
    ]
    return Section("round-0", "Round 0", blocks, guard(context.inputs_ok, join("Every row starts at F₀ = ", START)), 0)


def _constant(context: Context, run: GbmRun, rows: RowSet) -> list[Table]:
    loss, y, weight = run.settings.loss, rows.cell("y"), rows.weight
    columns: list[Column] = []
    working: list[Column] = []
    centre = total(weighted(weight, y.span())) / rows.mass
    method = f"F₀ = the {loss.start_name} of {context.target_name}"
    if run.settings.init == "zero":
        formula, method = lift(0), "F₀ = 0"
    elif loss.classifies:
        heading = f"Share of {context.target_name} = {context.class_names[1]}"
        share = [float(np.average(run.data.train.y, weights=run.data.train.weight))]
        columns.append(
            Column("share", heading, share, total(weight, y.span().eq(context.classes[1])) / rows.mass, symbol="p")
        )
        formula = loss.constant_formula(fact(_LEARNER, "share"))
        half = "½ · " * (loss.log_odds_per_score - 1)
        method = f"F₀ = {half}ln(p / (1 − p)), where p is the share of {context.class_names[1]}"
    elif loss.median_leaves:
        counted = [] if weight is None else [rows.cell("weight") > 0]
        working, formula = median_of(
            y, weight, rows.counted, counted, Ref(table_key(0, "medians"), "y"), context.target_name
        )
    else:
        formula = centre
    kind = Kind.LOGARITHM if loss.classifies else Kind.NUMBER
    columns += [
        Column("start", "Initial prediction F₀", [run.start], formula, kind, symbol="F₀"),
        Column("outcome", "Outcome", None, Const(KEPT), Kind.TEXT, working=True),
    ]
    best = f"the constant with the least {loss.name} loss" if run.settings.init == "constant" else "zero"
    table = facts(
        _LEARNER,
        "The initial model",
        columns,
        guard=context.inputs_ok,
        sentence=guard(
            context.inputs_ok, join(f"Before any tree, the model predicts {best} for every row: ", START, ".")
        ),
        method=lift(method),
        worked=[(column.key, 1) for column in columns[:-1]],
        topic="summary",
    )
    return [table, rows.table(table_key(0, "medians"), "The weighted median", working, guard=context.inputs_ok)]


def _rows(context: Context, run: GbmRun, rows: RowSet) -> Table:
    key = table_key(0, f"update.{rows.name}")
    columns = [
        *target_columns(context, rows, key),
        *verdict_columns(context, rows, key, np.full(len(rows.index), run.start), {"score": START}, "F₀"),
        *predictions_in(run, rows, key).row_columns(),
    ]
    title = "The first predictions" if rows.name == "train" else "The held-out rows"
    sentence = lift("Every row gets the same prediction, whatever its features.")
    return rows.table(
        key, title, columns, guard=context.inputs_ok, sentence=sentence, method=lift("F = F₀"), topic="rows"
    )
