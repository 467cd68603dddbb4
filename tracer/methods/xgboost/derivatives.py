"""Each row's gradient g and hessian h, in numpy and as formulas. A row's weight multiplies both."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from tracer.data.dataset import Floats
from tracer.document.expr import Expr, Ref, lift
from tracer.document.functions import AT_LEAST
from tracer.methods.gradient.leaf_cells import RowCells
from tracer.methods.gradient.losses.loss import Loss

LEAST_HESSIAN = 1e-16  # as in the library, so that a cover is never 0


class _Hessian(NamedTuple):
    text: str
    of: Callable[[Any], Any]  # from the prediction, as an array or as a cell


# The library doubles the softmax's, in place of Friedman's (K − 1) / K.
_HESSIANS = {
    "squared": _Hessian("1", lambda _: 1),
    "log": _Hessian("p(1 − p)", lambda p: p * (1 - p)),
    "softmax": _Hessian("2p(1 − p)", lambda p: 2 * p * (1 - p)),
}


def derivatives(loss: Loss, y: Floats, F: Floats, weight: Floats | None) -> tuple[Floats, Floats]:
    prediction = loss.prediction(F)
    g, h = prediction - y, np.maximum(_HESSIANS[loss.name].of(prediction), np.full(F.shape, LEAST_HESSIAN))
    return (g, h) if weight is None else (weight * g, weight * h)


def derivative_formulas(loss: Loss, row: RowCells, weight: Ref | None) -> tuple[Expr, Expr]:
    prediction = row.own.p if loss.terms_before_residual(row) else row.F
    g, h = prediction - row.y, _HESSIANS[loss.name].of(prediction)
    h = AT_LEAST(h, LEAST_HESSIAN) if isinstance(h, Expr) else lift(h)
    return (g, h) if weight is None else (weight * g, weight * h)


def derivative_text(loss: Loss, weighted: bool) -> str:
    g, h = " − ".join(reversed(loss.residual_text.split(" − "))), _HESSIANS[loss.name].text
    return f"g = w · ({g}), h = w · {h}" if weighted else f"g = {g}, h = {h}"
