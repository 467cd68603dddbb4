"""The losses for classes. Of two, y is 0 or 1."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import ClassVar

import numpy as np

from tracer.data.dataset import Floats
from tracer.data.target import Task
from tracer.document.expr import HALF, Expr
from tracer.document.functions import ABS, EXP, LN
from tracer.methods.gradient.handles import START, UpdateColumns
from tracer.methods.gradient.leaf_cells import RowCells, StartCells, Term
from tracer.methods.gradient.losses.loss import NewtonLoss
from tracer.trace.metrics import ACCURACY, AUC, MeanLoss, Metric, ScoredCells, log_loss, two_class_log_loss
from tracer.trace.scores import probabilities, sigmoid


class _TwoClassLoss(NewtonLoss):
    prediction_name, prediction_symbol = "probability", "p"
    log_odds_per_score: ClassVar[int]

    @classmethod
    def task(cls) -> Task:
        return Task("two classes", f"--loss {cls.name}", "--loss squared")

    def link(self, prediction: Floats) -> Floats:
        return np.log(prediction / (1 - prediction)) / self.log_odds_per_score

    def inverse_link(self, F: Floats) -> Floats:
        return sigmoid(self.log_odds_per_score * F)

    def inverse_link_formula(self, F: Expr, scores: Sequence[Expr]) -> Expr:
        return 1 / (1 + EXP(-self.log_odds_formula(F)))

    @abstractmethod
    def log_odds_formula(self, F: Expr) -> Expr: ...

    def probabilities(self, F: Floats) -> Floats:
        return probabilities(self.log_odds_per_score * F)

    def start(self, y: Floats, weight: Floats | None) -> Floats:
        """The link of the positive share, found so that a very light class is not lost in 1 − p."""
        negative, positive = np.bincount(y.astype(np.intp), weight)
        return np.log([positive / negative]) / self.log_odds_per_score

    def start_terms(self, cells: StartCells) -> list[Term]:
        return [cells.share(1, START.share, "p", lambda y, weight: np.average(y, weights=weight))]

    def start_formulas(self, cells: StartCells) -> list[Expr]:
        return [self.link_formula(START.share)]

    @property
    def log_loss(self) -> Metric:
        def of_row(cells: ScoredCells) -> Expr:
            return two_class_log_loss(_sign(cells) * self.log_odds_formula(cells.row.score))

        return log_loss(self.log_odds_per_score, of_row)


def _sign(cells: ScoredCells) -> Expr:
    return 2 * UpdateColumns(cells.row.table).y01 - 1


class Log(_TwoClassLoss):
    """−y ln p − (1 − y) ln(1 − p), with F the log-odds."""

    name, log_odds_per_score = "log", 1
    start_text = "ln(p / (1 − p)), where p is the share of {positive}"
    inverse_link_text, residual_text, curvature_text = "1 / (1 + exp(−F))", "y − p", "p(1 − p)"
    leaf_text = "Σ r / Σ p(1 − p), a Newton step"

    def link_formula(self, prediction: Expr) -> Expr:
        return LN(prediction / (1 - prediction))

    def log_odds_formula(self, F: Expr) -> Expr:
        return F

    def curvature(self, y: Floats, F: Floats) -> Floats:
        p = sigmoid(F)
        return p * (1 - p)

    def curvature_formula(self, row: RowCells) -> Expr:
        return row.own.p * (1 - row.own.p)

    @property
    def main_metric(self) -> Metric:
        return self.log_loss

    @property
    def metrics(self) -> Sequence[Metric]:
        return self.log_loss, AUC, ACCURACY


class Exponential(_TwoClassLoss):
    """exp(−(2y − 1) · F), which AdaBoost minimizes (Friedman, Hastie and Tibshirani, 2000). F is half the log-odds."""

    name, log_odds_per_score = "exponential", 2
    start_text = "½ · ln(p / (1 − p)), where p is the share of {positive}"
    inverse_link_text, residual_text, curvature_text = "1 / (1 + exp(−2F))", "(2y − 1) · exp(−(2y − 1) · F)", "|r|"
    leaf_text = "Σ r / Σ |r|, a Newton step"

    def link_formula(self, prediction: Expr) -> Expr:
        return HALF * LN(prediction / (1 - prediction))

    def log_odds_formula(self, F: Expr) -> Expr:
        return 2 * F

    def residual(self, y: Floats, F: Floats) -> Floats:
        return (2 * y - 1) * self.curvature(y, F)

    def residual_formula(self, row: RowCells) -> Expr:
        return (2 * row.y - 1) * EXP(-(2 * row.y - 1) * row.F)

    def curvature(self, y: Floats, F: Floats) -> Floats:
        """It equals the loss itself."""
        return np.exp(-(2 * y - 1) * F)

    def curvature_formula(self, row: RowCells) -> Expr:
        return ABS(row.own.residual)

    def terms_before_residual(self, row: RowCells) -> list[Term]:
        return []  # the residual has no use for p

    @property
    def residual_method(self) -> str:
        return f"residual r = {self.residual_text}"

    @property
    def main_metric(self) -> Metric:
        heading = "exp(−(2y − 1) · F)"
        return MeanLoss(
            "exp_loss", "exponential loss", heading, self.curvature, lambda cells: EXP(-_sign(cells) * cells.row.score)
        )

    @property
    def metrics(self) -> Sequence[Metric]:
        return self.main_metric, self.log_loss, AUC, ACCURACY
