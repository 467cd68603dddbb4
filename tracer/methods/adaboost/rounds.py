"""What AdaBoost's loop takes, and what it gives."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import final

import numpy as np

from tracer.data.dataset import Dataset, Floats, Ints
from tracer.methods.adaboost.conventions import Convention
from tracer.trace.rounds import Member, Round, WorkedRound
from tracer.trace.settings import Settings
from tracer.trees.class_criteria import ClassCriterion


@dataclass(frozen=True, kw_only=True)
class AdaSettings(Settings):
    convention: Convention

    def criterion(self, data: Dataset, round_number: int) -> ClassCriterion:
        weighted = data.train.weight is not None
        return self.convention.criterion(round_number, len(data.classes), self.shape.is_stump, weighted)


def no_votes(classes: int, rows: int) -> Floats:
    """Of two classes the score is Σ α·ŷ, one number a row; of more, one total a class and row."""
    return np.zeros(rows if classes == 2 else (classes, rows))


@final
@dataclass(frozen=True, kw_only=True)
class Voter(Member):
    votes: Ints  # by node, a class
    alpha: float
    classes: int

    @property
    def steps(self) -> Floats:
        if self.classes == 2:
            return self.alpha * (2.0 * self.votes - 1)
        return self.alpha * (self.votes == np.arange(self.classes)[:, None])  # type: ignore[no-any-return]

    def predict(self, x: Floats) -> Ints:
        return self.votes[self.tree.leaves(x)]


@dataclass(frozen=True, kw_only=True)
class AdaRound(Round):
    members: Sequence[Voter]
    error: float
    alpha_sum: float  # this round's included

    @property
    def voter(self) -> Voter:
        return self.members[0]


@final
@dataclass(frozen=True, kw_only=True)
class WorkedAdaRound(WorkedRound):
    round: AdaRound
    weights: Floats
    predictions: Ints
    updated: Floats
    normalized: Floats
