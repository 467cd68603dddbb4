"""Draws a scene with matplotlib. Each plot gets real axes, whose artists hold the data, so that a user can go on."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.collections import LineCollection
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure as Canvas
from matplotlib.patches import Circle, FancyBboxPatch, PathPatch, Polygon
from matplotlib.path import Path as Outline
from matplotlib.ticker import AutoLocator, NullLocator, ScalarFormatter
from matplotlib.transforms import Affine2D

from tracer.document.figures import Bars, Cut, Layer, LevelBars, Line, Points, Regions, Stems
from tracer.render.figures import looks
from tracer.render.figures.frame import TICK_GAP, TICK_LENGTH, Frame
from tracer.render.figures.primitives import (
    CORNER_RADIUS,
    CORNERS,
    Box,
    Markers,
    Paint,
    Path,
    Primitive,
    Spot,
    Text,
    reach_of,
    rectangle,
)
from tracer.render.figures.scene import Panel, Scene
from tracer.render.palette import FIGURE_COLOURS, MUTED

TYPE_SIZE = 12  # points to the em
_ALIGNMENTS = {"start": "left", "middle": "center", "end": "right"}


class Sheet:
    """A canvas that is measured in em, from its top left corner."""

    def __init__(self, canvas: Canvas) -> None:
        self._canvas = canvas
        width, height = canvas.get_size_inches() * 72 / TYPE_SIZE
        self._to_shares = Affine2D().scale(1 / width, -1 / height).translate(0, 1)

    def at(self, x: float, y: float) -> Spot:
        """As shares of the canvas."""
        across, up = self._to_shares.transform((x, y))
        return across, up

    def draw(self, scene: Scene, left: float, top: float) -> None:
        to_shares = Affine2D().translate(left, top) + self._to_shares
        transform = to_shares + self._canvas.transFigure
        for panel in scene.panels:
            frame = panel.frame
            corner, far = to_shares.transform([(frame.left, frame.bottom), (frame.right, frame.top)])
            _draw_panel(self._canvas.add_axes((*corner, *(far - corner))), panel)
        for own in scene.rest:
            if isinstance(own, Text):
                self._canvas.text(own.x, own.y, "\n".join(own.lines), transform=transform, **_text_look(own))
            for patch in _patches(own):
                patch.set_transform(transform)
                self._canvas.add_artist(patch)


def _colour(paint: Paint) -> Any:
    return "none" if paint.fill is None else to_rgba(FIGURE_COLOURS[paint.fill], paint.opacity)


def _stroke(paint: Paint, colour_key: str = "color") -> dict[str, Any]:
    dashes = (0, [TYPE_SIZE * length for length in paint.dashes]) if paint.dashes else "solid"
    colour = "none" if paint.stroke is None else FIGURE_COLOURS[paint.stroke]
    return {colour_key: colour, "linewidth": TYPE_SIZE * paint.width, "linestyle": dashes}


def _patch_look(paint: Paint) -> dict[str, Any]:
    return {"facecolor": _colour(paint), **_stroke(paint, "edgecolor")}


def _text_look(text: Text) -> dict[str, Any]:
    return {
        "ha": _ALIGNMENTS[text.anchor],
        "va": "center" if len(text.lines) > 1 else "center_baseline",
        "color": FIGURE_COLOURS[text.colour],
        "weight": "bold" if text.is_bold else "normal",
        "rotation": text.degrees,
    }


def _patches(own: Primitive) -> list[Any]:
    if isinstance(own, Text):
        return []
    look = _patch_look(own.paint)
    if isinstance(own, Box):
        return [
            FancyBboxPatch(
                (own.left, own.top), own.width, own.height, f"round,pad=0,rounding_size={CORNER_RADIUS}", **look
            )
        ]
    if isinstance(own, Path):
        return [Polygon(outline, closed=own.paint.fill is not None, **look) for outline in own.outlines]
    return _marker_patches(own, look)


def _marker_patches(own: Markers, look: dict[str, Any]) -> list[Any]:
    marks = list(zip(own.spots, own.radii, strict=True))
    if own.marker == "circle":
        return [Circle(spot, radius, **look) for spot, radius in marks]
    return [Polygon(np.multiply(CORNERS[own.marker], radius) + spot, **look) for spot, radius in marks]


def _draw_panel(axes: Any, panel: Panel) -> None:
    frame = panel.frame
    for order, layer in enumerate(frame.plot.layers):
        _draw_layer(axes, frame, layer, 1 + order / len(frame.plot.layers))
    _draw_axes(axes, frame)
    backing = None
    for own in panel.labels:
        if isinstance(own, Box):
            backing = {"pad": 2, **_patch_look(own.paint)}
        else:
            axes.text(*frame.values_at(own.x, own.y), "\n".join(own.lines), bbox=backing, **_text_look(own))
            backing = None


def _draw_axes(axes: Any, frame: Frame) -> None:
    if frame.y.is_log:
        axes.set_yscale("log")
        axes.yaxis.set_minor_locator(NullLocator())
    spine = _stroke(looks.SPINE)
    axes.spines[:].set(color=spine["color"], linewidth=spine["linewidth"])
    length, gap = TYPE_SIZE * TICK_LENGTH, TYPE_SIZE * (TICK_GAP - TICK_LENGTH)
    axes.tick_params(color=spine["color"], labelcolor=MUTED, labelsize=TYPE_SIZE, length=length, pad=gap)
    axes.tick_params(labelbottom=frame.shows_x, labelleft=frame.shows_y)
    if frame.has_grid:
        axes.grid(axis="y", **_stroke(looks.GRID))
    for axis, own, label in ((axes.xaxis, frame.x, frame.x_label), (axes.yaxis, frame.y, frame.y_label)):
        slant = {"rotation": own.slant, "ha": "right", "rotation_mode": "anchor"} if own.slant else {}
        axis.set_ticks(list(own.ticks), ["\n".join(lines) for lines in own.ticks.values()], **slant)
        if label:
            axis.set_label_text("\n".join(label.lines), ha="center", va="center", rotation=label.degrees)
            across = (label.x - frame.left) / (frame.right - frame.left)
            axis.set_label_coords(across, (frame.bottom - label.y) / (frame.bottom - frame.top))
    axes.set(xlim=(frame.x.low, frame.x.high), ylim=(frame.y.low, frame.y.high))
    if frame.title:
        axes.set_title("\n".join(frame.title.lines), size=TYPE_SIZE, weight="bold")
    if not frame.plot.x_names:
        axes.callbacks.connect("xlim_changed", lambda own: _free_ticks(own.xaxis))
    if not frame.plot.y_names and not frame.y.is_log:
        axes.callbacks.connect("ylim_changed", lambda own: _free_ticks(own.yaxis))


def _free_ticks(axis: Any) -> None:
    """Our ticks suit our range. When a user sets another, matplotlib chooses them."""
    axis.set(major_locator=AutoLocator(), major_formatter=ScalarFormatter())


def _draw_layer(axes: Any, frame: Frame, layer: Layer, order: float) -> None:
    if isinstance(layer, Regions):
        _draw_regions(axes, frame, frame.filled_by(layer))
    elif isinstance(layer, Cut):
        if ends := frame.ends_of(layer):
            axes.plot(*np.transpose(ends), zorder=order, **_stroke(looks.CUT))
    elif isinstance(layer, Bars):
        draw = axes.barh if isinstance(layer, LevelBars) else axes.bar
        colour = _colour(looks.stem_paint(layer))
        draw(layer.x, layer.y - layer.base, layer.width, layer.base, color=colour, label=layer.label, zorder=order)
    elif isinstance(layer, Stems):
        axes.vlines(layer.x, layer.base, layer.y, label=layer.label, zorder=order, **_stroke(looks.stem_paint(layer)))
    elif isinstance(layer, Line):
        axes.plot(layer.x, layer.y, label=layer.label, zorder=order, **_stroke(looks.line_paint(layer, frame.plot)))
        if layer.dotted:
            _draw_dots(axes, frame, layer, "", order)
    else:
        _draw_dots(axes, frame, layer, layer.label, order)


def _draw_dots(axes: Any, frame: Frame, layer: Points | Line, label: str, order: float) -> None:
    dots = looks.dots_of(layer, frame.scale)
    marker: Any = "o"
    if dots.marker != "circle":
        marker = _closed([(x, -y) for x, y in CORNERS[dots.marker]])
    # matplotlib scales any marker to fit a square, and takes that square's area.
    sides = 2 * TYPE_SIZE * reach_of(dots.marker) * dots.radii
    look = _patch_look(dots.paint)
    axes.scatter(layer.x, layer.y, sides**2, marker=marker, label=label, zorder=order, **look)


def _closed(corners: Sequence[Spot]) -> Outline:
    return Outline([*corners, corners[0]], closed=True)


def _draw_regions(axes: Any, frame: Frame, regions: Regions) -> None:
    x, y = regions.x, regions.y
    for tone, blocks in regions.blocks().items():
        corners = [rectangle(x[left], y[top], x[right], y[bottom]) for left, bottom, right, top in blocks]
        outline = Outline.make_compound_path_from_polys(np.array(corners))
        axes.add_artist(PathPatch(outline, zorder=0, snap=False, **_patch_look(looks.region_paint(tone))))
    if borders := frame.borders_of(regions):
        lines = [[(x[left], y[bottom]), (x[right], y[top])] for left, bottom, right, top in borders]
        axes.add_collection(LineCollection(lines, zorder=0.1, **_stroke(looks.BORDER)))
