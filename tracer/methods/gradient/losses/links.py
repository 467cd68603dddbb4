"""Losses whose score F is not the prediction itself, and the Newton step that most of them give a leaf."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import ClassVar

import numpy as np

from tracer.data.dataset import Floats
from tracer.maths.expr import Expr, Ref, guard, join
from tracer.methods.gradient.leaves import LeafCells, Leaves, RowCells, Term
from tracer.methods.gradient.losses.loss import Loss
from tracer.trace.metrics import PredictionColumns

LARGEST_EXPONENT = 300.0  # so that the square of its exp is still a number


class LinkedLoss(Loss):
    """A smooth loss, whose inverse link turns F into a probability or a mean count."""

    prediction_name: ClassVar[str]

    def prediction(self, F: Floats) -> Floats:
        return self.carry(self.inverse_link(F))

    def prediction_formula(self, F: Expr, scores: Sequence[Expr]) -> Expr:
        return self.carry.formula(self.inverse_link_formula(F, scores))

    def residual(self, y: Floats, F: Floats) -> Floats:
        """So it is for every likelihood under its canonical link."""
        return y - self.prediction(F)

    def residual_formula(self, row: RowCells) -> Expr:
        return row.y - self.predicted(row)

    def predicted(self, row: RowCells) -> Ref:
        return row.own.p.called(self.prediction_symbol)

    def own_steps(self, y: Floats, F: Floats) -> Floats:
        alone = Leaves(np.arange(F.size).reshape(F.shape), None, [F.size])
        return self.leaf_values(alone, y, F, self.residual(y, F)).reshape(F.shape)

    def terms_before_residual(self, row: RowCells) -> list[Term]:
        heading = join(f"{self.prediction_name.capitalize()} ", self.prediction_symbol)
        return [Term(self.predicted(row), heading, self.prediction_formula(row.F, row.scores), self.prediction)]

    def prediction_terms(self, own: PredictionColumns, scores: Sequence[Ref], names: Sequence[str]) -> list[Term]:
        name = self.prediction_name.capitalize()
        heading, formula = f"{name} of {names[1]}" if names else name, self.prediction_formula(own.score, scores)
        return [Term(own["prediction"].called(self.prediction_symbol), heading, formula, self.prediction)]

    def link_equations(self, row: RowCells) -> list[Expr]:
        return [term.equation for term in self.terms_before_residual(row)]

    def tidy_predictions(self, F: Floats) -> dict[str, Floats]:
        return {self.prediction_name.replace(" ", "_"): self.prediction(F)}


class NewtonLoss(LinkedLoss):
    """A leaf takes one Newton step: Σ r over the sum of the second derivatives.

    A leaf is saturated when that sum has all but vanished. As in scikit-learn, its value is then 0.
    """

    own_step = "a row's own Newton step"
    carried_text = "each probability, "
    exception_remark = "A saturated leaf, whose divisor has vanished, has the value 0"
    least_curvature: ClassVar[float] = 1e-100  # of a row, on average; it comes before exp(−LARGEST_EXPONENT)

    @abstractmethod
    def curvature(self, y: Floats, F: Floats) -> Floats:
        """The second derivative."""

    @abstractmethod
    def curvature_formula(self, row: RowCells) -> Expr: ...

    def derivatives(self, y: Floats, F: Floats) -> tuple[Floats, Floats]:
        return self.prediction(F) - y, self.curvature(y, F)

    def derivative_formulas(self, row: RowCells) -> tuple[Expr, Expr]:
        return self.predicted(row) - row.y, self.curvature_formula(row)

    def saturation_level(self, leaves: Leaves, F: Floats) -> Floats:
        """A leaf is saturated if its curvature is no more than this."""
        return self.least_curvature * leaves.mass

    def saturation_level_formula(self, leaf: LeafCells) -> Expr:
        return self.least_curvature * leaf.rows.mass

    def _is_saturated(self, leaves: Leaves, y: Floats, F: Floats) -> Floats:
        return 1.0 * (leaves.sum(self.curvature(y, F)) <= self.saturation_level(leaves, F))

    def leaf_values(self, leaves: Leaves, y: Floats, F: Floats, r: Floats) -> Floats:
        curvature = leaves.sum(self.curvature(y, F))
        can_step = curvature > self.saturation_level(leaves, F)
        return np.divide(leaves.sum(r), curvature, out=np.zeros_like(curvature), where=can_step)

    def leaf_formula(self, leaf: LeafCells) -> Expr:
        return guard(leaf.node.exception.ne(1), self.step_formula(leaf), 0)

    def step_formula(self, leaf: LeafCells) -> Expr:
        return leaf.residual_sum / self.curvature_sum(leaf)

    def curvature_sum(self, leaf: LeafCells) -> Ref:
        return leaf.rows.sum_in(leaf.node.curvature, self.curvature_formula(leaf.row))

    def terms_after_residual(self, row: RowCells) -> list[Term]:
        """A second derivative that the table already has gets no column of its own."""
        formula = self.curvature_formula(row)
        return [] if isinstance(formula, Ref) else [Term(row.own.curvature.called(formula), formula, formula)]

    def node_terms(self, leaf: LeafCells) -> list[Term]:
        formula = self.curvature_formula(leaf.row)
        column = formula if isinstance(formula, Ref) else leaf.row.own.curvature

        def sums(leaves: Leaves, y: Floats, F: Floats) -> Floats:
            return leaves.sum(self.curvature(y, F))

        return [Term(self.curvature_sum(leaf), join("Sum of ", formula), leaf.rows.sum(column.span()), sums)]

    def leaf_terms(self, leaf: LeafCells) -> list[Term]:
        formula = guard(leaf.node.curvature > self.saturation_level_formula(leaf), 0, 1)
        return [Term(leaf.node.exception, "Saturated", formula, values=self._is_saturated, working=True)]
