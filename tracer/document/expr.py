"""Expressions over table cells. One expression prints as a spreadsheet formula and as worked arithmetic."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import reduce
from typing import Final, Literal, TypeAlias

Value: TypeAlias = float | int | str | bool
Operand: TypeAlias = "Expr | Value"
HERE: Final = "here"
BLANK: Final = ""


class Expr:
    """Operators build the tree. `==` keeps its Python meaning, so equality is `.eq` and `.ne`."""

    def __add__(self, other: Operand) -> Expr:
        return Op("+", self, lift(other))

    def __radd__(self, other: Operand) -> Expr:
        return Op("+", lift(other), self)

    def __sub__(self, other: Operand) -> Expr:
        return Op("-", self, lift(other))

    def __rsub__(self, other: Operand) -> Expr:
        return Op("-", lift(other), self)

    def __mul__(self, other: Operand) -> Expr:
        return Op("*", self, lift(other))

    def __rmul__(self, other: Operand) -> Expr:
        return Op("*", lift(other), self)

    def __truediv__(self, other: Operand) -> Expr:
        return Op("/", self, lift(other))

    def __rtruediv__(self, other: Operand) -> Expr:
        return Op("/", lift(other), self)

    def __pow__(self, other: int) -> Expr:
        return Op("^", self, Const(other))

    def __neg__(self) -> Expr:
        return Call("NEG", (self,))

    def __le__(self, other: Operand) -> Expr:
        return Op("<=", self, lift(other))

    def __lt__(self, other: Operand) -> Expr:
        return Op("<", self, lift(other))

    def __ge__(self, other: Operand) -> Expr:
        return Op(">=", self, lift(other))

    def __gt__(self, other: Operand) -> Expr:
        return Op(">", self, lift(other))

    def eq(self, other: Operand) -> Expr:
        return Op("=", self, lift(other))

    def ne(self, other: Operand) -> Expr:
        return Op("<>", self, lift(other))


@dataclass(frozen=True, eq=False)
class Const(Expr):
    value: Value


@dataclass(frozen=True, eq=False)
class Ref(Expr):
    """One cell. Without a row it is the row that holds the formula, moved by `shift`."""

    table: str
    column: str
    row: int | None = None
    shift: int = 0

    def key(self, here: int) -> int:
        return here + self.shift if self.row is None else self.row

    def at(self, row: int) -> Ref:
        return Ref(self.table, self.column, row)

    def span(self, first: int | Literal["here"] | None = None, last: int | Literal["here"] | None = None) -> Span:
        return Span(self.table, self.column, first, last)


@dataclass(frozen=True, eq=False)
class Span(Expr):
    """A column's cells between two row keys, both included. None leaves that end open."""

    table: str
    column: str
    first: int | Literal["here"] | None = None
    last: int | Literal["here"] | None = None

    def bounds(self, here: int) -> tuple[int | None, int | None]:
        return (here if self.first == HERE else self.first, here if self.last == HERE else self.last)


@dataclass(frozen=True, eq=False)
class Pick(Expr):
    """The cell of a span whose row key is computed."""

    span: Span
    key: Expr


@dataclass(frozen=True, eq=False)
class Op(Expr):
    symbol: str
    left: Expr
    right: Expr


@dataclass(frozen=True, eq=False)
class Call(Expr):
    """A spreadsheet function, or one of NEG, JOIN, GUARD, SCALE, TIDY and LEADER (see the builders below)."""

    name: str
    args: tuple[Expr, ...]


@dataclass(frozen=True, eq=False)
class Total(Expr):
    """The sum of `term` over the rows that meet every condition. Without a term, their count."""

    term: Expr | None
    where: tuple[Expr, ...]


# Two column guards that wrap nothing round the formula. In a row that is not in use, an OWN_GUARD formula is
# known to be blank, and an ALWAYS formula still has a value.
ALWAYS: Final = Const(True)
OWN_GUARD: Final = Const(True)
HALF: Final = Const(0.5)


def lift(operand: Operand) -> Expr:
    return operand if isinstance(operand, Expr) else Const(operand)


def call(name: str, *args: Operand) -> Expr:
    return Call(name, tuple(lift(arg) for arg in args))


def when(condition: Expr, then: Operand, otherwise: Operand) -> Expr:
    """A decision of the algorithm: worked arithmetic shows the condition."""
    return call("IF", condition, then, otherwise)


def guard(condition: Expr, then: Operand, otherwise: Operand = BLANK) -> Expr:
    """Bookkeeping, such as keeping an unused cell blank: worked arithmetic shows only the branch taken."""
    return call("GUARD", condition, then, otherwise)


def cases(branches: Sequence[tuple[Expr, Operand]], otherwise: Operand) -> Expr:
    """The result of the first condition that holds."""
    result = lift(otherwise)
    for condition, then in reversed(branches):
        result = when(condition, then, result)
    return result


def leader(scores: Sequence[Expr], names: Sequence[Expr], slack: Operand) -> Expr:
    """The name of the first score within `slack` of the greatest. Worked arithmetic just lists the scores."""
    least, found = call("MAX", *scores) - slack, names[-1]
    for score, name in zip(scores[-2::-1], names[-2::-1], strict=True):
        found = guard(score >= least, name, found)
    return call("LEADER", found, *scores)


def scale(rate: Expr, amount: Expr) -> Expr:
    """A product whose first factor is left out of worked arithmetic when it is 1."""
    return call("SCALE", rate, amount)


def tidy(amount: Expr, places: Expr) -> Expr:
    """Rounding that only removes floating-point noise, so worked arithmetic leaves it out."""
    return call("TIDY", amount, places)


def join(*parts: Operand) -> Expr:
    """Text. A computed number in it reads as its cell does."""
    merged: list[Operand] = []
    for part in parts:
        if isinstance(part, str) and merged and isinstance(merged[-1], str):
            merged[-1] += part
        else:
            merged.append(part)
    return call("JOIN", *merged)


def every(*conditions: Expr) -> Expr:
    return conditions[0] if len(conditions) == 1 else call("AND", *conditions)


def added(terms: Iterable[Expr]) -> Expr:
    return reduce(Expr.__add__, terms)


def total(term: Expr | None, *where: Expr) -> Expr:
    return Total(term, where)


def weighted(weight: Span | None, term: Expr) -> Expr:
    return term if weight is None else weight * term


def spans_in(expr: Expr) -> list[Span]:
    """The columns that a Total's term or condition runs over."""
    if isinstance(expr, Span):
        return [expr]
    if isinstance(expr, Op):
        return spans_in(expr.left) + spans_in(expr.right)
    if isinstance(expr, Call) and expr.name == "NEG":
        return spans_in(expr.args[0])
    return []
