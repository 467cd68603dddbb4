"""Where a screen's table, figures and worked lines go. What does not fit is left out, and type is never shrunk."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import NamedTuple

from tracer.document.figures import Branch, Figure
from tracer.document.staging import Staging
from tracer.maths.writers.text import TextWriter
from tracer.render.figures.scene import is_whole, least_size
from tracer.render.lecture.excerpt import Excerpt
from tracer.render.lecture.measure import GAP, GUTTER, Box, Room
from tracer.render.lecture.worked import Sum, Working, set_out

# Of the room's width. A picture takes the first if spare columns can make way; below the second it is a thumbnail.
_GOOD_PICTURE, _LEAST_PICTURE = 0.42, 0.3
_BESIDE = 0.38, 0.52  # of the room's width, for worked lines beside a picture: the second only if they need it
_LEAST_PICTURE_HEIGHT = 13
_FEWEST_ROWS = 6  # that a table is cut to, to make room for a worked line
_MOST_STRETCH = 1.45, 1.3


class Picture(NamedTuple):
    figure: Figure
    before: Figure | None  # in its place while results are hidden. None leaves the place blank.
    box: Box


@dataclass(frozen=True, eq=False)
class Arrangement:
    table: Excerpt | None = None
    table_box: Box | None = None
    pictures: Sequence[Picture] = ()
    working: Working | None = None
    working_box: Box | None = None
    is_working_beside: bool = False  # it stands to the left of the pictures, and not below them


class Arranger:
    def __init__(self, staging: Staging, sums: Sequence[Sum], writer: TextWriter, room: Room, body: Box) -> None:
        """`body` is the part of the room that the screen's sentences leave."""
        self._staging, self._sums, self._writer, self._room, self._body = staging, sums, writer, room, body
        befores = [*staging.before, *[None] * len(staging.figures)]
        self._figures = [(own, before) for own, before in zip(staging.figures, befores, strict=False) if own]

    def arranged(self, table: Excerpt | None) -> Arrangement:
        table = self._share_width(table)
        fewer = range(len(table.rows) - 1, _FEWEST_ROWS - 1, -1) if table else ()
        for excerpt in chain([table], (table.shortened(count) for count in fewer if table)):
            ways = self._ways(excerpt)
            if best := next(ways, None):  # worked lines give way to a tree's leaves
                return next(filter(self._is_whole, chain([best], ways, self._unworked(excerpt))), best)
        while table and table.height > self._body.height and len(table.rows) > 1:
            table = table.shortened(len(table.rows) - 1)
        return self._placed(table, None, False)

    def _is_whole(self, arrangement: Arrangement) -> bool:
        return all(is_whole(own.figure, *own.box[2:], self._room.letter) for own in arrangement.pictures)

    def _least_widths(self) -> list[float]:
        widths = []
        for figure, _ in self._figures:
            is_several = not isinstance(figure.content, Branch) and len(figure.content) > 1
            share = _LEAST_PICTURE * (1.8 if is_several else 1)
            widths.append(max(least_size(figure, self._room.letter)[0], share * self._body.width))
        return widths

    @property
    def _width_left(self) -> float:
        """Beside the pictures."""
        return self._body.width - sum(width + GUTTER for width in self._least_widths())

    def _share_width(self, table: Excerpt | None) -> Excerpt | None:
        """Drops spare columns, and then pictures or the table, until the rest stand side by side."""
        while len(self._figures) > 1 and self._width_left < (table.width if table else -GUTTER):
            self._figures.pop()
        if table is None:
            return None
        narrower = [table]
        for keys in self._staging.exhibit.spare if self._staging.exhibit else ():
            narrower.append(narrower[-1].without(keys))
        roomy = min(self._width_left, (1 - _GOOD_PICTURE) * self._body.width - GUTTER) if self._figures else 0
        for width in (roomy, self._width_left):
            if fitting := next((own for own in narrower if own.width <= width), None):
                return fitting
        if self._figures and self._staging.figure_leads:
            return None
        self._figures = []
        width = self._body.width
        return next((own for own in narrower if own.width <= width), narrower[-1]).narrowed(width).unwrapped(width)

    def _ways(self, table: Excerpt | None) -> Iterator[Arrangement]:
        """Those that fit, from the best: with all the worked lines, and then with fewer."""
        body, taken = self._body, table.height + GAP if table else 0
        if not self._sums:
            yield from self._unworked(table)
        for count in range(len(self._sums), 0, -1):
            sums = _the_foremost(self._sums, count)
            for share in _BESIDE if len(self._figures) == 1 else ():
                width = min(self._width_left, max(share * body.width, table.width if table else 0))
                beside = set_out(sums, self._writer, self._room, width)
                if beside.is_whole and taken + beside.height <= body.height:
                    # Without a table the column keeps that width, so that the picture holds still between rounds.
                    yield self._placed(table, beside if table else replace(beside, width=width), True)
            below = set_out(sums, self._writer, self._room, body.width)
            above = max(taken, _LEAST_PICTURE_HEIGHT + GAP if self._figures else 0)
            if below.width <= body.width and above + below.height <= body.height:
                yield self._placed(table, below, False)

    def _unworked(self, table: Excerpt | None) -> Iterator[Arrangement]:
        if not table or table.height <= self._body.height:
            yield self._placed(table, None, False)

    def _placed(self, table: Excerpt | None, working: Working | None, is_beside: bool) -> Arrangement:
        body, worked_height = self._body, working.height + GAP if working else 0
        column = max(table.width if table else 0, working.width if working and is_beside else 0)
        if table:
            room_across = body.width if not self._figures else max(column, min(self._width_left, 0.46 * body.width))
            table = _stretched(table, room_across, body.height - worked_height)
            column = max(column, table.width)
        left = body.left + (column + GUTTER if column else 0)
        height = body.height if is_beside else body.height - worked_height
        pictures = self._pictures(Box(left, body.top, body.right - left, height))

        table_box = Box(body.left, body.top, table.width, table.height) if table else None
        top = table_box.bottom + GAP if table_box else body.top
        if pictures and not is_beside:
            top = body.top + height + GAP
        elif working and not table:
            top += (body.height - working.height) / 2.5  # a little above the middle, where the eye expects it
        working_box = Box(body.left, top, column if is_beside else body.width, working.height) if working else None
        return Arrangement(table, table_box, pictures, working, working_box, is_beside)

    def _pictures(self, box: Box) -> list[Picture]:
        """A tree takes what it needs, and the plots share the rest."""
        least = self._least_widths()
        grows = [not isinstance(figure.content, Branch) for figure, _ in self._figures]
        grows = grows if any(grows) else [True] * len(grows)
        spare = box.width - sum(least) - GUTTER * (len(least) - 1)
        pictures, left = [], box.left
        for (figure, before), width, takes_more in zip(self._figures, least, grows, strict=True):
            width += spare / sum(grows) if takes_more else 0
            pictures.append(Picture(figure, before, Box(left, box.top, width, box.height)))
            left += width + GUTTER
        return pictures


def _the_foremost(sums: Sequence[Sum], count: int) -> list[Sum]:
    """An answer is kept before a given."""
    kept = sorted(range(len(sums)), key=lambda place: sums[place].is_given)[:count]
    return [sums[place] for place in sorted(kept)]


def _stretched(table: Excerpt, width: float, height: float) -> Excerpt:
    across = min(width / table.width, _MOST_STRETCH[0])
    down = min(1 + (height - table.height) / sum(table.row_heights), _MOST_STRETCH[1])
    return replace(table, stretch=(max(across, 1), max(down, 1)))
