"""The losses for a numeric target (Friedman, 2001, section 4)."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from tracer.data.dataset import Floats
from tracer.lessons.figures.losses import OF_THE_RESIDUAL, LossCurves, against_residual, typical_size
from tracer.lessons.handles import SETTINGS
from tracer.maths import symbols as sym
from tracer.maths.expr import HALF, Expr, Ref, guard, join, lift, when
from tracer.maths.functions import ABS, CLIP, MAX, SIGN
from tracer.methods.gradient.leaves import GroupCells, LeafCells, Leaves, RowCells, StartCells, Term, starting_quantile
from tracer.methods.gradient.losses.loss import Loss
from tracer.trace.metrics import AUC, MeanLoss, Metric
from tracer.trees.squared_error import NOISE


class Squared(Loss):
    """(y − F)² / 2"""

    name = "squared"

    def residual(self, y: Floats, F: Floats) -> Floats:
        return y - F

    def residual_formula(self, row: RowCells) -> Expr:
        return row.y - row.F

    def derivatives(self, y: Floats, F: Floats) -> tuple[Floats, Floats]:
        return F - y, np.ones(F.shape)

    def derivative_formulas(self, row: RowCells) -> tuple[Expr, Expr]:
        return row.F - row.y, lift(1)

    def leaf_values(self, leaves: Leaves, y: Floats, F: Floats, r: Floats) -> Floats:
        return leaves.mean(r)

    def leaf_formula(self, leaf: LeafCells) -> Expr:
        return leaf.residual_sum / leaf.rows.mass

    def curves(self, y: Floats, F: Floats) -> LossCurves:
        return against_residual(OF_THE_RESIDUAL, y - F, "The squared loss minds a large residual most")

    @property
    def main_metric(self) -> Metric:
        return self.mse

    @property
    def metrics(self) -> Sequence[Metric]:
        return self.mse, self.mae, AUC


class RobustLoss(Loss):
    """Its residual hides how far off a row is, so a leaf's value comes from y − F itself."""

    columns_a_leaf = 1

    @property
    def for_initial_tree(self) -> Loss:
        return Squared(noise=self.noise)

    def terms_before_residual(self, row: RowCells) -> list[Term]:
        return [Term(row.own.remains, row.own.remains, row.y - row.F)]

    @property
    def main_metric(self) -> Metric:
        return self.mae


class _SidedLoss(RobustLoss):
    """Its residual says only which side of F a row is on, and so carries none of the target's rounding."""

    @property
    def residual_noise(self) -> float:
        return NOISE

    @property
    def residual_noise_formula(self) -> Expr:
        return lift(NOISE)


class Absolute(_SidedLoss):
    """|y − F|"""

    name = "absolute"

    def start(self, y: Floats, weight: Floats | None) -> Floats:
        return Leaves.whole(len(y), weight).median(y)

    def start_formulas(self, cells: StartCells) -> list[Expr]:
        return [cells.rows.median(cells.y)]

    def residual(self, y: Floats, F: Floats) -> Floats:
        # A row that is fitted exactly has sign 0, whichever way its rounding fell.
        return np.where(np.abs(y - F) > self.noise, np.sign(y - F), 0.0)

    def residual_formula(self, row: RowCells) -> Expr:
        return guard(ABS(row.y - row.F) > SETTINGS.noise, SIGN(row.y - row.F), 0)

    def leaf_values(self, leaves: Leaves, y: Floats, F: Floats, r: Floats) -> Floats:
        return leaves.median(y - F)

    def leaf_formula(self, leaf: LeafCells) -> Expr:
        return leaf.rows.median(leaf.row.own.remains)

    def curves(self, y: Floats, F: Floats) -> LossCurves:
        return against_residual(
            {"absolute": np.abs}, y - F, "Under the absolute loss, an outlier pulls no harder than any row"
        )


@dataclass(frozen=True, eq=False, kw_only=True)
class _QuantileLoss(RobustLoss):
    """It follows scikit-learn: only the start interpolates, and every later quantile or median is the lower one."""

    quantile: float = 0.9

    @property
    def q(self) -> Ref:
        return self.parameter("quantile")


class Quantile(_QuantileLoss, _SidedLoss):
    """The pinball loss: q · (y − F) for a row at or above F, and (1 − q) · (F − y) for one below."""

    name = "quantile"

    def start(self, y: Floats, weight: Floats | None) -> Floats:
        return starting_quantile(y, weight, self.quantile)

    def start_formulas(self, cells: StartCells) -> list[Expr]:
        return [cells.starting_quantile(self.q)]

    @property
    def start_meaning(self) -> str:
        return "the target's own quantile"

    def residual(self, y: Floats, F: Floats) -> Floats:
        # A row that is fitted exactly counts as at F, whichever way its rounding fell.
        return np.where(y - F >= -self.noise, self.quantile, self.quantile - 1)

    def residual_formula(self, row: RowCells) -> Expr:
        q, remains = self.q, row.own.remains
        return guard(ABS(remains) > SETTINGS.noise, when(remains >= 0, q, q - 1), q)

    def leaf_values(self, leaves: Leaves, y: Floats, F: Floats, r: Floats) -> Floats:
        return leaves.quantile(y - F, self.quantile)

    def leaf_formula(self, leaf: LeafCells) -> Expr:
        return leaf.rows.quantile(leaf.row.own.remains, self.q)

    def _pinball(self, remains: Floats) -> Floats:
        return remains * np.where(remains >= 0, self.quantile, self.quantile - 1)

    def curves(self, y: Floats, F: Floats) -> LossCurves:
        return against_residual({"quantile": self._pinball}, y - F, "The quantile loss has its own slope on each side")

    @property
    def main_metric(self) -> Metric:
        def of_row(remains: Expr) -> Expr:
            return MAX(self.q * remains, (self.q - 1) * remains)

        return MeanLoss(
            "quantile_loss",
            "quantile loss",
            of_row(sym.target - sym.score),
            lambda y, F: self._pinball(y - F),
            lambda cells: of_row(cells.row.remains),
        )

    @property
    def metrics(self) -> Sequence[Metric]:
        return self.mse, self.mae, self.main_metric


@dataclass(frozen=True, eq=False, kw_only=True)
class Huber(_QuantileLoss):
    """Squared loss within δ of F, and absolute loss beyond. δ changes from round to round, so MAE judges the fit."""

    delta: float = np.inf

    name, is_its_main_metric = "huber", False

    def start(self, y: Floats, weight: Floats | None) -> Floats:
        return starting_quantile(y, weight, 0.5)

    def start_formulas(self, cells: StartCells) -> list[Expr]:
        rows = cells.rows
        return [rows.median(cells.y) if rows.weight is None else rows.quantile(cells.y, HALF)]

    @property
    def start_meaning(self) -> str:
        return "the median, which outliers cannot drag"

    def in_round(self, y: Floats, F: Floats, weight: Floats | None) -> Self:
        return replace(self, delta=float(Leaves.whole(len(y), weight).quantile(np.abs(y - F), self.quantile)[0]))

    def round_terms(self, rows: GroupCells, row: RowCells) -> list[Term]:
        formula = rows.quantile(_size(row), self.q)
        return [Term(_delta(row), join("Clipped at ", sym.delta), formula, lambda: self.delta)]

    def terms_before_residual(self, row: RowCells) -> list[Term]:
        return [*super().terms_before_residual(row), Term(_size(row), _size(row), ABS(row.own.remains))]

    def residual(self, y: Floats, F: Floats) -> Floats:
        return np.clip(y - F, -self.delta, self.delta)

    def residual_formula(self, row: RowCells) -> Expr:
        return CLIP(row.own.remains, _delta(row))

    def leaf_values(self, leaves: Leaves, y: Floats, F: Floats, r: Floats) -> Floats:
        median = leaves.quantile(y - F, 0.5)
        return median + leaves.mean(np.clip(y - F - median[leaves.of_row], -self.delta, self.delta))

    def curves(self, y: Floats, F: Floats) -> LossCurves:
        delta = self.in_round(y, F, None).delta / typical_size(y - F)

        def huber(remains: Floats) -> Floats:
            size = np.abs(remains)
            return np.where(size <= delta, size**2 / 2, delta * (size - delta / 2))

        return against_residual({"Huber": huber}, y - F, "Huber's loss is squared near 0, and straight beyond")

    def rises(self, y: Floats, F: Floats, new_F: Floats) -> Floats:
        """Huber's loss is r · (y − F − r / 2), where r is the residual."""
        r, new_r = self.residual(y, F), self.residual(y, new_F)
        return (new_r * (y - new_F - new_r / 2) - r * (y - F - r / 2)) / (self.delta**2 or 1)

    def rise_formula(self, row: RowCells, new_remains: Ref) -> Expr:
        delta = _delta(row)
        r, new_r = CLIP(row.own.remains, delta), CLIP(new_remains, delta)
        return guard(delta > 0, (new_r * (new_remains - new_r / 2) - r * (row.own.remains - r / 2)) / delta**2, 0)

    def leaf_terms(self, leaf: LeafCells) -> list[Term]:
        formula = leaf.rows.quantile(leaf.row.own.remains, HALF)
        return [
            Term(_median(leaf), join("Median ", sym.median), formula, lambda leaves, y, F: leaves.quantile(y - F, 0.5))
        ]

    def leaf_formula(self, leaf: LeafCells) -> Expr:
        median, remains = _median(leaf), leaf.row.own.remains.span()
        return median + leaf.rows.mean(CLIP(remains - median, _delta(leaf.row)))


def _size(row: RowCells) -> Ref:
    return row.own["size"].called(ABS(row.own.remains))


def _delta(row: RowCells) -> Ref:
    return row.of_round["delta"].called(sym.delta)


def _median(leaf: LeafCells) -> Ref:
    return leaf.node["median"].called(sym.median)
