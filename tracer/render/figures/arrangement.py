"""Which plot of a figure stands where, and which of them share an axis."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from tracer.document.figures import Bars, Figure, LevelBars, Plot, Points
from tracer.render.figures.lettering import Lettering
from tracer.render.figures.ranges import Direction

_CROWD = 150  # points, which would hide what a small panel is there to show
LEAST_PANEL = 8.5, 7.5  # with its share of the axes' labels


@dataclass(frozen=True, eq=False)
class Place:
    plot: Plot
    row: int
    column: int
    sign: str  # that follows it

    def scale_key(self, direction: Direction) -> object:
        """Plots share a scale if they show the same thing."""
        plot = self.plot
        if direction == "x":
            return plot.x_label, tuple(plot.x_names), plot.x_range, plot.whole_x
        return plot.y_label, tuple(plot.y_names), plot.y_range, plot.log_y


def columns_of(figure: Figure, plots: Sequence[Plot]) -> int:
    return math.ceil(len(plots) / figure.rows)


def places_of(figure: Figure, plots: Sequence[Plot], width: float, height: float) -> list[Place]:
    """In a box that is too narrow, the columns that do not fit go on underneath."""
    columns = columns_of(figure, plots)
    rows = math.ceil(len(plots) / columns)

    def ease(across: int) -> float:
        down = rows * math.ceil(columns / across)
        return min((width - 3) / across / LEAST_PANEL[0], (height - 3) / down / LEAST_PANEL[1])

    across = columns if ease(columns) >= 0.9 else max(range(columns, 0, -1), key=ease)
    places = []
    for index, plot in enumerate(plots):
        row, column = divmod(index, columns)
        # One row's signs serve every row. A longer list runs on from row to row.
        position = column if len(figure.signs) < columns else index
        sign = figure.signs[position] if position < len(figure.signs) and index + 1 < len(plots) else ""
        places.append(Place(plot, row + rows * (column // across), column % across, sign))
    return places


def scale_of_marks(places: Sequence[Place], width: float, height: float) -> float:
    """It follows the panels' size. The legend and labels play no part, since they change from screen to screen."""
    across, down = (1 + max(own) for own in zip(*((place.column, place.row) for place in places), strict=True))
    scale = float(np.interp(min(width / across, 1.3 * height / down), (8, 15, 22, 28), (0.6, 0.9, 1, 1.2)))
    points = max(sum(len(own.x) for own in place.plot.layers if isinstance(own, Points)) for place in places)
    return 0.7 * scale if len(places) > 1 and points > _CROWD else scale


def has_named_bars(plot: Plot) -> bool:
    """Such a plot is read line by line, like a table."""
    return any(isinstance(layer, LevelBars) and layer.names for layer in plot.layers)


def share_for_names(plot: Plot) -> float:
    """Of its width, the most that the names on its upright axis may take."""
    return 0.45 if has_named_bars(plot) else 0.22 if plot.y_label else 0.34


def with_level_bars(plot: Plot, width: float, lettering: Lettering) -> Plot:
    """Named bars lie on their side when their names would not fit under them."""
    bars = [layer for layer in plot.layers if isinstance(layer, Bars)]
    if not plot.x_names or len(bars) < len(plot.layers) or plot.log_y:
        return plot
    if (lettering.width(*plot.x_names) + 0.5) * len(plot.x_names) <= width - 5:
        return plot
    last = len(plot.x_names) - 1  # the first goes on top
    layers = [LevelBars(last - own.x, own.base, own.y, own.tone, own.label) for own in bars]
    turned = Plot(plot.y_label, "", layers, y_names=plot.x_names[::-1], x_range=plot.y_range)
    return replace(turned, title=plot.title)
