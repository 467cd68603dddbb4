"""The words inside a plot: each cut's rule by its line, the bars' names, and the points' where there is room."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from tracer.document.figures import Cut, LevelBars, Numbers, Points
from tracer.render.figures.frame import Frame
from tracer.render.figures.lettering import Lettering
from tracer.render.figures.primitives import LINE_HEIGHT, Box, Markers, Paint, Path, Spot, Text, reach_of

_LONGEST_NAME = 8.0
_PADDING, _GAP = 0.25, 0.2
_BACKING = Paint("paper", opacity=0.85)


class _Crowd:
    """The rectangles that are taken, each as its centre and half its width and height."""

    def __init__(self, frame: Frame, marks: Sequence[Path | Markers]) -> None:
        self._frame = frame
        self._taken = np.empty((0, 4))
        for own in marks:
            if isinstance(own, Markers) and own.spots:
                reach = np.multiply(own.radii, reach_of(own.marker))
                self._taken = np.vstack([self._taken, np.column_stack([own.spots, reach, reach])])
        lines = [own for own in marks if isinstance(own, Path) and own.paint.stroke is not None]
        ends = [pair for own in lines for outline in own.outlines for pair in pairwise(outline)]
        pairs = np.reshape(ends, (-1, 2, 2))
        self._lines = np.column_stack([pairs.mean(axis=1), np.ptp(pairs, axis=1) / 2])

    def best(self, spots: Sequence[Spot], width: float) -> tuple[Spot, float]:
        """The first of the clearest spots for a label, and how many things it covers. A line counts as half."""
        frame, (x, y) = self._frame, np.transpose(spots)[:, :, None]

        def covered(boxes: Numbers) -> Any:
            across, down, half_width, half_height = boxes.T
            return ((abs(across - x) < half_width + width / 2) & (abs(down - y) < half_height + 0.5)).sum(axis=1)

        is_inside = (frame.left <= x - width / 2) & (x + width / 2 <= frame.right)
        is_inside &= (frame.top <= y - 0.5) & (y + 0.5 <= frame.bottom)
        costs = np.where(is_inside[:, 0], covered(self._taken) + 0.5 * (covered(self._lines) > 0), np.inf)
        return spots[int(costs.argmin())], float(costs.min())

    def take(self, spot: Spot, width: float) -> None:
        self._taken = np.vstack([self._taken, [*spot, width / 2, LINE_HEIGHT / 2]])
        self._lines = np.vstack([self._lines, [*spot, width / 2 + 0.5, 0]])  # the next had better keep its distance


def labels_of(frame: Frame, marks: Sequence[Path | Markers], lettering: Lettering) -> Iterator[Box | Text]:
    for bars in frame.plot.layers:
        if isinstance(bars, LevelBars):
            yield from _bar_names(frame, bars, lettering)
    cuts = [own for own in frame.plot.layers if isinstance(own, Cut) and own.label and frame.ends_of(own)]
    named = [own for own in frame.plot.layers if isinstance(own, Points) and own.names]
    if not cuts and not named:
        return
    crowd = _Crowd(frame, marks)
    for cut in cuts:
        yield from _rule(frame, cut, crowd, lettering)
    circles = [own for own in marks if isinstance(own, Markers)]
    for points in named:
        yield from _names(frame, points, circles, crowd, lettering)


def _bar_names(frame: Frame, bars: LevelBars, lettering: Lettering) -> Iterator[Box | Text]:
    """Each stands to the right of its bar, or else on it. Bars that are too close for a line each have none."""
    ends, heights = frame.across(np.maximum(bars.base, bars.y)).tolist(), frame.down(bars.x).tolist()
    if frame.down(0.0) - frame.down(bars.slot) < 1:
        return
    for name, end, y in zip(bars.names, ends, heights, strict=False):
        x, width = end + 2 * _GAP, lettering.width(name)
        if x + width > frame.right:
            x = max(end - width - 2 * _GAP, frame.left + _GAP)
            yield Box(x - _GAP, y - 0.5, width + 2 * _GAP, 1, _BACKING)
        yield lettering.text([name], x, y, "start")


def _rule(frame: Frame, cut: Cut, crowd: _Crowd, lettering: Lettering) -> Iterator[Box | Text]:
    (left, bottom), (right, top) = ((float(frame.across(x)), float(frame.down(y))) for x, y in frame.ends_of(cut))
    label = lettering.bold.shortened(cut.label, frame.right - frame.left - 1)
    width = lettering.bold.width(label) + 2 * _PADDING
    half, rise = width / 2 + _GAP, LINE_HEIGHT / 2 + _GAP
    # The side on which the rule holds comes first. A label that fits on neither side lies across its line.
    if cut.axis == "x":
        astride = float(np.clip(left, frame.left + width / 2 + 0.05, frame.right - width / 2 - 0.05))
        heights = np.linspace(top + LINE_HEIGHT / 2, bottom - rise, 9)[[0, 8, 4, 1, 7, 2, 6, 3, 5]].tolist()
        spots = [(x, y) for y in heights for x in (left - half, left + half, astride)]
    else:
        places = np.linspace(right - half, left + half, 7)[[0, 6, 3, 1, 5, 2, 4]].tolist()
        spots = [(x, y) for x in places for y in (top + rise, top - rise)]
    (x, y), cost = crowd.best(spots, width)
    if cost == np.inf:
        return
    crowd.take((x, y), width)
    yield Box(x - width / 2, y - LINE_HEIGHT / 2, width, LINE_HEIGHT, _BACKING, "cut")
    yield lettering.text([label], x, y, is_bold=True, role="cut")


def _names(
    frame: Frame, points: Points, markers: Sequence[Markers], crowd: _Crowd, lettering: Lettering
) -> Iterator[Text]:
    reaches: dict[Spot, float] = {}  # of a point, or of the ring around it
    for own in markers:
        for spot, radius in zip(own.spots, own.radii, strict=True):
            reaches[spot] = max(reaches.get(spot, 0), radius * reach_of(own.marker))
    spots = zip(frame.across(points.x).tolist(), frame.down(points.y).tolist(), strict=True)
    for (x, y), lines in zip(spots, lettering.told_apart(points.names, _LONGEST_NAME, 1), strict=True):
        if (x, y) not in reaches:
            continue
        width, reach = lettering.width(*lines), reaches[x, y] + 0.1
        aside = reach + width / 2 + 0.1
        shifts = (0, 0.25 * width, -0.25 * width, 0.45 * width, -0.45 * width)
        around = [(x + shift, y + side * (reach + 0.55)) for shift in shifts for side in (-1, 1)]
        around += [(x + aside, y), (x - aside, y)]
        best, cost = crowd.best(around, width)
        if lines and cost < 1:
            crowd.take(best, width + 0.3)
            yield lettering.text(lines, *best, colour="muted")
