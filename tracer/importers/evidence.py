"""Finds whether the rows given are those that a model was fitted to. It does not record them."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, islice, pairwise, takewhile

import numpy as np

from tracer.data.dataset import Floats
from tracer.importers.opening import Opened
from tracer.trace.rounds import WorkedRound
from tracer.trees.learner import GivenTrees

_ROUNDS_COMPARED = 5
_FEW_ROWS = 15
_SHARE_DRAWN = 1 - 1 / math.e  # of n rows, in n draws with replacement


@dataclass(frozen=True, eq=False)
class Evidence:
    opened: Opened

    def _as_we_would_value(self, number: int) -> WorkedRound:
        """A round as our method would have valued its trees, after the model's own earlier ones."""
        run = self.opened.run()
        *earlier, own = self.opened.trees[:number]
        trees = [*chain.from_iterable(earlier), *(tree.bare() for tree in own)]
        return next(islice(run.worked_rounds(GivenTrees(trees, run.learner)), number - 1, None))

    @cached_property
    def _first_round(self) -> WorkedRound:
        return self._as_we_would_value(1)

    def _scores(self) -> Iterator[Floats]:
        """The model's own, of the training rows: at the start, and after each round."""
        run = self.opened.run()
        train = self.opened.data.train
        yield run.start_score(len(train), train.base_margin)
        for worked in run.worked_rounds(run.learner):
            yield worked.score

    @cached_property
    def gives_its_values(self) -> bool:
        """Whether the rows and our formulas give the first trees' own leaf values, or their α."""
        return self._gives_the_values_of(1)

    @property
    def misfit(self) -> float:
        """The mean squared difference between the model's scores after its first round, and ours."""
        _, theirs = islice(self._scores(), 2)
        return float(np.mean((self._first_round.score - theirs) ** 2))

    def _gives_the_values_of(self, number: int) -> bool:
        start, theirs = islice(self._scores(), number - 1, number + 1)
        ours = self._first_round if number == 1 else self._as_we_would_value(number)
        room = 1e-4 * np.abs(theirs - start).max() + self.opened.model.tolerance * np.abs(theirs).max()
        return bool(np.abs(ours.score - theirs).max() <= room)

    def _could_be_sampled(self, share: float) -> bool:
        """Whether trees that saw this share of the rows could have taken the model's first steps.

        The steps that all the rows call for differ from them. The squared difference, as a part of the steps' own
        square, is about 1 − share at most, even for trees of pure noise. For unrelated rows it is 1 or more.
        """
        options = dict(self.opened.model.options)
        for penalty in options.keys() & {"reg_lambda", "reg_alpha"}:  # a penalty counts for more beside fewer rows
            options[penalty] /= share
        unsampled = Evidence(replace(self.opened, model=replace(self.opened.model, options=options)))
        steps = list(islice(pairwise(self._scores()), _ROUNDS_COMPARED))
        if (
            self.opened.model.alphas
        ):  # AdaBoost.R2 adds no steps. Its first tree fits the target, so measure it from its mean
            first = steps[0][1]
            steps = [(np.full_like(first, first.mean()), first)]
        difference = size = 0.0
        for number, (before, theirs) in enumerate(steps, 1):
            ours = unsampled._as_we_would_value(number).score
            difference += np.average((ours - theirs) ** 2, axis=-1, weights=self.opened.data.train.weight).sum()
            size += np.average((theirs - before) ** 2, axis=-1, weights=self.opened.data.train.weight).sum()
        # A sample of a few rows can give almost any step, and a quantile needs more of them than a mean does.
        few = _FEW_ROWS * (2 if options.get("loss") in ("absolute", "quantile") else 1)
        luck = (few / (share * len(self.opened.data.train))) ** 2
        return not size or difference <= (1 - share / 2 + luck) * size

    @cached_property
    def _leaf_amounts(self) -> list[Floats]:
        """How much of these rows each leaf of the first tree gets, in each way that the library might count."""
        tree = self.opened.trees[0][0]
        fit = self._first_round.fits[0]
        if self.opened.model.mass_is == "weight":
            countings = [fit.node_sums(fit.goal.weight)]
        else:  # only some libraries count a row of no weight
            countings = [fit.node_sums(None), replace(fit, seen=None).node_sums(None)]
        return [own[tree.is_leaf] for own in countings]

    @cached_property
    def _share_recorded(self) -> float:
        """Of these rows, in the first tree's leaves."""
        tree = self.opened.trees[0][0]
        return float(tree.mass[tree.is_leaf].sum() / self._leaf_amounts[-1].sum())

    @cached_property
    def fills_its_leaves(self) -> bool:
        """Whether the first tree's leaves get as many rows as they record, allowing for any sampling."""
        tree = self.opened.trees[0][0]
        share = self.opened.model.share
        ours, theirs = self._leaf_amounts[-1], tree.mass[tree.is_leaf]
        if len(tree) == 1 and not theirs.any():  # older releases of LightGBM do not count a lone root's rows
            return True
        if share == 1:
            return any(np.allclose(own, theirs, rtol=1e-3) for own in self._leaf_amounts)
        is_a_sample = bool(self.opened.model.alphas) or (theirs <= ours * 1.001).all()  # AdaBoost may draw a row twice
        noise = 4 / math.sqrt(len(self.opened.data.train))
        return bool(is_a_sample) and (share is None or abs(self._share_recorded - share) <= noise)

    @property
    def rounds_borne_out(self) -> int:
        """How many rounds, from the first, have just the values that all the rows give."""
        if self.opened.model.share not in (1, None) or not self.fills_its_leaves:
            return 0
        return len(list(takewhile(self._gives_the_values_of, range(1, len(self.opened.trees) + 1))))

    def doubts(self) -> list[str]:
        """Notes on what the rows leave unexplained."""
        model = self.opened.model
        opening = "These rows do not look like the ones that the model was trained on"
        advice = "Check the target and the weights."
        if model.base_margin_name:
            advice += f" If it was fitted with {model.base_margin_name}, give that to from_model as base_margin=."
        if np.isnan(model.absent) and not self.opened.data.train.x.all():
            advice += " Give the sparse matrix, if it was fitted to one: it takes an absent entry for a gap, not for 0."
        advice += " The trees and predictions are the model's, but the rest is worked out from these rows."
        if not self.fills_its_leaves:
            return [f"{opening}: its first tree's leaves record other amounts of them. {advice}"]
        has_no_split = all(len(tree) == 1 for tree in self.opened.trees[0])  # each library has its own value for that
        if self.gives_its_values or has_no_split or not model.has_usual_leaves:
            return []
        share = _SHARE_DRAWN if model.alphas and model.share is None else model.share or self._share_recorded
        if share > 0.999:
            return [f"{opening}: they give its first tree other values. {advice}"]
        if self._could_be_sampled(share):
            return []
        return [f"{opening}, unless its samples were unlike the rest: they give its first trees other values. {advice}"]


def likeliest(opened: Opened) -> Opened:
    """Of the sets of rules that the model may have been fitted by, it takes the first that the rows best bear out."""
    model = opened.model
    if not model.alternatives:
        return opened
    first_rounds = model.rounds[:_ROUNDS_COMPARED]
    best, most = model, 0
    for changes in [{}, *model.alternatives]:
        changed = replace(model, **changes)
        count = Evidence(replace(opened, model=replace(changed, rounds=first_rounds))).rounds_borne_out
        if count > most:
            best, most = changed, count
        if most == len(first_rounds):
            break
    return replace(opened, model=best)
