"""XGBoost (Chen and Guestrin, 2016), by the library's exact method: its loop, and what that takes and gives."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, final

import numpy as np
from numpy.typing import NDArray

from tracer.data.dataset import Bools, Dataset, Floats, Ints
from tracer.maths import symbols as sym
from tracer.maths.captions import equation
from tracer.maths.expr import Expr, Ref
from tracer.maths.functions import AT_LEAST
from tracer.methods.gradient.leaves import Leaves, RowCells
from tracer.methods.gradient.loop import (
    GradientRound,
    GradientSettings,
    ValuedTree,
    WorkedGradientRound,
    reason_to_stop,
)
from tracer.methods.gradient.losses.classes import Softmax
from tracer.methods.gradient.losses.links import NewtonLoss
from tracer.methods.gradient.losses.loss import Constant, Loss
from tracer.methods.xgboost.similarity import Similarity
from tracer.trace.rounds import StopReason
from tracer.trees.learner import Fit, Goal, Learner
from tracer.trees.tree import Tree, pruned, surviving_splits

SAME_GAIN = 1e-10  # a gain within this share of γ has reached it
LEAST_HESSIAN = 1e-16  # as in the library, so that a cover is never 0


def xgboost(data: Dataset, settings: XGBoostSettings, learner: Learner) -> Iterator[WorkedGradientRound]:
    """y, F, g and h are (rows,), or with a tree a class (classes, rows).

    The caller stops at the first round that gives a reason to.
    """
    y, weight = settings.loss.targets(data.train.y), data.train.weight
    F = settings.start + np.zeros_like(y) if data.train.base_margin is None else data.train.base_margin

    for number in settings.numbers:
        # Grow a tree on each row's first and second derivative of the loss.
        loss = settings.loss.in_round(y, F, weight)
        g, h = settings.derivatives.of(loss, y, F)
        goals = [Goal(settings.similarity, *own) for own in zip(np.atleast_2d(g), np.atleast_2d(h), strict=True)]
        fits = list(map(learner.fit, goals, settings.sampling.draws(data, number, len(goals))))

        # Prune it, give its leaves their values, and take a step that way.
        trees = [finished(fit, settings, code if F.ndim > 1 else None) for code, fit in enumerate(fits)]
        if loss.renews_leaves:
            trees = [renewed(trees[0], fits[0], loss, y, F, weight)]
        steps = np.reshape([tree.steps[tree.leaves_of(fit)] for tree, fit in zip(trees, fits, strict=True)], F.shape)
        new_F = loss.as_held(F + steps)

        rejection: StopReason | None = "underflow" if loss.overflows(F, steps) else None
        yield WorkedGradientRound(
            round=GradientRound(number=number, members=trees, kept=not rejection),
            fits=fits,
            loss=loss,
            y=y,
            before=F,
            score=new_F,
            stop=rejection or reason_to_stop(data, loss, new_F),
        )
        F = new_F


def finished(fit: Fit, settings: XGBoostSettings, for_class: int | None) -> PrunedTree:
    """G, H, gain and the like have an entry a node of the grown tree."""
    grown, similarity = fit.tree, settings.similarity
    G, H = fit.node_sums(fit.goal.target), similarity.some_cover(fit.node_sums(fit.goal.weight))
    gain = similarity.gains(grown, G, H)

    stays = surviving_splits(grown, settings.is_strong(gain))
    tree, home = pruned(grown, stays)
    values = similarity.leaf_values(G, H, grown.stored("extra_lambda", 0.0))
    values = grown.stored("outputs", values)[np.isin(grown.number, tree.number)]
    return PrunedTree(
        tree=tree,
        values=settings.carry(values),
        rate=settings.learning_rate,
        carry=settings.carry,
        for_class=for_class,
        before_pruning=Grown(grown, G, H, gain, stays, home),
    )


def renewed(tree: PrunedTree, fit: Fit, loss: Loss, y: Floats, F: Floats, weight: Floats | None) -> PrunedTree:
    """Gradients that say only which side a row is on do not say how far to step. So each leaf looks at y − F itself."""
    if fit.tree.stored("outputs", None) is not None:
        return tree
    leaves = Leaves(tree.leaves_of(fit), weight, [len(tree.tree)])
    return replace(tree, values=loss.leaf_values(leaves, y, F, loss.residual(y, F)))


@dataclass(frozen=True, eq=False, kw_only=True)
class XGBoostSettings(GradientSettings):
    similarity: Similarity
    derivatives: Derivatives
    gamma: float | None  # None for given trees, which are taken as they are

    @property
    def constants(self) -> list[Constant]:
        return [*self.loss.constants, *self.similarity.constants]

    def is_strong(self, gain: Floats) -> Bools:
        return gain >= (-np.inf if self.gamma is None else self.gamma * (1 - SAME_GAIN))


class Grown(NamedTuple):
    """A tree before pruning. Each array has an entry a node."""

    tree: Tree
    G: Floats
    H: Floats
    gain: Floats  # 0 for a leaf
    stays: Bools  # whether it is a split that pruning keeps
    home: Ints  # the node of the pruned tree that has its rows


@final
@dataclass(frozen=True, eq=False, kw_only=True)
class PrunedTree(ValuedTree):
    before_pruning: Grown

    @property
    def grown(self) -> Tree:
        return self.before_pruning.tree

    def leaves_of(self, fit: Fit) -> Ints:
        return self.before_pruning.home[fit.leaves]

    def of_remaining(self, of_grown: Floats) -> Floats:
        """The entries of the nodes that pruning leaves."""
        return of_grown[np.isin(self.grown.number, self.tree.number)]

    def split_columns(self) -> dict[str, NDArray[Any]]:
        grown = self.before_pruning
        return {"gain": self.of_remaining(grown.gain), "cover": self.of_remaining(grown.H)}

    def candidate_columns(self) -> dict[str, NDArray[Any]]:
        return {"pruned": ~self.grown.is_leaf & ~self.before_pruning.stays}


@dataclass(frozen=True, eq=False)
class Derivatives:
    loss: Loss
    weight: Floats | None
    softmax_factor: float = 2.0  # the library doubles the softmax's hessian, in place of Friedman's (K − 1) / K

    @property
    def _factor(self) -> float:
        return self.softmax_factor if isinstance(self.loss, Softmax) else 1

    def _scaled(self, curvature: Any) -> Any:
        """Of an array or a formula."""
        return curvature if self._factor == 1 else self._factor * curvature

    def of(self, loss: Loss, y: Floats, F: Floats) -> tuple[Floats, Floats]:
        """`loss` is the loss as it stands in this round."""
        g, h = loss.derivatives(y, F)
        if isinstance(loss, NewtonLoss):
            h = np.maximum(self._scaled(h), LEAST_HESSIAN)
        return (g, h) if self.weight is None else (self.weight * g, self.weight * h)

    def formulas(self, row: RowCells, weight: Ref) -> tuple[Expr, Expr]:
        g, h = self.loss.derivative_formulas(row)
        if isinstance(self.loss, NewtonLoss):
            h = AT_LEAST(self._scaled(h), LEAST_HESSIAN)
        return (g, h) if self.weight is None else (weight * g, weight * h)

    def equations(self, row: RowCells, weight: Ref) -> list[Expr]:
        g, h = self.formulas(row, weight)
        return [*self.loss.link_equations(row), equation(sym.gradient, g), equation(sym.hessian, h)]
