"""Figures as data. A layer names a tone, and the renderer picks its colour, marker and dash."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

Numbers = NDArray[Any]
Edges = tuple[int, int, int, int]  # the positions in a grid of a left, bottom, right and top edge
# A number is the position of a class or series. "ink" is the colour of text, for a line of reference.
# "faint" is for a crowd of lines behind the one that matters.
Tone = int | Literal["chosen", "missed", "quiet", "faint", "ink"]


@dataclass(frozen=True, eq=False)
class Line:
    x: Numbers
    y: Numbers
    tone: Tone
    label: str = ""
    dotted: bool = False  # with a marker at each point


@dataclass(frozen=True, eq=False)
class Points:
    x: Numbers
    y: Numbers
    tone: Tone
    label: str = ""
    size: Numbers | float = 1.0  # area, relative to an ordinary point
    names: Sequence[str] = ()  # one a point
    rows: Sequence[int] = ()  # each point's row of the data, so that the page can move it from figure to figure


@dataclass(frozen=True, eq=False)
class Stems:
    """An upright line at each x, from `base` to y."""

    x: Numbers
    base: Numbers
    y: Numbers
    tone: Tone
    label: str = ""
    rows: Sequence[int] = ()  # as for points


@dataclass(frozen=True, eq=False)
class Bars(Stems):
    """Stems that are broad."""

    slot: float = 1  # of the axis, that each has to itself
    names: Sequence[str] = ()  # one a bar. Only level bars have room for them.

    @property
    def width(self) -> float:
        return 0.8 * self.slot


class LevelBars(Bars):
    """Bars that lie on their side, so that `x` is on the upright axis."""


@dataclass(frozen=True, eq=False)
class Cut:
    """A line across the plot at one value of x or y."""

    axis: Literal["x", "y"]
    at: float
    label: str
    between: tuple[float, float] = (-math.inf, math.inf)  # on the other axis


@dataclass(frozen=True, eq=False)
class Regions:
    """A grid of cells between the edges x and y, each shaded by its class."""

    x: Numbers
    y: Numbers
    tones: Numbers

    def blocks(self) -> dict[int, list[Edges]]:
        """Each tone's cells, joined into rectangles."""
        blocks: dict[int, list[Edges]] = {}
        growing: dict[tuple[int, int, int], int] = {}  # the row in which each run of like cells began
        for row, tones in enumerate([*self.tones, self.tones[0, :0]]):  # an empty row ends them all
            edges = np.flatnonzero(np.diff(tones, prepend=-1, append=-1)).tolist()
            runs = {(int(tones[left]), left, right): row for left, right in pairwise(edges)}
            for (tone, left, right), first in growing.items():
                if (tone, left, right) not in runs:
                    blocks.setdefault(tone, []).append((left, first, right, row))
            growing = {run: growing.get(run, row) for run in runs}
        return dict(sorted(blocks.items()))

    def borders(self) -> list[Edges]:
        """The straight stretches between cells that differ."""
        level = [(start, at, end, at) for at, start, end in _stretches(self.tones[1:] != self.tones[:-1])]
        upright = [(at, start, at, end) for at, start, end in _stretches(self.tones.T[1:] != self.tones.T[:-1])]
        return level + upright


def _stretches(differs: Numbers) -> Iterator[tuple[int, int, int]]:
    """Each run of True: the edge that follows its row, and its first and last edge along that."""
    rows, edges = np.nonzero(np.diff(differs, prepend=False, append=False))
    return zip((rows[::2] + 1).tolist(), edges[::2].tolist(), edges[1::2].tolist(), strict=True)


Layer = Line | Points | Stems | Cut | Regions


@dataclass(frozen=True, eq=False)
class Plot:
    x_label: str
    y_label: str
    layers: Sequence[Layer]
    x_names: Sequence[str] = ()  # tick labels for the positions 0, 1, …
    y_names: Sequence[str] = ()
    whole_x: bool = False
    log_y: bool = False
    features: tuple[int | None, int | None] = (None, None)  # on its axes, so that a selected candidate can be drawn
    title: str = ""  # a panel's own heading
    # What an axis covers besides its layers, which holds it still from round to round.
    x_range: tuple[float, float] | None = None
    y_range: tuple[float, float] | None = None


@dataclass(frozen=True, eq=False)
class Branch:
    """A tree diagram: a box, and the boxes for "yes" and "no" below it."""

    text: str
    children: Sequence["Branch"] = ()
    is_pruned: bool = False  # it and the line to it are faded and dashed
    tone: Tone | None = None  # a leaf's class
    brief: str = ""  # in place of its text, where the tree would otherwise lose its leaves


@dataclass(frozen=True, eq=False)
class Figure:
    topic: str  # which --figure selects it
    title: str
    description: str
    content: Sequence[Plot] | Branch

    others: Sequence[Plot] = ()  # for the page: the same rows against other features

    rows: int = 1  # of plots, which fill one row after another
    signs: Sequence[str] = ()  # between neighbours in a row, such as "+" and "="
    decimal_mark: str = "."  # in the ticks' numbers


@dataclass(frozen=True, eq=False)
class Chart:
    """A workbook's own chart. It reads a table's columns, and so follows edits."""

    title: str
    table: str
    x: str
    series: Mapping[str, str]  # each column, with its name in the legend
    style: Literal["column", "line"]
    y_label: str
