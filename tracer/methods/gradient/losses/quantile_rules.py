"""A quantile mostly falls between two values, and each library has its own rule for that."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from tracer.data.dataset import Floats
from tracer.document.model import Column
from tracer.maths.expr import Const, Expr, Ref, Span, guard
from tracer.maths.functions import Arguments, Function, every
from tracer.maths.printed import Applied
from tracer.methods.gradient.leaves import GroupCells, Leaves

_LOWER = "the least value with that share of the weight at or below it"


@dataclass(frozen=True, eq=False, kw_only=True)
class QuantileRule:
    place: Callable[[int, float], float]  # from the count of values and the share: its place among them, from 1
    place_meaning: str
    weighted: Callable[[Floats, Floats, float], float]  # from the values in rising order, their weights and the share
    weighted_meaning: str = _LOWER
    drops_weights_of_one: bool = False

    def for_rows_of(self, weight: Floats | None) -> "QuantileRule":
        """LightGBM takes weights that are all 1 for no weights."""
        if not self.drops_weights_of_one or weight is None or (weight != 1).any():
            return self
        return replace(
            self, weighted=lambda values, _, share: self.of(values, None, share), weighted_meaning=self.place_meaning
        )

    def of(self, values: Floats, weight: Floats | None, share: float) -> float:
        if weight is not None:
            order = np.argsort(values, kind="stable")
            return self.weighted(values[order], weight[order], share)
        below, between = self._around(len(values), share)
        low, high = np.sort(values)[[below, below + bool(between)]]
        return float(low + between * (high - low))

    def by_leaf(self, leaves: Leaves, values: Floats, share: float) -> Floats:
        found = np.zeros(sum(leaves.tree_sizes))
        for leaf in np.flatnonzero(np.bincount(leaves.of_row)):
            rows = leaves.of_row == leaf
            found[leaf] = self.of(values[rows], None if leaves.weight is None else leaves.weight[rows], share)
        return found

    def _around(self, count: int, share: float) -> tuple[int, float]:
        """The index of the value below the quantile, and the share of the way to the next."""
        below, between = divmod(min(max(self.place(count, share), 1), count) - 1, 1)
        return int(below), between

    def formula(self, rows: GroupCells, value: Ref, share: Expr) -> Expr:
        """It has no form in a spreadsheet, since a fitted model's workbook holds only values."""
        if rows.weight is None:
            return self._function(_picked(rows, value), share)
        weight = Ref(rows.weight.table, rows.weight.column)
        return self._weighted_function(_picked(rows, value), _picked(rows, weight), share)

    @cached_property
    def _function(self) -> Function:
        def printed(args: Arguments[Expr]) -> Expr:
            if args.in_symbols:
                return Applied("quantile", [args[0]], args.last, self.place_meaning)
            below, between = self._around(len(args.parts), args.value(1))
            low = args.ranked(below)
            return low + round(between, 9) * (args.ranked(below + 1) - low) if round(between, 9) else low

        return Function("", lambda values, share: self.of(values, None, share), printed=printed, gathers=slice(1))

    @cached_property
    def _weighted_function(self) -> Function:
        def value(pooled: Floats, share: float) -> float:
            values, weight = np.split(pooled, 2)
            return self.of(values, weight, share)

        def printed(args: Arguments[Expr]) -> Expr:
            if args.in_symbols:
                return Applied("quantile", [args[0]], args.last, self.weighted_meaning)
            return Const(args.result)

        return Function("", value, printed=printed, gathers=slice(2))


def _picked(rows: GroupCells, cell: Ref) -> Span:
    """A column that is blank but for these rows."""
    handle = Ref(rows.home.table, f"{rows.home.column}.{cell.column}", symbol=cell.symbol)
    formula = guard(every(*rows.row_is_in), cell) if rows.row_is_in else cell
    rows.workings[handle.column] = Column(handle, rows.label, None, formula, working=True)
    return handle.span()


def _lower(values: Floats, weight: Floats, share: float) -> float:
    running = weight.cumsum()
    return float(values[min(np.searchsorted(running, running[-1] * share), len(values) - 1)])


def _lower_in_float32(values: Floats, weight: Floats, share: float) -> float:
    """Where a share is just reached, the rounding decides."""
    return _lower(values, weight.astype(np.float32), share)


def _passing(weight: Floats, share: float) -> tuple[int, Floats]:
    """The first row whose running weight is past the share, and how far past it each row's is."""
    running = weight.astype(np.float32).cumsum(dtype=float)
    past = running - running[-1] * float(np.float32(share))
    return min(int(np.count_nonzero(past <= 0)), len(weight) - 1), past


def _lightgbm_weighted(values: Floats, weight: Floats, share: float) -> float:
    row, past = _passing(weight, share)
    if row in (0, len(values) - 1):
        return float(values[row])
    step = past[row] - past[row - 1]
    between = -past[row - 1] / step if step >= 1 else 0
    return float(values[row - 1] + between * (values[row] - values[row - 1]))


def _older_lightgbm_weighted(values: Floats, weight: Floats, share: float) -> float:
    """It measures from the wrong row, and so may land below both values."""
    row, past = _passing(weight, share)
    if row in (0, len(values) - 1):
        return float(values[row])
    step = past[row + 1] - past[row]
    between = -past[row] / step if step >= 1 else 1
    return float(values[row - 1] + between * (values[row] - values[row - 1]))


def _at_place(place: str) -> str:
    return f"the value at place {place} in rising order, interpolated between its two neighbours"


SCIKIT_LEARN = QuantileRule(
    place=lambda count, share: share * (count - 1) + 1,
    place_meaning=_at_place("share × (count − 1) + 1"),
    weighted=_lower,
)
XGBOOST = QuantileRule(
    place=lambda count, share: share * (count + 1),
    place_meaning=_at_place("share × (count + 1)"),
    weighted=_lower_in_float32,
)
LIGHTGBM_4_7 = replace(
    SCIKIT_LEARN,
    weighted=_lightgbm_weighted,
    drops_weights_of_one=True,
    weighted_meaning="LightGBM's estimate from the two values at which the running weight passes that share",
)
LIGHTGBM_4_1 = replace(LIGHTGBM_4_7, weighted=_older_lightgbm_weighted)
LIGHTGBM_4_0 = replace(
    LIGHTGBM_4_1, place=lambda count, share: share * count + 1, place_meaning=_at_place("share × count + 1")
)
