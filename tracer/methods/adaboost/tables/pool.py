"""A round whose learner is picked from a pool of given classifiers."""

from dataclasses import replace

import numpy as np

from tracer.data.dataset import Floats
from tracer.document.figures import Figure, Layer, Plot, Points, Stems
from tracer.document.model import Column
from tracer.lessons.figures.rows import MOST_POINTS, row_names
from tracer.lessons.figures.trees import figure_title
from tracer.lessons.row_set import training_rows
from tracer.lessons.rule_text import visible
from tracer.lessons.tables.candidates import CandidateMaker, CandidateTable
from tracer.lessons.tables.nodes import NodeWorking
from tracer.maths.expr import Expr, Pick, join, lift
from tracer.methods.adaboost.figures import RoundFigures
from tracer.methods.adaboost.tables.learner import AdaLearnerTables
from tracer.methods.adaboost.tables.round import AdaRoundTables


class _Classifiers(CandidateTable):
    title, noun = "The classifiers", "classifier"

    @property
    def introduction(self) -> str:
        return f"There are {self.count:,} classifiers to pick from, and each has already voted on every row."

    def _naming_columns(self) -> list[Column]:
        rule, threshold, cut = super()._naming_columns()
        names = [visible(feature.name) for feature in self._line_features]
        formulas = self._by_scan(lambda _, feature: lift(visible(feature.name)))
        return [
            replace(rule, heading="Classifier", values=names, formula=formulas),
            replace(threshold, working=True),
            cut,
        ]

    @property
    def winner_name(self) -> Expr:
        return Pick(self.own.rule.span(), self._cells.node.winner.at(1))


class PoolTables(AdaLearnerTables):
    def candidate_table(self, node: int, kind: CandidateMaker | None = _Classifiers) -> CandidateTable:
        return super().candidate_table(node, kind)

    def node_working(self) -> NodeWorking:
        return replace(
            super().node_working(),
            title="The classifier that is picked",
            sentence=join(self.name, " parts the rows by its own votes, which are used as they stand."),
            method=[self.error_equation],
        )


class PoolFigures(RoundFigures):
    """The rows have no place in a plane, so each stands beside the last, as high as its weight."""

    def _standing(self, topic: str, title: str, description: str, weights: Floats, rings: bool) -> Figure:
        assert self.worked is not None
        context, rows = self.cells.context, training_rows(self.cells.context).limited(MOST_POINTS)
        x, y, missed = np.arange(len(rows.index)), weights[rows.index], self.worked.predictions[rows.index] != rows.y
        layers: list[Layer] = [Stems(x, np.zeros(len(x)), y, "quiet")]
        for code, name in enumerate(context.class_names):
            layers.append(Points(x[rows.y == code], y[rows.y == code], code, f"{context.target_name} = {name}", 3.0))
        if rings:
            layers.append(Points(x[missed], y[missed], "missed", "missed", 3.0))
        plot = Plot("row", "weight", layers, x_names=row_names(rows))
        return Figure(topic, figure_title(self.cells, title), description, [plot])

    def before(self) -> Figure | None:
        return self.drawn and self._standing(
            "rows", "the weighted rows", "Each row's weight.", self.drawn.weights, False
        )

    def ringed(self) -> Figure | None:
        return self.mistakes()

    def mistakes(self) -> Figure | None:
        return self.drawn and self._standing(
            "points", "the rows missed", "Ringed rows are missed.", self.drawn.weights, True
        )

    def after(self) -> Figure | None:
        if not self.drawn or not self.drawn.round.kept:
            return None
        return self._standing("rows", "the new weights", "The ringed rows were missed.", self.drawn.normalized, True)


class PoolRoundTables(AdaRoundTables):
    learner_tables, figures = PoolTables, PoolFigures
