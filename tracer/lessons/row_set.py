"""The training or the held-out rows, with the cells that hold them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from tracer.data.dataset import UNSEEN, Bools, Floats, Ints, Rows
from tracer.document.model import Column, Kind, Table, Values
from tracer.lessons.context import Context
from tracer.lessons.handles import DataColumns, RowColumns
from tracer.lessons.live.size import MOST_FEATURES_REPEATED, SPARE_ROWS
from tracer.lessons.rule_text import visible
from tracer.maths import symbols as sym
from tracer.maths.expr import (
    GAP,
    OWN_GUARD,
    Const,
    Expr,
    Ref,
    Span,
    Value,
    guard,
    when,
)
from tracer.maths.functions import COUNT, SUM, every
from tracer.trees.learner import least

SET_NAMES = {"train": "Training", "holdout": "Held-out"}


@dataclass(frozen=True, eq=False)
class RowSet:
    """All of the set's rows, or those that a table shows. A row's key is its position from 1."""

    context: Context
    name: str
    rows: Rows
    index: Ints
    picked: str = ""  # how the rows shown were picked

    def limited(self, most: int | None, badness: Floats | None = None, worst: str = "") -> Self:
        """The first rows, and given their `badness`, the worst of the rest."""
        if most is None or len(self.rows) <= most:
            return self
        if badness is None:
            return replace(self, index=np.arange(most), picked=f"the first {most:,}")
        first = (most + 1) // 2
        rest = first + np.sort(least(most - first, -badness[first:])) if most > first else np.arange(0)
        picked = f"the first {first:,} and the {most - first:,} {worst}"
        return replace(self, index=np.append(np.arange(first), rest), picked=picked)

    @property
    def is_training(self) -> bool:
        return self.name == "train"

    @cached_property
    def keys(self) -> list[int]:
        return (self.index + 1).tolist()  # type: ignore[no-any-return]

    @cached_property
    def x(self) -> Floats:
        return np.ascontiguousarray(self.rows.x[:, self.index])

    @property
    def y(self) -> NDArray[Any]:
        return self.rows.y[self.index]

    @property
    def base_margin(self) -> Floats | None:
        return None if self.rows.base_margin is None else self.rows.base_margin[..., self.index]

    def score(self, through: int | None = None) -> Floats:
        """After some round, by default the final one."""
        run = self.context.run
        if through in (None, run.final_round):
            return self.context.final_scores[self.name][..., self.index]
        return run.score(self.x, through, self.base_margin)

    def missed(self, through: int | None = None) -> Bools:
        """Which rows the ensemble then puts in a wrong class. A row of no weight is never missed."""
        is_wrong = self.context.run.predictions(self.score(through)) != self.y
        has_weight = self.rows.counted
        return np.asarray(is_wrong if has_weight is None else is_wrong & has_weight[self.index])

    @property
    def given(self) -> DataColumns:
        """On the data sheet or, in a live workbook, as read from it."""
        return DataColumns(f"read.{self.name}") if self.context.live else self.typed

    @property
    def typed(self) -> DataColumns:
        return DataColumns(f"data.{self.name}")

    @property
    def capacity(self) -> int:
        """How many rows a live workbook has room for."""
        return len(self.rows) + (0 if self.context.plan.why_rows_are_fixed else SPARE_ROWS)

    @property
    def slots(self) -> Sequence[int]:
        return range(1, self.capacity + 1) if self.context.live else self.keys

    @property
    def count(self) -> Ref:
        """Of the rows, in a live workbook."""
        return Ref(f"size.{self.name}", "count", 1, symbol=sym.rows)

    def alias(self, name: str) -> str:
        return name if self.is_training else f"{name}_held"

    @property
    def weight(self) -> Span | None:
        return None if self.rows.weight is None else self.given.weight.span()

    @property
    def counted(self) -> tuple[Expr, ...]:
        """The condition that leaves out rows of no weight."""
        return () if self.weight is None else (self.weight > 0,)

    @property
    def mass(self) -> Expr:
        return self.number if self.weight is None else SUM(self.weight)

    @property
    def number(self) -> Expr:
        """Of the rows, in any document."""
        return self.count if self.context.live else COUNT(self.given.row.span())

    @property
    def _repeats_features(self) -> bool:
        return len(self.context.data.features) <= MOST_FEATURES_REPEATED

    def given_columns(self, own: RowColumns, features: bool) -> list[Column]:
        """The row's number and name, its features and its target."""
        context = self.context
        columns = [Column(own.row, "Row", self.rows.numbers[self.index], kind=Kind.COUNT)]
        if self.rows.names is not None:
            names = [visible(self.rows.names[row]) for row in self.index.tolist()]
            columns.append(Column(own.name, visible(context.data.name_column or ""), names, kind=Kind.TEXT))
        for index, feature in enumerate(context.data.features if features else ()):
            kind = Kind.TEXT if feature.categories else Kind.VALUE
            columns.append(Column(own.x(index), visible(feature.name), self._feature_values(index), kind=kind))
        if not context.labels:
            return [*columns, Column(own.y, context.target_name, self.y, kind=Kind.VALUE)]
        labels = context.label_values(self.y)
        return [*columns, Column(own.y.called(context.target_name), context.target_name, labels, kind=Kind.LABEL)]

    def _feature_values(self, index: int) -> Values:
        categories = self.context.data.features[index].categories

        def shown(row: int, value: float) -> Value:
            if math.isnan(value):
                return GAP
            if not categories:
                return value
            return visible(self.rows.unseen[index, row] if value == UNSEEN else categories[int(value)])

        return list(map(shown, self.index.tolist(), self.x[index].tolist()))

    def copied_columns(self, table: str, numbered: bool = False) -> list[Column]:
        """The given columns again, at the left of a round's table."""
        columns = self.given_columns(RowColumns(table), self._repeats_features)
        if not numbered and not self.context.numbers_rows:
            del columns[0]
        return [replace(column, formula=self.given[column.key]) for column in columns]

    def feature(self, table: str, index: int) -> Ref:
        """In a table that starts with `copied_columns`, or else on the data sheet."""
        return (RowColumns(table) if self._repeats_features else self.given).x(index)

    def column_of(self, copy: Ref) -> Span:
        """A workbook's sums call a given column by its name. The page lights up the copy beside them."""
        return (self.given[copy.column].called(copy.symbol) if self.context.live else copy).span()

    def missed_column(self, handle: Ref, is_missed: Expr) -> Column:
        """A row of no weight is never marked."""
        mark, weight = when(is_missed, "missed", ""), self.rows.weight
        if weight is None:
            return Column(handle, "", None, mark, Kind.MARK)
        if self.context.live:
            return Column(handle, "", None, guard(self.given.weight > 0, mark), Kind.MARK)
        # A shortened data table may not have these rows' weights.
        return Column(handle, "", None, {key: mark for key in self.keys if weight[key - 1]}, Kind.MARK)

    def table(self, key: str, title: str, columns: Sequence[Column], present: bool = True, **details: Any) -> Table:
        """A table with a line a row. One that is not `present` is blank for now, in a live workbook."""
        omitted = ""
        if self.picked:
            export = ", and --table rows -o rows.csv writes every round's" if self.is_training else ""
            omitted = (
                f"Of {len(self.rows):,} rows this shows {self.picked}; {len(self.rows) - len(self.index):,} are left "
                f"out. --max-rows shows more{export}."
            )
        table = Table(
            key,
            title,
            columns,
            self.keys if present else (),
            self.slots,
            omitted=omitted,
            count=len(self.rows),
            lines_are="rows",
            **details,
        )
        return self._with_spare_lines(table) if self.context.live and not table.area else table

    def _with_spare_lines(self, table: Table) -> Table:
        """Each guard is tested once a line, in a copied column that is blank in a spare line. The rest look at that."""
        is_row = self.given.row.ne("")
        copies = [c for c in table.shown if isinstance(c.formula, Ref) and c.formula.table == self.given.table]
        anchor = next((column.handle for column in copies if column.key != self.given.name.column), None)
        anchors: dict[Expr, Ref] = {}
        columns = []
        for column in table.columns:
            if column.handle is anchor:
                column = replace(column, guard=table.guard or OWN_GUARD)
            elif column.guard in anchors:
                column = replace(column, guard=anchors[column.guard].ne(""))
            elif column.guard and not isinstance(column.guard, Const):
                anchors[column.guard] = column.handle
                column = replace(column, guard=every(column.guard, anchor.ne("") if anchor else is_row))
            columns.append(column)
        guard = anchor.ne("") if anchor else every(*filter(None, [table.guard]), is_row)
        return replace(table, columns=columns, guard=guard, in_use=self.given.in_use.span())


def row_sets(context: Context) -> list[RowSet]:
    """The training rows, and any held-out ones."""
    return [RowSet(context, name, rows, np.arange(len(rows))) for name, rows in context.data.row_sets.items()]


def training_rows(context: Context) -> RowSet:
    rows = context.data.train
    return RowSet(context, "train", rows, np.arange(len(rows)))
