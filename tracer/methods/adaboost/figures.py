"""AdaBoost's own figures, which show the rows' weights."""

from collections.abc import Sequence
from typing import Literal

import numpy as np

from tracer.data.dataset import Floats
from tracer.document.figures import Cut, Figure, Line, Plot, Points
from tracer.methods.adaboost.rounds import WorkedAdaRound
from tracer.sheets.context import Context
from tracer.sheets.model_figures import (
    FANNED,
    FitScale,
    category_names,
    fanned,
    feature_name,
    points_by_class,
    sampled_rows,
)
from tracer.sheets.row_set import RowSet
from tracer.sheets.tree_cells import TreeCells
from tracer.sheets.tree_figures import figure_title, rule_at

_MOST_LINES_NAMED, _MOST_LINES, _MOST_ROWS_NAMED = 6, 60, 6


def vote_scale(context: Context) -> FitScale:
    return FitScale("score", lambda score: score, f"{context.target_name} as ±1", lambda y: 2 * y - 1)


def weighted_points(cells: TreeCells, worked: WorkedAdaRound | None) -> Figure | None:
    context, tree = cells.context, cells.tree
    if worked is None or tree is None or len(tree) == 1 or not cells.round.is_drawn:
        return None
    rows, remark = sampled_rows(context)
    feature, features, rule = int(tree.feature[0]), len(context.data.features), rule_at(cells, tree, 0)
    across, up = (0, 1) if features == 2 else (feature, (feature + 1) % features)
    heights, y_label, y_names = rows.x[up], feature_name(context, up), category_names(context, up)
    if features == 1:
        heights, y_label, y_names = rows.y * 1.0, context.target_name, context.class_names
    x, y = fanned(rows.x[across], heights)

    weights, usual_size = worked.weights[rows.index], 3 if len(x) <= 30 else 0.7
    size = np.minimum(weights / max(weights.mean(), 1e-300) * usual_size, 40)
    missed = worked.predictions[rows.index] != rows.y
    layers = points_by_class(context, rows, x, y, size)
    layers.append(Points(x[missed], y[missed], "missed", "missed", size[missed]))
    axis: Literal["x", "y"] = "x" if feature == across else "y"
    if tree.categorical[0]:  # a category's cut runs along both its sides
        layers += [Cut(axis, tree.threshold[0] - 0.5, rule), Cut(axis, tree.threshold[0] + 0.5, "")]
    else:
        layers.append(Cut(axis, tree.threshold[0], rule))

    plot = Plot("", feature_name(context, across), y_label, layers, category_names(context, across), y_names)
    description = (
        f"Each point's area is its weight in this round. The dashed line is the split {rule}. Ringed points are missed."
    )
    if (x != rows.x[across]).any():
        description += FANNED
    return Figure("points", figure_title(cells, "the weighted rows"), description + remark, [plot])


def weights_figure(rows: RowSet, history: Floats) -> Figure:
    """`history` is (rounds + 1, rows). Rows that are always missed together share a line."""
    lines: dict[bytes, list[int]] = {}
    for position, weights in enumerate(history.T):
        lines.setdefault(weights.astype(np.float32).tobytes(), []).append(position)
    ranked = sorted(lines.values(), key=lambda alike: -history[:, alike[0]].max())
    rounds, row_numbers = np.arange(len(history)), rows.rows.numbers[rows.index]
    layers = [Line(rounds, history[:, alike[0]], "quiet") for alike in ranked[_MOST_LINES_NAMED:_MOST_LINES]]
    for tone, alike in enumerate(ranked[:_MOST_LINES_NAMED]):
        label = _rows_named(row_numbers[alike].tolist())
        layers.append(Line(rounds, history[:, alike[0]], tone, label, dotted=len(rounds) <= 20))
    heaviest = row_numbers[ranked[0][0]]
    description = f"The weights at the start and after each round. Row {heaviest} reaches the greatest of those drawn."
    return Figure("weights", "Each row's weight", description, [Plot("", "round", "weight", layers, whole_x=True)])


def _rows_named(numbers: Sequence[int]) -> str:
    names = [str(number) for number in numbers[:_MOST_ROWS_NAMED]]
    if len(numbers) > _MOST_ROWS_NAMED:
        names.append("…")
    return ("rows " if len(numbers) > 1 else "row ") + ", ".join(names)
