"""What the two algorithms' runs have in common."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Generic, Literal, TypeVar

from tracer.data.dataset import Dataset, Ints, Rows
from tracer.trees.grow import Grower, TreeShape
from tracer.trees.sampling import Draws
from tracer.trees.search import Goal
from tracer.trees.tree import Tree

StopReason = Literal["rounds", "perfect", "chance", "no_split", "underflow", "early_stopping"]
Progress = Callable[[int], None]  # told each round's number as it ends
Metrics = Mapping[str, float]  # by summary column, such as "train_mse"

SAME_LOSS = 1e-12  # held-out losses within this share of each other are equal


@dataclass(frozen=True, kw_only=True)
class Settings:
    rounds: int
    learning_rate: float
    shape: TreeShape
    patience: int | None = None
    tol: float = 0.0

    def out_of_patience(self, losses: Sequence[float]) -> bool:
        """Whether the last held-out loss beats none of the previous `patience` by more than `tol`.

        As in scikit-learn, the losses start at round 1.
        """
        if self.patience is None or len(losses) <= self.patience:
            return False
        return losses[-1] + self.tol >= max(losses[-1 - self.patience : -1]) * (1 - SAME_LOSS)


@dataclass(frozen=True, kw_only=True)
class Round:
    """A round keeps its tree and a few numbers. Row values and candidates are derived again on request."""

    number: int
    tree: Tree
    metrics: Metrics
    kept: bool = True  # false for a last round whose learner was thrown away


RoundT = TypeVar("RoundT", bound=Round, covariant=True)


@dataclass(frozen=True, kw_only=True)
class Step(Generic[RoundT]):
    """A round with its row values."""

    round: RoundT
    goal: Goal
    draws: Draws | None
    leaves: Ints


@dataclass(frozen=True, kw_only=True)
class Run(Generic[RoundT]):
    data: Dataset
    grower: Grower
    rounds: Sequence[RoundT]
    stop_reason: StopReason

    @cached_property
    def kept(self) -> list[RoundT]:
        return [record for record in self.rounds if record.kept]

    @cached_property
    def metrics_by_round(self) -> dict[int, Metrics]:
        return {record.number: record.metrics for record in self.kept}


def best_round(losses: Mapping[int, float]) -> int | None:
    """The first round with the least held-out loss."""
    least = min(losses.values(), default=0)
    return next((number for number, loss in losses.items() if loss <= least * (1 + SAME_LOSS)), None)


def prefixed(prefix: str, metrics: Metrics) -> dict[str, float]:
    return {f"{prefix}_{name}": value for name, value in metrics.items()}


def row_sets(data: Dataset) -> dict[str, Rows]:
    return {"train": data.train} | ({"holdout": data.held_out} if data.held_out else {})
