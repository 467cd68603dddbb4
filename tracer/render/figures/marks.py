"""A plot's layers as paths and markers."""

from collections.abc import Iterator, Sequence

import numpy as np

from tracer.document.figures import Bars, Cut, LevelBars, Line, Numbers, Points, Regions, Stems
from tracer.render.figures.frame import Frame
from tracer.render.figures.looks import BORDER, CUT, dots_of, line_paint, region_paint, stem_paint
from tracer.render.figures.primitives import Markers, Path, Spot, rectangle

_FINEST = 0.02  # no eye could tell two spots this close apart


def marks_of(frame: Frame) -> Iterator[Path | Markers]:
    for layer in frame.plot.layers:
        if isinstance(layer, Regions):
            yield from _regions(frame, frame.filled_by(layer))
        elif isinstance(layer, Cut):
            if ends := frame.ends_of(layer):
                yield Path([[(float(frame.across(x)), float(frame.down(y))) for x, y in ends]], CUT, "cut")
        elif not len(layer.x):
            continue
        elif isinstance(layer, Stems):
            yield _stems(frame, layer)
        elif isinstance(layer, Points):
            yield markers_of(frame, layer, layer.rows)
        else:
            yield Path(_stretches(frame.across(layer.x), frame.down(layer.y)), line_paint(layer, frame.plot))
            if layer.dotted:
                yield markers_of(frame, layer)


def markers_of(frame: Frame, layer: Points | Line, rows: Sequence[int] = ()) -> Markers:
    dots = dots_of(layer, frame.scale)
    across, down = frame.across(layer.x), frame.down(layer.y)
    is_drawn = ~np.isnan(across + down)
    spots = _spots(across[is_drawn], down[is_drawn])
    return Markers(dots.marker, spots, dots.radii[is_drawn].tolist(), dots.paint, _rows(rows, is_drawn))


def _spots(x: Numbers, y: Numbers) -> list[Spot]:
    return list(zip(x.tolist(), y.tolist(), strict=True))


def _rows(rows: Sequence[int], is_drawn: Numbers) -> list[int]:
    return [int(row) for row, drawn in zip(rows, is_drawn, strict=False) if drawn]


def _stretches(x: Numbers, y: Numbers) -> list[list[Spot]]:
    """A line breaks at a value that has no place."""
    is_drawn = ~np.isnan(x + y)
    stretches = []
    for start, end in np.flatnonzero(np.diff(is_drawn, prepend=False, append=False)).reshape(-1, 2):
        across, down = x[start:end], y[start:end]
        moves = np.diff(np.round([across / _FINEST, down / _FINEST]), prepend=np.inf).any(axis=0)
        stretches.append(_spots(across[moves], down[moves]))
    return [stretch for stretch in stretches if len(stretch) > 1]


def _stems(frame: Frame, stems: Stems) -> Path:
    x, base, y = stems.x, stems.base, stems.y
    half = stems.width / 2 if isinstance(stems, Bars) else 0
    if isinstance(stems, LevelBars):
        sides = [frame.across(base), frame.down(x + half), frame.across(y), frame.down(x - half)]
    else:
        sides = [frame.across(x - half), frame.down(base), frame.across(x + half), frame.down(y)]
    is_drawn = ~np.isnan(np.sum(sides, axis=0))
    boxes = np.transpose(sides)[is_drawn].tolist()
    outlines = [rectangle(*box) if half else [(box[0], box[1]), (box[0], box[3])] for box in boxes]
    return Path(outlines, stem_paint(stems), rows=_rows(stems.rows, is_drawn))


def _regions(frame: Frame, regions: Regions) -> Iterator[Path]:
    x, y = frame.across(regions.x).tolist(), frame.down(regions.y).tolist()
    for tone, blocks in regions.blocks().items():
        outlines = [rectangle(x[left], y[top], x[right], y[bottom]) for left, bottom, right, top in blocks]
        yield Path(outlines, region_paint(tone))
    if borders := frame.borders_of(regions):
        yield Path([[(x[left], y[bottom]), (x[right], y[top])] for left, bottom, right, top in borders], BORDER)
