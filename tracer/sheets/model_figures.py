"""The figures of an ensemble: its fit, its boundary and its curves."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from tracer.data.dataset import Floats
from tracer.document.figures import Figure, Layer, Line, Plot, Points, Regions
from tracer.sheets.context import Context
from tracer.sheets.row_set import SET_NAMES, RowSet
from tracer.sheets.rule_text import visible

MOST_POINTS = 500
FANNED = " Rows that share a spot are fanned out."
_MOST_EDGES = 200
_GOLDEN_ANGLE = 2.4


@dataclass(frozen=True)
class FitScale:
    """The scale on which a method draws its fit over one feature."""

    label: str
    of_score: Callable[[Floats], Floats]
    target_label: str
    of_target: Callable[[Floats], Floats] = lambda y: y


def feature_name(context: Context, feature: int) -> str:
    return visible(context.data.features[feature].name)


def category_names(context: Context, feature: int) -> list[str]:
    return [visible(category) for category in context.data.features[feature].categories]


def sampled_rows(context: Context) -> tuple[RowSet, str]:
    rows = context.train.limited(MOST_POINTS)
    return rows, f" Only {rows.picked} rows are drawn." if rows.picked else ""


def points_by_class(context: Context, rows: RowSet, x: Floats, y: Floats, size: Floats) -> list[Layer]:
    return [
        Points(x[rows.y == code], y[rows.y == code], code, f"{context.target_name} = {name}", size[rows.y == code])
        for code, name in enumerate(context.class_names)
    ]


def fanned(x: Floats, y: Floats) -> tuple[Floats, Floats]:
    """Points that share a spot, set in a small spiral that stays nearer that spot than any other."""
    _, spot, counts = np.unique([x, y], axis=1, return_inverse=True, return_counts=True)
    turn = np.tril(spot[:, None] == spot, -1).sum(axis=1)  # how many came to this spot earlier
    radius = np.where(counts[spot] > 1, np.sqrt((turn + 1) / counts[spot]), 0)
    angle = _GOLDEN_ANGLE * turn
    return x + _reach(x) * radius * np.cos(angle), y + _reach(y) * radius * np.sin(angle)


def _reach(values: Floats) -> float:
    nearest = np.diff(np.unique(values), append=np.inf).min()
    return float(min(0.25 * nearest, 0.2 * np.ptp(values)))


def _edges(context: Context, rows: RowSet, feature: int, through: int | None) -> Floats:
    """Where the model can change along a feature, with a margin at each end."""
    values = rows.x[feature]
    if categories := context.data.features[feature].categories:
        return np.arange(len(categories) + 1) - 0.5
    margin = 0.05 * (np.ptp(values) or max(abs(values[0]), 1))
    low, high = values.min() - margin, values.max() + margin
    cuts = {low, high}
    for record in context.run.kept:
        for tree in (member.tree for member in record.members if through is None or record.number <= through):
            cuts.update(cut for cut in tree.threshold[(tree.feature == feature) & ~tree.is_leaf] if low < cut < high)
    return np.array(sorted(cuts)) if len(cuts) <= _MOST_EDGES else np.linspace(low, high, _MOST_EDGES)


def _middles(edges: Floats) -> Floats:
    return (edges[1:] + edges[:-1]) / 2


def model_figure(context: Context, through: int | None, scale: FitScale) -> Figure | None:
    """The ensemble after a round, or after the last: its fit over one feature, or its boundary over two."""
    is_drawn = through in context.drawn if through is not None else context.drawn and context.run.metrics_by_round
    features = len(context.data.features)
    if is_drawn and features == 2 and context.labels:
        figure = _boundary(context, through)
    elif is_drawn and features == 1 and context.run.start.ndim == 1:
        figure = _fit(context, through, scale)
    else:
        return None
    opening = "The final ensemble" if through is None else f"Round {through}"
    return replace(figure, title=f"{opening}: {figure.title}")


def _boundary(context: Context, through: int | None) -> Figure:
    run, (rows, remark) = context.run, sampled_rows(context)
    across, up = (_edges(context, rows, feature, through) for feature in (0, 1))
    grid = np.array([axis.ravel() for axis in np.meshgrid(_middles(across), _middles(up))])
    regions = Regions(across, up, run.predictions(run.score(grid, through)).reshape(len(up) - 1, -1))
    size = np.full(len(rows.index), 2 if len(rows.index) <= 30 else 0.5)
    x, y = fanned(*rows.x)
    if (x != rows.x[0]).any():
        remark += FANNED
    plot = Plot(
        "",
        feature_name(context, 0),
        feature_name(context, 1),
        [regions, *points_by_class(context, rows, x, y, size)],
        category_names(context, 0),
        category_names(context, 1),
    )
    description = (
        "Each region is shaded by the class that the ensemble predicts there; the points are the training rows."
    )
    return Figure("boundary", "the decision boundary", description + remark, [plot])


def _fit(context: Context, through: int | None, scale: FitScale) -> Figure:
    rows, remark = sampled_rows(context)
    targets = row_points(rows, scale.of_target(rows.y * 1.0), scale.target_label)
    fit = staircase(rows, through, lambda x: scale.of_score(context.run.score(x, through)), 0, "ensemble")
    plot = Plot("", feature_name(context, 0), scale.label, [targets, fit], category_names(context, 0))
    return Figure("fit", "the fit", "The ensemble's prediction is drawn over the training rows." + remark, [plot])


def row_points(rows: RowSet, heights: Floats, label: str) -> Points:
    """Over the only feature."""
    return Points(rows.x[0], heights, "quiet", label, 1.5 if len(heights) <= 30 else 0.5)


def staircase(rows: RowSet, through: int | None, height: Callable[[Floats], Floats], tone: int, label: str) -> Line:
    """A function of the only feature that is level between the cuts of the trees so far."""
    edges = _edges(rows.context, rows, 0, through)
    return Line(np.repeat(edges, 2)[1:-1], np.repeat(height(_middles(edges)[None]), 2), tone, label)


def curves_figure(context: Context) -> Figure:
    run, metric = context.run, context.run.main_metric
    rounds, name = np.array(list(run.metrics_by_round)), metric.name
    curves = {
        rows.name: np.array([own[f"{rows.name}_{metric.key}"] for own in run.metrics_by_round.values()])
        for rows in context.sets
    }
    layers: list[Layer] = [
        Line(rounds, curve, tone, SET_NAMES[rows].lower(), dotted=len(rounds) <= 30)
        for tone, (rows, curve) in enumerate(curves.items())
    ]
    description = f"The training {name} after each round."
    if (best := run.best_round) is not None:
        layers.append(
            Points(rounds[rounds == best], curves["holdout"][rounds == best], "chosen", f"best: round {best}")
        )
        description = f"The training and held-out {name} after each round. The held-out {name} is best at round {best}."
    values = np.concatenate(list(curves.values()))
    falls_far = bool(1e-9 * values.max() < values.min() < values.max() / 30)
    plot = Plot("", "round", name, layers, whole_x=True, log_y=falls_far)
    return Figure("curves", f"The {name} by round", description, [plot])
