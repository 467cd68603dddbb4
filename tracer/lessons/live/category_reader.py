"""How a live workbook finds the category that a cell stands for.

A category is text, but pasting can leave a number, a truth value or stray spaces in its cell. None of those equals the
category in a rule, and the row would silently go with the rest. So each cell is looked up in a list of spellings.
"""

import math
import re
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

from tracer.data.dataset import Dataset, Feature
from tracer.data.features import MISSING
from tracer.data.numerals import may_be_thousands, to_number
from tracer.document.model import Column, Kind, Table
from tracer.lessons.handles import CategoryColumns, categories_of
from tracer.lessons.rule_text import visible
from tracer.maths.expr import GAP, Expr, Pick, Value, guard, join, total
from tracer.maths.functions import ISNUMBER, Function

_HARD_SPACE = "\u00a0"  # as a web page has it
_TRUTHS = {"true": 1.0, "false": 0.0}


def _trimmed(text: str) -> str:
    return re.sub(" +", " ", text).strip(" ")


_TRIM = Function("TRIM", _trimmed)
_SUBSTITUTE = Function("SUBSTITUTE", str.replace)
_ISLOGICAL = Function("ISLOGICAL", lambda value: isinstance(value, bool))


@dataclass(frozen=True, eq=False)
class CategoryReader:
    index: int
    feature: Feature

    def spelling(self, cell: Expr) -> Expr:
        """The cell as the list would have it. It is blank for an empty cell."""
        text = _TRIM(_SUBSTITUTE(cell, _HARD_SPACE, " ")) if self._trims else join(cell)
        # Joining a number or a truth value into text would write it in the user's language.
        return guard(_ISLOGICAL(cell), guard(cell, "true", "false"), guard(ISNUMBER(cell), cell, text))

    def code(self, spelling: Expr) -> Expr:
        """The category's number from 1, or 0 if there is no such category."""
        return total(self._list.code.span(), self._list.name.span().eq(spelling))

    def category(self, spelling: Expr, code: Expr) -> Expr:
        """As the rules spell it."""
        return guard(code > 0, Pick(categories_of(self.index).name.span(), code), join(spelling))

    def spelling_of(self, category: str) -> str:
        """What `spelling` makes of a cell that holds this text."""
        return _tidied(category) if self._trims else category

    def table(self) -> Table:
        own, codes = self._list, self._codes
        columns = [
            Column(own.name, "Spelling", list(codes), kind=Kind.LABEL, working=True),
            Column(own.code, "Number", list(codes.values()), kind=Kind.COUNT, working=True),
        ]
        return Table(own.table, f"Spellings of {visible(self.feature.name)}", columns, range(1, len(codes) + 1))

    @property
    def _list(self) -> CategoryColumns:
        return CategoryColumns(f"spellings.x{self.index}")

    @cached_property
    def _categories(self) -> list[str]:
        return [visible(category) for category in self.feature.categories]

    @cached_property
    def _trims(self) -> bool:
        """Not if some categories differ in nothing but their spaces."""
        return len({_tidied(category).casefold() for category in self._categories}) == len(self._categories)

    @cached_property
    def _codes(self) -> dict[Value, int]:
        """By spelling. Each has one category, and a category's own name comes before any other meaning."""
        numbered = list(enumerate(self._categories, start=1))
        codes: dict[Value, int] = {self.spelling_of(category): code for code, category in numbered}
        names = {self.spelling_of(category).casefold() for category in self._categories}
        for code, category in sorted(numbered, key=lambda pair: len(pair[1])):  # so that 7 means "7" before "007"
            for other in self._other_spellings(category):
                if not (isinstance(other, str) and other.casefold() in names):
                    codes.setdefault(other, code)
        return codes

    def _other_spellings(self, category: str) -> list[Value]:
        if category == MISSING and not self.feature.as_typed:
            return [GAP]
        number = _TRUTHS.get(category.casefold(), _number_in(category))
        if not math.isfinite(number):
            return []
        # One gap makes pandas write a whole column of codes as 1.0, 2.0.
        whole = [f"{number:.0f}", f"{number:.0f}.0"]
        return [number, *whole] if category in whole else [number]


def category_readers(data: Dataset) -> dict[int, CategoryReader]:
    """By feature, for those that have categories."""
    return {index: CategoryReader(index, own) for index, own in enumerate(data.features) if own.categories}


def _tidied(text: str) -> str:
    return _trimmed(text.replace(_HARD_SPACE, " "))


def _number_in(category: str) -> float:
    """NaN unless it is surely a number, and small enough for a spreadsheet to keep every digit."""
    mark = "," if "," in category and not may_be_thousands(category) else "."
    with suppress(ValueError):
        if abs(number := to_number(category, mark)) < 1e15:
            return number
    return math.nan
