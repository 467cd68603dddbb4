"""A run drives a method's loop, keeps its rounds, and replays them on request."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from typing import Any, Generic, Self, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

from tracer.data.dataset import Dataset, Floats, Ints
from tracer.maths.expr import Expr, Operand, Ref
from tracer.trace.metrics import SAME_LOSS, Cohorts, Metric
from tracer.trace.options import Options
from tracer.trace.rounds import Member, Round, Rounds, StopReason, Tally, WorkedRound, is_among
from tracer.trace.scores import winners
from tracer.trace.settings import Settings
from tracer.trees.learner import GivenTrees, Learner
from tracer.trees.routing import leaves_of

Progress = Callable[[int, int], None]  # told the rounds done and the rounds asked for
Metrics = Mapping[str, float]  # by summary column, such as "train_mse"
Chunk = dict[str, NDArray[Any]]  # some lines of a tidy table, by column
RoundT = TypeVar("RoundT", bound=Round, covariant=True)
WorkedT = TypeVar("WorkedT", bound=WorkedRound, covariant=True)


class Run(ABC, Generic[RoundT, WorkedT]):
    title: str
    importance_method: Operand  # in a line
    # What a fitted model's `feature_importances_` measures, if it has them: total gain, mean gain, count of splits,
    # mean cover or total cover.
    own_importance = ""
    cover_is = "total weight"  # of a node's rows, as an expected value weighs the node
    scores_its_start = False  # whether the start is a model in its own right, as round 0

    def __init__(self, data: Dataset, settings: Settings, learner: Learner, notes: Sequence[str] = ()) -> None:
        self.data = data
        self.settings = settings
        self.learner = learner
        self.notes = notes
        self.rounds: Sequence[RoundT] = ()
        self.metrics_by_round: dict[int, Metrics] = {}
        self.stop_reason: StopReason = "early_stopping" if settings.record.why_stopped else "rounds"
        self.settled: Options = {}  # options that were not given, and were chosen for this data

    @property
    @abstractmethod
    def start(self) -> Floats:
        """One row's score before any learner, with a last axis of length 1."""

    @abstractmethod
    def loop(self, learner: Learner) -> Iterator[WorkedT]:
        """The method itself. It serves both to fit and to replay."""

    @abstractmethod
    def metrics(self, number: int = 0) -> Sequence[Metric]:
        """Those of the model after this round, in the order that tables show them."""

    @property
    @abstractmethod
    def main_metric(self) -> Metric:
        """What early stopping and the best round go by."""

    def probabilities(self, score: Floats) -> Floats:
        """(classes, rows). Only a run that has classes is asked."""
        raise NotImplementedError

    def link_formulas(self, scores: Sequence[Ref]) -> Sequence[Expr]:
        """What each of a row's scores becomes: a probability or a prediction. Most often that is the score itself."""
        return scores

    @abstractmethod
    def row_chunks(self, only: Rounds) -> Iterator[Chunk]:
        """The tidy table `rows`, for some rounds or all."""

    @property
    def mishap(self) -> str:
        """What went wrong in training, in a few words, if anything did."""
        return ""

    def summary_columns(self) -> Chunk:
        """What the tidy summary has of each round before its metrics."""
        return {}

    def closing_columns(self) -> Chunk:
        """What it has at its end, where a new column moves none that a program may read by position."""
        return {}

    def predictions(self, score: Floats) -> NDArray[Any]:
        """Each row's class, as its position among the classes, or its number."""
        return winners(score) if self.data.classes else score

    @property
    def tree_classes(self) -> Sequence[int | None]:
        """For each tree of a round, the class that it scores, or None where one tree scores them all."""
        return [None]

    def worked_rounds(self, learner: Learner) -> Iterator[WorkedT]:
        for worked in self.loop(learner):
            if not self.settings.may_stop and (worked.stop or not worked.round.kept):
                worked = replace(worked, round=replace(worked.round, kept=True), stop=None)
            yield worked

    def fit(self, progress: Progress) -> Self:
        for _ in self.fitting(progress):
            pass
        return self

    def fitting(self, progress: Progress) -> Iterator[WorkedT]:
        """Gives each round once it is recorded, so that a caller can give the run up."""
        scoreboard = _Scoreboard(self)
        losses = []
        self.rounds = rounds = list[RoundT]()
        if self.scores_its_start:
            self.metrics_by_round[0] = scoreboard.measure(0)
        for worked in self.worked_rounds(self.learner):
            rounds.append(cast(RoundT, worked.round))
            number = worked.round.number
            if worked.round.kept:
                scoreboard.add(worked)
                self.metrics_by_round[number] = scoreboard.measure(number)
                progress(number, self.settings.rounds)
                if number and self.data.held_out:
                    losses.append(self.held_out_loss(number))
            yield worked
            if worked.stop or self.settings.out_of_patience(losses):
                self.stop_reason = worked.stop or "early_stopping"
                break

    def replay(self, only: Rounds = None) -> Iterator[WorkedT]:
        """Every round, or some, with its row values."""
        trees = (member.grown for record in self.rounds for member in record.members)
        places = (place for place, record in enumerate(self.rounds, start=1) if is_among(record.number, only))
        count = max(places, default=0)
        for worked in islice(self.worked_rounds(GivenTrees(trees, self.learner)), count):
            if is_among(worked.round.number, only):
                yield worked

    @cached_property
    def accepted(self) -> Sequence[RoundT]:
        """The rounds whose learner the method accepted. Each has its line of metrics."""
        return [record for record in self.rounds if record.kept]

    @property
    def final_round(self) -> int:
        """The round whose model predicts: under early stopping the best, and otherwise the last."""
        if self.settings.record.keeps_best:
            return cast(int, self.settings.record.best)
        if self.settings.returns_to_best and self.best_round is not None:
            return self.best_round
        return self.accepted[-1].number if self.accepted else 0

    @cached_property
    def ensemble(self) -> Sequence[RoundT]:
        """The rounds that make up that model. Any later ones were only tried."""
        last = self.final_round
        return [record for record in self.accepted if record.number <= last]

    @property
    def round_numbers(self) -> list[int]:
        """Including a scored start, and a last round whose learner was not kept."""
        return sorted({*self.metrics_by_round, *(record.number for record in self.rounds)})

    @property
    def metric_columns(self) -> list[tuple[str, Metric]]:
        """Each set of rows with each metric that applies to it. A run that kept no learner has only its main one."""
        sets = self.data.row_sets
        measured = next(iter(self.metrics_by_round.values()), None)
        if measured is None:
            return [(rows, self.main_metric) for rows in sets]
        return [(rows, metric) for rows in sets for metric in self.metrics() if f"{rows}_{metric.key}" in measured]

    def held_out_loss(self, number: int) -> float:
        return float(self.main_metric.as_loss(self.metrics_by_round[number][f"holdout_{self.main_metric.key}"]))

    @cached_property
    def best_round(self) -> int | None:
        """The first with the least held-out loss."""
        losses = {number: self.held_out_loss(number) for number in self.metrics_by_round if self.data.held_out}
        least = min(losses.values(), default=0)
        return next((number for number, loss in losses.items() if loss <= least * (1 + SAME_LOSS)), None)

    @property
    def goes_by_its_record(self) -> bool:
        """Whether the round to point out is the one that a model's library found best, and not the held-out rows'."""
        record = self.settings.record
        return record.best is not None and (record.keeps_best or not self.data.held_out)

    @property
    def best_by(self) -> str:
        """As in "round 5 does best on …"."""
        return self.settings.record.best_by if self.goes_by_its_record else "the held-out rows"

    def start_score(self, rows: int, base_margin: Floats | None = None) -> Floats:
        return np.repeat(self.start, rows, axis=-1) if base_margin is None else base_margin.copy()

    def tally(self, rows: int, base_margin: Floats | None = None) -> Tally:
        """How the learners' outputs for some rows become their scores."""
        return Tally(self.start_score(rows, base_margin))

    def score(self, x: Floats, through: int | None = None, base_margin: Floats | None = None) -> Floats:
        """The raw score of any rows after some round, by default the final one."""
        tally = self.tally(x.shape[1], base_margin)
        rounds = self.ensemble if through is None else [own for own in self.accepted if own.number <= through]
        for member, leaves in leaves_by_member(rounds, x):
            tally.add(member, leaves)
        return tally.score

    def misfit(self, y: NDArray[Any], score: Floats) -> Floats:
        """Larger for a row that is fitted worse."""
        if not self.data.classes:
            return np.abs(y - self.predictions(score))  # type: ignore[no-any-return]
        return (1 - 2 * y) * score if score.ndim == 1 else -score[y, np.arange(len(y))]  # type: ignore[no-any-return]


AnyRun = Run[Round, WorkedRound]


def leaves_by_member(rounds: Iterable[Round], x: Floats) -> Iterator[tuple[Member, Ints]]:
    """Each learner of these rounds, with the leaf that each column of x ends in."""
    members = [member for record in rounds for member in record.members]
    routed = leaves_of((member.tree for member in members), x)
    return ((member, leaves) for member, (_, leaves) in zip(members, routed, strict=True))


class _Scoreboard:
    """The ensemble's metrics on the training and held-out rows, as it grows."""

    def __init__(self, run: AnyRun) -> None:
        self._run = run
        self._cohorts = {name: Cohorts(rows) for name, rows in run.data.row_sets.items()}
        self._scores = {name: run.start_score(len(rows), rows.base_margin) for name, rows in run.data.row_sets.items()}
        held_out = run.data.held_out
        self._held_out = run.tally(len(held_out), held_out.base_margin) if held_out else run.tally(0)

    def add(self, worked: WorkedRound) -> None:
        self._scores["train"] = worked.score
        for member, fit in zip(worked.round.members, worked.fits, strict=True):
            self._cohorts["train"].split(member.leaves_of(fit), len(member.tree))
            if held_out := self._run.data.held_out:
                leaves = member.tree.leaves(held_out.x)
                self._held_out.add(member, leaves)
                self._scores["holdout"] = self._held_out.score
                self._cohorts["holdout"].split(leaves, len(member.tree))

    def measure(self, number: int) -> Metrics:
        found, metrics = {}, self._run.metrics(number)
        for name, cohorts in self._cohorts.items():
            score = cohorts.share_of(self._scores[name])
            for metric in metrics:
                if (value := metric.value(cohorts.targets, score)) is not None:
                    found[f"{name}_{metric.key}"] = value
        return found


@dataclass(frozen=True, eq=False)
class Story:
    """Where a run came from: its notes, its command and its source."""

    notes: tuple[str, ...]
    command: str  # the options of the run, without its data
    source: str = ""  # of a bundled example
    differences: tuple[str, ...] = ()  # between the source's printed figures and the exact ones
    as_published: bool = True

    @property
    def credit(self) -> str:
        if not self.source:
            return ""
        if self.as_published:
            return " ".join([f"Source: {self.source}.", *self.differences])
        return f"Data from {self.source}. The options differ from the example's own, so the figures may too."
