"""A cell's formula as worked arithmetic: the symbols, the numbers put in, and the result."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from tracer.document.display import Display
from tracer.document.evaluate import Unavailable
from tracer.document.expr import (
    BLANK,
    Call,
    Choose,
    Const,
    Expr,
    Find,
    If,
    Join,
    Leader,
    Negative,
    Op,
    Pick,
    Ref,
    Span,
    Total,
    spans_in,
)
from tracer.document.functions import Arguments
from tracer.document.model import Cell, Kind, Table
from tracer.document.notation import ATOM, COMPARISON, MOST_TERMS, PRODUCT, SUM, Piece, addition, operation, sign_of
from tracer.document.numbers import plain

_OPPOSITE = {"=": "<>", "<>": "=", "<": ">=", ">=": "<", ">": "<=", "<=": ">"}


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
    for handle in table.worked:
        key = handle.key(0)
        if key in table.position and (worked := work_out(display, Cell(table.key, handle.column, key))):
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
        expr = self._unguarded(expr, here)
        if isinstance(expr, Ref | Pick):
            cell = self._evaluator.locate(expr, here)
            column = self._evaluator.column(cell)
            if column.working and (formula := column.formula_at(cell.key)):
                return self.opening(formula, cell.key)
        return self._piece(expr, here).text

    def number(self, cell: Cell, trim: bool = True) -> Piece:
        text, column = self._display.text(cell), self._evaluator.column(cell)
        if isinstance(value := self._evaluator.cell(cell), str):
            return Piece(value if column.kind is Kind.MARK else text)
        if re.fullmatch(r"-?\d+\.\d+", text) and (trim or float(text) == round(value, 12)):
            text = text.rstrip("0").rstrip(".")
        binding = COMPARISON if text.startswith("-") else SUM if "/" in text or " " in text else ATOM
        return Piece(re.sub("^-", "−", text), binding)

    def _piece(self, expr: Expr, here: int, inner: int | None = None) -> Piece:
        """`inner` is the row that a Total has reached."""
        match expr:
            case Const(value=0.5):
                return Piece("½")
            case Const(value=str() as text):
                return Piece(text or "blank")
            case Const():
                text = plain(expr.value).lower()
                return Piece(text.replace("-", "−"), COMPARISON if text.startswith("-") else ATOM)
            case Ref() | Pick():
                return self._cell(self._evaluator.locate(expr, here))
            case Span() if inner is not None:
                return self._cell(Cell(expr.table, expr.column, inner))
            case Span():
                return self._symbol(expr)
            case Op():
                return operation(expr.symbol, self._piece(expr.left, here, inner), self._piece(expr.right, here, inner))
            case Negative():
                return Piece("−" + self._piece(expr.operand, here, inner).within(PRODUCT), PRODUCT)
            case Total():
                return self._total(expr, here)
            case If(explained=False):
                return self._piece(self._unguarded(expr, here), here)
            case If() | Choose():
                if isinstance(expr, If) and self._numbers:
                    self._explain(expr.condition, here)
                return self._piece(self._evaluator.branch(expr, here), here)
            case Leader():
                return self._leader(expr, here)
            case Join() | Find():
                for part in expr.parts if isinstance(expr, Join) else ():
                    self._piece(part, here)  # for its sources
                return Piece(plain(self._evaluator.value(expr, here)))
            case Call():
                return self._call(expr, here, inner)
        raise TypeError(expr)

    def _symbol(self, place: Cell | Span) -> Piece:
        column = self._evaluator.column(place)
        return Piece(column.symbol or column.full_heading)

    def _cell(self, cell: Cell) -> Piece:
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
        elif formula and isinstance(copied := self._unguarded(formula, cell.key), Ref):
            self._note_source(self._evaluator.locate(copied, cell.key))

    def _unguarded(self, expr: Expr, here: int) -> Expr:
        """Without the bookkeeping round it."""
        while isinstance(expr, If) and not expr.explained:
            taken = expr.then
            with suppress(Unavailable):
                taken = self._evaluator.branch(expr, here)
            expr = taken
        return expr

    def _total(self, expr: Total, here: int) -> Piece:
        if not self._numbers:
            # Columns stay symbols, but "X ≤ 4.5" says more than "X ≤ threshold".
            conditions = _Printer(self._display, numbers=True)
            where = " and ".join(conditions._piece(condition, here).text for condition in expr.where)
            if expr.term is None:
                return Piece(f"count({where})")
            return Piece(f"Σ({self._piece(expr.term, here).text}{' where ' + where if where else ''})")
        keys = self._evaluator.keys_of_total(expr, here)
        for condition in expr.where:
            self._piece(condition, here)
        term = expr.term
        for span in spans_in(term or expr.where[-1]):
            if not self._evaluator.column(span).working:
                self.sources += [Cell(span.table, span.column, key) for key in keys]
        if term is None:
            return Piece(str(len(keys)))
        if len(keys) > MOST_TERMS:  # so that the few terms shown are ones that count
            keys = [key for key, value in zip(keys, self._evaluator.terms(expr, here), strict=True) if value]
        return addition(keys, lambda key: self._piece(term, here, key))

    def _call(self, expr: Call, here: int, inner: int | None) -> Piece:
        function = expr.function
        parts: Sequence[Expr] = expr.args[function.gathers or slice(None)]
        if self._numbers and function.gathers and function.has_sources:  # a long list prints a few, but cites all
            parts = self._evaluator.parts(expr, here)
            for part in parts:
                if isinstance(part, Ref):
                    self._note_source(self._evaluator.locate(part, here))
        arguments = Arguments(
            expr,
            parts,
            lambda part: self._piece(part, here, inner),
            lambda part: self._evaluator.value(part, here),
            in_symbols=not self._numbers,
        )
        return function.printed(arguments)

    def _leader(self, expr: Leader, here: int) -> Piece:
        choice = self._piece(expr.choice, here)
        if self._numbers:
            self.reasons.append("it is the greatest of " + ", ".join(self._named(score, here) for score in expr.scores))
        return choice

    def _explain(self, condition: Expr, here: int) -> None:
        """Notes the condition the way round that is true."""
        condition = self._unguarded(condition, here)
        if isinstance(condition, Op):
            symbol = condition.symbol if self._evaluator.value(condition, here) else _OPPOSITE[condition.symbol]
            sides = [self._named(side, here) for side in (condition.left, condition.right)]
            self.reasons.append(f"{sides[0]} {sign_of(symbol)} {sides[1]}")

    def _named(self, expr: Expr, here: int) -> str:
        numbers = self._piece(expr, here).text
        symbols = _Printer(self._display, numbers=False)._piece(expr, here).text
        return numbers if symbols == numbers else f"{symbols} ({numbers})"
