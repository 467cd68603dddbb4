"""How much of a lesson a notebook shows. It is built whenever its cell runs, and is stored in the notebook's file."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby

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
        notable = run.best_round or numbers[-1]
        is_in_reach = notable * len(run.tree_classes) <= _MOST_REPLAYED
        numbers = [*numbers[:_FIRST_ROUNDS], *[notable] * is_in_reach]
    rounds = sorted({*run.round_numbers[:1], *numbers})
    plan = printed_plan(run, View(round=rounds, max_rounds=len(rounds)))
    return replace(plan, rows=_ROWS, data_rows=_ROWS, candidates=plan.candidates or _CANDIDATES)


def for_a_notebook(document: Document, run: AnyRun) -> Document:
    """The summary comes first. The document is in a lecture's order."""
    document = document.with_tables(lambda table: _with_gaps(table, run) if table.key == SUMMARY.table else table)
    summary, sections = [], []
    for section in document.sections:
        steps = [_without_questions(step) for step in section.steps if not step.is_aside]
        summary += [step for step in steps if step.name == "curves"]
        sections.append(replace(section, steps=[step for step in steps if step.name != "curves"]))
    return replace(document, sections=[Section("summary", "Summary", summary), *sections], cover=None)


def _without_questions(step: Step) -> Step:
    """Nobody stands before a class here, so a screen needs no notes, and no pictures but those that it opens with."""
    if step.staging is None:
        return step
    figures = [figure and replace(figure, others=()) for figure in step.staging.figures]
    tables = [block for block in step.blocks if isinstance(block, Table)]
    return replace(step, blocks=tables, staging=replace(step.staging, question="", before=(), figures=figures))


def _listed_rounds(numbers: Sequence[int], best: int | None) -> set[int]:
    if len(numbers) <= _MOST_SUMMARY_LINES:
        return set(numbers)
    if best is None:
        return {*numbers[:5], *numbers[-3:]}
    return {*numbers[:3], best - 1, best, best + 1, numbers[-1]}


def _with_gaps(summary: Table, run: AnyRun) -> Table:
    """Each stretch of rounds that is left out becomes one line that says so."""
    listed = _listed_rounds(summary.keys, run.best_round)
    keys, gaps = [], {}
    for is_listed, stretch in groupby(summary.keys, lambda number: number in listed):
        numbers = list(stretch)
        if is_listed or len(numbers) == 1:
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
    foremost = sorted(keys, key=lambda number: number != run.best_round)
    return replace(summary, columns=columns, keys=keys, slots=None, foremost=foremost)
