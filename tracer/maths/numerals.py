"""The minus sign, the decimal mark and the thousands that a reader sees.

Numbers are worked out, rounded and put into sentences as Python writes them: -1,234.5. Their signs are changed once,
on the way to the reader. A user's own names may hold digits too, and those stay as they were typed.
"""

import re
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property

MINUS = "\N{MINUS SIGN}"
_NUMBER = r"-?[0-9]+(?:,[0-9]{3})*(?:\.[0-9]+)?(?:[eE][-+]?[0-9]+)?(?!\w|\.[0-9])"
_LIST_OF_NUMBERS = rf"(?<![\w.,)\]-]){_NUMBER}(?:, {_NUMBER})*"
_TO_BE_TYPED = r"--[a-z-]+ [^\s-]\S*|(?<!\w)'[^']*'(?!\w)"  # an option with its value, or a quotation from a file
_IN_TEXT = re.compile(rf"{_TO_BE_TYPED}|(?P<numbers>{_LIST_OF_NUMBERS})")
_DIGITS = re.compile("[0-9]+")
_LONG = re.compile(r"(?<![\w.,])[1-9][0-9]{8,14}(?!\w)")  # too many digits to count by eye. A date has eight.
_WITH_A_COMMA = str.maketrans({".": ",", ",": "\N{NO-BREAK SPACE}"})
_BEFORE_A_THRESHOLD = ("≤ ", "< ", "> ", "≥ ")


@dataclass(frozen=True, eq=False)
class Numerals:
    minus: str = "-"
    decimal_mark: str = "."
    names: Collection[str] = ()  # a user's own text

    @property
    def separator(self) -> str:
        """Between the items of a list. 1,5, 2 would be hard to read, so that is 1,5; 2."""
        return ";" if self.decimal_mark == "," else ","

    def number(self, digits: str) -> str:
        digits = digits.replace("-", self.minus)
        if self.minus == MINUS:  # elsewhere, numbers are copied into programs
            digits = _LONG.sub(lambda found: f"{int(found[0]):,}", digits)
        return digits.translate(_WITH_A_COMMA) if self.decimal_mark == "," else digits

    def in_text(self, text: str) -> str:
        """Changes every number in a text, except those that are part of a name."""
        return _IN_TEXT.sub(self._list, text) if self.number(text) != text else text

    def _list(self, found: re.Match[str]) -> str:
        if not found["numbers"] or self.number(found[0]) == found[0]:
            return found[0]
        items = []
        start = found.start()
        has_decimals = False
        for digits in found[0].split(", "):
            is_name = self._is_in_a_name(found.string, start, digits)
            items.append(digits if is_name else self.number(digits))
            has_decimals |= "." in digits and not is_name
            start += len(digits) + len(", ")
        return (f"{self.separator} " if has_decimals else ", ").join(items)

    def _is_in_a_name(self, text: str, start: int, number: str) -> bool:
        digits = _DIGITS.search(text, start)
        assert digits is not None
        for name, place in self._names_by_digits.get(digits[0], ()):
            opening = digits.start() - place
            covers_it = 0 <= opening <= start and opening + len(name) >= start + len(number)
            is_threshold = name == number and text.endswith(_BEFORE_A_THRESHOLD, 0, start)  # that only looks like it
            if covers_it and text.startswith(name, opening) and not is_threshold:
                return True
        return False

    @cached_property
    def _names_by_digits(self) -> dict[str, list[tuple[str, int]]]:
        """Each run of digits, with the names that have it and its place in each. A table may have a million names."""
        index: dict[str, list[tuple[str, int]]] = {}
        for name in self.names:
            if any(
                self.number(found["numbers"] or "") != (found["numbers"] or "") for found in _IN_TEXT.finditer(name)
            ):
                for digits in _DIGITS.finditer(name):
                    index.setdefault(digits[0], []).append((name, digits.start()))
        return index


AS_IN_PYTHON = Numerals()
