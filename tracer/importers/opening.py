"""A method's own loop replays a model's trees on the rows given."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import repeat
from typing import Any

import numpy as np

from tracer.data.columns import word_for
from tracer.data.dataset import Dataset, Floats, Rows
from tracer.importers.fitted import FittedModel
from tracer.importers.fitted_trees import FittedTree, fitted_trees
from tracer.methods import METHODS
from tracer.methods.gradient.loop import GradientSettings, given_rounds
from tracer.methods.xgboost.loop import XGBoostSettings
from tracer.trace.run import AnyRun
from tracer.trees.grow import Grower
from tracer.trees.learner import GivenTrees, Learner
from tracer.trees.shape import TreeShape

_SUREST = -np.log(1e-15)  # LightGBM gives no class a smaller share at the start


@dataclass(frozen=True, eq=False)
class Opened:
    model: FittedModel
    data: Dataset
    explainer: Callable[[Dataset, TreeShape], Learner] = Grower  # lists the candidates of its splits

    @cached_property
    def order(self) -> list[int]:
        return class_order(self.model, self.data)

    def _in_our_order(self, by_score: Sequence[Any]) -> list[Any]:
        return [by_score[place] for place in self.order] if len(by_score) > 1 else list(by_score)

    @cached_property
    def _settings_run(self) -> AnyRun:
        """The run that our method would make under the model's settings."""
        return METHODS[self.model.method].run(self.data, {**self.model.options, "rounds": len(self.model.rounds)})

    @cached_property
    def _start(self) -> Floats:
        ours = self._settings_run.start
        if self.model.start is not None:
            return np.reshape(self._in_our_order(list(self.model.start)), ours.shape)
        if self.data.train.base_margin is not None:  # which stood in for the best constant
            return np.zeros_like(ours)
        # A softmax's start is here the logarithms of the classes' shares, without centring.
        start = ours if ours.ndim == 1 else ours - np.log(np.exp(ours).sum())
        return np.clip(start, -_SUREST, _SUREST) if self.model.classes else start

    @cached_property
    def trees(self) -> list[list[FittedTree]]:
        rounds = [self._in_our_order(nodes) for nodes in self.model.rounds]
        by_round = zip(rounds, self.model.alphas or repeat(1.0), strict=False)
        alphas = [alpha for own, alpha in by_round for _ in own]
        trees = iter(fitted_trees([nodes for own in rounds for nodes in own], alphas, self.data))
        return [
            [self._with_our_outputs(next(trees), place, is_first=not earlier) for place in range(len(own))]
            for earlier, own in enumerate(rounds)
        ]

    def _with_our_outputs(self, tree: FittedTree, place: int, is_first: bool) -> FittedTree:
        if tree.outputs.dtype.kind == "i":
            return replace(tree, outputs=np.argsort(self.order)[tree.outputs])
        if is_first and self.model.start is None:
            start = self._start.ravel()[place]
            return replace(tree, outputs=tree.outputs - start / self.model.options["learning_rate"])
        return tree

    def run(self, rows: Rows | None = None) -> AnyRun:
        """Ready to fit, on the data or on only these rows of it."""
        model = self.model
        ours = self._settings_run
        data = self.data if rows is None else replace(self.data, train=rows, held_out=None)
        trees = [tree for own in self.trees for tree in own]
        depth = max(1, *(tree.stages for tree in trees))
        shape = replace(ours.settings.shape, depth=depth, strict=model.strict, least_gain=None, ranks_cuts=True)
        settings = replace(ours.settings, shape=shape, may_stop=False)
        settings = replace(settings, record=model.record, returns_to_best=model.record.keeps_best)
        if isinstance(settings, GradientSettings):
            settings = replace(settings, start=self._start)
        if isinstance(settings, XGBoostSettings):
            derivatives = replace(settings.derivatives, weight=data.train.weight, softmax_factor=model.softmax_hessian)
            settings = replace(settings, gamma=None, derivatives=derivatives)
        run = type(ours)(data, settings, GivenTrees(trees, self.explainer(data, shape)))
        run.title = model.name
        run.own_importance = model.own_importance
        run.cover_is = model.cover_is or run.cover_is
        return run

    @cached_property
    def predictor(self) -> AnyRun:
        """A run that scores rows as the whole one will. It has no metrics, and so is ready at once."""
        run = self.run(self.data.train.take(np.arange(1)))
        if isinstance(run.settings, GradientSettings):
            run.rounds = given_rounds(run.settings, self.trees)
        else:  # a vote's members are made by its loop, which is quick on one row
            run.rounds = [worked.round for worked in run.worked_rounds(run.learner)]
        run.data = self.data
        return run


def class_order(model: FittedModel, data: Dataset) -> list[int]:
    """For each of our classes, its place among the model's. A booster's are in sort order, as ours are."""
    theirs, ours = [word_for(label) for label in model.labels], [word_for(label) for label in data.classes]
    if not theirs:
        return list(range(model.classes))
    return [theirs.index(label) for label in ours]
