"""What comes before the rounds and after them: the problem, the algorithm, the whole model and how well it does."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from tracer.document.figures import Figure
from tracer.document.model import Paragraph, Section, Step, step
from tracer.document.staging import AlgorithmLine, Exhibit, Staging
from tracer.errors import counted
from tracer.lessons.context import Context
from tracer.lessons.figures.losses import LossCurves, losses_figure
from tracer.lessons.figures.model import FitScale, stages_figure
from tracer.lessons.figures.rows import feature_name
from tracer.lessons.handles import SUMMARY
from tracer.lessons.recorded import recorded_cell, recorded_figure, recorded_finding
from tracer.lessons.row_set import SET_NAMES, RowSet, row_sets, training_rows
from tracer.lessons.staging.exhibits import rows_exhibit, worked_out
from tracer.lessons.tables.data import values_of
from tracer.lessons.tables.final import FinalColumns
from tracer.maths.expr import Expr, Operand, Ref, join, lift, listed

PREDICT = "Predict"  # the last line of every algorithm
LEAST_CURVE = 3  # values
# The names of the steps that are staged here: before the rounds, on the final model, and on how well it does.
OPENING_STEPS = (_PROBLEM, _ALGORITHM) = ("problem", "algorithm")
FINAL_STEPS = (_TOGETHER, _FINAL) = ("together", "final")
CLOSING_STEPS = (_CURVES, _LOSSES) = ("curves", "losses")


@dataclass(frozen=True, eq=False)
class Frame:
    """What a method supplies for those screens."""

    problem: Staging  # but for its table
    algorithm: Sequence[AlgorithmLine]
    idea: Operand  # the algorithm's heading
    together: Staging | None
    fit: Figure | None  # of the final model
    curves: Figure | None
    losses: LossCurves | None
    answer: str = "A prediction is the start, plus every tree's step"  # the heading, where the target is a number


def task(context: Context) -> str:
    features = context.data.features
    names = " and ".join(feature_name(context, at) for at in range(len(features))) if len(features) <= 2 else ""
    rows = counted(len(context.data.train), "row")
    return (
        f"We have {rows}, and want to predict {context.target_name} from {names or counted(len(features), 'feature')}."
    )


def with_values(*settings: Ref) -> Expr:
    """For a line of the algorithm, after the formulas that use them."""
    return join("with ", values_of(settings))


def stages_staging(context: Context, scale: FitScale) -> Staging | None:
    """For a model whose learners cannot each be drawn."""
    if (figure := stages_figure(context, scale)) is None:
        return None
    notes = "Pick one row, and follow it from panel to panel."
    return Staging("The model takes shape, round by round", "", figure.description, notes, PREDICT, figures=[figure])


def framed(context: Context, frame: Frame, sections: Sequence[Section]) -> list[Section]:
    """Stages the sections that are not rounds, and gives them the steps that only a lecture has."""
    stage = {"overview": _overview, "data": _opening, "final": _final}
    return [stage[own.key](context, frame, own) if own.key in stage else own for own in sections]


def _opening(context: Context, frame: Frame, section: Section) -> Section:
    rows = section.tables[training_rows(context).typed.table]
    problem = replace(frame.problem, exhibit=Exhibit(rows.key, spare=[["row"]]), figure_leads=True)
    section = section.staged({_PROBLEM: problem})
    return replace(section, title="The problem", steps=[*section.steps, _algorithm(frame)])


def _algorithm(frame: Frame) -> Step:
    lines = [
        join(f"({number}) ", listed([line.text, *line.formulas], " "), " " if line.formulas else "")
        for number, line in enumerate(frame.algorithm, start=1)
    ]
    loop = [number for number, line in enumerate(frame.algorithm, start=1) if line.is_in_loop]
    text = join(listed(lines, " "), f" Lines {loop[0]} to {loop[-1]} are repeated in every round.")
    notes = "Read the box once, without dwelling on it. Each later screen says which line it carries out."
    staging = Staging(frame.idea, notes=notes, algorithm=frame.algorithm)
    return step(_ALGORITHM, Paragraph(text, "The algorithm")).staged(staging)


def _final(context: Context, frame: Frame, section: Section) -> Section:
    run, rows = context.run, row_sets(context)[-1]
    table, own = section.tables[f"final.{rows.name}"], FinalColumns(f"final.{rows.name}")
    results = [key for key in worked_out(table) if not key.startswith(("part", "start"))]
    parts = [column.key for column in table.shown if column.group and column.key not in results]
    finding = frame.answer
    if context.labels:
        finding = f"The final model {misses(rows)}"
    staging = Staging(
        finding,
        "What is each row's final score?" if rows.is_training else "What does the final model predict?",
        table.sentence or "",
        "Follow one row from left to right, and ask the room to finish the next.",
        PREDICT,
        rows_exhibit(table, results, [own.remains.column], parts if len(parts) > 4 else ()),
        [None if frame.together or not rows.is_training else frame.fit],
        worked=[own.score.at(table.keys[0])] if run.start.ndim == 1 else (),
    )
    section = section.staged({_FINAL: staging})
    if frame.together:
        together = step(_TOGETHER, *frame.together.figures).staged(frame.together)
        section = replace(section, steps=[together, *section.steps])
    return section


def misses(rows: RowSet, through: int | None = None) -> str:
    """As in "misses 1 of the 10 rows"."""
    count, out_of = np.count_nonzero(rows.missed(through)), len(rows.index)
    which = f"{SET_NAMES[rows.name].lower()} rows" if rows.context.data.held_out else "rows"
    return f"misses {count:,} of the {out_of:,} {which}" if count else f"gets all {out_of:,} {which} right"


def _overview(context: Context, frame: Frame, section: Section) -> Section:
    run, table = context.run, section.tables[SUMMARY.table]
    main = [f"{rows.name}_{run.main_metric.key}" for rows in row_sets(context)]
    lesser = [column.key for column in table.shown if column.key.startswith(("train_", "holdout_"))]
    splits = [column.key for column in table.shown if column.key.startswith("split")]
    spare = [[key for key in lesser if key not in main], ["error"], splits, ["alpha"]]
    figure = frame.curves if len(run.metrics_by_round) >= LEAST_CURVE else frame.fit
    sentence: Operand = table.sentence or ""
    record = run.settings.record
    spare.append([recorded_cell(record, curve).column for curve in record.curves if curve is not record.watched])
    if run.goes_by_its_record and (recorded := recorded_figure(record)):
        figure = recorded
        spare.append(main)
    elif context.data.held_out:
        sentence = "The held-out rows show how the model does on rows that it has not seen."
    staging = Staging(
        _how_well(context),
        sentence=sentence,
        notes="Ask what more rounds would do, to the training rows and to rows that the model has not seen.",
        exhibit=Exhibit(table.key, spare=spare),
        figures=[figure],
        conclusion=section.headline or "",
    )
    section = section.staged({_CURVES: staging})
    if frame.losses and run.ensemble:
        figure = losses_figure(frame.losses)
        notes = "Point to the row with the largest loss. Ask which of the curves would mind it most."
        staging = Staging(frame.losses.finding, sentence=figure.description, notes=notes, figures=[figure])
        section = replace(section, steps=[*section.steps, replace(step(_LOSSES, figure).staged(staging), closes=True)])
    return section


def _how_well(context: Context) -> Operand:
    run, metric = context.run, context.run.main_metric
    if not run.metrics_by_round:
        return lift("No round is kept")
    if run.goes_by_its_record:
        return recorded_finding(run.settings.record)
    if (best := run.best_round) is not None:
        value = SUMMARY[f"holdout_{metric.key}"].at(best)
        return join(f"The held-out {metric.name} is best at round {best}: ", value)
    value = SUMMARY[f"train_{metric.key}"].at(run.final_round)
    return join(f"After {counted(run.final_round, 'round')}, the training {metric.name} is ", value)
