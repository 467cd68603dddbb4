"""The figures of an ensemble: its fit, its boundary and its curves."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from tracer.data.dataset import Floats, Ints
from tracer.document.figures import Branch, Figure, Layer, Line, Plot, Points, Regions
from tracer.lessons.context import Context
from tracer.lessons.figures.rows import MOST_POINTS, Scatter, extent, with_margins
from tracer.lessons.recorded import curves_to_draw, recorded_plot
from tracer.lessons.row_set import SET_NAMES
from tracer.trace.run import AnyRun
from tracer.trace.scores import leads

_MOST_EDGES = 200
_MOST_RINGED = 100  # among more rows, rings would hide the boundary


@dataclass(frozen=True, eq=False)
class FitScale:
    """The scale on which a method draws a single score beside the target."""

    label: str
    of_score: Callable[[Floats], Floats]

    of_target: Callable[[Floats], Floats] = lambda y: y
    tie: float = 0.5  # between two classes
    reach: Sequence[float] = ()  # heights that any round's figure may need, so that its axis holds still


def _edges(context: Context, feature: int, through: int | None) -> Floats:
    """Where the model can change along a feature, with a margin at each end."""

    if categories := context.data.features[feature].categories:
        return np.arange(len(categories) + 1) - 0.5
    low, high = extent(context, feature)
    cuts = {low, high}
    for record in context.run.rounds:
        for tree in (member.tree for member in record.members if through is None or record.number <= through):
            cuts.update(cut for cut in tree.threshold[(tree.feature == feature) & ~tree.is_leaf] if low < cut < high)
    return np.array(sorted(cuts)) if len(cuts) <= _MOST_EDGES else np.linspace(low, high, _MOST_EDGES)


def _middles(edges: Floats) -> Floats:
    return (edges[1:] + edges[:-1]) / 2


def staircase(context: Context, through: int | None, height: Callable[[Floats], Floats], tone: int, label: str) -> Line:
    """A function of the only feature that is level between the cuts of the trees so far."""
    edges = _edges(context, 0, through)
    return Line(np.repeat(edges, 2)[1:-1], np.repeat(height(_middles(edges)[None]), 2), tone, label)


def model_figure(context: Context, through: int | None, scale: FitScale) -> Figure | None:
    """The ensemble after a round, or after the last. A method has one scale for all of them."""
    run = context.run
    if not context.figures or not (run.metrics_by_round if through is None else through in run.metrics_by_round):
        return None
    if through not in context.model_figures:
        context.model_figures[through] = _model_figure(context, through, scale)
    return context.model_figures[through]


def _model_figure(context: Context, through: int | None, scale: FitScale) -> Figure:
    run, features = context.run, len(context.data.features)
    if context.data.train.base_margin is not None:  # then no curve over the features gives the rows' scores
        figure = _outcomes(context, through, scale)
    elif features == 1 and run.start.ndim == 1:
        figure = _fit(context, through, scale)
    elif features <= 2 and context.labels:
        figure = boundary_figure(context, through)
    else:
        figure = _outcomes(context, through, scale)
    opening = "The final ensemble" if through is None else f"Round {through}"
    return replace(figure, title=f"{opening}: {figure.title}")


def _fit(context: Context, through: int | None, scale: FitScale) -> Figure:
    def predicted(x: Floats) -> Floats:
        return scale.of_score(context.run.score(x, through))

    targets = scale.of_target(context.data.train.y * 1.0)
    y_range = with_margins(np.append(targets[:MOST_POINTS], scale.reach))
    scatter = Scatter(context, 0, heights=targets, label=scale.label, y_range=y_range)
    ensemble, description = (
        staircase(context, through, predicted, 2 if context.labels else 0, "ensemble"),
        "The ensemble's prediction is drawn over the training rows.",
    )
    layers: list[Layer]
    if context.labels:
        tie = Line(np.array(extent(context, 0)), np.full(2, scale.tie), "ink")
        layers = [tie, ensemble, *scatter.by_class(), *_rings(scatter, through)]
    else:
        layers = [scatter.stems(scale.of_score(scatter.rows.score(through))), scatter.points("quiet", "rows"), ensemble]
        description += " The upright lines are what remains."
    return Figure("fit", "the fit", description + scatter.remark, [scatter.plot(layers)])


def _rings(scatter: Scatter, through: int | None) -> list[Layer]:
    missed = scatter.rows.missed(through)
    return [scatter.points("missed", "missed", missed)] if missed.any() and len(missed) <= _MOST_RINGED else []


def regions(context: Context, through: int | None, predict: Callable[[Floats], Ints]) -> Regions:
    """Of one feature or two. `predict` may change only at the cuts of the trees so far."""
    across = _edges(context, 0, through)
    if len(context.data.features) == 1:
        up, grid = np.array([-0.5, len(context.labels) - 0.5]), _middles(across)[None]
    else:
        up = _edges(context, 1, through)
        grid = np.array([axis.ravel() for axis in np.meshgrid(_middles(across), _middles(up))])
    return Regions(across, up, predict(grid).reshape(len(up) - 1, -1))


def boundary_figure(context: Context, through: int | None, scatter: Scatter | None = None) -> Figure:
    run, scatter = context.run, scatter or Scatter.of_classes(context, 0)
    shading = regions(context, through, lambda x: run.predictions(run.score(x, through)))
    description = "Each region is shaded by the class that the ensemble  predicts there."
    plot = scatter.plot([shading, *scatter.by_class(), *_rings(scatter, through)])
    return Figure("boundary", "the decision boundary", description + scatter.remark, [plot])


def some_rounds(run: AnyRun, most: int) -> list[int]:
    """Of the final model: the first few, and the last."""
    numbers = [record.number for record in run.ensemble]
    return numbers if len(numbers) <= most else [*numbers[: most - 1], numbers[-1]]


def first_plot(figure: Figure | None, title: str) -> Plot:
    assert figure is not None
    assert not isinstance(figure.content, Branch)
    return replace(figure.content[0], title=title)


def stages_figure(context: Context, scale: FitScale) -> Figure | None:
    """The ensemble as it grows."""
    numbers = [record.number for record in context.run.ensemble]
    if not context.figures or len(numbers) < 2:
        return None
    picked = dict.fromkeys([numbers[0], numbers[max(1, len(numbers) // 4)], numbers[-1]])
    figures = {number: model_figure(context, number, scale) for number in picked}
    plots = [first_plot(figure, f"after round {number}") for number, figure in figures.items()]
    last = figures[numbers[-1]]
    return Figure("together", "The ensemble as it grows", last.description if last else "", plots)


def _outcomes(context: Context, through: int | None, scale: FitScale) -> Figure:
    """With many features there is no curve to draw, so each row is set beside what the ensemble says of it."""
    scatter = Scatter(context, 0, heights=context.data.train.y * 1.0, is_placed=False)
    rows, score = scatter.rows, scatter.rows.score(through)
    if not context.labels:
        ends, y = np.array([rows.y.min(), rows.y.max()]), rows.y
        layers: list[Layer] = [
            Line(ends, ends, "quiet", "exact"),
            replace(scatter.points(0), x=y, y=scale.of_score(score)),
        ]
        plot, description = (
            Plot(context.target_name, "prediction", layers),
            "The nearer the line, the better a row is fitted.",
        )
        return Figure("outcomes", "each row's prediction", description + scatter.remark, [plot])
    if score.ndim == 1:
        label, heights, tie = scale.label, scale.of_score(score), scale.tie
    else:
        label, heights, tie = "lead of its own class", leads(rows.y, score), 0
    x, missed = rows.rows.numbers[rows.index], rows.missed(through)
    layers = [
        replace(points, x=x[rows.y == code], y=heights[rows.y == code], names=())
        for code, points in enumerate(scatter.by_class())
        if isinstance(points, Points)
    ]
    layers.insert(0, Line(np.array(with_margins(x * 1.0, 0.04)), np.full(2, tie), "ink"))
    layers.append(Points(x[missed], heights[missed], "missed", "missed", scatter.sizes[missed]))
    description = f"Each row's {label}. Ringed rows are missed.{scatter.remark}"
    return Figure("outcomes", "each row's prediction", description, [Plot("row", label, layers, whole_x=True)])


def curves_figure(context: Context, through: int | None = None) -> Figure | None:
    """Of the whole run, or up to a round."""
    run, metric = context.run, context.run.main_metric
    by_round = {number: own for number, own in run.metrics_by_round.items() if through is None or number <= through}
    if not context.figures or not by_round:
        return None
    rounds, name = np.array(list(by_round)), metric.name
    curves = {rows: np.array([own[f"{rows}_{metric.key}"] for own in by_round.values()]) for rows in run.data.row_sets}
    layers: list[Layer] = [
        Line(rounds, curve, tone, SET_NAMES[rows].lower(), dotted=len(rounds) <= 30)
        for tone, (rows, curve) in enumerate(curves.items())
    ]
    description = f"The {' and '.join(SET_NAMES[rows].lower() for rows in curves)} {name} after each round."
    if through is None and (best := run.best_round) is not None:
        is_best = rounds == best
        layers.append(Points(rounds[is_best], curves["holdout"][is_best], "chosen", f"best: round {best}"))
        description += f" The held-out {name} is best at round {best}."
    if through is None and (later := rounds > run.final_round).any():
        tried = np.concatenate([curve[later] for curve in curves.values()])
        layers.append(Points(np.tile(rounds[later], len(curves)), tried, "quiet", "tried, not kept"))
        description += f" The rounds after round {run.final_round} were tried, and are not kept."
    values = np.concatenate(list(curves.values()))
    falls_far = bool(1e-9 * values.max() < values.min() < values.max() / 30)
    plot = Plot("round", name, layers, whole_x=True, log_y=falls_far)
    if through is not None:
        return Figure("progress", f"Round {through}: the {name} so far", description, [plot])
    if recorded := curves_to_draw(run.settings.record):
        theirs = recorded_plot(run.settings.record, recorded)
        plots = [replace(plot, title="on the rows given"), replace(theirs, title="as the library recorded it")]
        description += f" Beside it is the {theirs.y_label} that the library recorded while it fitted the model."
        return Figure("curves", "The fit by round", description, plots)
    return Figure("curves", f"The {name} by round", description, [plot])
