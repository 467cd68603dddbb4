"""Each row's gradient g and hessian h, in numpy and as formulas. A row's weight multiplies both."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from tracer.data.dataset import Floats
from tracer.document.expr import Expr, Ref, lift
from tracer.document.functions import AT_LEAST
from tracer.methods.gradient.leaf_cells import RowCells
from tracer.methods.gradient.losses.loss import Loss

LEAST_HESSIAN = 1e-16  # as in the library, so that a cover is never 0


@dataclass(frozen=True)
class Derivatives:
    loss: Loss
    weight: Floats | None
    softmax_factor: float = 2.0  # the library doubles the softmax's hessian, in place of Friedman's (K − 1) / K

    @property
    def _factor(self) -> float:
        return self.softmax_factor if self.loss.name == "softmax" else 1

    def _hessian(self, p: Any) -> Any:
        """From the prediction, as an array or as a cell."""
        if self.loss.name == "squared":
            return 1
        return p * (1 - p) if self._factor == 1 else self._factor * p * (1 - p)

    def of(self, y: Floats, F: Floats) -> tuple[Floats, Floats]:
        prediction = self.loss.prediction(F)
        g, h = prediction - y, np.maximum(self._hessian(prediction), np.full(F.shape, LEAST_HESSIAN))
        return (g, h) if self.weight is None else (self.weight * g, self.weight * h)

    def formulas(self, row: RowCells, weight: Ref) -> tuple[Expr, Expr]:
        prediction = row.own.p if self.loss.terms_before_residual(row) else row.F
        g, h = prediction - row.y, self._hessian(prediction)
        h = AT_LEAST(h, LEAST_HESSIAN) if isinstance(h, Expr) else lift(h)
        return (g, h) if self.weight is None else (weight * g, weight * h)

    @property
    def text(self) -> str:
        factor = "" if self._factor == 1 else f"{self._factor:.4g}"
        g, h = ("F − y", "1") if self.loss.name == "squared" else ("p − y", f"{factor}p(1 − p)")
        return f"g = {g}, h = {h}" if self.weight is None else f"g = w · ({g}), h = w · {h}"
