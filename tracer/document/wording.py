"""Headings in a lecturer's own words, and the numbers in them with the reader's signs."""

import re
from collections.abc import Callable, Mapping
from dataclasses import fields, is_dataclass, replace
from functools import cache
from typing import Any, TypeVar, cast

from tracer.document.figures import Chart, Figure
from tracer.document.model import Block, Column, Document, Paragraph, Step, Table

ANY_NUMBER = "{n}"
_WHOLE_NUMBER = re.compile(r"(?<![\w.,−-])[0-9]+(?!\w|[.,][0-9])")
_NUMBERED_TITLE = re.compile(r"((?:Step|Class) .*?)\. (.+)")
# The fields of a figure and of its parts that hold headings, and those that hold other text.
_HEADINGS = ("title", "x_label", "y_label", "label")
_TEXTS = ("description", "text", "brief", "names", "x_names", "y_names")
_Part = TypeVar("_Part")


def reworded(text: str, words: Mapping[str, str]) -> str:
    """ "Round {n}" stands for every round's heading. "Step 2. The tree" is two headings, each with its own entry."""
    if not text:
        return text
    if text in words:
        return words[text]
    if title := _NUMBERED_TITLE.fullmatch(text):
        return f"{reworded(title[1], words)}. {reworded(title[2], words)}"
    own = words.get(_WHOLE_NUMBER.sub(ANY_NUMBER, text))
    if own is None:
        return text
    for number in _WHOLE_NUMBER.findall(text):
        own = own.replace(ANY_NUMBER, number, 1)
    return own


class NotedWords(dict[str, str]):
    """A lecturer's words, which note every heading that is looked up in them. That tells which headings there are."""

    def __init__(self, words: Mapping[str, str]) -> None:
        super().__init__(words)
        self.headings: dict[str, None] = {}  # with {n} for their numbers, in the order met
        self._as_printed: set[object] = set()

    @property
    def unused(self) -> list[str]:
        return [heading for heading in self if heading not in self.headings and heading not in self._as_printed]

    def __contains__(self, text: object) -> bool:
        self._as_printed |= {text, _WHOLE_NUMBER.sub(ANY_NUMBER, str(text))}
        return super().__contains__(text)

    def get(self, heading: str, default: Any = None) -> Any:
        self.headings[heading] = None
        return super().get(heading, default)


class Wording:
    """Changes a document's plain strings. Its expressions are changed as they are read, by Display and the writers."""

    def __init__(self, document: Document, keeps_data_headings: bool = False) -> None:
        """A workbook's data must keep its headings, by which it is read again."""
        self._document = document
        self._in_text = document.notation.numerals.in_text
        self._keeps_data_headings = keeps_data_headings
        self._heading = cache(self._reworded)
        self._figures: dict[object, object] = {}
        self._tables = {key: self._table(table) for key, table in document.tables.items()}

    def document(self) -> Document:
        document = self._document
        sections = [
            replace(section, title=self._heading(section.title), steps=list(map(self._step, section.steps)))
            for section in document.sections
        ]
        return replace(
            document,
            sections=sections,
            tables=self._tables,
            cover=self._figure(document.cover),
            small_print=list(map(self._paragraph, document.small_print)),
        )

    def _reworded(self, text: str) -> str:
        own = reworded(text, self._document.words)
        return self._in_text(text) if own == text else own

    def _step(self, step: Step) -> Step:
        staging = step.staging
        if staging:
            figures = list(map(self._figure, staging.figures))
            staging = replace(staging, figures=figures, before=list(map(self._figure, staging.before)))
        return replace(step, blocks=list(map(self._block, step.blocks)), staging=staging)

    def _block(self, block: Block) -> Block:
        match block:
            case Table():
                # A step may hold only some of a table's columns.
                return self._tables[block.key] if block is self._document.tables[block.key] else self._table(block)
            case Paragraph():
                return self._paragraph(block)
            case Chart():
                series = {column: self._heading(name) for column, name in block.series.items()}
                return replace(
                    block, title=self._heading(block.title), series=series, y_label=self._heading(block.y_label)
                )
        return self._figure(block)

    def _paragraph(self, paragraph: Paragraph) -> Paragraph:
        return replace(paragraph, heading=self._heading(paragraph.heading))

    def _table(self, table: Table) -> Table:
        if not table.shown:
            return table
        is_read_again = self._keeps_data_headings and table.is_given and not table.upright
        columns = table.columns if is_read_again else list(map(self._column, table.columns))
        return replace(table, title=self._heading(table.title), columns=columns, omitted=self._in_text(table.omitted))

    def _column(self, column: Column) -> Column:
        if column.working:
            return column
        own = replace(column, heading=self._heading(column.heading), group=self._heading(column.group))
        if own.full_heading == column.full_heading:
            return column
        if column.handle.symbol is None:  # its heading stands for it in arithmetic, where a writer changes the signs
            words = self._document.words
            name = replace(column, heading=reworded(column.heading, words), group=reworded(column.group, words))
            return replace(own, handle=column.handle.called(name.symbol))
        return own

    def _figure(self, figure: _Part) -> _Part:
        """One that several steps share stays one, and so is drawn once."""
        if figure not in self._figures:
            self._figures[figure] = self._part(figure)
        return cast(_Part, self._figures[figure])

    def _part(self, part: _Part) -> _Part:
        """A figure, or any part of one."""
        if isinstance(part, list | tuple):
            return type(part)(map(self._part, part)) if part and is_dataclass(part[0]) else part
        if not is_dataclass(part) or isinstance(part, type):
            return part
        changes: dict[str, Any] = {}
        for name, value in ((field.name, getattr(part, field.name)) for field in fields(part)):
            if name in _HEADINGS or name in _TEXTS:
                changes[name] = _each(self._heading if name in _HEADINGS else self._in_text, value)
            else:
                changes[name] = self._part(value)
        if isinstance(part, Figure):
            changes["decimal_mark"] = self._document.notation.numerals.decimal_mark
        return replace(part, **changes)


def _each(change: Callable[[str], str], texts: Any) -> Any:
    return change(texts) if isinstance(texts, str) else list(map(change, texts))
