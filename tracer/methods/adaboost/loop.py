"""AdaBoost (Freund and Schapire, 1997)."""

from collections.abc import Iterator

import numpy as np

from tracer.data.dataset import Bools, Dataset, Floats
from tracer.methods.adaboost.rounds import AdaRound, AdaSettings, Voter, WorkedAdaRound, no_votes
from tracer.trace.rounds import StopReason
from tracer.trees.class_criteria import TOLERANCE, leaf_votes
from tracer.trees.learner import Learner
from tracer.trees.search import Goal
from tracer.trees.tree import Tree

# Below this error the tie tolerance could no longer rank the candidates; below this weight floats run out.
LEAST_ERROR = 100 * TOLERANCE
LEAST_WEIGHT = 1e-300


def adaboost(data: Dataset, settings: AdaSettings, learner: Learner) -> Iterator[WorkedAdaRound]:
    """y, w, missed and the like have one entry a row. The caller stops at the first round that gives a reason to."""
    convention, classes, y = settings.convention, len(data.classes), data.train.y
    w = starting_weights(data)
    score, alpha_sum = no_votes(classes, len(y)), 0.0

    for number in settings.numbers:
        # Fit a learner to the weighted rows, and weigh its mistakes.
        criterion = settings.criterion(data, number)
        fit = learner.fit(Goal(criterion, y, w))
        votes = leaf_votes(criterion, fit.tree, fit.leaves, y, w)
        predictions = votes[fit.leaves]
        missed = predictions != y
        error = float((w * missed).sum())

        # Give it a say in the vote, and give more weight to the rows that it missed.
        rejection = _reason_to_reject(fit.tree, error, classes)
        if rejection or error == 0:
            alpha = 0.0 if rejection else convention.perfect_alpha(alpha_sum)
            updated = normalized = w
        else:
            alpha = convention.alpha(error, classes, settings.learning_rate)
            updated = convention.update(w, missed, alpha)
            normalized = updated / updated.sum()

        voter = Voter(tree=fit.tree, votes=votes, alpha=alpha, classes=classes)
        score = score + voter.steps[..., fit.leaves]
        alpha_sum += alpha

        yield WorkedAdaRound(
            round=AdaRound(number=number, members=[voter], error=error, alpha_sum=alpha_sum, kept=not rejection),
            fits=[fit],
            weights=w,
            predictions=predictions,
            updated=updated,
            normalized=normalized,
            score=score,
            stop=rejection or _reason_to_stop(error, normalized, data.train.counted),
        )
        w = normalized


def starting_weights(data: Dataset) -> Floats:
    weight = data.train.weight
    return np.full(len(data.train), 1 / len(data.train)) if weight is None else weight / weight.sum()


def _reason_to_reject(tree: Tree, error: float, classes: int) -> StopReason | None:
    if len(tree) == 1:
        return "no_split"
    if error >= 1 - 1 / classes - TOLERANCE:
        return "chance"
    return "underflow" if 0 < error < LEAST_ERROR else None


def _reason_to_stop(error: float, w: Floats, counted: Bools | None) -> StopReason | None:
    if error == 0:
        return "perfect"
    lightest = (w if counted is None else w[counted]).min()
    return "underflow" if lightest < LEAST_WEIGHT else None
