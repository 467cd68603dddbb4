"""A run of XGBoost: its settings from the options, and its tidy columns."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from tracer.data.dataset import Dataset
from tracer.methods.gradient.loop import WorkedGradientRound, of_class
from tracer.methods.gradient.run import GradientRun, gradient_settings
from tracer.methods.xgboost.capped import CappedSimilarity
from tracer.methods.xgboost.loop import Derivatives, XGBoostSettings, xgboost
from tracer.methods.xgboost.similarity import LEAST_GAIN, Similarity
from tracer.trace.options import Options
from tracer.trace.run import Chunk, Progress
from tracer.trees.grow import Grower
from tracer.trees.learner import Fit, Learner

_DEFAULTS = {
    "learning_rate": 0.3,
    "ties": "library",
    "reg_lambda": 1.0,
    "reg_alpha": 0.0,
    "gamma": 0.0,
    "min_child_weight": 1.0,
}


def new_run(data: Dataset, given: Options) -> "XGBoostRun":
    options: Options = {**_DEFAULTS, **given}
    similarity = _similarity(options)
    shared = gradient_settings(data, options)
    derivatives = Derivatives(shared["loss"], data.train.weight)
    settings = XGBoostSettings(**shared, similarity=similarity, derivatives=derivatives, gamma=options["gamma"])
    shape = replace(settings.shape, strict=True, least_gain=similarity.scale * LEAST_GAIN)
    return XGBoostRun(data, replace(settings, shape=shape), Grower(data, shape))


def _similarity(options: Options) -> Similarity:
    """Only a fitted model has a cap, or the rules of another release."""
    penalties = options["reg_lambda"], options["reg_alpha"], options["min_child_weight"]
    fields = *penalties, options.get("gain") == "half", options.get("root_needs_cover", True)
    if cap := options.get("cap"):
        return CappedSimilarity(*fields, cap=cap, omits_alpha=options.get("cap_omits_alpha", False))
    return Similarity(*fields)


class XGBoostRun(GradientRun):
    title = "XGBoost"
    importance_method = "importance = the total gain of its splits that pruning leaves / that of all"
    cover_is = "sum of the hessians"
    settings: XGBoostSettings

    def loop(self, learner: Learner) -> Iterator[WorkedGradientRound]:
        return xgboost(self.data, self.settings, learner)

    def fitting(self, progress: Progress) -> Iterator[WorkedGradientRound]:
        """Notes the first round that the least cover leaves without a split. On a small table it is a surprise."""
        is_noted = False
        for worked in super().fitting(progress):
            if not is_noted and all(map(self._excludes_every_cut, worked.fits)):
                note = (
                    f"Round {worked.round.number} has no split: --min-child-weight "
                    f"{self.settings.similarity.least_cover:g} excluded every cut, since a side would have less cover. "
                    "Lower it to let a cut through."
                )
                self.notes, is_noted = [*self.notes, note], True
            yield worked

    def _excludes_every_cut(self, fit: Fit) -> bool:
        scores = [found["score"] for found in self.learner.candidates(fit)] if len(fit.tree) == 1 else []
        return bool(scores) and all(np.isnan(own).all() for own in scores)

    def goal_columns(self, worked: WorkedGradientRound, fit: Fit, for_class: int | None) -> Chunk:
        g, h = self.settings.derivatives.of(worked.loss, worked.y, worked.before)
        columns = {"residual": worked.loss.residual(worked.y, worked.before), "gradient": g, "hessian": h}
        return {name: of_class(values, for_class) for name, values in columns.items()}
