"""The similarity under max_delta_step, which caps every leaf's value. Only a fitted model has it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tracer.data.dataset import Floats
from tracer.lessons.handles import SETTINGS
from tracer.maths.expr import Expr
from tracer.maths.functions import ABS, CLIP, SHRINK
from tracer.methods.gradient.losses.loss import Constant
from tracer.methods.xgboost.similarity import PENALTY, Similarity, penalized

_CAP = SETTINGS["cap"].called("cap")


@dataclass(frozen=True, eq=False, kw_only=True)
class CappedSimilarity(Similarity):
    """A similarity is twice the fall in the penalized loss that a leaf's value brings. A capped value brings less."""

    cap: float
    omits_alpha: bool  # before release 3.4, XGBoost left α's penalty out of that loss

    remark = "A side's similarity is less if the cap would hold its value back"

    @property
    def constants(self) -> Sequence[Constant]:
        return [Constant(_CAP, "Cap on a leaf's value", self.cap, "The library's max_delta_step")]

    @property
    def bounding_channels(self) -> int:
        return 0

    def of(self, G: Floats, H: Floats, extra_lambda: float = 0.0) -> Floats:
        G, H = np.abs(self._shrunk(G)), H + (self.reg_lambda + extra_lambda)
        size = np.minimum(G / H, self.cap)  # of the leaf's value
        similarity: Floats = 2 * G * size - H * size**2
        return similarity + 2 * self.reg_alpha * size if self.omits_alpha else similarity

    def formula(self, G: Expr, H: Expr, extra_lambda: float = 0.0) -> Expr:
        shrunk, divisor = SHRINK(G, PENALTY.reg_alpha), penalized(H, extra_lambda)
        similarity = (shrunk**2 - SHRINK(shrunk, _CAP * divisor) ** 2) / divisor
        if self.omits_alpha and self.reg_alpha:
            return similarity + 2 * PENALTY.reg_alpha * ABS(self.leaf_formula(G, H, extra_lambda))
        return similarity

    def leaf_values(self, G: Floats, H: Floats, extra_lambda: Floats | float = 0.0) -> Floats:
        return np.clip(super().leaf_values(G, H, extra_lambda), -self.cap, self.cap)

    def leaf_formula(self, G: Expr, H: Expr, extra_lambda: float = 0.0) -> Expr:
        return CLIP(super().leaf_formula(G, H, extra_lambda), _CAP)
