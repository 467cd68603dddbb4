"""What every writer does alike: it spells the symbols, and puts in the brackets that the meaning needs."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property, lru_cache
from typing import ClassVar

from tracer.maths import symbols as sym
from tracer.maths.expr import Const, Expr, If, Join, Negative, Op, Pick, Ref, Span, Total, Value, join, listed
from tracer.maths.functions import Call
from tracer.maths.notation import PLAIN, Notation
from tracer.maths.numbers import plain
from tracer.maths.printed import Applied, Fenced, InRound, Maths, Numeral, Prose, SquareRoot, Valued, Verbatim
from tracer.maths.spelling import ROUND
from tracer.maths.symbols import Symbol
from tracer.maths.typed import Accented, BigOperation, Letters, Primed, Row, Scripted, Sign, Space, Stacked

# How tightly something holds together, from the loosest.
PHRASE, SUM, PREFIXED, PRODUCT, POWER, ATOM = range(6)
_RELATIONS = {"=": "=", "<>": "≠", "<": "<", "<=": "≤", ">": ">", ">=": "≥"}
_INDICES = {"i": sym.row, "j": sym.node, "k": sym.each_class}
_REMEMBERED = 4096


@dataclass(slots=True)
class Written:
    text: str
    binding: int = ATOM


@dataclass(frozen=True, eq=False)
class Writer(ABC):
    """A subclass supplies one format's markup. Each of those methods takes parts that are written already."""

    notation: Notation = PLAIN
    round: int | None = None  # which the symbols' subscripts name
    is_bare: bool = False  # whether symbols go without subscripts, as in a heading
    symbols_met: list[Symbol] | None = None  # if given, it collects them

    minus: ClassVar[str]  # of a negative number

    @abstractmethod
    def text(self, text: str) -> str:
        """Outside the mathematics."""

    @abstractmethod
    def inline(self, steps: Sequence[str]) -> str:
        """Steps that equal one another, as they stand in a line of text."""

    @abstractmethod
    def words(self, text: str) -> str:
        """Within the mathematics. They may be a user's, and so hold anything."""

    @abstractmethod
    def name(self, letters: str) -> str:
        """One letter is slanted, and several are upright."""

    @abstractmethod
    def number(self, digits: str) -> str: ...

    @abstractmethod
    def sign(self, sign: str) -> str: ...

    @abstractmethod
    def fenced(self, opening: str, inner: str, closing: str) -> str: ...

    @abstractmethod
    def subscript(self, base: str, below: str) -> str: ...

    @abstractmethod
    def superscript(self, base: str, above: str) -> str: ...

    @abstractmethod
    def accented(self, letter: str, accent: str) -> str: ...

    @abstractmethod
    def prime(self, letter: str) -> str: ...

    @abstractmethod
    def root(self, radicand: str) -> str: ...

    @abstractmethod
    def gap(self) -> str:
        """Beside the name of a function, as in ½ ln 9."""

    def prefix(self, sign: str) -> str:
        return self.sign(sign)

    def space(self) -> str:
        return self.gap()

    @abstractmethod
    def big_sign(self, sign: str, below: str, above: str, term: str) -> str:
        """Such as ∑. A limit that it lacks is blank."""

    @abstractmethod
    def half(self) -> str: ...

    @abstractmethod
    def quotient(self, top: Written, bottom: Written, is_exact: bool) -> Written: ...

    @abstractmethod
    def stacked(self, top: Written, bottom: Written) -> Written:
        """A fraction that a lecturer has typed."""

    @abstractmethod
    def summation(self, term: Written, over: Sequence[Expr]) -> Written: ...

    @abstractmethod
    def scientific(self, digits: str) -> Written: ...

    @abstractmethod
    def with_indices(self, letter: str, indices: Sequence[str], label: str) -> str: ...

    @property
    def separator(self) -> str:
        return self.sign(self.notation.numerals.separator)

    def prose(self, parts: Prose) -> str:
        return "".join([self.text(part) if isinstance(part, str) else self.maths(part) for part in parts])

    def maths(self, maths: Maths) -> str:
        return self.inline(self.steps(maths))

    def steps(self, maths: Maths) -> list[str]:
        """A step that reads the same as another is left out."""
        *earlier, last = [self._written(step).text for step in maths.steps]
        return [step for place, step in enumerate(earlier) if step != last and step not in earlier[:place]] + [last]

    def write(self, expr: Expr) -> str:
        return self._written(expr).text

    def within(self, part: Written, binding: int, may_be_negative: bool = False) -> str:
        """In brackets if it holds together less tightly than `binding`, or if its minus would follow another sign."""
        if part.binding < binding or (not may_be_negative and part.text.startswith(self.minus)):
            return self.fenced("(", part.text, ")")
        return part.text

    def _written(self, expr: Expr) -> Written:
        match expr:
            case Numeral():
                return self._in_digits(expr.digits)
            case InRound():
                return self._within_round(expr)
            case Op():
                return self._operation(expr)
            case Valued():
                return self._written(expr.shown)
            case Symbol():
                return self._spelt(expr)
            case Const():
                return self._remembered_value(expr.value)
            case Verbatim():
                return Written(self.words(expr.text))
            case Ref(symbol=Expr() as symbol) | Span(symbol=Expr() as symbol):
                return self._written(symbol)
            case Pick():
                return self._written(expr.span)
            case Negative():
                operand = self._written(expr.operand)
                is_whole = operand.binding >= PREFIXED
                return Written(self.minus + self.within(operand, PREFIXED), operand.binding if is_whole else PRODUCT)
            case Call():
                return self._written(expr.in_symbols(lambda part: part, _constant))
            case Applied():
                return self._applied(expr)
            case Fenced():
                return Written(self.fenced(expr.opening, self.write(expr.inner), expr.closing))
            case SquareRoot():
                return Written(self.root(self.write(expr.radicand)), POWER)
            case Total(term=None):
                return self._applied(Applied("count", [listed(expr.where, " and ")]))
            case Total(term=Expr() as term):
                return self.summation(self._written(term), expr.where)
            case If(explained=False):
                return self._written(expr.then)
            case If():
                return self._written(join(expr.then, " if ", expr.condition, ", and otherwise ", expr.otherwise))
            case Join():
                return Written("".join(map(self.write, expr.parts)), PHRASE)
        return self._as_typed(expr)

    def _as_typed(self, expr: Expr) -> Written:
        """A lecturer has put in the brackets. Only a fraction that is written on one line may need more."""
        match expr:
            case Letters():
                return Written(self.name(expr.text))
            case Sign(is_prefix=True):
                return Written(self.minus if expr.text == "−" else self.prefix(expr.text))
            case Sign():
                return Written(self.sign(expr.text))
            case Space():
                return Written(self.gap() if expr.is_implied else self.space())
            case Row():
                parts = map(self._between, [None, *expr.parts], expr.parts, [*expr.parts[1:], None])
                return Written("".join(parts), SUM if len(expr.parts) > 1 else ATOM)
            case Scripted():
                return Written(self._scripted(expr))
            case Primed():
                return Written(self.prime(self.write(expr.base)))
            case Accented():
                return Written(self.accented(self.write(expr.base), expr.accent))
            case Stacked():
                return self.stacked(self._written(expr.top), self._written(expr.bottom))
            case BigOperation():
                below, above = (self.write(limit) if limit else "" for limit in (expr.below, expr.above))
                return Written(self.big_sign(expr.sign, below, above, self.write(expr.term)), PREFIXED)
        raise TypeError(expr)

    def _between(self, before: Expr | None, part: Expr, after: Expr | None) -> str:
        """A quoted value may be negative, as in 2 − (−1), and a fraction may be on one line, as in ln (a / b)."""
        if isinstance(part, Stacked) and any(own and not isinstance(own, Sign) for own in (before, after)):
            return self.within(self._written(part), POWER)
        opens_a_side = before is None or (isinstance(before, Sign) and before.text not in "+−±·×/")
        if isinstance(part, Valued) and not opens_a_side:
            return self.within(self._written(part), PREFIXED)
        return self.write(part)

    def _scripted(self, expr: Scripted) -> str:
        base = self._written(expr.base)
        text = self.within(base, ATOM) if isinstance(expr.base, Valued | Stacked) else base.text
        text = self.subscript(text, self.write(expr.below)) if expr.below else text
        return self.superscript(text, self.write(expr.above)) if expr.above else text

    @cached_property
    def _in_round(self) -> Callable[[int | None], "Writer"]:
        """A page has thousands of lines, and each of them several symbols. So this and the next four remember."""
        return cache(lambda number: replace(self, round=number))

    @cached_property
    def _within_round(self) -> Callable[[InRound], Written]:
        return lru_cache(_REMEMBERED)(lambda expr: self._in_round(expr.round)._written(expr.inner))

    @cached_property
    def _in_digits(self) -> Callable[[str], Written]:
        return lru_cache(_REMEMBERED)(self._numeral)

    @cached_property
    def _remembered_value(self) -> Callable[[Value], Written]:
        return lru_cache(_REMEMBERED, typed=True)(self._value)

    @cached_property
    def _spelt(self) -> Callable[[Symbol], Written]:
        return cache(lambda symbol: Written(self._symbol(symbol)))

    def _value(self, value: Value) -> Written:
        numerals = self.notation.numerals
        if isinstance(value, str):
            return Written(self.words(f"{numerals.separator} " if value == ", " else numerals.in_text(value)))
        return Written(self.half()) if value == 0.5 else self._numeral(plain(value).lower())

    def _numeral(self, digits: str) -> Written:
        size = digits.removeprefix("-")
        numerals = self.notation.numerals
        marked = size.replace(".", numerals.decimal_mark) if "e" in size else numerals.number(size)
        written = self.scientific(marked) if "e" in size else Written(self.number(marked))
        return written if size == digits else Written(self.minus + written.text, written.binding)

    def _operation(self, op: Op) -> Written:
        left = self._written(op.left)
        right = self._written(op.right)
        if op.symbol in _RELATIONS:
            return Written(left.text + self.sign(_RELATIONS[op.symbol]) + right.text, PHRASE)
        if op.symbol == "^":
            return Written(self.superscript(self.within(left, ATOM), right.text), POWER)
        if op.symbol in ("/", "over"):
            return self.quotient(left, right, is_exact=op.symbol == "over")
        if op.symbol == "+":
            return Written(self.within(left, SUM, True) + self.sign("+") + self.within(right, SUM), SUM)
        if op.symbol == "-":
            return Written(self.within(left, SUM, True) + self.sign("−") + self.within(right, PREFIXED), SUM)
        return self._product(op, self.within(left, PRODUCT, True), right)

    def _product(self, op: Op, first: str, second: Written) -> Written:
        """A constant needs no dot before a letter, as in 2y and ½ ln 9."""
        factor = op.right.shown if isinstance(op.right, Valued) else op.right
        if isinstance(factor, Call):
            factor = factor.in_symbols(lambda part: part, _constant)
        is_named = isinstance(factor, Symbol | Ref | InRound | SquareRoot | Applied) and second.binding >= PREFIXED
        if isinstance(op.left, Const) and is_named:
            gap = self.gap() if isinstance(factor, Applied) else ""
            return Written(first + gap + second.text, min(second.binding, PRODUCT))
        return Written(first + self.sign("·") + self.within(second, PRODUCT), PRODUCT)

    def _applied(self, call: Applied) -> Written:
        name = self._symbol(Symbol("", call.name, call.meaning)) if call.meaning else self.name(call.name)
        if call.index:
            name = self.subscript(name, self.write(call.index))
        arguments = self.separator.join(map(self.write, call.args))
        if call.name in ("ln", "log") and isinstance(_constant(call.args[0]), int):
            return Written(name + self.gap() + arguments, PREFIXED)
        return Written(name + self.fenced("(", arguments, ")"))

    def _symbol(self, symbol: Symbol) -> str:
        if self.symbols_met is not None:
            self.symbols_met.append(replace(symbol, round=self.round) if symbol.round is None else symbol)
        spelling = self.notation.spelling_of(symbol)
        subscripts = spelling.subscripts if symbol.subscripts is None else symbol.subscripts
        indices = [self._index(symbol, own) if isinstance(own, str) else self.write(own) for own in subscripts]
        label = self.write(symbol.label) if symbol.label else ""
        text = self.with_indices(self.write(spelling.letter), list(filter(None, indices)), label)
        if spelling.superscript and symbol.subscripts is None and (above := self._index(symbol, spelling.superscript)):
            text = self.superscript(text, self.fenced("(", above, ")") if spelling.brackets_superscript else above)
        if spelling.argument and not self.is_bare:
            text += self.fenced("(", self.write(spelling.argument), ")")
        return text

    def _index(self, symbol: Symbol, index: str) -> str:
        """Blank for one that a bare symbol goes without."""
        if found := ROUND.fullmatch(index):
            shift = int((found["shift"] or "0").replace("−", "-")) - symbol.rounds_back
            number = self.round if symbol.round is None else symbol.round
            if number is not None:
                return self._numeral(str(number + shift)).text
            letter = sym.each_round
            shifted = letter + shift if shift > 0 else letter - abs(shift) if shift else letter
            return "" if self.is_bare else self.write(shifted)
        if index in _INDICES:
            return "" if self.is_bare else self.write(_INDICES[index])
        return self.name(index)

    def joined_indices(self, indices: Sequence[str]) -> str:
        """Single letters need no commas between them, as in rᵢₘ."""
        are_letters = all(index in map(self.name, "ijkmt") for index in indices)
        return ("" if are_letters else self.sign(",")).join(indices)


def _constant(expr: Expr) -> object:
    return expr.value if isinstance(expr, Const) else None
