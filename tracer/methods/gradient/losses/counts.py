"""The loss for a target that counts something."""

from collections.abc import Sequence

import numpy as np

from tracer.data.dataset import Floats
from tracer.document.expr import Expr, when
from tracer.document.functions import AT_LEAST, EXP, LN
from tracer.methods.gradient.leaf_cells import RowCells
from tracer.methods.gradient.losses.loss import NewtonLoss
from tracer.trace.metrics import MeanLoss, Metric, ScoredCells, mean_absolute_error


class Poisson(NewtonLoss):
    """μ − y ln μ, with F the logarithm of the mean count μ."""

    name, least_target = "poisson", 0
    prediction_name, prediction_symbol = "mean count", "μ"
    carried_text = "each mean count, "
    start_text, inverse_link_text = "ln(the mean of {target})", "exp(F)"
    residual_text, curvature_text, leaf_text = "y − μ", "μ", "Σ r / Σ μ, a Newton step"

    def link(self, prediction: Floats) -> Floats:
        return np.log(prediction)

    def link_formula(self, prediction: Expr) -> Expr:
        return LN(prediction)

    def inverse_link(self, F: Floats) -> Floats:
        return np.exp(F)

    def inverse_link_formula(self, F: Expr, scores: Sequence[Expr]) -> Expr:
        return EXP(F)

    def curvature(self, y: Floats, F: Floats) -> Floats:
        return self.prediction(F)

    def curvature_formula(self, row: RowCells) -> Expr:
        return row.own.p

    def _deviance(self, y: Floats, F: Floats) -> Floats:
        """2 · (y ln(y / μ) − (y − μ)), where 0 ln 0 is 0."""
        deviance = 2 * (y * (np.log(np.where(y > 0, y, 1)) - F) - (y - self.prediction(F)))
        return np.maximum(deviance, 0)  # an exact fit may round below 0

    @staticmethod
    def _deviance_formula(cells: ScoredCells) -> Expr:
        y, F = cells.row.y, cells.row.score
        return AT_LEAST(2 * (when(y > 0, y * (LN(y) - F), 0) - cells.row.remains), 0)

    @property
    def main_metric(self) -> Metric:
        return MeanLoss("deviance", "deviance", "the row's deviance", self._deviance, self._deviance_formula)

    @property
    def metrics(self) -> Sequence[Metric]:
        return self.mse, mean_absolute_error(self.prediction, "|y − μ|"), self.main_metric
