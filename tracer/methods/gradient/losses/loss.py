"""The losses of gradient boosting (Friedman, 2001). F is the model's raw prediction, and a class y is 0 or 1."""

from abc import ABC, abstractmethod

import numpy as np

from tracer.data.dataset import Floats, Ints
from tracer.document.expr import HALF, Expr, guard
from tracer.document.functions import ABS, EXP, LN, SIGN
from tracer.trace.metrics import Scorer, sigmoid
from tracer.trace.scores import winners

HALF_SLACK = 1e-12  # a running weight this close to half the total is half


class Loss(ABC):
    name: str
    metric: str  # what early stopping and the best round go by
    start_name: str
    residual_text: str
    leaf_text: str
    curvature_text = ""
    probability_text = ""
    log_odds_per_score = 1
    classifies = False
    median_leaves = False
    largest_score = 1e120  # past this the next round's arithmetic would overflow

    @abstractmethod
    def best_constant(self, y: Floats, weight: Floats | None) -> float: ...

    def constant_formula(self, centre: Expr) -> Expr:
        """`centre` is the target's median under `median_leaves`, and otherwise its mean."""
        return centre

    @abstractmethod
    def residual(self, y: Floats, score: Floats, noise: float) -> Floats:
        """The negative gradient."""

    @abstractmethod
    def residual_formula(self, y: Expr, score: Expr, probability: Expr, noise: Expr) -> Expr: ...

    def curvature(self, y: Floats, score: Floats) -> Floats | None:
        """The second derivative, where a leaf takes a Newton step and it is not simply 1."""
        return None

    def curvature_formula(self, residual: Expr, probability: Expr) -> Expr | None:
        return None

    def metrics(self, scorer: Scorer, score: Floats) -> dict[str, float]:
        remainder = scorer.y - score
        return {"mse": scorer.mean(remainder**2), "mae": scorer.mean(np.abs(remainder))}


class Squared(Loss):
    name, metric, start_name = "squared", "mse", "mean"
    residual_text, leaf_text = "y − F", "the mean of its residuals"

    def best_constant(self, y: Floats, weight: Floats | None) -> float:
        return float(np.average(y, weights=weight))

    def residual(self, y: Floats, score: Floats, noise: float) -> Floats:
        return y - score

    def residual_formula(self, y: Expr, score: Expr, probability: Expr, noise: Expr) -> Expr:
        return y - score

    def metrics(self, scorer: Scorer, score: Floats) -> dict[str, float]:
        return super().metrics(scorer, score) | scorer.auc(score)


class Absolute(Loss):
    name, metric, start_name = "absolute", "mae", "median"
    residual_text, leaf_text = "sign(y − F)", "the median of its y − F"
    median_leaves = True

    def best_constant(self, y: Floats, weight: Floats | None) -> float:
        return float(medians(np.zeros(len(y), dtype=np.intp), y, weight, 1)[0])

    def residual(self, y: Floats, score: Floats, noise: float) -> Floats:
        # A row that is fitted exactly has sign 0, whichever way its rounding fell.
        return np.where(np.abs(y - score) > noise, np.sign(y - score), 0.0)

    def residual_formula(self, y: Expr, score: Expr, probability: Expr, noise: Expr) -> Expr:
        return guard(ABS(y - score) > noise, SIGN(y - score), 0)


class ClassLoss(Loss):
    classifies = True
    largest_score = 300.0

    def best_constant(self, y: Floats, weight: Floats | None) -> float:
        weights = np.bincount(y.astype(np.intp), weight)
        return float(np.log(weights[1] / weights[0])) / self.log_odds_per_score

    def constant_formula(self, centre: Expr) -> Expr:
        log_odds = LN(centre / (1 - centre))
        return log_odds if self.log_odds_per_score == 1 else HALF * log_odds

    def probability(self, score: Floats) -> Floats:
        return sigmoid(self.log_odds_per_score * score)

    def log_odds_formula(self, score: Expr) -> Expr:
        return score if self.log_odds_per_score == 1 else self.log_odds_per_score * score

    def probability_formula(self, score: Expr) -> Expr:
        return 1 / (1 + EXP(-self.log_odds_formula(score)))

    def metrics(self, scorer: Scorer, score: Floats) -> dict[str, float]:
        log_loss = scorer.log_loss(self.log_odds_per_score * score)
        return {"log_loss": log_loss, **scorer.auc(score), "accuracy": scorer.accuracy(winners(score))}


class Log(ClassLoss):
    name, metric, start_name = "log", "log_loss", "log-odds"
    residual_text, leaf_text, curvature_text = "y − p", "Σ r / Σ p(1 − p), a Newton step", "p(1 − p)"
    log_odds_per_score, probability_text = 1, "1 / (1 + exp(−F))"

    def residual(self, y: Floats, score: Floats, noise: float) -> Floats:
        return y - sigmoid(score)

    def residual_formula(self, y: Expr, score: Expr, probability: Expr, noise: Expr) -> Expr:
        return y - probability

    def curvature(self, y: Floats, score: Floats) -> Floats:
        probability = sigmoid(score)
        return probability * (1 - probability)

    def curvature_formula(self, residual: Expr, probability: Expr) -> Expr:
        return probability * (1 - probability)


class Exponential(ClassLoss):
    name, metric, start_name = "exponential", "exp_loss", "half log-odds"
    residual_text, leaf_text, curvature_text = "(2y − 1) · exp(−(2y − 1) · F)", "Σ r / Σ |r|, a Newton step", "|r|"
    log_odds_per_score, probability_text = 2, "1 / (1 + exp(−2F))"

    def residual(self, y: Floats, score: Floats, noise: float) -> Floats:
        return (2 * y - 1) * self.curvature(y, score)

    def residual_formula(self, y: Expr, score: Expr, probability: Expr, noise: Expr) -> Expr:
        return (2 * y - 1) * self.loss_formula(y, score)

    def curvature(self, y: Floats, score: Floats) -> Floats:
        return np.exp(-(2 * y - 1) * score)

    def curvature_formula(self, residual: Expr, probability: Expr) -> Expr:
        return ABS(residual)

    @staticmethod
    def loss_formula(y: Expr, score: Expr) -> Expr:
        return EXP(-(2 * y - 1) * score)

    def metrics(self, scorer: Scorer, score: Floats) -> dict[str, float]:
        return {"exp_loss": scorer.mean(self.curvature(scorer.y, score))} | super().metrics(scorer, score)


LOSSES = {loss.name: loss for loss in (Squared(), Absolute(), Log(), Exponential())}


def medians(group: Ints, values: Floats, weight: Floats | None, groups: int) -> Floats:
    """Each group's median, a weight counting as that many rows; an even count takes the mean of the middle two."""
    if weight is not None:
        group, values, weight = group[weight > 0], values[weight > 0], weight[weight > 0]
    order = np.lexsort((values, group))
    ranked, sizes = values[order], np.bincount(group, minlength=groups)
    present = np.flatnonzero(sizes)
    starts, sizes = (sizes.cumsum() - sizes)[present], sizes[present]
    lower, upper = starts + (sizes - 1) // 2, starts + sizes // 2
    if weight is not None:
        for index, (start, size) in enumerate(zip(starts, sizes, strict=True)):
            running = weight[order[start : start + size]].cumsum()
            lower[index] = start + np.searchsorted(running, running[-1] * (0.5 - HALF_SLACK), side="left")
            upper[index] = start + np.searchsorted(running, running[-1] * (0.5 + HALF_SLACK), side="right")
    found = np.zeros(groups)
    found[present] = (ranked[lower] + ranked[upper]) / 2
    return found
