"""A table as text in rows and columns, which is all that the printing formats need."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from tracer.document.arithmetic import Arithmetic
from tracer.document.display import Display
from tracer.document.model import Column, Kind, Paragraph, Section, Table, column_groups, heading_only

_LONGEST_ON_ONE_LINE = 10
_UPRIGHT = (heading_only("Quantity", Kind.TEXT), heading_only("Value", Kind.NUMBER))


@dataclass(frozen=True)
class Printed:
    table: Table
    caption: str  # a title that makes sense away from its section
    sentence: str
    method: str
    columns: Sequence[Column]
    rows: Sequence[Sequence[str]]
    marks: Sequence[str]  # each row's role, or blank
    worked: Sequence[str]

    @property
    def groups(self) -> list[tuple[str, int]]:
        """Empty if no column has a group."""
        return column_groups(self.columns) if any(column.group for column in self.columns) else []

    @property
    def flush_left(self) -> list[bool]:
        return [column.kind in (Kind.TEXT, Kind.MARK) for column in self.columns]

    def with_columns(self, indexes: Sequence[int]) -> "Printed":
        rows = [[row[index] for index in indexes] for row in self.rows]
        return replace(self, columns=[self.columns[index] for index in indexes], rows=rows)


def printed(display: Display, section: Section, table: Table) -> Printed:
    columns, rows, marks = display.columns(table), display.rows(table), display.marks(table)
    if table.upright:
        rows, marks = (
            [[column.heading, text] for column, text in zip(columns, rows[0], strict=True)],
            [""] * len(columns),
        )
    return Printed(
        table,
        table.title if section.round is None else f"{section.title}, {table.title[0].lower()}{table.title[1:]}",
        display.sentence(table.sentence),
        display.sentence(table.method),
        _UPRIGHT if table.upright else columns,
        rows,
        marks,
        Arithmetic(display).lines(table),
    )


def contents(display: Display, section: Section) -> Iterator[Printed | Paragraph]:
    for block in section.blocks:
        if isinstance(block, Table):
            yield printed(display, section, block)
        elif isinstance(block, Paragraph):
            yield block


def all_tables(display: Display) -> list[Printed]:
    sections = display.document.sections
    return [block for section in sections for block in contents(display, section) if isinstance(block, Printed)]


def heading_lines(text: str) -> list[str]:
    """A long heading takes two lines, so that it does not widen its column."""
    spaces = [index for index, sign in enumerate(text) if sign == " "]
    if len(text) <= _LONGEST_ON_ONE_LINE or not spaces:
        return [text]
    cut = min(spaces, key=lambda index: abs(2 * index + 1 - len(text)))
    return [text[:cut], text[cut + 1 :]]
