"""A live workbook's checks on what was typed. While one fails, every result is blank.

A blank compares as 0 and text above every number, so a bad input would give plausible wrong results.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from tracer.data.raw import LARGEST_NUMBER
from tracer.document.model import Column, Input, Kind, Table
from tracer.lessons.context import Context
from tracer.lessons.handles import categories_of
from tracer.lessons.live.row_reader import RowReader
from tracer.lessons.row_set import SET_NAMES, RowSet, training_rows
from tracer.lessons.rule_text import visible
from tracer.maths.expr import GAP, Expr, Find, Pick, Ref, guard, join, total, when
from tracer.maths.functions import COUNT, DISTINCT, IFERROR, MAX, MIN, SUM, every

_STATE, _ADVICE = Ref("checks", "state"), Ref("checks", "advice")
_TRACE_AGAIN = "or run tracer on this file"


class Check(NamedTuple):
    rule: Expr | str
    passes: Expr


def feature_input(context: Context, index: int) -> Input:
    feature = context.data.features[index]
    if feature.categories:
        return Input("One of this column's categories.", categories_of(index).name.span())
    return Input(f"A number, or {GAP} for a gap.", may_be_a_gap=True) if feature.has_gaps else Input("A number.")


def first_complaint() -> Expr:
    return when(total(None, _STATE.span().eq("bad")).eq(0), "OK", Pick(_ADVICE.span(), Find("bad", _STATE.span())))


def check_table(
    context: Context, readers: Sequence[RowReader], of_settings: Sequence[Check], least_target: float
) -> Table:
    """The first that fails is the one reported, so causes come before their effects."""
    checks = [check for reader in readers for check in _shape_checks(reader)]
    checks += of_settings
    checks += [check for reader in readers for check in _value_checks(reader.rows, least_target)]
    checks += _training_checks(context)
    by_key = dict(enumerate(checks, start=1))
    states = {key: IFERROR(guard(check.passes, "good", "bad"), "bad") for key, check in by_key.items()}
    advice = {key: join("Check the inputs: ", check.rule, ".") for key, check in by_key.items()}
    columns = [
        Column(_STATE, "State", ["good"] * len(checks), states, Kind.TEXT, working=True),
        Column(_ADVICE, "If bad", None, advice, Kind.TEXT, working=True),
    ]
    return Table(_STATE.table, "Input checks", columns, list(by_key))


def _shape_checks(reader: RowReader) -> Iterator[Check]:
    rows, size, which = reader.rows, reader.size, SET_NAMES[reader.rows.name].lower()
    for place, column in enumerate(reader.typed.columns, start=1):
        moved = f"the column “{column.heading}” has been moved, deleted or renamed. Undo that"
        yield Check(moved, reader.heading_is_in_place(place, column))
    way_out = (
        f"Complete it, with {GAP} for a gap, or clear it" if rows.context.data.has_gaps else "Complete it, or clear it"
    )
    partial = join("row ", size.partial, f" of the Data sheet is only partly filled. {way_out}")
    yield Check(partial, size.partial.eq(0))
    if why := rows.context.plan.why_rows_are_fixed:
        moved_rows = total(None, rows.given.row.span().ne(rows.given.first_row.span()))
        rule = f"rows have been added, removed or moved, but {why} goes by their places. Undo that, {_TRACE_AGAIN}"
        yield Check(rule, every(size.count.eq(rows.capacity), size.unread.eq(0), moved_rows.eq(0)))
        return
    too_many = f"there are too many rows: this workbook has room for {rows.capacity:,} {which} rows"
    yield Check(f"{too_many}. Remove some, {_TRACE_AGAIN}", size.count <= rows.capacity)
    yield Check(f"something is typed far below the {which} rows. Move it up, or clear it", size.unread.eq(0))
    yield Check(f"there are no {which} rows", size.count > 0)


def _value_checks(rows: RowSet, least_target: float) -> Iterator[Check]:
    context, own = rows.context, rows.given

    def all_numbers(column: Ref) -> Expr:
        return COUNT(column.span()).eq(rows.count)

    for index, feature in enumerate(context.data.features):
        name = visible(feature.name)
        if feature.has_gaps:
            gaps = total(None, own.x(index).span().eq(GAP))
            yield Check(f"every {name} must be a number or {GAP}", (COUNT(own.x(index).span()) + gaps).eq(rows.count))
        elif not feature.categories:
            yield Check(f"every {name} must be a number", all_numbers(own.x(index)))
        elif rows.is_training:
            yield Check(f"every {name} must be picked from its cell's list", MIN(own.code(index).span()) > 0)
    y, name = own.y.span(), context.target_name
    if context.labels:
        labelled = SUM(*(total(None, y.eq(label)) for label in context.classes))
        yield Check(f"every {name} must be one of the classes", labelled.eq(rows.count))
    else:
        yield Check(f"every {name} must be a number", all_numbers(own.y))
    if least_target > -LARGEST_NUMBER:
        yield Check(f"every {name} must be {least_target:g} or more", MIN(y) >= least_target)
    if weight := rows.weight:
        good = every(all_numbers(own.weight), MIN(weight) >= 0, MAX(weight) > 0)
        yield Check("every weight must be 0 or more, and some above 0", good)


def _training_checks(context: Context) -> Iterator[Check]:
    rows = training_rows(context)
    own, name = rows.given, context.target_name
    if rows.weight and context.run.settings.sampling.subsample < 1:
        in_draw = own.in_draw.span()
        changed = total(None, rows.weight > 0, in_draw.eq(0)) + total(None, rows.weight.eq(0), in_draw.eq(1))
        yield Check("no weight may change to or from 0, since the rows drawn are fixed", changed.eq(0))
    y = (own.y if rows.weight is None else own.counted_y).span()
    if context.labels:
        yield Check(f"{name} must have every class", every(*(total(None, y.eq(own)) > 0 for own in context.classes)))
    else:
        yield Check(f"{name} must have more than one value", MAX(y) > MIN(y))
    for index, (feature, room) in enumerate(zip(context.data.features, context.plan.most_values, strict=True)):
        if not feature.categories and room < rows.capacity:
            rule = f"{visible(feature.name)} has too many different values: there is room for {room:,}"
            yield Check(f"{rule}. Reuse some, {_TRACE_AGAIN}", DISTINCT(own.x(index).span()) <= room)
