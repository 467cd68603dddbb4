"""The yellow cells of "Try a point", and how a live workbook reads and checks them."""

from tracer.document.handles import Columns, Handle
from tracer.document.model import Column, Kind, Table, facts
from tracer.lessons.context import Context
from tracer.lessons.handles import DataColumns, RowColumns
from tracer.lessons.live.category_reader import category_readers
from tracer.lessons.live.input_checks import feature_input
from tracer.lessons.rule_text import visible
from tracer.maths.expr import GAP, Expr, Find, Pick, cases, guard, lift, total
from tracer.maths.functions import COUNT, COUNTA, IFERROR, OR, every


class PointColumns(DataColumns):
    ready = Handle()  # 1 once every feature can be read


class _CheckColumns(Columns):
    """A line a feature."""

    state = Handle()  # "empty", "bad", "new" for an unknown category, or "good"
    if_bad = Handle()
    if_new = Handle()


_TYPED = RowColumns("point", 1)
_CHECKS = _CheckColumns("point.checks")
POINT = PointColumns("point.read", 1)  # which the trees look at


def point_tables(context: Context, outcome: str) -> list[Table]:
    """`outcome` is the sentence for a point with nothing to remark on."""
    return [_typed_table(context, outcome), _read_table(context), _check_table(context)]


def _count(state: str) -> Expr:
    return total(None, _CHECKS.state.span().eq(state))


def _typed_table(context: Context, outcome: str) -> Table:
    columns = []
    for index, feature in enumerate(context.data.features):
        is_text = bool(feature.categories)
        kind = Kind.LABEL if is_text else Kind.VALUE
        allowed = feature_input(context, index)
        columns.append(Column(_TYPED.x(index), visible(feature.name), [""], kind=kind, input=allowed, is_text=is_text))
    states = _CHECKS.state.span()
    remarks = [
        (_count("bad") > 0, Pick(_CHECKS.if_bad.span(), Find("bad", states))),
        (POINT.ready.eq(0), lift("Type a new row's features in the yellow cells, to follow it through every tree.")),
        (_count("new") > 0, Pick(_CHECKS.if_new.span(), Find("new", states))),
    ]
    return facts(_TYPED.table, "Try a point", columns, sentence=cases(remarks, outcome), topic="final")


def _read_table(context: Context) -> Table:
    readers = category_readers(context.data)
    values, lookups = [], []
    for index, feature in enumerate(context.data.features):
        cell, name = _TYPED.x(index), visible(feature.name)
        value = guard(COUNTA(cell).eq(1), cell)
        if reader := readers.get(index):
            spelling, code = POINT[f"spelling.x{index}"], POINT.code(index)
            lookups += [
                Column(spelling, f"{name}: spelling", [""], reader.spelling(cell), Kind.LABEL, working=True),
                Column(code, f"{name}: number", [0], reader.code(spelling), Kind.COUNT, working=True),
            ]
            value = reader.category(spelling, code)
        values.append(Column(POINT.x(index), name, [""], value, Kind.LABEL, working=True))
    is_ready = every(context.inputs_ok, (_count("empty") + _count("bad")).eq(0))
    ready = Column(POINT.ready, "Ready", [0], guard(is_ready, 1, 0), Kind.COUNT, working=True)
    return facts(POINT.table, "The point to try, as read", [*values, *lookups, ready])


def _check_table(context: Context) -> Table:
    states, if_bad, if_new = {}, [], []
    for index, feature in enumerate(context.data.features):
        value, name = POINT.x(index), visible(feature.name)
        if feature.categories:
            state = guard(POINT.code(index) > 0, "good", "new")
            allowed = "one of its categories"
        else:
            is_number = COUNT(_TYPED.x(index)).eq(1)
            state = guard(OR(is_number, value.eq(GAP)) if feature.has_gaps else is_number, "good", "bad")
            allowed = f"a number or {GAP}" if feature.has_gaps else "a number"
        states[index + 1] = IFERROR(guard(value.eq(""), "empty", state), "bad")
        if_bad.append(f"The point's {name} must be {allowed}.")
        if_new.append(f"No training row has this {name}, so the point goes with the rest at each split on it.")
    columns = [
        Column(_CHECKS.state, "State", ["empty"] * len(states), states, Kind.TEXT, working=True),
        Column(_CHECKS.if_bad, "If bad", if_bad, kind=Kind.TEXT, working=True),
        Column(_CHECKS.if_new, "If new", if_new, kind=Kind.TEXT, working=True),
    ]
    return Table(_CHECKS.table, "Checks on the point to try", columns, list(states))
