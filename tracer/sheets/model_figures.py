"""The figures of a run, as data for the renderer to draw."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from tracer.data.dataset import Floats, Ints
from tracer.document.figures import Branch, Cut, Figure, Layer, Line, Plot, Points, Regions
from tracer.methods.adaboost.loop import AdaRound, AdaRun, AdaStep
from tracer.methods.gradient.loop import GbmRound, GbmStep
from tracer.sheets.context import Context, RowSet
from tracer.sheets.rule_text import rules, visible
from tracer.sheets.split_list import leaf_text
from tracer.trace.story import METRIC_NAMES, SET_NAMES, main_metric

_MOST_POINTS, _MOST_PANELS, _MOST_LEVELS, _MOST_EDGES, _MOST_LINES = 500, 3, 3, 200, 6
_FANNED = " Rows that share a spot are fanned out."
AnyStep = AdaStep | GbmStep


def round_figures(context: Context, step: AnyStep) -> dict[str, Figure]:
    """By the name of the table that each follows."""
    figures = {"tree": tree_figure(context, step.round)}
    if len(step.round.tree) > 1:
        figures["node1"] = _scores(context, step)
        if isinstance(step, AdaStep):
            figures["learner"] = _weighted_points(context, step)
    if step.round.kept and (picture := model_figure(context, step)):
        figures["fit"] = picture
    return {
        name: replace(figure, title=f"Round {step.round.number}: {figure.title}") for name, figure in figures.items()
    }


def _name(context: Context, feature: int) -> str:
    return visible(context.data.features[feature].name)


def _categories(context: Context, feature: int) -> list[str]:
    return [visible(category) for category in context.data.features[feature].categories]


def _root_rule(context: Context, step: AnyStep) -> str:
    return rules(context.data, step.round.tree, 0, context.shape.observed)[0]


def _evenly(cost: Floats) -> Ints:
    """Of very many cuts, an even sample, without the outliers that would squeeze the rest into a corner."""
    if len(cost) <= _MOST_POINTS:
        return np.arange(len(cost))
    return np.linspace(0.01 * len(cost), 0.95 * len(cost), 150).astype(np.intp)


def _scores(context: Context, step: AnyStep) -> Figure:
    search = next(context.run.grower.stages(step.goal, step.draws)).search
    assert search is not None
    features = list(search.candidates(1, _evenly))
    best = sorted(features, key=lambda found: (not found["best"].any(), found["score"].min()))[:_MOST_PANELS]
    score_name, plots = step.goal.criterion.score_name, []
    for found in sorted(best, key=lambda found: found["feature"][0]):
        feature, x, score = int(found["feature"][0]), found["threshold"], found["score"]
        names = _categories(context, feature)
        layers: list[Layer] = [Points(x, score, 0) if names else Line(x, score, 0, dotted=len(x) <= 40)]
        if found["best"].any():
            layers.append(Points(x[found["best"]], score[found["best"]], "chosen", "chosen"))
        plots.append(Plot("", _name(context, feature), score_name, layers, x_names=names))
    description = (
        f"The {score_name} of each candidate at the root. The lowest point is the split {_root_rule(context, step)}."
    )
    if len(features) > len(plots):
        description += f" These are the best {len(plots)} of {len(features)} features."
    if step.round.tree.candidate_count[0] > sum(len(found["score"]) for found in features):
        description += " Long runs of thresholds are sampled, and their extremes left out."
    return Figure("scores", "the candidates' scores", description, plots)


def tree_figure(context: Context, record: AdaRound | GbmRound) -> Figure:
    tree = record.tree

    def branch(node: int, depth: int) -> Branch:
        if tree.is_leaf[node]:
            return Branch(f"node {tree.number[node]}\n{leaf_text(context, record, node)}")
        text = f"node {tree.number[node]}\n{rules(context.data, tree, node, context.shape.observed)[0]}"
        if depth == _MOST_LEVELS:
            return Branch(f"node {tree.number[node]}\nsplit further")
        return Branch(text, [branch(tree.left[node] + side, depth + 1) for side in (0, 1)])

    leaves = int(tree.is_leaf.sum())
    description = f"A row goes left where the answer is yes, and ends in one of {leaves:,} leaves."
    return Figure("tree", "the tree", description if leaves > 1 else "The tree is a single leaf.", branch(0, 0))


def _sample(context: Context) -> tuple[RowSet, str]:
    rows = context.train.limited(_MOST_POINTS)
    return rows, f" Only {rows.picked} rows are drawn." if rows.picked else ""


def _by_class(context: Context, rows: RowSet, x: Floats, y: Floats, size: Floats) -> list[Layer]:
    return [
        Points(x[rows.y == code], y[rows.y == code], code, f"{context.target_name} = {name}", size[rows.y == code])
        for code, name in enumerate(context.class_names)
    ]


def _fanned(x: Floats, y: Floats) -> tuple[Floats, Floats]:
    """Points that share a spot, set in a small spiral that stays nearer that spot than any other."""
    _, spot, counts = np.unique([x, y], axis=1, return_inverse=True, return_counts=True)
    turn = np.tril(spot[:, None] == spot, -1).sum(axis=1)
    radius, angle = np.sqrt((turn + 1) / counts[spot]) * (counts[spot] > 1), 2.4 * turn
    reach = [min(0.25 * np.diff(np.unique(values), append=np.inf).min(), 0.2 * np.ptp(values)) for values in (x, y)]
    return x + reach[0] * radius * np.cos(angle), y + reach[1] * radius * np.sin(angle)


def _weighted_points(context: Context, step: AdaStep) -> Figure:
    (rows, sampled), tree = _sample(context), step.round.tree
    feature, features = int(tree.feature[0]), len(context.data.features)
    across, up = (0, 1) if features == 2 else (feature, (feature + 1) % features)
    x, y = _fanned(rows.x[across], rows.x[up] if features > 1 else rows.y * 1.0)
    weights = step.weights[rows.index]
    size = np.minimum(weights / max(weights.mean(), 1e-300) * (3 if len(x) <= 30 else 0.7), 40)
    missed = step.predictions[rows.index] != rows.y
    layers = [*_by_class(context, rows, x, y, size), Points(x[missed], y[missed], "missed", "missed", size[missed])]
    # A category's cut runs along both its sides.
    cuts = tree.threshold[0] + (np.array([-0.5, 0.5]) if tree.categorical[0] else np.zeros(1))
    layers += [
        Cut("x" if feature == across else "y", at, _root_rule(context, step) if at == cuts[0] else "") for at in cuts
    ]
    y_label, y_names = (
        (_name(context, up), _categories(context, up)) if features > 1 else (context.target_name, context.class_names)
    )
    plot = Plot("", _name(context, across), y_label, layers, _categories(context, across), y_names)
    description = (
        f"Each point's area is its weight in this round. The dashed line is the split {_root_rule(context, step)}."
    )
    return Figure(
        "points",
        "the weighted rows",
        description + " Ringed points are missed." + _FANNED * bool((x != rows.x[across]).any()) + sampled,
        [plot],
    )


def _edges(context: Context, rows: RowSet, feature: int, records: Sequence[Any]) -> Floats:
    """Where the model can change along a feature, with a margin at each end."""
    values = rows.x[feature]
    if categories := context.data.features[feature].categories:
        return np.arange(len(categories) + 1) - 0.5
    margin = 0.05 * (np.ptp(values) or max(abs(values[0]), 1))
    low, high = values.min() - margin, values.max() + margin
    cuts = np.concatenate([[], *(r.tree.threshold[(r.tree.feature == feature) & ~r.tree.is_leaf] for r in records)])
    edges = np.unique([low, high, *cuts[(cuts > low) & (cuts < high)]])
    return edges if len(edges) <= _MOST_EDGES else np.linspace(low, high, _MOST_EDGES)


def _middles(edges: Floats) -> Floats:
    return (edges[1:] + edges[:-1]) / 2


def _staircase(edges: Floats, heights: Floats, tone: int, label: str) -> Line:
    return Line(np.repeat(edges, 2)[1:-1], np.repeat(heights, 2), tone, label)


def model_figure(context: Context, step: AnyStep | None) -> Figure | None:
    """The ensemble after a round, or without one after the last: its fit over one feature, or its boundary over two."""
    run, (rows, sampled), features = context.run, _sample(context), len(context.data.features)
    through = step.round.number if step else None
    records = [record for record in run.kept if through is None or record.number <= through]
    if features == 2 and context.labels:
        across, up = (_edges(context, rows, feature, records) for feature in (0, 1))
        grid = np.array([axis.ravel() for axis in np.meshgrid(_middles(across), _middles(up))])
        regions = Regions(across, up, run.classify(run.score(grid, through)).reshape(len(up) - 1, -1))
        size = np.full(len(rows.index), 2 if len(rows.index) <= 30 else 0.5)
        x, y = _fanned(*rows.x)
        sampled += _FANNED * bool((x != rows.x[0]).any())
        layers = [regions, *_by_class(context, rows, x, y, size)]
        plot = Plot("", _name(context, 0), _name(context, 1), layers, _categories(context, 0), _categories(context, 1))
        description = (
            "Each region is shaded by the class that the ensemble predicts there; the points are the training rows."
        )
        return Figure("boundary", "the decision boundary", description + sampled, [plot])
    if features > 1 or len(context.labels) > 2:
        return None

    edges, x, names = _edges(context, rows, 0, records), rows.x[0], _categories(context, 0)
    grid, area = _middles(edges)[None], 1.5 if len(x) <= 30 else 0.5
    fit, y, y_label = run.score(grid, through), rows.y * 1.0, context.target_name
    if isinstance(run, AdaRun):
        y, y_label = 2 * y - 1, "score"
    elif context.labels:
        fit, y_label = run.probabilities(fit)[1], f"probability of {context.class_names[1]}"
    data = Points(x, y, "quiet", context.target_name + " as ±1" * isinstance(run, AdaRun), area)
    plots = [Plot("", _name(context, 0), y_label, [data, _staircase(edges, fit, 0, "ensemble")], names)]
    description = "The ensemble's prediction is drawn over the training rows."
    if isinstance(step, GbmStep):
        plots = [replace(plots[0], title="The ensemble's fit")]
        tree = _staircase(edges, step.round.values[step.round.tree.leaves(grid)], 1, "this tree")
        residuals = Points(x, step.goal.target[rows.index], "quiet", "residuals", area)
        plots.insert(
            0, Plot("This tree's fit to the residuals", _name(context, 0), "residual", [residuals, tree], names)
        )
        description = (
            "Left, the residuals and the tree that is fitted to them. Right, the ensemble once that tree is added."
        )
    return Figure("fit", "the fit", description + sampled, plots)


def weights_figure(rows: RowSet, history: Floats) -> Figure:
    """`history` is (rounds + 1, rows). Rows that are always missed together share a line."""
    lines: dict[bytes, list[int]] = {}
    for position, weights in enumerate(history.T):
        lines.setdefault(weights.astype(np.float32).tobytes(), []).append(position)
    ranked = sorted(lines.values(), key=lambda alike: -history[:, alike[0]].max())
    rounds, layers = np.arange(len(history)), []
    for alike in ranked[_MOST_LINES:60]:
        layers.append(Line(rounds, history[:, alike[0]], "quiet"))
    for tone, alike in enumerate(ranked[:_MOST_LINES]):
        numbers = rows.rows.numbers[rows.index[alike]].tolist()
        label = f"row{'s' * (len(alike) > 1)} {', '.join(map(str, numbers[:6]))}{', …' * (len(alike) > 6)}"
        layers.append(Line(rounds, history[:, alike[0]], tone, label, dotted=len(rounds) <= 20))
    heaviest = rows.rows.numbers[rows.index[ranked[0][0]]]
    description = f"The weights at the start and after each round. Row {heaviest} reaches the greatest of those drawn."
    return Figure("weights", "Each row's weight", description, [Plot("", "round", "weight", layers, whole_x=True)])


def curves_figure(context: Context) -> Figure:
    run, metric = context.run, main_metric(context.run)
    rounds, name = np.array(list(run.metrics_by_round)), METRIC_NAMES[metric]
    curves = {
        rows.name: np.array([own[f"{rows.name}_{metric}"] for own in run.metrics_by_round.values()])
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
    lowest, highest = (extreme(np.concatenate(list(curves.values()))) for extreme in (np.min, np.max))
    plot = Plot("", "round", name, layers, whole_x=True, log_y=bool(1e-9 * highest < lowest < highest / 30))
    return Figure("curves", f"The {name} by round", description, [plot])
