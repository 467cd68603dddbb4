"""The value of a cell or an expression, as a spreadsheet would find it from the stored values."""

import math
import operator
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tracer.document.expr import ALWAYS, BLANK, Call, Const, Expr, Op, Pick, Ref, Span, Total, spans_in
from tracer.document.model import Cell, Column, Document
from tracer.document.numbers import plain, round_half_up


class Unavailable(Exception):
    """The expression needs rows that a shortened document left out."""


OPERATORS: dict[str, Callable[[Any, Any], Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "^": operator.pow,
    "=": operator.eq,
    "<>": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
_OF_VALUES: dict[str, Callable[..., Any]] = {
    "NEG": operator.neg,
    "SCALE": operator.mul,
    "ABS": abs,
    "EXP": math.exp,
    "LN": math.log,
    "LOG": math.log,
    "LOG10": math.log10,
    "SQRT": math.sqrt,
    "INT": math.floor,
    "SIGN": lambda number: (number > 0) - (number < 0),
    "ROUND": lambda number, places: float(round_half_up(number, int(places))),
    "TIDY": lambda number, places: float(round_half_up(number, int(places))),
    "ISTEXT": lambda value: isinstance(value, str),
    "AND": lambda *conditions: all(conditions),
    "OR": lambda *conditions: any(conditions),
}
# These skip blanks and text, as in a spreadsheet.
_OF_NUMBERS: dict[str, Callable[[NDArray[np.float64]], Any]] = {
    "SUM": lambda numbers: float(numbers.sum()),
    "COUNT": len,
    "MIN": lambda numbers: float(numbers.min()) if len(numbers) else 0,
    "MAX": lambda numbers: float(numbers.max()) if len(numbers) else 0,
    "MEDIAN": lambda numbers: float(np.median(numbers)),
}
AGGREGATES = frozenset(_OF_NUMBERS)


class Evaluator:
    def __init__(self, document: Document, number_text: Callable[[Cell], str]) -> None:
        self.tables = document.tables
        self._number_text = number_text
        self._derived: dict[Cell, Any] = {}
        self._arrays: dict[tuple[str, str, int, int], NDArray[Any]] = {}

    def column(self, cell: Cell | Ref | Span) -> Column:
        try:
            return self.tables[cell.table].by_key[cell.column]
        except KeyError:
            raise Unavailable from None

    def cell(self, cell: Cell) -> Any:
        column, table = self.column(cell), self.tables[cell.table]
        position = table.position.get(cell.key)
        if position is not None and column.values is not None:
            value = column.values[position]
            value = value.item() if isinstance(value, np.generic) else value
            return BLANK if value != value else value  # NaN stands for a blank
        if position is None and table.omitted:
            raise Unavailable
        if position is None and column.guard is not ALWAYS:
            return BLANK
        if cell not in self._derived:
            formula = column.formula_at(cell.key)
            # A row that is present has passed the table's guard.
            wanted = formula is not None and self.value(column.guard or ALWAYS, cell.key)
            self._derived[cell] = self.value(formula, cell.key) if wanted and formula else BLANK
        return self._derived[cell]

    def value(self, expr: Expr, here: int = 0) -> Any:
        """`here` is the key of the row that holds the expression."""
        match expr:
            case Const():
                return expr.value
            case Ref() | Pick():
                return self.cell(self.locate(expr, here))
            case Op():
                return _operate(expr.symbol, self.value(expr.left, here), self.value(expr.right, here))
            case Call():
                return self._call(expr, here)
            case Span():
                return self._array(expr, here)
            case Total():
                return self.terms(expr, here).sum().item()
        raise TypeError(expr)

    def locate(self, expr: Ref | Pick, here: int) -> Cell:
        if isinstance(expr, Ref):
            return Cell(expr.table, expr.column, expr.key(here))
        return Cell(expr.span.table, expr.span.column, int(self.value(expr.key, here)))

    def branch(self, expr: Call, here: int) -> Expr:
        """The argument that an IF, GUARD or CHOOSE takes."""
        selector = self.value(expr.args[0], here)
        return expr.args[int(selector) if expr.name == "CHOOSE" else 1 if selector else 2]

    def keys(self, span: Span, here: int) -> Sequence[int]:
        return self.tables[span.table].keys[self._slice(span, here)]

    def keys_of_total(self, expr: Total, here: int) -> list[int]:
        keys = self.keys(_first_span(expr), here)
        return [keys[index] for index in np.flatnonzero(self._chosen(expr, here)).tolist()]

    def terms(self, expr: Total, here: int) -> NDArray[Any]:
        """What each of the rows in `keys_of_total` adds."""
        chosen = self._chosen(expr, here)
        return chosen[chosen] if expr.term is None else np.asarray(self.value(expr.term, here)[chosen], dtype=float)

    def members(self, expr: Call, here: int) -> list[tuple[Expr, Any]]:
        """The numbers that SUM, MIN and their kin run over, each with an expression for it."""
        parts: list[Expr] = []
        for arg in expr.args:
            if isinstance(arg, Span):
                parts += [Ref(arg.table, arg.column, key) for key in self.keys(arg, here)]
            else:
                parts.append(arg)
        return [(part, value) for part in parts if not isinstance(value := self.value(part, here), str)]

    def _slice(self, span: Span, here: int) -> slice:
        self.column(span)
        table = self.tables[span.table]
        if table.omitted:
            raise Unavailable
        first, last = span.bounds(here)
        start = 0 if first is None else bisect_left(table.keys, first)
        return slice(start, len(table.keys) if last is None else bisect_right(table.keys, last))

    def _array(self, span: Span, here: int) -> NDArray[Any]:
        part = self._slice(span, here)
        cache_key = (span.table, span.column, part.start, part.stop)
        if cache_key not in self._arrays:
            values = [self.cell(Cell(span.table, span.column, key)) for key in self.keys(span, here)]
            if self.column(span).kind.numeric:
                self._arrays[cache_key] = np.array([math.nan if v == BLANK else v for v in values], dtype=float)
            else:
                self._arrays[cache_key] = np.array(values, dtype=object)
        return self._arrays[cache_key]

    def _chosen(self, expr: Total, here: int) -> NDArray[np.bool_]:
        chosen = np.ones(len(self._array(_first_span(expr), here)), dtype=bool)
        for condition in expr.where:
            chosen &= self.value(condition, here)
        return chosen

    def _numbers(self, args: Sequence[Expr], here: int) -> NDArray[np.float64]:
        values = [np.atleast_1d(v) for arg in args if not isinstance(v := self.value(arg, here), str)]
        numbers = np.concatenate([np.empty(0), *values])
        return numbers[~np.isnan(numbers)]  # type: ignore[no-any-return]

    def _call(self, expr: Call, here: int) -> Any:
        name, args = expr.name, expr.args
        if name in _OF_VALUES:
            return _OF_VALUES[name](*(self.value(arg, here) for arg in args))
        if name in ("IF", "GUARD", "CHOOSE"):
            return self.value(self.branch(expr, here), here)
        if name == "LEADER":
            return self.value(args[0], here)
        if name == "JOIN":
            return "".join(self._text(arg, here) for arg in args)
        if name in _OF_NUMBERS:
            return _OF_NUMBERS[name](self._numbers(args, here))
        if name in ("SMALL", "LARGE"):
            rank = int(self.value(args[1], here))
            return float(np.sort(self._numbers(args[:1], here))[rank - 1 if name == "SMALL" else -rank])
        if name == "MATCH" and isinstance(span := args[1], Span):
            return self.keys(span, here)[self._array(span, here).tolist().index(self.value(args[0], here))]
        raise TypeError(name)

    def _text(self, part: Expr, here: int) -> str:
        if isinstance(part, Ref | Pick) and self.column(cell := self.locate(part, here)).kind.rounded:
            return self._number_text(cell)
        return plain(self.value(part, here))


def _first_span(expr: Total) -> Span:
    return next(span for part in (*expr.where, expr.term) if part for span in spans_in(part))


def _operate(symbol: str, left: Any, right: Any) -> Any:
    if symbol in ("<", "<=", ">", ">=") and isinstance(left, str):
        return symbol[0] == ">"  # a spreadsheet sorts text, blanks included, above every number
    return OPERATORS[symbol](left, right)
