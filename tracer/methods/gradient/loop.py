"""Gradient boosting (Friedman, 2001 and 2002): its loop, and below that what the loop takes and gives."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal, Self, final

import numpy as np

from tracer.data.dataset import Dataset, Floats
from tracer.methods.gradient.leaves import Leaves, given_values
from tracer.methods.gradient.losses.loss import Loss
from tracer.trace.rounds import Member, Round, StopReason, WorkedRound
from tracer.trace.settings import EXACT, Carry, Settings
from tracer.trees.learner import Fit, Goal, Learner
from tracer.trees.squared_error import SquaredError
from tracer.trees.tree import Tree


def gradient_boosting(data: Dataset, settings: GradientSettings, learner: Learner) -> Iterator[WorkedGradientRound]:
    """y, F, r and h are (rows,), or with a tree a class (classes, rows).

    The caller stops at the first round that gives a reason to.
    """
    y, weight = settings.loss.targets(data.train.y), data.train.weight
    carry = settings.carry  # rounds as a book would, if asked to
    F = settings.start + np.zeros_like(y)

    for number in settings.numbers:
        loss, rate = settings.loss.in_round(y, F, weight), settings.rate(number)

        # Fit a tree to the residuals, the loss's negative gradient.
        gradient = loss if number else loss.for_initial_tree
        r = gradient.residual(y, F)
        goals = [Goal(SquaredError(gradient.residual_noise), target, weight) for target in np.atleast_2d(r)]
        fits = list(map(learner.fit, goals, settings.sampling.draws(data, number, len(goals))))

        # Give each leaf the value that most lowers the loss of its rows, and take a step that way.
        leaves = Leaves.of(fits)
        given = given_values(fits)  # a fitted model's
        values = carry(loss.leaf_values(leaves, y, F, r)) if given is None else given
        h = values[leaves.of_row]
        new_F = F + carry(rate * h)

        trees = [fit.tree for fit in fits]
        rejection = _reason_to_reject(settings, fits, F, rate * h)
        yield WorkedGradientRound(
            round=GradientRound.of(number, trees, leaves.by_tree(values), rate, carry, kept=not rejection),
            fits=fits,
            loss=loss,
            y=y,
            before=F,
            score=new_F,
            stop=rejection or reason_to_stop(data, loss, new_F),
        )
        F = new_F


def _reason_to_reject(settings: GradientSettings, fits: Sequence[Fit], F: Floats, steps: Floats) -> StopReason | None:
    # A lone leaf is a fair tree when the residuals are all alike, or when another draw may do better.
    if not settings.sampling.is_on and any(len(fit.tree) == 1 and fit.is_mixed for fit in fits):
        return "no_split"
    return "underflow" if settings.loss.overflows(F, steps) else None


def reason_to_stop(data: Dataset, loss: Loss, F: Floats) -> StopReason | None:
    if data.classes:
        return None
    remainder, counted = np.abs(data.train.y - loss.prediction(F)), data.train.counted
    return "perfect" if (remainder if counted is None else remainder[counted]).max() <= loss.noise else None


@dataclass(frozen=True, eq=False, kw_only=True)
class GradientSettings(Settings):
    loss: Loss
    init: Literal["constant", "zero", "tree"] | float  # a number is on the scale of the predictions
    start: Floats  # one row's score, with a last axis of length 1

    @property
    def numbers(self) -> range:
        return range(0 if self.init == "tree" else 1, self.rounds + 1)

    def rate(self, round_number: int) -> float:
        """An initial tree is not shrunk."""
        return self.learning_rate if round_number else 1.0


@dataclass(frozen=True, eq=False, kw_only=True)
class ValuedTree(Member):
    values: Floats  # by node, before shrinking
    rate: float
    carry: Carry = EXACT

    @property
    def steps(self) -> Floats:
        return self.carry(self.rate * self.values)


@dataclass(frozen=True, eq=False, kw_only=True)
class GradientRound(Round):
    members: Sequence[ValuedTree]

    @classmethod
    def of(
        cls, number: int, trees: Sequence[Tree], values: Sequence[Floats], rate: float, carry: Carry, kept: bool
    ) -> Self:
        members = [
            ValuedTree(tree=tree, values=own, rate=rate, carry=carry, for_class=index if len(trees) > 1 else None)
            for index, (tree, own) in enumerate(zip(trees, values, strict=True))
        ]
        return cls(number=number, members=members, kept=kept)


@final
@dataclass(frozen=True, eq=False, kw_only=True)
class WorkedGradientRound(WorkedRound):
    round: GradientRound
    loss: Loss  # as it stood in this round
    y: Floats  # as the loss takes it
    before: Floats


def given_rounds(settings: GradientSettings, trees: Sequence[Sequence[Tree]]) -> list[GradientRound]:
    """Of trees that came with their values. That is enough to score any row, so no loop is run."""
    rounds = []
    for number, own in zip(settings.numbers, trees, strict=True):
        values: list[Any] = [tree.stored("outputs", None) for tree in own]
        rounds.append(GradientRound.of(number, own, values, settings.rate(number), settings.carry, kept=True))
    return rounds


def of_class(values: Floats, for_class: int | None) -> Floats:
    """One tree's share of an array that is shaped like F."""
    return values if for_class is None else values[for_class]
