"""What the rounds of every method stage alike: a search for the best cut, and how a round ends."""

from collections.abc import Callable, Mapping
from dataclasses import replace

from tracer.document.model import Section, Table
from tracer.document.staging import Staging
from tracer.lessons.cells import RoundCells, TreeCells
from tracer.lessons.context import Context
from tracer.lessons.figures.rows import Scatter
from tracer.lessons.figures.trees import cut_figure, uncut_figure
from tracer.lessons.handles import metrics_of
from tracer.lessons.row_set import SET_NAMES, row_sets
from tracer.lessons.staging.exhibits import candidates_exhibit
from tracer.lessons.tables.candidates import CandidateTable
from tracer.maths.expr import Expr, Operand, join

FIT = "Fit"  # the line of every algorithm that grows a tree
_MOST_NODES_SEARCHED = 7


def has_a_screen(cells: TreeCells, node: int) -> bool:
    """Only the first tree of all has screens for the searches below its root."""
    if cells.for_class:
        return False
    return node == 1 or (cells.round.number <= 1 and node in list(cells.candidates)[:_MOST_NODES_SEARCHED])


def search_staging(
    cells: TreeCells, node: int, search: CandidateTable, table: Table, scatter_of: Callable[[int], Scatter]
) -> Staging | None:
    if not has_a_screen(cells, node):
        return None
    opening = f"Now the same search, on the rows where {cells.path_to(node)}." if node > 1 else search.introduction
    sentence = join(opening, *search.exclusions())
    best = [table.by_key[cells.criterion.merit].handle.at(search.winner)] if search.winner else []
    return Staging(
        for_its_class(cells, search.finding),
        for_its_class(cells, search.question),
        sentence,
        join("Ask the room to pick one by eye, and then work out its line together. ", table.sentence or ""),
        FIT,
        candidates_exhibit(table, search, cells.criterion.merit),
        [cut_figure(cells, node, scatter_of)],
        [uncut_figure(cells, node, scatter_of)],
        worked=best,
        conclusion=search.conclusion,
    )


def for_its_class(cells: TreeCells, heading: Operand) -> Operand:
    """Where a round has a tree a class, the heading says whose this is."""
    if cells.for_class is None:
        return heading
    return join(f"Class {cells.context.class_names[cells.for_class]}: ", heading)


def change_in_fit(context: Context, number: int) -> Expr:
    """As in "The training MSE falls from 0.05 to 0.02". It speaks of the held-out rows if there are any."""
    run, rows = context.run, row_sets(context)[-1].name
    key, opening = f"{rows}_{run.main_metric.key}", f"The {SET_NAMES[rows].lower()} {run.main_metric.name}"
    now = metrics_of(number)[key]
    if number - 1 not in run.metrics_by_round:
        return join(opening, " is ", now)
    before, after = (run.metrics_by_round[own][key] for own in (number - 1, number))
    if context.number_text(before) == context.number_text(after):
        return join(opening, " stays at about ", now)
    earlier = metrics_of(number - 1)[key] if number - 1 in context.plan.rounds else context.number_text(before)
    return join(opening, " falls from " if after < before else " rises from ", earlier, " to ", now)


def staged_round(cells: RoundCells, section: Section, stagings: Mapping[str, Staging | None]) -> Section:
    """A round that ends the run early closes by saying why."""
    run, steps = cells.context.run, list(section.staged(stagings).steps)
    screens = [(place, step.staging) for place, step in enumerate(steps) if step.staging]
    if cells.is_in_model and cells.number == run.rounds[-1].number and run.stop_reason != "rounds":
        place, last = screens[-1]
        ending = join("The run ends here. ", cells.context.why_stopped[run.stop_reason])
        steps[place] = steps[place].staged(replace(last, conclusion=ending))
    return replace(section, steps=steps)
