"""Shares a box among a figure's plots. The labels take what they need, up to a limit, and the plots get the rest."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property

from tracer.render.figures.arrangement import Place, share_for_names
from tracer.render.figures.axis import OVERHANG, Axis, Ticker
from tracer.render.figures.frame import TICK_GAP, Frame
from tracer.render.figures.lettering import Lettering
from tracer.render.figures.primitives import LINE_HEIGHT, Text
from tracer.render.figures.ranges import Direction, axis_of

_GAP, _SIGN_WIDTH, _LABEL_GAP = 1.3, 1.0, 0.42
_HEADROOM = 0.5  # for the label of a tick at the very top
_LEAST_LENGTH = 1.5
_TALLEST = 1.3  # of a panel among several, as a multiple of its width


class Grid:
    """The upright axes come first, since their labels decide the plots' width. That decides the level axes."""

    def __init__(
        self, places: Sequence[Place], box: tuple[float, float], scale: float, lettering: Lettering, decimal_mark: str
    ) -> None:
        width, height = box
        self._places, self._scale, self._lettering, self._decimal_mark = places, scale, lettering, decimal_mark
        self._at = {(place.row, place.column): place for place in places}
        self._rows = [[own for own in places if own.row == row] for row in range(max(self._at)[0] + 1)]
        self._columns = [own for column in range(len(places)) if (own := [p for p in places if p.column == column])]
        self._cell_width, self._cell_height = width / len(self._columns), height / len(self._rows)

        has_titles = any(place.plot.title for place in places)
        self._rough_height = max((height - 2.9) / len(self._rows) - 0.6 - 1.3 * has_titles, _LEAST_LENGTH)
        self._rough_y = self._axes("y", self._rough_height)
        self._before = [max(map(self._left_margin, column)) for column in self._columns]
        self._after = [self._right_margin(column) for column in self._columns]
        self._width = self._share(width, self._before, self._after)
        self._x = self._axes("x", self._width)

        self._above = [max(map(self._top_margin, row), default=0) for row in self._rows]
        self._below = [max(map(self._bottom_margin, row), default=0) for row in self._rows]
        self._height = self._share(height, self._above, self._below)
        if len(places) > 1:
            self._height = min(self._height, _TALLEST * self._width)
        self.height = sum(self._above) + sum(self._below) + self._height * len(self._rows)

    def frames(self, top: float) -> list[Frame]:
        axes = self._axes("y", self._height)
        frames = []
        for place in self._places:
            left, upper = self._corner(place, top)
            right, bottom = left + self._width, upper + self._height
            y = axes[place]
            # Numbers keep the ticks that the margin was measured for.
            y = y if place.plot.y_names else y.with_ticks_of(self._rough_y[place])
            shows = self._shows(place, "x"), self._shows(place, "y")
            labels = (
                self._x_label(place, top),
                self._y_label(place, left, (upper + bottom) / 2),
                self._title(place, top),
            )
            frames.append(
                Frame(place.plot, left, upper, right, bottom, self._x[place], y, self._scale, *shows, *labels)
            )
        return frames

    def signs(self, top: float) -> Iterator[Text]:
        for place in self._places:
            left, upper = self._corner(place, top)
            if place.sign:
                x = left + self._width + self._after[place.column] / 2
                yield self._lettering.text([place.sign], x, upper + self._height / 2, is_bold=True)

    @staticmethod
    def _share(length: float, before: Sequence[float], after: Sequence[float]) -> float:
        return max((length - sum(before) - sum(after)) / len(before), _LEAST_LENGTH)

    def _corner(self, place: Place, top: float) -> tuple[float, float]:
        row, column = place.row, place.column
        left = sum(self._before[: column + 1]) + sum(self._after[:column]) + self._width * column
        return left, top + sum(self._above[: row + 1]) + sum(self._below[:row]) + self._height * row

    def _axes(self, direction: Direction, length: float) -> dict[Place, Axis]:
        sharing: dict[object, list[Place]] = {}
        for place in self._places:
            sharing.setdefault(place.scale_key(direction), []).append(place)
        ticker = Ticker(length, direction == "x", self._lettering, self._decimal_mark)
        axes: dict[Place, Axis] = {}
        for places in sharing.values():
            plot = places[0].plot
            axis = axis_of([place.plot for place in places], direction, length, self._scale)
            if direction == "y" and plot.y_names:
                axis = ticker.named(axis, plot.y_names, self._names_width(places[0]))
            elif direction == "x" and plot.x_names:
                axis = self._within_box(ticker.named(axis, plot.x_names, self._names_depth(plot.x_names)), places)
            else:
                axis = ticker.numbered(axis, direction == "x" and plot.whole_x)
            axes |= dict.fromkeys(places, axis)
        return axes

    def _names_width(self, place: Place) -> float:
        shown = sum(any(self._shows(own, "y") for own in column) for column in self._columns)
        return share_for_names(place.plot) * self._cell_width * len(self._columns) / shown

    def _names_depth(self, names: Sequence[str]) -> float:
        """Names get a little more than their share, if that keeps them whole."""
        more = 0.3 * self._cell_height
        return max(more if self._lettering.width(*names) + 0.2 <= more else 0.21 * self._cell_height, 2.4)

    def _within_box(self, axis: Axis, places: Sequence[Place]) -> Axis:
        """A slanted name reaches to the left, where the first ones have less room."""
        if not axis.slant:
            return axis
        margin = min(self._before[place.column] for place in places)
        ticks = {}
        for at, (name,) in axis.ticks.items():
            room = (margin + float(axis.share(at)) * self._width - 0.4) / math.cos(math.radians(axis.slant))
            ticks[at] = [self._lettering.shortened(name, room)]
        return replace(axis, ticks=ticks)

    def _shows(self, place: Place, direction: Direction) -> bool:
        """Whether its ticks are labelled, since the plot to its left or below it has another scale."""
        other = self._at.get((place.row + 1, place.column) if direction == "x" else (place.row, place.column - 1))
        return other is None or other.scale_key(direction) != place.scale_key(direction)

    def _y_words(self, place: Place) -> tuple[list[str], bool]:
        """The label's lines, and whether it is short enough to stand upright."""
        label = place.plot.y_label
        if self._lettering.width(label) <= min(max(0.085 * self._cell_width, 1.5), 3.6):
            return [label] * bool(label), True
        is_crowded = bool(place.plot.y_names) and self._cell_width < 30
        return self._lettering.wrapped(label, self._rough_height - 1, 1 if is_crowded else 2), False

    def _y_label_width(self, place: Place) -> float:
        lines, is_upright = self._y_words(place)
        return self._lettering.width(*lines) if is_upright else LINE_HEIGHT * len(lines)

    def _left_margin(self, place: Place) -> float:
        if not self._shows(place, "y"):
            return 0
        ticks = self._lettering.width(*(line for lines in self._rough_y[place].ticks.values() for line in lines))
        if self._lettering.width(*place.plot.y_names) > self._names_width(place):
            ticks = self._names_width(place)  # they may be wrapped otherwise, once the height is known
        elif place.plot.y_names:
            ticks = self._lettering.width(*place.plot.y_names)
        lines, is_upright = self._y_words(place)
        gap = _LABEL_GAP * (1 + is_upright) if lines else 0  # an upright label must not read as part of a tick
        return self._y_label_width(place) + gap + ticks + TICK_GAP + 0.1

    def _right_margin(self, column: Sequence[Place]) -> float:
        if signs := [place.sign for place in column if place.sign]:
            return _GAP + max(self._lettering.bold.width(*signs), _SIGN_WIDTH)
        return OVERHANG if column is self._columns[-1] else _GAP + 0.2

    def _y_label(self, place: Place, left: float, middle: float) -> Text | None:
        lines, is_upright = self._y_words(place)
        if not lines or not self._shows(place, "y"):
            return None
        x = left - self._before[place.column] + 0.1 + self._y_label_width(place) / 2
        return self._lettering.text(lines, x, middle, degrees=0 if is_upright else 90)

    def _title(self, place: Place, top: float) -> Text | None:
        lines, (left, upper) = self._title_words(place), self._corner(place, top)
        y = upper - 0.3 - LINE_HEIGHT * len(lines) / 2
        return self._lettering.text(lines, left + self._width / 2, y, is_bold=True) if lines else None

    def _title_words(self, place: Place) -> list[str]:
        return self._lettering.bold.wrapped(place.plot.title, self._width + 2 * OVERHANG, 2)

    def _top_margin(self, place: Place) -> float:
        return max(LINE_HEIGHT * len(self._title_words(place)) + 0.3, _HEADROOM)

    def _ticks_depth(self, place: Place) -> float:
        axis = self._x[place]
        if axis.slant:
            widest = self._lettering.width(*(name for (name,) in axis.ticks.values()))
            return widest * math.sin(math.radians(axis.slant)) + 1.35
        return 0.4 + LINE_HEIGHT * max(map(len, axis.ticks.values()), default=0)

    @cached_property
    def _label_sharers(self) -> dict[Place, list[Place]]:
        """Neighbours with the same label have it once, under them all. The first of them carries it."""
        sharers: dict[Place, list[Place]] = {}
        for row in self._rows:
            run: list[Place] = []
            for place in (own for own in row if self._shows(own, "x")):
                if not run or run[-1].column != place.column - 1 or run[0].plot.x_label != place.plot.x_label:
                    run = sharers[place] = []
                run.append(place)
        return sharers

    def _x_words(self, place: Place) -> list[str]:
        is_crowded = self._ticks_depth(place) > 2 or self._cell_height < 14
        width = self._width * len(self._label_sharers.get(place, ())) + 2 * OVERHANG
        label = place.plot.x_label if place in self._label_sharers else ""
        return self._lettering.wrapped(label, width, 1 if is_crowded else 2)

    def _bottom_margin(self, place: Place) -> float:
        between_rows = 0.4 * (place.row + 1 < len(self._rows))
        if not self._shows(place, "x"):
            return 0.2 + between_rows
        return self._ticks_depth(place) + LINE_HEIGHT * len(self._x_words(place)) + 0.1 + between_rows

    def _x_label(self, place: Place, top: float) -> Text | None:
        if not (lines := self._x_words(place)):
            return None
        sharers = self._label_sharers[place]
        (left, upper), (last, _) = self._corner(place, top), self._corner(sharers[-1], top)
        y = upper + self._height + self._ticks_depth(place) + LINE_HEIGHT * len(lines) / 2
        return self._lettering.text(lines, (left + last + self._width) / 2, y)
