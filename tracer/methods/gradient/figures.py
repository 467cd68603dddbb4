"""Gradient boosting's own figures: the residuals, a tree's fit to them, and what is left of them."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import cast

import numpy as np

from tracer.data.dataset import Floats
from tracer.document.figures import Figure, Layer, Line
from tracer.lessons.cells import RoundCells, TreeCells
from tracer.lessons.context import Context
from tracer.lessons.figures.model import FitScale, first_plot, model_figure, some_rounds, staircase
from tracer.lessons.figures.rows import MOST_POINTS, Scatter, extent, with_margins
from tracer.lessons.figures.trees import figure_title
from tracer.lessons.row_set import training_rows
from tracer.maths import symbols as sym
from tracer.maths.expr import Operand, listed
from tracer.maths.symbols import Symbol
from tracer.methods.gradient.loop import WorkedGradientRound, of_class
from tracer.methods.gradient.losses.loss import Loss
from tracer.methods.gradient.run import GradientRun

_TREES_DRAWN, _MOST_STEMS = 3, 150


def prediction_scale(context: Context, loss: Loss) -> FitScale:
    label = f"probability of {context.class_names[1]}" if context.labels else context.target_name
    return FitScale(label, loss.prediction)


@dataclass(frozen=True, eq=False)
class TreeFigures:
    cells: TreeCells
    worked: WorkedGradientRound | None
    target: tuple[str, Symbol] = ("residual", sym.residual)  # what the tree is fitted to, and its symbol

    def scatter(self, feature: int | None = None) -> Scatter:
        """The residuals, by default against the root's feature."""
        fit = self.cells.fit
        assert fit is not None
        across = max(int(fit.tree.feature[0]), 0) if feature is None else feature
        label = self.cells.context.text(listed(self.target, " "))
        return Scatter(
            self.cells.context,
            across,
            heights=fit.goal.target,
            label=label,
            y_range=self._range(self._first.fits[self.cells.for_class or 0].goal.target),
        )

    @property
    def _first(self) -> WorkedGradientRound:
        return cast(WorkedGradientRound, self.cells.context.first_round)

    def _range(self, at_first: Floats) -> tuple[float, float]:
        """That of the first round, so that the later ones are seen to shrink."""
        return with_margins(np.append(at_first[:MOST_POINTS], 0))

    @property
    def _drawn(self) -> WorkedGradientRound | None:
        return self.worked if self.cells.context.figures else None

    def residuals(self, feature: int | None = None) -> Figure | None:
        if not self._drawn:
            return None
        scatter = self.scatter(feature)
        stems = [scatter.stems(0.0)] if len(scatter.rows.index) <= _MOST_STEMS else []
        plot = scatter.plot([_zero(scatter), *stems, *scatter.layers()])
        description = f"Each row's {self.target[0]}, which the next tree is fitted to.{scatter.remark}"
        return Figure("residuals", figure_title(self.cells, f"the {self.target[0]}s"), description, [plot])

    def leaf_values(self, own_steps_of: Callable[[WorkedGradientRound], Floats], label: Operand) -> Figure | None:
        """The rows are drawn by their own steps, on the scale of F, which a sign or a gradient is not on."""
        if not (worked := self._drawn) or not worked.round.kept:
            return None
        context, code = self.cells.context, self.cells.for_class
        member, scatter = (
            worked.round.members[code or 0],
            replace(
                self.scatter(),
                heights=own_steps_of(worked),
                label=context.text(label),
                y_range=self._range(own_steps_of(self._first)),
            ),
        )

        def values(x: Floats) -> Floats:
            return member.values[member.tree.leaves(x)]

        tree: Layer = replace(scatter.points(1, "its leaf's value"), y=values(scatter.rows.x), names=(), rows=())
        if len(context.data.features) == 1:
            tree = staircase(context, worked.round.number, values, 1, "leaf values")
        plot = scatter.plot([_zero(scatter), scatter.points("quiet", "rows"), tree])
        description = f"The step that each row would take alone, and the value that its leaf gives it.{scatter.remark}"
        return Figure("fit", figure_title(self.cells, "this tree's fit"), description, [plot])

    def shrinking(self) -> Figure | None:
        if not (worked := self._drawn) or not worked.round.kept:
            return None
        loss, code = worked.loss, self.cells.for_class
        before, after = (of_class(worked.y - loss.prediction(F), code) for F in (worked.before, worked.score))
        was = replace(self.scatter(), heights=before, label="target − prediction", y_range=None)
        now = replace(was, heights=after)
        layers: list[Layer] = [
            now.stems(was.spots[1]),
            replace(was.points("quiet", "before"), names=()),
            now.points(0, "after"),
        ]
        description = f"What is left to explain, before and after this round.{now.remark}"
        return Figure("residuals", figure_title(self.cells, "what remains"), description, [now.plot(layers)])


def _zero(scatter: Scatter) -> Line:
    return Line(np.array(extent(scatter.context, scatter.across)), np.zeros(2), "ink")


def trees_figure(context: Context, run: GradientRun, scale: FitScale) -> Figure | None:
    """Some rounds' trees, each above the fit that it leaves. Only one feature and one score can be drawn so."""
    numbers = some_rounds(run, _TREES_DRAWN)
    is_one_curve = len(context.data.features) == 1 and run.start.ndim == 1 and run.data.train.base_margin is None
    if not context.figures or not is_one_curve or len(numbers) < 2:
        return None
    trees = []
    for worked in (worked for worked in run.replay() if worked.round.number in numbers):
        cells = TreeCells(
            RoundCells(context, worked.round.number, training_rows(context)),
            worked.fits[0].goal.criterion,
            worked.fits[0],
        )
        figure = TreeFigures(cells, worked).leaf_values(
            lambda own: own.loss.own_steps(own.y, own.before), "left to explain"
        )
        trees.append(first_plot(figure, f"tree {worked.round.number}"))
    fits = [first_plot(model_figure(context, number, scale), f"after round {number}") for number in numbers]
    description = "Each tree's leaf values are drawn over what was left to explain, and the ensemble over the rows."
    return Figure("together", "The trees, and the fit that each leaves", description, [*trees, *fits], rows=2)
