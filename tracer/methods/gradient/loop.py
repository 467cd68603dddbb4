"""Gradient boosting (Friedman, 2001), with row and column sampling."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, final

import numpy as np

from tracer.data.dataset import Bools, Dataset, Floats, Ints
from tracer.methods.gradient.losses.loss import LOSSES, Loss, medians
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
from tracer.trace.scores import probabilities, winners
from tracer.trees.grow import Grower, lone_root
from tracer.trees.level import Level
from tracer.trees.sampling import Sampling
from tracer.trees.search import Goal
from tracer.trees.squared_error import SquaredError
from tracer.trees.tree import Tree

NOISE = 1e-13  # as a share of the largest target: a residual this small is rounding
LEAST_CURVATURE = 1e-13  # a row, on average: below this a leaf's probabilities have rounded to 0 or 1


@dataclass(frozen=True, kw_only=True)
class GbmSettings(Settings):
    loss: Loss
    init: Literal["constant", "zero", "tree"]
    sampling: Sampling

    @property
    def numbers(self) -> range:
        """The rounds that fit a tree."""
        return range(0 if self.init == "tree" else 1, self.rounds + 1)

    def rate(self, round_number: int) -> float:
        return self.learning_rate if round_number else 1.0

    def residual_loss(self, round_number: int) -> Loss:
        """Round 0's tree is fitted to the target, which from zero is the squared loss's residual and not its sign."""
        return self.loss if round_number or self.loss.classifies else LOSSES["squared"]


@final
@dataclass(frozen=True, kw_only=True)
class GbmRound(Round):
    values: Floats  # by node, before shrinking
    rate: float

    @property
    def steps(self) -> Floats:
        return self.rate * self.values


def gbm(data: Dataset, settings: GbmSettings, progress: Progress) -> "GbmRun":
    loss, y = settings.loss, data.train.y.astype(float)
    grower = Grower(data, settings.shape)
    rounds: list[GbmRound] = []

    start = loss.best_constant(y, data.train.weight) if settings.init == "constant" else 0.0
    model = _Model(data, loss, start)
    start_metrics = model.metrics()
    stop: StopReason | None = None
    for number in settings.numbers:
        goal = _residuals(data, settings, number, y, model.score)
        draws = settings.sampling.draws(data, number)
        tree, leaves = grower.grow(goal, draws)
        values = leaf_sums(loss, tree, leaves, y, model.score, goal, grower.rows_fitted(draws)).values
        rate = settings.rate(number)

        if stop := _reason_to_reject(settings, tree, goal, grower.counted, model.score, rate * values):
            rounds.append(GbmRound(number=number, tree=tree, values=values, rate=rate, metrics={}, kept=False))
            break

        metrics = model.add(tree, rate * values, leaves)
        rounds.append(GbmRound(number=number, tree=tree, values=values, rate=rate, metrics=metrics))
        progress(number)
        if stop := _reason_to_stop(data, settings, rounds, model.score, grower.counted):
            break

    return GbmRun(
        data=data,
        grower=grower,
        rounds=rounds,
        stop_reason=stop or "rounds",
        settings=settings,
        start=start,
        start_metrics=start_metrics,
    )


def noise_level(data: Dataset) -> float:
    return NOISE * float(np.abs(data.train.y).max())


def _residuals(data: Dataset, settings: GbmSettings, number: int, y: Floats, score: Floats) -> Goal:
    loss, noise = settings.residual_loss(number), noise_level(data)
    # Signs carry none of the target's rounding.
    criterion = SquaredError(NOISE if loss.median_leaves else noise)
    return Goal(criterion, loss.residual(y, score, noise), data.train.weight)


@dataclass(frozen=True)
class LeafSums:
    """By node, filled in at the leaves. A value is NaN where the leaf has no curvature left to divide by."""

    residual: Floats
    divisor: Floats
    values: Floats


def leaf_sums(
    loss: Loss, tree: Tree, leaves: Ints, y: Floats, score: Floats, goal: Goal, fitted: Bools | None
) -> LeafSums:
    weight = goal.weight
    if fitted is not None:
        weight = fitted.astype(float) if weight is None else weight * fitted

    def sums(values: Floats) -> Floats:
        return np.bincount(leaves, values if weight is None else weight * values, minlength=len(tree)).astype(float)

    residual, mass = sums(goal.target), np.bincount(leaves, weight, minlength=len(tree)).astype(float)
    if loss.median_leaves:
        return LeafSums(residual, mass, medians(leaves, y - score, weight, len(tree)))
    curvature = loss.curvature(y, score)
    divisor = mass if curvature is None else sums(curvature)
    values = np.divide(residual, divisor, out=np.zeros(len(tree)), where=divisor > 0)
    values[divisor < LEAST_CURVATURE * mass] = np.nan
    return LeafSums(residual, divisor, values)


def _reason_to_reject(
    settings: GbmSettings, tree: Tree, goal: Goal, counted: Bools | None, score: Floats, steps: Floats
) -> StopReason | None:
    # A lone leaf is a fair tree when the residuals are all alike, or when another draw may do better.
    if len(tree) == 1 and not settings.sampling.is_on:
        whole = Level(np.zeros(len(score), dtype=np.intp) if counted is None else (~counted).astype(np.intp), 1)
        if goal.criterion.totals(goal.target, goal.weight, whole).mixed[0]:
            return "no_split"
    if not np.abs(score).max() + np.abs(steps).max() <= settings.loss.largest_score:
        return "underflow"
    return None


def _reason_to_stop(
    data: Dataset, settings: GbmSettings, rounds: list[GbmRound], score: Floats, counted: Bools | None
) -> StopReason | None:
    if not settings.loss.classifies:
        remainder = np.abs(data.train.y - score)
        if (remainder if counted is None else remainder[counted]).max() <= noise_level(data):
            return "perfect"
    recent = rounds[-1 - settings.patience :] if settings.patience else []
    losses = [record.metrics[f"holdout_{settings.loss.metric}"] for record in recent if record.number]
    return "early_stopping" if settings.out_of_patience(losses) else None


class _Model:
    """The running prediction on the training and held-out rows, and its metrics."""

    def __init__(self, data: Dataset, loss: Loss, start: float) -> None:
        self._data, self._loss = data, loss
        self._cohorts = {name: Cohorts(rows, np.array([start])) for name, rows in row_sets(data).items()}
        self.score = self._cohorts["train"].score_by_row()

    def add(self, tree: Tree, steps: Floats, training_leaves: Ints) -> Metrics:
        for name, rows in row_sets(self._data).items():
            cohorts = self._cohorts[name]
            leaves = cohorts.split(training_leaves if rows is self._data.train else tree.leaves(rows.x), len(tree))
            cohorts.score += steps.take(leaves)
        self.score = self._cohorts["train"].score_by_row()
        return self.metrics()

    def metrics(self) -> Metrics:
        found: dict[str, float] = {}
        for name, cohorts in self._cohorts.items():
            found |= prefixed(name, self._loss.metrics(cohorts.scorer, cohorts.score))
        return found


@final
@dataclass(frozen=True, kw_only=True)
class GbmStep(Step[GbmRound]):
    before: Floats
    after: Floats


@dataclass(frozen=True, kw_only=True)
class GbmRun(Run[GbmRound]):
    settings: GbmSettings
    start: float
    start_metrics: Metrics

    @cached_property
    def metrics_by_round(self) -> dict[int, Metrics]:
        """Round 0 is the initial model, be it a constant or a tree."""
        return {0: self.start_metrics} | {record.number: record.metrics for record in self.kept}

    @property
    def best_round(self) -> int | None:
        held_out = self.metrics_by_round if self.data.held_out else {}
        return best_round({number: found[f"holdout_{self.settings.loss.metric}"] for number, found in held_out.items()})

    def start_step(self) -> GbmStep:
        """A constant start, seen as a tree of one leaf that is added to zero."""
        y, zero = self.data.train.y.astype(float), np.zeros(len(self.data.train))
        return GbmStep(
            round=GbmRound(
                number=0, tree=lone_root(), values=np.array([self.start]), rate=1, metrics=self.start_metrics
            ),
            goal=_residuals(self.data, self.settings, 0, y, zero),
            draws=None,
            leaves=zero.astype(np.intp),
            before=zero,
            after=zero + self.start,
        )

    def steps(self) -> Iterator[GbmStep]:
        """Replays the rounds from their records."""
        rows = self.data.train
        y, before = rows.y.astype(float), np.full(len(rows), self.start)
        for record in self.rounds:
            leaves = record.tree.leaves(rows.x)
            after = before + record.steps.take(leaves) if record.kept else before
            yield GbmStep(
                round=record,
                goal=_residuals(self.data, self.settings, record.number, y, before),
                draws=self.settings.sampling.draws(self.data, record.number),
                leaves=leaves,
                before=before,
                after=after,
            )
            before = after

    def score(self, x: Floats, through: int | None = None) -> Floats:
        """The raw prediction on any rows after some round, by default the last."""
        score = np.full(x.shape[1], self.start)
        for record in self.kept:
            if through is None or record.number <= through:
                score += record.steps.take(record.tree.leaves(x))
        return score

    def classify(self, score: Floats) -> Ints:
        return winners(score)

    def probabilities(self, score: Floats) -> Floats:
        return probabilities(self.settings.loss.log_odds_per_score * score)
