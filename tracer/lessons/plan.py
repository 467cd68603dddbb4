"""How much of a run a document shows, and whether a workbook of it can be live."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import Any

from tracer.lessons.live.size import LiveSize, why_rows_are_fixed
from tracer.trace.run import AnyRun
from tracer.trace.tidy import check_rounds

# Past this many cells a run is "big", and its tables are shortened to the defaults below.
_MOST_CELLS_IN_WORKBOOK, _MOST_CELLS_ELSEWHERE = 150_000, 15_000
_ROWS, _CANDIDATES, _NODES, _ROUNDS = 20, 5, 31, 6
_CLASSES = 3  # whose trees are shown, of many that each have their own
_MOST_DATA_CELLS_IN_WORKBOOK = 100_000


@dataclass(frozen=True, eq=False)
class View:
    """The options about what to show."""

    round: Sequence[int] | None = None
    table: str | None = None
    figure: str | None = None
    digits: int | None = None
    fractions: bool = False
    notation: str | None = None
    fragment: bool = False
    columns: Sequence[str] = ()
    worked: bool = False
    no_small_print: bool = False
    slides: bool = False
    values_only: bool = False
    max_rows: int | None = None
    max_candidates: int | None = None
    max_nodes: int | None = None
    max_classes: int | None = None
    max_rounds: int | None = None
    explain: Any = None
    dependence: str | None = None
    importance: bool = False
    margins: bool = False
    compare: str | None = None
    title: str | None = None
    template: str | None = None
    lesson: str | None = None
    decimal_mark: str = "point"


@dataclass(frozen=True)
class Plan:
    """A limit of None shows everything."""

    rounds: tuple[int, ...]  # those shown in detail
    only_rounds: bool = False  # no other section is shown, so none needs its figures
    live: bool = False
    why_not_live: str = ""
    rows: int | None = None
    data_rows: int | None = None
    candidates: int | None = None
    nodes: int | None = None
    classes: int | None = None
    listed_rounds: frozenset[int] | None = None  # if set, no other round's splits are named, in any list
    # The room that a live workbook keeps:
    why_rows_are_fixed: str = ""
    most_values: tuple[int, ...] = ()


def printed_plan(run: AnyRun, view: View, named_rounds: Collection[int] = ()) -> Plan:
    """The rounds that a lesson file names are shown in detail, however big the run is."""
    return _plan_of_values(run, view, workbook=False, named_rounds=named_rounds)


def workbook_plan(size: LiveSize, view: View) -> Plan:
    run = size.run
    if why_not_live := _leaves_cells_out(view) or size.why_not_live():
        return replace(_plan_of_values(run, view, workbook=True), why_not_live=why_not_live)
    rounds = tuple(range(run.round_numbers[0], run.settings.rounds + 1))
    return Plan(rounds, live=True, why_rows_are_fixed=why_rows_are_fixed(run), most_values=size.most_values)


def _plan_of_values(run: AnyRun, view: View, workbook: bool, named_rounds: Collection[int] = ()) -> Plan:
    check_rounds(run, view.round)
    numbers = tuple(run.round_numbers)
    budget = _MOST_CELLS_IN_WORKBOOK if workbook else _MOST_CELLS_ELSEWHERE
    if view.max_rounds or _cells(run, numbers) > budget:
        numbers = _some_rounds(run, numbers, view.max_rounds or _ROUNDS) if view.round is None else tuple(view.round)
        numbers = tuple(number for number in run.round_numbers if number in numbers or number in named_rounds)
    plan = Plan(
        numbers,
        rows=view.max_rows,
        data_rows=view.max_rows,
        candidates=view.max_candidates,
        nodes=view.max_nodes,
        classes=view.max_classes,
    )
    if _cells(run, numbers) <= budget:
        return plan
    rows = plan.rows or _ROWS
    # A workbook keeps all of a modest table, so that it can be traced again.
    keeps_data = workbook and len(run.data.train) * len(run.data.features) <= _MOST_DATA_CELLS_IN_WORKBOOK
    return replace(
        plan,
        rows=rows,
        data_rows=view.max_rows if keeps_data else rows,
        candidates=plan.candidates or _CANDIDATES,
        nodes=plan.nodes or _NODES,
        classes=plan.classes or (None if workbook or len(run.tree_classes) <= _CLASSES + 1 else _CLASSES),
    )


def _some_rounds(run: AnyRun, numbers: tuple[int, ...], most: int) -> tuple[int, ...]:
    """The first few, the last, the one that the model ends with, and the best."""
    best = () if run.best_round is None else (run.best_round,)
    final = (run.final_round,) if run.final_round in numbers else ()
    by_claim = list(dict.fromkeys((numbers[0], numbers[-1], *final, *best, *numbers)))
    return tuple(sorted(by_claim[:most]))


def _all_rows(run: AnyRun) -> int:
    return len(run.data.train) + len(run.data.held_out or ())


def _cells(run: AnyRun, numbers: tuple[int, ...]) -> int:
    wanted = set(numbers)
    trees = [member.grown for record in run.rounds if record.number in wanted for member in record.members]
    candidates = sum(int(tree.candidate_count.sum()) for tree in trees)
    classes = max(len(run.data.classes), 2)
    a_row = (16 * len(run.tree_classes) + classes) * len(numbers) + len(run.data.features)
    return candidates * (8 + 2 * classes) + _all_rows(run) * a_row


def _leaves_cells_out(view: View) -> str:
    if view.values_only:
        return "--values-only asks for that"
    for name in ("round", "table", "max_rows", "max_candidates", "max_nodes", "max_classes", "max_rounds"):
        if getattr(view, name) is not None:
            return f"--{name.replace('_', '-')} leaves out cells that the formulas need"
    for name in ("explain", "dependence", "importance", "margins", "compare"):
        if getattr(view, name) is not None and getattr(view, name) is not False:
            return f"--{name} adds tables that would not follow an edit"
    return ""
