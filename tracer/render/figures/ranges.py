"""What an axis must cover: each value of a plot, and the room that its mark needs around it."""

from collections.abc import Iterator, Sequence
from typing import Any, Literal

import numpy as np

from tracer.document.figures import Bars, Cut, Layer, LevelBars, Line, Plot, Points, Regions, Stems
from tracer.render.figures.axis import Axis
from tracer.render.figures.looks import dots_of
from tracer.render.figures.primitives import reach_of

Direction = Literal["x", "y"]
# Enough for all but the heaviest point, so that the axes hold still while the weights change.
_USUAL_ROOM = 1.45
_LETTER = 0.62  # the widest that a font's digits are
_HELD_ROOM = 0.7  # a range that is given has a margin of its own


def axis_of(plots: Sequence[Plot], direction: Direction, length: float, scale: float) -> Axis:
    """For plots that share it. It has no ticks yet."""
    room = min(max(_USUAL_ROOM * scale, 0.055 * length), 0.14 * length)
    needs = [need for plot in plots for need in _needs(plot, direction, room, scale)]
    if not any(np.size(values) for values, _ in needs):
        needs = [need for plot in plots for layer in plot.layers for need in _backdrop(layer, direction)]
    values = np.concatenate([np.empty(0), *(own for own, _ in needs)])
    clearances = np.concatenate([np.empty(0), *(np.full(len(own), clearance) for own, clearance in needs)])
    first = plots[0]
    is_log = direction == "y" and first.log_y and not first.y_names
    return Axis.around(values, clearances, length, is_log, direction == "x" and first.whole_x)


def _needs(plot: Plot, direction: Direction, room: float, scale: float) -> Iterator[tuple[Any, Any]]:
    names, held = (plot.x_names, plot.x_range) if direction == "x" else (plot.y_names, plot.y_range)
    if names:
        yield [-0.5, len(names) - 0.5], 0
    if held:
        yield held, 0 if names else _HELD_ROOM * scale
        room = 0
    for layer in plot.layers:
        if isinstance(layer, Bars):
            if (direction == "x") != isinstance(layer, LevelBars):
                reach = 1 if len(names) in (1, 2) else layer.slot / 2  # or a bar or two would fill the frame
                yield np.append(layer.x - reach, layer.x + reach), 0
            else:
                ends = np.sort(np.append(layer.base, layer.y))[[0, -1]] if len(layer.x) else np.empty(0)
                yield ends, np.where(ends == 0, 0, room)  # bars stand on the axis
                if layer.names:
                    yield np.maximum(layer.base, layer.y), _LETTER * max(map(len, layer.names)) + 1
        elif isinstance(layer, Stems):
            yield layer.x if direction == "x" else np.append(layer.base, layer.y), room
        elif isinstance(layer, Points):
            dots = dots_of(layer, scale)
            yield getattr(layer, direction), np.maximum(dots.radii * reach_of(dots.marker) + 0.1, room)
        elif isinstance(layer, Line):
            yield getattr(layer, direction), room if layer.dotted or direction == "y" else 0


def _backdrop(layer: Layer, direction: Direction) -> Iterator[tuple[Any, Any]]:
    """Regions and cuts fit the range of the marks. They set it only where there are none."""
    if isinstance(layer, Regions):
        yield getattr(layer, direction), 0
    elif isinstance(layer, Cut):
        yield [layer.at] if layer.axis == direction else layer.between, 0
