"""How well a model fits a set of rows, in numpy and as formulas. Row weights count in every metric."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tracer.data.dataset import Floats, Ints, Rows
from tracer.document.handles import Columns, Handle
from tracer.document.model import Column
from tracer.maths import symbols as sym
from tracer.maths.expr import Expr, Ref, Span, added, cases, guard, total, weighted
from tracer.maths.functions import ABS, EXP, LN, MAX, MIN, every
from tracer.maths.symbols import Symbol
from tracer.trace.scores import winners
from tracer.trees.segments import distinct

_ROW_LOG_LOSS = sym.row_loss.that_is("minus the logarithm of the probability that a row's own class is given")
SAME_LOSS = 1e-12  # held-out losses within this share of each other are equal
AUC_TOLERANCE = 1e-12  # scores this close rank as equal
_ROWS_A_COHORT = 4  # with fewer, grouping would save too little
_CELLS_A_ROW = 16  # bounds the grid of (cohort, node)


@dataclass(frozen=True, eq=False)
class Targets:
    """The rows that a model is scored on."""

    y: NDArray[Any]
    weight: Floats | None

    def mean(self, values: Floats) -> float:
        return float((values if self.weight is None else values * self.weight).sum() / self._mass)

    @cached_property
    def _mass(self) -> float:
        return len(self.y) if self.weight is None else float(self.weight.sum())

    @cached_property
    def negatives_and_positives(self) -> tuple[Ints, Ints] | None:
        """None unless the targets are just 0 and 1."""
        counted = np.ones(len(self.y), dtype=bool) if self.weight is None else self.weight > 0
        negatives, positives = (np.flatnonzero((self.y == label) & counted) for label in (0, 1))
        both = len(negatives) and len(positives) and len(negatives) + len(positives) == counted.sum()
        return (negatives, positives) if both else None


class PredictionColumns(Columns):
    """A table with a line a row, which holds the ensemble's answers."""

    y = Handle(sym.target)
    score = Handle(sym.score)
    remains = Handle()  # y less the predicted number
    predicts = Handle("predicted class")
    mark = Handle()


@dataclass(frozen=True, eq=False)
class ScoredCells:
    """The cells that a metric's formulas are written in."""

    round: int
    row: PredictionColumns
    scores: Sequence[Ref]  # one, or one a class
    classes: Sequence[Expr]  # empty for a numeric target
    weight: Span | None
    mass: Expr
    counted: Sequence[Expr]  # the conditions that leave out rows of no weight

    def mean(self, term: Expr) -> Expr:
        return total(weighted(self.weight, term)) / self.mass

    def is_class(self, code: int, target: Expr) -> Expr:
        return target.eq(self.classes[code] if self.classes else code)


class Metric(ABC):
    key: str  # in the tidy summary, after train_ or holdout_
    name: str

    @abstractmethod
    def value(self, rows: Targets, score: Floats) -> float | None:
        """None where it does not apply."""

    def row_columns(self, cells: ScoredCells) -> list[Column]:
        """Each row's part in it, where the formula needs that."""
        return []

    @abstractmethod
    def formula(self, cells: ScoredCells) -> Expr: ...

    def as_loss(self, value: Any) -> Any:
        """A number or an expression, turned so that less is better."""
        return value

    def is_best_formula(self, values: Expr, among: Span) -> Expr:
        return values <= MIN(among) * (1 + SAME_LOSS)


@dataclass(frozen=True, eq=False)
class MeanLoss(Metric):
    """The mean of some loss of each row."""

    key: str
    name: str
    symbol: Expr  # of one row's loss
    of_rows: Callable[[NDArray[Any], Floats], Floats]  # from y and the score
    of_row: Callable[[ScoredCells], Expr]

    def value(self, rows: Targets, score: Floats) -> float:
        return rows.mean(self.of_rows(rows.y, score))

    def row_columns(self, cells: ScoredCells) -> list[Column]:
        handle = cells.row[self.key].called(self.symbol)
        return [Column(handle, f"Its part in the {self.name}", None, self.of_row(cells), working=True)]

    def formula(self, cells: ScoredCells) -> Expr:
        return cells.mean(cells.row[self.key].span())


@dataclass(frozen=True, eq=False)
class MeanSquaredError(Metric):
    predicted: Callable[[Floats], Floats]  # from the score
    key, name = "mse", "MSE"

    def value(self, rows: Targets, score: Floats) -> float:
        return rows.mean((rows.y - self.predicted(score)) ** 2)

    def formula(self, cells: ScoredCells) -> Expr:
        return cells.mean(cells.row.remains.span() ** 2)


def mean_absolute_error(predicted: Callable[[Floats], Floats], prediction: Symbol) -> Metric:
    return MeanLoss(
        "mae",
        "MAE",
        ABS(sym.target - prediction),
        lambda y, score: np.abs(y - predicted(score)),
        lambda cells: ABS(cells.row.remains),
    )


@dataclass(frozen=True, eq=False)
class LogLoss(Metric):
    """The mean of −ln of the probability of each row's own class, in forms that cannot overflow."""

    sharpness: float  # the logits are this times the scores
    logits: Callable[[ScoredCells], Sequence[Expr]]  # the log-odds, or one a class
    key, name = "log_loss", "log loss"

    def value(self, rows: Targets, score: Floats) -> float:
        logits = self.sharpness * score
        if logits.ndim == 1:
            margin = (2.0 * rows.y - 1) * logits
            return rows.mean(np.log1p(np.exp(-np.abs(margin))) - np.minimum(margin, 0))
        behind = logits - logits.max(axis=0)
        return rows.mean(np.log(np.exp(behind).sum(axis=0)) - behind[rows.y, np.arange(len(rows.y))])

    def row_columns(self, cells: ScoredCells) -> list[Column]:
        logits, largest, columns = self.logits(cells), cells.row["largest"], []
        if len(logits) == 1:
            margin = guard(cells.is_class(1, cells.row.y), 1, -1) * logits[0]
            loss = LN(1 + EXP(-ABS(margin))) - MIN(margin, 0)
        else:
            columns.append(Column(largest, "the largest logit", None, MAX(*logits), working=True))
            *others, (_, last) = zip((cells.row.y.eq(label) for label in cells.classes), logits, strict=True)
            loss = LN(added(EXP(logit - largest) for logit in logits)) + (largest - cases(others, last))
        return [
            *columns,
            Column(cells.row[self.key].called(_ROW_LOG_LOSS), "The row's log loss", None, loss, working=True),
        ]

    def formula(self, cells: ScoredCells) -> Expr:
        return cells.mean(cells.row[self.key].span())


class Accuracy(Metric):
    key = name = "accuracy"

    def value(self, rows: Targets, score: Floats) -> float:
        right = winners(score) == rows.y
        return np.count_nonzero(right) / len(right) if rows.weight is None else rows.mean(right)

    def formula(self, cells: ScoredCells) -> Expr:
        return total(cells.weight, cells.row.predicts.span().eq(cells.row.y.span())) / cells.mass

    def as_loss(self, value: Any) -> Any:
        return 1 - value

    def is_best_formula(self, values: Expr, among: Span) -> Expr:
        return values >= MAX(among) - SAME_LOSS


class Auc(Metric):
    """The chance that a positive row outscores a negative one."""

    key, name = "auc", "AUC"

    def value(self, rows: Targets, score: Floats) -> float | None:
        if score.ndim > 1 or rows.negatives_and_positives is None:
            return None
        negatives, positives = rows.negatives_and_positives
        if rows.weight is None:
            ranked, positive_scores = np.sort(score.take(negatives)), np.sort(score.take(positives))
        else:
            negatives = negatives[np.argsort(score[negatives])]
            ranked, positive_scores = score[negatives], score[positives]
        below = np.searchsorted(ranked, positive_scores - AUC_TOLERANCE, side="left")
        not_above = np.searchsorted(ranked, positive_scores + AUC_TOLERANCE, side="right")
        if rows.weight is None:
            return float((below + not_above).mean() / (2 * len(ranked)))
        running = np.append(0, rows.weight[negatives].cumsum())
        beaten = (running[below] + running[not_above]) / (2 * running[-1])
        return float(np.average(beaten, weights=rows.weight[positives]))

    def row_columns(self, cells: ScoredCells) -> list[Column]:
        score, y = cells.row.score, cells.row.y
        negative = cells.is_class(0, y.span())
        below = total(cells.weight, negative, score.span() < score - AUC_TOLERANCE)
        not_above = total(cells.weight, negative, score.span() <= score + AUC_TOLERANCE)
        beaten = guard(cells.is_class(1, y), (below + not_above) / 2, 0)
        return [Column(cells.row[self.key], "negative rows outscored", None, beaten, working=True)]

    def formula(self, cells: ScoredCells) -> Expr:
        y = cells.row.y.span()
        negatives, positives = (total(cells.weight, cells.is_class(code, y)) for code in (0, 1))
        applies = [negatives > 0, positives > 0]
        if not cells.classes:
            applies.append(total(None, y.ne(0), y.ne(1), *cells.counted).eq(0))
        beaten = total(weighted(cells.weight, cells.row[self.key].span()))
        return guard(every(*applies), beaten / (positives * negatives))


ACCURACY, AUC = Accuracy(), Auc()


class Cohorts:
    """A cohort is the rows with one target that have met in every leaf so far.

    In the metrics it counts as one row with their weight, which spares AUC from sorting every row in every round.
    When cohorts grow many, each row becomes its own.
    """

    def __init__(self, rows: Rows) -> None:
        self._rows = rows
        self._dissolve()
        y = rows.y
        if rows.base_margin is not None:  # such rows share no score
            return
        if y.min() >= 0 and y.max() * _ROWS_A_COHORT < len(y) and (np.rint(y) == y).all():
            self._regroup(*distinct(y.astype(np.intp)))

    def split(self, leaves: Ints, nodes: int) -> None:
        """Parts the rows that a tree sends to different leaves."""
        if self._of_row is None:
            return
        count, rows = len(self.targets.y), len(self._rows)
        if count * _ROWS_A_COHORT > rows or count * nodes > _CELLS_A_ROW * rows:
            self._dissolve()
            return
        cells, of_row = distinct(self._of_row * nodes + leaves)
        if len(cells) > count:
            self._regroup(cells, of_row)

    def share_of(self, score: Floats) -> Floats:
        """Each cohort's score, from each row's."""
        return score if self._of_row is None else score.take(self._speakers, axis=-1)

    def _regroup(self, cohorts: Ints, of_row: Ints) -> None:
        self._of_row: Ints | None = of_row
        self._speakers = np.empty(len(cohorts), dtype=np.intp)  # any one row of each
        self._speakers[of_row] = np.arange(len(of_row))
        self.targets = Targets(
            self._rows.y[self._speakers], np.bincount(of_row, self._rows.metric_weight).astype(float)
        )

    def _dissolve(self) -> None:
        self._of_row, self.targets = None, Targets(self._rows.y, self._rows.metric_weight)
