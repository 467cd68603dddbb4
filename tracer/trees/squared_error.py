"""The criterion of regression trees: the least squared error about each side's mean."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tracer.data.dataset import Floats, Ints
from tracer.document.handles import Handle
from tracer.maths import symbols as sym
from tracer.maths.expr import Expr, total, weighted
from tracer.maths.functions import SQRT
from tracer.trees.criterion import SIDES, Criterion, NodeTotals, SideColumns, Sums, Terms, Working
from tracer.trees.level import Level, quotient

NOISE = 1e-13  # as a share of the largest target: a difference this small is rounding
_RELATIVE_TOLERANCE = 1e-10
_LEAST_EVEN_SHARE = 1e-3


UNSPLIT = sym.squared_error.sub(sym.node).that_is("the node's squared error if left whole")


class _Side(SideColumns):
    mean = Handle(sym.mean.that_is("a side's mean"))
    error = Handle(sym.squared_error.that_is("a side's squared error"))


@dataclass(frozen=True, eq=False)
class SquaredError(Criterion):
    noise: float  # targets that differ by less than this differ only by rounding
    score_name = "squared error"
    in_caption = ("left_mean", "left_error", "score", "gain")

    @property
    def bounding_channels(self) -> int:
        """A side gains most at an extreme of its sum, and more still without the rows' weight."""
        return 1

    def totals(self, target: NDArray[Any], weight: Floats | None, level: Level) -> NodeTotals:
        mass = level.sizes.astype(float) if weight is None else level.sums(weight)
        mean = quotient(level.sums(target if weight is None else weight * target), mass)
        # Centring on each node's mean keeps the running sums small, and so accurate.
        centred = target - level.spread(mean)
        channels = [centred] if weight is None else [weight * centred, weight]
        squares = channels[0] * centred
        error = level.sums(squares)
        return NodeTotals(
            channels,
            mixed=error > mass * self.noise**2,
            cost=np.zeros(level.count),
            tolerance=_RELATIVE_TOLERANCE * error + self.noise * np.sqrt(mass * error),
            unit=np.ones(level.count),
            details={"mean": mean, "squares": squares},
            uneven=weight is not None and bool(weight.min() < _LEAST_EVEN_SHARE * weight.max()),
        )

    @staticmethod
    def mixed_formula(error: Expr, mass: Expr, noise: Expr) -> Expr:
        return error > mass * noise**2

    @staticmethod
    def tolerance_formula(error: Expr, mass: Expr, noise: Expr) -> Expr:
        return _RELATIVE_TOLERANCE * error + noise * SQRT(mass * error)

    def cost(self, left: Sums, right: Sums) -> Floats:
        """Minus the gain. About the node's mean, each side gains its sum squared over its weight."""
        cost = np.square(left.channels[0])
        cost /= left.mass
        other = np.square(right.channels[0])
        other /= right.mass
        cost += other
        return np.negative(cost, out=cost)

    def node_costs(
        self, sums: Callable[[Floats | None], Floats], target: NDArray[Any], weight: Floats | None
    ) -> Floats:
        """Up to a sum of squares, which no split changes. As in scikit-learn, per unit of the root's weight."""
        mass, centred = sums(weight), target - target.mean()
        return -quotient(sums(centred if weight is None else weight * centred) ** 2, mass) / mass[0]  # type: ignore[no-any-return]

    def extra_channels(self, totals: NodeTotals) -> Sequence[Floats]:
        return [totals.details["squares"]]

    def working(self, left: Sums, right: Sums, totals: NodeTotals, node: Ints) -> dict[str, NDArray[Any]]:
        found: dict[str, NDArray[Any]] = {}
        gain = np.zeros(len(node))
        for side, sums in zip(SIDES, (left, right), strict=True):
            *searched, squares = sums.channels
            mass = Sums(sums.rows, searched).mass
            explained = searched[0] ** 2 / mass
            found[f"{side}_rows"] = sums.rows.astype(np.intp)
            found[f"{side}_weight"] = mass
            found[f"{side}_mean"] = totals.details["mean"][node] + searched[0] / mass
            # What is left of an exact fit is cancellation, and might even be negative.
            found[f"{side}_error"] = np.where(squares - explained > 1e-14 * squares, squares - explained, 0.0)
            gain += explained
        return {"score": found["left_error"] + found["right_error"], **found, "gain": gain}

    def columns(self, terms: Terms) -> list[Working]:
        target, weight = terms.target, terms.weight
        left, right = _Side.both(terms)
        columns = []
        for side, rows in ((left, total(None, *left.where)), (right, terms.rows - left.rows)):
            columns.append(Working(side.rows, "rows", rows, side.group, "count", role="given"))
            if weight is not None:
                columns.append(Working(side.weight, "weight", total(weight, *side.where), side.group))
            mean = total(weighted(weight, target), *side.where) / (side.rows if weight is None else side.weight)
            error = total(weighted(weight, (target - side.mean) ** 2), *side.where)
            columns += [
                Working(side.mean, "mean", mean, side.group, role="step"),
                Working(side.error, "squared error", error, side.group, role="score"),
            ]
        score = terms.own("score", sym.squared_error)
        return [
            *columns,
            Working(score, "Total squared error", left.error + right.error, role="score"),
            Working(terms.own("gain", sym.gain), "Gain", terms.unsplit.called(UNSPLIT) - score, role="score"),
        ]
