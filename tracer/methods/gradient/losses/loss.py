"""What gradient boosting asks of a loss (Friedman, 2001). Each part is in numpy and as a formula, side by side.

F is the model's raw score, and the inverse link turns it into a prediction.
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from tracer.data.dataset import Dataset, Floats
from tracer.data.raw import LARGEST_NUMBER
from tracer.data.target import Task
from tracer.lessons.figures.losses import LossCurves
from tracer.lessons.handles import SETTINGS
from tracer.maths import symbols as sym
from tracer.maths.captions import equation
from tracer.maths.expr import Expr, Operand, Ref, Span
from tracer.maths.symbols import Symbol
from tracer.methods.gradient.leaves import GroupCells, LeafCells, Leaves, RowCells, StartCells, Term
from tracer.trace.metrics import MeanSquaredError, Metric, PredictionColumns, mean_absolute_error
from tracer.trace.settings import EXACT, Carry
from tracer.trees.squared_error import NOISE


class Constant(NamedTuple):
    """A setting of a fitted model that none of our options has."""

    cell: Ref
    heading: Operand
    value: float
    note: str


@dataclass(frozen=True, eq=False, kw_only=True)
class Loss(ABC):
    noise: float
    carry: Carry = EXACT

    name: ClassVar[str]
    prediction_symbol: ClassVar[Symbol] = sym.score
    own_step: ClassVar[Operand] = sym.target - sym.score  # what a figure calls `own_steps`
    exception_remark: ClassVar[Operand] = ""  # for a caption, where `leaf_terms` marks some leaf as an exception
    carried_text: ClassVar[str] = ""  # what else is rounded when digits are carried
    is_its_main_metric: ClassVar[bool] = True  # so that the metrics show whether a round lowered it
    least_target: ClassVar[float] = -LARGEST_NUMBER
    columns_a_leaf: ClassVar[int] = 0  # that a workbook needs to rank a leaf's rows
    renews_leaves: ClassVar[bool] = False  # whether `leaf_values` replace those of a tree that was grown on hessians
    largest_score: ClassVar[float] = 1e120  # past this the next round's arithmetic would overflow

    @classmethod
    def task(cls) -> Task:
        return Task("number", f"--loss {cls.name}", "--loss squared", cls.least_target)

    @classmethod
    def for_data(cls, data: Dataset, **options: Any) -> "Loss":
        """The options are those of its entry in LOSSES that were given."""
        return cls(noise=NOISE * float(np.abs(data.train.y).max()), **options)

    def parameter(self, name: str) -> Ref:
        """The cell that holds one of its own numbers. Its symbol is the first letter of its name."""
        return SETTINGS[name].called(Symbol(name, name[0], f"the loss's {name.replace('_', ' ')}"))

    @property
    def constants(self) -> Sequence[Constant]:
        return ()

    def as_held(self, F: Floats) -> Floats:
        """The scores as they are kept from one round to the next."""
        return F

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

    def derivatives(self, y: Floats, F: Floats) -> tuple[Floats, Floats]:
        """Each row's gradient and hessian. Only a loss on which such trees are grown is asked."""
        raise NotImplementedError

    def derivative_formulas(self, row: RowCells) -> tuple[Expr, Expr]:
        raise NotImplementedError

    @property
    def hessian_remark(self) -> str:
        """A sentence on a hessian that is not simply the loss's curvature."""
        return ""

    @property
    def residual_noise(self) -> float:
        """Residuals that differ by less than this differ only by rounding."""
        return self.noise

    @property
    def residual_noise_formula(self) -> Expr:
        return SETTINGS.noise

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

    def overflows(self, F: Floats, steps: Floats) -> bool:
        """Whether these steps could take a score past what can be computed with."""
        return not np.abs(F).max() + np.abs(steps).max() <= self.largest_score  # so that NaN does too

    def overflow_formulas(self, scores: Sequence[Span], steps: Sequence[Span]) -> list[Expr]:
        """The same as conditions. There are none where no table that a workbook takes can come to that."""
        return []

    @property
    @abstractmethod
    def main_metric(self) -> Metric:
        """What early stopping and the best round go by."""

    def rises(self, y: Floats, F: Floats, new_F: Floats) -> Floats:
        """How much each row's loss grows, in no unit. Only a loss that is not its own main metric is asked."""
        raise NotImplementedError

    def rise_formula(self, row: RowCells, new_remains: Ref) -> Expr:
        raise NotImplementedError

    @property
    def metrics(self) -> Sequence[Metric]:
        return self.mse, self.mae

    @property
    def mse(self) -> Metric:
        return MeanSquaredError(self.prediction)

    @property
    def mae(self) -> Metric:
        return mean_absolute_error(self.prediction, self.prediction_symbol)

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
        """The inverse link of each score, unless that is the score itself. `names` are the classes' to show."""
        return []

    @property
    def start_meaning(self) -> str:
        return f"the constant with the least {self.name} loss"

    def link_equations(self, row: RowCells) -> list[Expr]:
        """What turns F into the prediction that the residual is written in, if it is not written in F."""
        return []

    def residual_equations(self, row: RowCells) -> list[Expr]:
        return [*self.link_equations(row), equation(row.own.residual, self.residual_formula(row))]

    def leaf_equations(self, leaf: LeafCells) -> list[Expr]:
        terms = [term.equation for term in self.leaf_terms(leaf) if not term.working]
        return [*terms, equation(leaf.node.value, self.leaf_formula(leaf))]

    def curves(self, y: Floats, F: Floats) -> LossCurves | None:
        """For a lecture's figure of this loss beside the usual ones."""
        return None

    def tidy_predictions(self, F: Floats) -> dict[str, Floats]:
        """The inverse link as a column of the table `rows`, unless that is F itself."""
        return {}


class Objective(Loss):
    """A library's own form of a loss. Its trees are grown on its derivatives, and all else follows from those."""

    def residual(self, y: Floats, F: Floats) -> Floats:
        return 0.0 - self.derivatives(y, F)[0]

    def residual_formula(self, row: RowCells) -> Expr:
        return -self.derivative_formulas(row)[0]

    def leaf_values(self, leaves: Leaves, y: Floats, F: Floats, r: Floats) -> Floats:
        """Only an objective that renews its leaves is asked."""
        raise NotImplementedError

    def leaf_formula(self, leaf: LeafCells) -> Expr:
        raise NotImplementedError
