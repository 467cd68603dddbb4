"""Which of a table's columns a screen hides as results, and which it can do without."""

import re
from collections.abc import Collection, Iterable

from tracer.document.model import Table
from tracer.document.staging import Exhibit
from tracer.lessons.tables.candidates import CandidateTable
from tracer.maths.expr import Ref

_FEATURE = re.compile(r"x\d+")


def keys_of(cells: Iterable[Ref]) -> list[str]:
    return [cell.column for cell in cells]


def worked_out(table: Table) -> list[str]:
    """The columns that are not copied from elsewhere."""
    return [column.key for column in table.shown if not table.is_known(column)]


def from_column(table: Table, first: Ref) -> list[str]:
    """That column, and all those to its right."""
    keys = [column.key for column in table.columns]
    return keys[keys.index(first.column) :]


def rows_exhibit(table: Table, results: Collection[str], *spare: Collection[str]) -> Exhibit:
    """For a table with a line a row. The picture shows the features, so they go last of what is spare."""
    features = [column.key for column in table.shown[1:] if _FEATURE.fullmatch(column.key)]
    return Exhibit(table.key, results, spare=[*spare, features])


def candidates_exhibit(table: Table, search: CandidateTable, merit: str) -> Exhibit:
    """`merit` is the column that decides. The two sides' own scores stay, since they add up to it."""
    given, scores = {"weight", *search.keys_with("given")}, search.keys_with("score")
    results = [key for key in worked_out(table) if key not in given]
    if table.shown[0].key != "rule":  # a book's own layout, which is kept whole
        return Exhibit(table.key, results)
    working = [column.key for column in table.shown if column.group and column.key not in scores]
    return Exhibit(table.key, results, ["threshold"], spare=[{"score", "gain"} - {merit}, working])
