"""Pieces of printed arithmetic, and the brackets that they need."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeVar

COMPARISON, SUM, PRODUCT, POWER, ATOM = range(5)
MOST_TERMS = 10
_BINDING = {"+": SUM, "-": SUM, "*": PRODUCT, "/": PRODUCT}
_SIGNS = {"-": "−", "*": "·", "<=": "≤", ">=": "≥", "<>": "≠"}
_Item = TypeVar("_Item")


class Piece(NamedTuple):
    text: str
    binding: int = ATOM

    def within(self, binding: int) -> str:
        """In brackets, if it binds less tightly than its surroundings."""
        return f"({self.text})" if self.binding < binding else self.text


def subscript(number: int) -> str:
    return str(number).translate(str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉"))


def logarithm_name(base: float) -> str:
    return "ln" if math.isclose(base, math.e) else "log" + subscript(round(base))


def sign_of(symbol: str) -> str:
    return _SIGNS.get(symbol, symbol)


def operation(symbol: str, left: Piece, right: Piece) -> Piece:
    if symbol == "^":
        return _power(left, right)
    binding = _BINDING.get(symbol, COMPARISON)
    first = left.text if binding <= SUM else left.within(binding)
    second = right.within(binding + 1 if symbol in ("-", "/") else binding)
    return Piece(f"{first} {sign_of(symbol)} {second}", binding)


def _power(base: Piece, exponent: Piece) -> Piece:
    if exponent.text.isdecimal():
        return Piece(base.within(ATOM) + exponent.text.translate(str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")), POWER)
    return Piece(f"{base.within(ATOM)}^{exponent.within(ATOM)}", POWER)


def shortened(items: Sequence[_Item], text: Callable[[_Item], str]) -> list[str]:
    if len(items) <= MOST_TERMS:
        return [text(item) for item in items]
    return [text(items[0]), text(items[1]), f"… {len(items) - 3} more …", text(items[-1])]


def addition(items: Sequence[_Item], piece: Callable[[_Item], Piece]) -> Piece:
    if len(items) <= 1:
        return piece(items[0]) if items else Piece("0")
    return Piece(" + ".join(shortened(items, lambda item: piece(item).within(SUM))), SUM)
