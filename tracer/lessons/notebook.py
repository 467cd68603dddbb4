"""How much of a lesson a notebook shows. It is built whenever its cell runs, and is stored in the notebook's file."""

from collections.abc import Collection
from dataclasses import replace
from itertools import groupby

from tracer.document.figures import Branch
from tracer.document.model import Column, Document, Section, Step, Table
from tracer.lessons.handles import SUMMARY
from tracer.lessons.plan import Plan, View, printed_plan
from tracer.maths.expr import BLANK
from tracer.trace.run import AnyRun

_ROUNDS_SHOWN_WHOLE, _FIRST_ROUNDS = 3, 2
_MOST_REPLAYED = 200  # trees; a round can be shown only by replaying all those before it
_ROWS, _CANDIDATES = 20, 14
_MOST_SUMMARY_LINES = 9


def notebook_plan(run: AnyRun) -> Plan:
    """Every round of a short run. Of another, the first two, and the best or last if that is quick to reach."""
    numbers = [record.number for record in run.rounds]
    if len(numbers) > _ROUNDS_SHOWN_WHOLE:
        notable = _best_round(run) or numbers[-1]
        is_in_reach = notable * len(run.tree_classes) <= _MOST_REPLAYED
        numbers = [*numbers[:_FIRST_ROUNDS], *[notable] * is_in_reach]
    rounds = sorted({*run.round_numbers[:1], *numbers})
    plan = printed_plan(run, View(round=rounds, max_rounds=len(rounds)))
    candidates = plan.candidates or _CANDIDATES
    return replace(plan, rows=_ROWS, data_rows=_ROWS, candidates=candidates, listed_rounds=_listed_rounds(run))


def for_a_notebook(document: Document, run: AnyRun) -> Document:
    """The summary comes first. The document is in a lecture's order."""
    listed = _listed_rounds(run)
    document = document.with_tables(lambda table: _with_gaps(table, listed) if table.key == SUMMARY.table else table)
    summary, sections = [], []
    for section in document.sections:
        steps = [_without_questions(step) for step in section.steps if not step.is_aside]
        summary += [_with_one_plot(step, run) for step in steps if step.name == "curves"]
        sections.append(replace(section, steps=[step for step in steps if step.name != "curves"]))
    return replace(document, sections=[Section("summary", "Summary", summary), *sections], cover=None)


def _without_questions(step: Step) -> Step:
    """Nobody stands before a class here, so a screen needs no notes, and no pictures but those that it opens with."""
    if step.staging is None:
        return step
    figures = [figure and replace(figure, others=()) for figure in step.staging.figures]
    tables = [block for block in step.blocks if isinstance(block, Table)]
    return replace(step, blocks=tables, staging=replace(step.staging, question="", before=(), figures=figures))


def _with_one_plot(summary: Step, run: AnyRun) -> Step:
    """Our curves and a library's, side by side, leave the table no room. Those that tell the best round stay."""
    if summary.staging is None or (exhibit := summary.staging.exhibit) is None:
        return summary
    (figure,) = summary.staging.figures
    if figure is None or isinstance(figure.content, Branch) or len(figure.content) == 1:
        return summary
    goes_by_ours = run.data.held_out and not run.goes_by_its_record
    plot = figure.content[0 if goes_by_ours else -1]
    figure = replace(figure, content=[plot], description=f"The {plot.y_label} after each round, {plot.title}.")
    exhibit = replace(exhibit, spare=[*exhibit.spare, [f"train_{run.main_metric.key}"]])
    return summary.staged(replace(summary.staging, figures=[figure], exhibit=exhibit))


def _best_round(run: AnyRun) -> int | None:
    return run.settings.record.best if run.goes_by_its_record else run.best_round


def _listed_rounds(run: AnyRun) -> frozenset[int]:
    """Those that get a line of the summary. A library's record may run past the model's own rounds."""
    numbers = sorted({*run.metrics_by_round, *range(1, run.settings.record.last_round + 1)})
    if len(numbers) <= _MOST_SUMMARY_LINES:
        return frozenset(numbers)
    best = _best_round(run)
    notable = [*numbers[:5], *numbers[-3:]] if best is None else [*numbers[:3], best - 1, best, best + 1, numbers[-1]]
    listed = {*notable, run.final_round}
    # To say that one round is left out would take as much room as to show it.
    return frozenset(listed | {number + 1 for number in listed if number + 2 in listed})


def _with_gaps(summary: Table, listed: Collection[int]) -> Table:
    """Each stretch of rounds that is left out becomes one line that says so."""
    keys, gaps = [], {}
    for is_listed, stretch in groupby(summary.keys, lambda number: number in listed):
        numbers = list(stretch)
        if is_listed:
            keys += numbers
        else:
            keys.append(numbers[0])
            gaps[numbers[0]] = f"{numbers[0]}–{numbers[-1]} left out"

    def shortened(column: Column) -> Column:
        if (values := column.values) is None:
            return column
        in_gaps = gaps if column.key == SUMMARY.round.column else dict.fromkeys(gaps, BLANK)
        return replace(column, values=[in_gaps.get(key, values[summary.position[key]]) for key in keys])

    columns = list(map(shortened, summary.columns))
    foremost = [number for number in summary.foremost if number in listed]
    return replace(summary, columns=columns, keys=keys, slots=None, foremost=foremost)
