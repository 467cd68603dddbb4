"""What a library recorded while it fitted a model: its own metrics by round, and how early stopping went."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tracer.data.dataset import Floats, Ints


@dataclass(frozen=True, eq=False)
class Curve:
    """One metric on one set of rows, both under the library's names."""

    rows: str
    metric: str
    values: Floats
    first: int = 1  # the round of the first value

    @property
    def name(self) -> str:
        return f"{self.rows} {self.metric}"

    @property
    def rounds(self) -> Ints:
        return self.first + np.arange(len(self.values))

    def at(self, rounds: Sequence[int]) -> Floats:
        """NaN where it has no value."""
        by_round = dict(zip(self.rounds.tolist(), self.values.tolist(), strict=True))
        return np.array([by_round.get(number, np.nan) for number in rounds])


@dataclass(frozen=True, eq=False, kw_only=True)
class Record:
    """Its curves may run past the last round whose trees the model has."""

    curves: Sequence[Curve] = ()
    watched: Curve | None = None  # the one that early stopping went by
    best: int | None = None  # the round that early stopping found best
    keeps_best: bool = False  # whether the model predicts with only the rounds up to that one
    why_stopped: str = ""  # if it stopped early

    @property
    def last_round(self) -> int:
        return max((int(curve.rounds[-1]) for curve in self.curves), default=0)

    @property
    def best_by(self) -> str:
        """As in "round 5 does best on …"."""
        return f"the library's {self.watched.name}" if self.watched else "the library's validation rows"

    def beside(self, summary: dict[str, NDArray[Any]]) -> dict[str, NDArray[Any]]:
        """The tidy summary with its curves. A round whose trees the library threw away has no metrics of ours."""
        if not self.curves:
            return summary
        later = np.arange(summary["round"][-1], self.last_round) + 1
        columns = {
            name: np.append(values, np.full(len(later), False if values.dtype == bool else np.nan))
            for name, values in summary.items()
        }
        columns["round"] = rounds = np.append(summary["round"], later)
        return columns | {f"recorded_{own.rows}_{own.metric}": own.at(rounds.tolist()) for own in self.curves}
