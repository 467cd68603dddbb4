"""What a method's loop gives for each round, and the little of it that is kept."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from tracer.data.dataset import Floats, Ints
from tracer.trees.learner import Fit
from tracer.trees.tree import Tree

StopReason = Literal["rounds", "perfect", "chance", "no_split", "underflow", "early_stopping"]


@dataclass(frozen=True, kw_only=True)
class Member(ABC):
    """One learner of the ensemble."""

    tree: Tree
    for_class: int | None = None  # where a round has a tree a class

    @property
    @abstractmethod
    def steps(self) -> Floats:
        """By node, on the last axis: what a row in that leaf adds to its score."""

    def add_to(self, score: Floats, leaves: Ints) -> None:
        own = score if self.for_class is None else score[self.for_class]
        own += self.steps.take(leaves, axis=-1)


@dataclass(frozen=True, kw_only=True)
class Round:
    """A round keeps its trees and a few numbers. Row values and candidates are derived again on request."""

    number: int
    members: Sequence[Member]
    kept: bool = True  # false for a last round whose learner was thrown away


@dataclass(frozen=True, kw_only=True)
class WorkedRound:
    """A round with its row values, as the loop yields it."""

    round: Round
    fits: Sequence[Fit]  # one a member
    score: Floats  # of the training rows, this round included
    stop: StopReason | None = None  # the method's own reason to end here
