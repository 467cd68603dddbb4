"""The rows and columns of a table that fit on a screen, at the one size of type."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from tracer.document.model import LINES_OF_AN_EXCERPT, MOST_ROWS_A_SCREEN, Column, Kind, column_groups
from tracer.document.staging import Exhibit
from tracer.render.lecture.measure import LINE, Room
from tracer.render.palette import BOLD_MARKS
from tracer.render.printed import Printed

PADDING = 0.38  # at each side of a cell
HEADING_LINE = 1.15
_BOLD = 1.08  # how much wider bold type is
_WIDEST_HEADING = 9  # a longer one wraps
_MOST_HEADING_LINES = 3


@dataclass(frozen=True, eq=False)
class Excerpt:
    """Rows and columns go by their positions in `whole`."""

    whole: Printed
    room: Room
    columns: Sequence[int]
    rows: Sequence[int]  # in the order to show them, such as best first
    rows_asked: Sequence[int]  # as many, while results are hidden. Their choice and order give nothing away.
    results: Collection[str]  # the keys of the columns that are hidden then
    is_shortened: bool = False
    widest_text: float = 19  # a longer cell wraps
    stretch: tuple[float, float] = (1, 1)  # across and down, to take up spare room

    @classmethod
    def of(cls, whole: Printed, exhibit: Exhibit, room: Room) -> "Excerpt":
        table = whole.table
        columns = [at for at, column in enumerate(whole.columns) if column.key not in exhibit.left_out]
        rows = [at for at, key in enumerate(whole.keys) if key in (exhibit.rows or whole.keys)]
        excerpt = cls(whole, room, columns, rows, _in_plain_order(whole, rows), exhibit.results, bool(table.omitted))
        return excerpt if len(rows) <= MOST_ROWS_A_SCREEN else excerpt.shortened(LINES_OF_AN_EXCERPT)

    def shortened(self, count: int) -> "Excerpt":
        whole = self.whole
        position = {key: at for at, key in enumerate(whole.keys)}
        foremost = [position[key] for key in whole.table.foremost if position.get(key) in self.rows]
        rows = list(dict.fromkeys([*foremost, *self.rows]))[:count]
        if whole.table.cuts:  # the best few are a fair question, if they are not in order
            return replace(self, rows=rows, rows_asked=_in_plain_order(whole, rows), is_shortened=True)
        asked = self.rows_asked[:count] if self.results else sorted(rows)
        return replace(self, rows=sorted(rows), rows_asked=asked, is_shortened=True)

    def without(self, keys: Collection[str]) -> "Excerpt":
        return replace(self, columns=[at for at in self.columns if self.whole.columns[at].key not in keys])

    def narrowed(self, width: float) -> "Excerpt":
        """The first column and the marks stay. Of the rest, the givens go first, and then the results from the left."""
        excerpt, columns = self, self.whole.columns
        others = [at for at in self.columns[1:] if columns[at].kind is not Kind.MARK]
        givens = [at for at in reversed(others) if columns[at].key not in self.results]
        for at in [*givens, *(at for at in others if at not in givens)][:-1]:
            if excerpt.width <= width:
                break
            # One side of a cut says nothing without the other.
            alike = [own for own in others[:-1] if columns[own].group and columns[own].heading == columns[at].heading]
            excerpt = replace(excerpt, columns=[own for own in excerpt.columns if own not in (at, *alike)])
        return excerpt

    def unwrapped(self, width: float) -> "Excerpt":
        """Long cells take what there is to spare of this width."""
        wider = (replace(self, widest_text=limit) for limit in range(int(width), int(self.widest_text), -2))
        return next((own for own in wider if own.width <= width), self)

    def is_result(self, row: int, column: int) -> bool:
        if self.whole.table.upright:
            return column > 0 and self.whole.quantities[row] in self.results
        own = self.whole.columns[column]
        return own.key in self.results or own.kind is Kind.MARK

    @property
    def note(self) -> str:
        """What is left out, in words that are true whether or not results are hidden."""
        table = self.whole.table
        if not self.is_shortened:
            return ""
        which = f"{table.foremost_are} ".lstrip()
        return f"These are {which}{len(self.rows):,} of {table.count or len(table.keys):,} {table.lines_are}."

    @cached_property
    def shown(self) -> list[Column]:
        return [self.whole.columns[at] for at in self.columns]

    @cached_property
    def groups(self) -> list[tuple[str, int]]:
        """Each group's heading and its number of columns. Empty if no column has a group."""
        return column_groups(self.shown) if any(column.group for column in self.shown) else []

    @cached_property
    def _text_widths(self) -> list[float]:
        room, rows, widths = self.room, {*self.rows, *self.rows_asked}, []
        for at, column in zip(self.columns, self.shown, strict=True):
            cells = max((room.width_of(self.whole.rows[row][at]) for row in rows), default=0)
            heading = 0 if self.whole.table.upright else self._heading_width(column.heading)
            widths.append(max(self._boldness * min(cells, self.widest_text), _BOLD * heading))
        first = 0
        for group, count in self.groups:
            spanned = sum(widths[first : first + count]) + 2 * PADDING * (count - 1)
            lacking = max(0, _BOLD * min(room.width_of(group), 2 * _WIDEST_HEADING) - spanned)
            widths[first : first + count] = [width + lacking / count for width in widths[first : first + count]]
            first += count
        return widths

    @cached_property
    def _boldness(self) -> float:
        """How much wider the boldest row is."""
        return _BOLD if any(mark in BOLD_MARKS for mark in self.whole.marks) else 1

    def _heading_width(self, heading: str) -> float:
        """The least at which it takes two lines."""
        words, width_of = heading.split(), self.room.width_of
        halves = ((" ".join(words[:cut]), " ".join(words[cut:])) for cut in range(len(words) + 1))
        return min(_WIDEST_HEADING, *(max(map(width_of, pair)) for pair in halves))

    @cached_property
    def widths(self) -> list[float]:
        return [self.stretch[0] * (width + 2 * PADDING) for width in self._text_widths]

    @property
    def width(self) -> float:
        return sum(self.widths)

    def lines_in(self, text: str, width: float, is_heading: bool = False) -> list[str]:
        """Of a cell of this width."""
        return self.room.lines_of(text, (width - 2 * PADDING) / (_BOLD if is_heading else self._boldness))

    @cached_property
    def headings(self) -> list[list[str]]:
        """Each column's, in lines. A list of single values has none."""
        if self.whole.table.upright:
            return []
        headings = [
            self.lines_in(column.heading, width, True) for column, width in zip(self.shown, self.widths, strict=True)
        ]
        most = _MOST_HEADING_LINES
        return [lines if len(lines) <= most else [*lines[: most - 1], lines[most - 1][:-1] + "…"] for lines in headings]

    @cached_property
    def heading_heights(self) -> list[float]:
        """Of the line of groups, if there is one, and of the line of headings."""
        counts, first = [], 0
        for group, count in self.groups:
            counts.append(len(self.lines_in(group, sum(self.widths[first : first + count]), True)))
            first += count
        lines = [max(own) for own in (counts, list(map(len, self.headings))) if own]
        return [HEADING_LINE * count + 0.3 for count in lines]

    @cached_property
    def row_heights(self) -> list[float]:
        """Each has room for the row that takes its place while results are hidden."""

        def lines(row: int) -> int:
            cells = zip(self.columns, self.widths, strict=True)
            return max(len(self.lines_in(self.whole.rows[row][at], width)) for at, width in cells)

        pairs = zip(self.rows, self.rows_asked, strict=True)
        return [LINE * (max(map(lines, pair)) + self.stretch[1] - 1) for pair in pairs]

    @property
    def height(self) -> float:
        """With its note, which takes the last line."""
        return sum(self.heading_heights) + sum(self.row_heights) + (LINE + 0.2) * self.is_shortened


def _in_plain_order(whole: Printed, rows: Sequence[int]) -> list[int]:
    cuts = whole.table.cuts
    return sorted(rows, key=lambda at: cuts[whole.keys[at]]) if cuts else list(rows)
