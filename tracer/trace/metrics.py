"""How well a model fits a set of rows. Row weights count in every metric."""

from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tracer.data.dataset import Floats, Ints

AUC_TOLERANCE = 1e-12  # scores this close rank as equal


def sigmoid(score: Floats) -> Floats:
    return 1 / (1 + np.exp(-np.maximum(score, -700)))  # type: ignore[no-any-return]


class Scorer:
    def __init__(self, y: NDArray[Any], weight: Floats | None) -> None:
        self.y, self._weight = y, weight

    def mean(self, values: Floats) -> float:
        return float(values.mean() if self._weight is None else (values * self._weight).sum() / self._weight.sum())

    def accuracy(self, predictions: Ints) -> float:
        right = predictions == self.y
        return np.count_nonzero(right) / len(right) if self._weight is None else self.mean(right)

    @cached_property
    def signs(self) -> Floats:
        return 2.0 * self.y - 1  # type: ignore[no-any-return]

    def log_loss(self, logits: Floats) -> float:
        """`logits` is the log-odds of two classes, or (classes, rows)."""
        if logits.ndim == 1:
            margin = self.signs * logits
            return self.mean(np.log1p(np.exp(-np.abs(margin))) - np.minimum(margin, 0))
        return self.mean(np.log(np.exp(logits).sum(axis=0)) - logits[self.y, np.arange(len(self.y))])

    @cached_property
    def _negatives_and_positives(self) -> tuple[Ints, Ints] | None:
        counted = np.ones(len(self.y), dtype=bool) if self._weight is None else self._weight > 0
        negatives, positives = (np.flatnonzero((self.y == label) & counted) for label in (0, 1))
        both = len(negatives) and len(positives) and len(negatives) + len(positives) == counted.sum()
        return (negatives, positives) if both else None

    def auc(self, score: Floats) -> dict[str, float]:
        """The chance that a positive row outscores a negative one. Empty unless the targets are just 0 and 1."""
        if self._negatives_and_positives is None:
            return {}
        negatives, positives = self._negatives_and_positives
        if self._weight is None:
            ranked, positive_scores = np.sort(score.take(negatives)), np.sort(score.take(positives))
        else:
            negatives = negatives[np.argsort(score[negatives])]
            ranked, positive_scores = score[negatives], score[positives]
        below = np.searchsorted(ranked, positive_scores - AUC_TOLERANCE, side="left")
        not_above = np.searchsorted(ranked, positive_scores + AUC_TOLERANCE, side="right")
        if self._weight is None:
            return {"auc": float((below + not_above).mean() / (2 * len(ranked)))}
        running = np.append(0, self._weight[negatives].cumsum())
        beaten = (running[below] + running[not_above]) / (2 * running[-1])
        return {"auc": float(np.average(beaten, weights=self._weight[positives]))}
