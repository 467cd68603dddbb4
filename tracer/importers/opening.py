"""A method's own loop replays a model's trees on the rows given, and is checked against the model."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from itertools import repeat
from typing import Any

import numpy as np

from tracer.data.dataset import Dataset, Floats, Rows
from tracer.errors import TracerError
from tracer.frozen import frozen
from tracer.importers.columns import class_order
from tracer.importers.fitted import FittedModel, FittedTree, fitted_tree
from tracer.methods import METHODS
from tracer.methods.gradient.rounds import GradientSettings
from tracer.methods.xgboost.rounds import XGBoostSettings
from tracer.trace.rounds import WorkedRound
from tracer.trace.run import AnyRun
from tracer.trees.grow import Grower
from tracer.trees.learner import GivenTrees
from tracer.trees.shape import BEYOND

_ROWS_CHECKED = 2_000


@frozen
class Opened:
    model: FittedModel
    data: Dataset

    @cached_property
    def _order(self) -> list[int]:
        return class_order(self.model, self.data)

    def _in_our_order(self, by_score: Sequence[Any]) -> list[Any]:
        return [by_score[place] for place in self._order] if len(by_score) > 1 else list(by_score)

    @cached_property
    def _settings_run(self) -> AnyRun:
        """The run that our method would make under the model's settings."""
        return METHODS[self.model.method].run(self.data, {**self.model.options, "rounds": len(self.model.rounds)})

    @cached_property
    def _start(self) -> Floats:
        ours = self._settings_run.start
        if self.model.start is not None:
            return np.reshape(self._in_our_order(list(self.model.start)), ours.shape)
        # A softmax's start is here the logarithms of the classes' shares, without centring.
        return ours if ours.ndim == 1 else ours - np.log(np.exp(ours).sum())

    @cached_property
    def trees(self) -> list[list[FittedTree]]:
        model, x, rounds = self.model, self.data.train.x, list[list[FittedTree]]()
        beyond = 2 * np.fmax.reduce(np.abs(x), axis=1) + BEYOND
        for nodes, say in zip(model.rounds, model.says or repeat(1.0), strict=False):
            trees = [fitted_tree(own, say, beyond, x.size) for own in self._in_our_order(nodes)]
            rounds.append(
                [self._with_our_outputs(tree, place, is_first=not rounds) for place, tree in enumerate(trees)]
            )
        return rounds

    def _with_our_outputs(self, tree: FittedTree, place: int, is_first: bool) -> FittedTree:
        if tree.outputs.dtype.kind == "i":
            return replace(tree, outputs=np.argsort(self._order)[tree.outputs])
        if is_first and self.model.start is None:
            return replace(
                tree, outputs=tree.outputs - self._start.ravel()[place] / self.model.options["learning_rate"]
            )
        return tree

    def run(self, rows: Rows | None = None) -> AnyRun:
        """Ready to fit, on the data or on only these rows of it."""
        model, ours, data = self.model, self._settings_run, self.data
        data = data if rows is None else replace(data, train=rows, held_out=None)
        trees = [tree for own in self.trees for tree in own]
        depth = max(1, *(tree.stages for tree in trees))
        shape = replace(ours.settings.shape, depth=depth, strict=model.strict, least_gain=None, ranks_cuts=True)
        settings = replace(ours.settings, shape=shape, may_stop=False)
        if isinstance(settings, GradientSettings):
            settings = replace(settings, start=self._start)
        if isinstance(settings, XGBoostSettings):
            derivatives = replace(settings.derivatives, softmax_factor=model.softmax_hessian)
            settings = replace(settings, gamma=None, derivatives=derivatives)
        run = type(ours)(data, settings, GivenTrees(trees, Grower(data, shape)))
        run.title = model.name
        return run

    def check_predictions(self) -> list[str]:
        """On rows from all over the table. Gives a note if there is no library to ask."""
        model, train = self.model, self.data.train
        if model.answers is None:
            return [f"{model.name} is not installed, so the predictions were not checked against its own."]
        which = np.linspace(0, len(train) - 1, min(len(train), _ROWS_CHECKED)).astype(np.intp)
        rows = Rows(train.x[:, which].copy(), train.y[which], None, train.numbers[which], None, {})
        run, theirs = self.run(rows), model.answers(np.ascontiguousarray(rows.x.T)).T
        run.rounds = []
        for worked in run.worked_rounds(run.learner):
            run.rounds.append(worked.round)
        ours = run.probabilities(worked.score) if model.says and model.classes else worked.score
        theirs = theirs[self._order] if theirs.ndim > 1 else theirs
        if not (gap := np.abs(ours - theirs).max()) <= model.tolerance * max(1, np.abs(theirs).max()):
            raise TracerError(
                f"The trees that were read from this {model.name} model miss its own predictions, by up to {gap:.3g}. "
                "It has a setting, or comes from a version, that cannot be followed."
            )
        return []

    @cached_property
    def _first_round(self) -> WorkedRound:
        """As our method would have valued the model's first trees."""
        run = self.run()
        return next(run.worked_rounds(GivenTrees([tree.bare() for tree in self.trees[0]], run.learner)))

    @cached_property
    def gives_its_values(self) -> bool:
        """Whether the rows and our formulas give the first trees' own leaf values, or their α."""
        run = self.run()
        ours, theirs = self._first_round.score, next(run.worked_rounds(run.learner)).score
        room = 1e-4 * np.abs(theirs - run.start).max() + self.model.tolerance * np.abs(theirs).max()
        return bool(np.abs(ours - theirs).max() <= room)

    @cached_property
    def fills_its_leaves(self) -> bool:
        """Whether the first tree's leaves get as many rows as they record, allowing for any sampling."""
        tree, fit, share = self.trees[0][0], self._first_round.fits[0], self.model.share
        if self.model.mass_is == "weight":
            countings = [fit.node_sums(fit.goal.weight)]
        else:  # only some libraries count a row of no weight
            countings = [fit.node_sums(None), replace(fit, seen=None).node_sums(None)]
        ours, theirs = countings[-1][tree.is_leaf], tree.mass[tree.is_leaf]
        if share == 1:
            return any(np.allclose(own[tree.is_leaf], theirs, rtol=1e-3) for own in countings)
        is_a_sample = bool(self.model.says) or (theirs <= ours * 1.001).all()  # AdaBoost may draw a row twice
        noise = 4 / math.sqrt(len(self.data.train))
        return bool(is_a_sample) and (share is None or abs(theirs.sum() / ours.sum() - share) <= noise)

    def doubts(self) -> list[str]:
        """Notes on what the rows leave unexplained."""
        share, opening = self.model.share, "These rows do not look like the ones that the model was trained on"
        advice = (
            "Check the target and the weights; give class weights, such as scale_pos_weight, as the rows' weights. "
            "The trees and predictions are the model's, but the rest is worked out from these rows."
        )
        if not self.fills_its_leaves:
            return [f"{opening}: its first tree's leaves record other amounts of them. {advice}"]
        is_sampled = bool(self.model.says) if share is None else share < 1
        if self.gives_its_values or is_sampled:
            return []
        other_cause = "sampled them" if share is None else "caps its steps or takes another kind of median"
        return [f"{opening}, unless it {other_cause}: they give its first tree other values. {advice}"]
