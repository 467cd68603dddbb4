"""Sums, medians and quantiles over the rows of each leaf: in numpy, and then as the cells of a loss's formulas."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, pairwise
from typing import Any, Self

import numpy as np

from tracer.data.dataset import Floats, Ints
from tracer.document.handles import Columns
from tracer.document.model import Column
from tracer.lessons.context import Context
from tracer.lessons.handles import table_key
from tracer.lessons.row_set import RowSet, training_rows
from tracer.maths import symbols as sym
from tracer.maths.captions import equation
from tracer.maths.expr import Expr, Operand, Ref, Span, guard, total, weighted
from tracer.maths.functions import MAX, MEDIAN, MIN, PERCENTILE, RANK_UP, SMALL, every, shown_as, weighted_median
from tracer.maths.printed import Applied
from tracer.methods.gradient.handles import GradientNodeColumns, ResidualColumns
from tracer.trees.learner import Fit
from tracer.trees.level import quotient

WEIGHT_SLACK = 1e-12  # a running weight this close to a share of the total has reached it


@dataclass(frozen=True, eq=False)
class Leaves:
    """The nodes of a round's trees, numbered one tree after another. A result has an entry a node."""

    of_row: Ints  # shaped like F
    weight: Floats | None  # by row; 0 for one that was not drawn
    tree_sizes: Sequence[int]

    @classmethod
    def of(cls, fits: Sequence[Fit]) -> Self:
        weight, seen, sizes = fits[0].goal.weight, fits[0].seen, [len(fit.tree) for fit in fits]
        if seen is not None:
            weight = seen.astype(float) if weight is None else weight * seen
        if len(fits) == 1:
            return cls(fits[0].leaves, weight, sizes)
        firsts = np.cumsum([0, *sizes[:-1]])
        return cls(np.array([fit.leaves for fit in fits]) + firsts[:, None], weight, sizes)

    @classmethod
    def whole(cls, rows: int, weight: Floats | None) -> Self:
        """Every row in one leaf."""
        return cls(np.zeros(rows, dtype=np.intp), weight, [1])

    def by_tree(self, per_node: Floats) -> list[Floats]:
        return [per_node[first:end] for first, end in pairwise(accumulate(self.tree_sizes, initial=0))]

    def sum(self, values: Floats) -> Floats:
        weighted = values if self.weight is None else self.weight * values
        return np.bincount(self.of_row.ravel(), weighted.ravel(), sum(self.tree_sizes)).astype(float)

    @cached_property
    def mass(self) -> Floats:
        return self.sum(np.ones(self.of_row.shape))

    def mean(self, values: Floats) -> Floats:
        return quotient(self.sum(values), self.mass)

    def median(self, values: Floats) -> Floats:
        """A weight counts as that many rows, and an even count takes the mean of the middle two."""
        lower, upper = self._reaching(values, [0.5 - WEIGHT_SLACK, 0.5 + WEIGHT_SLACK])
        return (lower + upper) / 2  # type: ignore[no-any-return]

    def quantile(self, values: Floats, share: float) -> Floats:
        """The least value with at least this share of the weight at or below it."""
        return self._reaching(values, [share * (1 - WEIGHT_SLACK)])[0]  # type: ignore[no-any-return]

    def _reaching(self, values: Floats, shares: Sequence[float]) -> Floats:
        """(shares, nodes): in rising order, the first value at which the running weight reaches each share."""
        weight = np.ones(len(values)) if self.weight is None else self.weight
        order = np.lexsort((values, self.of_row))
        order = order[weight[order] > 0]
        found = np.zeros((len(shares), sum(self.tree_sizes)))
        for rows in np.split(order, np.flatnonzero(np.diff(self.of_row[order])) + 1):
            running = weight[rows].cumsum()
            found[:, self.of_row[rows[0]]] = values[rows[np.searchsorted(running, running[-1] * np.array(shares))]]
        return found


def given_values(fits: Sequence[Fit]) -> Floats | None:
    """By node, as `Leaves` numbers them, if a round's trees came with values of their own."""
    given: list[Any] = [fit.tree.stored("outputs", None) for fit in fits]
    return None if given[0] is None else np.concatenate(given)


def starting_quantile(y: Floats, weight: Floats | None, share: float) -> Floats:
    """As in scikit-learn: between the two nearest rows, but the lower one if the rows have weights."""
    return np.quantile(y, [share]) if weight is None else Leaves.whole(len(y), weight).quantile(y, share)


@dataclass(frozen=True, eq=False)
class Term:
    """A figure that a loss wants shown. Without `values`, the formula supplies them."""

    handle: Ref
    heading: Operand
    formula: Expr
    values: Callable[..., Any] | None = None
    group: str = ""
    working: bool = False

    @property
    def equation(self) -> Expr:
        return equation(self.handle, self.formula)


@dataclass(frozen=True, eq=False)
class RowCells:
    """A line of the table of residuals."""

    own: ResidualColumns
    y: Ref  # as a number
    scores: Sequence[Expr]  # all of the row's scores so far, of which `F` is one
    of_round: Columns  # the loss's own figures for this round
    label: str | None = None  # the tree's class, where each has its own

    @property
    def F(self) -> Ref:
        return self.own.before.called(sym.earlier_score.of_class(self.label)) if self.label else self.own.before


@dataclass(frozen=True, eq=False)
class GroupCells:
    """Some rows: those of a leaf, or all. A spreadsheet must pick them out in a column before it can rank them."""

    weight: Span | None
    mass: Expr
    where: Sequence[Expr]  # which rows, as conditions on whole columns
    row_is_in: Sequence[Expr]  # the same, on one row
    home: Ref  # names the columns that pick them out
    label: str
    workings: dict[str, Column]  # collects those columns

    @classmethod
    def whole(cls, rows: RowSet, home: Ref, label: str, workings: dict[str, Column]) -> Self:
        counted = [] if rows.weight is None else [rows.given.weight > 0]
        return cls(rows.weight, rows.mass, (), counted, home, label, workings)

    def sum(self, term: Expr) -> Expr:
        return total(weighted(self.weight, term), *self.where)

    def sum_in(self, cell: Ref, term: Expr) -> Ref:
        """The cell that holds this sum, under the symbol of a sum."""
        return cell.called(total(weighted(self.weight, term)))

    def mean(self, term: Expr) -> Expr:
        return self.sum(term) / self.mass

    def median(self, value: Ref) -> Expr:
        if self.weight is None:
            return shown_as(MEDIAN(value), MEDIAN(self._picked(value)))
        # The lower median is the least value with half the weight at or below it, and the upper its mirror image.
        half = total(self.weight, *self.where) * (0.5 - WEIGHT_SLACK)
        lower = self._reaching(value, value.span() <= value, half, "lower")
        upper = self._reaching(value, value.span() >= value, half, "upper")
        return weighted_median([value], self.weight, (MIN(lower) + MAX(upper)) / 2)

    def quantile(self, value: Ref, share: Expr) -> Expr:
        of_what = "rows" if self.weight is None else "weight"
        symbols = Applied(
            "quantile", [value], share, f"the least value with that share of the {of_what} at or below it"
        )
        if self.weight is None:
            return shown_as(symbols, SMALL(self._picked(value), RANK_UP(share * self.mass)))
        enough = total(self.weight, *self.where) * share * (1 - WEIGHT_SLACK)
        return shown_as(symbols, MIN(self._reaching(value, value.span() <= value, enough, "lower")), hides_numbers=True)

    def _picked(self, value: Ref) -> Span:
        if not self.row_is_in:
            return value.span()
        formula = guard(every(*self.row_is_in), value)
        return self._kept(Column(self.home, self.label, None, formula, working=True))

    def _reaching(self, value: Ref, beyond: Expr, enough: Expr, end: str) -> Span:
        formula = guard(every(*self.row_is_in), guard(total(self.weight, *self.where, beyond) >= enough, value))
        handle = Ref(self.home.table, f"{self.home.column}.{end}")
        return self._kept(Column(handle, f"{self.label}, {end}", None, formula, working=True))

    def _kept(self, column: Column) -> Span:
        self.workings[column.key] = column
        return column.handle.span()


@dataclass(frozen=True, eq=False)
class LeafCells:
    rows: GroupCells
    node: GradientNodeColumns  # its line in the table of nodes
    row: RowCells

    @property
    def residual_sum(self) -> Ref:
        return self.rows.sum_in(self.node.sum, self.row.own.residual)

    @classmethod
    def any_leaf(cls, context: Context) -> Self:
        """For captions, which are true of every leaf in every round."""
        row = ResidualColumns(table_key(1, "rows"))
        node = GradientNodeColumns(table_key(1, "tree"))
        weight = training_rows(context).weight
        rows = GroupCells(weight, node.rows if weight is None else node.weight, (), (), node.value, "", {})
        scores = [row.before] * len(context.run.tree_classes)
        return cls(rows, node, RowCells(row, row.y01 if context.labels else row.y, scores, Columns(row.table)))


@dataclass(frozen=True, eq=False)
class StartCells:
    rows: GroupCells
    y: Ref
    classes: Sequence[Expr]
    target_name: str
    class_names: Sequence[str]

    def starting_quantile(self, share: Expr) -> Expr:
        return PERCENTILE(self.y.span(), share) if self.rows.weight is None else self.rows.quantile(self.y, share)

    def share(self, code: int, handle: Ref, values: Callable[..., Any]) -> Term:
        formula = total(self.rows.weight, self.y.span().eq(self.classes[code])) / self.rows.mass
        return Term(handle, f"Share of {self.target_name} = {self.class_names[code]}", formula, values)
