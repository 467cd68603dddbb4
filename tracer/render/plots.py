"""Draws a Figure's plots or tree on a matplotlib canvas."""

import textwrap
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.patches import PathPatch
from matplotlib.path import Path
from matplotlib.ticker import FuncFormatter, MaxNLocator, NullFormatter

from tracer.document.figures import Branch, Cut, Figure, Line, Plot, Points, Regions, Tone
from tracer.render.palette import ACCENT, BAND, INK, MARK_FILLS, MUTED, RULE, SERIES

_MARKERS, _DASHES = "osD^vP<", ("-", "--", "-.", ":")
_QUIET, _ALERT = "#98A2AE", "#B3400A"
_POINT_AREA = 30
_MOST_TICKS = 25
_INCHES_A_LETTER, _INCHES_A_LINE, _BOX_LETTERS = 0.09, 0.2, 22


def size_of(figure: Figure) -> tuple[float, float]:
    """In inches."""
    if isinstance(figure.content, Branch):
        return _tree_width(figure.content) + 0.2, _depth(figure.content) * _level_height(figure.content)
    return (6.4, 9.0, 10.5)[len(figure.content) - 1], 3.7 if len(figure.content) == 1 else 3.4


def draw(figure: Figure, canvas: Any) -> None:
    if isinstance(figure.content, Branch):
        axes = canvas.add_subplot()
        axes.set(xlim=(0, _tree_width(figure.content)), ylim=(0.5 - _depth(figure.content), 0.5))
        axes.set_axis_off()
        _draw_branch(axes, figure.content, 0, 0)
        return
    plots = figure.content
    shares_y = len({plot.y_label for plot in plots}) == 1
    for index, axes in enumerate(canvas.subplots(1, len(plots), squeeze=False, sharey=shares_y)[0]):
        _draw_plot(axes, plots[index])
        axes.set_ylabel("" if shares_y and index else _wrapped(plots[index].y_label, 34))


def _colour(tone: Tone) -> str:
    return SERIES[tone % len(SERIES)] if isinstance(tone, int) else _QUIET if tone == "quiet" else _ALERT


def _draw_plot(axes: Any, plot: Plot) -> None:
    legend = []
    for layer in plot.layers:
        if isinstance(layer, Regions):
            _draw_regions(axes, layer)
        elif (handle := _draw_layer(axes, layer)) and layer.label:
            legend.append((handle, _wrapped(layer.label, 48)))
    axes.set(title=plot.title, xlabel=_wrapped(plot.x_label, 40))
    for axis in (axes.xaxis, axes.yaxis):
        if np.abs(axis.get_view_interval()).max() >= 1e5:
            axis.set_major_formatter("{x:,.14g}")
            axis.set_major_locator(MaxNLocator(4))
    if plot.log_y:
        axes.set_yscale("log")
        axes.yaxis.set(major_formatter=FuncFormatter(lambda value, _: f"{value:g}"), minor_formatter=NullFormatter())
    if plot.whole_x:
        axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    _name_ticks(axes.xaxis, axes.set_xlim, plot.x_names, slanted=sum(map(len, plot.x_names)) > 30)
    _name_ticks(axes.yaxis, axes.set_ylim, plot.y_names, slanted=False)
    if legend:
        handles, labels = zip(*legend[:12], strict=True)
        columns = max(1, min(len(labels), 64 // (max(map(len, labels)) + 4)))
        # Above the plot, where it can hide nothing; a title goes above that.
        made = axes.legend(handles, labels, loc="lower left", bbox_to_anchor=(0, 1), ncols=columns, borderaxespad=0.1)
        axes.set_title(plot.title, pad=24)
        for handle in made.legend_handles:
            if hasattr(handle, "set_sizes"):
                handle.set_sizes([60])


def _draw_regions(axes: Any, regions: Regions) -> None:
    """One rectangle for each run of like cells, which keeps an SVG small and free of seams."""
    corners: dict[int, list[Any]] = {}
    for row, low, high in zip(regions.tones, regions.y, regions.y[1:], strict=False):
        edges = np.flatnonzero(np.diff(row, prepend=-1, append=-1))
        for start, left, right in zip(edges, regions.x[edges], regions.x[edges[1:]], strict=False):
            corners.setdefault(int(row[start]), []).append([(left, low), (right, low), (right, high), (left, high)])
    for tone, rectangles in sorted(corners.items()):
        outline = Path.make_compound_path_from_polys(np.array(rectangles))
        axes.add_artist(PathPatch(outline, facecolor=_colour(tone), alpha=0.2, linewidth=0, zorder=0, snap=False))
    axes.set(xlim=regions.x[[0, -1]], ylim=regions.y[[0, -1]])
    axes.grid(False)


def _draw_layer(axes: Any, layer: Line | Points | Cut) -> Any:
    if isinstance(layer, Cut):
        return (axes.axvline if layer.axis == "x" else axes.axhline)(layer.at, color=INK, linestyle="--", linewidth=1.3)
    colour, number = _colour(layer.tone), layer.tone if isinstance(layer.tone, int) else 0
    marker = _MARKERS[number % len(_MARKERS)]
    if isinstance(layer, Line):
        look = {"linestyle": _DASHES[number % len(_DASHES)], "linewidth": 0.8 if layer.tone == "quiet" else 1.9}
        return axes.plot(layer.x, layer.y, color=colour, marker=marker * layer.dotted, markersize=5, **look)[0]
    area = _POINT_AREA * np.asarray(layer.size)
    if layer.tone == "chosen":
        return axes.scatter(layer.x, layer.y, 240, colour, marker="*", zorder=4, linewidths=0)
    if layer.tone == "missed":
        rings = (np.sqrt(area) * 1.4 + 3) ** 2
        return axes.scatter(layer.x, layer.y, rings, facecolors="none", edgecolors=colour, zorder=4, linewidths=1.1)
    return axes.scatter(layer.x, layer.y, area, colour, marker=marker, alpha=0.85, linewidths=0, zorder=1.5)


def _name_ticks(axis: Any, set_limits: Any, names: Sequence[str], slanted: bool) -> None:
    if names:
        step = -(-len(names) // _MOST_TICKS)
        labels = [name if len(name) <= 18 else name[:17] + "…" for name in names[::step]]
        axis.set_ticks(range(0, len(names), step), labels, **({"rotation": 40, "ha": "right"} if slanted else {}))
        set_limits(-0.5, len(names) - 0.5)


def _wrapped(text: str, letters: int) -> str:
    return "\n".join(textwrap.fill(line, letters, max_lines=3, placeholder="…") for line in text.split("\n"))


def _depth(branch: Branch) -> int:
    return 1 + max(map(_depth, branch.children), default=0)


def _level_height(branch: Branch) -> float:
    own = 0.62 + _INCHES_A_LINE * len(_wrapped(branch.text, _BOX_LETTERS).split("\n"))
    return max([own, *map(_level_height, branch.children)])


def _tree_width(branch: Branch) -> float:
    own = 0.4 + _INCHES_A_LETTER * max(12, *map(len, _wrapped(branch.text, _BOX_LETTERS).split("\n")))
    return max(own, sum(map(_tree_width, branch.children)))


def _draw_branch(axes: Any, branch: Branch, left: float, depth: int) -> None:
    middle = left + _tree_width(branch) / 2
    left = middle - sum(map(_tree_width, branch.children)) / 2
    for answer, child in zip(("yes", "no"), branch.children, strict=False):
        below = left + _tree_width(child) / 2
        axes.plot([middle, below], [-depth, -depth - 1], color=MUTED, linewidth=1.1, zorder=1)
        backing = {"facecolor": "white", "edgecolor": "none", "pad": 1.5}
        axes.text(
            (middle + below) / 2, -depth - 0.5, answer, ha="center", va="center", color=MUTED, size=10, bbox=backing
        )
        _draw_branch(axes, child, left, depth + 1)
        left += _tree_width(child)
    fill, edge = (MARK_FILLS["chosen"], ACCENT) if branch.children else (BAND, RULE)
    box = {"boxstyle": "round,pad=0.45", "facecolor": fill, "edgecolor": edge}
    axes.text(middle, -depth, _wrapped(branch.text, _BOX_LETTERS), ha="center", va="center", bbox=box)
