"""A live workbook's checks on what was typed.

A blank compares as 0 and text above every number, so a bad input would give plausible wrong results.
"""

from collections.abc import Sequence
from typing import NamedTuple

from tracer.data.limits import LARGEST_NUMBER
from tracer.document.expr import Expr, Find, Pick, Ref, guard, total, when
from tracer.document.functions import COUNT, MAX, MIN, SUM, every
from tracer.document.model import Column, Kind, Table
from tracer.sheets.context import Context
from tracer.sheets.row_set import RowSet
from tracer.sheets.rule_text import visible

_STATE, _ADVICE = Ref("checks", "state"), Ref("checks", "advice")


class Check(NamedTuple):
    rule: str
    passes: Expr


def rows_are_drawn(context: Context) -> bool:
    return context.run.settings.sampling.subsample < 1


def first_complaint() -> Expr:
    return when(total(None, _STATE.span().eq("bad")).eq(0), "OK", Pick(_ADVICE.span(), Find("bad", _STATE.span())))


def check_table(context: Context, of_settings: Sequence[Check], least_target: float) -> Table:
    checks = [*of_settings, *(check for rows in context.sets for check in _row_checks(context, rows, least_target))]
    y, name = context.train.given.y.span(), context.target_name
    if context.labels:
        present = (total(None, y.eq(label), *context.train.counted) > 0 for label in context.classes)
        checks.append(Check(f"{name} must have every class", every(*present)))
    else:
        checks.append(Check(f"{name} must have more than one value", MAX(y) > MIN(y)))

    states = {key: guard(check.passes, "good", "bad") for key, check in enumerate(checks, start=1)}
    advice = [f"Check the inputs: {check.rule}." for check in checks]
    columns = [
        Column(_STATE, "State", ["good"] * len(checks), states, Kind.TEXT, working=True),
        Column(_ADVICE, "If bad", advice, kind=Kind.TEXT, working=True),
    ]
    return Table(_STATE.table, "Input checks", columns, list(states))


def _row_checks(context: Context, rows: RowSet, least_target: float) -> list[Check]:
    own, count, checks = rows.given, len(rows.rows), []

    def all_numbers(column: Ref) -> Expr:
        return COUNT(column.span()).eq(count)

    for index, feature in enumerate(context.data.features):
        name = visible(feature.name)
        if not feature.categories:
            checks.append(Check(f"every {name} must be a number", all_numbers(own.x(index))))
        elif rows.is_training:
            checks.append(Check(f"every {name} must be picked from its cell's list", MIN(own.code(index).span()) > 0))
    y, name = own.y.span(), context.target_name
    if context.labels:
        labelled = SUM(*(total(None, y.eq(label), y.ne("")) for label in context.classes))
        checks.append(Check(f"every {name} must be one of the classes", labelled.eq(count)))
    else:
        checks.append(Check(f"every {name} must be a number", all_numbers(own.y)))
    if least_target > -LARGEST_NUMBER:
        checks.append(Check(f"every {name} must be {least_target:g} or more", MIN(y) >= least_target))
    if weight := rows.weight:
        good = every(all_numbers(own.weight), MIN(weight) >= 0, MAX(weight) > 0)
        checks.append(Check("every weight must be 0 or more, and some above 0", good))
        if rows.is_training and rows_are_drawn(context):
            in_draw = own.in_draw.span()
            changed = total(None, weight > 0, in_draw.eq(0)) + total(None, weight.eq(0), in_draw.eq(1))
            checks.append(Check("no weight may change to or from 0, since the rows drawn are fixed", changed.eq(0)))
    return checks
