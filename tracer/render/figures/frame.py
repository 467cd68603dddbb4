"""One plot's place in a figure, and the grid, spines, ticks and labels around it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from tracer.document.figures import Cut, Edges, LevelBars, Plot, Regions
from tracer.render.figures.axis import Axis
from tracer.render.figures.lettering import Lettering
from tracer.render.figures.looks import GRID, SPINE
from tracer.render.figures.primitives import LINE_HEIGHT, Path, Primitive, Spot, Text

TICK_LENGTH, TICK_GAP = 0.25, 0.45  # the gap is from the spine to the label


@dataclass(frozen=True, eq=False)
class Frame:
    plot: Plot
    left: float
    top: float
    right: float
    bottom: float
    x: Axis
    y: Axis
    scale: float  # of the marks
    # A shared axis has its ticks' labels and its own label at one of its plots.
    shows_x: bool
    shows_y: bool
    x_label: Text | None
    y_label: Text | None
    title: Text | None

    def across(self, values: Any) -> Any:
        return self.left + self.x.share(values) * (self.right - self.left)

    def down(self, values: Any) -> Any:
        return self.bottom - self.y.share(values) * (self.bottom - self.top)

    def values_at(self, x: float, y: float) -> Spot:
        across, up = (x - self.left) / (self.right - self.left), (self.bottom - y) / (self.bottom - self.top)
        return self.x.value_at(across), self.y.value_at(up)

    def ends_of(self, cut: Cut) -> Sequence[Spot]:
        """In the data's units. A cut that is out of the frame has none."""
        own, other = (self.x, self.y) if cut.axis == "x" else (self.y, self.x)
        start, end = np.clip(cut.between, other.low, other.high).tolist()
        if not own.low <= cut.at <= own.high or start == end:
            return []
        return [(cut.at, start), (cut.at, end)] if cut.axis == "x" else [(start, cut.at), (end, cut.at)]

    def filled_by(self, regions: Regions) -> Regions:
        """The outer cells reach the frame, so that shading a plot does not move its axes."""
        x, y = np.clip(regions.x, self.x.low, self.x.high), np.clip(regions.y, self.y.low, self.y.high)
        x[[0, -1]] = self.x.low, self.x.high
        y[[0, -1]] = self.y.low, self.y.high
        return Regions(x, y, regions.tones)

    @property
    def has_grid(self) -> bool:
        return not any(isinstance(layer, Regions | LevelBars) for layer in self.plot.layers)

    def borders_of(self, regions: Regions) -> list[Edges]:
        """None where cuts are drawn, whose dashes they would fill in."""
        return [] if any(isinstance(layer, Cut) for layer in self.plot.layers) else regions.borders()

    def guides(self, lettering: Lettering) -> Iterator[Primitive]:
        left, top, right, bottom = self.left, self.top, self.right, self.bottom
        across = self.across(np.array(list(self.x.ticks))).tolist()
        down = self.down(np.array(list(self.y.ticks))).tolist()
        if self.has_grid and down:
            yield Path([[(left, y), (right, y)] for y in down], GRID)
        ticks = [[(x, bottom), (x, bottom + TICK_LENGTH)] for x in across]
        ticks += [[(left - TICK_LENGTH, y), (left, y)] for y in down]
        yield Path([[(left, top), (left, bottom), (right, bottom)], *ticks], SPINE)
        if self.shows_y:
            for y, lines in zip(down, self.y.ticks.values(), strict=True):
                yield lettering.text(lines, left - TICK_GAP, y, "end", "muted")
        if self.shows_x:
            for x, lines in zip(across, self.x.ticks.values(), strict=True):
                yield self._x_tick(lettering, x, lines)
        yield from (label for label in (self.x_label, self.y_label, self.title) if label)

    def _x_tick(self, lettering: Lettering, x: float, lines: Sequence[str]) -> Text:
        if not self.x.slant:
            return lettering.text(
                lines, x, self.bottom + TICK_LENGTH + LINE_HEIGHT * len(lines) / 2 + 0.1, colour="muted"
            )
        return lettering.text(lines, x, self.bottom + TICK_GAP + 0.35, "end", "muted", self.x.slant)
