"""Expressions as spreadsheet formulas, in functions that Excel 2010 has."""

from collections.abc import Callable

from tracer.document.display import Display
from tracer.document.expr import (
    HERE,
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
    Value,
)
from tracer.render.workbook.layout import Layout

_COMPARISON, _JOIN, _SUM, _PRODUCT, _POWER, _ATOM = range(6)
_BINDING = {"+": _SUM, "-": _SUM, "*": _PRODUCT, "/": _PRODUCT, "^": _POWER}
_LONGEST_LITERAL = 120  # Excel allows 255 UTF-16 units, and a character may take two


class Formula:
    """An expression, printed once with holes for the addresses that depend on its row."""

    def __init__(self, expr: Expr, sheet: str, layout: Layout, display: Display) -> None:
        self._sheet, self._places, self._display = sheet, layout.places, display
        self._holes: list[Callable[[int], str]] = []
        self._template = self._print(expr)

    def at(self, key: int) -> str:
        return self._template.format(*[hole(key) for hole in self._holes])

    def _hole(self, fill: Callable[[int], str]) -> str:
        self._holes.append(fill)
        return f"{{{len(self._holes) - 1}}}"

    def _print(self, expr: Expr, binding: int = _COMPARISON) -> str:
        """In brackets, if it binds less tightly than `binding`."""
        text, own = self._unbracketed(expr)
        return f"({text})" if own < binding else text

    def _unbracketed(self, expr: Expr) -> tuple[str, int]:
        match expr:
            case Const():
                return _literal(expr.value)
            case Ref() | Span():
                return self._address(expr), _ATOM
            case Pick():
                first = self._places[expr.span.table, expr.span.column].ends(*expr.span.bounds(0))[0]
                position = expr.key if first == 1 else expr.key - (first - 1)
                return f"INDEX({self._address(expr.span)},{self._print(position)})", _ATOM
            case Op():
                own = _BINDING.get(expr.symbol, _COMPARISON)
                return self._print(expr.left, max(own, _JOIN)) + expr.symbol + self._print(expr.right, own + 1), own
            case Total(term=Span() as column, where=()):
                return f"SUM({self._address(column)})", _ATOM
            case Total():
                factors = [self._print(condition, _ATOM) for condition in expr.where]
                if expr.term is not None:
                    factors.append(self._print(expr.term, _PRODUCT))
                elif len(factors) == 1:
                    factors.append("1")  # turns TRUE into a number
                return f"SUMPRODUCT({'*'.join(factors)})", _ATOM
            case Negative():
                return "-" + self._print(expr.operand, _ATOM), _PRODUCT  # a spreadsheet reads -x^2 as (-x)^2
            case If():
                return self._call("IF", expr.condition, expr.then, expr.otherwise)
            case Choose():
                return self._call("CHOOSE", expr.number, *expr.options)
            case Leader():
                return self._unbracketed(expr.choice)
            case Find():
                return self._call("MATCH", Const(expr.word), expr.span, Const(0))
            case Join():
                parts = [self._as_text(part) for part in expr.parts]
                return "&".join(parts if len(parts) > 1 else [*parts, '""']), _JOIN
            case Call() if expr.function.formula:
                return self._unbracketed(expr.function.formula(*expr.args))
            case Call():
                return self._call(expr.function.name, *expr.args)
        raise TypeError(expr)

    def _call(self, name: str, *args: Expr) -> tuple[str, int]:
        return f"{name}({','.join(map(self._print, args))})", _ATOM

    def _address(self, expr: Ref | Span) -> str:
        place = self._places[expr.table, expr.column]
        prefix = place.prefix(self._sheet)
        if isinstance(expr, Ref):
            return prefix + (
                self._hole(lambda here: place.cell(expr.key(here))) if expr.row is None else place.cell(expr.row)
            )
        if HERE in (expr.first, expr.last):
            return prefix + self._hole(lambda here: place.span(*expr.bounds(here)))
        return prefix + place.span(*expr.bounds(0))

    def _as_text(self, part: Expr) -> str:
        source = part.span if isinstance(part, Pick) else part
        if not isinstance(source, Ref | Span) or not self._display.evaluator.column(source).kind.rounded:
            return self._print(part, _JOIN)
        precision = self._display.precision(source.table, source.column)
        if precision.scientific:
            return f'TEXT({self._print(part)},"0.00E+00")'
        # TEXT's format codes depend on the locale, and FIXED has none.
        return f"FIXED({self._print(part)},{precision.places},TRUE)"


def _literal(value: Value) -> tuple[str, int]:
    if not isinstance(value, str):
        return repr(value).upper().removesuffix(".0"), _SUM if value < 0 else _ATOM
    pieces = [value[start : start + _LONGEST_LITERAL] for start in range(0, len(value) or 1, _LONGEST_LITERAL)]
    text = "&".join('"' + piece.replace('"', '""') + '"' for piece in pieces)
    return text.replace("{", "{{").replace("}", "}}"), _ATOM if len(pieces) == 1 else _JOIN
