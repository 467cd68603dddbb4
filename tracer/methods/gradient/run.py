"""A run of gradient boosting: its settings from the options, its metrics and its tidy columns."""

from collections.abc import Iterator, Sequence
from itertools import repeat
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tracer.data.dataset import Dataset, Floats
from tracer.errors import TracerError
from tracer.methods.gradient.leaves import Leaves
from tracer.methods.gradient.loop import gradient_boosting
from tracer.methods.gradient.losses import loss_named
from tracer.methods.gradient.rounds import GradientRound, GradientSettings, WorkedGradientRound, of_class
from tracer.trace.metrics import Metric
from tracer.trace.options import Options
from tracer.trace.run import Chunk, Run
from tracer.trace.scores import winners
from tracer.trace.settings import shared_settings
from tracer.trace.tidy import row_chunk
from tracer.trees.grow import Grower
from tracer.trees.learner import GivenTrees, Learner
from tracer.trees.search import Goal
from tracer.trees.squared_error import SquaredError
from tracer.trees.tree import lone_root


def new_run(data: Dataset, options: Options) -> "GradientRun":
    if len(data.classes) > 2:
        raise TracerError("Gradient boosting here classifies two classes. Use tracer adaboost, or another --target.")
    loss = loss_named(options.get("loss", "log" if data.classes else "squared")).for_data(data, options)
    init = options.get("init", "constant")
    start = loss.start(loss.targets(data.train.y), data.train.weight)
    if init != "constant":
        start = np.zeros_like(start)
    settings = GradientSettings(**shared_settings(data, options, depth=2), loss=loss, init=init, start=start)
    return GradientRun(data, settings, Grower(data, settings.shape))


class GradientRun(Run[GradientRound, WorkedGradientRound]):
    title, scores_its_start = "Gradient boosting", True
    settings: GradientSettings

    @property
    def start(self) -> Floats:
        return self.settings.start

    @property
    def tree_classes(self) -> Sequence[int | None]:
        return [None] if self.start.ndim == 1 else range(len(self.start))

    def loop(self, learner: Learner) -> Iterator[WorkedGradientRound]:
        return gradient_boosting(self.data, self.settings, learner)

    @property
    def main_metric(self) -> Metric:
        return self.settings.loss.main_metric

    def metrics(self, number: int = 0) -> Sequence[Metric]:
        return self.settings.loss.metrics

    def predictions(self, score: Floats) -> NDArray[Any]:
        return winners(score) if self.data.classes else self.settings.loss.inverse_link(score)

    def probabilities(self, score: Floats) -> Floats:
        return self.settings.loss.probabilities(score)

    def row_chunks(self, only: int | None) -> Iterator[Chunk]:
        is_constant_start = only == 0 and 0 not in self.settings.numbers
        for worked in [self._start_as_a_round()] if is_constant_start else self.replay(only):
            record = worked.round
            predicted = worked.loss.tidy_predictions(worked.score if record.kept else worked.before)
            for member, fit in zip(record.members, worked.fits, strict=True):
                output = member.values[fit.leaves]
                own = {
                    "previous_prediction": of_class(worked.before, member.for_class),
                    "residual": fit.goal.target,
                    "tree_output": output,
                    "step": member.rate * output,
                    "prediction": of_class(worked.score, member.for_class),
                }
                own |= {name: of_class(values, member.for_class) for name, values in predicted.items()}
                if fit.draws is not None and fit.draws.rows is not None:
                    own["sampled"] = fit.draws.rows
                yield row_chunk(self.data, record.number, member, fit.leaves, own, record.kept)

    def _start_as_a_round(self) -> WorkedGradientRound:
        """A constant start, seen as trees of one leaf that are added to zero."""
        loss, y = self.settings.loss, self.settings.loss.targets(self.data.train.y)
        zero, learner = np.zeros_like(y), GivenTrees(repeat(lone_root()), self.learner)
        residuals = np.atleast_2d(loss.for_initial_tree.residual(y, zero))
        fits = [learner.fit(Goal(SquaredError(0), residual, None)) for residual in residuals]
        record = GradientRound.of(0, fits, list(np.atleast_2d(self.start)), rate=1, kept=True)
        return WorkedGradientRound(
            round=record, fits=fits, loss=loss, leaves=Leaves.of(fits), y=y, before=zero, score=zero + self.start
        )
