"""AdaBoost (Freund and Schapire, 1997)."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import final

import numpy as np

from tracer.data.dataset import Bools, Dataset, Floats, Ints
from tracer.methods.adaboost.conventions import Convention
from tracer.trace.cohorts import Cohorts
from tracer.trace.run import (
    Metrics,
    Progress,
    Round,
    Run,
    Settings,
    Step,
    StopReason,
    best_round,
    prefixed,
    row_sets,
)
from tracer.trace.scores import add_vote, no_votes, probabilities, winners
from tracer.trees.class_criteria import TOLERANCE, ClassCriterion, majority
from tracer.trees.criterion import Sums
from tracer.trees.grow import Grower
from tracer.trees.level import Level, sums_by
from tracer.trees.search import Goal
from tracer.trees.tree import Tree

# Below this error the tie tolerance could no longer rank the candidates; below this weight floats run out.
LEAST_ERROR = 100 * TOLERANCE
LEAST_WEIGHT = 1e-300


@dataclass(frozen=True, kw_only=True)
class AdaSettings(Settings):
    convention: Convention

    def criterion(self, data: Dataset, round_number: int) -> ClassCriterion:
        weighted = data.train.weight is not None
        return self.convention.criterion(round_number, len(data.classes), self.shape.is_stump, weighted)


@final
@dataclass(frozen=True, kw_only=True)
class AdaRound(Round):
    votes: Ints  # by node
    error: float
    alpha: float

    @property
    def steps(self) -> Floats:
        """By node, what it adds to the score of two classes."""
        return self.alpha * (2.0 * self.votes - 1)


def adaboost(data: Dataset, settings: AdaSettings, progress: Progress) -> "AdaRun":
    convention, classes, y = settings.convention, len(data.classes), data.train.y
    grower, ensemble = Grower(data, settings.shape), _Ensemble(data, convention)
    rounds: list[AdaRound] = []
    stop: StopReason | None = None

    weights = starting_weights(data)
    for number in range(1, settings.rounds + 1):
        criterion = settings.criterion(data, number)
        tree, leaves = grower.grow(Goal(criterion, y, weights))
        votes = _leaf_votes(criterion, tree, leaves, y, weights)
        missed = votes.take(leaves) != y
        error = float((weights * missed).sum())  # several times quicker than picking the rows out

        if stop := _reason_to_reject(tree, error, classes):
            rounds.append(AdaRound(number=number, tree=tree, votes=votes, error=error, alpha=0, metrics={}, kept=False))
            break

        if error == 0:
            alpha = convention.perfect_alpha(ensemble.alpha_sum)
        else:
            alpha = convention.alpha(error, classes, settings.learning_rate)
            weights = convention.update(weights, missed, alpha)
            weights /= weights.sum()

        metrics = ensemble.add(tree, votes, alpha, leaves)
        rounds.append(AdaRound(number=number, tree=tree, votes=votes, error=error, alpha=alpha, metrics=metrics))
        progress(number)
        if stop := _reason_to_stop(error, weights, grower.counted, settings.out_of_patience(ensemble.losses)):
            break

    return AdaRun(data=data, grower=grower, rounds=rounds, stop_reason=stop or "rounds", settings=settings)


def starting_weights(data: Dataset) -> Floats:
    weight = data.train.weight
    return np.full(len(data.train), 1 / len(data.train)) if weight is None else weight / weight.sum()


def _reason_to_reject(tree: Tree, error: float, classes: int) -> StopReason | None:
    if len(tree) == 1:
        return "no_split"
    if error >= 1 - 1 / classes - TOLERANCE:
        return "chance"
    return "underflow" if 0 < error < LEAST_ERROR else None


def _reason_to_stop(error: float, weights: Floats, counted: Bools | None, impatient: bool) -> StopReason | None:
    if error == 0:
        return "perfect"
    if (weights if counted is None else weights[counted]).min() < LEAST_WEIGHT:
        return "underflow"
    return "early_stopping" if impatient else None


def class_weights(tree: Tree, leaves: Ints, y: Ints, weights: Floats, classes: int) -> Floats:
    """(classes, nodes), filled in at the leaves."""
    cells = sums_by(y * len(tree) + leaves, weights, classes * len(tree))
    return cells.reshape(classes, len(tree))


def _leaf_votes(criterion: ClassCriterion, tree: Tree, leaves: Ints, y: Ints, weights: Floats) -> Ints:
    if not criterion.votes_in_pairs or len(tree) == 1:
        return majority(class_weights(tree, leaves, y, weights, criterion.classes))
    stump = Level(np.where(weights > 0, leaves - 1, 2), 2)
    channels = criterion.totals(y, weights, Level(np.zeros_like(leaves), 1)).channels
    sums = Sums(stump.sizes.astype(float), [stump.sums(channel) for channel in channels])
    return np.concatenate([[0], *criterion.votes(sums.take(np.array([0])), sums.take(np.array([1])))])


class _Ensemble:
    """The running vote on the training and held-out rows, and its metrics."""

    def __init__(self, data: Dataset, convention: Convention) -> None:
        self._data, self._convention = data, convention
        self._cohorts = {name: Cohorts(rows, no_votes(len(data.classes), 1)) for name, rows in row_sets(data).items()}
        self.alpha_sum = 0.0
        self.losses: list[float] = []

    def add(self, tree: Tree, votes: Ints, alpha: float, training_leaves: Ints) -> Metrics:
        self.alpha_sum += alpha
        sharpness = self._convention.sharpness(self.alpha_sum, len(self._data.classes))
        metrics: dict[str, float] = {}
        for name, rows in row_sets(self._data).items():
            cohorts = self._cohorts[name]
            leaves = cohorts.split(training_leaves if rows is self._data.train else tree.leaves(rows.x), len(tree))
            score = cohorts.score = add_vote(cohorts.score, alpha, votes.take(leaves))
            scorer = cohorts.scorer
            found = {"accuracy": scorer.accuracy(winners(score)), "log_loss": scorer.log_loss(sharpness * score)}
            metrics |= prefixed(name, found | (scorer.auc(score) if score.ndim == 1 else {}))
        if self._data.held_out:
            self.losses.append(1 - metrics["holdout_accuracy"])
        return metrics


@final
@dataclass(frozen=True, kw_only=True)
class AdaStep(Step[AdaRound]):
    weights: Floats
    predictions: Ints
    updated: Floats
    normalized: Floats
    score: Floats  # the running vote, this round included


@dataclass(frozen=True, kw_only=True)
class AdaRun(Run[AdaRound]):
    settings: AdaSettings

    @property
    def best_round(self) -> int | None:
        held_out = self.kept if self.data.held_out else []
        return best_round({record.number: 1 - record.metrics["holdout_accuracy"] for record in held_out})

    def steps(self) -> Iterator[AdaStep]:
        """Replays the rounds from their records."""
        rows = self.data.train
        weights, score = starting_weights(self.data), no_votes(len(self.data.classes), len(rows))
        for record in self.rounds:
            leaves = record.tree.leaves(rows.x)
            predictions = record.votes.take(leaves)
            updated = normalized = weights
            if record.kept and record.error:
                updated = self.settings.convention.update(weights, predictions != rows.y, record.alpha)
                normalized = updated / updated.sum()
            score = add_vote(score, record.alpha, predictions)
            yield AdaStep(
                round=record,
                goal=Goal(self.settings.criterion(self.data, record.number), rows.y, weights),
                draws=None,
                leaves=leaves,
                weights=weights,
                predictions=predictions,
                updated=updated,
                normalized=normalized,
                score=score,
            )
            weights = normalized

    def score(self, x: Floats, through: int | None = None) -> Floats:
        """The vote on any rows after some round, by default the last."""
        score = no_votes(len(self.data.classes), x.shape[1])
        for record in self.kept[:through]:
            score = add_vote(score, record.alpha, record.votes.take(record.tree.leaves(x)))
        return score

    def classify(self, score: Floats) -> Ints:
        return winners(score)

    def probabilities(self, score: Floats) -> Floats:
        alpha_sum = sum(record.alpha for record in self.kept)
        return probabilities(self.settings.convention.sharpness(alpha_sum, len(self.data.classes)) * score)

    def leaf_shares(self, tree: Tree, leaves: Ints) -> Floats:
        """By node, the unweighted share of the positive class, which the textbook's final score uses."""
        y, counted = self.data.train.y, self.grower.counted
        counts = class_weights(tree, leaves, y, np.ones(len(y)) if counted is None else counted * 1.0, 2)
        negatives, positives = map(tree.gather, counts)
        return positives / np.maximum(negatives + positives, 1)
