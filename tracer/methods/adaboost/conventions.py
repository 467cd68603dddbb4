"""The choices on which presentations of AdaBoost differ."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np

from tracer.data.dataset import Bools, Floats
from tracer.document.expr import HALF, Expr, when
from tracer.document.functions import EXP, LOG, SCALE
from tracer.methods.adaboost.book_criteria import CountedGini, ShareError
from tracer.trees.class_criteria import CRITERIA, ClassCriterion, OppositeError

LOG_BASES = {"e": math.e, "10": 10.0, "2": 2.0}
_LOGARITHMS = {"e": math.log, "10": math.log10, "2": math.log2}


@dataclass(frozen=True)
class Convention:
    name: str
    first_criterion: str
    later_criterion: str
    log_base: str = "e"
    thresholds: str = "midpoint"
    stump_votes: Literal["opposite", "share", "majority"] = "opposite"  # under the error criterion
    # SAMME (Zhu, Zou, Rosset and Hastie, 2009) as scikit-learn has it: no ½ in α, only the missed rows are raised,
    # probabilities use the vote divided by Σα, and a perfect learner weighs 1.
    samme: bool = False
    book_tables: bool = False  # the textbook's headings, its cut at the largest value and its leaf-share score
    remark: str = ""

    def criterion(self, round_number: int, classes: int, stump: bool, weighted: bool) -> ClassCriterion:
        name = self.first_criterion if round_number == 1 else self.later_criterion
        if stump and name == "error" and self.stump_votes != "majority":
            return OppositeError(2) if self.stump_votes == "opposite" else ShareError(2)
        if stump and name == "gini" and self.book_tables and round_number == 1 and not weighted:
            return CountedGini(2)
        return CRITERIA[name](classes)

    def alpha(self, error: float, classes: int, rate: float) -> float:
        log = _LOGARITHMS[self.log_base]
        return rate * (log((1 - error) / error) + log(classes - 1) if self.samme else 0.5 * log((1 - error) / error))

    def alpha_formula(self, error: Expr, classes: int, rate: Expr, base: Expr) -> Expr:
        log_odds = LOG((1 - error) / error, base)
        if not self.samme:
            return SCALE(rate, HALF * log_odds)
        return SCALE(rate, log_odds + LOG(classes - 1, base) if classes > 2 else log_odds)

    def perfect_alpha(self, earlier_alphas: float) -> float:
        """With no error the formula is infinite. A finite weight that outvotes the rest predicts the same."""
        return 1.0 if self.samme else 1.0 + earlier_alphas

    def update(self, weights: Floats, missed: Bools, alpha: float) -> Floats:
        if_right = 1.0 if self.samme else math.exp(-alpha)
        return weights * np.array([if_right, math.exp(alpha)]).take(missed.view(np.int8))  # type: ignore[no-any-return]

    def update_formula(self, weight: Expr, missed: Expr, alpha: Expr, signs: tuple[Expr, Expr] | None) -> Expr:
        """`signs` are ŷ and y as ±1, where the table shows them."""
        if self.samme:
            return when(missed, weight * EXP(alpha), weight)
        return weight * EXP(-alpha * signs[0] * signs[1] if signs else when(missed, alpha, -alpha))

    def sharpness(self, alpha_sum: float, classes: int) -> float:
        """Class probabilities are the softmax of this times each class's total vote."""
        return classes / ((classes - 1) ** 2 * alpha_sum) if self.samme and alpha_sum else 2.0

    def sharpness_formula(self, alpha_sum: Expr, classes: int) -> Expr | float:
        return classes / (classes - 1) ** 2 / alpha_sum if self.samme else 2.0


CONVENTIONS = {
    convention.name: convention
    for convention in (
        Convention("standard", "error", "error"),
        Convention(
            "textbook",
            "gini",
            "error",
            log_base="10",
            thresholds="observed",
            stump_votes="share",
            book_tables=True,
            remark="The book takes α with a base-10 logarithm; AdaBoost proper uses ln, which also changes the splits.",
        ),
        Convention("sklearn", "gini", "gini", stump_votes="majority", samme=True),
    )
}
