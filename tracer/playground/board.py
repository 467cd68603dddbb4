"""The large picture, whose points a student can move, and the curves and the summary beside it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from tracer.api.resolve import Result
from tracer.data.dataset import Floats
from tracer.data.raw import clean_name
from tracer.document.figures import Cut, Figure, Layer, Line, Plot, Points, Regions
from tracer.lessons.context import Context
from tracer.lessons.figures.model import boundary_figure, curves_figure, first_plot
from tracer.lessons.figures.rows import Scatter, data_figure
from tracer.lessons.plan import Plan
from tracer.lessons.row_set import SET_NAMES
from tracer.lessons.rule_text import split_of
from tracer.maths import symbols as sym
from tracer.maths.numbers import precision_for
from tracer.maths.numerals import MINUS, Numerals
from tracer.playground.state import State

Ranges = Sequence[Sequence[float] | None]  # across and up
_STEPS_AN_AXIS = 40  # at least, that a dragged point can stop at


@dataclass(frozen=True, eq=False)
class Board:
    state: State
    result: Result
    round: int  # the model is drawn as it stands after this one
    held: Ranges = (None, None)  # so that the axes do not move under a point that is dragged

    is_dragged: bool = False

    @cached_property
    def context(self) -> Context:
        return self.result.lesson.context(Plan(()), figures=True)

    @cached_property
    def _scatter(self) -> Scatter | None:
        """None where the rows have too many features to stand in a plane."""
        context, features = self.context, self.context.data.features
        if features[0].is_votes or len(features) > (2 if context.labels else 1):
            return None
        if context.labels:
            return Scatter.of_classes(context, 0)
        return Scatter(context, 0, heights=context.data.train.y, label=context.target_name)

    @cached_property
    def figure(self) -> Figure | None:
        if self.round not in self.result.run.metrics_by_round:
            figure = data_figure(self.context)
        elif self._scatter and self.context.labels:
            figure = self._boundary(self._scatter)
        else:
            figure = self.result.lesson.fit_figure(self.context, self.round)
        if figure is None or self._scatter is None:
            return figure
        return replace(figure, content=[self._held_still(first_plot(figure, ""), self._scatter)])

    def _boundary(self, scatter: Scatter) -> Figure:
        """With this round's cuts, and the weights that it leaves, if the method has any."""
        run = self.result.run
        weights = next(run.row_chunks([self.round])).get("normalized_weight") if self.round else None
        figure = boundary_figure(self.context, self.round, replace(scatter, weights=weights))
        trees = [record.members[0].tree for record in run.accepted if record.number == self.round]
        plot = first_plot(figure, "")
        about = f" Dashed lines are this round's cuts{self._whose}." * bool(trees)
        about += " A point's area is its new weight." * (weights is not None)
        plot = replace(plot, layers=[*plot.layers, *(cut for tree in trees for cut in scatter.cuts(tree))])
        return replace(figure, content=[plot], description=figure.description + about)

    @property
    def _whose(self) -> str:
        """Where each class has its own tree, the first class's is shown."""
        return f" for {self.context.class_names[0]}" if len(self.result.run.tree_classes) > 1 else ""

    def _held_still(self, plot: Plot, scatter: Scatter) -> Plot:
        def kept(held: Sequence[float] | None, values: Floats, own: Any) -> Any:
            if not held or not own or not len(values):
                return own
            # Once a point is put down near an end, the axis grows, so that it can be dragged further.
            margin = 0 if self.is_dragged else 0.02 * (held[1] - held[0])
            return tuple(held) if held[0] + margin <= values.min() and values.max() <= held[1] - margin else own

        x_range, y_range = map(kept, self.held, scatter.spots, (plot.x_range, plot.y_range))
        layers = list(plot.layers)
        for place, layer in enumerate(layers):
            if isinstance(layer, Regions | Line):
                x = np.clip(layer.x, *x_range)
                x[[0, -1]] = x_range
                layers[place] = replace(
                    layer, x=x, y=np.clip(layer.y, *y_range) if isinstance(layer, Regions) and y_range else layer.y
                )
        return replace(plot, layers=layers, x_range=x_range, y_range=y_range)

    @property
    def handles(self) -> dict[str, Any] | None:
        """For the script: which cells of the table each point stands for."""
        scatter, context = self._scatter, self.context
        if scatter is None or self.figure is None:
            return None
        plot, data = first_plot(self.figure, ""), context.data
        across, up = data.features[0].name, data.target if scatter.up is None else data.features[1].name
        numbers = scatter.rows.rows.numbers[scatter.rows.index]
        lines = [line for line, row in enumerate(self.state.table.rows) if line and any(map(str.strip, row))]
        return {
            "axes": [self._axis(across, plot.x_names, plot.x_range), self._axis(up, plot.y_names, plot.y_range)],
            "points": [
                [lines[number - 1], x, y]
                for number, x, y in zip(numbers.tolist(), *(own.tolist() for own in scatter.spots), strict=True)
            ],
            "target": self._column(data.target),
            "classes": context.class_names,
            "name": self._column(data.name_column) if data.name_column else None,
        }

    def _column(self, name: str) -> int:
        return [clean_name(own) for own in self.state.table.rows[0]].index(name)

    def _axis(self, name: str, names: Sequence[str], span: tuple[float, float] | None) -> dict[str, Any]:
        column, table = self._column(name), self.state.table
        places = -np.floor(np.log10((span[1] - span[0]) / _STEPS_AN_AXIS)) if span else 0
        has_commas = table.semicolons and any("," in row[column] for row in table.rows[1:])
        return {
            "column": column,
            "names": names,
            "range": span,
            "places": int(np.clip(places, 0, 15)),
            "mark": "," if has_commas else ".",
        }

    @property
    def curves(self) -> Figure | None:
        figure = curves_figure(self.context)
        if figure is None or self.round not in self.result.run.metrics_by_round:
            return None
        plot = first_plot(figure, "")
        lines: list[Layer] = [own for own in plot.layers if isinstance(own, Line)]
        stars = [replace(own, label="best") for own in plot.layers if isinstance(own, Points) and own.tone == "chosen"]
        return replace(figure, content=[replace(plot, layers=[*lines, *stars, Cut("x", self.round, "")])])

    @property
    def summary(self) -> dict[str, list[str]]:
        """By heading, a text for each round."""
        run, context = self.result.run, self.context
        trees = {record.number: record.members[0].tree for record in run.accepted}
        splits = [split_of(run, trees[number], 0) if number in trees else "" for number in run.metrics_by_round]
        of_learners = run.summary_columns()
        numbers = {"Error": of_learners.get("error"), context.text(sym.alpha): of_learners.get("alpha")}
        for rows in run.data.row_sets:
            name = f"{SET_NAMES[rows]} {run.main_metric.name}"
            numbers[name] = np.array([own[f"{rows}_{run.main_metric.key}"] for own in run.metrics_by_round.values()])
        columns = {
            "Round": list(map(str, run.metrics_by_round)),
            ("Split" if context.shape.is_stump else "First split") + self._whose: splits,
        }
        for name, values in numbers.items():
            if values is not None:
                columns[name] = list(map(precision_for(values.tolist()).text, values.tolist()))
        numerals = Numerals(MINUS, names=[own for own in run.data.words if isinstance(own, str)])
        return {name: list(map(numerals.in_text, texts)) for name, texts in columns.items()}
