"""AdaBoost's running vote. Of two classes it is Σ α·ŷ, one number a row; of more, one total a class and row."""

import numpy as np

from tracer.data.dataset import Floats, Ints
from tracer.trace.metrics import sigmoid

LEVEL = 1e-12  # votes this close are level, and the first class takes them


def no_votes(classes: int, rows: int) -> Floats:
    return np.zeros(rows if classes == 2 else (classes, rows))


def add_vote(score: Floats, alpha: float, predictions: Ints) -> Floats:
    if score.ndim == 1:
        return score + np.array([-alpha, alpha]).take(predictions)  # type: ignore[no-any-return]
    return score + alpha * (predictions == np.arange(len(score))[:, None])  # type: ignore[no-any-return]


def winners(score: Floats) -> Ints:
    if score.ndim == 1:
        return (score > LEVEL).astype(np.intp)
    return np.argmax(score >= score.max(axis=0) - LEVEL, axis=0)  # type: ignore[no-any-return]


def probabilities(logits: Floats) -> Floats:
    """(classes, rows)"""
    if logits.ndim == 1:
        return np.stack([sigmoid(-logits), sigmoid(logits)])
    odds = np.exp(logits - logits.max(axis=0))
    return odds / odds.sum(axis=0)  # type: ignore[no-any-return]
