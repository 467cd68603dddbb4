"""Groups of categories, as a fitted model's splits name them, and the test of whether one has a value."""

from collections.abc import Iterable
from functools import partial
from typing import Any

import numpy as np

from tracer.maths.expr import GAP, Expr, join
from tracer.maths.functions import Arguments, Function


class Group(str):
    """A cell that names some categories, and may name only the first few."""

    members: frozenset[str]

    def __new__(cls, text: str, members: Iterable[str]) -> "Group":
        group = super().__new__(cls, text)
        group.members = frozenset(members)
        return group


def _is_among(value: Any, group: Group, takes_gaps: bool) -> Any:
    members = group.members | {GAP} if takes_gaps else group.members
    return np.array([own in members for own in value]) if isinstance(value, np.ndarray) else value in members


def _printed_among(args: Arguments[Expr], is_negated: bool) -> Expr:
    group, takes_gaps = args.value(1), args.value(2)
    if isinstance(group, Group) and not group.members:
        return join(args[0], " is not missing" if is_negated else " is missing")
    is_one = isinstance(group, Group) and len(group.members) == 1
    sign = ((" in ", " not in "), (" = ", " ≠ "))[is_one][is_negated]
    gaps = "" if not takes_gaps else ", and not missing" if is_negated else " or missing"
    return join(args[0], sign, args[1], gaps)


# Only a fitted model's tree has groups of categories, and its workbook has no formulas.
AMONG = Function("AMONG", _is_among, printed=partial(_printed_among, is_negated=False))
NOT_AMONG = Function(
    "NOT_AMONG", lambda *args: np.logical_not(_is_among(*args)), printed=partial(_printed_among, is_negated=True)
)
