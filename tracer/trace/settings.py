"""The settings that every method has."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

import numpy as np

from tracer.data.dataset import Dataset, Floats
from tracer.errors import TracerError, counted
from tracer.maths.expr import Expr
from tracer.maths.functions import CARRY
from tracer.maths.numbers import GUARD_PLACES
from tracer.trace.metrics import SAME_LOSS
from tracer.trace.options import DEFAULT_ROUNDS, ROUNDS_WITH_PATIENCE, Options
from tracer.trace.record import Record
from tracer.trees.learner import Draws
from tracer.trees.shape import TreeShape

_MOST_NODES = 2**42
_Numbers = TypeVar("_Numbers", float, Floats)


@dataclass(frozen=True)
class Carry:
    """Rounds as a person working by hand would: a value is rounded once, and later steps use it as written."""

    digits: int | None  # decimal places; None carries every value in full

    def __call__(self, values: _Numbers) -> _Numbers:
        """Halves go away from zero, as in a spreadsheet."""
        if self.digits is None:
            return values
        units = np.round(np.abs(values) * 10.0**self.digits, GUARD_PLACES)
        return np.sign(values) * np.floor(units + 0.5) / 10.0**self.digits + 0.0  # type: ignore[no-any-return]

    def formula(self, value: Expr) -> Expr:
        return value if self.digits is None else CARRY(value, self.digits)

    def remark(self, what: str) -> str:
        """For the end of a method's line."""
        if self.digits is None:
            return ""
        return f" Rounded to {counted(self.digits, 'decimal place')}, and carried on as rounded: {what}."


EXACT = Carry(None)


@dataclass(frozen=True, eq=False)
class Sampling:
    """Seeded draws of rows and features. Each depends only on the seed, the round and the node, so it can be redone."""

    seed: int = 0
    subsample: float = 1.0
    max_features: int | None = None

    @property
    def is_on(self) -> bool:
        return self.subsample < 1 or self.max_features is not None

    def draws(self, data: Dataset, round_number: int, trees: int) -> Sequence[Draws | None]:
        """For each tree of a round. They share its rows, but each draws its own features."""
        if not self.is_on:
            return [None] * trees
        # RandomState's stream is frozen, so a seed gives the same rows under every numpy.
        random = np.random.RandomState([self.seed, round_number])
        key = int(random.randint(2**62, dtype=np.int64))
        rows = None
        if self.subsample < 1:
            weight = data.train.weight
            counted = random.permutation(len(data.train) if weight is None else np.flatnonzero(weight))
            size = max(1, int(round(self.subsample * len(counted), 9)))
            rows = np.zeros(len(data.train), dtype=bool)
            rows[counted[:size]] = True
        features = len(data.features)
        return [Draws(rows, features, self.max_features or features, key + tree * _MOST_NODES) for tree in range(trees)]


@dataclass(frozen=True, eq=False, kw_only=True)
class Settings:
    rounds: int
    learning_rate: float
    shape: TreeShape
    sampling: Sampling = field(default_factory=Sampling)
    patience: int | None = None
    tol: float = 0.0
    returns_to_best: bool = False  # whether the model is the best round's, and not the last's
    carry: Carry = EXACT
    may_stop: bool = True  # a given model keeps all its trees, however they do on these rows
    record: Record = field(default_factory=Record)  # of a given model's own fit

    @property
    def numbers(self) -> range:
        """The rounds that are to fit a learner."""
        return range(1, self.rounds + 1)

    @property
    def draws_by_place(self) -> str:
        """The option, if any, under which a row's fate depends on its place in the table."""
        return "--subsample" if self.sampling.subsample < 1 else ""

    def out_of_patience(self, losses: Sequence[float]) -> bool:
        """Whether the last held-out loss beats none of the previous `patience` by more than `tol`.

        As in scikit-learn, the losses start at round 1.
        """
        if self.patience is None or len(losses) <= self.patience:
            return False
        return losses[-1] + self.tol >= max(losses[-1 - self.patience : -1]) * (1 - SAME_LOSS)


def shared_settings(data: Dataset, options: Options, depth: int) -> dict[str, Any]:
    """The fields of Settings. A method lays the options given over any defaults of its own."""
    features = len(data.features)
    drawn = options.get("max_features", len(data.features))
    if drawn > features:
        raise TracerError(f"--max-features is {drawn}, but the data has only {counted(features, 'feature')}.")
    shape = TreeShape(
        depth=options.get("depth", None if "leaves" in options else depth),
        leaves=options.get("leaves"),
        min_leaf=options.get("min_leaf", 1),
        thresholds=options.get("thresholds", "midpoint"),
        grid_steps=options.get("grid_steps", 10),
        ties=options.get("ties", "first"),
    )
    return {
        "rounds": options.get("rounds", ROUNDS_WITH_PATIENCE if "patience" in options else DEFAULT_ROUNDS),
        "learning_rate": options.get("learning_rate", 1.0),
        "shape": replace(shape, depth=1, leaves=None) if shape.is_stump else shape,
        "sampling": Sampling(
            options.get("seed", 0), options.get("subsample", 1.0), drawn if drawn < features else None
        ),
        "patience": options.get("patience"),
        "tol": options.get("tol", 0.0),
        "returns_to_best": "patience" in options and options.get("keep", "best") == "best",
        "carry": Carry(options.get("carry_digits")),
    }
