"""The libraries' objectives whose leaves take a Newton step, for their fitted models."""

import math
from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from tracer.data.dataset import Dataset, Floats
from tracer.errors import TracerError
from tracer.lessons.figures.losses import LossCurves, against_residual, typical_size
from tracer.lessons.handles import SETTINGS
from tracer.maths import symbols as sym
from tracer.maths.expr import HALF, Expr, Ref, guard, join, lift
from tracer.maths.functions import ABS, CLIP, EXP, MAX, SQRT, Function
from tracer.methods.gradient.handles import START
from tracer.methods.gradient.leaves import GroupCells, RowCells, StartCells, Term
from tracer.methods.gradient.losses.counts import NewtonPoisson
from tracer.methods.gradient.losses.loss import Constant, Loss, Objective
from tracer.methods.gradient.losses.numbers import Absolute, Quantile, RobustLoss
from tracer.methods.gradient.losses.quantile_rules import XGBOOST
from tracer.trace.metrics import MeanLoss, Metric

_TANH = Function("TANH", math.tanh)
_DELTA = SETTINGS["delta"].called(sym.delta.sub().that_is("the size of residual at which the loss straightens"))
_DAMPING = SETTINGS["damping"].called("damping")
_SCALE = sym.delta.that_is("the typical size of this round's residuals")
_BANDWIDTH, _LEAST_RATIO = 0.04, 3e-4  # fixed in XGBoost


@dataclass(frozen=True, eq=False, kw_only=True)
class LibraryPoisson(NewtonPoisson):
    damping: float = 0.0  # the logarithm of the factor by which the hessian is inflated
    damping_name: str = ""  # the library's

    @classmethod
    def for_data(cls, data: Dataset, **options: Any) -> Loss:
        if data.train.y.min() < 0:
            raise TracerError("The model has Poisson loss, so its target has no number below 0. Check the target.")
        return super().for_data(data, **options)

    @property
    def constants(self) -> Sequence[Constant]:
        damping = Constant(_DAMPING, "Damping", self.damping, f"The library's {self.damping_name}")
        return [damping] if self.damping else []

    @property
    def hessian_remark(self) -> str:
        return "The hessian is its curvature, which the library inflates to shorten each step." * bool(self.damping)

    def curvature(self, y: Floats, F: Floats) -> Floats:
        return self.prediction(F) * math.exp(self.damping)

    def curvature_formula(self, row: RowCells) -> Expr:
        return self.predicted(row) * EXP(_DAMPING) if self.damping else self.predicted(row)


@dataclass(frozen=True, eq=False, kw_only=True)
class _FixedHuber(Objective, RobustLoss):
    """Unlike Friedman's, its δ is a setting, and so the loss can judge the fit."""

    delta: float
    delta_name: str  # the library's

    @property
    def constants(self) -> Sequence[Constant]:
        return [Constant(_DELTA, join("Huber's ", _DELTA), self.delta, f"The library's {self.delta_name}")]

    @staticmethod
    @abstractmethod
    def of_row(remains: Floats, delta: float) -> Floats:
        """One row's loss, from y − F."""

    @abstractmethod
    def of_row_formula(self, remains: Expr) -> Expr: ...

    @property
    def main_metric(self) -> Metric:
        return MeanLoss(
            f"{self.name.lower().replace('-', '_')}_loss",
            f"{self.name} loss",
            self.of_row_formula(sym.target - sym.score),
            lambda y, F: self.of_row(y - F, self.delta),
            lambda cells: self.of_row_formula(cells.row.remains),
        )

    @property
    def metrics(self) -> Sequence[Metric]:
        return self.mse, self.mae, self.main_metric

    def curves(self, y: Floats, F: Floats) -> LossCurves:
        delta = self.delta / typical_size(y - F)
        finding = f"The {self.name} loss is squared near 0, and straight far from it"
        return against_residual({self.name: lambda remains: self.of_row(remains, delta)}, y - F, finding)


class ClippedHuber(_FixedHuber):
    """LightGBM's."""

    name = "Huber"

    @property
    def hessian_remark(self) -> str:
        return "The library puts 1 in place of its curvature, even where the loss is straight."

    @property
    def start_meaning(self) -> str:
        return "the target's mean"

    def derivatives(self, y: Floats, F: Floats) -> tuple[Floats, Floats]:
        return np.clip(F - y, -self.delta, self.delta), np.ones(F.shape)

    def derivative_formulas(self, row: RowCells) -> tuple[Expr, Expr]:
        return CLIP(row.F - row.y, _DELTA), lift(1)

    @staticmethod
    def of_row(remains: Floats, delta: float) -> Floats:
        clipped = np.clip(remains, -delta, delta)
        return clipped * (remains - clipped / 2)

    def of_row_formula(self, remains: Expr) -> Expr:
        return CLIP(remains, _DELTA) * (remains - CLIP(remains, _DELTA) / 2)


class PseudoHuber(_FixedHuber):
    """XGBoost's: δ² · (√(1 + ((y − F) / δ)²) − 1)."""

    name = "pseudo-Huber"

    @property
    def start_meaning(self) -> str:
        return "one Newton step from 0"

    def start(self, y: Floats, weight: Floats | None) -> Floats:
        g, h = self.derivatives(y, np.zeros_like(y))
        return np.array([-np.average(g, weights=weight) / np.average(h, weights=weight)])

    def start_formulas(self, cells: StartCells) -> list[Expr]:
        y = cells.y.span()
        bend = 1 + (y / _DELTA) ** 2
        return [cells.rows.sum(y / bend**0.5) / cells.rows.sum(1 / bend**1.5)]

    def derivatives(self, y: Floats, F: Floats) -> tuple[Floats, Floats]:
        root = np.hypot(1, (F - y) / self.delta)
        return (F - y) / root, root**-3

    def derivative_formulas(self, row: RowCells) -> tuple[Expr, Expr]:
        bend = 1 + ((row.F - row.y) / _DELTA) ** 2
        return (row.F - row.y) / SQRT(bend), 1 / bend**1.5

    @staticmethod
    def of_row(remains: Floats, delta: float) -> Floats:
        return delta**2 * (np.sqrt(1 + (remains / delta) ** 2) - 1)  # type: ignore[no-any-return]

    def of_row_formula(self, remains: Expr) -> Expr:
        return _DELTA**2 * (SQRT(1 + (remains / _DELTA) ** 2) - 1)


@dataclass(frozen=True, eq=False, kw_only=True)
class _Smoothed(Objective):
    """Since release 3.4, XGBoost rounds off a loss's corner, at a scale that it sets afresh in each round."""

    scale: float = 1.0

    @property
    def hessian_remark(self) -> str:
        return "The library rounds off the loss's corner, and its hessian is that of a parabola above the loss."

    def in_round(self, y: Floats, F: Floats, weight: Floats | None) -> Self:
        return replace(self, scale=float(np.average(np.sqrt(np.abs(y - F)), weights=weight) ** 2))

    def round_terms(self, rows: GroupCells, row: RowCells) -> list[Term]:
        formula = rows.mean(ABS(row.own.remains.span()) ** 0.5) ** 2
        return [Term(_scale(row), join("Scale ", _SCALE), formula, lambda: self.scale)]


class SmoothedAbsolute(_Smoothed, Absolute):
    @property
    def start_meaning(self) -> str:
        return "one Newton step from the target's mean"

    def start(self, y: Floats, weight: Floats | None) -> Floats:
        mean = np.full_like(y, np.average(y, weights=weight))
        g, h = self.in_round(y, mean, weight).derivatives(y, mean)
        return mean[:1] - np.average(g, weights=weight) / np.average(h, weights=weight)

    def start_terms(self, cells: StartCells) -> list[Term]:
        y, mean = cells.y.span(), START["mean"].called(sym.mean.sub().that_is("the target's mean"))
        return [
            Term(mean, f"Mean of {cells.target_name}", cells.rows.mean(y)),
            Term(START["scale"].called(_SCALE), join("Scale ", _SCALE), cells.rows.mean(ABS(y - mean) ** 0.5) ** 2),
        ]

    def start_formulas(self, cells: StartCells) -> list[Expr]:
        mean, scale = (term.handle for term in self.start_terms(cells))
        y = cells.y.span()
        norm = (scale**2 + (y - mean) ** 2) ** 0.5
        return [guard(scale > 0, cells.rows.sum(y / norm) / cells.rows.sum(1 / norm), mean)]

    def derivatives(self, y: Floats, F: Floats) -> tuple[Floats, Floats]:
        norm = np.hypot(self.scale, F - y)
        h = np.divide(self.scale, norm, out=np.ones(F.shape), where=norm > 0)
        return (F - y) * h, h

    def derivative_formulas(self, row: RowCells) -> tuple[Expr, Expr]:
        scale, error = _scale(row), row.F - row.y
        norm = SQRT(scale**2 + error**2)
        return guard(scale > 0, scale * error / norm, 0), guard(scale > 0, scale / norm, 1)


@dataclass(frozen=True, eq=False, kw_only=True)
class SmoothedQuantile(_Smoothed, Quantile):
    def start(self, y: Floats, weight: Floats | None) -> Floats:
        return np.array([XGBOOST.of(y, weight, self.quantile)])

    def start_formulas(self, cells: StartCells) -> list[Expr]:
        return [XGBOOST.formula(cells.rows, cells.y, self.q)]

    def derivatives(self, y: Floats, F: Floats) -> tuple[Floats, Floats]:
        if not self.scale:
            return np.zeros(F.shape), np.zeros(F.shape)
        distance = (F - y) / (_BANDWIDTH * self.scale)
        ratio = np.divide(np.tanh(distance), distance, out=np.ones(F.shape), where=distance != 0)
        g = self.scale / 2 * (np.tanh(distance) + 1 - 2 * self.quantile)
        return g, np.maximum(ratio, _LEAST_RATIO) / (2 * _BANDWIDTH)

    def terms_before_residual(self, row: RowCells) -> list[Term]:
        formula = guard(_scale(row) > 0, (row.F - row.y) / (_BANDWIDTH * _scale(row)), 0)
        return [*super().terms_before_residual(row), Term(_distance(row), "Distance", formula)]

    def link_equations(self, row: RowCells) -> list[Expr]:
        return [self.terms_before_residual(row)[-1].equation]

    def derivative_formulas(self, row: RowCells) -> tuple[Expr, Expr]:
        scale, distance = _scale(row), _distance(row)
        ratio = guard(distance.ne(0), MAX(_TANH(distance) / distance, _LEAST_RATIO), 1)
        return HALF * scale * (_TANH(distance) + 1 - 2 * self.q), guard(scale > 0, ratio / (2 * _BANDWIDTH), 0)


def _scale(row: RowCells) -> Ref:
    return row.of_round["scale"].called(_SCALE)


def _distance(row: RowCells) -> Ref:
    return row.own["distance"].called("distance")
