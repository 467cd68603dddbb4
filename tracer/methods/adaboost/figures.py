"""AdaBoost's own figures, which show the rows' weights."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import cast

import numpy as np

from tracer.data.dataset import Floats
from tracer.document.figures import Figure, Layer, Line, Plot, Points, Regions
from tracer.lessons.cells import TreeCells
from tracer.lessons.context import Context
from tracer.lessons.figures.model import FitScale, boundary_figure, first_plot, regions
from tracer.lessons.figures.rows import Scatter, row_names, with_margins
from tracer.lessons.figures.trees import figure_title, rule_at
from tracer.lessons.row_set import SET_NAMES, RowSet
from tracer.maths import symbols as sym
from tracer.methods.adaboost.loop import Voter, WorkedAdaRound
from tracer.methods.adaboost.run import AdaRun

_FEW_ROUNDS, _LEARNERS_DRAWN = 6, 3
_MOST_LINES_NAMED, _MOST_LINES, _MOST_ROWS_NAMED = 6, 60, 6


def vote_scale(context: Context) -> FitScale:
    votes = sum(abs(cast(Voter, record.members[0]).alpha) for record in context.run.accepted)
    reach = [-votes, votes] if len(context.run.accepted) <= _FEW_ROUNDS else []  # many rounds never all agree
    return FitScale("score", lambda score: score, lambda y: 2 * y - 1, 0, reach)


@dataclass(frozen=True, eq=False)
class RoundFigures:
    """The same rows in the same places through a round, so that only their sizes and marks change."""

    cells: TreeCells
    worked: WorkedAdaRound | None

    @property
    def drawn(self) -> WorkedAdaRound | None:
        return self.worked if self.cells.context.figures else None

    def scatter(self, feature: int | None = None) -> Scatter:
        assert self.worked is not None
        tree = self.worked.round.voter.tree
        across = max(int(tree.feature[0]), 0) if feature is None else feature
        return replace(Scatter.of_classes(self.cells.context, across, tree), weights=self.worked.weights)

    def _figure(self, topic: str, title: str, description: str, scatter: Scatter, more: Sequence[Layer]) -> Figure:
        shading = [layer for layer in more if isinstance(layer, Regions)]
        plot = scatter.plot([*shading, *scatter.by_class(), *(layer for layer in more if layer not in shading)])
        return Figure(topic, figure_title(self.cells, title), description + scatter.remark, [plot])

    def _rings(self, scatter: Scatter, worked: WorkedAdaRound) -> Layer:
        missed = (worked.predictions != scatter.rows.rows.y) & (worked.weights > 0)
        return scatter.points("missed", "missed", missed[scatter.rows.index])

    def before(self) -> Figure | None:
        if not self.drawn:
            return None
        return self._figure("rows", "the weighted rows", "Each point's area is its weight.", self.scatter(), [])

    def mistakes(self) -> Figure | None:
        if not self.drawn or len(tree := self.drawn.round.voter.tree) == 1:
            return None
        scatter = self.scatter()
        lines = (
            f"line is the split {rule_at(self.cells, tree, 0)}"
            if len(tree) == 3
            else "lines are the splits on these axes"
        )
        description = f"Each point's area is its weight in this round. The dashed {lines}. Ringed points are missed."
        marks = [self._rings(scatter, self.drawn), *scatter.cuts(tree)]
        if len(self.cells.context.data.features) <= 2:
            marks.append(regions(self.cells.context, self.drawn.round.number, self.drawn.round.voter.predict))
            description += " Each region is shaded by the class that the learner predicts there."
        return self._figure("points", "the rows missed", description, scatter, marks)

    def ringed(self) -> Figure | None:
        """The weights before they change."""
        if not self.drawn:
            return None
        scatter, description = self.scatter(), "Each point's area is its weight. The ringed points are missed."
        return self._figure("rows", "the weighted rows", description, scatter, [self._rings(scatter, self.drawn)])

    def after(self) -> Figure | None:
        if not self.drawn or not self.drawn.round.kept:
            return None
        scatter = replace(self.scatter(), weights=self.drawn.normalized)
        description = "Each point's area is its new weight. The ringed points were missed, and have grown."
        return self._figure("rows", "the new weights", description, scatter, [self._rings(scatter, self.drawn)])


def learners_figure(context: Context, run: AdaRun) -> Figure | None:
    """Each learner's own answer, and their vote. Only one feature or two can be drawn so."""
    features = context.data.features
    if not context.figures or len(features) > 2 or features[0].is_votes or len(run.ensemble) < 2:
        return None
    scatter, plots = Scatter.of_classes(context, 0), []
    for record in run.ensemble[:_LEARNERS_DRAWN]:
        plot = scatter.plot([regions(context, record.number, record.voter.predict), *scatter.by_class()])
        title = context.text(sym.alpha.at(record.number), f" = {context.number_text(record.voter.alpha)}")
        plots.append(replace(plot, title=title))
    signs = [*["+"] * (len(plots) - 1), "=" if len(plots) == len(run.ensemble) else "+ … ="]
    plots.append(first_plot(boundary_figure(context, None), "the vote"))
    description = "Each region is shaded by the class that a learner predicts there, and last by their weighted vote."
    return Figure("together", "The learners, and their vote", description, plots, signs=signs)


def errors_figure(context: Context, run: AdaRun) -> Figure | None:
    """The share of the rows that the vote misses after each round. Of two classes, the bound stands over it."""
    if not context.figures or not run.accepted:
        return None
    rounds = np.array(list(run.metrics_by_round))
    curves = {
        f"{SET_NAMES[rows].lower()} error": np.array(
            [1 - own[f"{rows}_accuracy"] for own in run.metrics_by_round.values()]
        )
        for rows in run.data.row_sets
    }
    description = "The share of the rows that the vote misses."
    if len(context.labels) == 2:
        curves["bound on the training error"] = run.normalizers.cumprod()
        description += " The bound is the product of the normalizers so far."
    layers: list[Layer] = [
        Line(rounds, curve, tone, label, len(rounds) <= 30) for tone, (label, curve) in enumerate(curves.items())
    ]
    if (best := run.best_round) is not None:
        is_best = rounds == best
        layers.append(Points(rounds[is_best], curves["held-out error"][is_best], "chosen", f"best: round {best}"))
    plot = Plot(
        "round", "share of rows", layers, whole_x=True, y_range=with_margins(np.concatenate([[0], *curves.values()]))
    )
    return Figure("bound", "The error by round", description, [plot])


def weights_figure(rows: RowSet, history: Floats) -> Figure:
    """`history` is (rounds + 1, rows). Rows that are always missed together share a line."""
    lines: dict[bytes, list[int]] = {}
    for position, weights in enumerate(history.T):
        lines.setdefault(weights.astype(np.float32).tobytes(), []).append(position)
    ranked = sorted(lines.values(), key=lambda alike: -history[:, alike[0]].max())
    rounds, names = np.arange(len(history)), row_names(rows)
    layers = [Line(rounds, history[:, alike[0]], "quiet") for alike in ranked[_MOST_LINES_NAMED:_MOST_LINES]]
    for tone, alike in enumerate(ranked[:_MOST_LINES_NAMED]):
        label = _rows_named([names[position] for position in alike])
        layers.append(Line(rounds, history[:, alike[0]], tone, label, dotted=len(rounds) <= 20))
    heaviest = names[ranked[0][0]]
    description = f"The weights at the start and after each round. Row {heaviest} reaches the greatest of those drawn."
    return Figure("weights", "Each row's weight", description, [Plot("round", "weight", layers, whole_x=True)])


def _rows_named(names: Sequence[str]) -> str:
    shown = [*names[:_MOST_ROWS_NAMED], "…"] if len(names) > _MOST_ROWS_NAMED else names
    return ("rows " if len(names) > 1 else "row ") + ", ".join(shown)
