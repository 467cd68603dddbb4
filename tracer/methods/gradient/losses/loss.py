"""What gradient boosting asks of a loss (Friedman, 2001). Each part is in numpy and as a formula, side by side.

F is the model's raw score, and the inverse link turns it into a prediction.
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from tracer.data.dataset import Dataset, Floats
from tracer.data.limits import LARGEST_NUMBER
from tracer.data.target import Task
from tracer.document.expr import Expr, Ref, Span, added, guard, total
from tracer.document.functions import COUNT, largest_size
from tracer.frozen import frozen_by_keyword
from tracer.methods.gradient.handles import LOSS_SETTINGS, GradientNodeColumns
from tracer.methods.gradient.leaf_cells import GroupCells, LeafCells, RowCells, StartCells, Term
from tracer.methods.gradient.leaves import Leaves
from tracer.sheets.handles import LEAF
from tracer.trace.carry import EXACT, Carry
from tracer.trace.metrics import MeanSquaredError, Metric, PredictionColumns, mean_absolute_error
from tracer.trace.options import Options
from tracer.trees.squared_error import NOISE

LEAST_CURVATURE = 1e-13  # a row, on average: below this a leaf's predictions have rounded to the end of their range


@frozen_by_keyword
class Loss(ABC):
    noise: float
    carry: Carry = EXACT

    name: ClassVar[str]
    start_text: ClassVar[str]  # may use {target} and {positive}
    residual_text: ClassVar[str]
    leaf_text: ClassVar[str]
    own_step_text: ClassVar[str] = "y − F"
    carried_text: ClassVar[str] = ""  # what else is rounded when digits are carried
    parameters: ClassVar[tuple[str, ...]] = ()  # the options that set its fields
    least_target: ClassVar[float] = -LARGEST_NUMBER
    columns_a_leaf: ClassVar[int] = 0  # that a workbook needs to rank a leaf's rows
    largest_score: ClassVar[float] = 1e120  # past this the next round's arithmetic would overflow

    @classmethod
    def task(cls) -> Task:
        return Task("number", f"--loss {cls.name}", "--loss squared", cls.least_target)

    @classmethod
    def for_data(cls, data: Dataset, options: Options) -> Self:
        given = {name: options[name] for name in cls.parameters if name in options}
        return cls(noise=NOISE * float(np.abs(data.train.y).max()), **given)

    def targets(self, y: NDArray[Any]) -> Floats:
        """Shaped like F."""
        return y.astype(float)

    def in_round(self, y: Floats, F: Floats, weight: Floats | None) -> Self:
        """For a loss that sets a parameter of its own afresh in each round."""
        return self

    def link(self, prediction: Floats) -> Floats:
        return prediction

    def link_formula(self, prediction: Expr) -> Expr:
        return prediction

    def inverse_link(self, F: Floats) -> Floats:
        return F

    def inverse_link_formula(self, F: Expr, scores: Sequence[Expr]) -> Expr:
        """`scores` are all of the row's, of which `F` is one."""
        return F

    def prediction(self, F: Floats) -> Floats:
        """The inverse link, as it is carried on."""
        return F

    def probabilities(self, F: Floats) -> Floats:
        """Of a loss for classes: (classes, rows)."""
        return self.prediction(F)

    def start(self, y: Floats, weight: Floats | None) -> Floats:
        """The best constant, shaped like one row's F. For most losses that predicts the mean."""
        return self.link(np.average(y, axis=-1, weights=weight, keepdims=True))

    def start_formulas(self, cells: StartCells) -> list[Expr]:
        return [self.link_formula(cells.rows.mean(cells.y.span()))]

    @abstractmethod
    def residual(self, y: Floats, F: Floats) -> Floats:
        """The negative gradient."""

    @abstractmethod
    def residual_formula(self, row: RowCells) -> Expr: ...

    @property
    def residual_noise(self) -> float:
        """Residuals that differ by less than this differ only by rounding."""
        return self.noise

    @property
    def residual_noise_formula(self) -> Expr:
        return LOSS_SETTINGS.noise

    @property
    def for_initial_tree(self) -> "Loss":
        """The loss whose residual, from F = 0, is the target itself."""
        return self

    def own_steps(self, y: Floats, F: Floats) -> Floats:
        """The value that each row would get in a leaf of its own."""
        return y - F

    @abstractmethod
    def leaf_values(self, leaves: Leaves, y: Floats, F: Floats, r: Floats) -> Floats: ...

    @abstractmethod
    def leaf_formula(self, leaf: LeafCells) -> Expr: ...

    @property
    @abstractmethod
    def main_metric(self) -> Metric:
        """What early stopping and the best round go by."""

    @property
    def metrics(self) -> Sequence[Metric]:
        return self.mse, self.mae

    @property
    def mse(self) -> Metric:
        return MeanSquaredError(self.prediction)

    @property
    def mae(self) -> Metric:
        return mean_absolute_error(self.prediction, "|y − F|")

    # What the tables show on the way to those results. Each comment gives the arguments of a Term's `values`.

    def start_terms(self, cells: StartCells) -> list[Term]:  # y, weight
        return []

    def round_terms(self, rows: GroupCells, row: RowCells) -> list[Term]:  # none
        """What `in_round` sets, from all the rows."""
        return []

    def terms_before_residual(self, row: RowCells) -> list[Term]:  # F
        return []

    def terms_after_residual(self, row: RowCells) -> list[Term]:  # F
        return []

    def node_terms(self, leaf: LeafCells) -> list[Term]:  # leaves, y, F; a node has the sum of its leaves'
        return []

    def leaf_terms(self, leaf: LeafCells) -> list[Term]:  # leaves, y, F; only a leaf has these
        return []

    def prediction_terms(self, own: PredictionColumns, scores: Sequence[Ref], names: Sequence[str]) -> list[Term]:  # F
        """The inverse link of each score, unless that is the score itself. `names` are the classes'."""
        return []

    @property
    def start_meaning(self) -> str:
        return f"the constant with the least {self.name} loss"

    @property
    def link_steps(self) -> list[str]:
        """The line that turns F into what the residual is written in, if it is not written in F."""
        return []

    @property
    def residual_method(self) -> str:
        return ";  ".join([*self.link_steps, f"residual r = {self.residual_text}"])

    @property
    def update_method(self) -> str:
        return "new F = F so far + step"

    @property
    def sum_method(self) -> str:
        return "y = start + tree 1 + tree 2 + … + what remains"

    def tidy_predictions(self, F: Floats) -> dict[str, Floats]:
        """The inverse link as a column of the table `rows`, unless that is F itself."""
        return {}

    def breakdowns(self, nodes: Sequence[GradientNodeColumns], scores: Sequence[Span]) -> list[Expr]:
        """When a round's step cannot be computed, given its trees and the scores before it."""
        return []


class NewtonLoss(Loss):
    """A smooth loss with a link. A leaf takes one Newton step: Σ r over the sum of the second derivatives."""

    largest_score, own_step_text = 300.0, "a row's own Newton step"
    carried_text = "each probability, "
    prediction_name: ClassVar[str]
    prediction_symbol: ClassVar[str]
    inverse_link_text: ClassVar[str]
    curvature_text: ClassVar[str]

    @abstractmethod
    def curvature(self, y: Floats, F: Floats) -> Floats:
        """The second derivative."""

    @abstractmethod
    def curvature_formula(self, row: RowCells) -> Expr: ...

    def prediction(self, F: Floats) -> Floats:
        return self.carry(self.inverse_link(F))

    def prediction_formula(self, F: Expr, scores: Sequence[Expr]) -> Expr:
        return self.carry.formula(self.inverse_link_formula(F, scores))

    def residual(self, y: Floats, F: Floats) -> Floats:
        """So it is for every likelihood under its canonical link."""
        return y - self.prediction(F)

    def residual_formula(self, row: RowCells) -> Expr:
        return row.y - row.own.p

    def leaf_values(self, leaves: Leaves, y: Floats, F: Floats, r: Floats) -> Floats:
        """NaN where a leaf has no curvature left to divide by."""
        curvature = leaves.sum(self.curvature(y, F))
        values = np.divide(leaves.sum(r), curvature, out=np.zeros_like(curvature), where=curvature > 0)
        return np.where(curvature < LEAST_CURVATURE * leaves.mass, np.nan, values)

    def own_steps(self, y: Floats, F: Floats) -> Floats:
        alone = Leaves(np.arange(F.size).reshape(F.shape), None, [F.size])
        return np.nan_to_num(self.leaf_values(alone, y, F, self.residual(y, F)).reshape(F.shape))

    def leaf_formula(self, leaf: LeafCells) -> Expr:
        return guard(leaf.node.steady.eq(1), self.step_formula(leaf.node))

    def step_formula(self, node: GradientNodeColumns) -> Expr:
        return node.sum / node.curvature

    def breakdowns(self, nodes: Sequence[GradientNodeColumns], scores: Sequence[Span]) -> list[Expr]:
        steps = [node.step.span() for node in nodes]
        leaves = added(total(None, node.split.span().eq(LEAF)) for node in nodes)
        return [COUNT(*steps) < leaves, largest_size(*scores) + largest_size(*steps) > self.largest_score]

    def terms_before_residual(self, row: RowCells) -> list[Term]:
        heading, formula = (
            f"{self.prediction_name} {self.prediction_symbol}",
            self.prediction_formula(row.F, row.scores),
        )
        return [Term(row.own.p, heading.capitalize(), formula, self.prediction_symbol, self.prediction)]

    def terms_after_residual(self, row: RowCells) -> list[Term]:
        """A second derivative that the table already has gets no column of its own."""
        formula = self.curvature_formula(row)
        return [] if isinstance(formula, Ref) else [Term(row.own.curvature, self.curvature_text, formula)]

    def node_terms(self, leaf: LeafCells) -> list[Term]:
        formula, text = self.curvature_formula(leaf.row), self.curvature_text
        column = formula if isinstance(formula, Ref) else leaf.row.own.curvature
        is_steady = leaf.node.curvature >= LEAST_CURVATURE * leaf.rows.mass
        return [
            Term(
                leaf.node.curvature,
                f"Sum of {text}",
                leaf.rows.sum(column.span()),
                f"Σ {text}",
                lambda leaves, y, F: leaves.sum(self.curvature(y, F)),
            ),
            Term(leaf.node.steady, "Can take a step", guard(is_steady, 1, 0), working=True),
        ]

    def prediction_terms(self, own: PredictionColumns, scores: Sequence[Ref], names: Sequence[str]) -> list[Term]:
        name = self.prediction_name.capitalize()
        heading, formula = f"{name} of {names[1]}" if names else name, self.prediction_formula(own.score, scores)
        return [Term(own["prediction"], heading, formula, self.prediction_symbol, self.prediction)]

    @property
    def link_steps(self) -> list[str]:
        return [f"{self.prediction_symbol} = {self.inverse_link_text}"]

    @property
    def update_method(self) -> str:
        return f"{super().update_method};  {self.prediction_name} = {self.inverse_link_text}"

    @property
    def sum_method(self) -> str:
        return f"F = start + tree 1 + tree 2 + …;  {self.prediction_name} = {self.inverse_link_text}"

    def tidy_predictions(self, F: Floats) -> dict[str, Floats]:
        return {self.prediction_name.replace(" ", "_"): self.prediction(F)}
