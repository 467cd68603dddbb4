"""A model's raw scores become classes and probabilities.

A score is (rows,), where above 0 means the second of two classes, or else (classes, rows).
"""

import numpy as np

from tracer.data.dataset import Floats, Ints

LEVEL = 1e-12  # scores this close are level, and the first class takes them


def sigmoid(score: Floats) -> Floats:
    return 1 / (1 + np.exp(-np.maximum(score, -700)))  # type: ignore[no-any-return]


def winners(score: Floats) -> Ints:
    if score.ndim == 1:
        return (score > LEVEL).astype(np.intp)
    return np.argmax(score >= score.max(axis=0) - LEVEL, axis=0)  # type: ignore[no-any-return]


def leads(y: Ints, score: Floats) -> Floats:
    """How far each row's own class is ahead of the best of the others."""
    if score.ndim == 1:
        return (2 * y - 1) * score
    is_own = y == np.arange(len(score))[:, None]
    return score.T[is_own.T] - np.where(is_own, -np.inf, score).max(axis=0)  # type: ignore[no-any-return]


def probabilities(logits: Floats) -> Floats:
    """(classes, rows)"""
    if logits.ndim == 1:
        return np.stack([sigmoid(-logits), sigmoid(logits)])
    odds = np.exp(logits - logits.max(axis=0))
    return odds / odds.sum(axis=0)  # type: ignore[no-any-return]
