"""XGBoost's criterion, the gain in similarity, and the columns that show it.

G and H are the sums of some rows' gradients and hessians.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tracer.data.dataset import Bools, Floats, Ints
from tracer.document.handles import Columns, Handle
from tracer.lessons.handles import SETTINGS, GoalColumns
from tracer.maths import symbols as sym
from tracer.maths.expr import HALF, Expr, Span, guard, join, total
from tracer.maths.functions import MIN, SHRINK
from tracer.methods.gradient.handles import GradientNodeColumns
from tracer.methods.gradient.losses.loss import Constant
from tracer.trees.criterion import SIDES, Criterion, NodeTotals, SideColumns, Sums, Terms, Working
from tracer.trees.level import Level
from tracer.trees.tree import Tree

LEAST_GAIN = 1e-6  # that the library takes for any gain at all
_RELATIVE_TOLERANCE = 1e-12
_ENOUGH = 1 - 1e-9  # a cover within this share of the least has reached it


class PenaltyColumns(Columns):
    reg_lambda = Handle(sym.reg_lambda)
    reg_alpha = Handle(sym.reg_alpha)
    least_gain = Handle(sym.least_gain)  # a spreadsheet has a function called GAMMA
    least_cover = Handle("least cover")


class DerivativeColumns(GoalColumns):
    g = Handle(sym.gradient)
    h = Handle(sym.hessian)


class SimilarityNodeColumns(GradientNodeColumns):
    unsplit = Handle(sym.similarity)
    G = Handle(sym.gradient_sum)
    H = Handle(sym.cover)
    gain = Handle(sym.gain)
    other_gain = Handle()  # of the same cut, were its gaps to take the other side


class PruningColumns(Columns):
    node = Handle()
    split = Handle()
    gain = Handle(sym.gain)
    margin = Handle(sym.gain - sym.least_gain)
    verdict = Handle()
    stays = Handle()


PENALTY = PenaltyColumns(SETTINGS.table, 1)


class _Side(SideColumns):
    gradient = Handle(sym.gradient_sum.that_is("the sum of a side's gradients"))
    cover = Handle(sym.cover.that_is("a side's cover"))
    similarity = Handle(sym.similarity.that_is("a side's similarity"))


@dataclass(frozen=True, eq=False)
class Similarity(Criterion):
    """A goal's target is g, and its weight h. A cut's score is minus its gain."""

    reg_lambda: float
    reg_alpha: float
    least_cover: float
    is_halved: bool  # the paper's gain has a ½, and the library's has none
    root_needs_cover: bool = True  # to have a value. Since release 3.4 it does not

    score_name, merit, best_is = "gain", "gain", "greatest"
    in_caption = ("left_gradient", "left_cover", "left_similarity", "gain")

    @property
    def constants(self) -> Sequence[Constant]:
        return ()

    @property
    def bounding_channels(self) -> int:
        """A side gains most at an extreme of its sum, and more still without the rows' cover."""
        return 1

    @property
    def is_wide(self) -> bool:
        return True

    @property
    def scale(self) -> float:
        return 0.5 if self.is_halved else 1.0

    def _shrunk(self, G: Floats) -> Floats:
        return G - np.clip(G, -self.reg_alpha, self.reg_alpha) if self.reg_alpha else G

    def of(self, G: Floats, H: Floats, extra_lambda: float = 0.0) -> Floats:
        similarity = np.square(self._shrunk(G))
        similarity /= H + (self.reg_lambda + extra_lambda)
        return similarity

    def gains(self, tree: Tree, G: Floats, H: Floats) -> Floats:
        """By node. A fitted model may put a further penalty on the two sides of a split, but not on the whole."""
        whole = self.of(G, H)
        as_sides = self.of(G, H + tree.stored("extra_lambda", 0.0))
        return self.scale * (tree.gains(-as_sides) + np.where(tree.is_leaf, 0, as_sides - whole))

    def formula(self, G: Expr, H: Expr, extra_lambda: float = 0.0) -> Expr:
        return SHRINK(G, PENALTY.reg_alpha) ** 2 / penalized(H, extra_lambda)

    def leaf_values(self, G: Floats, H: Floats, extra_lambda: Floats | float = 0.0) -> Floats:
        """Only a root can have too little cover. The library then gives it no value."""
        values = -self._shrunk(G) / (H + self.reg_lambda + extra_lambda)
        least = self.least_cover * _ENOUGH if self.root_needs_cover else 0
        return np.where(least <= H, values, 0.0) + 0.0

    def leaf_formula(self, G: Expr, H: Expr, extra_lambda: float = 0.0) -> Expr:
        return -SHRINK(G, PENALTY.reg_alpha) / penalized(H, extra_lambda)

    @staticmethod
    def has_cover_formula(H: Expr) -> Expr:
        return PENALTY.least_cover * _ENOUGH <= H

    def node_costs(
        self, sums: Callable[[Floats | None], Floats], target: NDArray[Any], weight: Floats | None
    ) -> Floats:
        return -self.scale * self.of(sums(target), self.some_cover(sums(weight)))

    @staticmethod
    def some_cover(H: Floats) -> Floats:
        """A given tree may have a node without rows."""
        return np.maximum(H, 1e-300)

    def totals(self, target: NDArray[Any], weight: Floats | None, level: Level) -> NodeTotals:
        assert weight is not None
        G, H = level.sums(target), self.some_cover(level.sums(weight))
        counts_rows = bool((weight == 1).all())  # a cover is then a count, which the search has already
        return NodeTotals(
            [target] if counts_rows else [target, weight],
            mixed=np.ones(level.count, dtype=bool),
            cost=-self.of(G, H),
            tolerance=_RELATIVE_TOLERANCE * level.sizes * level.sums(target * target) / (H + self.reg_lambda),
            unit=np.full(level.count, self.scale),
            details={},
            uneven=bool(max(self.reg_lambda, self.least_cover) < 1e-7 * H.sum()),
        )

    @staticmethod
    def tolerance_formula(g: Span, where: Sequence[Expr], rows: Expr, H: Expr) -> Expr:
        return _RELATIVE_TOLERANCE * rows * total(g**2, *where) / (H + PENALTY.reg_lambda)

    def _is_excluded(self, left: Sums, right: Sums) -> Bools:
        return np.minimum(left.mass, right.mass) < self.least_cover * _ENOUGH

    def cost(self, left: Sums, right: Sums) -> Floats:
        with np.errstate(
            divide="ignore", invalid="ignore"
        ):  # a cover found by difference may be 0 where it is excluded
            cost = self.of(left.channels[0], left.mass, left.extra_lambda)
            cost += self.of(right.channels[0], right.mass, right.extra_lambda)
        if self.least_cover:
            cost[self._is_excluded(left, right)] = -np.inf
        return np.negative(cost, out=cost)

    def working(self, left: Sums, right: Sums, totals: NodeTotals, node: Ints) -> dict[str, NDArray[Any]]:
        found: dict[str, NDArray[Any]] = {}
        for side, sums in zip(SIDES, (left, right), strict=True):
            G, H = sums.channels[0], sums.mass
            found[f"{side}_rows"] = sums.rows.astype(np.intp)
            found |= {f"{side}_gradient": G, f"{side}_cover": H}
            found[f"{side}_similarity"] = self.of(G, H, sums.extra_lambda)
        gain = self.scale * (found["left_similarity"] + found["right_similarity"] + totals.cost[node])
        excluded = self._is_excluded(left, right)
        return {"score": np.where(excluded, np.nan, -gain), **found, "gain": gain, "excluded": excluded}

    def columns(self, terms: Terms) -> list[Working]:
        left, right = _Side.both(terms)
        columns = []
        for side in (left, right):
            similarity = self.formula(side.gradient, side.cover, terms.extra_lambda)
            columns += [
                Working(side.gradient, sym.gradient_sum, total(terms.target, *side.where), side.group, role="given"),
                Working(side.cover, sym.cover, total(terms.weight, *side.where), side.group, role="given"),
                Working(side.similarity, "similarity", similarity, side.group, role="score"),
            ]
        gain = terms.own("gain", sym.gain)
        score = guard(self.has_cover_formula(MIN(left.cover, right.cover)), -gain)
        return [
            *columns,
            Working(
                gain,
                "Gain",
                self.gain_of(left.similarity, right.similarity, terms.unsplit.called(sym.similarity)),
                role="score",
            ),
            Working(terms.own("score", -gain), "Minus the gain", score, is_shown=False),
        ]

    def gain_of(self, left: Expr, right: Expr, whole: Expr) -> Expr:
        """From the similarities of the two sides, and of the node left whole."""
        return HALF * (left + right - whole) if self.is_halved else left + right - whole

    def gain_formula(self, score: Expr, unsplit: Expr) -> Expr:
        return -score

    @property
    def why_excluded(self) -> Expr:
        return join("a side's cover is below ", PENALTY.least_cover, ", the least that --min-child-weight allows")


def penalized(H: Expr, extra_lambda: float) -> Expr:
    return H + PENALTY.reg_lambda + extra_lambda if extra_lambda else H + PENALTY.reg_lambda
