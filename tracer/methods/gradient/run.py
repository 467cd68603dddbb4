"""A run of gradient boosting: its settings from the options, its metrics and its tidy columns."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import chain, repeat
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from tracer.data.dataset import Dataset, Floats
from tracer.errors import TracerError
from tracer.maths.expr import Expr, Ref
from tracer.methods.gradient.loop import (
    GradientRound,
    GradientSettings,
    WorkedGradientRound,
    gradient_boosting,
    of_class,
)
from tracer.methods.gradient.losses import LOSS_OPTIONS, LOSSES, loss_named
from tracer.methods.gradient.losses.links import LinkedLoss
from tracer.methods.gradient.losses.loss import Loss
from tracer.trace.metrics import Metric, Targets
from tracer.trace.options import Options
from tracer.trace.rounds import Rounds, is_among
from tracer.trace.run import Chunk, Progress, Run
from tracer.trace.scores import winners
from tracer.trace.settings import EXACT, shared_settings
from tracer.trace.tidy import row_chunk
from tracer.trees.grow import Grower
from tracer.trees.learner import Fit, GivenTrees, Goal, Learner
from tracer.trees.squared_error import SquaredError
from tracer.trees.tree import lone_root

LEAST_RISE = 1e-9  # as a share of the loss at the start; a smaller rise is rounding


def new_run(data: Dataset, options: Options) -> "GradientRun":
    settings = GradientSettings(**gradient_settings(data, options))
    for option in LOSS_OPTIONS.values():
        if option.name in options and option not in LOSSES[settings.loss.name].options:
            takers = " or ".join(name for name, entry in LOSSES.items() if option in entry.options)
            raise TracerError(f"{option.flag} is for --loss {takers}, but the loss here is {settings.loss.name}.")
    return GradientRun(data, settings, Grower(data, settings.shape))


def gradient_settings(data: Dataset, options: Options) -> dict[str, Any]:
    """The fields of GradientSettings."""
    shared = shared_settings(data, options, depth=2)
    name = options.get("loss", {0: "squared", 2: "log"}.get(len(data.classes), "softmax"))
    own_options = {option.name: options[option.name] for option in LOSSES[name].options if option.name in options}
    for_data = options.get("loss_for_data", loss_named(name).for_data)  # a fitted model may have its own form of it
    loss = replace(for_data(data, **own_options), carry=shared["carry"])
    init = options.get("init", "constant")
    return shared | {"loss": loss, "init": init, "start": loss.carry(_start(data, loss, init))}


def _start(data: Dataset, loss: Loss, init: str | float) -> Floats:
    best = loss.start(loss.targets(data.train.y), data.train.weight)
    if isinstance(init, str):
        return best if init == "constant" else np.zeros_like(best)
    if best.ndim > 1:
        raise TracerError(
            f"--init {init:g}: {loss.name} loss starts with a score for each class. Use constant or zero."
        )
    with np.errstate(all="ignore"):
        start = loss.link(np.array([init]))
    if not abs(start[0]) <= loss.largest_score:
        raise TracerError(
            f"--init {init:g} is not a prediction that {loss.name} loss can make. The best constant here predicts "
            f"{loss.inverse_link(best)[0]:.3g}."
        )
    return start


class GradientRun(Run[GradientRound, WorkedGradientRound]):
    title, scores_its_start = "Gradient boosting", True
    importance_method = "A split gains the fall in the squared error of its residuals"
    settings: GradientSettings
    overshot: Sequence[int] = ()  # the rounds that raised the training loss
    ends_worse = False  # whether the last round leaves that loss above its start

    def at_rate(self, rate: float) -> Self:
        """The same run, ready to fit."""
        return type(self)(self.data, replace(self.settings, learning_rate=rate), self.learner, self.notes)

    def fitting(self, progress: Progress) -> Iterator[WorkedGradientRound]:
        self.overshot = overshot = list[int]()
        first, is_stuck = None, False
        for worked in super().fitting(progress):
            if worked.round.number and worked.round.kept:
                first = first or worked
                if self._loss_rises(worked, worked):
                    overshot.append(worked.round.number)
                self.ends_worse = self._loss_rises(first, worked)
                if self.settings.carry != EXACT and not is_stuck and (worked.score == worked.before).all():
                    note = (
                        f"Round {worked.round.number} changes nothing, since its figures round to 0. Carry more digits."
                    )
                    self.notes, is_stuck = [*self.notes, note], True
            yield worked

    def _loss_rises(self, first: WorkedGradientRound, last: WorkedGradientRound) -> bool:
        """Whether the training loss is greater after the last of some rounds than before the first."""
        if not first.loss.is_its_main_metric:
            rises = first.loss.rises(first.y, first.before, last.score)
            return Targets(first.y, self.data.train.weight).mean(rises) > LEAST_RISE
        name, numbers = f"train_{self.main_metric.key}", (0, first.round.number - 1, last.round.number)
        start, before, after = (self.metrics_by_round[number][name] for number in numbers)
        return after - before > LEAST_RISE * start

    @property
    def mishap(self) -> str:
        """Trees that see only some rows raise the loss a little now and then, and that is no mishap."""
        if self.settings.sampling.subsample < 1:
            return "ends above its start" * self.ends_worse
        return f"overshot in round {self.overshot[0]}" if self.overshot else ""

    @property
    def start(self) -> Floats:
        return self.settings.start

    @property
    def tree_classes(self) -> Sequence[int | None]:
        return [None] if self.start.ndim == 1 else range(len(self.start))

    def loop(self, learner: Learner) -> Iterator[WorkedGradientRound]:
        return gradient_boosting(self.data, self.settings, learner)

    @cached_property
    def main_metric(self) -> Metric:
        return self.settings.loss.main_metric

    def metrics(self, number: int = 0) -> Sequence[Metric]:
        return self._metrics

    @cached_property
    def _metrics(self) -> Sequence[Metric]:
        """Every round asks for them, and a loss builds their formulas afresh."""
        return self.settings.loss.metrics

    def predictions(self, score: Floats) -> NDArray[Any]:
        return winners(score) if self.data.classes else self.settings.loss.prediction(score)

    def probabilities(self, score: Floats) -> Floats:
        return self.settings.loss.probabilities(score)

    def link_formulas(self, scores: Sequence[Ref]) -> Sequence[Expr]:
        loss = self.settings.loss
        return [loss.prediction_formula(score, scores) for score in scores] if isinstance(loss, LinkedLoss) else scores

    def row_chunks(self, only: Rounds) -> Iterator[Chunk]:
        has_constant_start = only is not None and is_among(0, only) and 0 not in self.settings.numbers
        for worked in chain([self._start_as_a_round()] if has_constant_start else [], self.replay(only)):
            record = worked.round
            predicted = worked.loss.tidy_predictions(worked.score if record.kept else worked.before)
            for member, fit in zip(record.members, worked.fits, strict=True):
                leaves = member.leaves_of(fit)
                own = {
                    "previous_prediction": of_class(worked.before, member.for_class),
                    **self.goal_columns(worked, fit, member.for_class),
                    "tree_output": member.values[leaves],
                    "step": member.steps[leaves],
                    "prediction": of_class(worked.score, member.for_class),
                }
                own |= {name: of_class(values, member.for_class) for name, values in predicted.items()}
                if fit.draws is not None and fit.draws.rows is not None:
                    own["sampled"] = fit.draws.rows
                yield row_chunk(self.data, record.number, member, leaves, own, record.kept)

    def goal_columns(self, worked: WorkedGradientRound, fit: Fit, for_class: int | None) -> Chunk:
        """In the table `rows`, what a tree is fitted to."""
        return {"residual": fit.goal.target}

    def _start_as_a_round(self) -> WorkedGradientRound:
        """A constant start, seen as trees of one leaf that are added to zero."""
        loss, y = self.settings.loss, self.settings.loss.targets(self.data.train.y)
        zero, learner = np.zeros_like(y), GivenTrees(repeat(lone_root()), self.learner)
        residuals = np.atleast_2d(loss.for_initial_tree.residual(y, zero))
        fits = [learner.fit(Goal(SquaredError(0), residual, None)) for residual in residuals]
        trees = [fit.tree for fit in fits]
        record = GradientRound.of(0, trees, list(np.atleast_2d(self.start)), rate=1, carry=EXACT, kept=True)
        score = self.start_score(len(self.data.train), self.data.train.base_margin)
        return WorkedGradientRound(round=record, fits=fits, loss=loss, y=y, before=zero, score=score)
