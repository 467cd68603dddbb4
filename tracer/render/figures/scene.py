"""A figure is laid out once: scales, ticks, marks and labels. The page, the decks and the files only draw it.

Lengths are in em, and every label is 1 em high. `letter` is the width of a digit in the font that will be used.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from tracer.document.figures import Bars, Branch, Figure, Plot
from tracer.render.figures.arrangement import (
    LEAST_PANEL,
    columns_of,
    has_named_bars,
    places_of,
    scale_of_marks,
    share_for_names,
    with_level_bars,
)
from tracer.render.figures.frame import Frame
from tracer.render.figures.grid import Grid
from tracer.render.figures.labels import labels_of
from tracer.render.figures.legend import Legend
from tracer.render.figures.lettering import Lettering
from tracer.render.figures.marks import marks_of
from tracer.render.figures.primitives import Box, Markers, Path, Primitive, Text
from tracer.render.figures.trees import keeps_its_leaves, tree_primitives, tree_size

USUAL_LETTER = 0.56
_LEAST_PLOT = 18.0, 13.0
_WIDEST_NAMES = 18.0
_LEGEND_SHARE = 0.16  # of the height


@dataclass(frozen=True, eq=False)
class Panel:
    frame: Frame
    guides: Sequence[Primitive]  # the grid, the axes with their labels, and the title
    marks: Sequence[Path | Markers]
    labels: Sequence[Box | Text]  # inside the frame


@dataclass(frozen=True, eq=False)
class Scene:
    width: float
    height: float
    panels: Sequence[Panel]
    rest: Sequence[Primitive]  # the legend and signs, or else a tree

    def primitives(self) -> Iterator[Primitive]:
        """In the order in which they are drawn."""
        for panel in self.panels:
            yield from (*panel.guides, *panel.marks, *panel.labels)
        yield from self.rest


def lay_out(figure: Figure, width: float, height: float, letter: float = USUAL_LETTER) -> Scene:
    lettering = Lettering(letter)
    if isinstance(figure.content, Branch):
        return Scene(width, height, (), tree_primitives(figure.content, width, height, lettering))
    column_width = width / columns_of(figure, figure.content)
    plots = [with_level_bars(plot, column_width, lettering) for plot in figure.content]
    legend = Legend(plots, width, _LEGEND_SHARE * height, lettering)
    places = places_of(figure, plots, width, height)
    scale = scale_of_marks(places, width, height)
    grid = Grid(places, (width, height - legend.height), scale, lettering, figure.decimal_mark)
    top = max(height - legend.height - grid.height, 0) / 2
    frames = grid.frames(top + legend.height)
    middle = (min(frame.left for frame in frames) + max(frame.right for frame in frames)) / 2
    rest = [*legend.primitives(middle, top), *grid.signs(top + legend.height)]
    return Scene(width, height, [_panel(frame, lettering) for frame in frames], rest)


def _panel(frame: Frame, lettering: Lettering) -> Panel:
    marks = list(marks_of(frame))
    return Panel(frame, list(frame.guides(lettering)), marks, list(labels_of(frame, marks, lettering)))


def is_whole(figure: Figure, width: float, height: float, letter: float = USUAL_LETTER) -> bool:
    """A plot shrinks to any box, but a tree may lose its leaves."""
    tree = figure.content
    return not isinstance(tree, Branch) or keeps_its_leaves(tree, width, height, Lettering(letter))


def least_size(figure: Figure, letter: float = USUAL_LETTER) -> tuple[float, float]:
    """The least box in which it still reads. For a tree, that is the box that holds every level."""
    if isinstance(figure.content, Branch):
        return tree_size(figure.content, Lettering(letter))
    plots = figure.content
    columns = columns_of(figure, plots)
    width = max(4 + (LEAST_PANEL[0] + 1) * columns + len(figure.signs[:columns]), _LEAST_PLOT[0])
    height = max(4.5 + LEAST_PANEL[1] * math.ceil(len(plots) / columns), _LEAST_PLOT[1])
    is_wordy = any(Lettering(letter).width(*plot.x_names, *plot.y_names) > 8 for plot in plots)
    width += 4 * is_wordy
    for plot in filter(has_named_bars, plots):  # its names are whole, within reason
        names = min(Lettering(letter).width(*plot.y_names), _WIDEST_NAMES)
        width = max(width, names / share_for_names(plot) + 2)
    return width, max(height + 2 * is_wordy, *map(_height_of_names, plots))


def _height_of_names(plot: Plot) -> float:
    """So that each has a line, within reason."""
    are_bars = all(isinstance(layer, Bars) for layer in plot.layers)
    return min(4 + 1.25 * len(plot.x_names if are_bars else plot.y_names), 20)


def height_at(figure: Figure, width: float, letter: float = USUAL_LETTER) -> float:
    """A good height where only the width is limited, as on a phone or on paper."""
    if isinstance(figure.content, Branch):
        return tree_size(figure.content, Lettering(letter), width)[1]
    plots = figure.content
    columns = columns_of(figure, plots)
    across = min(max(int((width - 3) / (0.9 * LEAST_PANEL[0])), 1), columns)
    rows = math.ceil(len(plots) / columns) * math.ceil(columns / across)
    panel = min(max(0.8 * (width - 4) / across, LEAST_PANEL[1] + 1.5), 17)
    return max(4.5 + rows * panel, least_size(figure, letter)[1])
