"""The losses for a numeric target (Friedman, 2001, section 4)."""

from collections.abc import Sequence

import numpy as np

from tracer.data.dataset import Floats
from tracer.document.expr import Expr, guard, lift
from tracer.document.functions import ABS, SIGN
from tracer.methods.gradient.handles import LOSS_SETTINGS
from tracer.methods.gradient.leaf_cells import LeafCells, RowCells, StartCells, Term
from tracer.methods.gradient.leaves import Leaves
from tracer.methods.gradient.losses.loss import NOISE, Loss
from tracer.trace.metrics import AUC, Metric


class Squared(Loss):
    """(y − F)² / 2"""

    name = "squared"
    start_text, residual_text, leaf_text = "the mean of {target}", "y − F", "the mean of its residuals"

    def residual(self, y: Floats, F: Floats) -> Floats:
        return y - F

    def residual_formula(self, row: RowCells) -> Expr:
        return row.y - row.F

    def leaf_values(self, leaves: Leaves, y: Floats, F: Floats, r: Floats) -> Floats:
        return leaves.mean(r)

    def leaf_formula(self, leaf: LeafCells) -> Expr:
        return leaf.node.sum / leaf.rows.mass

    @property
    def main_metric(self) -> Metric:
        return self.mse

    @property
    def metrics(self) -> Sequence[Metric]:
        return self.mse, self.mae, AUC


class _RobustLoss(Loss):
    """Its residual hides how far off a row is, so a leaf's value comes from y − F itself."""

    columns_a_leaf = 1

    @property
    def for_initial_tree(self) -> Loss:
        return Squared(noise=self.noise)

    def terms_before_residual(self, row: RowCells) -> list[Term]:
        return [Term(row.own.remains, "y − F", row.y - row.F)]

    @property
    def main_metric(self) -> Metric:
        return self.mae


class _SidedLoss(_RobustLoss):
    """Its residual says only which side of F a row is on, and so carries none of the target's rounding."""

    @property
    def residual_noise(self) -> float:
        return NOISE

    @property
    def residual_noise_formula(self) -> Expr:
        return lift(NOISE)


class Absolute(_SidedLoss):
    """|y − F|"""

    name = "absolute"
    start_text, residual_text, leaf_text = "the median of {target}", "sign(y − F)", "the median of its y − F"

    def start(self, y: Floats, weight: Floats | None) -> Floats:
        return Leaves.whole(len(y), weight).median(y)

    def start_formulas(self, cells: StartCells) -> list[Expr]:
        return [cells.rows.median(cells.y)]

    def residual(self, y: Floats, F: Floats) -> Floats:
        # A row that is fitted exactly has sign 0, whichever way its rounding fell.
        return np.where(np.abs(y - F) > self.noise, np.sign(y - F), 0.0)

    def residual_formula(self, row: RowCells) -> Expr:
        return guard(ABS(row.y - row.F) > LOSS_SETTINGS.noise, SIGN(row.y - row.F), 0)

    def leaf_values(self, leaves: Leaves, y: Floats, F: Floats, r: Floats) -> Floats:
        return leaves.median(y - F)

    def leaf_formula(self, leaf: LeafCells) -> Expr:
        return leaf.rows.median(leaf.row.own.remains)
