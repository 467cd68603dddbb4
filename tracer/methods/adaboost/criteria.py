"""The criteria that only AdaBoost has: those of the textbook's two candidate tables, and those that pick from a pool.

The textbook is Ayyadevara's Pro Machine Learning Algorithms, chapter 6. A pool's classifier has on its left the rows
for which it says the negative class.
"""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tracer.data.dataset import Floats, Ints
from tracer.maths import symbols as sym
from tracer.maths.expr import HALF, Expr, Ref, added, guard, total, when
from tracer.maths.functions import ABS
from tracer.trees.class_criteria import SPLIT_ERROR, TOLERANCE, ClassCriterion, ClassSide, Gini, opposite_formula
from tracer.trees.criterion import SIDES, NodeTotals, Sums, Terms, Working
from tracer.trees.level import Level


class CountedGini(Gini):
    """Gini impurity times row count. It needs equal weights, under which it ranks as weighted Gini does."""

    def working(self, left: Sums, right: Sums, totals: NodeTotals, node: Ints) -> dict[str, NDArray[Any]]:
        found = super().working(left, right, totals, node)
        return found | {"score": found["score"] * totals.details["rows"][node]}

    def tolerance_formula(self, mass: Expr, rows: Expr) -> Expr:
        return TOLERANCE * rows

    def columns(self, terms: Terms) -> list[Working]:
        sides = ClassSide.both(terms)
        columns = [column for side in sides for column in self.share_columns(terms, side, None, side.rows)]
        for side in sides:
            columns.append(
                Working(
                    side.rows, f"{side.side} node", total(None, *side.where), "# of observations", "count", role="given"
                )
            )
        score = added(side.rows * side.impurity for side in sides)
        return [*columns, Working(terms.own("score", sym.impurity), "Weighted impurity", score, role="score")]


class ShareError(ClassCriterion):
    """The least weighted error, the side with the greater unweighted share of the positive class voting for it."""

    score_name = "weighted error"
    votes_in_pairs = True
    remark = "The side with the greater unweighted share of the positive class predicts it, and the other the opposite"
    in_caption = ("left_share", "left_error", "score")

    def totals(self, target: NDArray[Any], weight: Floats | None, level: Level) -> NodeTotals:
        totals = super().totals(target, weight, level)
        return replace(totals, channels=[*totals.channels, target.astype(float)])

    @staticmethod
    def _share(sums: Sums) -> Floats:
        return sums.channels[2] / np.maximum(sums.rows, 1)

    def votes(self, left: Sums, right: Sums) -> tuple[Ints, Ints]:
        vote = (self._share(left) > self._share(right)).astype(np.intp)
        return vote, 1 - vote

    def cost(self, left: Sums, right: Sums) -> Floats:
        vote, _ = self.votes(left, right)
        return np.where(vote, left.channels[0] + right.channels[1], left.channels[1] + right.channels[0])

    def working(self, left: Sums, right: Sums, totals: NodeTotals, node: Ints) -> dict[str, NDArray[Any]]:
        found = super().working(left, right, totals, node)
        for side, sums in zip(SIDES, (left, right), strict=True):
            share = found[f"{side}_share"] = self._share(sums)
            found[f"{side}_impurity"] = self.impurity([share, 1 - share])
        return found

    def columns(self, terms: Terms) -> list[Working]:
        negative, positive = terms.classes
        left, right = ClassSide.both(terms)

        def share(side: ClassSide) -> Expr:
            rows = total(None, *side.where)
            return guard(rows > 0, total(None, *side.where, terms.target.eq(positive)) / rows, 0)

        left_vote = when(left.share > right.share, positive, negative)
        return [
            Working(left.share, "left node", share(left)),
            Working(right.share, "right node", share(right)),
            Working(left.prediction, "left node", left_vote, "Prediction", "class"),
            Working(right.prediction, "right node", opposite_formula(terms), "Prediction", "class"),
            Working(left.error, "left node", left.error_formula(terms), "error", role="score"),
            Working(right.error, "right node", right.error_formula(terms), "error", role="score"),
            Working(terms.own("score", SPLIT_ERROR), "overall error", left.error + right.error, role="score"),
        ]


@dataclass(frozen=True, eq=False)
class LowestError(ClassCriterion):
    score_name = merit = "error"
    votes_in_pairs = True
    remark = "A classifier's left side is the rows that it gives the negative class"
    in_caption = ("left_error", "error", "distance")

    def votes(self, left: Sums, right: Sums) -> tuple[Ints, Ints]:
        """A classifier is used as it stands, and never turned round."""
        return np.zeros(len(left.rows), dtype=np.intp), np.ones(len(left.rows), dtype=np.intp)

    def cost(self, left: Sums, right: Sums) -> Floats:
        return left.channels[1] + right.channels[0]

    def working(self, left: Sums, right: Sums, totals: NodeTotals, node: Ints) -> dict[str, NDArray[Any]]:
        found = super().working(left, right, totals, node)
        return found | {"error": found["left_error"] + found["right_error"]}

    def columns(self, terms: Terms) -> list[Working]:
        left, right = ClassSide.both(terms)
        columns = []
        for side, label, name in zip((left, right), terms.classes, terms.class_names, strict=True):
            columns += [
                Working(side.prediction, f"{side.side} prediction", label, holds="class", is_shown=False),
                Working(side.error, f"says {name}", side.error_formula(terms), "Weight missed where it", role="score"),
            ]
        error = terms.own("error", SPLIT_ERROR.that_is("the classifier's error"))
        return [
            *columns,
            Working(error, "Error", left.error + right.error, role="score"),
            *self._score_columns(terms, error),
        ]

    def _score_columns(self, terms: Terms, error: Ref) -> list[Working]:
        return [Working(terms.own("score", "score"), "Score", error, is_shown=False)]


class FurthestFromHalf(LowestError):
    """A classifier that is nearly always wrong is as useful as one that is nearly always right."""

    score_name, merit, best_is = "distance from ½", "distance", "greatest"

    def cost(self, left: Sums, right: Sums) -> Floats:
        return -abs(super().cost(left, right) - 0.5)

    def working(self, left: Sums, right: Sums, totals: NodeTotals, node: Ints) -> dict[str, NDArray[Any]]:
        found = super().working(left, right, totals, node)
        return found | {"distance": np.abs(found["error"] - 0.5)}

    def _score_columns(self, terms: Terms, error: Ref) -> list[Working]:
        distance = terms.own("distance", "distance")
        return [
            Working(distance, "Distance from ½", ABS(error - HALF)),
            Working(terms.own("score", "score"), "Score", -distance, is_shown=False),
        ]


PICKS = {"lowest": LowestError, "furthest": FurthestFromHalf}
