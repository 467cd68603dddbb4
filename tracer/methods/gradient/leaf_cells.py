"""The median of some rows, as formulas. A spreadsheet needs the rows picked out in a column first."""

from collections.abc import Sequence

from tracer.document.expr import Expr, Ref, Span, guard, total
from tracer.document.functions import MAX, MEDIAN, MIN, every
from tracer.document.model import Column
from tracer.methods.gradient.losses.loss import HALF_SLACK


def median_of(
    value: Ref, weight: Span | None, where: Sequence[Expr], row_is_in: Sequence[Expr], home: Ref, label: str
) -> tuple[list[Column], Expr]:
    """The working columns, which belong in `home`'s table, and the median itself."""
    if weight is None:
        if not row_is_in:
            return [], MEDIAN(value.span())
        picked = Column(home.column, label, None, guard(every(*row_is_in), value), symbol="y − F", working=True)
        return [picked], MEDIAN(home.span())

    # The lower median is the least value with half the weight at or below it, and the upper its mirror image.
    half = total(weight, *where) * (0.5 - HALF_SLACK)
    columns, ends = [], []
    for end, extreme, beyond in (("lower", MIN, value.span() <= value), ("upper", MAX, value.span() >= value)):
        formula = guard(every(*row_is_in), guard(total(weight, *where, beyond) >= half, value))
        key, symbol = f"{home.column}.{end}", f"values with half the weight {'below' if end == 'lower' else 'above'}"
        columns.append(Column(key, f"{label}, {end}", None, formula, symbol=symbol, working=True))
        ends.append(extreme(Span(home.table, key)))
    return columns, (ends[0] + ends[1]) / 2
