"""What every table of one document shares: the run, the plan, and the cells that hold the data and settings."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tracer.data.dataset import Floats, Ints, Rows
from tracer.document.expr import ALWAYS, Expr, Ref, Span, Value, guard, when
from tracer.document.functions import COUNT, SUM
from tracer.document.model import Column, Kind, Table, Values
from tracer.document.numbers import plain
from tracer.methods.adaboost.loop import AdaRun
from tracer.sheets.node_slots import Nodes
from tracer.sheets.plan import Plan
from tracer.sheets.rule_text import label_cell, visible
from tracer.trace.story import AnyRun
from tracer.trees.search import least

RATE, BASE, LOG_NAME, NOISE, CHECK = (Ref("settings", name, 1) for name in ("rate", "base", "log", "noise", "check"))
_MOST_FEATURES_REPEATED = 4  # more than this stay on the data sheet, to keep a round's tables narrow


class Context:
    def __init__(self, run: AnyRun, plan: Plan) -> None:
        self.run, self.plan, self.data, self.live = run, plan, run.data, plan.live
        self.shape, self.nodes = run.settings.shape, Nodes(run.settings.shape)
        self.inputs_ok = CHECK.eq("OK") if plan.live else ALWAYS
        self.target_name = visible(run.data.target)
        self.labels = [label_cell(label) for label in run.data.classes]
        self.class_names = [plain(label) for label in self.labels]
        self.classes: list[Expr] = [Ref("classes", "label", code + 1) for code in range(len(self.labels))]
        self.book_tables = isinstance(run, AdaRun) and run.settings.convention.book_tables
        self.repeats_features = len(run.data.features) <= _MOST_FEATURES_REPEATED
        self.train = RowSet(self, "train", run.data.train, np.arange(len(run.data.train)))
        self.sets = [self.train]
        if held_out := run.data.held_out:
            self.sets.append(RowSet(self, "holdout", held_out, np.arange(len(held_out))))

    def label_values(self, codes: Ints) -> list[Value]:
        return [self.labels[code] for code in codes.tolist()]


@dataclass(frozen=True)
class RowSet:
    """The training or the held-out rows, or those of them that a table shows. A row's key is its position from 1."""

    context: Context
    name: str
    rows: Rows
    index: Ints
    picked: str = ""  # how the rows shown were picked

    def limited(self, most: int | None, badness: Floats | None = None, worst: str = "") -> "RowSet":
        """The first rows, and given their `badness`, the worst of the rest."""
        if most is None or len(self.rows) <= most:
            return self
        if badness is None:
            return replace(self, index=np.arange(most), picked=f"the first {most:,}")
        first = (most + 1) // 2
        rest = first + np.sort(least(most - first, -badness[first:])) if most > first else np.arange(0)
        picked = f"the first {first:,} and the {most - first:,} {worst}"
        return replace(self, index=np.append(np.arange(first), rest), picked=picked)

    @cached_property
    def keys(self) -> list[int]:
        return (self.index + 1).tolist()  # type: ignore[no-any-return]

    @cached_property
    def x(self) -> Floats:
        return np.ascontiguousarray(self.rows.x[:, self.index])

    @property
    def y(self) -> NDArray[Any]:
        return self.rows.y[self.index]

    def cell(self, column: str) -> Ref:
        """On the data sheet."""
        return Ref(f"data.{self.name}", column)

    @property
    def weight(self) -> Span | None:
        return None if self.rows.weight is None else self.cell("weight").span()

    @property
    def counted(self) -> tuple[Expr, ...]:
        """The condition that leaves out rows of no weight."""
        return () if self.weight is None else (self.weight > 0,)

    @property
    def mass(self) -> Expr:
        return COUNT(self.cell("row").span()) if self.weight is None else SUM(self.weight)

    def given_columns(self, features: bool) -> list[Column]:
        """The row's number and name, its features and its target."""
        context = self.context
        columns = [Column("row", "Row", self.rows.numbers[self.index], kind=Kind.COUNT)]
        if self.rows.names is not None:
            names = [visible(self.rows.names[row]) for row in self.index.tolist()]
            columns.append(Column("name", visible(context.data.name_column or ""), names, kind=Kind.TEXT))
        for index, feature in enumerate(context.data.features if features else ()):
            kind = Kind.TEXT if feature.categories else Kind.VALUE
            columns.append(Column(f"x{index}", visible(feature.name), self._feature_values(index), kind=kind))
        y: Values = context.label_values(self.y) if context.labels else self.y
        return [*columns, Column("y", context.target_name, y, kind=Kind.LABEL if context.labels else Kind.VALUE)]

    def _feature_values(self, index: int) -> Values:
        categories = self.context.data.features[index].categories
        if not categories:
            return self.x[index]  # type: ignore[no-any-return]
        pairs = zip(self.index.tolist(), self.x[index].astype(int).tolist(), strict=True)
        return [visible(self.rows.unseen[index, row] if code < 0 else categories[code]) for row, code in pairs]

    def copied_columns(self) -> list[Column]:
        """The given columns again, at the left of a round's table."""
        columns = self.given_columns(self.context.repeats_features)
        if self.context.book_tables and len(self.context.data.features) == 1:
            del columns[0]  # the book names a row by its X
        return [replace(column, formula=self.cell(column.key)) for column in columns]

    def feature(self, table: str, index: int) -> Ref:
        """In a table that starts with `copied_columns`, or else on the data sheet."""
        return Ref(table, f"x{index}") if self.context.repeats_features else self.cell(f"x{index}")

    def missed_column(self, is_missed: Expr) -> Column:
        """A row of no weight is never marked."""
        mark, weight = when(is_missed, "missed", ""), self.rows.weight
        if weight is None:
            return Column("mark", "", None, mark, Kind.MARK)
        if self.context.live:
            return Column("mark", "", None, guard(self.cell("weight") > 0, mark), Kind.MARK)
        # A shortened data table may not have these rows' weights.
        return Column("mark", "", None, {key: mark for key in self.keys if weight[key - 1]}, Kind.MARK)

    def table(self, key: str, title: str, columns: Sequence[Column], present: bool = True, **details: Any) -> Table:
        """A table with a line a row. One that is not `present` is blank for now, in a live workbook."""
        omitted = ""
        if self.picked:
            export = ", and --table rows -o rows.csv writes every round's" if self.name == "train" else ""
            omitted = (
                f"Of {len(self.rows):,} rows this shows {self.picked}; {len(self.rows) - len(self.index):,} are left "
                f"out. --max-rows shows more{export}."
            )
        return Table(key, title, columns, self.keys if present else (), self.keys, omitted=omitted, **details)


def facts(key: str, title: str, columns: Sequence[Column], present: bool = True, **details: Any) -> Table:
    """A list of single values."""
    return Table(key, title, columns, (1,) if present else (), (1,), upright=True, **details)


def fact(table: str, column: str) -> Ref:
    return Ref(table, column, 1)
