"""AdaBoost.R2 (Drucker, 1997), as scikit-learn has it: its loop, and below that what the loop takes and gives."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple, cast, final

import numpy as np

from tracer.data.dataset import Dataset, Floats, Ints
from tracer.maths.expr import Expr
from tracer.maths.functions import EXP
from tracer.methods.adaboost.loop import underflow
from tracer.methods.adaboost.resampling import Sample, WeightingSettings
from tracer.trace.rounds import Member, Round, StopReason, Tally, WeighedMember, WorkedRound
from tracer.trees.class_criteria import TOLERANCE
from tracer.trees.learner import Goal, Learner
from tracer.trees.level import quotient
from tracer.trees.squared_error import SquaredError

HALFWAY = 0.5 - 1e-12  # a running weight this close to half the total has reached it


def adaboost_r2(data: Dataset, settings: R2Settings, learner: Learner) -> Iterator[WorkedR2Round]:
    """y, w, loss and the like have one entry a row. The caller stops at the first round that gives a reason to."""
    y, rate, carry = data.train.y, settings.learning_rate, settings.carry
    w = settings.starting_weights(data)
    median = WeightedMedian(np.zeros(len(y)))

    for number, lot in zip(settings.numbers, settings.lots(data), strict=False):
        # Fit a tree to rows that are drawn by their weights.
        sample = lot.sample(data, w)
        fit = learner.fit(Goal(settings.criterion, y, sample.weights), sample.draws)
        means = quotient(fit.node_sums(sample.weights * y), fit.node_sums(sample.weights))
        values = fit.tree.stored("outputs", carry(means))

        # Measure it on all the rows, each error as a share of the largest.
        errors = _errors(y, values[fit.leaves], w, settings.criterion.noise)
        relative = errors / (errors.max() or 1)
        loss = settings.loss.of(relative)
        L = float((w * loss).sum())

        # Give it a say in the median, and take weight from the rows that it fits well.
        stop: StopReason | None = "perfect" if L == 0 else "chance" if L >= 0.5 - TOLERANCE else None
        if stop:
            beta, alpha, updated = math.nan, float(L == 0), w
        else:
            beta = L / (1 - L)
            alpha = carry(rate * math.log(1 / beta))
            updated = w * beta ** ((1 - loss) * rate)
        normalized = carry(updated / updated.sum())

        tree = Regressor(tree=fit.tree, values=values, alpha=fit.tree.stored("alpha", alpha))
        median.add(tree, fit.leaves)
        is_kept = stop != "chance" or number == 1  # the model needs one tree, however poor
        yield WorkedR2Round(
            round=R2Round(number=number, members=[tree], error=L, beta=beta, kept=is_kept),
            fits=[fit],
            weights=w,
            sample=sample,
            errors=errors,
            relative=relative,
            loss=loss,
            updated=updated,
            normalized=normalized,
            score=median.score,
            stop=stop or underflow(normalized, data.train.counted),
        )
        w = normalized


def _errors(y: Floats, predictions: Floats, w: Floats, noise: float) -> Floats:
    """0 for a row of no weight, and for one that is off only by rounding."""
    errors = np.abs(y - predictions)
    return np.where((errors > noise) & (w > 0), errors, 0.0)


class RowLoss(NamedTuple):
    """Of e, a row's error as a share of the largest."""

    name: str

    of: Callable[[Floats], Floats]
    formula: Callable[[Expr], Expr]


ROW_LOSSES = {
    loss.name: loss
    for loss in (
        RowLoss("linear", lambda e: e, lambda e: e),
        RowLoss("square", lambda e: e**2, lambda e: e**2),
        RowLoss("exponential", lambda e: 1 - np.exp(-e), lambda e: 1 - EXP(-e)),
    )
}


@dataclass(frozen=True, eq=False, kw_only=True)
class R2Settings(WeightingSettings):
    loss: RowLoss
    criterion: SquaredError


@final
@dataclass(frozen=True, eq=False, kw_only=True)
class Regressor(WeighedMember):
    values: Floats  # by node

    @property
    def steps(self) -> Floats:
        """They are not added up, but offered to the median."""
        return self.values


class WeightedMedian(Tally):
    """Of the trees' outputs, the least that has half the sum of α at or below it."""

    is_sum = False

    def __init__(self, start: Floats) -> None:
        super().__init__(start)
        self.outputs: list[Floats] = []
        self.alphas: list[float] = []

    def add(self, member: Member, leaves: Ints) -> None:
        self.outputs.append(member.steps[leaves])
        self.alphas.append(cast(Regressor, member).alpha)

    @property
    def score(self) -> Floats:
        outputs, rows = np.array(self.outputs), np.arange(len(self.outputs[0]))
        order = outputs.argsort(axis=0)
        running = np.array(self.alphas)[order].cumsum(axis=0)
        halfway = (running >= HALFWAY * running[-1]).argmax(axis=0)
        return outputs[order[halfway, rows], rows]  # type: ignore[no-any-return]


@dataclass(frozen=True, eq=False, kw_only=True)
class R2Round(Round):
    members: Sequence[Regressor]
    error: float  # the average loss L
    beta: float  # NaN where the formula has no use


@final
@dataclass(frozen=True, eq=False, kw_only=True)
class WorkedR2Round(WorkedRound):
    round: R2Round
    weights: Floats
    sample: Sample
    errors: Floats
    relative: Floats
    loss: Floats
    updated: Floats
    normalized: Floats
