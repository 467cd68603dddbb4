"""A cell's formula as worked arithmetic: the symbols, the numbers put in, and the result."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeVar

from tracer.document.display import Display, logarithm_name
from tracer.document.evaluate import AGGREGATES, Unavailable
from tracer.document.expr import BLANK, Call, Const, Expr, Op, Pick, Ref, Span, Total, spans_in
from tracer.document.model import Cell, Kind, Table
from tracer.document.numbers import plain

_COMPARISON, _SUM, _PRODUCT, _POWER, _ATOM = range(5)
_BINDING = {"+": _SUM, "-": _SUM, "*": _PRODUCT, "/": _PRODUCT, "^": _POWER}
_SIGNS = {"-": "−", "*": "·", "<=": "≤", ">=": "≥", "<>": "≠"}
_OPPOSITE = {"=": "<>", "<>": "=", "<": ">=", ">=": "<", ">": "<=", "<=": ">"}
_MOST_TERMS = 10
_Item = TypeVar("_Item")


@dataclass(frozen=True)
class Worked:
    name: str
    symbols: str
    numbers: str
    result: str
    reason: str  # the conditions that picked this branch of the formula
    sources: tuple[Cell, ...]

    @property
    def steps(self) -> list[str]:
        """Each equal to the next, with none repeated."""
        earlier = (step for step in (self.symbols, self.numbers) if step and step != self.result)
        return [*dict.fromkeys((self.name, *earlier)), self.result]

    def __str__(self) -> str:
        return " = ".join(self.steps) + (f", since {self.reason}" if self.reason else "")


class _Piece(NamedTuple):
    text: str
    binding: int = _ATOM

    def within(self, binding: int) -> str:
        return f"({self.text})" if self.binding < binding else self.text


def work_out(display: Display, cell: Cell) -> Worked | None:
    """None for a blank cell, and for one that is given and not computed."""
    column = display.evaluator.column(cell)
    formula = column.formula_at(cell.key)
    if formula is None or isinstance(formula, Const) or display.evaluator.cell(cell) == BLANK:
        return None
    printer = _Printer(display, numbers=True)
    name, result = column.symbol or column.full_heading or "mark", printer.number(cell, trim=False).text
    symbols = numbers = reason = ""
    try:
        symbols = _Printer(display, numbers=False).opening(formula, cell.key)
        numbers = printer.opening(formula, cell.key)
        reason = " and ".join(dict.fromkeys(printer.reasons))
    except Unavailable:
        pass
    if column.kind is Kind.MARK or (column.kind is Kind.TEXT and numbers == result):
        symbols = numbers = ""
    if numbers == printer.number(cell).text:
        numbers = ""
    return Worked(name, symbols, numbers, result, reason, tuple(dict.fromkeys(printer.sources)))


def worked_lines(display: Display, table: Table) -> list[str]:
    """The first line of each row says which row it is."""
    lines, named = [], set()
    for column, key in table.worked:
        if key in table.position and (worked := work_out(display, Cell(table.key, column, key))):
            lines.append(("" if key in named else _row_name(display, table, key)) + str(worked))
            named.add(key)
    return lines


def _row_name(display: Display, table: Table, key: int) -> str:
    if table.upright:
        return ""
    first = table.shown[0]
    opening = {Kind.TEXT: "", Kind.COUNT: f"{first.heading.lower()} "}.get(first.kind, f"{first.heading} = ")
    return f"For {opening}{display.text(Cell(table.key, first.key, key))}: "


class _Printer:
    """Prints an expression in symbols, or with the numbers put in while noting where they came from."""

    def __init__(self, display: Display, numbers: bool) -> None:
        self._display = display
        self._evaluator = display.evaluator
        self._numbers = numbers
        self.sources: list[Cell] = []
        self.reasons: list[str] = []

    def opening(self, expr: Expr, here: int) -> str:
        """A cell that only copies a working cell shows that cell's arithmetic."""
        while isinstance(expr, Call) and expr.name == "GUARD":
            expr = self._guarded(expr, here)
        if isinstance(expr, Ref | Pick):
            cell = self._evaluator.locate(expr, here)
            column = self._evaluator.column(cell)
            if column.working and (formula := column.formula_at(cell.key)):
                return self.opening(formula, cell.key)
        return self._piece(expr, here).text

    def number(self, cell: Cell, trim: bool = True) -> _Piece:
        text, column = self._display.text(cell), self._evaluator.column(cell)
        if isinstance(value := self._evaluator.cell(cell), str):
            return _Piece(value if column.kind is Kind.MARK else text)
        if re.fullmatch(r"-?\d+\.\d+", text) and (trim or float(text) == round(value, 12)):
            text = text.rstrip("0").rstrip(".")
        binding = _COMPARISON if text.startswith("-") else _SUM if "/" in text or " " in text else _ATOM
        return _Piece(re.sub("^-", "−", text), binding)

    def _piece(self, expr: Expr, here: int, inner: int | None = None) -> _Piece:
        """`inner` is the row that a Total has reached."""
        match expr:
            case Const(value=0.5):
                return _Piece("½")
            case Const(value=str() as text):
                return _Piece(text or "blank")
            case Const():
                text = plain(expr.value).lower()
                return _Piece(text.replace("-", "−"), _COMPARISON if text.startswith("-") else _ATOM)
            case Ref() | Pick():
                return self._cell(self._evaluator.locate(expr, here))
            case Span() if inner is not None:
                return self._cell(Cell(expr.table, expr.column, inner))
            case Span():
                return self._symbol(expr)
            case Op():
                return _operation(
                    expr.symbol, self._piece(expr.left, here, inner), self._piece(expr.right, here, inner)
                )
            case Total():
                return self._total(expr, here)
            case Call():
                return self._call(expr, here, inner)
        raise TypeError(expr)

    def _symbol(self, place: Cell | Span) -> _Piece:
        column = self._evaluator.column(place)
        return _Piece(column.symbol or column.full_heading)

    def _cell(self, cell: Cell) -> _Piece:
        column = self._evaluator.column(cell)
        is_a_class = column.kind is Kind.LABEL and column.working and column.formula is None  # it is its own name
        if not self._numbers and not is_a_class:
            return self._symbol(cell)
        self._note_source(cell)
        return self.number(cell)

    def _note_source(self, cell: Cell) -> None:
        column = self._evaluator.column(cell)
        formula = column.formula_at(cell.key)
        if not column.working:
            self.sources.append(cell)
            return
        while isinstance(formula, Call) and formula.name == "GUARD":
            formula = self._guarded(formula, cell.key)
        if isinstance(formula, Ref):
            self._note_source(self._evaluator.locate(formula, cell.key))

    def _guarded(self, expr: Call, here: int) -> Expr:
        try:
            return self._evaluator.branch(expr, here)
        except Unavailable:
            return expr.args[1]

    def _total(self, expr: Total, here: int) -> _Piece:
        if not self._numbers:
            # Columns stay symbols, but "X ≤ 4.5" says more than "X ≤ threshold".
            conditions = _Printer(self._display, numbers=True)
            where = " and ".join(conditions._piece(condition, here).text for condition in expr.where)
            if expr.term is None:
                return _Piece(f"count({where})")
            return _Piece(f"Σ({self._piece(expr.term, here).text}{' where ' + where if where else ''})")
        keys = self._evaluator.keys_of_total(expr, here)
        for condition in expr.where:
            self._piece(condition, here)
        term = expr.term
        for span in spans_in(term or expr.where[-1]):
            if not self._evaluator.column(span).working:
                self.sources += [Cell(span.table, span.column, key) for key in keys]
        if term is None:
            return _Piece(str(len(keys)))
        if len(keys) > _MOST_TERMS:  # so that the few terms shown are ones that count
            keys = [key for key, value in zip(keys, self._evaluator.terms(expr, here), strict=True) if value]
        return _added(keys, lambda key: self._piece(term, here, key))

    def _call(self, expr: Call, here: int, inner: int | None) -> _Piece:
        name, args = expr.name, expr.args
        if name == "GUARD":
            return self._piece(self._guarded(expr, here), here)
        if name in ("IF", "CHOOSE"):
            if name == "IF" and self._numbers:
                self._explain(args[0], here)
            return self._piece(self._evaluator.branch(expr, here), here)
        if name in ("JOIN", "MATCH", "SMALL", "LARGE", "COUNT"):
            for arg in args:
                self._piece(arg, here)
            return _Piece(plain(self._evaluator.value(expr, here)) if self._numbers or name != "COUNT" else "n")
        if name in AGGREGATES:
            return self._aggregate(expr, here)
        first = self._piece(args[0], here, inner)
        if name == "LEADER" and self._numbers:
            self.reasons.append("it is the greatest of " + ", ".join(self._named(score, here) for score in args[1:]))
        if name in ("TIDY", "ROUND", "LEADER"):
            return first
        if name == "SCALE":
            amount = self._piece(args[1], here)
            return amount if self._evaluator.value(args[0], here) == 1 else _operation("*", first, amount)
        if name == "NEG":
            return _Piece("−" + first.within(_PRODUCT), _PRODUCT)
        if name == "ABS":
            return _Piece(f"|{first.text}|")
        if name == "LOG":
            return _Piece(f"{logarithm_name(self._evaluator.value(args[1], here))}({first.text})")
        return _Piece(f"{name.lower()}({first.text})")

    def _aggregate(self, expr: Call, here: int) -> _Piece:
        if self._numbers:
            parts = [part for part, _ in self._evaluator.members(expr, here)]
            for part in parts:
                if isinstance(part, Ref):
                    self._note_source(self._evaluator.locate(part, here))
        else:
            parts = list(expr.args)
        if expr.name != "SUM":
            listed = _shortened(parts, lambda part: self._piece(part, here).text)
            return _Piece(f"{expr.name.lower()}({', '.join(listed)})")
        if parts and isinstance(parts[0], Span):
            return _Piece(f"Σ({self._piece(parts[0], here).text})")
        return _added(parts, lambda part: self._piece(part, here))

    def _explain(self, condition: Expr, here: int) -> None:
        """Notes the condition the way round that is true."""
        while isinstance(condition, Call) and condition.name == "GUARD":
            condition = self._guarded(condition, here)
        if isinstance(condition, Op):
            symbol = condition.symbol if self._evaluator.value(condition, here) else _OPPOSITE[condition.symbol]
            sides = [self._named(side, here) for side in (condition.left, condition.right)]
            self.reasons.append(f"{sides[0]} {_SIGNS.get(symbol, symbol)} {sides[1]}")

    def _named(self, expr: Expr, here: int) -> str:
        numbers = self._piece(expr, here).text
        symbols = _Printer(self._display, numbers=False)._piece(expr, here).text
        return numbers if symbols == numbers else f"{symbols} ({numbers})"


def _operation(symbol: str, left: _Piece, right: _Piece) -> _Piece:
    binding = _BINDING.get(symbol, _COMPARISON)
    if symbol == "^":
        return _Piece(left.within(_ATOM) + "²", _POWER)
    first = left.text if binding <= _SUM else left.within(binding)
    second = right.within(binding + 1 if symbol in ("-", "/") else binding)
    return _Piece(f"{first} {_SIGNS.get(symbol, symbol)} {second}", binding)


def _shortened(items: Sequence[_Item], text: Callable[[_Item], str]) -> list[str]:
    if len(items) <= _MOST_TERMS:
        return [text(item) for item in items]
    return [text(items[0]), text(items[1]), f"… {len(items) - 3} more …", text(items[-1])]


def _added(items: Sequence[_Item], piece: Callable[[_Item], _Piece]) -> _Piece:
    if len(items) <= 1:
        return piece(items[0]) if items else _Piece("0")
    return _Piece(" + ".join(_shortened(items, lambda item: piece(item).within(_SUM))), _SUM)
