"""How each layer looks. A series has its own marker and dashes, so that none is told apart by colour alone."""

from dataclasses import dataclass

import numpy as np

from tracer.document.figures import Bars, Line, Numbers, Plot, Points, Stems, Tone
from tracer.render.figures.primitives import Colour, Marker, Paint
from tracer.render.palette import SERIES

CUT = Paint(stroke="ink", width=0.12, dashes=(0.45, 0.3))
BORDER = Paint(stroke="muted", width=0.06)  # between two regions
GRID = Paint(stroke="rule", width=0.03)
SPINE = Paint(stroke="quiet", width=0.07)

_COLOURS: dict[str, Colour] = {"chosen": "alert", "missed": "alert", "quiet": "quiet", "faint": "quiet", "ink": "ink"}
_MARKERS: tuple[Marker, ...] = ("circle", "square", "diamond", "triangle", "wedge", "pentagon", "arrow")
_DASHES = ((), (0.6, 0.3), (0.2, 0.25), (0.8, 0.25, 0.2, 0.25), (1.2, 0.35))
_RADIUS = 0.24  # of a point of size 1
_LEAST_RADIUS, _STAR_RADIUS, _RING_GAP = 0.06, 0.5, 0.26
_FEW, _FEW_RINGS = 60, 30


@dataclass(frozen=True, eq=False)
class Dots:
    marker: Marker
    radii: Numbers
    paint: Paint


def colour_of(tone: Tone) -> Colour:
    return tone % len(SERIES) if isinstance(tone, int) else _COLOURS[tone]


def marker_of(tone: Tone) -> Marker:
    """When the colours come round again, each is paired with another marker."""
    return _MARKERS[(tone + 3 * (tone // len(SERIES))) % len(_MARKERS)] if isinstance(tone, int) else "circle"


def dots_of(layer: Points | Line, scale: float) -> Dots:
    """`scale` shrinks the marks of a small panel."""
    count, colour, marker = len(layer.x), colour_of(layer.tone), marker_of(layer.tone)
    if isinstance(layer, Line):
        return Dots(marker, np.full(count, _RADIUS * scale * (1.15 if count <= 15 else 0.8)), Paint(colour))
    if layer.tone == "chosen":
        return Dots("star", np.full(count, _STAR_RADIUS * scale), Paint(colour))
    radii = np.maximum(scale * _RADIUS * np.sqrt(np.full(count, layer.size)), _LEAST_RADIUS)
    if layer.tone == "missed":  # a ring, which clears the corners of a square
        if count > _FEW_RINGS or (count and radii.max() < _RADIUS):  # a crowd of bold rings would hide the points
            return Dots("circle", 1.25 * radii + 0.06, Paint(stroke=colour, width=0.05))
        gaps = np.minimum(_RING_GAP * scale, 0.6 * radii + 0.03)
        return Dots("circle", 1.2 * radii + gaps, Paint(stroke=colour, width=0.12))
    if 0 < count <= _FEW and radii.mean() > _RADIUS:  # an edge parts two large points that overlap
        return Dots(marker, radii, Paint(colour, "paper", 0.05))
    return Dots(marker, radii, Paint(colour, opacity=0.85))


def line_paint(line: Line, plot: Plot) -> Paint:
    if line.tone == "faint":
        return Paint(stroke=colour_of(line.tone), width=0.035)
    if line.tone in ("quiet", "ink"):
        return Paint(stroke=colour_of(line.tone), width=0.08)
    series = {own.tone for own in plot.layers if isinstance(own, Line) and isinstance(own.tone, int)}
    if len(series) == 1 or not isinstance(line.tone, int):
        return Paint(stroke=colour_of(line.tone), width=0.2)
    return Paint(stroke=colour_of(line.tone), width=0.16, dashes=_DASHES[line.tone % len(_DASHES)])


def stem_paint(stems: Stems) -> Paint:
    if isinstance(stems, Bars):
        return Paint(colour_of(stems.tone))
    return Paint(stroke=colour_of(stems.tone), width=0.12 if len(stems.x) <= _FEW else 0.05)


def region_paint(tone: int) -> Paint:
    return Paint(colour_of(tone), opacity=0.16)
