"""The absolute and the quantile loss as the libraries have them, for their fitted models.

A tree is grown on which side of its target each row's score lies. A median or a quantile then renews its leaves.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tracer.data.dataset import Dataset, Floats
from tracer.maths.expr import HALF, Expr, lift, when
from tracer.maths.functions import SIGN, Function
from tracer.methods.gradient.leaves import LeafCells, Leaves, RowCells, StartCells
from tracer.methods.gradient.losses.loss import Loss, Objective
from tracer.methods.gradient.losses.numbers import Absolute, Quantile
from tracer.methods.gradient.losses.quantile_rules import QuantileRule

# Rounding that only decides a tie, so worked arithmetic leaves it out.
_FLOAT32 = Function("", lambda number: float(np.float32(number)), printed=lambda args: args[0])


@dataclass(frozen=True, eq=False, kw_only=True)
class _Sided(Objective):
    """A median puts some rows' scores right on their targets. So the library's own rounding decides their sides."""

    rule: QuantileRule
    has_float32_targets: bool = False
    has_float32_scores: bool = False
    ties_are_below: bool = False  # a score that equals its target counts as too low

    renews_leaves = True

    @property
    def hessian_remark(self) -> str:
        return "This loss has no curvature, so the library puts 1 in its place."

    @classmethod
    def for_data(cls, data: Dataset, **options: Any) -> Loss:
        return super().for_data(data, **options | {"rule": options["rule"].for_rows_of(data.train.weight)})

    def targets(self, y: NDArray[Any]) -> Floats:
        return y.astype(np.float32 if self.has_float32_targets else float).astype(float)

    def as_held(self, F: Floats) -> Floats:
        return F.astype(np.float32).astype(float) if self.has_float32_scores else F

    def _target(self, row: RowCells) -> Expr:
        return _FLOAT32(row.y) if self.has_float32_targets else row.y

    def _is_above(self, y: Any, F: Any) -> Any:
        """Of arrays or formulas."""
        return F > y if self.ties_are_below else F >= y  # noqa: SIM300

    @property
    def _share(self) -> tuple[float, Expr]:
        """The quantile that it fits, as a number and as a formula."""
        return 0.5, HALF

    def start(self, y: Floats, weight: Floats | None) -> Floats:
        """The share and the result are rounded as the targets are."""
        share = self.targets(np.array(self._share[0])).item()
        return self.targets(np.array([self.rule.of(y, weight, share)]))

    def start_formulas(self, cells: StartCells) -> list[Expr]:
        return [self.rule.formula(cells.rows, cells.y, self._share[1])]

    def leaf_values(self, leaves: Leaves, y: Floats, F: Floats, r: Floats) -> Floats:
        return self.rule.by_leaf(leaves, y - F, self._share[0])

    def leaf_formula(self, leaf: LeafCells) -> Expr:
        return self.rule.formula(leaf.rows, leaf.row.own.remains, self._share[1])


class LibraryAbsolute(_Sided, Absolute):
    @property
    def start_meaning(self) -> str:
        return "the target's median"

    def derivatives(self, y: Floats, F: Floats) -> tuple[Floats, Floats]:
        g = np.where(self._is_above(y, F), 1.0, -1.0) if self.ties_are_below else np.sign(F - y)
        return g, np.ones(F.shape)

    def derivative_formulas(self, row: RowCells) -> tuple[Expr, Expr]:
        y = self._target(row)
        g = when(self._is_above(y, row.F), 1, -1) if self.ties_are_below else SIGN(row.F - y)
        return g, lift(1)


@dataclass(frozen=True, eq=False, kw_only=True)
class LibraryQuantile(_Sided, Quantile):
    @property
    def _share(self) -> tuple[float, Expr]:
        return self.quantile, self.q

    def derivatives(self, y: Floats, F: Floats) -> tuple[Floats, Floats]:
        return np.where(self._is_above(y, F), 1 - self.quantile, -self.quantile), np.ones(F.shape)

    def derivative_formulas(self, row: RowCells) -> tuple[Expr, Expr]:
        return when(self._is_above(self._target(row), row.F), 1 - self.q, -self.q), lift(1)


class LowerAbsolute(Absolute):
    """As scikit-learn's GradientBoosting has it: a leaf takes its lower median, and no residual is 0."""

    def residual(self, y: Floats, F: Floats) -> Floats:
        return np.where(y >= F, 1.0, -1.0)

    def residual_formula(self, row: RowCells) -> Expr:
        return when(row.y >= row.F, 1, -1)

    def leaf_values(self, leaves: Leaves, y: Floats, F: Floats, r: Floats) -> Floats:
        return leaves.quantile(y - F, 0.5)

    def leaf_formula(self, leaf: LeafCells) -> Expr:
        return leaf.rows.quantile(leaf.row.own.remains, HALF)
