"""Reads all the columns before it complains of any, so that one message can list every problem."""

import shlex
from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

from tracer.data.columns import ColumnReader, Reader
from tracer.data.features import read_feature
from tracer.errors import TracerError

T = TypeVar("T")
_MOST_CATEGORIES_ADVISED = 20
_MOST_LISTED = 20


class Problems:
    def __init__(self) -> None:
        self._messages: list[str] = []
        self._features: list[ColumnReader] = []

    def attempt(self, read: Callable[[], T], feature: ColumnReader | None = None) -> T | None:
        """`feature` is the column that is being read, if an option could settle its problem."""
        try:
            return read()
        except TracerError as error:
            self._messages.append(str(error))
            self._features += [feature] if feature else []
            return None

    def check(self) -> None:
        count = len(self._messages)
        if count == 1:
            raise TracerError(self._messages[0])
        if count:
            lines = [f"{count} columns have problems.", *(f"- {text}" for text in self._messages[:_MOST_LISTED])]
            lines += [f"- And {count - _MOST_LISTED} more."] * (count > _MOST_LISTED)
            if self._features:
                which = "them all" if len(self._features) == count else "those of the features"
                lines.append(f"To settle {which}, add: {' '.join(dict.fromkeys(map(_way_out, self._features)))}")
            raise TracerError("\n".join(lines))


def _way_out(column: ColumnReader) -> str:
    """The options that keep most of a feature, found by trying them."""
    marks = [] if column.reader.mark else ["point", "comma"]
    if marks := [mark for mark in marks if _reads(Reader(column.reader.table, mark)[column.index], False)]:
        return f"--decimal {marks[0]}" + " (or comma)" * (len(marks) > 1)
    is_categorical = column.is_numeric and len(set(column.words)) <= _MOST_CATEGORIES_ADVISED and _reads(column, True)
    return shlex.join(["--categorical" if is_categorical else "--drop", column.name])


def _reads(column: ColumnReader, categorical: bool) -> bool:
    with suppress(TracerError):
        read_feature(column, categorical)
        return True
    return False
