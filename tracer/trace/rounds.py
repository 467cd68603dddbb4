"""What a method's loop gives for each round, and the little of it that is kept."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from tracer.data.dataset import Floats, Ints
from tracer.trees.learner import Fit
from tracer.trees.tree import Tree

StopReason = Literal["rounds", "perfect", "chance", "no_split", "underflow", "early_stopping"]
REJECTIONS = ("chance", "no_split", "underflow")  # the reasons for which a round's learner may be thrown away
Rounds = int | Collection[int] | None  # those that are wanted: one, several or all


def is_among(number: int, rounds: Rounds) -> bool:
    if isinstance(rounds, Collection):
        return number in rounds
    return rounds in (None, number)


@dataclass(frozen=True, eq=False, kw_only=True)
class Member(ABC):
    """One learner of the ensemble."""

    tree: Tree
    for_class: int | None = None  # where a round has a tree a class

    @property
    @abstractmethod
    def steps(self) -> Floats:
        """By node, on the last axis: what a row in that leaf adds to its score."""

    @property
    def grown(self) -> Tree:
        """The tree as its learner gave it, before any pruning."""
        return self.tree

    def leaves_of(self, fit: Fit) -> Ints:
        """Each training row's leaf in `tree`."""
        return fit.leaves

    def importance(self, gains: Floats) -> Floats:
        """By feature, from what its splits gained."""
        return gains

    def split_columns(self) -> dict[str, NDArray[Any]]:
        """By node, what the tidy table `splits` has besides the rule."""
        return {}

    def candidate_columns(self) -> dict[str, NDArray[Any]]:
        """The same for `candidates`, by node of the grown tree."""
        return {}

    def add_to(self, score: Floats, leaves: Ints) -> None:
        own = score if self.for_class is None else score[self.for_class]
        own += self.steps.take(leaves, axis=-1)


@dataclass(frozen=True, eq=False, kw_only=True)
class WeighedMember(Member):
    """A learner that has a weight of its own, α."""

    alpha: float

    def importance(self, gains: Floats) -> Floats:
        """Its α, shared out. A stump's goes to its one feature, even if the cut gained nothing."""
        if len(self.tree) == 3:
            return abs(self.alpha) * (np.arange(len(gains)) == self.tree.feature[0])  # type: ignore[no-any-return]
        return abs(self.alpha) * gains / (gains.sum() or 1)


class Tally:
    """Some rows' scores as the ensemble grows: the start, plus each learner's steps."""

    is_sum = True  # so that each tree, and each feature, has a part of the score

    def __init__(self, start: Floats) -> None:
        self._sums = start

    def add(self, member: Member, leaves: Ints) -> None:
        member.add_to(self._sums, leaves)

    @property
    def score(self) -> Floats:
        return self._sums


@dataclass(frozen=True, eq=False, kw_only=True)
class Round:
    """A round keeps its trees and a few numbers. Row values and candidates are derived again on request."""

    number: int
    members: Sequence[Member]
    kept: bool = True  # false for a last round whose learner was thrown away


@dataclass(frozen=True, eq=False, kw_only=True)
class WorkedRound:
    """A round with its row values, as the loop yields it."""

    round: Round
    fits: Sequence[Fit]  # one a member
    score: Floats  # of the training rows, this round included
    stop: StopReason | None = None  # the method's own reason to end here
