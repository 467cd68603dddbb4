"""Round 0 of gradient boosting when the initial model is a constant, and how it was found."""

from tracer.document.model import Column, Kind, Section, Table, facts, step
from tracer.lessons.context import Context
from tracer.lessons.figures.model import curves_figure, model_figure
from tracer.lessons.figures.rows import data_figure
from tracer.lessons.handles import KEPT, table_key
from tracer.lessons.row_set import RowSet, row_sets
from tracer.lessons.tables.metrics import Scored, metric_table
from tracer.maths import symbols as sym
from tracer.maths.expr import Const, Operand, Ref, guard, join, lift
from tracer.maths.numbers import plain
from tracer.methods.gradient.figures import prediction_scale
from tracer.methods.gradient.handles import START, start_cell, update_cells
from tracer.methods.gradient.leaves import GroupCells, StartCells, Term
from tracer.methods.gradient.run import GradientRun
from tracer.methods.gradient.tables.scores import score_columns, target_columns, term_column
from tracer.trace.metrics import PredictionColumns


def start_section(context: Context, run: GradientRun) -> Section:
    sets = [rows.limited(context.plan.rows) for rows in row_sets(context)]
    scored = [Scored(0, rows, update_cells(0, rows.name).table) for rows in sets]
    scale = prediction_scale(context, run.settings.loss)
    steps = [
        step("round-0/start", *_constant(context, run, sets[0]), data_figure(context)),
        step(
            "round-0/rows", *(_first_predictions(run, of_rows) for of_rows in scored), model_figure(context, 0, scale)
        ),
        step(
            "round-0/fit",
            metric_table(context, "The fit at the start", scored, context.inputs_ok, []),
            curves_figure(context, 0),
        ),
    ]
    headline = guard(context.inputs_ok, join("Every row starts at ", sym.start, " = ", *_starts_in_words(context)))
    if run.data.train.base_margin is not None:
        headline = lift("Every row starts at its own base margin")
    return Section("round-0", "Round 0", steps, headline, 0)


def _starts_in_words(context: Context) -> list[Operand]:
    parts: list[Operand] = []
    for code in filter(context.is_detailed, context.run.tree_classes):
        parts += (
            [", ", start_cell(code)]
            if code is None
            else [", ", start_cell(code), f" for class {context.class_names[code]}"]
        )
    return parts[1:]


def _constant(context: Context, run: GradientRun, rows: RowSet) -> list[Table]:
    loss, train, workings = run.settings.loss, run.data.train, dict[str, Column]()
    home = Ref(table_key(0, "medians"), "y")
    terms, formulas = list[Term](), [lift(0)] * len(run.tree_classes)
    meaning = "as was asked for"
    if isinstance(given := run.settings.init, float):
        formulas = [loss.link_formula(lift(given))]
        meaning = f"which predicts {plain(given)}"
    elif run.settings.init == "constant":
        group = GroupCells.whole(rows, home, context.target_name, workings)
        cells = StartCells(group, rows.given.y, context.classes, context.target_name, context.class_names)
        terms, formulas = loss.start_terms(cells), loss.start_formulas(cells)
        meaning = loss.start_meaning

    y = loss.targets(train.y)
    shares = [term_column(context, term, term.values and [term.values(y, train.weight)]) for term in terms]
    starts = []
    for code, value, formula in zip(run.tree_classes, run.start.ravel(), formulas, strict=True):
        handle, heading, alias = start_cell(code), context.text("Initial prediction ", sym.start), "F_0"
        if code is not None:
            handle = handle.called(sym.start.of_class(context.class_names[code]))
            heading += f" of {context.class_names[code]}"
            alias += f"_class{code + 1}"
        starts.append(Column(handle, heading, [value], loss.carry.formula(formula), Kind.LOGARITHM, alias=alias))
    columns = [context.of_class(code, column) for own in (shares, starts) for code, column in enumerate(own)]
    sentence = join(
        "Before any tree, every row's score is ", sym.start, " = ", *_starts_in_words(context), f", {meaning}."
    )
    if train.base_margin is not None:
        sentence = join("Only a new row without a base margin starts at ", *_starts_in_words(context), ".")
    table = facts(
        START.table,
        "The initial model",
        [*columns, Column(START.outcome, "Outcome", None, Const(KEPT), Kind.TEXT, working=True)],
        guard=context.inputs_ok,
        sentence=guard(context.inputs_ok, sentence),
        method=[column.equation for column in (*shares[:1], starts[0])],
        worked=[column.handle for column in columns if not column.working],
        topic="summary",
    )
    return [
        table,
        rows.table(home.table, "The targets, ranked by weight", list(workings.values()), guard=context.inputs_ok),
    ]


def _first_predictions(run: GradientRun, scored: Scored) -> Table:
    rows, own = scored.rows, PredictionColumns(scored.table)
    score, is_constant = run.start_score(len(rows.index), rows.base_margin), rows.base_margin is None
    starts = [start_cell(code) if is_constant else None for code in run.tree_classes]
    whose = "the same prediction" if is_constant else "its base margin as its score"
    columns = [
        *target_columns(rows, own.table),
        *score_columns(run.settings.loss, rows, own, score, starts),
        *scored.row_columns(),
    ]
    return rows.table(
        own.table,
        "The first predictions" if rows.is_training else "The held-out rows",
        columns,
        guard=rows.context.inputs_ok,
        sentence=lift(f"Every row gets {whose}, whatever its features."),
        topic="rows",
    )
