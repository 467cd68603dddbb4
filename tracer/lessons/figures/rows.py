"""The training rows as points, and a tree's cuts across them."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice, zip_longest
from typing import Literal

import numpy as np

from tracer.data.dataset import Bools, Floats
from tracer.document.figures import Cut, Figure, Layer, Plot, Points, Stems, Tone
from tracer.errors import counted
from tracer.lessons.context import Context
from tracer.lessons.row_set import RowSet, training_rows
from tracer.lessons.rule_text import parts_gaps, rules, visible
from tracer.trees.tree import Tree

MOST_POINTS = 500
_FEW_POINTS, _MOST_NAMED, _MOST_CUTS = 30, 20, 63
_MOST_WEIGHTS_WRITTEN = 14
_GOLDEN_ANGLE, _GOLDEN_RATIO = 2.4, 1.618034


def feature_name(context: Context, feature: int) -> str:
    return visible(context.data.features[feature].name)


def category_names(context: Context, feature: int) -> list[str]:
    return [visible(category) for category in context.data.features[feature].categories]


def with_margins(values: Floats, share: float = 0.08) -> tuple[float, float]:
    values = values[np.isfinite(values)]
    low, high = (float(values.min()), float(values.max())) if len(values) else (0.0, 0.0)
    margin = share * (high - low or max(abs(low), 1))
    return low - margin, high + margin


def extent(context: Context, feature: int) -> tuple[float, float]:
    """Of a feature's axis. It is the same in every figure, whichever rows that draws."""
    if categories := context.data.features[feature].categories:
        return -0.5, len(categories) - 0.5
    return with_margins(context.data.train.x[feature, :MOST_POINTS])


def row_names(rows: RowSet) -> list[str]:
    """By --id, or else by number."""
    names, numbers = rows.rows.names, rows.rows.numbers
    return [visible(names[row]) if names and names[row] else str(numbers[row]) for row in rows.index.tolist()]


@dataclass(frozen=True, eq=False)
class Scatter:
    """Rows against one feature. Upward go `heights`, or else a second feature, or else the class."""

    context: Context
    across: int
    up: int | None = None
    heights: Floats | None = None  # these three are for all the training rows
    weights: Floats | None = None
    among: Bools | None = None
    label: str = ""  # of the heights
    y_range: tuple[float, float] | None = None  # of the heights, to hold the axis still
    is_placed: bool = True  # by those features, so that a row with a gap in them cannot be drawn

    @classmethod
    def of_classes(cls, context: Context, feature: int, tree: Tree | None = None) -> "Scatter":
        """With the feature that the tree uses next, if there is one."""
        features = len(context.data.features)
        if features <= 2:
            return cls(context, 0, 1 if features == 2 else None)
        used = tree.feature[~tree.is_leaf].tolist() if tree else []
        return cls(context, feature, next((other for other in used if other != feature), (feature + 1) % features))

    @cached_property
    def rows(self) -> RowSet:
        rows = training_rows(self.context).limited(MOST_POINTS)
        is_drawn = ~self._gaps[rows.index] if self.among is None else (self.among & ~self._gaps)[rows.index]
        return replace(rows, index=rows.index[is_drawn])

    @cached_property
    def _gaps(self) -> Bools:
        axes = [axis for axis in (self.across, self.up) if axis is not None and self.is_placed]
        return np.asarray(np.isnan(self.context.data.train.x[axes]).any(axis=0))

    @cached_property
    def spots(self) -> tuple[Floats, Floats]:
        x = self.rows.x[self.across]
        if self.heights is None:
            return _fanned(x, self.rows.y * 1.0 if self.up is None else self.rows.x[self.up])
        data = self.context.data
        if data.features[self.across].categories and len(data.train) > _FEW_POINTS:
            x = x + 0.7 * (self.rows.index * _GOLDEN_RATIO % 1 - 0.5)  # each row keeps its place from round to round
        return x, self.heights[self.rows.index]

    @cached_property
    def sizes(self) -> Floats:
        """A weight's area is on one scale in every round."""
        usual = np.full(len(self.rows.index), 3 if len(self.context.data.train) <= _FEW_POINTS else 0.7)
        if self.weights is None:
            return usual
        return np.minimum(usual * self.weights[self.rows.index] * len(self.weights), 40)  # type: ignore[no-any-return]

    @property
    def remark(self) -> str:
        remarks = {
            " Rows that share a spot are fanned out.": (abs(self.spots[0] - self.rows.x[self.across]) > 0).any(),
            f" Only {self.rows.picked} rows are drawn.": self.rows.picked,
            " Rows with a gap here are not drawn.": self._gaps.any(),
        }
        return "".join(remark for remark, applies in remarks.items() if applies)

    def points(self, tone: Tone, label: str = "", which: Bools | slice = slice(None)) -> Points:
        x, y = self.spots
        is_named = self.rows.rows.names is not None and len(x) <= _MOST_NAMED and tone != "missed"
        names = row_names(self.rows) if is_named else []
        if self.weights is not None and len(self.weights) <= _MOST_WEIGHTS_WRITTEN and tone != "missed":
            weights = map(self.context.number_text, self.weights[self.rows.index].tolist())
            names = [f"{name}: {weight}" if name else weight for name, weight in zip_longest(names, weights)]
        names = np.array(names, dtype=object)[which].tolist() if names else []
        return Points(x[which], y[which], tone, label, self.sizes[which], names, self.rows.index[which].tolist())

    def by_class(self) -> list[Layer]:
        context = self.context
        return [
            self.points(code, f"{context.target_name} = {name}", self.rows.y == code)
            for code, name in enumerate(context.class_names)
        ]

    def layers(self) -> list[Layer]:
        return self.by_class() if self.heights is None else [self.points(0)]

    def colours_sides(self, tree: Tree, node: int) -> bool:
        """A group of categories would need many lines, so where the colours are free, they show its cut."""
        return self.heights is not None and len(tree.group[node] or ()) > 1

    def with_cut(self, tree: Tree, node: int) -> list[Layer]:
        if not self.colours_sides(tree, node):
            return [*self.layers(), *self.cut(tree, node)]
        goes_right = tree.goes_right(self.rows.x[self.across], np.array([node]))
        return [self.points(0, "sent left", ~goes_right), self.points(1, "sent right", goes_right)]

    def stems(self, base: Floats | float) -> Stems:
        x, y = self.spots
        return Stems(x, np.broadcast_to(base, x.shape), y, "quiet", rows=self.rows.index.tolist())

    def plot(self, layers: Sequence[Layer]) -> Plot:
        context, label, names = self.context, self.label, list[str]()
        if self.heights is None and self.up is not None:
            label, names = feature_name(context, self.up), category_names(context, self.up)
        elif self.heights is None:
            label, names = context.target_name, context.class_names
        x_label, x_names = feature_name(context, self.across), category_names(context, self.across)
        if undrawn := int(np.count_nonzero(self._gaps if self.among is None else self._gaps & self.among)):
            where = "" if np.isnan(context.data.train.x[self.across]).any() else f" in {label}"
            x_label += f" (without {counted(undrawn, 'row')} with a gap{where})"
        y_range = self.y_range if self.up is None else extent(context, self.up)
        plot = Plot(x_label, label, layers, x_names, names, features=(self.across, self.up))
        return replace(plot, x_range=extent(context, self.across), y_range=y_range)

    def cut(self, tree: Tree, node: int, between: tuple[float, float] = (-math.inf, math.inf)) -> list[Layer]:
        """A category's cut runs along both its sides."""
        axis: Literal["x", "y"] = "x" if tree.feature[node] == self.across else "y"
        at, rule = float(tree.threshold[node]), rules(self.context.run, tree, node)[0]
        if parts_gaps(tree, node):  # its rows with gaps are not drawn, so there is nothing to part
            return []
        edges = _edges(tree, node) if tree.categorical[node] else [at]
        return [Cut(axis, edge, "" if place else rule, between) for place, edge in enumerate(edges)]

    def cuts(self, tree: Tree) -> list[Layer]:
        """Every split on these axes, each only as far as its node's rows reach."""
        everywhere = dict.fromkeys((self.across, self.up), (-math.inf, math.inf))
        cuts = list(islice(self._cuts_below(tree, 0, everywhere), _MOST_CUTS))
        return cuts if len(tree) <= 3 else [replace(cut, label="") for cut in cuts if isinstance(cut, Cut)]

    def _cuts_below(self, tree: Tree, node: int, box: dict[int | None, tuple[float, float]]) -> Iterator[Layer]:
        if tree.is_leaf[node]:
            return
        feature, at, left, right = int(tree.feature[node]), float(tree.threshold[node]), box, box
        if feature in box:
            yield from self.cut(tree, node, box[self.up if feature == self.across else self.across])
            low, high = box[feature]
            if tree.categorical[node]:
                edges = _edges(tree, node) or [low, high]
                left = box | {feature: (edges[0], edges[-1])}
            else:
                left, right = box | {feature: (low, at)}, box | {feature: (at, high)}
        yield from self._cuts_below(tree, tree.left[node], left)
        yield from self._cuts_below(tree, tree.left[node] + 1, right)


def _edges(tree: Tree, node: int) -> list[float]:
    """Between the categories that a split sends left and their neighbours."""
    cut = tree.cut(node)
    codes = cut if isinstance(cut, frozenset) else [cut]
    return sorted({code - 0.5 for code in codes} ^ {code + 0.5 for code in codes})


def _fanned(x: Floats, y: Floats) -> tuple[Floats, Floats]:
    """Points that share a spot, set in a small spiral that stays nearer that spot than any other."""
    if len(set(zip(x.tolist(), y.tolist(), strict=True))) == len(x):
        return x, y
    _, spot, counts = np.unique([x, y], axis=1, return_inverse=True, return_counts=True)
    turn = np.tril(spot.ravel()[:, None] == spot.ravel(), -1).sum(axis=1)  # how many came to this spot earlier
    crowd = counts[spot.ravel()]
    radius, angle = np.where(crowd > 1, np.sqrt((turn + 1) / crowd), 0), _GOLDEN_ANGLE * turn
    return x + _reach(x) * radius * np.cos(angle), y + _reach(y) * radius * np.sin(angle)


def _reach(values: Floats) -> float:
    nearest = np.diff(sorted(set(values.tolist())), append=np.inf).min()  # np.unique would load numpy.ma
    return float(min(0.25 * nearest, 0.2 * np.ptp(values)))


def data_figure(context: Context) -> Figure | None:
    if not context.figures or context.data.features[0].is_votes:
        return None
    scatter = Scatter.of_classes(context, 0)
    if not context.labels:
        scatter = Scatter(context, 0, heights=context.data.train.y, label=context.target_name)
    description = f"Each point is a training row.{scatter.remark}"
    return Figure("rows", "The training rows", description, [scatter.plot(scatter.layers())])
