"""Exact arithmetic over the document's own formulas, for --fractions.

Nothing is guessed from a float. The data is read as the decimals that were typed, and the formulas are worked again in
rationals, square roots and logarithms of rationals. That is enough to carry AdaBoost's weights, since
e^(½ ln q) = √q and the roots cancel on normalizing. Decisions, such as which rows go left, stay the engine's.
"""

import math
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from functools import reduce

from tracer.document.evaluate import Evaluator, Unavailable
from tracer.document.expr import Call, Const, Expr, Op, Pick, Ref, Span, Total
from tracer.document.model import Cell, Kind

# Past this size a number is of no use to a reader, and carrying it would only cost time.
_LARGEST_DENOMINATOR = 10**24


class _Inexact(Exception):
    pass


@dataclass(frozen=True)
class Root:
    """factor · √radicand"""

    factor: Fraction
    radicand: Fraction


@dataclass(frozen=True)
class Logarithm:
    """factor · log(argument)"""

    factor: Fraction
    argument: Fraction
    base: float = math.e


Exact = Fraction | Root | Logarithm


class ExactValues:
    def __init__(self, evaluator: Evaluator) -> None:
        self._evaluator = evaluator
        self._known: dict[Cell, Exact | None] = {}
        # Working through the tables in order keeps the recursion one round deep.
        for table in evaluator.tables.values():
            for column in table.shown:
                if column.kind.rounded:
                    for key in table.keys:
                        self.of(Cell(table.key, column.key, key))

    def of(self, cell: Cell) -> Exact | None:
        if cell not in self._known:
            self._known[cell] = None
            with suppress(_Inexact, Unavailable, ZeroDivisionError):
                self._known[cell] = self._cell(cell)
        return self._known[cell]

    def _cell(self, cell: Cell) -> Exact:
        column, value = self._evaluator.column(cell), self._evaluator.cell(cell)
        if isinstance(value, str):
            raise _Inexact
        if not column.kind.rounded:
            return Fraction(value) if column.kind is Kind.COUNT else Fraction(repr(value))
        formula = column.formula_at(cell.key)
        if formula is None:
            raise _Inexact
        exact = self._value(formula, cell.key)
        if (exact if isinstance(exact, Fraction) else exact.factor).denominator > _LARGEST_DENOMINATOR:
            raise _Inexact
        return exact

    def _value(self, expr: Expr, here: int, inner: int = 0) -> Exact:
        """`inner` is the row that a Total has reached."""
        match expr:
            case Const():
                return Fraction(repr(expr.value))
            case Ref() | Pick():
                return self._required(self._evaluator.locate(expr, here))
            case Span():
                return self._required(Cell(expr.table, expr.column, inner))
            case Op(symbol="+" | "-" | "*" | "/" | "^"):
                return _operate(expr.symbol, self._value(expr.left, here, inner), self._value(expr.right, here, inner))
            case Total():
                keys = self._evaluator.keys_of_total(expr, here)
                if expr.term is None:
                    return Fraction(len(keys))
                return _sum([self._value(expr.term, here, key) for key in keys])
            case Call():
                return self._call(expr, here, inner)
        raise _Inexact

    def _required(self, cell: Cell) -> Exact:
        exact = self.of(cell)
        if exact is None:
            raise _Inexact
        return exact

    def _call(self, expr: Call, here: int, inner: int) -> Exact:
        name, args = expr.name, expr.args
        if name in ("IF", "GUARD", "CHOOSE"):
            return self._value(self._evaluator.branch(expr, here), here)
        if name in ("COUNT", "SIGN"):
            return Fraction(self._evaluator.value(expr, here))
        if name == "SUM":
            return _sum([self._value(part, here) for part, _ in self._evaluator.members(expr, here)])
        if name in ("MIN", "MAX", "MEDIAN"):
            ranked = [part for part, _ in sorted(self._evaluator.members(expr, here), key=lambda pair: pair[1])]
            middle = len(ranked) // 2
            ends = {"MIN": (0, 0), "MAX": (-1, -1), "MEDIAN": (middle, -1 - middle)}[name]
            return _times(Fraction(1, 2), _sum([self._value(ranked[end], here) for end in ends]))
        first = self._value(args[0], here, inner)
        if name == "SCALE":
            return _times(first, self._value(args[1], here))
        if name == "NEG" or (name == "ABS" and self._evaluator.value(args[0], here) < 0):
            return _times(Fraction(-1), first)
        if name == "ABS":
            return first
        if name in ("LN", "LOG") and isinstance(first, Fraction):
            base = self._evaluator.value(args[1], here) if name == "LOG" else math.e
            return _logarithm(Fraction(1), first, base)
        if name == "EXP":
            return _exponential(first)
        raise _Inexact


def _square_root(number: Fraction) -> Fraction | None:
    root = Fraction(math.isqrt(number.numerator), math.isqrt(number.denominator))
    return root if root * root == number else None


def _root(factor: Fraction, radicand: Fraction) -> Exact:
    whole = _square_root(radicand) if factor else Fraction(0)
    return Root(factor, radicand) if whole is None else factor * whole


def _logarithm(factor: Fraction, argument: Fraction, base: float) -> Exact:
    if factor == 0 or argument == 1:
        return Fraction(0)
    return Logarithm(factor, argument, base) if factor > 0 else Logarithm(-factor, 1 / argument, base)


def _exponential(power: Exact) -> Exact:
    if power == 0:
        return Fraction(1)
    if isinstance(power, Logarithm) and power.base == math.e and power.factor.denominator <= 2:
        raised = power.argument**power.factor.numerator
        return raised if power.factor.denominator == 1 else _root(Fraction(1), raised)
    raise _Inexact


def _sum(terms: list[Exact]) -> Exact:
    start: Exact = Fraction(0)
    return reduce(_plus, terms, start)


def _plus(left: Exact, right: Exact) -> Exact:
    if isinstance(left, Fraction) and isinstance(right, Fraction):
        return left + right
    if left == 0 or right == 0:
        return right if left == 0 else left
    if isinstance(left, Root) and isinstance(right, Root) and (ratio := _square_root(right.radicand / left.radicand)):
        return _root(left.factor + right.factor * ratio, left.radicand)
    if isinstance(left, Logarithm) and isinstance(right, Logarithm):  # noqa: SIM102
        if (left.factor, left.base) == (right.factor, right.base):
            return _logarithm(left.factor, left.argument * right.argument, left.base)
    raise _Inexact


def _times(left: Exact, right: Exact) -> Exact:
    if isinstance(left, Fraction):
        if isinstance(right, Fraction):
            return left * right
        if isinstance(right, Root):
            return _root(left * right.factor, right.radicand)
        return _logarithm(left * right.factor, right.argument, right.base)
    if isinstance(right, Fraction):
        return _times(right, left)
    if isinstance(left, Root) and isinstance(right, Root):
        return _root(left.factor * right.factor, left.radicand * right.radicand)
    raise _Inexact


def _operate(symbol: str, left: Exact, right: Exact) -> Exact:
    if symbol in "+-":
        return _plus(left, right if symbol == "+" else _times(Fraction(-1), right))
    if symbol == "*":
        return _times(left, right)
    if symbol == "^" and right == 2:
        return _times(left, left)
    if symbol == "/" and isinstance(right, Fraction):
        return _times(left, 1 / right)
    if symbol == "/" and isinstance(right, Root):
        return _times(left, Root(1 / right.factor, 1 / right.radicand))
    raise _Inexact
